"""Merge lists entry by entry: the base, plus both sides' additions, less both sides' removals."""

import re
from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from ifu.merge import gates
from ifu.merge.context import Answer, Offer, Site
from ifu.merge.diff import squeezed
from ifu.merge.markers import line_end
from ifu.merge.order import moves_in_removed_line
from ifu.merge.sides import Sides
from ifu.syntax.lists import Item, imports, reader_for, with_names
from ifu.syntax.words import names_in
from ifu.value import decode

T = TypeVar("T")

_COMMENT = re.compile(rb"#|//")
_CLOSING = re.compile(rb'(?<=[\w"])\)(?=\r?\n\Z)')


class _Clash(Exception):
    pass


def on_hunk(site: Site) -> Answer:
    if site.file.language == "cmake" and all(_CLOSING.search(arm) for arm in site.hunk):
        return _with_closing_bracket(site)
    site, head, tail = _whole_entries(site)
    read = reader_for(site.file.path, b"" if head else site.lead)
    base, fork, upstream = (read(arm) if read else None for arm in site.hunk)
    if base is None or fork is None or upstream is None:
        return ()
    old, *new = ({item.key for item in side} - {b""} for side in (base, fork, upstream))
    if all(_COMMENT.match(key) for key in old.union(*new)):
        return ()
    try:
        items = _merge_items(site, Sides(base, fork, upstream))
    except _Clash as clash:
        return f"Both sides changed the entry for `{clash}`."
    texts, end = [item.text for item in items], line_end(site.file.sides.upstream)
    text = b"".join([*(t if t.endswith(b"\n") else t + end for t in texts[:-1]), *texts[-1:]])
    if not (text.startswith(head) and text.endswith(tail)):
        return "The merged list cannot keep the lines around the hunk."
    text = text[len(head) : len(text) - len(tail)]
    doubt = gates.first_doubt(
        site,
        text,
        unused_import,
        moved_module,
        moves_in_removed_line,
        upstream_cleared,
        gates.other_hunks_collide,
        gates.adds_cuda_names,
        gates.parallel_work,
        gates.fork_keeps_its_own,
    )
    if (gone := old.difference(*new)) and (new[0] ^ new[1]) - old:
        doubt = f"Both sides replaced or removed `{decode(min(gone).strip())}`, in different ways."
    return [Offer(text, "Both sides' entries, without those that either removed.", doubt, True)]


def _with_closing_bracket(site: Site) -> Answer:
    """The last entry carries the list's `)`, which goes to whichever ends up last."""
    answer = on_hunk(site.with_hunk(site.hunk.map(lambda arm: _CLOSING.sub(b"", arm))))
    if isinstance(answer, str):
        return answer
    closed = ((offer, re.subn(rb'(?<=[\w"])(?=\r?\n\Z)', b")", offer.text)) for offer in answer)
    return [replace(offer, text=text) for offer, (text, count) in closed if count]


def _whole_entries(site: Site) -> tuple[Site, bytes, bytes]:
    """Widen a hunk inside an import's parentheses, or a submodule's section, to all of it."""
    head = tail = b""
    if site.file.path.endswith(".gitmodules"):
        if not all(arm.startswith(b"[") for arm in site.hunk if arm):
            head = site.before[site.before.rfind(b"[submodule ") :]
        tail = site.after.partition(b"[submodule ")[0]
    elif site.file.language == "python":
        if site.lead.lstrip().startswith(b"from ") and site.before.endswith(site.lead):
            head = site.lead
        if (head + site.hunk.upstream).count(b"(") > site.hunk.upstream.count(b")"):
            tail = site.after[: site.after.find(b"\n", site.after.find(b")")) + 1]
    wide = site.with_hunk(site.hunk.map(lambda arm: head + arm + tail)) if head or tail else site
    return wide, head, tail


def _merge_items(site: Site, lists: Sides[list[Item]]) -> list[Item]:
    base, fork, upstream = keyed = lists.map(_keyed)
    # By module, since a side may have spread its names over other statements.
    imported = lists.map(lambda items: {(i.key, name) for i in items for name in i.names})
    gone = imported.base - (imported.fork & imported.upstream)
    merged = {
        key: item
        for key in dict.fromkeys([*fork, *base, *upstream])
        if (item := _merge_item(Sides(base.get(key), fork.get(key), upstream.get(key)), gone))
    }
    is_code = site.file.language in ("c", "python") and not site.lead
    order = _ordered(keyed.map(list), lambda key: (0, key[0] * is_code), fork_first=True)
    return [merged[key] for key in order if key in merged]


def _keyed(items: list[Item]) -> dict[tuple[bytes, int], Item]:
    """Blank lines, and a module imported from twice, are told apart by their count."""
    found: dict[tuple[bytes, int], Item] = {}
    counts: dict[bytes, int] = {}
    for item in items:
        counts[item.key] = counts.get(item.key, -1) + 1
        found[item.key, counts[item.key]] = item
    return found


def _merge_item(versions: Sides[Item | None], gone: set[tuple[bytes, bytes]]) -> Item | None:
    base, fork, upstream = versions.map(lambda item: item.text.split() if item else None)
    if not any(item and item.names for item in versions):
        if base not in (fork, upstream) and fork != upstream:
            raise _Clash(decode(next(filter(None, versions)).key))
        return versions.fork if upstream == base != fork else versions.upstream
    names = versions.map(lambda item: list(item.names) if item else [])
    removed = set(names.base) - (set(names.fork) & set(names.upstream))
    module = next(filter(None, versions)).key
    kept = [
        name
        for name in _ordered(names, _import_order, fork_first=False)
        if name not in removed and (module, name) not in gone
    ]
    styles = [item for item in (versions.upstream, versions.fork) if item]
    if not kept:
        return None
    if same := next((item for item in styles if set(item.names) == set(kept)), None):
        return same
    width = max(79, *(len(line) for item in styles for line in item.text.splitlines()))
    style = max(styles, key=lambda item: item.text.count(b"\n") > 1)
    return style._replace(text=with_names(style, kept, width))


def _import_order(name: bytes) -> tuple[int, bytes]:
    """As isort has it: constants, classes, then the rest."""
    return (0 if name.isupper() else 1 if name[:1].isupper() else 2), name.lower()


def _ordered(
    lists: Sides[list[T]], rank: Callable[[T], tuple[int, bytes]], fork_first: bool
) -> list[T]:
    """Upstream's order, with each entry of the fork's after the one that it followed there.

    Where both sides added at one place, the alphabet decides if both sides follow it.
    """
    order, in_fork = list(lists.upstream), set(lists.fork)
    is_sorted = all(side == sorted(side, key=rank) for side in (lists.fork, lists.upstream))
    at = 0
    for entry in lists.fork:
        if entry not in order:
            while at < len(order) and order[at] not in in_fork:
                if rank(order[at]) >= rank(entry) if is_sorted else fork_first:
                    break
                at += 1
            order.insert(at, entry)
        at = order.index(entry) + 1
    return order


def upstream_cleared(site: Site, text: bytes) -> str:
    base, _, upstream = site.lines.map(squeezed)
    gone = len(set(base) - set(upstream))
    if site.added["fork"] and gone >= 2 and gates.lost_anchor(site, text):
        return "Upstream reworked this list, so the fork's entries may have to move or go too."
    return ""


def moved_module(site: Site, text: bytes) -> str:
    """The fork imports more from a module that upstream no longer imports from here."""
    base, fork, upstream = ({i.key: i for i in imports(arm) or ()} for arm in site.hunk)
    for key in base.keys() & fork.keys() - upstream.keys():
        if set(fork[key].names) - set(base[key].names):
            return f"Upstream no longer has `{decode(key.strip())} import`, which the fork extends."
    return ""


def unused_import(site: Site, text: bytes) -> str:
    """Or one that is missing: the rest of the file may be settled in a way that needs it."""
    file = site.file
    if file.language != "python" or file.path.endswith("__init__.py") or site.lead:
        return ""
    kept = names_in(text)
    others = b"".join(b"".join(each.hunk) for each in file.sites if each.index != site.index)
    for item in imports(site.hunk.base) or ():
        for name in item.names or item.key.split()[-1:] * item.key.startswith(b"import"):
            if (bound := name.split()[-1]) not in kept and bound in file.clean_names:
                return f"One side removed the import of `{decode(bound)}`, which is still used."
    for name in sorted(names_in(site.hunk.fork) - names_in(site.hunk.base + site.hunk.upstream)):
        if name not in file.clean_names and name in names_in(others):
            return f"Only lines that are still in conflict use `{decode(name)}`."
    return ""
