"""Lines of bytes: their ends, their indentation and their numbers."""

import re
from collections.abc import Iterable, Iterator

from ifu.text.search import occurrences

BOM = b"\xef\xbb\xbf"


def split_lines(data: bytes) -> list[bytes]:
    """Lines with their ends, as git cuts them: only a line feed ends one."""
    if b"\r" not in data:
        return data.splitlines(keepends=True)
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def line_end(text: bytes) -> bytes:
    return b"\r\n" if 2 * occurrences(text, b"\r\n") > occurrences(text, b"\n") else b"\n"


def plain_text(data: bytes) -> bytes:
    """The text without a BOM, and with bare line feeds."""
    data = data.removeprefix(BOM)
    return data.replace(b"\r\n", b"\n") if b"\r" in data else data


def join_lines(lines: Iterable[bytes]) -> bytes:
    """A text of these lines, with a line feed after each."""
    return b"".join(line + b"\n" for line in lines)


def stripped_lines(data: bytes) -> list[bytes]:
    return [line.strip() for line in split_lines(data)]


def numbered(pattern: re.Pattern[bytes], data: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each match, after the number of line feeds that come before it."""
    line = counted = 0
    for found in pattern.finditer(data):
        line, counted = line + data.count(b"\n", counted, found.start()), found.start()
        yield line, found


def bom_of(data: bytes) -> bytes:
    return BOM if data.startswith(BOM) else b""
