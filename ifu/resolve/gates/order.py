"""Reasons to doubt where code ends up, when a side moved it or both added at one place.

A diff shows a move as a deletion and an addition. The deletion then matches the other side's, and
the addition brings the code back.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from ifu.model.caching import cached_on_first
from ifu.model.sides import FORK, SIDE_NAMES, UPSTREAM, SideName
from ifu.resolve.context import ConflictedFile, HunkSite
from ifu.syntax.source import code_only
from ifu.text.diff import edits, similarity, squeezed
from ifu.text.lines import split_lines
from ifu.text.loss import revivable
from ifu.text.moves import Moves
from ifu.text.words import squeeze, squeezed_lines, word_list

_TELLING = re.compile(rb"\w{3}")
_HALVES = re.compile(rb"[(=]")


@cached_on_first
def _moves(file: ConflictedFile) -> dict[SideName, Moves]:
    return {side: Moves.between(file.sides.base, file.sides[side]) for side in SIDE_NAMES}


def moved_away(site: HunkSite, side: SideName) -> set[bytes]:
    """The lines of the hunk that this side has elsewhere in the file."""
    old, new = squeezed_lines(site.hunk.base), squeezed_lines(site.hunk[side])
    return _moves(site.file)[side].left(old, new)


def upstream_moved(site: HunkSite, text: bytes) -> str:
    kept = squeezed_lines(b"".join(line for line in site.lines.fork if len(line.strip()) > 8))
    if moved_away(site, UPSTREAM).intersection(kept):
        return "Upstream moved one of these lines, so the guard may have to follow it."
    return ""


def moves_code(site: HunkSite, text: bytes) -> str:
    moved = {side: _moved_lines(site, side) for side in SIDE_NAMES}
    for side in SIDE_NAMES:
        is_gone = _revivable(_moves(site.file), side, moved[side])
        if is_gone or _permutes_line(site, side) or _reorders_names(site, side):
            return f"{side.subject} moved code that the other side changed or removed."
    if moved[FORK] - moved[UPSTREAM] and moved[UPSTREAM] - moved[FORK]:
        return "Both sides moved code here, in different ways."
    return ""


def moves_in_removed_line(site: HunkSite, text: bytes) -> str:
    """The part of `moves_code` that merging entry by entry cannot see: the move began elsewhere."""
    arrived = set(squeezed_lines(text)).difference(squeezed_lines(site.hunk.base))
    for side in SIDE_NAMES:
        if _revivable(_moves(site.file), side, arrived & _moved_lines(site, side)):
            return f"{side.subject} moved a line here that the other side changed or removed."
    return ""


def _moved_lines(site: HunkSite, side: SideName) -> set[bytes]:
    """The lines that stand once in the file, and that a side moved from, to or in the hunk."""
    base, own = squeezed_lines(site.hunk.base), squeezed_lines(site.hunk[side])
    moves = _moves(site.file)[side]
    changes = ((base[e.old], own[e.new]) for e in edits(base, own))
    moved = (key for each in changes for key in moves.left(*each) | moves.entered(*each))
    return set(filter(moves.is_single, moved))


def _revivable(moves: dict[SideName, Moves], mover: SideName, keys: set[bytes]) -> set[bytes]:
    return revivable(keys, moves[mover].before, moves[mover.other].after, moves[mover].after)


def revives_moved_line(site: HunkSite, text: bytes) -> str:
    """A line that one side deleted comes back if the other side moved it, edited or not."""
    base, result = (Counter(_code_lines(site.file, each)) for each in (site.hunk.base, text))
    changed = {trace for line in (base - result) + (result - base) for trace in _traces(line)}
    for side, traces in _revived_traces(site.file).items():
        if traces & changed:
            return f"{side.subject} moved a line that the other side changed or removed."
    return ""


@cached_on_first
def _revived_traces(file: ConflictedFile) -> dict[SideName, set[bytes]]:
    """For each side, the traces of the lines that it moved and the other side took away."""
    lines = file.sides.map(lambda text: _code_lines(file, text))
    changes = {side: edits(lines.base, lines[side]) for side in SIDE_NAMES}
    taken = {side: {at for e in changes[side] for at in e.removed} for side in SIDE_NAMES}
    if not (from_both := taken[FORK] & taken[UPSTREAM]):
        return {}
    traces = lines.map(lambda each: list(map(_traces, each)))
    moves = {side: Moves(chain(*traces.base), chain(*traces[side])) for side in SIDE_NAMES}
    found = {}
    for side, own in moves.items():
        left = set()
        for start, end, new_start, new_end in changes[side]:
            new = set(chain(*traces[side][new_start:new_end]))
            for at in from_both.intersection(range(start, end)):
                moved = own.left(traces.base[at], ()) if new.isdisjoint(traces.base[at]) else ()
                # A whole line may recur. Half of one names a statement only if it is the only one.
                left |= {each for each in moved if each == lines.base[at] or own.is_single(each)}
        found[side] = _revivable(moves, side, left)
    return found


def _code_lines(file: ConflictedFile, text: bytes) -> list[bytes]:
    return [b"".join(line.split()) for line in split_lines(code_only(text, file.language))]


def _traces(line: bytes) -> set[bytes]:
    """What an edit of a line's name or of its arguments leaves: the line, and each half of it."""
    return set(filter(_TELLING.search, (line, *map(squeeze, _HALVES.split(line, maxsplit=1)))))


def _permutes_line(site: HunkSite, side: SideName) -> bool:
    """Whether the side reordered the words of a line that the other side has in neither order."""
    own, other = site.worded[side], site.worded[side.other]
    gone = {tuple(sorted(words)) for words in site.worded.base - own - other}
    return any(tuple(sorted(words)) in gone for words in own - site.worded.base - other)


def _reorders_names(site: HunkSite, side: SideName) -> bool:
    """Within the hunk, and the other side has them in neither order."""
    names = site.keys.map(_single_names)
    known = set(names.base)
    kept = known.intersection(names[side])
    # Unlike a deletion, a rename matches no move.
    kept -= {old for old, new in _replaced(site, side.other) if new not in known}
    order = names.map(lambda each: [name for name in each if name in kept])
    own, other = order[side], order[side.other]
    return order.base != own and other not in (order.base, own)


def swaps_names(site: HunkSite, text: bytes) -> str:
    """Two alike statements that change places look like two edits of their names."""
    for side in SIDE_NAMES:
        pairs = set(_replaced(site, side))
        if any((new, old) in pairs for old, new in pairs):
            return f"{side.subject} swapped two names, and the other edit may have to follow."
    return ""


def _replaced(site: HunkSite, side: SideName) -> Iterator[tuple[bytes, bytes]]:
    base, own = site.keys.base, site.keys[side]
    for start, end, new_start, new_end in edits(base, own):
        if end - start == new_end - new_start == 1:
            yield base[start], own[new_start]


def _single_names(keys: list[bytes]) -> list[bytes]:
    return [key for key, times in Counter(keys).items() if times == 1 and _TELLING.match(key)]


def doubles_line(site: HunkSite, text: bytes) -> str:
    moves = _moves(site.file).values()
    own, arms = Counter(squeezed_lines(text)), _in_either_arm(site)
    for line in map(squeeze, filter(_starts_statement, [*split_lines(text), *site.lines.base])):
        is_single = all(each.after[line] == 1 for each in moves) and _TELLING.search(line)
        if is_single and _at_most(site.file)[line] - arms[line] + own[line] > 1:
            return "The two sides put one line in different places, so it would stand twice."
    return ""


def _starts_statement(line: bytes) -> bool:
    """Whether a line is more than a lone argument, which may turn up in two calls by chance."""
    depth = line.count(b"(") - line.count(b")")
    return depth > 0 or (depth == 0 and not line.rstrip().endswith(b","))


def _in_either_arm(site: HunkSite) -> Counter[bytes]:
    return Counter(squeezed_lines(site.hunk.fork)) | Counter(squeezed_lines(site.hunk.upstream))


@cached_on_first
def _at_most(file: ConflictedFile) -> Counter[bytes]:
    """How often each line can stand in the merged file."""
    counts = Counter(squeezed_lines(file.clean))
    for site in file.sites:
        counts.update(_in_either_arm(site))
    return counts


def adds_at_one_place(site: HunkSite, text: bytes) -> str:
    """One side inserted lines, and the other added its own at the near edge of its edit."""
    base, fork, upstream = site.lines
    for one, other in ((fork, upstream), (upstream, fork)):
        places = {
            edit.start
            for edit in edits(base, one)
            if edit.start == edit.end and squeezed(one[edit.new])
        }
        for start, end, new_start, new_end in edits(base, other):
            new = [word_list(line) for line in other[new_start:new_end] if line.strip()]
            for place, line, edge in ((start, start, 0), (end, end - 1, -1)):
                if place in places and 0 < end - start < len(new):
                    likeness = [similarity(word_list(base[line]), each) for each in new]
                    if likeness[edge] < max(likeness):
                        return "Both sides added lines at one place, and their order may matter."
    return ""
