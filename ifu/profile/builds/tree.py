"""The files that the builds are read from: the fork's tree, or a merge's result."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, Protocol

from ifu.model.caching import cached_on_first
from ifu.profile.difference import Difference
from ifu.syntax.languages import kind_of, language_of
from ifu.text.search import holds

FileGroup = Literal["c", "lists", "all"]

_SCRIPT = re.compile(r"(?:^|/)(?:setup|build|op_build).*\.py$")


def list_kind(path: str) -> str | None:
    """Which kind of build file it is, if it is one."""
    if path.endswith((".in", ".bzl")):
        return None
    kind = kind_of(path)
    return (
        "script"
        if _SCRIPT.search(path)
        else kind
        if kind in ("cmake", "make", "starlark")
        else None
    )


def is_in(group: FileGroup, path: str) -> bool:
    return bool(list_kind(path)) if group == "lists" else group in ("all", language_of(path))


class ListFiles(Protocol):
    """All that the reader of a build file may ask."""

    def text(self, path: str) -> bytes:
        """With plain line feeds. Empty for what is absent."""

    def has(self, path: str) -> bool:
        """Whether it is a file or a folder here."""


class BuildTree(ListFiles, Protocol):
    def names_in(self, folder: str) -> Iterable[str]: ...

    def paths(self) -> Iterable[str]:
        """Its cost follows the repository, so it is for confirming a match."""

    def own_files(self, group: FileGroup = "all") -> Mapping[str, bool]:
        """The files that the fork edited or added, each with whether it added it."""

    def own_c_holding(self, text: bytes) -> Iterable[str]: ...

    def c_files_holding(self, text: bytes) -> Iterable[str]: ...


class Answers(NamedTuple):
    texts: dict[str, bytes]
    present: dict[str, bool]

    def hold_for(self, files: ListFiles) -> bool:
        is_same = all(files.text(path) == text for path, text in self.texts.items())
        return is_same and all(files.has(path) == has for path, has in self.present.items())


class NotedFiles:
    """Files that keep a note of their answers."""

    def __init__(self, files: ListFiles) -> None:
        self._files, self.answers = files, Answers({}, {})

    def text(self, path: str) -> bytes:
        return self.answers.texts.setdefault(path, self._files.text(path))

    def has(self, path: str) -> bool:
        return self.answers.present.setdefault(path, self._files.has(path))


class ForkTree:
    def __init__(self, difference: Difference) -> None:
        self._difference = difference

    def text(self, path: str) -> bytes:
        return self._difference.text("fork", path)

    def has(self, path: str) -> bool:
        return self._difference.entry("fork", path) is not None

    def names_in(self, folder: str) -> Iterable[str]:
        return self._difference.folder("fork", folder)

    def paths(self) -> Iterable[str]:
        return self._difference.listing("fork")

    @cached_on_first
    def own_files(self, group: FileGroup = "all") -> Mapping[str, bool]:
        files = self._difference.files
        return {path: file.is_added for path, file in files.items() if is_in(group, path)}

    def own_c_holding(self, text: bytes) -> Iterable[str]:
        return (path for path in self.own_files("c") if holds(self.text(path), text))

    def c_files_holding(self, text: bytes) -> Iterable[str]:
        """The fork's own come first. The rest of the tree is read only if the caller reads on."""
        yield from self.own_c_holding(text)
        own = self._difference.files
        rest = (p for p in self._difference.listing("fork") if p not in own)
        yield from (p for p in rest if language_of(p) == "c" and holds(self.text(p), text))
