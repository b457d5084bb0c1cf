"""Three-way merges in process, for texts that git never sees: views, tokens, other bases."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ifu.model.conflicts import Hunk, Segments
from ifu.model.sides import Sides
from ifu.text.diff import Edit, edits
from ifu.text.lines import split_lines


class Region(NamedTuple):
    """A stretch of the base that one side changed, or both, and what each has in its place."""

    spans: Sides[slice]
    by_fork: bool
    by_upstream: bool


def regions(items: Sides[Sequence[Hashable]], touching: bool = True) -> Iterator[Region]:
    """Edits that overlap share a region. With `touching`, so do neighbours, as in git."""
    pending = sorted(
        (edit, side)
        for side, new in enumerate((items.fork, items.upstream))
        for edit in edits(items.base, new)
    )
    shifts, index = [0, 0], 0
    while index < len(pending):
        start, end = pending[index][0][:2]
        before, changed = list(shifts), [False, False]
        while index < len(pending):
            edit, side = pending[index]
            if any(changed) and not _joins(edit, start, end, touching):
                break
            end, shifts[side], changed[side] = max(end, edit.end), edit.new_end - edit.end, True
            index += 1
        fork = slice(start + before[0], end + shifts[0])
        upstream = slice(start + before[1], end + shifts[1])
        yield Region(Sides(slice(start, end), fork, upstream), *changed)


def _joins(edit: Edit, start: int, end: int, touching: bool) -> bool:
    # Two insertions at one place have no order.
    return edit.start < end or (edit.start == end and (touching or start == edit.end))


def merge3(sides: Sides[bytes], touching: bool = True) -> Segments:
    """Merge line by line."""
    base, fork, upstream = lines = sides.map(split_lines)
    parts: list[bytes | Hunk] = []
    at = 0
    for (old, ours, theirs), by_fork, by_upstream in regions(Sides(*lines), touching):
        parts.append(b"".join(base[at : old.start]))
        text = b"".join(fork[ours] if by_fork else upstream[theirs])
        if by_fork and by_upstream and text != (other := b"".join(upstream[theirs])):
            parts.append(Sides(b"".join(base[old]), text, other))
        else:
            parts.append(text)
        at = old.stop
    return joined([*parts, b"".join(base[at:])])


def joined(parts: Sequence[bytes | Hunk]) -> Segments:
    """The parts, with each run of clean text as one piece."""
    segments: list[bytes | Hunk] = []
    run: list[bytes] = []
    for part in parts:
        if isinstance(part, bytes):
            run.append(part)
        else:
            segments += [b"".join(run), part]
            run = []
    return tuple(part for part in [*segments, b"".join(run)] if part != b"")


def clean_text(segments: Segments) -> bytes | None:
    """The merged text, or None if there is a hunk."""
    texts = [part for part in segments if isinstance(part, bytes)]
    return b"".join(texts) if len(texts) == len(segments) else None
