"""Conflict markers of any tool, and a file read past them."""

import re
from collections import Counter

from ifu.model.sides import Sides
from ifu.syntax.guarded import GuardedSource

_MARKER = re.compile(rb"\n(([<|=>])\2{6,}(?: .*)?)(?![^\n])")


def new_markers(text: GuardedSource, parents: Sides[GuardedSource]) -> list[int]:
    """The lines of the markers that the parents do not account for."""
    lines = _markers(text)
    if not lines:
        return []
    base, fork, upstream = (Counter(p.lines[line] for line in _markers(p)) for p in parents)
    known = fork | upstream | (fork + upstream - base)
    surplus = Counter(text.lines[line] for line in lines) - known
    found, inside = [], False
    for line in lines:
        marker = text.lines[line]
        if surplus[marker] or (inside and marker.startswith(b"=")):
            found.append(line)
            inside = not marker.startswith(b">")
    return found


def _markers(text: GuardedSource) -> list[int]:
    found: list[int] = []
    size = 0  # of the open block's markers
    # With a newline in front, a match starts at its line's offset in the text.
    for marker in _MARKER.finditer(b"\n" + text.data):
        line = text.line_at(marker.start())
        run, _, label = marker[1].partition(b" ")
        if run.startswith(b"=") or not label.strip(b"<|> "):
            # With no label it may be a heading's underline, unless it stands in code.
            is_code = text.language in ("c", "python", "cmake") and text.code.startswith(
                run, marker.start()
            )
            if label.strip() or not (is_code or len(run) == size):
                continue
        found.append(line)
        size = len(run) if run.startswith(b"<") else 0 if run.startswith(b">") else size
    return found


def one_arm(text: GuardedSource, markers: list[int], arm: bytes) -> GuardedSource:
    """With all but the arms that follow this marker sign blanked, so line numbers stay."""
    lines = list(text.lines)
    for line, following in zip(markers, [*markers[1:], markers[-1] + 1], strict=True):
        end = line + 1 if lines[line][:1] in (arm, b">") else following
        lines[line:end] = [b""] * (end - line)
    return text.with_data(b"\n".join(lines))


def has_lookalike(data: bytes) -> bool:
    return bool(_MARKER.search(b"\n" + data))
