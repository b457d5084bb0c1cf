"""The three versions of anything in a merge."""

from collections.abc import Callable, Iterator
from typing import Generic, Literal, TypeVar

from ifu.model.value import Value

T = TypeVar("T")
U = TypeVar("U")

SideName = Literal["fork", "upstream"]
SIDE_NAMES: tuple[SideName, ...] = ("fork", "upstream")


class Sides(Value, Generic[T], frozen=True):
    base: T
    fork: T
    upstream: T

    def __iter__(self) -> Iterator[T]:
        return iter((self.base, self.fork, self.upstream))

    def map(self, function: Callable[[T], U]) -> "Sides[U]":
        return Sides(function(self.base), function(self.fork), function(self.upstream))


def side_of(hunk: Sides[bytes], text: bytes) -> SideName | None:
    """The side whose text this is, spacing aside."""
    words = text.split()
    return next((side for side in SIDE_NAMES if getattr(hunk, side).split() == words), None)
