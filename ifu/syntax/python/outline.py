"""How Python's statements nest: its blocks, functions and classes. `Source.outline` has one.

Indentation alone decides that, in broken files, newer Python and Cython too. A tree of the whole
file costs six to eight times as much, so `ast` reads only the statements that are asked about.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ifu.syntax.python.statements import DEFINING, Statement

_NAME = re.compile(rb"(?:async )?\w+ +(\w+)")


class Scope(NamedTuple):
    """A function or a class. `start`, `name_end` and `end` are offsets into the file."""

    name: bytes
    is_class: bool
    indent: int
    start: int  # of the line with `def` or `class`
    name_end: int
    end: int  # of the next statement's line
    places: range  # among the statements
    parent: "Scope | None"

    @property
    def is_local(self) -> bool:
        """Inside a function."""
        return self.parent is not None and (not self.parent.is_class or self.parent.is_local)


class Outline:
    """A place is an index into `statements`. `offsets` are those of the file's lines."""

    def __init__(self, statements: list[Statement], offsets: Sequence[int]) -> None:
        self.statements, self._offsets = statements, offsets

    def past(self, place: int, indent: int | None = None) -> int:
        """The place after a statement's own block, or after its run of at least this `indent`."""
        listed = self.statements
        least = listed[place].indent + 1 if indent is None else indent
        for later in range(place + 1, len(listed)):
            if listed[later].indent < least:
                return later
        return len(listed)

    def end_line(self, place: int, indent: int | None = None) -> int:
        """Like `past`, as the line after the last statement."""
        return self.statements[self.past(place, indent) - 1].end

    def place_at(self, line: int) -> int:
        """The place of the last statement that starts on or above a line, or -1."""
        return bisect_right(self._starts, line) - 1

    @cached_property
    def _starts(self) -> list[int]:
        return [each.start for each in self.statements]

    def statements_on(self, lines: Iterable[int]) -> list[Statement]:
        nearest = ((self.place_at(line), line) for line in lines)
        places = {at for at, line in nearest if at >= 0 and line < self.statements[at].end}
        return [self.statements[at] for at in sorted(places)]

    def statement_at(self, offset: int) -> Statement:
        """The statement that holds an offset, which must be in code."""
        return self.statements[self.place_at(bisect_right(self._offsets, offset) - 1)]

    def heads_around(self, line: int) -> tuple[Statement, ...]:
        """The heads of the blocks that hold a line, outermost first."""
        return self._heads[at] if (at := self.place_at(line)) >= 0 else ()

    @cached_property
    def _heads(self) -> list[tuple[Statement, ...]]:
        heads: list[tuple[Statement, ...]] = [()] * len(self.statements)
        for at, each in enumerate(self.statements):
            if each.code.endswith(b":"):
                past = self.past(at)
                heads[at + 1 : past] = [(*heads[at], each)] * (past - at - 1)
        return heads

    @cached_property
    def all_scopes(self) -> list[Scope]:
        """In order, with the local ones."""
        found: list[Scope] = []
        listed, offsets, scope = self.statements, self._offsets, None
        for at, each in enumerate(listed):
            if each.code.startswith(DEFINING) and (head := _NAME.match(each.code)):
                while scope and at not in scope.places:
                    scope = scope.parent
                start, past = offsets[each.start], self.past(at)
                end = offsets[listed[past].start] if past < len(listed) else offsets[-1] - 1
                spots = start, start + each.indent + head.end(), end
                is_class = each.code.startswith(b"class")
                scope = Scope(head[1], is_class, each.indent, *spots, range(at, past), scope)
                found.append(scope)
        return found

    @cached_property
    def scopes(self) -> list[Scope]:
        """In order. Functions hide what they hold."""
        return [each for each in self.all_scopes if not each.is_local]

    def scope_at(self, offset: int) -> Scope | None:
        index = bisect_right(self.scopes, offset, key=lambda scope: scope.start)
        found = self.scopes[index - 1] if index else None
        while found and found.end <= offset:
            found = found.parent
        return found

    def scope_of(self, statement: Statement) -> Scope | None:
        """A head belongs to the scope that it opens."""
        return self.scope_at(self._offsets[statement.start])

    def statements_in(self, scope: Scope) -> list[Statement]:
        """A scope's statements, its head first."""
        return self.statements[scope.places.start : scope.places.stop]

    def head(self, scope: Scope) -> Statement:
        return self.statements[scope.places.start]

    def decorators(self, scope: Scope) -> list[Statement]:
        first = scope.places.start
        while first and self.statements[first - 1].code.startswith(b"@"):
            first -= 1
        return self.statements[first : scope.places.start]

    def lines_of(self, scope: Scope) -> range:
        """From its first decorator to the end of its last statement."""
        first = [*self.decorators(scope), self.head(scope)][0]
        return range(first.start, self.statements[scope.places[-1]].end)
