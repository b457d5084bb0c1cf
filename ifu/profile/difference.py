"""The fork against the last upstream commit that it holds: the worked example of its port."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Literal, Protocol

from ifu.model.objects import MAX_FILE_BYTES, Change, Entry, is_binary
from ifu.syntax.languages import Language, language_of
from ifu.text.diff import Edit, edits
from ifu.text.lines import plain_text

DifferenceTree = Literal["base", "fork"]


class Objects(Protocol):
    """Read-only access to git's trees and blobs."""

    def diff(self, old: str, new: str, renames: bool = False) -> list[Change]: ...

    def entry(self, treeish: str, path: str) -> Entry | None: ...

    def folder(self, treeish: str, path: str) -> dict[str, Entry]: ...

    def files(self, treeish: str) -> dict[str, Entry]: ...

    def prefetch(self, entries: Iterable[Entry | None]) -> None: ...

    def read(self, oid: str) -> bytes | None: ...


class ForkFile:
    """A file that the fork added or edited. Lines count from 0, and have no line ends."""

    def __init__(self, difference: "Difference", path: str, is_added: bool) -> None:
        self._difference, self.path, self.is_added = difference, path, is_added
        self.language = language_of(path)

    @property
    def base(self) -> bytes:
        return b"" if self.is_added else self._difference.text("base", self.path)

    @property
    def fork(self) -> bytes:
        return self._difference.text("fork", self.path)

    @cached_property
    def base_lines(self) -> list[bytes]:
        return self.base.split(b"\n")

    @cached_property
    def fork_lines(self) -> list[bytes]:
        return self.fork.split(b"\n")

    @cached_property
    def edits(self) -> list[Edit]:
        return edits(self.base_lines, self.fork_lines)

    @cached_property
    def written(self) -> bytes:
        """The lines that the fork wrote."""
        if self.is_added:
            return self.fork
        lines = self.fork_lines
        return b"\n".join(line for e in self.edits for line in lines[e.new])


class Difference:
    """Everything is read on first use, so the cost follows what is asked for."""

    def __init__(self, objects: Objects, base: str, fork: str) -> None:
        self._objects = objects
        self._trees: dict[DifferenceTree, str] = {"base": base, "fork": fork}
        self.text = cache(self._read_text)

    @cached_property
    def changes(self) -> list[Change]:
        return self._objects.diff(self._trees["base"], self._trees["fork"])

    @cached_property
    def files(self) -> dict[str, ForkFile]:
        kept = [change for change in self.changes if change.new and change.new.is_file]
        self._objects.prefetch(entry for change in kept for entry in (change.old, change.new))
        return {change.path: ForkFile(self, change.path, change.old is None) for change in kept}

    def written_in(self, *languages: Language) -> Iterator[ForkFile]:
        return (file for file in self.files.values() if file.language in languages)

    def entry(self, version: DifferenceTree, path: str) -> Entry | None:
        return self._objects.entry(self._trees[version], path)

    def folder(self, version: DifferenceTree, path: str) -> dict[str, Entry]:
        """What it holds, by name. Empty if it is no folder."""
        return self._objects.folder(self._trees[version], path)

    def listing(self, version: DifferenceTree) -> dict[str, Entry]:
        """Every path. Its cost follows the repository, though it reads no file."""
        return self._objects.files(self._trees[version])

    def _read_text(self, version: DifferenceTree, path: str) -> bytes:
        """With plain line feeds. Empty for what is absent, binary or too large."""
        entry = self.entry(version, path)
        data = (entry and entry.is_file and self._objects.read(entry.oid)) or b""
        if is_binary(data) or len(data) > MAX_FILE_BYTES:
            return b""
        return plain_text(data)
