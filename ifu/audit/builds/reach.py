"""Which files of a merge ROCm builds or runs: the profile's answer for C, and Python's imports."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Literal

from ifu.audit.merged import MergedTree
from ifu.audit.python.modules import Modules
from ifu.config.paths import matches
from ifu.model.caching import cached_on_first
from ifu.model.value import encode
from ifu.profile.builds.listing import SOURCES, ListEntry
from ifu.profile.builds.lists import reader_of
from ifu.profile.builds.pytest_paths import PYTEST_SETTINGS, TEST, test_paths
from ifu.profile.builds.verdicts import Builds
from ifu.syntax.c.api import HEADERS
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import language_of
from ifu.syntax.python.clauses import Import
from ifu.text.paths import names_header
from ifu.text.search import holds

ASIDE = re.compile(r"(?:^|/)(?:test|example|benchmark|tool|doc)s?(?:/|$)")


class _AuditedVersion:
    """One version of a merge, as the profile's builds read it."""

    def __init__(self, merged: MergedTree, version: Literal["fork", "result"]) -> None:
        self._merged, self._version = merged, version
        self._own = {
            file.path: not merged.entry("upstream", file.path)
            and not merged.entry("base", file.path)
            for file in merged.carried
        }

    def text(self, path: str) -> bytes:
        return self._merged.visible(self._version, path).data

    def has(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return name in self.names_in(folder)

    def names_in(self, folder: str) -> Iterable[str]:
        return self._merged.trees.folder(self._version, folder)

    def paths(self) -> Iterable[str]:
        return self._merged.trees.files(self._version)

    def own_files(self) -> Mapping[str, bool]:
        return self._own

    def c_files_holding(self, text: bytes) -> Iterable[str]:
        """An upstream that builds for ROCm answers for its own headers."""
        is_moot = self._merged.upstream_is_ported
        return () if is_moot else self._merged.search(self._version, "c", text)


class Reach(Builds):
    def __init__(
        self,
        merged: MergedTree,
        version: Literal["fork", "result"],
        modules: Modules,
        before: "Reach | None" = None,
    ) -> None:
        profile = merged.profile
        super().__init__(_AuditedVersion(merged, version), profile.guards, profile.overrides.builds)
        self._merged, self._version, self._modules = merged, version, modules
        self._before = before

    def text(self, path: str) -> GuardedSource:
        return self._merged.visible(self._version, path)

    def is_listed(self, path: str) -> bool | None:
        """Whether the lists give it to ROCm. None if they do not name it, or have yet to."""
        found = self.listed(path)
        return None if not found or self._is_undecided(path) else found.state == "built"

    def is_spelt_out(self, path: str) -> bool:
        """A list above it, or one that the merge changed, holds its name. This takes no parsing."""
        name = encode(posixpath.basename(path))
        lists = [*self.lists.for_path(path), *self._changed_lists] if path.endswith(SOURCES) else []
        return any(holds(self.tree.text(each), name) for each in lists)

    @cached_property
    def _changed_lists(self) -> list[str]:
        return [file.path for file in self._merged.changed if reader_of(file.path)]

    def _is_undecided(self, path: str) -> bool:
        """An open conflict in a list has yet to say where a new file belongs."""
        lists = map(self._merged.file, self.lists.for_path(path))
        open_lists = {each.path for each in lists if not each.is_settled}
        if not open_lists or not self._merged.file(path).is_new:
            return False
        return any(item.list_path in open_lists for item in self.lists.items_naming(path))

    def stale_entries(self, path: str) -> list[ListEntry]:
        """The entries of the fork's lists that name a file which is gone and is not generated."""
        name, lists = posixpath.basename(path), self.lists
        own = (each for each in lists.own if encode(name) in self.tree.text(each))
        found = {
            item.place: item._replace(text=path)
            for each in own
            for item in lists.listing(each).items
            if item.on and item.is_literal and item.written.endswith(name) and item.names(path)
            # Where its folder is unknown, it may mean another file of that name.
            if item.is_exact or not any(map(item.names, self.tree.paths()))
        }
        return [] if found and self.generated(path) else list(found.values())

    @cached_on_first
    def is_built(self, path: str) -> bool:
        """True unless something shows that ROCm does without it."""
        merged = self._merged
        if configured := self.configured(path):
            return configured.state == "built"
        if language_of(path) == "python":
            return self._is_run(path)
        if merged.upstream_is_ported and path.endswith(HEADERS) and not self.listed(path):
            is_left_out = self.is_left_out(posixpath.dirname(path))
            return not is_left_out and "hip" in self.lists.reaching(path)
        if language_of(path) != "c" or self._is_undecided(path):
            return True
        if self.verdict(path).state == "not built":
            return False
        # A file that the merge brought, or dropped from a list, is more likely forgotten.
        if merged.upstream_is_ported or merged.file(path).is_new or not self.is_passed_over(path):
            return True
        # The fork added its own sources for ROCm, so it takes more than silence to rule one out.
        was_built = self._before and self._before.is_built(path)
        return path.endswith(SOURCES) and bool(self.tree.own_files().get(path) or was_built)

    def _is_run(self, path: str) -> bool:
        """Some chain of imports on HIP leads to it from a file that ROCm runs."""
        pending, seen = [path], {path}
        while pending:
            runs = self._runs(each := pending.pop())
            if runs:
                return True
            users = self._importers(each).items() if runs is None else ()
            pending += (fresh := [user for user, on_hip in users if on_hip and user not in seen])
            seen.update(fresh)
        return False

    def _runs(self, path: str) -> bool | None:
        """None if its importers decide. A module with none is a script, or the users' to import."""
        file = self._merged.file(path)
        if configured := self.configured(path):
            return configured.state == "built"
        # A fork that chooses its tests runs nothing else of upstream's beside the product.
        is_unchosen = bool(self._test_paths) and not file.is_carried
        if TEST.search(path):
            # An entry may have yet to follow a move.
            chosen = (matches(self._test_paths, each) for each in (path, file.paths.base))
            return not is_unchosen or any(chosen)
        if self._merged.upstream_is_ported or path.endswith("conftest.py"):
            return True
        is_aside, guarded = is_unchosen and ASIDE.search(path), self._guarded_modules
        if is_aside or path.startswith(guarded) or (is_unchosen and guarded and file.is_new):
            return None if self._importers(path) else not is_aside
        return True

    @cached_property
    def _test_paths(self) -> tuple[str, ...]:
        files = (each for each in map(self._merged.file, PYTEST_SETTINGS) if each.is_carried)
        chosen = (
            test_paths(f.text.data)
            for f in files
            if test_paths(f.text.data) != test_paths(f.upstream.data)
        )
        return next(chosen, ())

    def is_optional(self, path: str) -> bool:
        """A header that HIP includes only under options, such as `#ifdef WITH_PLUGIN`."""
        found = (text.is_optional(n) for text, n in self._include_lines(path) if text.on_hip(n))
        return next(found, False) and all(found)

    def _include_lines(self, path: str) -> Iterator[tuple[GuardedSource, int]]:
        name = encode(posixpath.basename(path))
        for user in self.tree.c_files_holding(name) if path.endswith(HEADERS) else ():
            text = self.text(user)
            for line, written in text.includes:
                if user != path and names_header(written, path):
                    yield text, line

    def loaded_by(self, path: str, statement: Import) -> set[str]:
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
            for loaded in self.loaded_by(path, each)
        )

    @cached_on_first
    def _importers(self, path: str) -> dict[str, bool]:
        """The files that import a module, each with whether it does so on HIP."""
        stem, found = path.removesuffix(".py").removesuffix("/__init__"), dict[str, bool]()
        for user in self._merged.search(self._version, "python", encode(posixpath.basename(stem))):
            text = self.text(user)
            for each in text.python.imports if not user.startswith(f"{stem}/") else ():
                if path in self.loaded_by(user, each):
                    found[user] = found.get(user, False) or text.side_at(each.offset) != "cuda"
        return found
