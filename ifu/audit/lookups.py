"""Questions to all the files of a merge at once.

A loop over the files would read each, and so depend on each. A lookup depends only on its answer.
"""

from collections.abc import Callable, Hashable, Iterable, Set
from operator import attrgetter
from typing import Any, TypeVar

from ifu.audit.file import MergedFile
from ifu.audit.index import Index, WordIndex
from ifu.model.caching import cached_on_first, noted_property
from ifu.model.reads import Reads, each_read, note, with_reads
from ifu.model.value import Value
from ifu.syntax.guarded import GuardedSource

# A text stands for its words, which are slow to list.
Keys = Set[bytes] | GuardedSource
# A function of one file, by its name, and its further arguments.
Question = tuple[str | None, ...]
Function = TypeVar("Function", bound=Callable[..., Any])

PASSED = b""
_FUNCTIONS: dict[str | None, Callable[..., Any]] = {}


class Lookup(Value, frozen=True, tag=True, cache_hash=True):
    """Just these files have this key."""

    question: Question
    key: bytes
    paths: tuple[str, ...]


class Absence(Value, frozen=True, tag=True, cache_hash=True):
    """No file has any of these keys, or with None, any key at all."""

    question: Question
    keys: bytes | None  # with NUL between them, since they can be all the words of a file


def indexed(function: Function) -> Function:
    """Marks a function of one file for `merged.index` or `merged.files_that`."""
    _FUNCTIONS[_name_of(function)] = function
    return function


def _name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def question_of(function: Callable[..., Any], *arguments: str | None) -> Question:
    return _name_of(function), *arguments


class FileIndex:
    """Files by their keys. A function that says yes or no gives the one key `PASSED`."""

    def __init__(self, question: Question, files: Iterable[MergedFile]) -> None:
        self._question, function = question, _FUNCTIONS[question[0]]
        self._keys: dict[MergedFile, Any] = {}
        beyond: set[Hashable] = set()
        for file in files:
            keys, reads = with_reads(function, file, *question[1:])
            if keys:
                self._keys[file] = {PASSED} if keys is True else keys
            if reads not in (None, file.path):
                beyond.update(
                    r for r in each_read(reads) if r != file.path and not isinstance(r, Reads)
                )
        # What a file's keys depend on besides the file itself.
        self.other_reads = Reads(beyond) if beyond else None
        is_of_texts = any(isinstance(keys, GuardedSource) for keys in self._keys.values())
        self._index = (WordIndex if is_of_texts else Index)(self._keys, self._keys.__getitem__)

    @cached_on_first
    def __getitem__(self, key: bytes) -> list[MergedFile]:
        files = self._index[key]
        self._note(Lookup(self._question, key, tuple(file.path for file in files)))
        return files

    def __bool__(self) -> bool:
        if self._keys:
            note(self._witness)
            note(self.other_reads)
        else:
            self._note(Absence(self._question, None))
        return bool(self._keys)

    @noted_property
    def _witness(self) -> str:
        """One file with keys shows that there are some. The less disturbed, the longer it lasts."""
        file, _ = with_reads(lambda: min(self._keys, key=attrgetter("is_marked", "is_changed")))
        return file.path

    def among(self, keys: Iterable[bytes]) -> set[bytes]:
        """Those of these words or paths that some file has."""
        asked = set(keys)
        if absent := asked - self._index.keys:
            self._note(Absence(self._question, b"\0".join(absent)))
        return {key for key in asked - absent if self[key]}

    def agrees_with(self, read: Lookup | Absence, paths: Set[str]) -> bool:
        """For an index of just these paths."""
        if isinstance(read, Lookup):
            return {file.path for file in self._index[read.key]} == paths & {*read.paths}
        if not self._keys or read.keys is None:
            return not self._keys
        return self._index.keys.isdisjoint(read.keys.split(b"\0"))

    def _note(self, read: Lookup | Absence) -> None:
        note(read)
        note(self.other_reads)
