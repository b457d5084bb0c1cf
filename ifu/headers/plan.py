"""What a file's header should be."""

import re

from ifu.config.paths import matches
from ifu.config.settings import HeaderSettings
from ifu.headers.scan import Header, Line, scan
from ifu.headers.styles import Style, style_of
from ifu.merge.markers import line_end
from ifu.objects import MAX_FILE_BYTES, is_binary, is_lfs_pointer
from ifu.syntax.source import BOM
from ifu.value import Value, encode

# Not licence prose such as "the above copyright notice".
_HOLDER = re.compile(
    rb"(?i:copyright[ :]*(\(c\)|\xc2?\xa9|\d{4})|SPDX-FileCopyrightText)"
    rb"|^[\W_]*(Copyright (?!notice|holder)\w|(\([cC]\)|\xc2?\xa9) *\d{4})"
)
_YEARS = re.compile(rb"(\d{4})(?:( ?- ?)(\d{4}|\d\d|present))?(?!.*\d{4})")


class Stamp(Value, frozen=True):
    """What stamping needs to know besides the file."""

    settings: HeaderSettings
    year: int
    touched: bool = True  # only then do years grow


def stamped(path: str, data: bytes, upstream: bytes | None, stamp: Stamp) -> bytes:
    """The file with the header that it should have. `upstream` is None for a fork-only file."""
    if data == upstream or not data.strip() or is_binary(data) or len(data) > MAX_FILE_BYTES:
        return data
    style = style_of(path, data.removeprefix(BOM))
    if style is None or is_lfs_pointer(data) or matches(stamp.settings.skip, path):
        return data
    file = _File(data, style, stamp.settings)
    if upstream is not None and file.body() == _File(upstream, style, stamp.settings).body():
        return data
    if file.header_is_in_conflict() or (upstream is None and file.is_third_party()):
        return data
    return BOM * data.startswith(BOM) + b"".join(file.stamped_lines(stamp, upstream is not None))


class _File:
    def __init__(self, data: bytes, style: Style, settings: HeaderSettings) -> None:
        self.style, self.settings = style, settings
        self.lines = data.removeprefix(BOM).splitlines(keepends=True)
        self.end = line_end(b"".join(self.lines[:50]))
        self.header: Header = scan(self.lines, style)
        marker = rb"This file was modified .*portability|" + re.escape(encode(settings.marker))
        own = re.escape(encode(settings.holder.partition(",")[0]))
        self.markers = self._comments(marker)
        holders = self._comments(_HOLDER.pattern)
        self.own = [line for line in self._comments(own) if line in holders]
        self.others = [line for line in holders if line not in self.own]

    def _comments(self, pattern: bytes) -> list[Line]:
        return [c for c in self.header.comments if re.search(pattern, self.lines[c.index])]

    def body(self) -> list[bytes]:
        notices = {line.index for line in (*self.markers, *self.own, *self.others)}
        head = [line for i, line in enumerate(self.lines[: self.header.end]) if i not in notices]
        return [line for line in head if line.strip(b" \t\r\n#/*.")] + self.lines[self.header.end :]

    def header_is_in_conflict(self) -> bool:
        if not self.header.meets_conflict:
            return False
        hunk = b"".join(self.lines[self.header.end :]).partition(b"\n>>>>>>>")[0]
        return not (self.own or self.others) or bool(re.search(rb"(?i)copyright|portability", hunk))

    def is_third_party(self) -> bool:
        upstream = encode(self.settings.upstream_holder)
        return not self.own and any(upstream not in self.lines[c.index] for c in self.others)

    def stamped_lines(self, stamp: Stamp, shared: bool) -> list[bytes]:
        lines = list(self.lines)
        own = self.own[0] if self.own else None
        marker = self.markers[0] if self.markers else None
        if own and stamp.touched and self.settings.extend_years:
            lines[own.index] = _extended(lines[own.index], stamp.year)
        anchor = self.others[0] if self.others else None
        if anchor and anchor.index < self.header.top:
            anchor = None
        # Lines that stand too low are taken out, and go back in with the missing ones.
        moved: dict[int, bytes] = {}
        wanted: list[bytes] = []
        if own is None:
            wanted = [
                encode(f"Copyright (c) {stamp.year}, {self.settings.holder} All rights reserved.")
            ]
        elif shared and anchor and own.index > anchor.index and self._can_move(own):
            wanted = [moved.setdefault(own.index, self._text(lines, own))]
        else:
            anchor = own if not anchor or own.index < anchor.index else anchor
        at = max(anchor.index if anchor else 0, self.header.top)
        if shared and marker is None:
            wanted.insert(0, encode(self.settings.marker))
        elif marker and anchor and marker.index > at and self._can_move(marker):
            wanted.insert(0, moved.setdefault(marker.index, self._text(lines, marker)))
        elif marker and not anchor:
            anchor, at = marker, marker.index + 1
        new = self._formatted(wanted, anchor)
        if new and 0 < at == len(lines) and not lines[-1].endswith(b"\n"):
            new = [self.end, *new[:-1], new[-1].removesuffix(self.end)]
        return [
            *lines[:at],
            *new,
            *(line for i, line in enumerate(lines) if i >= at and i not in moved),
        ]

    def _can_move(self, line: Line) -> bool:
        text = self.lines[line.index]
        return line.lead is not None and not any(closer in text for _, closer in self.style.block)

    def _text(self, lines: list[bytes], line: Line) -> bytes:
        return lines[line.index].removeprefix(line.lead or b"").rstrip(b"\r\n")

    def _formatted(self, texts: list[bytes], anchor: Line | None) -> list[bytes]:
        if anchor and anchor.lead is not None:
            return [anchor.lead + text + self.end for text in texts]
        style = self.style
        if anchor and self.lines[anchor.index].lstrip().startswith(b"/*"):
            style = Style(block=style.block)
        lines = [style.comment(text) + self.end for text in texts]
        # A reStructuredText comment needs a blank line after it.
        return [*lines, self.end] if lines and style.indented else lines


def _extended(line: bytes, year: int) -> bytes:
    def extend(found: re.Match[bytes]) -> bytes:
        first, dash, last = found.groups(b"")
        # "2022-24" borrows its century.
        if last == b"present" or int(first[: 4 - len(last)] + last) >= year:
            return found[0]
        return b"%s%s%d" % (first, dash or b"-", year)

    return _YEARS.sub(extend, line, count=1)
