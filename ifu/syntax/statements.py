"""Logical lines: Python's statements, and what any line continues."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import count

from ifu.model.value import Value
from ifu.syntax.languages import Language
from ifu.syntax.source import bracket_steps, not_code
from ifu.text.lines import BOM, split_lines
from ifu.text.search import holds

_NAMELESS = re.compile(
    rb"\W*+(?:if|elif|else|elseif|endif|for|while|switch|return|assert|try)?\W*+"
)
_BACKSLASH = ord("\\")


class Statement(Value, frozen=True, gc=False):
    """One logical line of Python. Line numbers count from 0, and `end` is exclusive."""

    start: int
    end: int
    indent: int
    code: bytes


@lru_cache(maxsize=16)
def statements(data: bytes) -> list[Statement]:
    """Python's logical lines, with comments and strings masked."""
    data = data.removeprefix(BOM)
    # A line break inside a string must not end the statement.
    code = not_code("python").sub(_mask_python, data)
    lines = code.split(b"\n")
    found, start, depth = [], -1, 0
    for number, line, step in zip(count(), map(bytes.rstrip, lines), bracket_steps(code)):
        if not line:
            continue
        if start < 0:
            start = number
        if step:
            depth = max(0, depth + step)
        if depth == 0 and line[-1] != _BACKSLASH:
            text = line if start == number else b"\n".join(lines[start : number + 1]).rstrip()
            bare = text.lstrip()
            found.append(Statement(start, number + 1, len(text) - len(bare), bare))
            start = -1
    return found


def statements_naming(data: bytes, names: Iterable[bytes]) -> list[Statement]:
    """Those whose code holds one of these texts. Only a few do, so the file is searched first."""
    present = [name for name in names if holds(data, name)]
    listed, places = statements(data) if present else [], set()
    for name in present:
        line = 0
        for before in data.split(name)[:-1]:
            line += before.count(b"\n")
            at = bisect_right(listed, line, key=lambda statement: statement.start) - 1
            if at >= 0 and name in listed[at].code:
                places.add(at)
    return [listed[at] for at in sorted(places)]


def _mask_python(found: re.Match[bytes]) -> bytes:
    text = found[0]
    if text[0] == ord("#"):
        return b""
    # Only a string that is never closed can end in a line break.
    return b'"' + b'\\\n"' * text.count(b"\n", 0, -1) + b'"'


def lead_at(data: bytes, language: Language | None, line: int) -> bytes:
    """The text before a line, back to the start of the statement, comment or directive it is in."""
    spans, lines = _continued(data, language)
    at = bisect_left(spans, (line, 0)) - 1
    return b"".join(lines[spans[at][0] : line]) if at >= 0 and line < spans[at][1] else b""


@lru_cache(maxsize=8)
def _continued(data: bytes, language: Language | None) -> tuple[list[tuple[int, int]], list[bytes]]:
    if language == "python":
        return [(each.start, each.end) for each in statements(data)], split_lines(data)
    spans: list[tuple[int, int]] = []
    line = counted = 0
    pattern = not_code(language).pattern + rb"|#(?:\\\r?\n|[^\n])*" * (language == "c")
    for found in re.finditer(pattern, data, re.DOTALL):
        if inside := found[0].count(b"\n"):
            line, counted = line + data.count(b"\n", counted, found.start()), found.start()
            spans.append((line, line + inside + 1))
    return spans, split_lines(data)


def head_of(line: bytes) -> bytes:
    """What names a statement though its arguments change. Empty if that is only a keyword."""
    head = b"".join(line.partition(b"(")[0].split())
    return b"" if _NAMELESS.fullmatch(head) else head
