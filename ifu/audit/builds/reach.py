"""Which files of a merge ROCm builds or runs: the profile's answer for C, and Python's imports."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from ifu.audit.file import MergedFile
from ifu.audit.lookups import Keys, indexed
from ifu.audit.merged import MergedTree
from ifu.audit.python.modules import modules_of
from ifu.audit.trees import TreeName
from ifu.config.paths import matches
from ifu.model.caching import cached_on_first, noted_property
from ifu.model.reads import Outcome, note, with_reads
from ifu.model.value import encode
from ifu.profile.builds.listing import SOURCES, ListEntry
from ifu.profile.builds.pytest_paths import PYTEST_SETTINGS, TEST, test_paths
from ifu.profile.builds.tree import FileGroup, is_in
from ifu.profile.builds.verdicts import Builds
from ifu.syntax.c.api import HEADERS
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import language_of
from ifu.text.paths import folders_above, names_header
from ifu.text.search import holds
from ifu.text.words import longest_word

ASIDE = re.compile(r"(?:^|/)(?:test|example|benchmark|tool|doc)s?(?:/|$)")


@indexed
def _is_own(file: MergedFile, group: FileGroup) -> bool:
    return is_in(group, file.path) and file.is_carried and bool(file.entry)


@indexed
def _own_c_text(file: MergedFile, version: TreeName) -> Keys | bool:
    return _is_own(file, "c") and file.merged.visible(version, file.path)


@indexed
def _is_changed_list(file: MergedFile) -> bool:
    return is_in("lists", file.path) and file.is_changed


@indexed
def _guarded_modules(file: MergedFile, version: TreeName) -> Keys:
    """The modules, and the folders of the packages, that the fork imports in a CUDA arm."""
    merged, path = file.merged, file.path
    if path not in merged.by_fork or language_of(path) != "python":
        return set()
    text = merged.visible(version, path)
    return {
        encode(loaded.removesuffix("__init__.py"))
        for each in (text.python.imports if text.has_guard else ())
        if text.side_at(each.offset) == "cuda"
        for loaded in modules_of(merged, version).loaded_by(path, each)
    }


class _AuditedVersion:
    """One version of a merge, as the profile's builds read it."""

    def __init__(self, merged: MergedTree, version: Literal["fork", "result"]) -> None:
        self._merged, self._version = merged, version

    def text(self, path: str) -> bytes:
        return self._merged.visible(self._version, path).data

    def has(self, path: str) -> bool:
        return self._merged.has(self._version, path)

    def names_in(self, folder: str) -> Iterable[str]:
        return self._merged.trees.folder(self._version, folder)

    def paths(self) -> Iterable[str]:
        return self._merged.trees.paths(self._version)

    @cached_on_first
    def own_files(self, group: FileGroup = "all") -> Mapping[str, bool]:
        files = self._merged.files_that(_is_own, group)
        return {f.path: not (f.exists_in("upstream") or f.exists_in("base")) for f in files}

    def own_c_holding(self, text: bytes) -> Iterable[str]:
        files = self._merged.index(_own_c_text, self._version)[longest_word(text)]
        return (file.path for file in files if holds(self.text(file.path), text))

    def c_files_holding(self, text: bytes) -> Iterable[str]:
        """An upstream that builds for ROCm answers for its own headers."""
        is_moot = self._merged.upstream_is_ported
        return () if is_moot else self._merged.search(self._version, "c", text)


class Reach(Builds):
    def __init__(
        self,
        merged: MergedTree,
        version: Literal["fork", "result"],
        before: "Reach | None" = None,
    ) -> None:
        profile = merged.profile
        super().__init__(_AuditedVersion(merged, version), profile.guards, profile.overrides.builds)
        self._merged, self._version, self._modules = merged, version, modules_of(merged, version)
        self._before = before

    def text(self, path: str) -> GuardedSource:
        return self._merged.visible(self._version, path)

    def is_built(self, path: str) -> bool:
        """True unless something shows that ROCm does without it."""
        return bool(self.answer("built", path))

    def is_listed(self, path: str) -> bool | None:
        """Whether the lists give it to ROCm. None if they do not name it, or have yet to."""
        return self.answer("listed", path)

    @cached_on_first
    def answer(self, question: str, path: str) -> bool | None:
        """Most checks ask these, and few edits of a build list change an answer."""
        find = self._is_built if question == "built" else self._is_listed
        answer, reads = with_reads(find, path)
        note(Outcome([reads] if reads else [], (self._version, question, path), answer))
        return answer

    def _is_listed(self, path: str) -> bool | None:
        found = self.listed(path)
        return None if not found or self._is_undecided(path) else found.state == "built"

    def is_spelt_out(self, path: str) -> bool:
        """A list above it, or one that the merge changed, holds its name. This takes no parsing."""
        name = encode(posixpath.basename(path))
        changed = (file.path for file in self._merged.files_that(_is_changed_list))
        lists = [*self.lists.for_path(path), *changed] if path.endswith(SOURCES) else []
        return any(holds(self.tree.text(each), name) for each in lists)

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

    def _is_built(self, path: str) -> bool:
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
        return path.endswith(SOURCES) and bool(self.tree.own_files("c").get(path) or was_built)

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
        is_aside = is_unchosen and ASIDE.search(path)
        guarded = self._merged.index(_guarded_modules, self._version)
        places = (path, *(posixpath.join(each, "") for each in folders_above(path)))
        if (
            is_aside
            or guarded.among(map(encode, places))
            or (is_unchosen and file.is_new and guarded)
        ):
            return None if self._importers(path) else not is_aside
        return True

    @noted_property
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

    @cached_on_first
    def _importers(self, path: str) -> dict[str, bool]:
        """The files that import a module, each with whether it does so on HIP."""
        stem, found = path.removesuffix(".py").removesuffix("/__init__"), dict[str, bool]()
        for user in self._merged.search(self._version, "python", encode(posixpath.basename(stem))):
            text = self.text(user)
            for each in text.python.imports if not user.startswith(f"{stem}/") else ():
                if path in self._modules.loaded_by(user, each):
                    found[user] = found.get(user, False) or text.side_at(each.offset) != "cuda"
        return found
