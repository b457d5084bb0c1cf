"""Verify answers to a file's hunks, all together or one at a time."""

from collections.abc import Sequence

from ifu.resolve.context import ConflictedFile
from ifu.resolve.verify import fault

Answers = Sequence[bytes]  # one text for each hunk

# Trying each candidate of each hunk costs hunks times size. Past this, only whole files are tried.
_MOST_BYTES_TRIED = 5_000_000
_TOO_MANY = "The file has too many hunks to try every candidate."


class Trial:
    def __init__(self, file: ConflictedFile) -> None:
        self._file, self._guards = file, file.context.profile.guards
        self._tried = 0
        self._faults: dict[tuple[bytes, ...], str | None] = {}

    @property
    def is_spent(self) -> bool:
        return self._tried > _MOST_BYTES_TRIED and self._file.language is not None

    def fault(self, answers: Answers) -> str | None:
        key, file = tuple(answers), self._file
        if key not in self._faults:
            remaining = iter(answers)
            text = b"".join(p if isinstance(p, bytes) else next(remaining) for p in file.segments)
            self._tried += len(text)
            self._faults[key] = fault(file.path, file.sides, text, self._guards)
        return self._faults[key]

    def fault_of_one(self, sound: Answers, number: int, text: bytes) -> str | None:
        """The fault of changing one of some answers that pass."""
        if text == sound[number]:
            return None
        if len(sound) > 1 and self.is_spent:
            return _TOO_MANY
        return self.fault([*sound[:number], text, *sound[number + 1 :]])
