"""Find, in finished versions of a file, the text that stands where each hunk was."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from ifu.model.conflicts import Hunk, Segments
from ifu.model.sides import Sides
from ifu.text.diff import Edit, edits, longest_rising
from ifu.text.lines import split_lines

LineOrHunk = bytes | Hunk  # a clean line, or a hunk

_NEAR = 3


class Stretch(NamedTuple):
    """`items[start:end]`, and the lines of each version that stand in their place."""

    start: int
    end: int
    spans: list[slice]


def items_of(segments: Segments) -> list[LineOrHunk]:
    return [item for p in segments for item in (split_lines(p) if isinstance(p, bytes) else [p])]


def arms_of(item: LineOrHunk) -> Hunk:
    """Clean text is the same on all three sides."""
    return Sides(item, item, item) if isinstance(item, bytes) else item


def as_hunk(items: Sequence[LineOrHunk]) -> Hunk:
    """Several hunks and the text between them, as one."""
    arms = map(arms_of, (b"", *items))
    return Sides(*(b"".join(parts) for parts in zip(*arms, strict=True)))


def stretches(
    items: Sequence[LineOrHunk], versions: Sequence[Sequence[LineOrHunk]]
) -> Iterator[Stretch]:
    """Each place where a version differs from the clean text, between lines that occur once.

    A blank line or a lone brace could be matched with the wrong one, so it never separates two.
    """
    ends = (len(items), *map(len, versions))
    before = (-1,) * len(ends)
    for after in [*anchors(items, versions), ends]:
        # Each place rises by at least one, and most by no more.
        if sum(after) - sum(before) > len(ends):
            yield from _trimmed(items, versions, [at + 1 for at in before], list(after))
        before = after


def anchors(
    items: Sequence[LineOrHunk], versions: Sequence[Sequence[LineOrHunk]]
) -> list[tuple[int, ...]]:
    """The places of each clean line that occurs once in `items` and once in every version."""
    in_hunks = (
        line for i in items if not isinstance(i, bytes) for line in split_lines(b"".join(i))
    )
    counts = Counter(items) + Counter(in_hunks)
    rows: list[tuple[int, ...]] = [
        (at,)
        for at, item in enumerate(items)
        if isinstance(item, bytes) and counts[item] == 1 and len(item.strip()) > 2
    ]
    for lines in versions:
        counts = Counter(lines)
        place: dict[LineOrHunk, int] = {
            line: at for at, line in enumerate(lines) if counts[line] == 1
        }
        rows = [(*row, place[items[row[0]]]) for row in rows if items[row[0]] in place]
        rows = [rows[at] for at in longest_rising([row[-1] for row in rows])]
    return rows


def _trimmed(
    items: Sequence[LineOrHunk],
    versions: Sequence[Sequence[LineOrHunk]],
    starts: list[int],
    ends: list[int],
) -> Iterator[Stretch]:
    texts: list[Sequence[LineOrHunk]] = [items, *versions]
    own, *others = (text[start:end] for text, start, end in zip(texts, starts, ends, strict=True))
    if all(other == own for other in others):
        return
    head = min(_equal_run(own, other) for other in others)
    tail = min(_equal_run(own[head:][::-1], other[head:][::-1]) for other in others)
    first, *spans = (slice(a + head, b - tail) for a, b in zip(starts, ends, strict=True))
    yield Stretch(first.start, first.stop, spans)


def _equal_run(one: Sequence[LineOrHunk], other: Sequence[LineOrHunk]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def answers_in(items: list[LineOrHunk], finished: bytes) -> Iterator[tuple[Hunk, bytes]]:
    """Each hunk, and what `finished` seems to have there. Edits to the lines around it widen it."""
    lines = split_lines(finished)
    changes = edits(items, lines)
    for number, edit in enumerate(changes):
        if is_clean(items[edit.start : edit.end]):
            continue
        # An answer that holds a blank line or a brace can be cut in two by the diff.
        first = last = number
        while first and _belongs(items, changes[first - 1], changes[first - 1], changes[first]):
            first -= 1
        while last + 1 < len(changes) and _belongs(
            items, changes[last + 1], *changes[last : last + 2]
        ):
            last += 1
        start, end = changes[first], changes[last]
        yield as_hunk(items[start.start : end.end]), b"".join(lines[start.new_start : end.new_end])


def _belongs(items: list[LineOrHunk], neighbour: Edit, earlier: Edit, later: Edit) -> bool:
    is_near = later.start - earlier.end <= _NEAR
    return is_near and is_clean(items[neighbour.start : neighbour.end])


def is_clean(items: Sequence[LineOrHunk]) -> bool:
    return all(isinstance(item, bytes) for item in items)


def in_parents(segments: Segments, index: int, parents: Sides[bytes]) -> Hunk:
    """A hunk of a merged file without the edits that merged cleanly inside it."""

    def own(before: bytes, arm: bytes, completed: bytes, parent: bytes) -> bytes:
        lines, start = split_lines(parent), before.count(b"\n")
        end = start + len(split_lines(arm))
        changes = edits(split_lines(completed), lines)
        earlier = [edit for edit in changes if edit.end <= start]
        inside = [edit for edit in changes if start < edit.end and edit.start < end]
        shift = earlier[-1].new_end - earlier[-1].end if earlier else 0
        if not inside:
            return arm
        first, last = inside[0], inside[-1]
        stop = max(end, last.end) + last.new_end - last.end
        return b"".join(lines[min(start, first.start) + shift : stop])

    texts = (as_hunk(segments[:index]), as_hunk([segments[index]]), as_hunk(segments), parents)
    return Sides(*map(own, *texts))
