"""Verify answers to a file's hunks, all together or one at a time."""

from collections.abc import Sequence
from functools import cached_property

from ifu.model.conflicts import Segments
from ifu.model.sides import Sides
from ifu.resolve.context import ConflictedFile
from ifu.resolve.verify import fault
from ifu.syntax.check import syntax_error
from ifu.syntax.excerpt import without_functions
from ifu.syntax.grammars import GRAMMARS
from ifu.text.search import holds
from ifu.text.words import names_in

Answers = Sequence[bytes]  # one text for each hunk

# Trying each candidate of each hunk costs hunks times size. Past this, only whole files are tried.
_MOST_BYTES_TRIED = 1_500_000
_PARSING_TO_CUTTING_COST = 20  # cutting an excerpt is cheap, but reads the whole file
_TOO_MANY = "The file has too many hunks to try every candidate."


class Trial:
    """A function that has no hunk, and that a parent has word for word, is not read again."""

    def __init__(self, file: ConflictedFile) -> None:
        self._file, self._guards = file, file.context.profile.guards
        self._names = names_in(b"".join(site.hunk.fork + site.hunk.upstream for site in file.sites))
        self._left_out: set[bytes] = set()
        self._segments = tuple(
            without_functions(part, file.language, self._names, self._is_inherited)
            if isinstance(part, bytes)
            else part
            for part in file.segments
        )
        self._tried = 0
        self._faults: dict[tuple[bytes, ...], str | None] = {}
        self._excerpts: dict[tuple[int, tuple[bytes, ...]], tuple[bytes, bytes] | None] = {}

    def _is_inherited(self, function: bytes) -> bool:
        if holds(self._file.sides.upstream, function) or holds(self._file.sides.fork, function):
            self._left_out.add(function)
        return function in self._left_out

    @cached_property
    def _sides(self) -> Sides[bytes]:
        file, was_left_out = self._file, self._left_out.__contains__
        return file.sides.map(
            lambda text: without_functions(text, file.language, self._names, was_left_out)
        )

    @property
    def is_spent(self) -> bool:
        return self._tried > _MOST_BYTES_TRIED and self._file.language is not None

    def fault(self, answers: Answers) -> str | None:
        key, file = tuple(answers), self._file
        if key not in self._faults:
            sides, text = self._sides, b"".join(_filled(self._segments, key))
            parents = (sides.fork, sides.upstream)
            if syntax_error(file.path, text) and any(syntax_error(file.path, p) for p in parents):
                sides, text = file.sides, b"".join(_filled(file.segments, key))
            self._tried += len(text)
            self._faults[key] = fault(file.path, sides, text, self._guards)
        return self._faults[key]

    def fault_of_one(self, sound: Answers, number: int, text: bytes) -> str | None:
        """The fault of changing one of some answers that pass. It reads only the code near by."""
        if text == sound[number]:
            return None
        if len(sound) > 1 and self.is_spent:
            return _TOO_MANY
        changed = [*sound[:number], text, *sound[number + 1 :]]
        if len(sound) == 1 or (excerpt := self._excerpt(sound, number)) is None:
            return self.fault(changed)
        before, after = excerpt
        known = before + sound[number] + after
        self._tried += len(known)
        parents = Sides(known, known, known)
        found = fault(self._file.path, parents, before + text + after, self._guards)
        # Only the real parents show which errors a side's own macros cause.
        return self.fault(changed) if found and self._file.language in GRAMMARS else found

    def _excerpt(self, sound: Answers, number: int) -> tuple[bytes, bytes] | None:
        key, file = (number, tuple(sound)), self._file
        if key not in self._excerpts:
            site, parts = file.sites[number], _filled(self._segments, sound)
            keep = names_in(site.hunk.fork + site.hunk.upstream)
            self._tried += sum(map(len, parts)) // _PARSING_TO_CUTTING_COST
            before, after = (
                without_functions(b"".join(part), file.language, keep)
                for part in (parts[: site.index], parts[site.index + 1 :])
            )
            is_broken = syntax_error(file.path, before + sound[number] + after)
            self._excerpts = {key: None if is_broken else (before, after)}
        return self._excerpts[key]


def _filled(segments: Segments, answers: Answers) -> list[bytes]:
    remaining = iter(answers)
    return [part if isinstance(part, bytes) else next(remaining) for part in segments]
