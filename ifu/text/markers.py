"""Conflict markers: read git's, write ifu's, and find ifu's again in a file that people edited."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ifu.model.conflicts import Hunk, Segments
from ifu.model.sides import Sides
from ifu.model.value import Value
from ifu.text.search import holds, occurrences

# Git does not lengthen its markers past lookalikes, so it is asked for ones that no file has.
GIT_MARKER_SIZE = 997
USUAL_SIZE = 7

_GIT_MARKER = re.compile(rb"^([<|=>])\1{%d,}[^\r\n]*" % (GIT_MARKER_SIZE - 1), re.MULTILINE)
# Spelt out, since a pattern that starts with a repeat is tried at every byte.
_GIT_OPENING = re.compile(rb"<<<<<<{%d,}(?= )" % (GIT_MARKER_SIZE - 5))
_LOOKALIKE = re.compile(rb"\n(<{7,}|\|{7,}|={7,}|>{7,})(?![^ \r\n])")
_OPENING = re.compile(rb"\n(<{7,}) fork\r?\n")
_INNER_LABELS = {b"<": b" inner", b"|": b" inner", b"=": b"", b">": b" inner"}


class Block(Value, frozen=True):
    """Markers in a file. `hunk` is None if someone has removed some of the four."""

    start: int
    end: int
    line: int
    hunk: Hunk | None


def has_git_markers(data: bytes) -> bool:
    return holds(data, b"<" * GIT_MARKER_SIZE + b" ")


def shorten_git_markers(data: bytes) -> bytes:
    """For the markers of a merge within the merge: of several bases, or of a renamed file."""
    if not holds(data, b"=" * GIT_MARKER_SIZE):
        return data
    return _GIT_MARKER.sub(lambda found: found[1] * USUAL_SIZE + _INNER_LABELS[found[1]], data)


def split_git_merge(merged: bytes, sides: Sides[bytes]) -> Segments:
    """Cut git's merged file into clean text and hunks that hold the sides' own bytes."""
    size = min(len(run) for run in _GIT_OPENING.findall(merged))
    segments: list[bytes | Hunk] = []
    at = 0
    for block in _blocks(merged, size):
        assert block.hunk is not None
        hunk = block.hunk
        if block.end == len(merged):
            hunk = Sides(*map(_without_added_newline, hunk, sides))
        segments += [shorten_git_markers(merged[at : block.start]), hunk.map(shorten_git_markers)]
        at = block.end
    return tuple(filter(None, [*segments, shorten_git_markers(merged[at:])]))


def _without_added_newline(arm: bytes, file: bytes) -> bytes:
    if not file or file.endswith(b"\n"):
        return arm
    bare = arm.removesuffix(b"\n")
    return next((text for text in (bare, bare.removesuffix(b"\r")) if file.endswith(text)), arm)


def marker_size(texts: Iterable[bytes]) -> int:
    """A size that no line of these texts can be mistaken for."""
    runs = {run for text in texts for run in _LOOKALIKE.findall(b"\n" + text)}
    size = max((len(run) + 1 for run in runs if run[:1] in b"<>"), default=USUAL_SIZE)
    while b"=" * size in runs or b"|" * size in runs:
        size += 1
    return size


def line_end(text: bytes) -> bytes:
    return b"\r\n" if 2 * occurrences(text, b"\r\n") > occurrences(text, b"\n") else b"\n"


def format_hunk(hunk: Hunk, size: int = USUAL_SIZE) -> bytes:
    """Diff3 markers. The labels are fixed words, so the same merge always gives the same tree."""
    end = line_end(b"".join(hunk))
    base, fork, upstream = (arm + end if arm and arm[-1:] != b"\n" else arm for arm in hunk)
    return b"".join(
        (
            *(b"<" * size, b" fork", end, fork),
            *(b"|" * size, b" base", end, base),
            *(b"=" * size, end, upstream),
            *(b">" * size, b" upstream", end),
        )
    )


def find_blocks(data: bytes, smallest: int = USUAL_SIZE) -> list[Block]:
    """The outermost blocks that ifu wrote. Markers shorter than `smallest` are the file's own."""
    sizes = {len(run) for run in _OPENING.findall(b"\n" + data)} | {smallest}
    blocks: list[Block] = []
    for size in sorted((size for size in sizes if size >= smallest), reverse=True):
        outer = list(blocks)
        blocks += [
            block
            for block in _blocks(data, size)
            if not any(other.start < block.end and block.start < other.end for other in outer)
        ]
    return sorted(blocks, key=lambda block: block.start)


def _blocks(data: bytes, size: int) -> Iterator[Block]:
    marker = rb"\n(<{%d}|\|{%d}|>{%d}|={%d}(?! ))(?: [^\n]*|\r?)(?=\n|\Z)" % ((size,) * 4)
    # With a newline in front, a match starts at its line's offset in `data`.
    marks = [
        (m[1][:1], m.start(), min(m.end(), len(data))) for m in re.finditer(marker, b"\n" + data)
    ]
    index, line, counted = 0, 1, 0
    while index < len(marks):
        group = marks[index : index + 4]
        hunk = None
        if b"".join(sign for sign, _, _ in group) == b"<|=>":
            fork, base, upstream = (data[a[2] : b[1]] for a, b in pairwise(group))
            hunk = Sides(base, fork, upstream)
        else:
            group = _remnant(group)
        index += len(group)
        # A lone row of equals signs is a heading's underline as likely as a marker.
        if hunk is None and all(sign == b"=" for sign, _, _ in group):
            continue
        start = group[0][1]
        line, counted = line + data.count(b"\n", counted, start), start
        yield Block(start, group[-1][2], line, hunk)


def _remnant(marks: list[tuple[bytes, int, int]]) -> list[tuple[bytes, int, int]]:
    """The leading marks that are in order, and so are what is left of one block."""
    ranks = [b"<|=>".index(sign) for sign, _, _ in marks]
    return marks[: next((i for i in range(1, len(ranks)) if ranks[i] <= ranks[i - 1]), len(ranks))]


def holds_markers(data: bytes) -> bool:
    has_run = b"<" * 7 in data or b">" * 7 in data
    return has_run and bool(re.search(rb"(?m)^(?:<{7,}|>{7,})(?: |\r?$)", data))
