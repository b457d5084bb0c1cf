"""Find a file's header: what must stay on top, and the comments that follow it."""

import re
from itertools import chain

from ifu.headers.styles import Style
from ifu.value import Value

_FIRST_LINE = re.compile(rb"#!|#cloud-config|#compdef|@charset|.*-\*-.*-\*-|\s*<\?xml")
_CODING = re.compile(rb"[ \t]*#.*coding[:=][ \t]*[-\w.]+")
_DIRECTIVE = re.compile(rb"(?i)#\s*(syntax|escape|check)\s*=|\s*<!doctype")
_CONFLICT = re.compile(rb"<{7,} ")


class Line(Value, frozen=True):
    index: int
    # What a new line directly above it starts with. None if this line opens a block comment.
    lead: bytes | None


class Header(Value, frozen=True):
    top: int  # nothing may go above this line
    end: int
    comments: tuple[Line, ...]
    meets_conflict: bool


def scan(lines: list[bytes], style: Style) -> Header:
    comments: list[Line] = []
    closer, index = None, 0
    top = _top(lines)
    for index, line in enumerate(chain(lines, [b"\0"])):
        text = line.strip()
        if _CONFLICT.match(line) or index == len(lines):
            break
        block = next((pair for pair in style.block if text.startswith(pair[0])), None)
        if closer:
            comments.append(Line(index, _lead(rb"[ \t]*(?:[*#]+(?!/)[ \t]*)?", line)))
            closer = None if closer in text else closer
        elif block:
            comments.append(Line(index, None))
            closer = None if block[1] in text[len(block[0]) :] else block[1]
        elif style.indented and comments and text and line[:1].isspace():
            comments.append(Line(index, _lead(rb"\s*", line)))
        elif style.line and text.startswith(style.line) and not _is_markup(text, style):
            comments.append(Line(index, _lead(rb"\s*[#/.!]+[ \t]*", line)))
        elif text and text != b"#pragma once" and index >= top:
            break
    meets_conflict = index < len(lines) and bool(_CONFLICT.match(lines[index]))
    return Header(top, index, tuple(comments), meets_conflict)


def _lead(pattern: bytes, line: bytes) -> bytes:
    found = re.match(pattern, line)
    return found[0] if found else b""


def _is_markup(text: bytes, style: Style) -> bool:
    """In reStructuredText, directives and labels start like comments."""
    return style.indented and bool(re.match(rb"\.\.(\S| [_|\[]| \S+::)", text))


def _top(lines: list[bytes]) -> int:
    top = int(bool(lines and _FIRST_LINE.match(lines[0])))
    for index, line in enumerate(lines[:2]):
        if _CODING.match(line) and lines[0].lstrip()[:1] in (b"#", b""):
            top = index + 1
    while top < len(lines) and _DIRECTIVE.match(lines[top]):
        top += 1
    # A declaration can run over several lines.
    if top and lines[top - 1].lstrip().startswith(b"<"):
        top = next((i + 1 for i in range(top - 1, len(lines)) if b">" in lines[i]), top)
    return top
