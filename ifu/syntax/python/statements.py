"""Python's logical lines, found in broken files too, and a very large file cut at them."""

import re
from collections.abc import Iterator
from itertools import count, pairwise

from ifu.model.value import Value
from ifu.syntax.masking import bracket_steps, not_code
from ifu.text.lines import BOM, indent_of, split_lines

DEFINING = (b"def ", b"async def ", b"class ")

_NAMELESS = re.compile(
    rb"\W*+(?:if|elif|else|elseif|endif|for|while|switch|return|assert|try)?\W*+"
)
_BACKSLASH = ord("\\")
_PIECE_LINES = 20_000
_CLAUSE = re.compile(rb"(?:elif|else|except|finally)\b")
_BEFORE_DEFINITION = re.compile(rb"\n\r?\n(?=def |class |@)")
# With these, what is valid in one part depends on another.
_FAR_REACHING = re.compile(rb"\n(?:global |#.*coding[:=](?! *utf-?8))")


class Statement(Value, frozen=True, gc=False):
    """One logical line of Python. Line numbers count from 0, and `end` is exclusive."""

    start: int
    end: int
    indent: int
    code: bytes


def find_statements(data: bytes) -> list[Statement]:
    """Python's logical lines, with comments and strings masked."""
    data = data.removeprefix(BOM)
    # A line break inside a string must not end the statement.
    code = not_code("python").sub(_mask_python, data)
    lines = code.split(b"\n")
    found, start, depth = [], -1, 0
    for number, line, step in zip(count(), map(bytes.rstrip, lines), bracket_steps(code)):
        # A blank line ends a statement that a backslash had continued.
        if not line and (start < 0 or depth or number + 1 == len(lines)):
            continue
        # No bracket can hold a definition, so one that is never closed hides nothing past that.
        if depth and line.lstrip().startswith(DEFINING):
            text = b"\n".join(lines[start:number])
            found.append(Statement(start, number, len(indent_of(text)), text.strip()))
            start, depth = -1, 0
        if start < 0:
            start = number
        if step:
            depth = max(0, depth + step)
        if depth == 0 and not (line and line[-1] == _BACKSLASH):
            text = line if start == number else b"\n".join(lines[start : number + 1]).rstrip()
            bare = text.lstrip()
            found.append(Statement(start, number + 1, len(text) - len(bare), bare))
            start = -1
    return found


def _mask_python(found: re.Match[bytes]) -> bytes:
    text = found[0]
    if text[0] == ord("#"):
        return b""
    # Only a string that is never closed can end in a line break.
    return b'"' + b'\\\n"' * text.count(b"\n", 0, -1) + b'"'


def head_of(line: bytes) -> bytes:
    """What names a statement though its arguments change. Empty if that is only a keyword."""
    head = b"".join(line.partition(b"(")[0].split())
    return b"" if _NAMELESS.fullmatch(head) else head


def python_pieces(data: bytes) -> Iterator[bytes]:
    """Runs of whole top-level statements, each with its own line numbers. Most files are one."""
    if data.count(b"\n") <= _PIECE_LINES:
        yield data
        return
    lines, start, above, is_decorated = split_lines(data), 0, b"", False
    for statement in find_statements(data):
        is_boundary = not (statement.indent or is_decorated or _CLAUSE.match(statement.code))
        if is_boundary and statement.start - start >= _PIECE_LINES:
            yield above + b"".join(lines[start : statement.start])
            # The `pass` stands for the code above, after which a `__future__` import is an error.
            start, above = statement.start, b"pass" + b"\n" * statement.start
        is_decorated = statement.code.startswith(b"@")
    yield above + b"".join(lines[start:])


def top_level_parts(data: bytes) -> list[bytes]:
    """Cut before each definition, since the versions of a file share most of them. It may be none.

    If every part is valid, so is the file. A cut may fall in a string, so the reverse is not so.
    """
    if data.count(b"\n") > _PIECE_LINES or _FAR_REACHING.search(b"\n" + data):
        return []
    cuts = [0, *(found.end() for found in _BEFORE_DEFINITION.finditer(data)), len(data)]
    return [data[start:end] for start, end in pairwise(cuts)]
