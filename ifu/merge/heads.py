"""An edit to the head of a function may belong elsewhere once the other side split or renamed it.

A diff pairs the old head with whichever head now stands in its place, and that may be a helper's.
"""

from collections.abc import Iterator

from ifu.merge.context import OTHER, TITLE, File, Site
from ifu.merge.diff import edits, place_in
from ifu.merge.sides import SideName
from ifu.syntax.definitions import Definition, definitions
from ifu.syntax.words import names_in, squeeze
from ifu.value import decode


def edits_reshaped_function(site: Site, text: bytes) -> str:
    file = site.file
    for editor, other in OTHER.items():
        for edited in _edited(site, editor):
            if not (old := _namesakes(edited, definitions(file.sides.base, file.language))):
                continue
            start, end = site.span(other)
            theirs = definitions(getattr(file.sides, other), file.language)
            here = [each for each in theirs if each.start <= end and start <= each.end]
            if not any(each.start < end and start <= each.body for each in here):
                continue
            is_gone = edited.name not in {each.name for each in here}
            is_overloaded = len(_namesakes(edited, theirs)) > len(old)
            if is_gone or is_overloaded or _was_split(file, other, old):
                name = decode(edited.name)
                return f"{TITLE[other]} split or renamed `{name}`, which the other side edited."
    return ""


def _edited(site: Site, side: SideName) -> Iterator[Definition]:
    """The innermost definition around each edit that a side made in the hunk."""
    file, first = site.file, getattr(site.line, side)
    own = definitions(getattr(file.sides, side), file.language)
    low, high = site.span(side)
    near = [each for each in own if each.start <= high and low < each.end]
    for edit in edits(site.lines.base, getattr(site.lines, side)) if near else ():
        start, end = place_in(file.own_edits[side], first + edit.new_start, first + edit.new_end)
        touched = [each for each in near if each.start < max(end, start + 1) and start < each.end]
        owners = {each.owner for each in touched}
        yield from (each for each in touched if each.name not in owners or start < each.body)


def _namesakes(wanted: Definition, among: list[Definition]) -> list[Definition]:
    return [each for each in among if (each.name, each.owner) == (wanted.name, wanted.owner)]


def _was_split(file: File, side: SideName, old: list[Definition]) -> bool:
    """The function lost lines, and a new function holds one of them or is called in their place."""
    lines, own = getattr(file.lines, side), definitions(getattr(file.sides, side), file.language)
    known = {each.name for each in definitions(file.sides.base, file.language)}
    if not (new := [each for each in own if each.name not in known]):
        return False
    now = _bodies(lines, _namesakes(old[0], own))
    lost = _telling(_bodies(file.lines.base, old)) - _telling(now)
    calls_new = not names_in(b"".join(now)).isdisjoint(each.name for each in new)
    return bool(lost) and (calls_new or not lost.isdisjoint(_telling(_bodies(lines, new))))


def _bodies(lines: list[bytes], found: list[Definition]) -> list[bytes]:
    return [line for each in found for line in lines[each.body : each.end]]


def _telling(lines: list[bytes]) -> set[bytes]:
    return {squeeze(line) for line in lines if names_in(line)}
