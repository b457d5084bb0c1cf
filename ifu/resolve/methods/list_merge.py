"""Merge three versions of a list: which entries stay, and in what order."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from heapq import merge
from itertools import pairwise
from typing import NamedTuple, TypeVar

from ifu.model.sides import FORK, UPSTREAM, SideName, Sides
from ifu.model.value import decode
from ifu.syntax.lists import ListItem, with_names

T = TypeVar("T", bound=Hashable)

_LICENCE = re.compile(rb"(?i)copyright|licen[cs]e|spdx-")


class Clash(Exception):
    """Both sides changed the entry that it names."""


class MergedList(NamedTuple):
    items: list[ListItem]
    doubt: str


class _Key(NamedTuple):
    """Tells apart blank lines, repeated comments, and a module that is imported from twice."""

    key: bytes
    follows: bytes  # for a blank line or comment: the last entry above it that all sides have
    number: int


def merge_lists(lists: Sides[list[ListItem]], starts_file: bool, is_code: bool) -> MergedList:
    """Code is sorted by its keys. Other lists are taken to be grouped by topic."""
    tops = lists.map(lambda items: items[: _preamble_size(items, starts_file)])
    rest = Sides(*(items[len(top) :] for items, top in zip(lists, tops, strict=True)))
    # A new comment at the top may be about the entry below it.
    first: SideName | None = (
        FORK if tops.fork != tops.base else UPSTREAM if tops.upstream != tops.base else None
    )
    top, body = _merge_items(tops, None, False), _merge_items(rest, first, is_code)
    both_changed = tops.base not in (tops.fork, tops.upstream) and tops.fork != tops.upstream
    doubt = "Both sides changed the lines that must stay at the top." if both_changed else ""
    return MergedList(top.items + body.items, body.doubt or top.doubt or doubt)


def _preamble_size(items: list[ListItem], starts_file: bool) -> int:
    """How many items nothing may go above: a shebang, a coding line, a licence, `__future__`."""
    size, is_leading = 0, True
    for number, item in enumerate(items, 1):
        is_future = item.key == b"from __future__"
        is_leading &= is_future or not item.is_entry
        if is_future or (is_leading and (starts_file or size or _LICENCE.search(item.text))):
            size = number
    return size


def _merge_items(lists: Sides[list[ListItem]], first: SideName | None, is_code: bool) -> MergedList:
    shared = set.intersection(*({i.key for i in items if i.is_entry} for items in lists))
    base, fork, upstream = keyed = lists.map(lambda items: _keyed(items, shared))
    # By module, since a side may have spread its names over other statements.
    imported = lists.map(lambda items: {(i.key, name) for i in items for name in i.names})
    gone = imported.base - (imported.fork & imported.upstream)
    merged = {
        key: item
        for key in dict.fromkeys([*fork, *base, *upstream])
        if (item := _merge_item(Sides(base.get(key), fork.get(key), upstream.get(key)), gone))
    }
    rank = (lambda key: (0, key.key)) if is_code and not first else None
    order = [key for key in _ordered(keyed.map(list), rank, first or FORK) if key in merged]
    entries = keyed.map(lambda side: [k for k in side if k in merged and merged[k].is_entry])
    return MergedList([merged[key] for key in order], _order_doubt(entries, order))


def _keyed(items: list[ListItem], shared: set[bytes]) -> dict[_Key, ListItem]:
    found, counts, follows = {}, Counter[tuple[bytes, bytes]](), b""
    for item in items:
        follows = item.key if item.key in shared else follows
        name = (item.key, b"" if item.is_entry else follows)
        found[_Key(*name, counts[name])] = item
        counts[name] += 1
    return found


def _merge_item(
    versions: Sides[ListItem | None], gone: set[tuple[bytes, bytes]]
) -> ListItem | None:
    base, fork, upstream = versions.map(lambda item: item.text.split() if item else None)
    if not any(item and item.names for item in versions):
        if base not in (fork, upstream) and fork != upstream:
            raise Clash(decode(next(filter(None, versions)).key))
        return versions.fork if upstream == base != fork else versions.upstream
    names = versions.map(lambda item: list(item.names) if item else [])
    removed = set(names.base) - (set(names.fork) & set(names.upstream))
    module = next(filter(None, versions)).key
    kept = [
        name
        for name in _ordered(names, _import_order, UPSTREAM)
        if name not in removed and (module, name) not in gone
    ]
    styles = [item for item in (versions.upstream, versions.fork) if item]
    if not kept:
        return None
    if upstream == base:
        styles.reverse()
    if same := next((item for item in styles if set(item.names) == set(kept)), None):
        return same
    width = max(79, *(len(line) for item in styles for line in item.text.splitlines()))
    style = max(styles, key=lambda item: item.text.count(b"\n") > 1)
    return style._replace(text=with_names(style, kept, width))


def _import_order(name: bytes) -> tuple[int, bytes]:
    """As isort has it: constants, classes, then the rest."""
    return (0 if name.isupper() else 1 if name[:1].isupper() else 2), name.lower()


def _ordered(
    lists: Sides[list[T]], rank: Callable[[T], tuple[int, bytes]] | None, first: SideName
) -> list[T]:
    """Upstream's order, with each entry of the fork's after the one that it followed there.

    Where both added between two entries, `rank` decides if both sides follow it. Otherwise each new
    entry stays next to the base's entries that it stood by, and `first` breaks a tie.
    """
    shared = set(lists.fork) & set(lists.upstream)
    fork, upstream = (_runs(side, shared) for side in (lists.fork, lists.upstream))
    if not rank or any(side != sorted(side, key=rank) for side in (lists.fork, lists.upstream)):
        places = dict(_places(lists.base, lists.fork)) | dict(_places(lists.base, lists.upstream))
        rank = lambda entry: (places[entry], b"")  # noqa: E731
    order = []
    for anchor in (None, *dict.fromkeys(entry for entry in lists.upstream if entry in shared)):
        runs = (fork[anchor], upstream[anchor])
        order += [] if anchor is None else [anchor]
        order += merge(*(runs if first == FORK else runs[::-1]), key=rank)
    return order


def _runs(side: list[T], shared: set[T]) -> dict[T | None, list[T]]:
    """The entries that only this side has, by the shared entry that they follow."""
    runs: dict[T | None, list[T]] = defaultdict(list)
    anchor = None
    for entry in side:
        if entry in shared:
            anchor = entry
        else:
            runs[anchor].append(entry)
    return runs


def _places(base: list[T], side: list[T]) -> Iterator[tuple[T, int]]:
    """For each entry, the sum of the places in the base of its nearest neighbours from there."""
    known = {entry: place for place, entry in enumerate(base)}
    previous, waiting = -1, []
    for entry in side:
        if (place := known.get(entry)) is None:
            waiting.append(entry)
        else:
            yield from ((each, previous + place) for each in waiting)
            yield entry, 2 * place
            previous, waiting = place, []
    yield from ((each, previous + len(base)) for each in waiting)


def _order_doubt(entries: Sides[list[_Key]], order: list[_Key]) -> str:
    """The result has upstream's order. It must have the fork's too, unless that is the base's."""
    place = {key: number for number, key in enumerate(order)}
    if entries.fork != entries.base:
        for earlier, later in pairwise(entries.fork):
            if place[earlier] > place[later]:
                one, other = (decode(key.key.strip()) for key in (earlier, later))
                return f"The fork has `{one}` before `{other}`, and upstream's order differs."
    return ""
