"""Conflict markers: find any tool's, write ifu's, and read a marked file's sides."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ifu.model.conflicts import Hunk, Segments
from ifu.model.sides import Sides
from ifu.model.value import Value
from ifu.text.align import as_hunk
from ifu.text.lines import line_end
from ifu.text.search import holds

# Git does not lengthen its markers past lookalikes, so it is asked for ones that no file has.
GIT_MARKER_SIZE = 997
USUAL_SIZE = 7

_MARKER = re.compile(rb"\n(([<|=>])\2{6,})(?: ([^\n]*?))?\r?(?=\n|\Z)")
_GIT_MARKER = re.compile(rb"^([<|=>])\1{%d,}[^\r\n]*" % (GIT_MARKER_SIZE - 1), re.MULTILINE)
_INNER_LABELS = {b"<": b" inner", b"|": b" inner", b"=": b"", b">": b" inner"}


class Marker(NamedTuple):
    """A line that looks like a conflict marker. It may be the file's own text."""

    sign: bytes
    size: int
    label: bytes | None
    line: int  # from 0
    start: int
    end: int  # past its line end


class Block(Value, frozen=True):
    """Markers in a file. `hunk` is None if someone has removed some of the four."""

    start: int
    end: int
    line: int
    hunk: Hunk | None


def lookalikes(data: bytes) -> Iterator[Marker]:
    line = counted = 0
    has_run = any(holds(data, sign * USUAL_SIZE) for sign in _INNER_LABELS)
    # With a newline in front, a match starts at its line's offset in `data`.
    for found in _MARKER.finditer(b"\n" + data) if has_run else ():
        start, end = found.start(), min(found.end(), len(data))
        line, counted = line + data.count(b"\n", counted, start), start
        yield Marker(found[2], len(found[1]), found[3], line, start, end)


def holds_markers(data: bytes) -> bool:
    return any(marker.sign in b"<>" for marker in lookalikes(data))


def opens_conflict(line: bytes) -> bool:
    return any(marker.sign == b"<" and marker.label for marker in lookalikes(line))


def new_markers(data: bytes, parents: Sides[bytes], code: bytes = b"") -> list[int]:
    """The lines of any tool's markers that the parents do not account for.

    `code` is `data` with its comments and strings blanked, if it is a program.
    """
    base, fork, upstream = (Counter(each[:3] for each in _meant(text, b"")) for text in parents)
    markers = list(_meant(data, code))
    surplus = Counter(each[:3] for each in markers) - (fork | upstream | (fork + upstream - base))
    found, is_inside = [], False
    for marker in markers:
        if surplus[marker[:3]] or (is_inside and marker.sign == b"="):
            found.append(marker.line)
            is_inside = marker.sign != b">"
    return found


def _meant(data: bytes, code: bytes) -> Iterator[Marker]:
    """With no label it may be a heading's underline, unless it stands in code or in a block."""
    open_size = 0
    for marker in lookalikes(data):
        sign, size, label = marker.sign, marker.size, (marker.label or b"").strip()
        is_placed = size == open_size or code.startswith(sign * size, marker.start)
        if (sign != b"=" and label.strip(b"<|> ")) or (is_placed and not label):
            yield marker
            open_size = {b"<": size, b">": 0}.get(sign, open_size)


def has_git_markers(data: bytes) -> bool:
    return holds(data, b"<" * GIT_MARKER_SIZE + b" ")


def shorten_git_markers(data: bytes) -> bytes:
    """For the markers of a merge within the merge: of several bases, or of a renamed file."""
    if not holds(data, b"=" * GIT_MARKER_SIZE):
        return data
    return _GIT_MARKER.sub(lambda found: found[1] * USUAL_SIZE + _INNER_LABELS[found[1]], data)


def split_git_merge(merged: bytes, sides: Sides[bytes]) -> Segments:
    """Cut git's merged file into clean text and hunks that hold the sides' own bytes."""
    openings = (each.size for each in lookalikes(merged) if each.sign == b"<" and each.label)
    size = min(size for size in openings if size >= GIT_MARKER_SIZE)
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
    runs = {(marker.sign, marker.size) for text in texts for marker in lookalikes(text)}
    size = max((size + 1 for sign, size in runs if sign in b"<>"), default=USUAL_SIZE)
    while (b"=", size) in runs or (b"|", size) in runs:
        size += 1
    return size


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
    sizes = {smallest, *(m.size for m in lookalikes(data) if (m.sign, m.label) == (b"<", b"fork"))}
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
    markers = [
        each
        for each in lookalikes(data)
        if each.size == size and (each.sign != b"=" or each.label is None)
    ]
    index = 0
    while index < len(markers):
        group = _in_order(markers[index : index + 4])
        index += len(group)
        hunk = None
        if len(group) == 4:
            fork, base, upstream = (data[a.end : b.start] for a, b in pairwise(group))
            hunk = Sides(base, fork, upstream)
        # A lone row of equals signs is a heading's underline as likely as a marker.
        if any(each.sign != b"=" for each in group):
            yield Block(group[0].start, group[-1].end, group[0].line + 1, hunk)


def _in_order(markers: list[Marker]) -> list[Marker]:
    """The leading markers that are in order, and so are one block or what is left of it."""
    ranks = [b"<|=>".index(each.sign) for each in markers]
    return markers[: next((i for i in range(1, len(ranks)) if ranks[i] <= ranks[i - 1]), None)]


def segments_of(data: bytes, blocks: Sequence[Block] | None = None) -> Segments:
    """A marked file as text and hunks in turn. A broken block counts as text."""
    segments: list[bytes | Hunk] = []
    at = 0
    for block in find_blocks(data) if blocks is None else blocks:
        if block.hunk is not None:
            segments += [data[at : block.start], block.hunk]
            at = block.end
    return (*segments, data[at:])


def sides_of(data: bytes, blocks: Sequence[Block] | None = None) -> Sides[bytes]:
    """A marked file three times, with one side's text in place of each block."""
    return as_hunk(segments_of(data, blocks))


def one_arm(data: bytes, markers: list[int], sign: bytes, blank: bytes = b"") -> bytes:
    """The text with all arms blanked but those that follow this sign. Line numbers stay."""
    lines = data.split(b"\n")
    for line, following in pairwise([*markers, markers[-1] + 1]):
        end = line + 1 if lines[line][:1] in (sign, b">") else following
        lines[line:end] = [blank] * (end - line)
    return b"\n".join(lines)
