"""A very large Python file in pieces. Parsing takes hundreds of times the memory of the text."""

import re
from collections.abc import Iterator

from ifu.syntax.statements import find_statements
from ifu.text.lines import split_lines

_PIECE_LINES = 20_000
_CLAUSE = re.compile(rb"(?:elif|else|except|finally)\b")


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
