"""Lines and lists that the fork copied within a file, and upstream's edits of their originals."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ifu.model.caching import cached_on_first
from ifu.model.sides import Sides
from ifu.port.lags import name_parts
from ifu.port.twins import WORD, Translate, carried_words
from ifu.profile.cuda_names import without_vendor
from ifu.profile.neutral import CodeLine, NeutralCode, keys_of
from ifu.syntax.definitions import definitions
from ifu.syntax.source import Source
from ifu.text.diff import edits, similarity
from ifu.text.lines import indent_of
from ifu.text.words import names_in, squeeze, word_list

_MOST_PAIRS = 40_000
_CONTEXT = 3  # words


class StaleCopy(NamedTuple):
    """Lines count from 0."""

    line: int  # the fork's
    upstream_line: int  # what its original is now, or the newest member of its list
    is_list: bool
    text: bytes  # the copy, had it followed


@cached_on_first
def stale_copies(
    old: NeutralCode,
    new: NeutralCode,
    merged: NeutralCode,
    own: tuple[CodeLine, ...],
    translate: Translate,
) -> list[StaleCopy]:
    """`old` and `new` are upstream's file, and `own` are the fork's lines in the merged one."""
    copies = _Copies(old, new, merged, own, translate)
    found: dict[int, StaleCopy] = {}
    for edit in edits(keys_of(old.lines), keys_of(new.lines)):
        was, now = old.lines[edit.old], new.lines[edit.new]
        if len(was) <= 1 and len(now) > len(was) and edit.end >= 2:
            members = old.lines[edit.end - 2 : edit.end]
            last = new.lines[edit.new_start - 1 + len(was) : edit.new_end]
            found |= {each.line: each for each in copies.of_list(members, last)}
        found = {each.line: each for each in copies.of_lines(was, now)} | found
    return sorted(found.values())


def _are_alike(original: set[bytes], other: set[bytes]) -> bool:
    """The other has all of the original's words, or they share half. One word is no copy."""
    shared = len(original & other)
    return shared > 1 and (original <= other or 2 * shared >= len(original | other))


def _parts(line: CodeLine) -> set[bytes]:
    return name_parts(names_in(line.code))


def _steps(one: bytes, other: bytes) -> dict[bytes, bytes]:
    """The names in which two members of a list differ. Empty if they differ in more."""
    shapes = {squeeze(re.sub(rb"\w+", b"_", each)) for each in (one, other)}
    pairs = zip(word_list(one), word_list(other), strict=False)
    return {a: b for a, b in pairs if a != b} if len(shapes) == 1 else {}


class _Copies:
    def __init__(
        self,
        old: NeutralCode,
        new: NeutralCode,
        merged: NeutralCode,
        own: Sequence[CodeLine],
        translate: Translate,
    ) -> None:
        self._old, self._new = (translate(each.uncommented).split(b"\n") for each in (old, new))
        self._merged = merged.data.split(b"\n")
        self._own = [(line, _parts(line)) for line in own]
        self._own_names = names_in(b"\n".join(line.code for line in own))
        self._base, self._upstream, self._result = old, new, merged
        self._in_upstream, self._in_merged = ({e.key for e in each.lines} for each in (new, merged))

    @cached_property
    def _upstreams_words(self) -> bytes:
        return _spaced([word for line in self._upstream.lines for word in _words(line)])

    def of_lines(self, was: Sequence[CodeLine], now: Sequence[CodeLine]) -> Iterator[StaleCopy]:
        """A line is a copy if upstream's edit fits it, and the edited original stands beside it."""
        gone = [
            line
            for line in was
            if line.key not in self._in_upstream and self._own_names & names_in(line.code)
        ]
        for before in gone if 0 < len(gone) * len(now) <= _MOST_PAIRS else ():
            parts = _parts(before)
            brackets = _brackets(before)
            copies = [
                e for e, its in self._own if _are_alike(parts, its) and _brackets(e) == brackets
            ]
            after = max(now, key=lambda line: similarity(before.key, line.key)) if copies else None
            if not after or after.key not in self._in_merged or not self._is_edit(before, after):
                continue
            for copy in copies:
                line = self._merged[copy.number]
                old, new = self._old[before.number].strip(), self._new[after.number].strip()
                text = carried_words(Sides(old, line.strip(), new))
                if text and squeeze(text) != squeeze(line) and not self._is_call(copy, before):
                    yield StaleCopy(copy.number, after.number, False, indent_of(line) + text)

    def _is_call(self, line: CodeLine, original: CodeLine) -> bool:
        """A call has the words of its function's head, and is no copy of it."""
        return _is_in_head(self._base, original) and not _is_in_head(self._result, line)

    def _is_edit(self, before: CodeLine, after: CodeLine) -> bool:
        """Not another line, nor the same one broken elsewhere, nor wording that is still in use."""
        old, new = _words(before), _words(after)
        if all(a == b for a, b in zip(old, new, strict=False)):
            return False
        spans = (old[max(e.start - _CONTEXT, 0) : e.end + _CONTEXT] for e in edits(old, new))
        is_gone = any(_spaced(each) not in self._upstreams_words for each in spans)
        return is_gone and _are_alike(_parts(before), _parts(after))

    def of_list(self, members: Sequence[CodeLine], last: Sequence[CodeLine]) -> Iterator[StaleCopy]:
        """The fork's lines that go through the same two `members`. The second became `last`."""
        first = self._old[members[0].number]
        known = _steps(first, self._old[members[1].number])
        renames = [_steps(first, self._new[each.number]) for each in last]
        if not known or any(each.keys() != known.keys() for each in renames):
            return
        for (one, _), (other, _) in pairwise(self._own):
            head, tail = self._merged[one.number], self._merged[other.number]
            steps = _steps(head, tail)
            if not steps or not steps.items() <= known.items():
                continue
            if not self._own_names >= {without_vendor(renames[-1][name]) for name in steps}:
                # Only the list's last line may lack its comma or backslash.
                lines = [_renamed(head, {a: each[a] for a in steps}) for each in renames[:-1]]
                lines.append(_renamed(tail, {b: renames[-1][a] for a, b in steps.items()}))
                yield StaleCopy(other.number, last[-1].number, True, b"\n".join(lines))


def _is_in_head(code: NeutralCode, line: CodeLine) -> bool:
    defined = definitions(Source.in_language(code.language, code.data))
    return any(each.start <= line.number < each.body for each in defined)


def _words(line: CodeLine) -> list[bytes]:
    return [word.strip() for word in WORD.findall(line.code.rstrip(b", \\"))]


def _spaced(words: list[bytes]) -> bytes:
    return b" %s " % b" ".join(words)


def _brackets(line: CodeLine) -> list[bytes]:
    return re.findall(rb"[][(){}]", line.code)


def _renamed(line: bytes, names: dict[bytes, bytes]) -> bytes:
    return re.sub(rb"\w+", lambda word: names.get(word[0], word[0]), line)
