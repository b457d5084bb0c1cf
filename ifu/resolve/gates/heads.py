"""An edit to the head of a function may belong elsewhere once the other side split or renamed it.

A diff pairs the old head with whichever head now stands in its place, and that may be a helper's.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from ifu.model.caching import cached_on_first
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.model.value import decode
from ifu.resolve.context import ConflictedFile, HunkSite
from ifu.syntax.definitions import Definition, definitions
from ifu.syntax.source import Source
from ifu.text.diff import edits, place_in
from ifu.text.words import names_in, squeeze


def edits_reshaped_function(site: HunkSite, text: bytes) -> str:
    file = site.file
    for editor in SIDE_NAMES:
        here = _near(site, editor.other)
        start, end = site.span(editor.other)
        if not any(each.start < end and start <= each.body for each in here):
            continue
        names, reshaping = {each.name for each in here}, _reshaping(file, editor.other)
        for edited in _edited(site, editor):
            is_old = edited.full_name in reshaping.old
            if is_old and (edited.name not in names or reshaping.divided(edited)):
                who, name = editor.other.subject, decode(edited.name)
                return f"{who} split or renamed `{name}`, which the other side edited."
    return ""


def _near(site: HunkSite, side: SideName) -> list[Definition]:
    """The definitions of that side's own file that reach the hunk."""
    start, end = site.span(side)
    own = definitions(Source.in_language(site.file.language, site.file.sides[side]))
    return [each for each in own if each.start <= end and start <= each.end]


def _edited(site: HunkSite, side: SideName) -> Iterator[Definition]:
    """The definitions that a side edited in the hunk. Of one that holds others, the head counts."""
    first, near = site.line[side], _near(site, side)
    placed = (
        place_in(site.file.own_edits[side], first + edit.new_start, first + edit.new_end)
        for edit in edits(site.lines.base, site.lines[side])
    )
    spans = [(start, max(end, start + 1)) for start, end in placed]
    owners = {each.owner for each in near}
    for each in near:
        at = bisect_right(spans, each.start, key=lambda span: span[1])
        if at < len(spans) and spans[at][0] < (each.body if each.name in owners else each.end):
            yield each


class _Reshaping:
    """What one side did to the base's definitions."""

    def __init__(self, file: ConflictedFile, side: SideName) -> None:
        self.old = _bodies(Source.in_language(file.language, file.sides.base))
        self.now = _bodies(Source.in_language(file.language, file.sides[side]))
        self.new_names = {name for _, name in self.now} - {name for _, name in self.old}

    def divided(self, wanted: Definition) -> bool:
        """Whether it gained an overload, or lost lines that a new function holds or replaces."""
        old, now = (each.get(wanted.full_name, []) for each in (self.old, self.now))
        if len(now) > len(old):
            return True
        lost = _telling(old) - _telling(now)
        calls_new = any(not names_in(body).isdisjoint(self.new_names) for body in now)
        return bool(lost) and (calls_new or not lost.isdisjoint(self._new_lines))

    @cached_property
    def _new_lines(self) -> set[bytes]:
        return _telling([body for name in self.now.keys() - self.old for body in self.now[name]])


_reshaping = cached_on_first(_Reshaping)


def _bodies(source: Source) -> dict[tuple[bytes, bytes], list[bytes]]:
    """For each full name, the body of each definition that has it."""
    found: dict[tuple[bytes, bytes], list[bytes]] = {}
    for each in definitions(source):
        found.setdefault(each.full_name, []).append(b"\n".join(source.lines[each.body : each.end]))
    return found


def _telling(bodies: list[bytes]) -> set[bytes]:
    return {squeeze(line) for body in bodies for line in body.split(b"\n") if names_in(line)}
