"""What a later version of a file did with its hunks, as far as that is certain."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from ifu.model.conflicts import Patch
from ifu.text.align import LineOrHunk, as_hunk, is_clean, items_of, stretches
from ifu.text.markers import holds_markers, segments_of

_CONTEXT = 3


class Stray(NamedTuple):
    """An edit that is no hunk's answer: `items[start:end]` became `new`."""

    start: int
    end: int
    new: Sequence[LineOrHunk]


class AnswerReading(NamedTuple):
    answers: dict[int, bytes]  # by the hunk's place among the items
    strays: list[Stray]


def marked_items(data: bytes) -> list[LineOrHunk]:
    """A file's lines, with each whole block of ifu's markers as one hunk."""
    return items_of(segments_of(data))


def read_answers(items: Sequence[LineOrHunk], later: list[LineOrHunk]) -> AnswerReading:
    """A hunk has an answer only if the lines around it leave no other way to read `later`."""
    reading = AnswerReading({}, [])
    for start, end, (span,) in stretches(items, [later]):
        old, new = list(items[start:end]), later[span]
        if (texts := _in_place_of_hunks(old, new)) is None:
            # Markers that come back undo an answer, and are no work of their own.
            if not (is_clean(old) and len(new) == 1 and not is_clean(new)):
                reading.strays.append(Stray(start, end, new))
            continue
        for at, text in texts.items():
            joined = as_hunk(text).base
            if is_clean(text) and not holds_markers(joined):
                reading.answers[start + at] = joined
            elif text != [old[at]]:
                reading.strays.append(Stray(start + at, start + at + 1, text))
    return reading


def _in_place_of_hunks(
    old: list[LineOrHunk], new: list[LineOrHunk]
) -> dict[int, list[LineOrHunk]] | None:
    """None unless `new` has all the clean lines of `old`, and in one way only."""
    places = [at for at, item in enumerate(old) if not isinstance(item, bytes)]
    if not places or places[0] or places[-1] != len(old) - 1:
        return None
    runs = [old[before + 1 : after] for before, after in pairwise(places)]
    earliest = list(_starts(runs, new))
    mirrored = _starts([run[::-1] for run in runs[::-1]], new[::-1])
    latest = [len(new) - at - len(run) for at, run in zip(mirrored, runs[::-1], strict=False)]
    if len(earliest) < len(runs) or earliest != latest[::-1]:
        return None
    starts = [0, *(at + len(run) for at, run in zip(earliest, runs, strict=True))]
    ends = [*earliest, len(new)]
    return {at: new[start:end] for at, start, end in zip(places, starts, ends, strict=True)}


def _starts(runs: list[list[LineOrHunk]], items: list[LineOrHunk]) -> Iterator[int]:
    """Where each run first stands after the one before it."""
    at = 0
    for run in runs:
        while not all(items[at + n : at + n + 1] == [line] for n, line in enumerate(run)):
            if (at := at + 1) > len(items):
                return
        yield at
        at += len(run)


def as_patch(path: str, items: list[LineOrHunk], stray: Stray) -> Patch | None:
    """A stray edit with the clean lines around it. None if it reaches into a hunk."""
    start, end, new = stray
    if not is_clean([*items[start:end], *new]):
        return None
    before = list(takewhile(_is_line, items[max(0, start - _CONTEXT) : start][::-1]))[::-1]
    after = list(takewhile(_is_line, items[end : end + _CONTEXT]))
    return Patch(path, *(as_hunk([*before, *mid, *after]).base for mid in (items[start:end], new)))


def _is_line(item: LineOrHunk) -> bool:
    return isinstance(item, bytes)
