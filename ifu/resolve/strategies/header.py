"""The fork's copyright lines against upstream's change to its own."""

import re
from itertools import groupby

from ifu.model.conflicts import Declined
from ifu.model.sides import UPSTREAM, Sides
from ifu.profile import notices
from ifu.profile.header_habit import HeaderHabit
from ifu.resolve.context import Answer, HunkSite, Offer, PathSite, Strategy
from ifu.syntax.header_block import Header
from ifu.text.diff3 import clean_text, merge3
from ifu.text.lines import bom_of, split_lines

_HEADER_LINES = 100
_MENTION = re.compile(rb"(?i)copyright|\(c\)|\xa9|AMD|ROCm|modified")
_REASON = "The fork's copyright lines, with upstream's."


class _HeaderLines:
    """Some lines of a file, read as a part of its header."""

    def __init__(self, header: Header, start: int, count: int, habit: HeaderHabit) -> None:
        self.header, self.start, self.habit = header, start, habit
        self.lines = dict(enumerate(header.lines[start : start + count], start))
        self.texts = {at: each.text for at, each in header.comments.items() if at in self.lines}
        self.notices = {at: text for at, text in self.texts.items() if notices.is_notice(text)}

    def is_own(self, at: int) -> bool:
        text, habit = self.texts.get(at, b""), self.habit
        return notices.is_notice_of(habit.holder, text) or notices.is_marker(text, habit.marker)

    def added_to(self, base: "_HeaderLines") -> list[int]:
        """The fork's own lines that the base lacks, in any year."""
        known = set(map(notices.without_years, base.texts.values()))
        own = filter(self.is_own, self.texts)
        return [at for at in own if notices.without_years(self.texts[at]) not in known]

    def undated(self, without: list[int]) -> dict[bytes, bytes]:
        """Each notice, by what is left of it without its years."""
        texts = (text for at, text in self.notices.items() if at not in without)
        return {notices.without_years(text): text for text in texts}

    def body(self, without: list[int]) -> list[bytes]:
        """All but the notices, and the header's empty lines."""
        return [
            line
            for at, line in self.lines.items()
            if at not in self.notices and at not in without
            if at >= self.header.end or line.strip() not in (b"", b"#", b"*", b"//")
        ]

    def comment_styles(self) -> set[bytes]:
        return {re.split(rb"\w", self.lines[at])[0].strip() for at in self.notices}

    def replaced(self, lines: list[bytes]) -> "_HeaderLines":
        """The same place in the same file, with other lines."""
        old = self.header.lines
        header = self.header.with_lines(old[: self.start] + lines + old[self.start + len(self) :])
        return _HeaderLines(header, self.start, len(lines), self.habit)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def text(self) -> bytes:
        bom = bom_of(self.header.data) if self.start == 0 and self.lines else b""
        return bom + b"".join(self.lines.values())


def on_hunk(site: HunkSite) -> Answer:
    if site.line.upstream > _HEADER_LINES or not _MENTION.search(site.hunk.fork):
        return ()
    file, habit = site.file, site.file.context.profile.headers
    base, fork, upstream = (
        _HeaderLines(Header.of(file.path, data), start, len(lines), habit)
        for data, start, lines in zip(file.completed, site.line, site.lines, strict=True)
    )
    own = fork.added_to(base)
    if not own and not fork.notices:
        return ()
    if own and len(base.comment_styles() | upstream.comment_styles()) > 1:
        return Declined("Upstream changed the style of the header's comment.")
    merged = _without_own_lines(Sides(base, fork, upstream), own)
    if merged is None:
        return Declined("The fork changed more than its copyright lines here.")
    theirs = {notices.without_years(each.text) for each in merged.header.comments.values()}
    missing = [at for at in own if notices.without_years(fork.texts[at]) not in theirs]
    result = _in_place(Sides(base, fork, upstream), merged) if own and own == missing else None
    if result is None:
        result = _reinserted(fork, missing, merged)
    if result is None:
        return Declined("The comment that held the fork's copyright lines is gone.")
    kept = {each.text for each in result.header.comments.values()}
    written = {text for at, text in fork.notices.items() if fork.is_own(at)}
    if not written - set(base.texts.values()) <= kept:
        return Declined("Both sides wrote the fork's copyright line, with different years.")
    old = base.undated([])
    if any(old.get(key) in kept - {text} for key, text in fork.undated(own).items()):
        return Declined("The fork changed the years of a line that upstream moved.")
    if not set(upstream.notices.values()) - set(base.notices.values()) <= kept:
        return Declined("A copyright line of upstream's would end up outside the header.")
    return [Offer(result.text, _REASON)]


def on_path(whole: PathSite) -> Answer:
    if whole.deleter != UPSTREAM or whole.conflict.kind != "modify/delete":
        return ()
    habit = whole.context.profile.headers
    contents = whole.contents
    headers = [Header.of(whole.conflict.path, data) for data in (contents.base, contents.fork)]
    base, fork = (_HeaderLines(header, 0, len(header.lines), habit) for header in headers)
    own = fork.added_to(base)
    if not own or not _only_header_changed(base, fork, own):
        return ()
    return [whole.take(UPSTREAM, "Upstream deleted it, and the fork had only added its header.")]


def _only_header_changed(base: _HeaderLines, fork: _HeaderLines, own: list[int]) -> bool:
    """The fork may also have changed a notice's years, or put its own in that notice's place."""
    return fork.body(own) == base.body([]) and fork.undated(own).keys() <= base.undated([]).keys()


def _without_own_lines(arms: Sides[_HeaderLines], own: list[int]) -> _HeaderLines | None:
    """The merge of all else, in upstream's file."""
    base, fork, upstream = arms
    if _only_header_changed(base, fork, own):
        # The years that only the fork changed stay changed.
        old, lines = base.undated([]), dict(upstream.lines)
        dated = {old[key]: text for key, text in fork.undated(own).items()}
        for at, text in upstream.notices.items():
            lines[at] = lines[at].replace(text, dated.get(text, text))
        return upstream.replaced(list(lines.values()))
    rest = [line for at, line in fork.lines.items() if at not in own]
    return _merged(upstream, Sides(base, fork.replaced(rest), upstream), touching=True)


def _merged(place: _HeaderLines, arms: Sides[_HeaderLines], touching: bool) -> _HeaderLines | None:
    texts = arms.map(lambda arm: b"".join(arm.lines.values()))
    text = clean_text(merge3(texts, touching=touching))
    return place.replaced(split_lines(text)) if text else None


def _in_place(arms: Sides[_HeaderLines], merged: _HeaderLines) -> _HeaderLines | None:
    """Where upstream left its notices on their lines, the fork's lines keep their spacing."""
    base, _, upstream = arms
    places = [[at - arm.start for at in arm.notices] for arm in (base, upstream)]
    result = _merged(upstream, arms, touching=False) if places[0] == places[1] != [] else None
    if result is None or not set(merged.notices.values()) <= set(result.notices.values()):
        return None
    return result if merged.header.differs_only_in_comments(result.header) else None


def _reinserted(fork: _HeaderLines, own: list[int], merged: _HeaderLines) -> _HeaderLines | None:
    """Each run of the fork's lines, on its side of the other notices and inside of a comment."""
    others = [at for at in fork.notices if at not in own]
    earliest = merged.start
    for _, group in groupby(own, key=lambda at: sum(other < at for other in others)):
        run = list(group)
        new, lines = [fork.lines[at] for at in run], list(merged.lines.values())
        for at in _places(fork, run[0], own, merged, earliest):
            cut = at - merged.start
            result = merged.replaced(lines[:cut] + new + lines[cut:])
            is_comment = all(line in result.texts for line in range(at, at + len(new)))
            if is_comment and merged.header.differs_only_in_comments(result.header):
                merged, earliest = result, at + len(new)
                break
        else:
            return None
    return merged


def _places(
    fork: _HeaderLines, first: int, own: list[int], merged: _HeaderLines, earliest: int
) -> list[int]:
    """Where in `merged` the run that starts at the fork's line `first` may go, best first."""
    theirs, ours = (
        {at: each.text for at, each in arm.header.comments.items() if notices.is_notice(each.text)}
        for arm in (merged, fork)
    )
    ours = {at: text for at, text in ours.items() if at not in own}
    above = {notices.without_years(text) for at, text in ours.items() if at < first}
    followed = [at for at, text in theirs.items() if notices.without_years(text) in above]
    is_below = bool(above) if ours else fork.habit.below
    start = max(earliest, merged.header.top)
    end = min(merged.start + len(merged), merged.header.end)
    if not theirs:
        best = merged.header.first_free
    elif is_below:
        best = max(followed or [min(theirs)]) + 1
        start = max(start, best)
    else:
        best = min(theirs)
        end = min(end, max(best, start))
    return sorted(range(start, end + 1), key=lambda at: abs(at - best))


STRATEGY = Strategy("header", on_hunk, on_path=on_path, is_local=True, rewrites=True)
