"""How a fork writes its headers, read from the lines that it added to upstream's."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from ifu.config.paths import matches
from ifu.config.settings import HeaderSettings
from ifu.model.value import Value, decode, encode
from ifu.profile import notices
from ifu.profile.difference import Difference, ForkFile
from ifu.syntax.header_block import Header
from ifu.syntax.languages import kind_of

Choice = TypeVar("Choice", str, bool)

YEAR = "{year}"
TOP_BYTES = 20_000  # no header is longer
_AMD = "Advanced Micro Devices, Inc."
_NOTICE = f"Copyright (c) {YEAR}, {_AMD} All rights reserved."
_NEVER_STAMPED = ("json", "data", "markdown", "licence")
_ABOUT_A_CHANGE = re.compile(rb"(?i)\b(modif|chang|adapt|port|AMD|ROCm|HIP)")
_SEVERAL_HOLDERS = re.compile(rb";|&| and (?!its )|\d{4}")


class HeaderHabit(Value, frozen=True):
    """The defaults serve a fork that has no header lines of its own yet."""

    holder: str = _AMD
    shared_notice: str = _NOTICE  # for a file that upstream or another holder has a part in
    own_notice: str = _NOTICE  # for a file that is all the fork's
    marker: str = "This file was modified for portability to AMDGPU"  # empty for none
    marker_first: bool = True  # above the notice
    below: bool = False  # the other holders
    year_joiner: str = "-"  # from a single year to a later one
    marked_shared: int = 0  # how many of upstream's files show the habit
    marked_own: int = 0  # and how many of the fork's own


class _Sample(NamedTuple):
    """What the fork added to one header."""

    is_shared: bool
    wording: str | None
    joiner: str | None
    below: bool | None  # None if there is no other holder
    marker: str | None
    marker_first: bool | None


def can_have_header(path: str, settings: HeaderSettings) -> bool:
    """Whether a file may get a header, judged by its path alone."""
    return kind_of(path) not in _NEVER_STAMPED and not matches(settings.skip, path)


def _may_show_habit(data: bytes, settings: HeaderSettings) -> bool:
    """A quick test, which spares most files from being scanned."""
    top = data[:TOP_BYTES].lower()
    name = encode(settings.holder or _AMD).lower().split()
    initials = bytes(word[0] for word in name[:3])
    return any(word in top for word in (name[0].rstrip(b","), initials, b"this file was"))


def read_habit(difference: Difference, settings: HeaderSettings) -> HeaderHabit:
    """Each part is what `settings` say, else what most of the files do, else the default."""
    default = HeaderHabit()
    holder = settings.holder or default.holder
    files = (file for file in difference.files.values() if can_have_header(file.path, settings))
    likely = (file for file in files if _may_show_habit(file.fork, settings))
    samples = [sample for file in likely if (sample := _sample(file, holder, settings))]
    shared = [each for each in samples if each.is_shared]
    own = [each for each in samples if not each.is_shared]
    # A fork's copy of another holder's file is marked much as a shared one is.
    copies = [each for each in own if each.below is not None]
    alone = [each for each in own if each.below is None]

    def wording(*groups: list[_Sample]) -> str:
        found = _usual(_NOTICE, *([each.wording for each in group] for group in groups))
        return settings.notice or (_with_holder(found, holder) if settings.holder else found)

    marker = _usual_marker(shared or copies or own) if samples else default.marker
    below = _usual(default.below, [s.below for s in shared], [s.below for s in copies])
    return replace(
        default,
        holder=holder,
        shared_notice=wording(shared, copies, alone),
        own_notice=wording(alone, copies, shared),
        marker=marker if settings.marker is None else settings.marker,
        marker_first=_usual(True, [s.marker_first for s in samples if s.marker == marker]),
        below=settings.position == "below" if settings.position else below,
        year_joiner=_usual(default.year_joiner, [each.joiner for each in samples]),
        marked_shared=len(shared),
        marked_own=len(own),
    )


def _usual(default: Choice, *groups: Iterable[Choice | None]) -> Choice:
    """The commonest value of the first group that has any. A tie favours the default."""
    for group in groups:
        if counts := Counter(each for each in group if each is not None):
            return max(sorted(counts), key=lambda each: (counts[each], each == default))
    return default


def _usual_marker(samples: list[_Sample]) -> str:
    """A remark beside the notice is a marker if it reads like one, or if files repeat it."""
    counts = Counter(each.marker for each in samples if each.marker)
    markers = [m for m in counts.elements() if counts[m] > 1 or notices.is_marker(encode(m))]
    return _usual(HeaderHabit().marker, markers) if 2 * len(markers) >= len(samples) else ""


def _with_holder(wording: str, holder: str) -> str:
    if wording == _NOTICE:
        return wording.replace(_AMD, holder)
    if holder in wording:
        return wording
    return decode(notices.holder_name(holder).sub(lambda _: encode(holder), encode(wording), 1))


def _sample(file: ForkFile, holder: str, settings: HeaderSettings) -> _Sample | None:
    header = Header.of(file.path, file.fork[:TOP_BYTES])
    upstreams = notices.without_years(file.base[:TOP_BYTES])
    comments = [each for each in header.comments.values() if each.text]
    holders = [each for each in comments if notices.is_notice(each.text)]
    added = [each for each in comments if notices.without_years(each.text) not in upstreams]
    remarks = [each for each in added if each not in holders]
    notice = next((each for each in added if notices.is_notice_of(holder, each.text)), None)
    marker = next((each for each in remarks if notices.is_marker(each.text)), None)
    # A line among several is a piece of a licence or a description.
    if notice and len(remarks) == 1 and abs(remarks[0].at - notice.at) == 1:
        marker = marker or (remarks[0] if _ABOUT_A_CHANGE.search(remarks[0].text) else None)
    first = notice or marker
    if first is None:
        return None
    other = next((c for c in holders if not notices.is_notice_of(holder, c.text)), None)
    years = notice and notices.years_of(holder, notice.text)
    return _Sample(
        is_shared=not file.is_added,
        wording=_wording(notice.text, years, settings) if notice else None,
        joiner=decode(years["joiner"]) if years and years["joiner"] else None,
        below=first.at > other.at if other else None,
        marker=_text(marker.text) if marker else None,
        marker_first=marker.at < notice.at if marker and notice else None,
    )


def _wording(text: bytes, years: re.Match[bytes] | None, settings: HeaderSettings) -> str | None:
    """None for a line that also names another holder, who has no part in the next file."""
    if years:
        text = text[: years.start("years")] + encode(YEAR) + text[years.end("years") :]
    if _SEVERAL_HOLDERS.search(text) or encode(settings.upstream_holder) in text:
        return None
    return _text(text)


def _text(text: bytes) -> str | None:
    """None unless it is UTF-8: other bytes would spoil the files that they are copied to."""
    decoded = text.decode(errors="ignore")
    return decoded if decoded.encode() == text else None
