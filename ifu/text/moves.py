"""Whether a line moved, within its file or to another one.

A diff shows a move as a deletion and an addition. Lines are compared by their keys, which
`squeezed_lines` gives, since code is often indented or quoted anew as it moves.
"""

import re
from collections import Counter
from collections.abc import Iterable

from ifu.text.words import squeezed_lines

FEWEST_MOVED = 3  # telling lines; fewer are not looked for in other files

_WORD = re.compile(rb"\w{3}")
_SHORTEST_TELLING = 10


def telling(keys: Iterable[bytes]) -> set[bytes]:
    """The keys but for short ones such as `return x`, which turn up in unrelated code by chance."""
    return {key for key in keys if len(key) >= _SHORTEST_TELLING and _WORD.search(key)}


class Moves:
    """One side's version of a file against the base, as the keys of their lines."""

    def __init__(self, old: Iterable[bytes], new: Iterable[bytes]) -> None:
        self.before, self.after = Counter(old), Counter(new)

    @classmethod
    def between(cls, old: bytes, new: bytes) -> "Moves":
        return cls(squeezed_lines(old), squeezed_lines(new))

    def left(self, old: Iterable[bytes], new: Iterable[bytes]) -> set[bytes]:
        """The lines that one edit takes away, and that the file has as often as before."""
        gone = filter(_WORD.search, set(old).difference(new))
        return {key for key in gone if self.after[key] >= self.before[key] > 0}

    def entered(self, old: Iterable[bytes], new: Iterable[bytes]) -> set[bytes]:
        """The lines that one edit brings, and that the file has no more often than before."""
        come = filter(_WORD.search, set(new).difference(old))
        return {key for key in come if 0 < self.after[key] <= self.before[key]}

    def gained(self, keys: Iterable[bytes]) -> set[bytes]:
        """The lines among these that may have come from another file."""
        return {key for key in keys if self.after[key] > self.before[key]}

    def is_single(self, key: bytes) -> bool:
        return self.before[key] == self.after[key] == 1
