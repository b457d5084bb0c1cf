"""The checks that every result must pass, whoever made it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import get_args

from ifu.config.guards import GuardSettings
from ifu.model.caching import cached_on_first
from ifu.model.conflicts import Hunk
from ifu.model.sides import Sides
from ifu.syntax.check import certain_errors, grammar_errors, is_due_to_conditionals, syntax_error
from ifu.syntax.duplicates import find_duplicates, new_duplicates
from ifu.syntax.guards import Platform, unbalanced_on
from ifu.syntax.languages import language_of
from ifu.syntax.parsers import ParseError
from ifu.syntax.source import Source
from ifu.text.align import as_hunk
from ifu.text.diff import Edit, place_in
from ifu.text.diff3 import merge3
from ifu.text.lines import split_lines
from ifu.text.markers import find_blocks, marker_size, segments_of

_MOST_FAULTS = 20
_UNPARSED = "It does not parse:"
_STAND_INS: tuple[Callable[[Hunk], bytes], ...] = (
    lambda hunk: hunk.upstream,
    lambda hunk: hunk.fork,
    lambda hunk: hunk.fork + hunk.upstream,
    lambda hunk: b"",
)
_FindErrors = Callable[[bytes], Iterable[ParseError]]


def verify(path: str, sides: Sides[bytes], result: bytes, guards: GuardSettings) -> str | None:
    """Why `result` cannot be the merge of `sides`, or None if it passes.

    If it still has markers, it fails only for a fault that no answer to those hunks mends.
    """
    blocks = find_blocks(result, marker_size([sides.fork, sides.upstream]))
    if broken := next((block for block in blocks if block.hunk is None), None):
        return f"Line {broken.line} is a stray conflict marker."
    if not blocks:
        return fault(path, sides, result, guards)
    always: list[str] = []
    for number, stand_in in enumerate(_STAND_INS):
        parts = (p if isinstance(p, bytes) else stand_in(p) for p in segments_of(result, blocks))
        found = list(islice(_faults(path, sides, b"".join(parts), guards), _MOST_FAULTS))
        # Both sides or neither often break the syntax themselves, and a parser stops there.
        if number > 1 and any(each.startswith(_UNPARSED) for each in found):
            found += (each for each in always if each.startswith(_UNPARSED))
        if not (always := [each for each in found if not number or each in always]):
            return None
    return always[0]


def fault(path: str, sides: Sides[bytes], result: bytes, guards: GuardSettings) -> str | None:
    """Like `verify`, for a result that has no markers."""
    return next(_faults(path, sides, result, guards), None)


def _faults(path: str, sides: Sides[bytes], result: bytes, guards: GuardSettings) -> Iterator[str]:
    parents = (sides.fork, sides.upstream)
    if result in parents:
        return
    for error in new_certain_errors(path, result, parents):
        yield f"{_UNPARSED} {_described(error, result)}."
    language = language_of(path, result)
    if language == "c" and (unbalanced := unbalanced_on(result, parents, guards)):
        yield f"Its braces or parentheses do not balance on {unbalanced}."
    for duplicate in new_duplicates(path, result, parents):
        fork = Source.of(path, sides.fork)
        if duplicate[:2] not in _repeated_anyway(fork, path, sides.base, sides.upstream):
            yield f"It repeats the {duplicate.kind} `{duplicate.name}`."
    for platform in get_args(Platform):
        where = f" on {platform.upper()}" if language == "c" else ""
        for error in new_grammar_errors(path, result, parents, guards, platform):
            yield f"It does not parse{where}: {_described(error, result)}."


@cached_on_first
def _repeated_anyway(fork: Source, path: str, base: bytes, upstream: bytes) -> set[tuple[str, ...]]:
    """What both sides added in places that merge cleanly. No answer to a hunk is to blame."""
    _, *completions = as_hunk(merge3(Sides(base, fork.data, upstream)))
    sound = [text for text in completions if not syntax_error(path, text)]
    found: list[set[tuple[str, ...]]] = [
        {each[:2] for each in find_duplicates(path, text)} for text in sound
    ]
    return set.intersection(*found) if found else set()


def _described(error: ParseError, result: bytes) -> str:
    """By the line's text, since its number depends on the answers to other hunks."""
    line = b"".join(split_lines(result)[error.line - 1 : error.line]).strip()[:80]
    message = re.sub(r" (on|\(detected at) line \d+\)?", "", error.message)
    return f"{message}, at `{line.decode(errors='replace')}`" if line else message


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
    known = [_ParentErrors(find, parent, result) for parent in dict.fromkeys(parents)]
    for error in find(result):
        # Every parent is asked, so that an error which both have excuses only one.
        if not sum(parent.accounts_for(error) for parent in known):
            yield error


class _ParentErrors:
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
    def _changes(self) -> list[Edit]:
        return _without_spaces(self._result).edits_to(_without_spaces(self._data))

    def accounts_for(self, error: ParseError) -> bool:
        """Whether it has the same error at that place. Each of its own is matched once."""
        if not self._unmatched:
            return False
        start, end = place_in(self._changes, error.line - 1, error.last_line or error.line)
        same = self._unmatched.get(error.message, [])
        for own in same:
            if own.line <= end and start < (own.last_line or 0):
                same.remove(own)
                return True
        return any(own.line <= end for own in self._unmatched.get("", []))


def _without_spaces(data: bytes) -> Source:
    return Source.in_language(None, data.translate(None, b" \t\r"))
