"""Python of later versions, respelt so that any interpreter that runs `ifu` can parse it."""

import re

from ifu.syntax.masking import closing
from ifu.syntax.source import code_only

_GENERIC = re.compile(rb"\b(?:def|class|type) +\w+ *\[")
_ALIAS = re.compile(rb"(?m)^[ \t]*type( +)\w+ *[=\[]")
_TEMPLATE = re.compile(rb'(?i)\b(?:t|rt|tr)(?=")')
_HANDLER = re.compile(rb"(?m)^[ \t]*except\b\*?([\w., ]+):")


def as_older(data: bytes) -> bytes:
    """The text without type parameters, `type`, t-strings and `except A, B`. Lines stay."""
    code, older = code_only(data, "python"), bytearray(data)
    for found in _GENERIC.finditer(code):
        start, end = found.end() - 1, closing(code, found.end() - 1) + 1
        *above, last = code[start:end].split(b"\n")
        blank = [b"\\".rjust(len(line))[: len(line)] for line in above]
        older[start:end] = b"\n".join([*blank, b" " * len(last)])
    for found in _ALIAS.finditer(code):
        older[found.start(1) : found.end(1)] = b"_" * len(found[1])
    for found in _TEMPLATE.finditer(code):
        older[found.start() : found.end()] = found[0].lower().replace(b"t", b"f")
    for found in _HANDLER.finditer(code):
        older[found.start(1) : found.end(1)] = found[1].replace(b",", b"|")
    return bytes(older)
