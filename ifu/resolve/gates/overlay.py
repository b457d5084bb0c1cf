"""A combined result as tokens, with the places in it where each side's edits ended up."""

import re
from functools import cached_property
from typing import NamedTuple

from ifu.model.caching import cached_on_first
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.resolve.context import ConflictedFile, HunkSite
from ifu.syntax.expressions import Expression, code_keys, expressions
from ifu.syntax.languages import Language
from ifu.syntax.source import code_only, lead_at, statements
from ifu.syntax.tokens import keys
from ifu.text.diff import edits, place_in
from ifu.text.lines import split_lines

_LAST_LINE: dict[Language | None, re.Pattern[bytes]] = {
    "c": re.compile(rb"[;{}]\s*$"),
    "cmake": re.compile(rb"\)\s*$"),
}
_LONGEST_STATEMENT = 100  # lines; a table of data is one statement, and may fill a file


class TokenChange(NamedTuple):
    """The result's tokens from `start` to `end` stand where `old` stood."""

    start: int
    end: int
    old: list[bytes]

    def lies_in(self, start: int, end: int) -> bool:
        if self.start == self.end:
            return start <= self.start <= end
        return start < self.end and self.start < end


class Overlay:
    """The hunk is widened to whole statements, since an operator binds across lines."""

    def __init__(self, site: HunkSite, text: bytes) -> None:
        self.language = site.file.language
        before, after = _rest_of_statements(site)
        self.size = len(before + after) + max(map(len, (*site.hunk, text)))
        self._tokens = site.hunk.map(lambda arm: site.tokenize_whole(before + arm + after))
        result = site.tokenize_whole(before + text + after)
        self.keys, self.code = keys(result), code_keys(result, self.language)

    @cached_property
    def expressions(self) -> list[Expression]:
        return expressions(self.code, self.language)

    @cached_property
    def brought(self) -> dict[SideName, list[TokenChange]]:
        """What the result has from that side alone."""
        found: dict[SideName, list[TokenChange]] = {}
        for side in SIDE_NAMES:
            old = keys(self._tokens[side.other])
            found[side] = [
                TokenChange(each.new_start, each.new_end, old[each.old])
                for each in edits(old, self.keys)
            ]
        return found

    def made_by(self, side: SideName) -> list[TokenChange]:
        """That side's edits of the base, also those that the other side made too."""
        if self.brought[side]:
            return self.brought[side]
        base, own = keys(self._tokens.base), keys(self._tokens[side])
        onward = edits(own, self.keys)
        return [
            TokenChange(*place_in(onward, each.new_start, each.new_end), base[each.old])
            for each in edits(base, own)
        ]


@cached_on_first
def overlay_of(site: HunkSite, text: bytes) -> Overlay:
    return Overlay(site, text)


def _rest_of_statements(site: HunkSite) -> tuple[bytes, bytes]:
    """The text before and after the hunk that belongs to its first and last statement."""
    start = site.line.upstream
    end = start + len(site.lines.upstream)
    lines, ends = _statement_ends(site.file)
    earlier = range(start, max(0, start - _LONGEST_STATEMENT), -1)
    later = range(end, min(len(lines), end + _LONGEST_STATEMENT))
    first = next((at for at in earlier if at in ends), 0 if start < _LONGEST_STATEMENT else None)
    last = next((at for at in later if at in ends), later.stop)
    return site.lead if first is None else b"".join(lines[first:start]), b"".join(lines[end:last])


@cached_on_first
def _statement_ends(file: ConflictedFile) -> tuple[list[bytes], set[int]]:
    """The lines, and how many of them lie before each end of a statement."""
    data, language = file.completed.upstream, file.language
    lines = split_lines(data)
    if language == "python":
        return lines, {each.end for each in statements(data)}
    if language not in _LAST_LINE:
        return lines, set(range(len(lines) + 1))
    code = split_lines(code_only(data, language))
    is_last = _LAST_LINE[language].search
    # A comment that starts after the statement may go on in the next line.
    return lines, {
        at for at, line in enumerate(code, 1) if is_last(line) and not lead_at(data, language, at)
    }
