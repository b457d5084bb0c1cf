"""Whether ROCm builds a file: yes, no, or unknown, and why."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from ifu.config.guards import GuardSettings
from ifu.config.paths import matches
from ifu.config.profile import BuildSettings
from ifu.model.caching import cached_on_first, noted_property
from ifu.model.value import Value, encode
from ifu.profile.builds.listing import SOURCES, ListEntry
from ifu.profile.builds.lists import BuildLists
from ifu.profile.builds.made import generation_sign, maker_of, template_sign
from ifu.profile.builds.tree import BuildTree
from ifu.profile.neutral import is_named_for_rocm, neutral_name, neutral_stem
from ifu.syntax.c.api import HEADERS, INCLUDE
from ifu.syntax.guards import line_sides
from ifu.syntax.languages import language_of
from ifu.syntax.source import code_only
from ifu.text.paths import folders_above, names_header, path_beside
from ifu.text.search import holds

_CONFIGURED = "the config says so"
_SYSTEM_HEADER = re.compile(
    rb"<(?:assert|endian|errno|float|limits|malloc|math|memory|signal|string|time)\.h>"
)


class BuildVerdict(Value, frozen=True):
    state: Literal["built", "not built", "unknown"]
    evidence: str
    is_sure: bool = True


_UNKNOWN = BuildVerdict("unknown", "no build file that ifu reads names it", False)


class Builds:
    """Which C, C++, CUDA and HIP files ROCm builds. Each answer is worked out on first use."""

    def __init__(self, tree: BuildTree, guards: GuardSettings, settings: BuildSettings) -> None:
        self.tree, self._guards, self._settings = tree, guards, settings
        self.lists = BuildLists(tree, guards)

    def configured(self, path: str) -> BuildVerdict | None:
        if matches(self._settings.built, path):
            return BuildVerdict("built", _CONFIGURED)
        return (
            BuildVerdict("not built", _CONFIGURED)
            if matches(self._settings.not_built, path)
            else None
        )

    @cached_on_first
    def verdict(self, path: str) -> BuildVerdict:
        """A file is built if any chain of includes leads to it from one that is."""
        best, pending, seen = self._on_its_own(path), [path], {path}
        if self.configured(path) or language_of(path) != "c":
            return best or _UNKNOWN
        while pending and (best is None or best.state != "built"):
            for user, on_hip in self._includers(pending.pop()):
                if user in seen:
                    continue
                its = self._on_its_own(user) if on_hip else None
                if on_hip and not self.configured(user):
                    seen.add(user)
                    pending.append(user)
                if its and its.state != "not built":
                    best = BuildVerdict(its.state, f"{user} leads to it by includes", its.is_sure)
                    if its.state == "built":
                        break
                elif best is None:
                    best = BuildVerdict("not built", f"only CUDA code includes it, such as {user}")
        return best or _UNKNOWN

    @cached_on_first
    def _on_its_own(self, path: str) -> BuildVerdict | None:
        """None for a header that only its includers can speak for."""
        if found := self.configured(path) or (language_of(path) == "c" and self.listed(path)):
            return found
        if language_of(path) != "c":
            return None
        if "hip" not in self.lists.reaching(path):
            return BuildVerdict("not built", "only a CUDA arm of CMake adds its folder")
        is_included = not path.endswith(SOURCES) and any(self._includers(path))
        return None if is_included else self._by_neighbours(path)

    @cached_on_first
    def listed(self, path: str) -> BuildVerdict | None:
        items = self.lists.items_naming(path)
        if built := next((item for item in items if "hip" in item.on), None):
            return BuildVerdict("built", f"{built.place} gives it to ROCm", built.is_exact)
        if items:
            where = items[0].place
            return BuildVerdict(
                "not built", f"{where} names it, but not for ROCm", items[0].is_exact
            )
        return None

    def _includers(self, path: str) -> Iterator[tuple[str, bool]]:
        """The files that include it, each with whether HIP sees that. The search is lazy."""
        name = encode(posixpath.basename(path))
        if path.endswith(SOURCES):
            # Few sources are included, and then by a neighbour or by the fork's wrapper.
            beside = self.sources_in(posixpath.dirname(path))
            holders = (each for each in beside if holds(self._text(each), name))
            users: Iterable[str] = dict.fromkeys([*self.tree.own_c_holding(name), *holders])
        else:
            users = self.tree.c_files_holding(name)
        for user in users:
            if user != path and (sides := self._inclusions(user, path)):
                yield user, any(sides)

    @cached_on_first
    def _text(self, path: str) -> bytes:
        return self.tree.text(path)

    @cached_on_first
    def _inclusions(self, user: str, path: str) -> list[bool]:
        return list(self._find_inclusions(user, path))

    def _find_inclusions(self, user: str, path: str) -> Iterator[bool]:
        """For each line that includes it, whether HIP sees that line."""
        data = self.tree.text(user)
        for found in INCLUDE.finditer(data):
            if not names_header(found[1], path) or code_only(data, "c")[found.start()] != ord("#"):
                continue
            if _SYSTEM_HEADER.search(found[0]):
                continue
            beside = path_beside(user, found[1])
            if beside == path or not self.tree.has(beside):
                line = data.count(b"\n", 0, found.start())
                yield line_sides(data, "c", self._guards, True)[line] != "cuda"

    def _by_neighbours(self, path: str) -> BuildVerdict:
        folder = posixpath.dirname(path)
        if list_path := self.lists.commenting_out(path):
            return BuildVerdict("not built", f"{list_path} has it commented out")
        if self.is_left_out(folder):
            return BuildVerdict("not built", "ROCm builds no listed source of its folder", False)
        for above in folders_above(path):
            if twin := self.replaced_folders.get(above):
                return BuildVerdict(
                    "not built", f"the fork has {twin}/ in place of {above}/", False
                )
        # A fork with a back end of its own uses only the headers that it includes.
        if (
            self.replaced_folders
            and path.endswith(HEADERS)
            and path not in self.tree.own_files("c")
        ):
            return BuildVerdict("not built", "nothing includes it", False)
        return _UNKNOWN

    def is_passed_over(self, path: str) -> bool:
        """Nothing names or includes it, in a folder whose sources ROCm's lists name one by one."""
        folder = posixpath.dirname(path)
        is_public = not path.endswith(SOURCES) and "include" in folder.split("/")
        return self.verdict(path) == _UNKNOWN and not is_public and bool(self.entries_in(folder))

    def sources_in(self, folder: str) -> list[str]:
        names = self.tree.names_in(folder)
        return [posixpath.join(folder, name) for name in names if name.endswith(SOURCES)]

    def entries_in(self, folder: str) -> list[ListEntry]:
        """The entries that give a source of this folder to ROCm by its name."""
        return [entry for path in self.sources_in(folder) for entry in self.entries_of(path)]

    def entries_of(self, path: str) -> list[ListEntry]:
        """The entries that give a file to ROCm by its name. Each has the file's real path."""
        items = self.lists.items_naming(path)
        return [item._replace(text=path) for item in items if "hip" in item.on and item.is_literal]

    def is_left_out(self, folder: str) -> bool:
        """The lists name sources of this folder, and give none of them to ROCm."""
        return self._folder_states(folder) == {"not built"}

    @cached_on_first
    def _folder_states(self, folder: str) -> set[str]:
        return {found.state for path in self.sources_in(folder) if (found := self.listed(path))}

    @noted_property
    def replaced_folders(self) -> dict[str, str]:
        """Upstream's folders that the fork left alone and has its own for, as rocm/ for cuda/."""
        own = self.tree.own_files("c")
        touched = {folder for path in own for folder in folders_above(path)}
        edited = {folder for path in own if not own[path] for folder in folders_above(path)}
        found = {}
        for twin in sorted(touched - edited):
            name = posixpath.basename(twin)
            sources = self.sources_in(twin) if is_named_for_rocm(name) else []
            for above in folders_above(twin) if sources and all(map(own.get, sources)) else ():
                for other in self.tree.names_in(above):
                    folder = posixpath.join(above, other)
                    if folder not in touched and neutral_name(other) == neutral_name(name):
                        theirs = {neutral_stem(path) for path in self.sources_in(folder)}
                        if any(neutral_stem(path) in theirs for path in sources):
                            found[folder] = twin
        return found

    def left_out(self) -> dict[str, str]:
        """The folders and files that the fork's own lists and back ends rule out, and why."""
        found = {
            f"{folder}/": f"the fork has {twin}/ in its place, and has not edited it"
            for folder, twin in self.replaced_folders.items()
        }
        for listing in map(self.lists.listing, self.lists.own):
            for each in listing.subfolders:
                if each.is_exact and "hip" not in self.lists.reaching(f"{each.text}/_"):
                    found[f"{each.text}/"] = f"{each.place} adds it on CUDA alone"
            for path in (each.text for each in listing.items if self.tree.has(each.text)):
                verdict = not self.configured(path) and self.listed(path)
                if verdict and verdict.state == "not built":
                    found[path] = verdict.evidence
        return found

    def template(self, path: str) -> str | None:
        """Why it is one, if it is."""
        if matches(self._settings.templates, path):
            return _CONFIGURED
        return template_sign(path, self.tree.text(path))

    def generated(self, path: str) -> str | None:
        """Why a program is taken to write it, if one is. The tree need not hold it."""
        if matches(self._settings.generated, path):
            return _CONFIGURED
        if self.tree.has(path):
            return generation_sign(self.tree.text(path))
        scripts = (
            each for each in self.tree.own_files() if language_of(each) in ("python", "shell")
        )
        maker = maker_of(self.tree, path, [*self.lists.for_path(path), *scripts])
        return maker and f"{maker} makes it"
