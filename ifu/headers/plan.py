"""What a file's header should be."""

import re
from typing import NamedTuple

from ifu.config.settings import HeaderSettings
from ifu.model.objects import MAX_FILE_BYTES, is_binary, is_lfs_pointer
from ifu.model.value import Value, encode
from ifu.profile import notices
from ifu.profile.header_habit import YEAR, HeaderHabit, can_have_header
from ifu.syntax.header_block import CommentLine, Header
from ifu.text.lines import line_end

# Nobody expects a header in these, unless they have one.
_PLAIN = re.compile(r"(^|/)\.[^/]*$|\.txt$")
# How far down a notice outside the first comments is still the file's, as in a docstring.
_NOTICE_LINES = 40


class Stamp(Value, frozen=True):
    """What stamping needs to know besides the file."""

    settings: HeaderSettings
    habit: HeaderHabit
    year: int
    touched: bool = True  # only then do years grow


class Stamped(NamedTuple):
    data: bytes
    refusal: str = ""  # why a file that should have a header was left as it is


class MissingHeaders(NamedTuple):
    """The files of a tree whose headers are not as they should be, by path."""

    contents: dict[str, bytes]  # once stamped
    refusals: dict[str, str]


def stamped(path: str, data: bytes, upstream: bytes | None, stamp: Stamp) -> Stamped:
    """The file with the header that it should have. `upstream` is None for a fork-only file."""
    unchanged = Stamped(data)
    if data == upstream or not data.strip() or is_binary(data) or len(data) > MAX_FILE_BYTES:
        return unchanged
    if is_lfs_pointer(data) or not can_have_header(path, stamp.settings):
        return unchanged
    header = Header.of(path, data)
    file, shared = _StampedFile(header, stamp), upstream is not None
    if upstream is not None:
        if file.body() == _StampedFile(Header(header.kind, header.style, upstream), stamp).body():
            return unchanged
    elif file.is_third_party():
        return unchanged
    if file.header_is_in_conflict() or file.has_own_notice_elsewhere():
        return unchanged
    lines = file.stamped_lines(shared)
    if lines == header.lines:
        return unchanged
    if lines is not None and header.differs_only_in_comments(result := header.with_lines(lines)):
        return Stamped(result.data)
    return Stamped(data, _refusal(path, header))


def _refusal(path: str, header: Header) -> str:
    if header.kind is None:
        return "" if _PLAIN.search(path) else "ifu cannot tell how its language writes a comment"
    if header.kind == "template":
        return "it is a template, and a comment could change what it renders"
    return "a comment at its top would change more than comments"


class _StampedFile:
    def __init__(self, header: Header, stamp: Stamp) -> None:
        self.header, self.stamp, self.habit = header, stamp, stamp.habit
        comments = header.comments.values()
        self.markers = [c for c in comments if notices.is_marker(c.text, self.habit.marker)]
        self.own = [each for each in comments if self._is_own(each.text)]
        self.others = [c for c in comments if notices.is_notice(c.text) and c not in self.own]

    def _is_own(self, text: bytes) -> bool:
        """A notice from `ifu.yaml` need not name the holder, nor say "Copyright"."""
        return notices.is_notice_of(self.habit.holder, text) or any(
            notices.without_years(text).strip() == encode(wording.replace(YEAR, "")).strip()
            for wording in (self.habit.shared_notice, self.habit.own_notice)
        )

    def body(self) -> list[bytes]:
        header, lines = self.header, self.header.lines
        left_out = {each.at for each in (*self.markers, *self.own, *self.others)}
        left_out |= {each.at for each in header.comments.values() if not each.text}
        head = [line for at, line in enumerate(lines[: header.end]) if at not in left_out]
        return [line for line in head if line.strip()] + lines[header.end :]

    def header_is_in_conflict(self) -> bool:
        if not self.header.meets_conflict:
            return False
        hunk = b"".join(self.header.lines[self.header.end :]).partition(b"\n>>>>>>>")[0]
        is_about_header = bool(re.search(rb"(?i)copyright|portability|coding[:=]", hunk))
        return is_about_header or not (self.own or self.others)

    def _notices_elsewhere(self) -> list[bytes]:
        top = enumerate(self.header.lines[:_NOTICE_LINES])
        lines = [line for at, line in top if at not in self.header.comments]
        return list(filter(notices.is_notice, lines))

    def has_own_notice_elsewhere(self) -> bool:
        return not self.own and any(map(self._is_own, self._notices_elsewhere()))

    def is_third_party(self) -> bool:
        upstream = encode(self.stamp.settings.upstream_holder)
        texts = [*(each.text for each in self.others), *self._notices_elsewhere()]
        return not self.own and any(upstream not in text for text in texts)

    def stamped_lines(self, shared: bool) -> list[bytes] | None:
        """None if the missing lines have no safe place."""
        stamp, habit, lines = self.stamp, self.habit, list(self.header.lines)
        if self.own and stamp.touched and stamp.settings.extend_years:
            at = self.own[0].at
            lines[at] = notices.extended(lines[at], habit.holder, stamp.year, habit.year_joiner)
        wording = habit.shared_notice if shared or self.others else habit.own_notice
        notice = [] if self.own else [encode(wording.replace(YEAR, str(stamp.year)))]
        marker = [encode(habit.marker)] if shared and habit.marker and not self.markers else []
        texts = marker + notice if habit.marker_first else notice + marker
        if not texts:
            return lines
        at, like = self._place()
        new = self.header.written(texts, at, like)
        if new is None:
            return None
        if at == len(lines) and not lines[-1].endswith(b"\n"):
            end = line_end(new[0])
            new = [end, *new[:-1], new[-1].removesuffix(end)]
        return [*lines[:at], *new, *lines[at:]]

    def _place(self) -> tuple[int, CommentLine | None]:
        """Where the missing lines go, and the line that they stand beside."""
        if self.own:
            beside, below = self.own[0], not self.habit.marker_first
        elif self.markers:
            beside, below = self.markers[0], self.habit.marker_first
        elif self.others:
            beside, below = self.others[0], self.habit.below
        else:
            return self.header.first_free, None
        at = self._end_of_notices(beside) if below else beside.at
        return (at, beside) if at >= self.header.top else (self.header.first_free, None)

    def _end_of_notices(self, first: CommentLine) -> int:
        at, comments = first.at + 1, self.header.comments
        while at in comments and (
            (first in self.others and comments[at] in self.others)
            or comments[at].text.lower().startswith(b"all rights reserved")
        ):
            at += 1
        return at
