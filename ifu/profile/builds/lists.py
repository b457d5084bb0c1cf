"""Find the build files that speak of a path, and what they say of it."""

import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache  # noqa: TID251 (each use reads the files again)

from ifu.config.guards import GuardSettings
from ifu.model.caching import cached_on_first, noted_property
from ifu.model.value import encode
from ifu.profile.builds.bazel import read_bazel
from ifu.profile.builds.cmake import read_cmake
from ifu.profile.builds.listing import SOURCES, UNKNOWN, BuildListing, ListEntry, only_on
from ifu.profile.builds.make import read_make
from ifu.profile.builds.scripts import read_script
from ifu.profile.builds.switches import BOTH, CUDA, HIP, Platforms
from ifu.profile.builds.tree import Answers, BuildTree, ListFiles, NotedFiles, list_kind
from ifu.text.paths import folders_above, relative_to

BuildReader = Callable[[ListFiles, str, GuardSettings], BuildListing]

_USUAL_NAMES = ("CMakeLists.txt", "setup.py", "Makefile", "BUILD", "BUILD.bazel")
_READERS: dict[str | None, BuildReader] = {
    "cmake": read_cmake,
    "make": read_make,
    "starlark": read_bazel,
    "script": read_script,
}
_ROCM = re.compile(rb"rocm|hip(?<![a-z]hip)")


def reader_of(path: str) -> BuildReader | None:
    return _READERS.get(list_kind(path))


def mentions_rocm(text: bytes) -> bool:
    return bool(_ROCM.search(text.lower()))


def _is_bare(item: ListEntry) -> bool:
    """Nothing is known of its folder."""
    return not item.is_exact and not posixpath.dirname(item.text).strip(f"{UNKNOWN}*/")


@lru_cache(maxsize=512)
def _readings(list_path: str, guards: GuardSettings) -> deque[tuple[Answers, BuildListing]]:
    """The last few. A merge looks at several trees, which have most of their lists in common."""
    return deque(maxlen=4)


class BuildLists:
    """Only the build files above a path, and those that the fork wrote in, are ever read."""

    def __init__(self, tree: BuildTree, guards: GuardSettings) -> None:
        self._tree, self._guards = tree, guards

    @property
    def own(self) -> list[str]:
        return list(self._tree.own_files("lists"))

    @cached_on_first
    def _knows_rocm(self, list_path: str) -> bool:
        return mentions_rocm(self._tree.text(list_path))

    def for_path(self, path: str) -> list[str]:
        return self._for_folder(posixpath.dirname(path))

    @cached_on_first
    def _for_folder(self, folder: str) -> list[str]:
        above = [
            posixpath.join(each, name)
            for each in folders_above(posixpath.join(folder, "_"))
            for name in _USUAL_NAMES
            if name in self._tree.names_in(each)
        ]
        # A Bazel package ends where the next one starts.
        packages = [each for each in above if reader_of(each) is read_bazel]
        above = [each for each in above if each not in packages[1:]]
        systems = {reader_of(each) for each in above if self._knows_rocm(each)}
        # Upstream's own Make or Bazel build says nothing of ROCm, if that is built another way.
        foreign = {read_make, read_bazel} - systems if systems else set()
        lists = [each for each in above if reader_of(each) not in foreign]
        return lists + [each for each in self._reaching_anywhere if each not in above]

    @noted_property
    def _reaching_anywhere(self) -> list[str]:
        """The fork's lists for ROCm may name files outside their own folder."""
        added = self._tree.own_files("lists")
        lists = (each for each in self.own if reader_of(each) is not read_bazel)
        return [each for each in lists if added[each] or self._knows_rocm(each)]

    @cached_on_first
    def listing(self, list_path: str) -> BuildListing:
        if not (reader := reader_of(list_path)):
            return BuildListing()
        earlier = _readings(list_path, self._guards)
        for answers, listing in earlier:
            if answers.hold_for(self._tree):
                return listing
        files = NotedFiles(self._tree)
        listing = reader(files, list_path, self._guards)
        earlier.appendleft((files.answers, listing))
        return listing

    @cached_on_first
    def _by_name(self, list_path: str) -> dict[str, list[ListEntry]]:
        """By the file's own name. Globs are under the empty one."""
        found: dict[str, list[ListEntry]] = {}
        for item in self.listing(list_path).items:
            name = posixpath.basename(item.text) if item.is_literal else ""
            found.setdefault(name, []).append(item)
        return found

    def _spellings(self, path: str) -> list[str]:
        """The names that hipify, or a copy under another suffix, would give it."""
        stem, suffix = posixpath.splitext(path)
        names = [f"{stem}_hip{suffix}", *(stem + each for each in SOURCES if suffix in SOURCES)]
        names += [name.replace("cuda", "hip").replace("CUDA", "HIP") for name in [path, *names]]
        return [name for name in dict.fromkeys(names) if not self._tree.has(name) and name != path]

    @cached_on_first
    def items_naming(self, path: str) -> list[ListEntry]:
        """The entries that name a path, each with the platforms that really get it."""
        found, copies = [], self._spellings(path)
        for list_path in self.for_path(path):
            named = [
                *self._naming(list_path, path),
                *(
                    item._replace(on=item.on & HIP)
                    for copy in copies
                    for item in self._naming(list_path, copy)
                    # `*.cpp` is not meant for a copy of x.cu, but `*.hip` is.
                    if item.is_literal or "hip" in item.text.lower()
                ),
            ]
            is_subfolders = named and list_path.endswith("/CMakeLists.txt")
            found += only_on(self.reaching(list_path) if is_subfolders else BOTH, named)
        placed = [item for item in found if not _is_bare(item)]
        return placed or [item for item in found if self._counts_though_bare(item)]

    def _naming(self, list_path: str, path: str) -> Iterator[ListEntry]:
        by_name = self._by_name(list_path)
        for item in [*by_name.get(posixpath.basename(path), ()), *by_name.get("", ())]:
            if item.names(path):
                yield item._replace(on=item.platforms_for(path))

    def _counts_though_bare(self, item: ListEntry) -> bool:
        """A name counts if only one file has it."""
        if not item.is_literal:
            return False
        ending = "/" + posixpath.basename(item.text)
        return sum(f"/{path}".endswith(ending) for path in self._tree.paths()) <= 1

    @cached_on_first
    def reaching(self, path: str) -> Platforms:
        """CUDA alone, if only a CUDA arm of CMake adds a folder above it."""
        lists = (each for each in self.for_path(path) if reader_of(each) is read_cmake)
        added = [item for each in lists for item in self.listing(each).subfolders]
        on_hip = [item for item in added if "hip" in item.on]
        for folder in folders_above(path):
            named = [item for item in added if item.is_literal and item.names(folder)]
            if named and not any(item.names(folder) for item in on_hip):
                # A folder that ROCm adds and the tree lacks is hipify's copy of one beside it.
                beside = (
                    i.text for i in on_hip if posixpath.dirname(i.text) == posixpath.dirname(folder)
                )
                if all(map(self._tree.has, beside)):
                    return CUDA
        return BOTH

    def commenting_out(self, path: str) -> str | None:
        """A list of the fork's in which a comment holds its entry, and nothing else."""
        for list_path in self.for_path(path):
            entry = encode(relative_to(list_path, path))
            text = self._tree.text(list_path)
            if entry in text and re.search(
                rb"""#[ \t"']*%s[ \t"',)]*(?:#|$)""" % re.escape(entry), text, re.M
            ):
                return list_path
        return None
