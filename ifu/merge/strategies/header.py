"""The fork's copyright lines against upstream's change to its own."""

import re
from collections.abc import Iterator
from itertools import takewhile, zip_longest

from ifu.config.settings import HeaderSettings
from ifu.merge.context import Answer, Offer, Site, Whole
from ifu.merge.diff3 import clean_text, merge3
from ifu.merge.sides import Sides
from ifu.syntax.source import split_lines
from ifu.value import encode

_HEADER_LINES = 40
_REASON = "The fork's copyright lines, above upstream's."
_COPYRIGHT = re.compile(rb"(?i)^\W*(?:SPDX-FileCopyrightText: *)?copyright\b(?! *=)")
_STAYS_ON_TOP = re.compile(rb"#!|#.*coding[:=]")
_YEARS = re.compile(rb"\d{4}(?: ?[-,] ?\d{2,4})*")


def on_hunk(site: Site) -> Answer:
    if site.line.upstream > _HEADER_LINES:
        return ()
    own, rest = _split(site.hunk.fork, site.file.setting.config.headers)
    base, upstream = site.lines.base, site.lines.upstream
    if not own and not any(map(_COPYRIGHT.match, rest)):
        return ()
    if own and len(_comment_styles(base) | _comment_styles(upstream)) > 1:
        return "Upstream changed the style of the header's comment."
    if _only_header_changed(base, rest):
        # Where the fork only inserted its lines, they keep their spacing.
        in_place = own and _notice_places(base) == _notice_places(upstream) != []
        if in_place and (text := clean_text(merge3(site.hunk, touching=False))):
            return [Offer(text, _REASON)]
        merged = upstream
    elif text := clean_text(merge3(Sides(site.hunk.base, b"".join(rest), site.hunk.upstream))):
        merged = split_lines(text)
    else:
        return "The fork changed more than its copyright lines here."
    own = [line for line in own if line not in merged]
    at = next((at for at, line in enumerate(merged) if _COPYRIGHT.match(line)), None)
    if at is None and _COPYRIGHT.match(site.after.partition(b"\n")[0]):
        at = len(merged)
    elif at is None:
        if not all(line.lstrip().startswith((b"#", b"//")) for line in own):
            return "The comment that held the fork's copyright lines is gone."
        at = len(list(takewhile(_STAYS_ON_TOP.match, merged)))
    lines = [*merged[:at], *own, *merged[at:]]
    return [Offer(b"".join(lines), _REASON)]


def on_path(whole: Whole) -> Answer:
    if whole.deleter != "upstream" or whole.conflict.kind != "modify/delete":
        return ()
    base, fork, _ = whole.contents
    own, rest = _split(fork, whole.setting.config.headers)
    if not own or not _only_header_changed(split_lines(base), rest):
        return ()
    return [whole.take("upstream", "Upstream deleted it, and the fork had only added its header.")]


def _notice_places(lines: list[bytes]) -> list[int]:
    return [at for at, line in enumerate(lines) if _COPYRIGHT.match(line)]


def _comment_styles(lines: list[bytes]) -> set[bytes]:
    return {re.split(rb"\w", line)[0].strip() for line in lines if _COPYRIGHT.match(line)}


def _split(text: bytes, settings: HeaderSettings) -> tuple[list[bytes], list[bytes]]:
    """The fork's own header lines, and the rest."""
    # The marker's wording drifts over the years, but not its first words.
    marker = encode(" ".join(settings.marker.split()[:4]))
    holder = encode(settings.holder.rstrip("."))
    parts: tuple[list[bytes], list[bytes]] = ([], [])
    for number, line in enumerate(split_lines(text)):
        is_own = marker in line or (holder in line and _COPYRIGHT.match(line))
        parts[not (is_own and number < _HEADER_LINES)].append(line)
    return parts


def _only_header_changed(base: list[bytes], fork: list[bytes]) -> bool:
    """The fork may also have changed a notice's years, or put its own in that notice's place."""

    def notices(lines: list[bytes]) -> set[bytes]:
        return {_YEARS.sub(b"", line).strip() for line in lines if _COPYRIGHT.match(line)}

    def body(lines: list[bytes]) -> Iterator[bytes]:
        kept = (line.rstrip() for line in lines if not _COPYRIGHT.match(line))
        return (line for line in kept if line.strip() not in (b"", b"#", b"*", b"//"))

    is_same = all(one == other for one, other in zip_longest(body(fork), body(base)))
    return is_same and notices(fork) <= notices(base)
