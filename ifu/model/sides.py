"""The three versions of anything in a merge."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Generic, TypeVar

from ifu.model.value import Value

T = TypeVar("T")
U = TypeVar("U")


class SideName(StrEnum):
    """One of the two sides that are merged."""

    FORK = "fork"
    UPSTREAM = "upstream"

    @property
    def other(self) -> "SideName":
        return UPSTREAM if self is FORK else FORK

    @property
    def subject(self) -> str:
        """The side at the start of a sentence."""
        return "The fork" if self is FORK else "Upstream"


FORK, UPSTREAM = SIDE_NAMES = SideName.FORK, SideName.UPSTREAM


class Sides(Value, Generic[T], frozen=True):
    base: T
    fork: T
    upstream: T

    def __iter__(self) -> Iterator[T]:
        return iter((self.base, self.fork, self.upstream))

    def __getitem__(self, side: SideName) -> T:
        return self.fork if side == FORK else self.upstream

    def map(self, function: Callable[[T], U]) -> "Sides[U]":
        return Sides(function(self.base), function(self.fork), function(self.upstream))


def side_of(hunk: Sides[bytes], text: bytes) -> SideName | None:
    """The side whose text this is, spacing aside."""
    words = text.split()
    return next((side for side in SIDE_NAMES if hunk[side].split() == words), None)
