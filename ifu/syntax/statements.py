"""Python's logical lines. They are found in broken files too."""

import re
from itertools import count

from ifu.model.value import Value
from ifu.syntax.masking import bracket_steps, not_code
from ifu.text.lines import BOM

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


def find_statements(data: bytes) -> list[Statement]:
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
