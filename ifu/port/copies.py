"""Lines and lists that the fork copied within a file, and upstream's edits of their originals."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ifu.profile.neutral import Line
from ifu.text.diff import edits, similarity
from ifu.text.words import names_in, squeeze

Tokens = tuple[bytes, ...]

_TOKEN = re.compile(rb"\w+|[^\w\s\\]")
# A copy has most of its original's tokens, and so has a line that was edited and not replaced.
_ALIKE = 0.6
_CONTEXT = 3
_MOST_PAIRS = 400


class StaleCopy(NamedTuple):
    """Lines count from 0."""

    line: int  # the fork's
    upstream_line: int  # what its original is now, or the new member of its list
    is_list: bool


def _tokens(line: Line) -> Tokens:
    return tuple(_TOKEN.findall(line.code))


def _spaced(tokens: Sequence[bytes]) -> bytes:
    return b" %s " % b" ".join(tokens)


def stale_copies(old: Sequence[Line], new: Sequence[Line], own: Sequence[Line]) -> list[StaleCopy]:
    """`own` are the fork's lines in the merged file, and the others are upstream's file."""
    copies = [(line.number, _tokens(line)) for line in own]
    own_names = names_in(b"\n".join(line.code for line in own))
    now = b"\n".join(line.key for line in new)
    found: dict[int, StaleCopy] = {}
    for edit in edits([line.key for line in old], [line.key for line in new]):
        was, added = old[edit.start : edit.end], new[edit.new_start : edit.new_end]
        shared = [line for line in was if not own_names.isdisjoint(names_in(line.code))]
        for before, after in _edited_lines(shared, added):
            for fragment in _replaced(_tokens(before), _tokens(after)):
                # What upstream still writes elsewhere has not gone out of use.
                for number, tokens in copies if squeeze(fragment) not in now else ():
                    if (
                        fragment in _spaced(tokens)
                        and similarity(tokens, _tokens(before)) >= _ALIKE
                    ):
                        found.setdefault(number, StaleCopy(number, after.number, False))
        if len(added) - len(was) > 0 and edit.start:
            members = [_tokens(line) for line in old[max(edit.start - 2, 0) : edit.start]]
            for number in _lists_lacking(members, _tokens(added[0]), copies, own_names):
                found.setdefault(number, StaleCopy(number, added[0].number, True))
    return sorted(found.values())


def _edited_lines(was: Sequence[Line], added: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
    if not 0 < len(was) * len(added) <= _MOST_PAIRS:
        return
    for before in was:
        tokens = _tokens(before)
        likeness, after = max((similarity(tokens, _tokens(line)), line) for line in added)
        if likeness >= _ALIKE:
            yield before, after


def _replaced(before: Tokens, after: Tokens) -> Iterator[bytes]:
    """What the edit replaced, with the tokens around it. A line's end may be mere reflow."""
    for edit in edits(before, after):
        gone, come = before[edit.start : edit.end], after[edit.new_start : edit.new_end]
        is_inner = edit.start > 0 and edit.end < len(before)
        if (is_inner and names_in(b" ".join([*gone, *come]))) or (gone and come):
            fragment = _spaced(before[max(edit.start - _CONTEXT, 0) : edit.end + _CONTEXT])
            if names_in(fragment):
                yield fragment


def _varying(one: Tokens, other: Tokens) -> tuple[bytes, bytes] | None:
    """The one name in which two members of a list differ."""
    # The last member may lack the comma.
    pairs = {(a, b) for a, b in zip(one, other, strict=False) if a != b}
    is_member = len(pairs) == 1 and abs(len(one) - len(other)) <= 1
    return next((pair for pair in pairs if is_member and all(map(names_in, pair))), None)


def _lists_lacking(
    members: list[Tokens], new: Tokens, copies: list[tuple[int, Tokens]], own_names: set[bytes]
) -> Iterator[int]:
    """The fork's lines that go through the same two names in turn, and lack the third."""
    known = _varying(*members) if len(members) == 2 else None
    step = known and _varying(members[1], new)
    if known and step and step[0] == known[1] and step[1] not in own_names:
        for (_, one), (number, other) in pairwise(copies):
            if _varying(one, other) == known:
                yield number
