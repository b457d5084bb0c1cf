"""A line that one side deleted comes back if the other side moved it, edited or not.

Both sides then seem to have deleted it, and the moved line seems to be new.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ifu.model.sides import SideName
from ifu.resolve.context import OTHER, TITLE, File, Site
from ifu.syntax.source import code_only
from ifu.text.diff import edits
from ifu.text.lines import split_lines
from ifu.text.words import squeeze

_HALVES = re.compile(rb"[(=]")
_TELLING = re.compile(rb"\w{3}")


class _Move(NamedTuple):
    side: SideName
    old: bytes
    new: bytes


def revives_moved_line(site: Site, text: bytes) -> str:
    left, arrived = _moves(site.file)
    base, result = (_lines(site.file, each) for each in (site.hunk.base, text))
    departures = (left.get(line) for line in Counter(base) - Counter(result))
    arrivals = (arrived.get(line) for line in Counter(result) - Counter(base))
    if move := next(filter(None, [*departures, *arrivals]), None):
        return f"{TITLE[move.side]} moved a line that the other side changed or removed."
    return ""


def _lines(file: File, text: bytes) -> list[bytes]:
    return [b"".join(line.split()) for line in split_lines(code_only(text, file.language))]


@lru_cache(maxsize=4)
def _moves(file: File) -> tuple[dict[bytes, _Move], dict[bytes, _Move]]:
    """The moves of lines that both sides took from their place, by old line and by new line."""
    lines = file.sides.map(lambda text: _lines(file, text))
    changes = {side: edits(lines.base, getattr(lines, side)) for side in OTHER}
    taken = {side: {at for e in changes[side] for at in range(e.start, e.end)} for side in OTHER}
    if not (from_both := taken["fork"] & taken["upstream"]):
        return {}, {}
    counts = lines.map(lambda each: Counter(mark for line in each for mark in _marks(line)))
    moves = []
    for side, other in OTHER.items():
        own, kept, theirs = getattr(lines, side), getattr(counts, side), getattr(counts, other)
        gone: list[tuple[bytes, int]] = []
        come: dict[bytes, bytes] = {}
        for edit in changes[side]:
            old = {m: at for at in range(edit.start, edit.end) for m in _marks(lines.base[at])}
            new = {m: line for line in own[edit.new_start : edit.new_end] for m in _marks(line)}
            in_place = {old[mark] for mark in old.keys() & new.keys()}
            gone += [(m, at) for m, at in old.items() if at in from_both and at not in in_place]
            come |= {mark: line for mark, line in new.items() if mark not in old}
        for mark, at in gone:
            # A whole line may recur. Half of one names a statement only if it is the only one.
            is_named = mark == lines.base[at] or counts.base[mark] == 1
            if mark in come and is_named and theirs[mark] < kept[mark] == counts.base[mark]:
                moves.append(_Move(side, lines.base[at], come[mark]))
    return {move.old: move for move in moves}, {move.new: move for move in moves}


def _marks(line: bytes) -> set[bytes]:
    """What an edit of its name or of its arguments leaves: the line, and each half of it."""
    return set(filter(_TELLING.search, (line, *map(squeeze, _HALVES.split(line, maxsplit=1)))))
