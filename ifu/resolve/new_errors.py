"""The syntax errors that a merged file has and its parents do not.

Counting would let a new error hide behind one that the merge removed, so each is matched by place.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial

from ifu.config.guards import GuardSettings
from ifu.syntax.check import certain_errors, grammar_errors, is_due_to_conditionals
from ifu.syntax.guards import Platform
from ifu.syntax.parsers import ParseError
from ifu.text.diff import Edit, edits, place_in

_FindErrors = Callable[[bytes], Iterable[ParseError]]


def new_certain_errors(path: str, result: bytes, parents: Sequence[bytes]) -> Iterator[ParseError]:
    return _new(partial(certain_errors, path), result, parents)


def new_grammar_errors(
    path: str, result: bytes, parents: Sequence[bytes], guards: GuardSettings, platform: Platform
) -> Iterator[ParseError]:
    find = partial(grammar_errors, path, guards=guards, platform=platform)
    for error in _new(find, result, parents):
        if not is_due_to_conditionals(error, path, result, guards, platform):
            yield error


def _new(find: _FindErrors, result: bytes, parents: Sequence[bytes]) -> Iterator[ParseError]:
    """The parents are parsed only if the result has an error."""
    known = [_Parent(find, parent, result) for parent in dict.fromkeys(parents)]
    for error in find(result):
        # Every parent is asked, so that an error which both have excuses only one.
        if not sum(parent.accounts_for(error) for parent in known):
            yield error


class _Parent:
    def __init__(self, find: _FindErrors, data: bytes, result: bytes) -> None:
        self._find, self._data, self._result = find, data, result

    @cached_property
    def _unmatched(self) -> dict[str, list[ParseError]]:
        """By message. Under the empty one stands the error at which the parser gave up."""
        found: dict[str, list[ParseError]] = {}
        for error in self._find(self._data):
            found.setdefault(error.message if error.last_line else "", []).append(error)
        return found

    @cached_property
    def _edits(self) -> list[Edit]:
        return edits(_without_spaces(self._result), _without_spaces(self._data))

    def accounts_for(self, error: ParseError) -> bool:
        """Whether it has the same error at that place. Each of its own is matched once."""
        if not self._unmatched:
            return False
        start, end = place_in(self._edits, error.line - 1, error.last_line or error.line)
        same = self._unmatched.get(error.message, [])
        for own in same:
            if own.line <= end and start < (own.last_line or 0):
                same.remove(own)
                return True
        return any(own.line <= end for own in self._unmatched.get("", []))


def _without_spaces(data: bytes) -> list[bytes]:
    return data.translate(None, b" \t\r").split(b"\n")
