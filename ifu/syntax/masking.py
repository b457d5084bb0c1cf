"""Code apart from its comments and strings.

Everything here accepts any bytes, since files in the middle of a merge are often broken.
"""

import re
from functools import cache

from ifu.syntax.languages import Language
from ifu.text.lines import BOM

_DOUBLE = rb'"[^"\\\n]*+(?:\\(?:\r\n|.)[^"\\\n]*+)*+"'
_SINGLE = _DOUBLE.replace(b'"', b"'")
_TRIPLE = rb'"""[^"\\]*+(?:(?:\\.|"(?!""))[^"\\]*+)*+(?:"""|\\?\Z)'
_NOT_CODE: dict[Language | None, bytes] = {
    "c": b"|".join(
        (
            rb"//[^\n]*(?:(?:(?<=\\)|(?<=\\\r))\n[^\n]*)*|/\*.*?(?:\*/|\Z)",
            rb'"(?<=R")(?P<raw>[^ ()\\\n"]{0,16})\(.*?(?:\)(?P=raw)"|\Z)',
            _DOUBLE,
            # A quote after a digit separates digits, as in 1'000.
            rb"'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'",
        )
    ),
    "python": b"|".join((rb"#[^\n]*", _TRIPLE, _TRIPLE.replace(b'"', b"'"), _DOUBLE, _SINGLE)),
    "cmake": (
        rb"#\[(?P<comment>=*)\[.*?(?:\](?P=comment)\]|\Z)|#[^\n]*"
        rb'|\[(?P<raw>=*)\[.*?\](?P=raw)\]|\\.|"(?:[^"\\]|\\.)*+"'
    ),
}
_ALL_BUT_NEWLINE = [byte for byte in range(256) if byte != ord("\n")]
TO_SPACES = bytes.maketrans(bytes(_ALL_BUT_NEWLINE), b" " * 255)
_TO_QUOTES = bytes.maketrans(bytes(_ALL_BUT_NEWLINE), b'"' * 255)
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}\n"))
_BRACKET = re.compile(rb"[(\[{]|[)\]}]")
_ONE_BRACKET = bytes.maketrans(b"[{]}", b"(())")


@cache
def not_code(language: Language | None) -> re.Pattern[bytes]:
    """Matches each comment and each string."""
    return re.compile(_NOT_CODE.get(language, rb"#(?<![^\s]#)[^\n]*"), re.DOTALL)


def masked(data: bytes, language: Language | None) -> bytes:
    if data.startswith(BOM):
        data = b"   " + data[3:]
    return not_code(language).sub(_mask, data)


def _mask(found: re.Match[bytes]) -> bytes:
    text = found[0]
    return text.translate(TO_SPACES if text[0] in b"#/" else _TO_QUOTES)


def bracket_steps(code: bytes) -> list[int]:
    """For each line, how many more brackets it opens than it closes."""
    marks = code.translate(_ONE_BRACKET, _ALL_BUT_BRACKETS).replace(b"()", b"").split(b"\n")
    return [2 * line.count(b"(") - len(line) if line else 0 for line in marks]


def closing(code: bytes, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`, or the end."""
    depth = 0
    for found in _BRACKET.finditer(code, opening):
        depth += 1 if found[0] in b"([{" else -1
        if depth == 0:
            return found.start()
    return len(code)
