"""Put the fork's guards back around a CUDA view into which upstream has been merged."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ifu.profile.cuda_names import UNTRANSLATED_LIBRARY
from ifu.resolve.context import Draft, DraftDoubt
from ifu.resolve.methods.drafts import UNSETTLED
from ifu.resolve.methods.unguard import Scaffold, Unguarded
from ifu.syntax.languages import Language
from ifu.syntax.masking import bracket_steps, not_code
from ifu.syntax.python.statements import head_of
from ifu.syntax.source import code_only, statements
from ifu.text.diff import Edit, edits, matching_places, slack, squeezed
from ifu.text.lines import numbered
from ifu.text.words import are_related, word_list

_AT_THE_EDGE = "Upstream added lines at the guard's edge. Here they go {} it."
_REWRITTEN = "Upstream rewrote the lines at the guard's edge. Here the new ones go {} it."
_EMPTIED = "Upstream deleted or moved the lines that the fork had guarded."
_CROSSED = "Upstream moved a statement across the guard's edge, which changes what HIP runs."
_NEW_BLOCK = "Upstream put the guarded lines in a new block, which HIP may need too."
_UNNESTED = "Upstream took lines out of the guarded block, so HIP may need them too."
_OTHER_CALL = "Upstream replaced a guarded call with another, which HIP may need too."
_CALL_OR_BRACKET = re.compile(rb"(?:\b(\w++)\s*(?:<[^;()]*>\s*)?(?=\())?([()])")
_BLOCK_HEAD = re.compile(rb"(?:\s|(?:#|//).*)*+(if|for|while|with|try)\b")
_NOTHING: tuple[list[bytes], ...] = ([], [b"pass"])
_NEAR = 40  # lines
_MOST_REPEATS = 50


class _Room(NamedTuple):
    """Where in the merged view a scaffold may go."""

    low: int
    high: int
    doubt: str = ""


class Reguarding:
    def __init__(self, source: Unguarded, merged: Draft, language: Language | None) -> None:
        self.source, self.merged, self.language = source, merged, language
        self.changes = edits(source.view, merged.lines)
        self._old_depths = _bracket_depths(source.view, language)
        self._new_depths = _bracket_depths(merged.lines, language)
        text = b"".join(merged.lines)
        self._statements = statements(text) if language == "python" else []
        self.rooms = [self._room(scaffold) for scaffold in source.scaffolds]

    def draft(self, likelier: bool) -> tuple[Draft, set[int]]:
        """With upstream's lines at a guard's edge on their likelier side, or on the other.

        Also gives the numbers of the lines that were put back.
        """
        places, notes, lines = [0], list(self.merged.notes), self.merged.lines
        depth = since = 0
        for scaffold, room in zip(self.source.scaffolds, self.rooms, strict=True):
            inside = self._needs_cuda(room) == likelier
            place = max(places[-1], room.high if inside == (scaffold.depth < depth) else room.low)
            if room.doubt:
                where = "inside" if inside else "outside"
                if scaffold.depth == depth:
                    where = "after" if place == room.low else "before"
                notes.append(DraftDoubt(room.low, room.high, room.doubt.format(where)))
            held, holds = self.source.view[since : scaffold.at], lines[places[-1] : place]
            if depth and (doubt := _doubt_about_arm(held, holds, self.language)):
                notes.append(DraftDoubt(places[-1], place, doubt))
            places.append(place)
            depth, since = scaffold.depth, scaffold.at
        return self._written(places[1:], [*notes, *self._crossings(places[1:])])

    def _crossings(self, places: list[int]) -> Iterator[DraftDoubt]:
        """Statements that upstream moved from one side of a guard's edge to the other."""
        scaffolds = self.source.scaffolds
        old_places = [each.at for each in scaffolds]
        depths = [0, *(each.depth for each in scaffolds)]
        gone: dict[bytes, list[tuple[int, int]]] = {}
        come: dict[bytes, list[tuple[int, int]]] = {}
        for edit in self.changes:
            for at in edit.removed:
                depth = depths[bisect_right(old_places, at)]
                gone.setdefault(head_of(self.source.view[at]), []).append((depth, edit.new_start))
            for at in edit.added:
                depth = depths[bisect_right(places, at)]
                come.setdefault(head_of(self.merged.lines[at]), []).append((depth, at))
        for head in sorted(gone.keys() & come.keys() - {b""}):
            for old_depth, old_at in gone[head][:_MOST_REPEATS]:
                depth, at = min(
                    come[head], key=lambda new: (abs(new[1] - old_at) > _NEAR, new[0] != old_depth)
                )
                if depth == old_depth:
                    continue
                if abs(at - old_at) <= _NEAR:
                    yield DraftDoubt(min(at, old_at), max(at + 1, old_at), _CROSSED)
                elif self._stands_once(head):
                    yield DraftDoubt(old_at, old_at, _CROSSED)
                    yield DraftDoubt(at, at + 1, _CROSSED)

    def _stands_once(self, head: bytes) -> bool:
        """Only then is a line far away the same statement, and not another use of one name."""
        return all(heads[head] == 1 for heads in self._heads)

    @cached_property
    def _heads(self) -> list[Counter[bytes]]:
        return [Counter(map(head_of, lines)) for lines in (self.source.view, self.merged.lines)]

    def _written(self, places: list[int], notes: list[DraftDoubt]) -> tuple[Draft, set[int]]:
        source, merged = self.source, self.merged.lines
        gone = {at for edit in self.changes for at in edit.removed}
        come = {at for edit in self.changes for at in edit.added}
        old = (at for at in range(len(source.view)) if at not in gone)
        kept = dict(zip((at for at in range(len(merged)) if at not in come), old, strict=True))
        # The fork indents a docstring with its function, and leaves other strings alone.
        in_strings = {
            at
            for string in _inside_strings(merged, self.language)
            if all(source.originals[kept[at]] == merged[at] for at in string if at in kept)
            for at in string
        }
        old_places = [scaffold.at for scaffold in source.scaffolds]
        lines: list[bytes] = []
        starts, ends, units = [], [], []
        index, extra, depth = 0, b"", 0
        for at, line in enumerate([*merged, b""]):
            starts.append(len(lines))
            while index < len(places) and places[index] == at:
                scaffold = source.scaffolds[index]
                if not depth:
                    units.append((len(lines), 0))
                lines += scaffold.lines
                units[-1] = (units[-1][0], len(lines))
                index, extra, depth = index + 1, scaffold.extra, scaffold.depth
            ends.append(len(lines))
            if at in kept and bisect_left(old_places, kept[at] + 1) == index:
                lines.append(source.originals[kept[at]])
            elif line:
                lines.append(extra + line if line.strip() and at not in in_strings else line)
        if depth:
            units[-1] = (units[-1][0], len(lines))
        moved = [DraftDoubt(starts[note.start], ends[note.end], note.doubt) for note in notes]
        moved = [_over_its_guards(note, units) for note in moved]
        restored = {at for span in zip(starts, ends, strict=True) for at in range(*span)}
        return Draft(lines, self.merged.reason, moved, units, lossless=True), restored

    def _needs_cuda(self, room: _Room) -> bool:
        return bool(UNTRANSLATED_LIBRARY.search(b"".join(self.merged.lines[room.low : room.high])))

    def _room(self, scaffold: Scaffold) -> _Room:
        view, merged, gap = self.source.view, self.merged.lines, scaffold.at
        index = bisect_left(self.changes, gap, key=lambda edit: edit.end)
        before = self.changes[index - 1] if index else Edit(0, 0, 0, 0)
        place = gap + before.new_end - before.end
        if index == len(self.changes):
            return _Room(place, place)
        edit = self.changes[index]
        if gap < edit.start:
            # An insertion that starts like the lines after it could just as well be at the gap.
            steps = edit.start - gap
            if edit.start < edit.end or slack(edit, view, merged, -1, steps) < steps:
                return _Room(place, place)
            edit = Edit(*(at - steps for at in edit))
        low, high = _between_words(view, merged, edit, gap)
        old, new = self._old_depths, self._new_depths
        fitting = [
            at
            for at in range(low, high + 1)
            if new[at] - new[edit.new_start] == old[gap] - old[edit.start]
            or new[edit.new_end] - new[at] == old[edit.end] - old[gap]
            if self._can_break(at, scaffold)
        ]
        if not fitting:
            return _Room(edit.new_start, edit.new_end, UNSETTLED)
        low, high = fitting[0], fitting[-1]
        if not squeezed(merged[low:high]):
            return _Room(high, high) if scaffold.depth else _Room(low, low)
        return _Room(low, high, _AT_THE_EDGE if edit.start == edit.end else _REWRITTEN)

    def _can_break(self, at: int, scaffold: Scaffold) -> bool:
        """In Python a guard starts and ends between statements, and not inside a deeper block."""
        index = bisect_left(self._statements, at, key=lambda statement: statement.end - 1)
        if index == len(self._statements):
            return True
        following = self._statements[index]
        continues = re.match(rb"(?:else|elif|except|finally)\b", following.code)
        return following.start >= at and following.indent + bool(continues) <= scaffold.level


def _doubt_about_arm(old: list[bytes], new: list[bytes], language: Language | None) -> str:
    """By the lines that one arm of a guard held, and those that it holds now."""
    if squeezed(old) in _NOTHING:
        return ""
    if squeezed(new) in _NOTHING:
        return _EMPTIED
    was, now = (_BLOCK_HEAD.match(b"".join(lines)) for lines in (old, new))
    if now and not (was and was[1] == now[1]):
        return _NEW_BLOCK
    if old == new:
        return ""
    if language == "python" and _last_depth(new) == 0 < _last_depth(old):
        return _UNNESTED
    return _OTHER_CALL if _replaces_call(old, new, language) else ""


def _last_depth(lines: list[bytes]) -> int:
    """How much deeper the last Python statement stands than the first."""
    found = statements(b"".join(lines))
    return found[-1].indent - found[0].indent if found else 0


def _replaces_call(old: list[bytes], new: list[bytes], language: Language | None) -> bool:
    """The fork guarded the old call. Nobody has said whether HIP needs an unrelated one."""
    was, now = (_outer_calls(code_only(b"".join(lines), language)) for lines in (old, new))
    if not was or not now:
        return bool(was)
    return any(
        any(not any(are_related(call, name) for name in now) for call in was[start:end])
        and any(not any(are_related(call, name) for name in was) for call in now[new_start:new_end])
        for start, end, new_start, new_end in edits(was, now)
    )


def _outer_calls(code: bytes) -> list[bytes]:
    names, depth = [], 0
    for name, bracket in _CALL_OR_BRACKET.findall(code):
        names += [name] if name and not depth else []
        depth = depth + 1 if bracket == b"(" else max(0, depth - 1)
    return names


def _over_its_guards(note: DraftDoubt, guards: list[tuple[int, int]]) -> DraftDoubt:
    """A crossing may lie in lines that git merged cleanly. The guard's hunks must still show it."""
    for start, end in guards if note.doubt == _CROSSED else ():
        if start <= note.end and note.start <= end:
            note = DraftDoubt(min(start, note.start), max(end, note.end), note.doubt)
    return note


def _between_words(old: list[bytes], new: list[bytes], edit: Edit, gap: int) -> tuple[int, int]:
    """The new lines after the last word from before the gap, up to the first from after it."""
    if edit.end - edit.start == edit.new_end - edit.new_start == 1:
        return (edit.new_start + gap - edit.start,) * 2
    was, now = (
        [(at, word) for at in span for word in word_list(lines[at])]
        for lines, span in ((old, edit.removed), (new, edit.added))
    )
    places = matching_places([word for _, word in was], [word for _, word in now])
    pairs = [(was[at][0], *now[new_at]) for at, new_at in places.items()]
    words, matched = Counter(at for at, _ in now), Counter(at for _, at, _ in pairs)
    low, high = edit.new_start, edit.new_end
    for old_at, at, word in pairs:
        # A new statement may well share an argument with an old one.
        if 2 * matched[at] <= words[at] and word not in word_list(new[at].partition(b"(")[0]):
            continue
        low, high = (at + 1, high) if old_at < gap else (low, min(high, at))
    return low, high


def _bracket_depths(lines: list[bytes], language: Language | None) -> list[int]:
    steps = bracket_steps(code_only(b"".join(lines), language))
    return list(accumulate(steps[: len(lines)], initial=0))


def _inside_strings(lines: list[bytes], language: Language | None) -> Iterator[range]:
    """For each string, the lines that start inside it. Indenting them would change it."""
    for line, each in numbered(not_code(language), b"".join(lines)):
        if each[0][:1] in b"\"'[" and (breaks := each[0].count(b"\n")):
            yield range(line + 1, line + breaks + 1)
