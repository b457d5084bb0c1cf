"""The three versions of anything in a merge, and the things that have versions."""

from collections.abc import Callable, Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

from ifu.value import Value

T = TypeVar("T")
U = TypeVar("U")

SideName = Literal["fork", "upstream"]
SIDE_NAMES: tuple[SideName, ...] = ("fork", "upstream")

FILE, EXECUTABLE, SYMLINK, SUBMODULE, FOLDER = 0o100644, 0o100755, 0o120000, 0o160000, 0o40000

# Larger files are never parsed: a conflict in one stays open, and the audit lists it as unchecked.
MAX_FILE_BYTES = 8 << 20


class Sides(Value, Generic[T], frozen=True):
    base: T
    fork: T
    upstream: T

    def __iter__(self) -> Iterator[T]:
        return iter((self.base, self.fork, self.upstream))

    def map(self, function: Callable[[T], U]) -> "Sides[U]":
        return Sides(function(self.base), function(self.fork), function(self.upstream))


class Entry(NamedTuple):
    """What a tree holds at one path."""

    mode: int
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)


class Change(NamedTuple):
    """One path that differs between two trees. `old_path` differs only for a rename."""

    path: str
    old: Entry | None
    new: Entry | None
    old_path: str


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    author: str
    date: str  # YYYY-MM-DD
    subject: str
    changes: tuple[Change, ...] = ()
    time: int = 0  # when it was committed, in seconds


def side_of(hunk: Sides[bytes], text: bytes) -> SideName | None:
    """The side whose text this is, spacing aside."""
    words = text.split()
    return next((side for side in SIDE_NAMES if getattr(hunk, side).split() == words), None)


def is_binary(data: bytes) -> bool:
    """Git's own test."""
    return b"\0" in data[:8000]


def is_lfs_pointer(data: bytes) -> bool:
    return data.startswith(b"version https://git-lfs.github.com/spec/")
