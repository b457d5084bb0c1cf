"""Which of upstream's edits of an original its twin lacks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ifu.profile.neutral import CodeLine, keys_of, says_something
from ifu.text.diff import Edit, edits, line_after, matching_places, place_in
from ifu.text.words import names_in

_CALL = re.compile(rb"(?<!\w)([A-Za-z_]\w*)\s*(?:<[^;(){}]*>\s*)?\(")
_NO_CALLS = frozenset(
    b"if elif for while switch return sizeof defined assert and or not in constexpr static_cast "
    b"reinterpret_cast const_cast dynamic_cast decltype len int float bool str".split()
)
_CALL_STATEMENT = re.compile(rb"(?:[^={}]+=\s*)?[\w.:<>-]+\([^{}]*\);?")
_NAME_PART = re.compile(rb"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])")
_STRING = re.compile(rb"\"[^\"\n]*\"|'[^'\n]*'")
# Upstream's insertion has a place in the twin if that holds one of so many lines on each side.
_CONTEXT = 2


class BeforeAfter(NamedTuple):
    """Some code before and after the merge."""

    old: Sequence[CodeLine]
    new: Sequence[CodeLine]


class Lag(NamedTuple):
    """One edit of upstream's that the twin has not followed. Lines count from 0."""

    added: tuple[int, ...]  # in the original as it is now
    removed: tuple[int, ...]  # in the original as it was
    at: int  # in the twin
    calls: tuple[bytes, ...]  # that the edit adds and the twin does not make, without their vendor


def lags(original: BeforeAfter, twin: BeforeAfter, does_the_same_job: bool) -> list[Lag]:
    """Edits of lines that the twin copies, or between such lines.

    Where it `does_the_same_job`, as one function or arm does, new behaviour counts anywhere.
    """
    comparison = _Comparison(original, twin, does_the_same_job)
    found = [*map(comparison.lag, comparison.upstreams)]
    found += (comparison.reordering(*pair) for pair in pairwise(comparison.upstreams))
    return list(filter(None, found))


def _code(lines: Iterable[CodeLine]) -> bytes:
    return b"\n".join(line.code for line in lines)


def _calls(lines: Iterable[CodeLine]) -> set[bytes]:
    return set(_CALL.findall(_STRING.sub(b"", _code(lines)))) - _NO_CALLS


def name_parts(names: Iterable[bytes]) -> set[bytes]:
    return {part.lower() for name in names for part in _NAME_PART.findall(name)}


class _Comparison:
    def __init__(self, original: BeforeAfter, twin: BeforeAfter, does_the_same_job: bool) -> None:
        self._original, self._twin, self._does_the_same_job = original, twin, does_the_same_job
        old, new = map(keys_of, original)
        self.upstreams = edits(old, new)
        # Lines that upstream only moved are neither.
        self._gone, self._fresh = Counter(old) - Counter(new), Counter(new) - Counter(old)

    @cached_property
    def _copied(self) -> dict[int, int]:
        """For a line of the old original, its copy in the old twin."""
        return matching_places(keys_of(self._original.old), keys_of(self._twin.old))

    @cached_property
    def _own_edits(self) -> list[Edit]:
        return edits(*map(keys_of, self._twin))

    @cached_property
    def _gained(self) -> list[CodeLine]:
        """What people have written in the twin since the merge."""
        return [line for e in self._own_edits for line in self._twin.new[e.new]]

    @cached_property
    def _known_calls(self) -> set[bytes]:
        return _calls(self._original.old) | _calls(self._twin.new)

    def lag(self, edit: Edit) -> Lag | None:
        old, new = self._original
        was, now = old[edit.old], new[edit.new]
        if b"".join(keys_of(was)) == b"".join(keys_of(now)):
            return None
        removed = [
            n for n in edit.removed if old[n].key in self._gone and says_something(old[n].key)
        ]
        added = [line for line in now if line.key in self._fresh and says_something(line.key)]
        above, below = self._anchor(edit.start - 1, -1), self._anchor(edit.end, 1)
        stale = [at for n in removed if (at := self._still_copied(n)) is not None]
        is_copied = any(n in self._copied for n in removed)
        # Between the same two lines, the twin may have its own version of what upstream changed.
        is_between = above is not None and below is not None and (not removed or below > above + 1)
        is_placed = is_copied or is_between
        calls = _calls(added) - self._known_calls
        start, end = self._stretch(above, below)
        if not stale:
            adds_behaviour = self._does_the_same_job and (calls or not removed)
            if not (added and (is_placed or adds_behaviour)):
                return None
            names = calls or names_in(_code(added)) - names_in(_code(was))
            if self._is_ported(added, names, self._twin.new[start:end], is_placed):
                return None
        now = self._twin.new
        at = now[min(stale[0] if stale else start, len(now) - 1)].number if now else 0
        return Lag(
            tuple(line.number for line in added),
            tuple(old[n].number for n in removed),
            at,
            tuple(sorted(calls)),
        )

    def reordering(self, first: Edit, second: Edit) -> Lag | None:
        """Upstream makes a run of calls in another order, and the twin still has the old one."""
        was = self._original.old[first.start : second.end]
        now = self._original.new[first.new_start : second.new_end]
        order = keys_of(was)
        if len(was) != len(now) or sorted(order) != sorted(keys_of(now)):
            return None
        if not all(_CALL_STATEMENT.fullmatch(line.code.strip()) for line in was):
            return None
        own = keys_of(self._twin.new)
        for at in (n for n in range(len(own)) if own[n : n + len(order)] == order):
            numbers = (tuple(line.number for line in each) for each in (now, was))
            return Lag(next(numbers), next(numbers), self._twin.new[at].number, ())
        return None

    def _anchor(self, start: int, step: int) -> int | None:
        """The twin's copy of the nearest line that way. The edge of the code is one too."""
        old, passed = self._original.old, 0
        for at in range(start, len(old) if step > 0 else -1, step):
            if says_something(old[at].key):
                if at in self._copied:
                    return self._copied[at]
                if (passed := passed + 1) == _CONTEXT:
                    return None
        return None if passed else len(self._twin.old) if step > 0 else -1

    def _stretch(self, above: int | None, below: int | None) -> tuple[int, int]:
        """Where the edit would be in the twin as it is now."""
        start = 0 if above is None else above + 1
        return place_in(self._own_edits, start, len(self._twin.old) if below is None else below)

    def _still_copied(self, line: int) -> int | None:
        """The place of a line's copy in the twin now, unless someone has changed the copy."""
        at = self._copied.get(line)
        if at is None or any(e.start <= at < e.end for e in self._own_edits):
            return None
        return line_after(self._own_edits, at + 1) - 1

    def _is_ported(
        self, added: list[CodeLine], names: set[bytes], stretch: Sequence[CodeLine], is_placed: bool
    ) -> bool:
        """In upstream's words, or in others."""
        near = [*stretch, *self._gained]
        if set(keys_of(added)) <= set(keys_of(near)) or (names and names <= names_in(_code(near))):
            return True
        own = [line for line in self._gained if line.key not in self._fresh]
        if is_placed and not set(own).isdisjoint(stretch):
            return True
        wanted = name_parts(names)
        return 2 * len(wanted & name_parts(names_in(_code(own)))) > len(wanted)
