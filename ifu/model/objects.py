"""Git's objects as plain values."""

from typing import NamedTuple

FILE, EXECUTABLE, SYMLINK, SUBMODULE, FOLDER = 0o100644, 0o100755, 0o120000, 0o160000, 0o40000
# Larger files are never parsed: a conflict in one stays open, and the audit lists it as unchecked.
MAX_FILE_BYTES = 8 << 20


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


def is_binary(data: bytes) -> bool:
    """Git's own test."""
    return b"\0" in data[:8000]


def is_lfs_pointer(data: bytes) -> bool:
    return data.startswith(b"version https://git-lfs.github.com/spec/")
