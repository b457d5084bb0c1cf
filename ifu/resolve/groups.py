"""Conflicts that come from one edit made in several places, so that one answer can settle them."""

import re
from collections.abc import Hashable, Iterable
from itertools import pairwise

from ifu.model.conflicts import Candidate, Conflict, Hunk
from ifu.model.sides import SIDE_NAMES, SideName, side_of
from ifu.model.value import Value
from ifu.resolve.assemble import Ids
from ifu.resolve.choices import chosen, typed
from ifu.text.diff import edits
from ifu.text.lines import indent_of, split_lines, stripped_lines
from ifu.text.words import word_list

_TOKEN = re.compile(rb"\w+|\S")


class ConflictGroup(Value, frozen=True):
    id: str
    side: SideName  # the one that made the same edit in each
    conflicts: tuple[Conflict, ...]


def groups_of(conflicts: Iterable[Conflict]) -> dict[str, ConflictGroup]:
    """The group of each conflict that has one, by the conflict's id."""
    hunks = [(each, each.hunk) for each in conflicts if each.hunk]
    found: dict[str, ConflictGroup] = {}
    for side in SIDE_NAMES:
        alike: dict[Hashable, list[Conflict]] = {}
        for conflict, hunk in hunks:
            if conflict.id not in found and (edit := _edit_of(hunk, side)):
                alike.setdefault(edit, []).append(conflict)
        for edit, members in alike.items():
            group = ConflictGroup(Ids().new(side, repr(edit).encode()), side, tuple(members))
            found |= {each.id: group for each in members if len(members) > 1}
    return found


def _edit_of(hunk: Hunk, side: SideName) -> Hashable:
    """The tokens that went and came, and whether the other side kept the lines they were in."""
    base, new, other = map(stripped_lines, (hunk.base, hunk[side], hunk[side.other]))
    changes, is_kept = [], True
    for start, end, new_start, new_end in edits(base, new):
        old, now = (_TOKEN.findall(b" ".join(x)) for x in (base[start:end], new[new_start:new_end]))
        changes += [(b" ".join(old[a:b]), b" ".join(now[c:d])) for a, b, c, d in edits(old, now)]
        is_kept &= set(base[start:end]) <= set(other)
    # Two edits of punctuation alone have nothing to do with each other.
    has_words = any(word_list(text) for change in changes for text in change)
    return (tuple(changes), is_kept) if has_words else None


def carried(
    answered: Conflict, answer: Candidate, to: Conflict, shared: SideName | None = None
) -> Candidate | None:
    """The same answer for another conflict, if it has one. `shared` is their group's side."""
    if answer.strategy in SIDE_NAMES:
        return chosen(to, answer.strategy) if to.hunk or to.whole else None
    if answer in answered.decision.candidates:
        ours, theirs = (
            [each for each in conflict.decision.candidates if each.strategy == answer.strategy]
            for conflict in (answered, to)
        )
        # A strategy with several results, such as the two orders of keep-both, ranks them anew.
        alike = [
            each for each in theirs if len(ours) == len(theirs) == 1 or each.reason == answer.reason
        ]
        if len(alike) == 1:
            return alike[0]
    if not (answered.hunk and to.hunk) or answer.patches:
        return None
    if side := side_of(answered.hunk, answer.text):
        return chosen(to, side)
    if shared is None:
        return None
    # On top of the side whose edits differ, so that none of them is lost.
    text = _edited_alike(answered.hunk[shared.other], answer.text, to.hunk[shared.other])
    return None if text is None else typed(to, text)


def _edited_alike(before: bytes, after: bytes, target: bytes) -> bytes | None:
    """`target` with the edits from `before` to `after`, if each has exactly one place in it."""
    old, new, lines = (split_lines(text) for text in (before, after, target))
    bare_old, bare = stripped_lines(before), stripped_lines(target)
    placed = []
    for start, end, new_start, new_end in edits(old, new):
        # An insertion hangs on the line above it or, at the very top, on the one below.
        first = start if start < end else max(0, start - 1)
        anchor = bare_old[first : max(end, first + 1)]
        places = [at for at in range(len(bare)) if bare[at : at + len(anchor)] == anchor]
        if bare == bare_old:
            places = [first]
        if len(places) != 1:
            return None
        was, now = indent_of(b"".join(old[first:][:1])), indent_of(b"".join(lines[places[0] :][:1]))
        written = new[new_start:new_end]
        if not all(line.startswith(was) or line.isspace() for line in written) and was != now:
            return None
        at = places[0] + start - first
        moved = [line if line.isspace() else now + line.removeprefix(was) for line in written]
        placed.append((at, at + end - start, written if was == now else moved))
    if any(earlier[1] > later[0] for earlier, later in pairwise(placed)):
        return None
    for start, end, written in reversed(placed):
        lines[start:end] = written
    return b"".join(lines)
