"""A list of constants that the fork copied whole, and to whose original upstream added."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.twin_files import WAIVE
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.edits import span_edits
from ifu.syntax.c.uses import arguments_from
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.source import Span
from ifu.text.quoting import listed

_OPENING = re.compile(rb"= ?[\[({]")
_NAME = re.compile(rb"(\w+)(?:\[\w*\]|: [^=]*)? ?$")
_CONSTANT = re.compile(rb'"+|[A-Za-z_][\w.:]*')
_FEWEST_ITEMS = 3


class _Constants(NamedTuple):
    name: bytes
    line: int
    items: tuple[bytes, ...]
    spans: tuple[Span, ...]


def stale_lists(merged: AuditedMerge, file: MergedFile, reported: Container[int]) -> Iterator[Hit]:
    if file.language not in ("c", "python") or not (file.is_carried and file.is_settled):
        return
    if not (file.is_blended or _OPENING.search(file.own)):
        return
    text = file.text
    for copy in _lists_in(text):
        if not text.on_hip(copy.line) or copy.line in reported or not _is_the_forks(file, copy):
            continue
        for path in merged.search_near("base", file.language, max(copy.items, key=len)):
            home = merged.file(path)
            grown = _grown(home).get(copy.items) if path in merged.by_upstream else None
            if grown:
                yield _hit(file, copy, home, grown)
                break


def _is_the_forks(file: MergedFile, copy: _Constants) -> bool:
    return not any(
        (each.name, each.items) == (copy.name, copy.items) for each in _lists_in(file.upstream)
    ) and (not file.upstream or len(_lists_in(file.fork)) > len(_lists_in(file.base)))


@cached_on_first
def _lists_in(text: GuardedSource) -> list[_Constants]:
    found = []
    for opening in _OPENING.finditer(text.code):
        line = text.line_at(opening.start())
        name = _NAME.search(
            text.code, max(text.offsets[line], opening.start() - 200), opening.start()
        )
        inside = name and arguments_from(text.code, opening.end(), b"])}")
        spans = inside.items if inside else ()
        is_plain = all(_CONSTANT.fullmatch(text.code, *each) for each in spans)
        if name and is_plain and len(spans) >= _FEWEST_ITEMS:
            items = tuple(text.data[slice(*each)] for each in spans)
            found.append(_Constants(name[1], line, items, spans))
    return found


@cached_on_first
def _grown(file: MergedFile) -> dict[tuple[bytes, ...], _Constants]:
    """Upstream's longer lists, by the items that they had. Not if it still has that short list."""
    old, new = _lists_in(file.base), _lists_in(file.upstream)
    kept = {each.items for each in new}
    return {
        was.items: now
        for was in old
        for now in new
        if was.name == now.name and was.items not in kept and set(was.items) < set(now.items)
    }


def _hit(file: MergedFile, copy: _Constants, home: MergedFile, grown: _Constants) -> Hit:
    text, ends = file.text, dict(zip(copy.items, (each.end for each in copy.spans), strict=True))
    _, feed, indent = text.code[copy.spans[0].end : copy.spans[1].start].rpartition(b"\n")
    comma = b"," + (feed + indent if feed else b" ")
    added, at = dict[tuple[int, int], bytes](), copy.spans[0].start
    for item in grown.items:
        if item in ends:
            at = ends[item]
        else:
            written = item + comma if at == copy.spans[0].start else comma + item
            added[at, at] = added.get((at, at), b"") + written
    name, new = decode(copy.name), [decode(each) for each in grown.items if each not in ends]
    origin = f"`{name}` is a copy of `{decode(grown.name)}` in {home.path}"
    edits = span_edits(file.path, text.data, added)
    return Hit(
        "warning",
        file.path,
        copy.line + 1,
        f"list {name}",
        f"{origin}, to which upstream added {listed(new)}.",
        f"Add them to the copy, {WAIVE}",
        text.quote([copy.line]),
        Cause(home.path, encode(new[0])),
        remedy=Remedy("twin", f"{origin}.", edits, "ROCm may lack what upstream added."),
    )
