"""Which files ROCm builds, as far as the fork's build lists and includes tell."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Literal, NamedTuple

from ifu.audit.merged import MergedTree
from ifu.audit.modules import Modules
from ifu.config.paths import matches
from ifu.model.value import decode, encode
from ifu.syntax.c_api import HEADERS
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import language_of
from ifu.syntax.python_api import Import

SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip")

_LIST_NAMES = ("CMakeLists.txt", "setup.py")
_LIST_PATH = re.compile(r"(?:^|/)(?:CMakeLists\.txt|.*\.cmake|(?:setup|build|op_build).*\.py)$")
_SUFFIX = re.compile(rb"\.(?:cu|cpp|cc|cxx|c|hip)(?![\w.])")
_STEM = re.compile(rb"[\w./+*${}-]+$")
_SUBDIRECTORY = re.compile(
    rb"add_subdirectory\s*\(\s*\"?(?:\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/)?([\w./+-]+)"
)
_EXCLUDING = re.compile(rb"(?i)remove_item|cuda_only|exclude")


class Mention(NamedTuple):
    """A build list names a source file."""

    list_path: str
    line: int
    written: str
    on_hip: bool
    excludes: bool

    def names(self, path: str) -> bool:
        folder = posixpath.dirname(self.list_path)
        whole = posixpath.normpath(posixpath.join(folder, self.written))
        if "*" in self.written:
            tail = self.written.rpartition("}/")[2]
            return fnmatchcase(path, posixpath.normpath(posixpath.join(folder, tail)))
        if whole == path:
            return True
        if self.list_path.endswith("CMakeLists.txt") and "$" not in self.written:
            return False
        return f"/{path}".endswith("/" + self.written.rpartition("}")[2].lstrip("./"))


def is_build_list(path: str) -> bool:
    return bool(_LIST_PATH.search(path))


def names_header(written: bytes, path: str) -> bool:
    return f"/{path}".endswith("/" + decode(written).lstrip("./"))


class Builds:
    def __init__(
        self, merged: MergedTree, version: Literal["fork", "result"], modules: Modules
    ) -> None:
        self._merged, self._version, self._modules = merged, version, modules
        self._built: dict[str, bool] = {}
        self.listed_in = cache(self._listed_in)
        self.is_left_out = cache(self._is_left_out)
        self.lists_naming = cache(self._find_naming_lists)
        self._subdirectories = cache(self._find_subdirectories)
        self._lists_above = cache(self._find_lists)

    def text(self, path: str) -> GuardedSource:
        return self._merged.visible(self._version, path)

    @cached_property
    def _forks_lists(self) -> list[str]:
        return [file.path for file in self._merged.carried if is_build_list(file.path)]

    def lists_for(self, path: str) -> list[str]:
        """Those in the folders above it, and those that the fork has edited."""
        return self._lists_above(posixpath.dirname(path))

    def _find_lists(self, folder: str) -> list[str]:
        parts = folder.split("/") if folder else []
        above = [
            "/".join([*parts[:n], name]) for n in range(len(parts) + 1) for name in _LIST_NAMES
        ]
        lists = dict.fromkeys([*reversed(above), *self._forks_lists])
        return [each for each in lists if self._merged.entry(self._version, each)]

    def _listed_in(self, list_path: str) -> dict[str, list[Mention]]:
        """By the file's own name."""
        text = self.text(list_path)
        is_read = not (
            list_path.endswith("/CMakeLists.txt") and self._in_cuda_subdirectory(list_path)
        )
        found: dict[str, list[Mention]] = {}
        for suffix in _SUFFIX.finditer(text.data):
            line = text.line_at(suffix.start())
            before = text.data[text.offsets[line] : suffix.start()]
            stem = _STEM.search(before[-300:]) if b"#" not in before else None
            # A bare `*.cu` in a script is relative to who knows what.
            if stem and (stem[0] != b"*" or text.language == "cmake"):
                written = decode(stem[0] + suffix[0])
                opening = max(text.data.rfind(sign, 0, suffix.start()) for sign in (b"(", b"["))
                excludes = bool(_EXCLUDING.search(text.code_lines[text.line_at(max(opening, 0))]))
                mention = Mention(list_path, line, written, is_read and text.on_hip(line), excludes)
                found.setdefault(posixpath.basename(written), []).append(mention)
        return found

    def mentions(self, path: str) -> list[Mention]:
        """By its own name, or by the one that hipify gives it."""
        stem, suffix = posixpath.splitext(path)
        hipified = f"{stem}.hip" if suffix == ".cu" else f"{stem}_hip{suffix}"
        return [
            mention
            for each in self.lists_for(path)
            for spelt in (path, hipified)
            for name in (posixpath.basename(spelt), f"*{suffix}")
            for mention in self.listed_in(each).get(name, ())
            if mention.names(spelt)
            and (spelt == path or not self._merged.entry(self._version, spelt))
        ]

    def is_listed(self, path: str) -> bool | None:
        """Whether the lists give it to ROCm. None if they do not name it."""
        found = self.mentions(path)
        # An open conflict in the list has yet to say where a new file belongs.
        is_undecided = self._merged.file(path).is_new and not all(
            self._merged.file(mention.list_path).is_settled for mention in found
        )
        if not found or is_undecided:
            return None
        on_hip = [mention for mention in found if mention.on_hip]
        return bool(on_hip) and not any(mention.excludes for mention in on_hip)

    def sources_in(self, folder: str) -> list[str]:
        names = self._merged.trees.folder(self._version, folder)
        return [posixpath.join(folder, name) for name in names if name.endswith(SOURCES)]

    def _is_left_out(self, folder: str) -> bool:
        """The lists name sources of this folder, and give none of them to ROCm."""
        return {self.is_listed(path) for path in self.sources_in(folder)} - {None} == {False}

    def _find_naming_lists(self, folder: str) -> list[str]:
        """The lists that give sources of this folder to ROCm."""
        mentions = (each for path in self.sources_in(folder) for each in self.mentions(path))
        return list({each.list_path: 0 for each in mentions if each.on_hip and not each.excludes})

    def is_built(self, path: str) -> bool:
        """True unless something shows that only CUDA builds it."""
        if path not in self._built:
            self._built[path] = True  # headers may include each other
            self._built[path] = self._is_built(path)
        return self._built[path]

    def _is_built(self, path: str) -> bool:
        if matches(self._merged.settings.cuda_only_paths, path):
            return False
        if language_of(path) == "python":
            return self._merged.upstream_is_ported or self._is_imported(path)
        if language_of(path) != "c":
            return True
        if (listed := self.is_listed(path)) is not None:
            return listed
        if self._in_cuda_subdirectory(path):
            return False
        reached = None
        for user, text, line in self._includers(path):
            if text.on_hip(line) and self.is_built(user):
                return True
            reached = False
        if reached is False:
            return False
        return not self.is_left_out(posixpath.dirname(path))

    def is_optional(self, path: str) -> bool:
        """A header that HIP includes only under options, such as `#ifdef WITH_PLUGIN`."""
        found = (text.is_optional(n) for _, text, n in self._includers(path) if text.on_hip(n))
        return next(found, False) and all(found)

    def _includers(self, path: str) -> Iterator[tuple[str, GuardedSource, int]]:
        """With the line. An upstream that builds for ROCm answers for its own headers."""
        if not path.endswith(HEADERS) or self._merged.upstream_is_ported:
            return
        for user in self._merged.search(self._version, "c", encode(posixpath.basename(path))):
            text = self.text(user)
            for line, written in text.includes:
                if user != path and names_header(written, path):
                    yield user, text, line

    def _loaded_by(self, path: str, statement: Import) -> set[str]:
        """The module that it names, and the packages above that."""
        module = statement.module
        if statement.name not in (b"", b"*"):
            module += statement.name if module.endswith(b".") else b"." + statement.name
        ends = [found.end() for found in re.finditer(rb"\w+", module)]
        located = (self._modules.locate(posixpath.dirname(path), module[:end]) for end in ends)
        return set(filter(None, located))

    @cached_property
    def _guarded_modules(self) -> tuple[str, ...]:
        """The modules, and the folders of the packages, that the fork imports in a CUDA arm."""
        paths = (path for path in self._merged.by_fork if language_of(path) == "python")
        return tuple(
            loaded.removesuffix("__init__.py")
            for path in paths
            if (text := self.text(path)).has_guard
            for each in text.python.imports
            if text.side_at(each.offset) == "cuda"
            for loaded in self._loaded_by(path, each)
        )

    def _is_imported(self, path: str) -> bool:
        """On HIP. A module that nothing imports is a script, a test or the users' to import."""
        if not path.startswith(self._guarded_modules):
            return True
        stem = path.removesuffix(".py").removesuffix("/__init__")
        is_guarded = False
        for user in self._merged.search(self._version, "python", encode(posixpath.basename(stem))):
            text = self.text(user)
            for each in text.python.imports if not user.startswith(f"{stem}/") else ():
                if path in self._loaded_by(user, each):
                    if text.side_at(each.offset) != "cuda" and self.is_built(user):
                        return True
                    is_guarded = True
        return not is_guarded

    def _in_cuda_subdirectory(self, path: str) -> bool:
        added = [pair for each in self.lists_for(path) for pair in self._subdirectories(each)]
        on_hip = {folder for folder, is_on_hip in added if is_on_hip}
        # A folder that ROCm adds and the tree lacks is hipify's copy of one beside it.
        return any(
            path.startswith(f"{folder}/")
            and folder not in on_hip
            and all(
                self._merged.trees.folder(self._version, other)
                for other in on_hip
                if posixpath.dirname(other) == posixpath.dirname(folder)
            )
            for folder, _ in added
        )

    def _find_subdirectories(self, list_path: str) -> list[tuple[str, bool]]:
        """Each with whether ROCm adds it."""
        text, home = self.text(list_path), posixpath.dirname(list_path)
        return [
            (
                posixpath.normpath(posixpath.join(home, decode(found[1]))),
                text.on_hip(text.line_at(found.start())),
            )
            for found in (text.in_code(_SUBDIRECTORY) if text.has_guard else ())
        ]
