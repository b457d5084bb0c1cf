"""Differences between two sequences, usually of lines."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Postfix, Prefix

# The exact method needs one bit for each pair of items. Past this, unique items cut the problem.
_MOST_PAIRS = 64_000_000
_HOPELESS_PAIRS = 1_000_000_000


class Edit(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int

    @property
    def old(self) -> slice:
        return slice(self.start, self.end)

    @property
    def new(self) -> slice:
        return slice(self.new_start, self.new_end)

    @property
    def removed(self) -> range:
        return range(self.start, self.end)

    @property
    def added(self) -> range:
        return range(self.new_start, self.new_end)


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    """The edits from `old` to `new` in order, with at least one unchanged item between any two."""
    found: list[Edit] = []
    at = new_at = 0
    for start, new_start, size in [*matching_blocks(old, new), (len(old), len(new), 0)]:
        if start > at or new_start > new_at:
            found.append(Edit(at, start, new_at, new_start))
        at, new_at = start + size, new_start + size
    return _slide_down(found, old, new)


def edits_by_line(old: bytes, new: bytes) -> list[Edit]:
    return [] if old == new else edits(old.split(b"\n"), new.split(b"\n"))


def matching_blocks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int, int]]:
    """Each unchanged run: its start in `old`, its start in `new`, and its length."""
    if len(old) * len(new) <= _MOST_PAIRS:
        return _common(old, new, 0, 0)
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    end, new_end = len(old) - tail, len(new) - tail
    a, b = old[head:end], new[head:new_end]
    cuts = _unique_pairs(a, b) if len(a) * len(b) > _MOST_PAIRS else []
    blocks = [(0, 0, head)]
    at = new_at = head
    for i, j, size in [*((head + i, head + j, 1) for i, j in cuts), (end, new_end, tail)]:
        if i > at and j > new_at:
            blocks += _common(old[at:i], new[new_at:j], at, new_at)
        blocks.append((i, j, size))
        at, new_at = i + size, j + size
    return [block for block in blocks if block[2]]


def matching_places(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """For each unchanged item of `old`, its place in `new`."""
    blocks = matching_blocks(old, new)
    return {at + step: new_at + step for at, new_at, size in blocks for step in range(size)}


def _common(
    a: Sequence[Hashable], b: Sequence[Hashable], at: int, new_at: int
) -> list[tuple[int, int, int]]:
    if a == b:
        return [(at, new_at, len(a))] if a else []
    if len(a) * len(b) > _MOST_PAIRS:
        return [(at + i, new_at + j, size) for i, j, size in _common_of_shared(a, b)]
    if not (a and b):
        return []
    blocks = LCSseq.editops(a, b).as_matching_blocks()[:-1]
    return [(at + block.a, new_at + block.b, block.size) for block in blocks]


def _common_of_shared(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[tuple[int, int, int]]:
    """An item that only one side has can match nothing, and in a large rewrite most are such."""
    shared = set(a) & set(b)
    in_a, in_b = ([at for at, item in enumerate(side) if item in shared] for side in (a, b))
    if len(in_a) * len(in_b) > _HOPELESS_PAIRS:
        return []
    blocks = LCSseq.editops([a[at] for at in in_a], [b[at] for at in in_b]).as_matching_blocks()
    return [(in_a[run.a + n], in_b[run.b + n], 1) for run in blocks for n in range(run.size)]


def _unique_pairs(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest run of items that occur once on each side, in the same order."""
    in_a, in_b = Counter(a), Counter(b)
    place = {item: j for j, item in enumerate(b) if in_b[item] == 1 and in_a[item] == 1}
    pairs = [(i, place[item]) for i, item in enumerate(a) if item in place]
    return [pairs[at] for at in longest_rising([j for _, j in pairs])]


def longest_rising(numbers: list[int]) -> Sequence[int]:
    """The places of the longest rising subsequence of distinct numbers."""
    if numbers == sorted(numbers):
        return range(len(numbers))
    ends: list[int] = []
    ranks = []
    for number in numbers:
        ranks.append(rank := bisect_left(ends, number))
        ends[rank : rank + 1] = [number]
    run: list[int] = []
    for at in reversed(range(len(numbers))):
        if ranks[at] == len(ends) - len(run) - 1:
            run.append(at)
    return run[::-1]


def _slide_down(found: list[Edit], old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    """Move insertions and deletions as far down as they go, so equal changes look equal."""
    slid: list[Edit] = []
    for edit in found:
        while slid:
            # An edit that can slide up to the one before it is part of that one.
            steps = edit.start - slid[-1].end
            if slack(edit, old, new, -1, steps) < steps and steps:
                break
            before = slid.pop()
            edit = Edit(before.start, edit.end - steps, before.new_start, edit.new_end - steps)
        slid.append(edit)
    found, limit = [], len(old) + 1
    for edit in reversed(slid):
        if steps := slack(edit, old, new, 1, min(limit, len(old)) - edit.end):
            edit = Edit(*(place + steps for place in edit))
        if edit.end == limit:
            after = found.pop()
            edit = Edit(edit.start, after.end, edit.new_start, after.new_end)
        found.append(edit)
        limit = edit.start
    return found[::-1]


def slack(edit: Edit, old: Sequence[Hashable], new: Sequence[Hashable], way: int, most: int) -> int:
    """How many steps a pure insertion or deletion can move and stay the same change."""
    if edit.start == edit.end:
        items, start, end = new, edit.new_start, edit.new_end
    elif edit.new_start == edit.new_end:
        items, start, end = old, edit.start, edit.end
    else:
        return 0
    steps, offset = 0, min(way, 0)
    while steps < most and items[start + offset] == items[end + offset]:
        steps, offset = steps + 1, offset + way
    return steps


def similarity(one: Sequence[Hashable], other: Sequence[Hashable]) -> float:
    """From 0 for nothing in common to 1 for equal."""
    return 1 - distance(one, other) / (len(one) + len(other) or 1)


def place_in(changes: Sequence[Edit], start: int, end: int) -> tuple[int, int]:
    """Where `old[start:end]` is in the new sequence, with every edit that it touches."""
    first = bisect_left(changes, start, key=lambda edit: edit.end)
    past = bisect_right(changes, end, key=lambda edit: edit.start)
    shift = changes[first - 1].new_end - changes[first - 1].end if first else 0
    if first >= past:
        return start + shift, end + shift
    low, high = changes[first], changes[past - 1]
    return min(start, low.start) + shift, max(end, high.end) + high.new_end - high.end


def line_after(changes: Sequence[Edit], line: int) -> int:
    """A line's place in the new text, from 1. A changed line goes to where its edit starts."""
    index = bisect_left(changes, line, key=lambda edit: edit.start)
    if not index:
        return line
    edit = changes[index - 1]
    return edit.new_start + 1 if line <= edit.end else line + edit.new_end - edit.end


def squeezed(lines: Iterable[bytes]) -> list[bytes]:
    """The lines without their white space, and without the blank ones."""
    return [bare for line in lines if (bare := b"".join(line.split()))]


def distance(one: Sequence[Hashable], other: Sequence[Hashable]) -> int:
    """How many items must be deleted or inserted."""
    if len(one) * len(other) <= _MOST_PAIRS:
        common = LCSseq.similarity(one, other)
    else:
        common = sum(size for _, _, size in matching_blocks(one, other))
    return len(one) + len(other) - 2 * common
