"""Python's requirements: in pip's lists of them, and as pins in any other file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ifu.model.value import decode
from ifu.syntax.source import Source
from ifu.text.lines import BOM

_LIST = re.compile(r"(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in)$")
# What only pip reads: a comment, an option such as `--hash`, or a backslash before those.
_TRAILER = re.compile(r"(?<!\S)(?:#|--|\\)")
_BOUND = rb"(?:[<>=~!]=|[<>]) *\d[\w.*+]*"
_PIN = re.compile(
    rb"""(?m)(?:^[ \t]*(?:- )?|["']|install )([A-Za-z][\w.-]*)(?:\[[\w, -]*\])? *"""
    rb"(%s(?: *, *%s)*)" % (_BOUND, _BOUND)
)


class Pin(NamedTuple):
    name: str  # as it is written
    version: str  # its bounds, such as `>=1.2,<2`
    line: int


def is_requirements_file(path: str) -> bool:
    return bool(_LIST.search(path))


def project_of(name: str) -> str:
    """The same for all spellings that pip takes for one project."""
    return canonicalize_name(name)


def requirement_on(line: bytes) -> Requirement | None:
    """None for a comment, an option, a bare address, and a line that pip would refuse."""
    try:
        return Requirement(_TRAILER.split(decode(line.removeprefix(BOM)))[0].strip())
    except InvalidRequirement:
        return None


def pins_in(text: Source) -> Iterator[Pin]:
    """Requirements with bounds, also in a script, a Dockerfile or an environment's YAML."""
    for found in _PIN.finditer(text.data):
        line = text.line_at(found.start(1))
        if not text.lines[line].lstrip().startswith(b"#"):
            yield Pin(decode(found[1]), decode(found[2]).replace(" ", ""), line)
