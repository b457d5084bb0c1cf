"""Source text without a parser: lines, code apart from comments and strings, and statements.

Everything here accepts any bytes, since files in the middle of a merge are often broken.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import count

from ifu.syntax.languages import Language
from ifu.value import Value

BOM = b"\xef\xbb\xbf"

_DOUBLE = rb'"[^"\\\n]*+(?:\\(?:\r\n|.)[^"\\\n]*+)*+"'
_SINGLE = _DOUBLE.replace(b'"', b"'")
_TRIPLE = rb'"""[^"\\]*+(?:(?:\\.|"(?!""))[^"\\]*+)*+(?:"""|\\?\Z)'
_NOT_CODE: dict[Language | None, bytes] = {
    "c": b"|".join(
        (
            rb"//[^\n]*(?:(?:(?<=\\)|(?<=\\\r))\n[^\n]*)*|/\*.*?(?:\*/|\Z)",
            rb'"(?<=R")([^ ()\\\n"]{0,16})\(.*?(?:\)\1"|\Z)',
            _DOUBLE,
            # A quote after a digit separates digits, as in 1'000.
            rb"'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'",
        )
    ),
    "python": b"|".join((rb"#[^\n]*", _TRIPLE, _TRIPLE.replace(b'"', b"'"), _DOUBLE, _SINGLE)),
    "cmake": rb'#\[(=*)\[.*?(?:\]\1\]|\Z)|#[^\n]*|\[(=*)\[.*?\]\2\]|\\.|"(?:[^"\\]|\\.)*+"',
}
_ALL_BUT_NEWLINE = [byte for byte in range(256) if byte != ord("\n")]
_TO_SPACES = bytes.maketrans(bytes(_ALL_BUT_NEWLINE), b" " * 255)
_TO_QUOTES = bytes.maketrans(bytes(_ALL_BUT_NEWLINE), b'"' * 255)
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}\n"))
_BACKSLASH = ord("\\")
_ONE_BRACKET = bytes.maketrans(b"[{]}", b"(())")


class Statement(Value, frozen=True, gc=False):
    """One logical line of Python. Line numbers count from 0, and `end` is exclusive."""

    start: int
    end: int
    indent: int
    code: bytes


def split_lines(data: bytes) -> list[bytes]:
    """Lines with their ends, as git cuts them: only a line feed ends one."""
    if b"\r" not in data:
        return data.splitlines(keepends=True)
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


@cache
def not_code(language: Language | None) -> re.Pattern[bytes]:
    """Matches each comment and each string."""
    return re.compile(_NOT_CODE.get(language, rb"#(?<![^\s]#)[^\n]*"), re.DOTALL)


@lru_cache(maxsize=64)
def code_only(data: bytes, language: Language | None) -> bytes:
    """Comments become spaces and strings become runs of `"`. Every offset and line stays."""
    if data.startswith(BOM):
        data = b"   " + data[3:]
    return not_code(language).sub(_mask, data)


def _mask(found: re.Match[bytes]) -> bytes:
    text = found[0]
    return text.translate(_TO_SPACES if text[0] in b"#/" else _TO_QUOTES)


def bracket_steps(code: bytes) -> list[int]:
    """For each line, how many more brackets it opens than it closes."""
    marks = code.translate(_ONE_BRACKET, _ALL_BUT_BRACKETS).replace(b"()", b"").split(b"\n")
    return [2 * line.count(b"(") - len(line) if line else 0 for line in marks]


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
    present = [name for name in names if name in data]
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
