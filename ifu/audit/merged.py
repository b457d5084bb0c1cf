"""The merge as the checks see it: each file in four versions, read only when asked for."""

import posixpath
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Literal

from msgspec.structs import replace

from ifu.audit.file import MergedFile
from ifu.audit.index import Index, WordIndex
from ifu.audit.trees import ParentName, TreeName, TreeReader
from ifu.config.settings import Config
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit
from ifu.model.objects import MAX_FILE_BYTES, Entry, is_binary
from ifu.profile.profile import Profile
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language, language_of
from ifu.text.search import holds
from ifu.text.words import longest_word

Unread = Literal["missing", "large"]


@cached_on_first
def _source(profile: Profile, oid: str, data: bytes, language: Language | None) -> GuardedSource:
    """The port audits several trees that differ in few files, so they share what is parsed."""
    return GuardedSource(data, language, profile.guards)


class MergedTree:
    """`marked` are the paths whose open conflicts are reported elsewhere."""

    def __init__(
        self, trees: TreeReader, config: Config, profile: Profile, marked: Container[str]
    ) -> None:
        self.profile = profile
        self.trees, self.config, self.settings, self.marked = trees, config, config.audit, marked
        self.unchecked: set[str] = set()
        self._unread: dict[str, Unread] = {}  # by blob
        self._files: dict[str, MergedFile] = {}
        self._texts: dict[tuple[str, Language | None], GuardedSource] = {}
        self._renames: dict[TreeName, dict[str, str]] = {}
        self._near, self._far = cache(self._index_near), cache(self._index_far)
        self._destinations = cache(self._invert_renames)
        self.by_upstream = {c.path: c for c in trees.changes("base", "upstream")}
        self.by_fork = {c.path: c for c in trees.changes("base", "fork")}
        self._from_upstream = {c.path: c for c in trees.changes("upstream", "result")}
        paths = sorted({*self.by_upstream, *self.by_fork, *self._from_upstream})
        self.files = [self.file(path) for path in paths]
        self.changed = [file for file in self.files if file.is_changed]
        self.carried = [file for file in self.files if file.is_carried and file.entry]

    def likely_reads(self) -> Iterator[Entry | None]:
        """What a partial clone should fetch in one batch."""
        for changes in (self.by_fork, self.by_upstream, self._from_upstream):
            for change in changes.values():
                yield from (change.old, change.new)

    def file(self, path: str) -> MergedFile:
        if path not in self._files:
            self._files[path] = MergedFile(self, path)
        return self._files[path]

    def entry(self, version: TreeName, path: str) -> Entry | None:
        own, fork, upstream = (
            self._from_upstream.get(path),
            self.by_fork.get(path),
            self.by_upstream.get(path),
        )
        if version == "result" and own:
            return own.new
        if change := fork if version == "fork" else upstream if version != "base" else None:
            return change.new
        change = fork or upstream or own
        return change.old if change else self.trees.entry("base", path)

    def text(self, version: TreeName, path: str) -> GuardedSource:
        """Empty for what is absent, binary or unreadable."""
        return self._text_of(self.entry(version, path), path)

    def visible(self, version: TreeName, path: str) -> GuardedSource:
        """Like `text`, but the result shows one arm of each open conflict."""
        return self.file(path).text if version == "result" else self.text(version, path)

    @cached_on_first
    def language(self, path: str) -> Language | None:
        """By its name, or for a script of the fork's that has no suffix, by its first line."""
        entry = change.new if (change := self._from_upstream.get(path)) else None
        if entry and entry.is_file and "." not in posixpath.basename(path):
            return language_of(path, self.trees.read(entry.oid))
        return language_of(path)

    def _text_of(self, entry: Entry | None, path: str) -> GuardedSource:
        language = self.language(path)
        key = (entry.oid if entry and entry.is_file else "", language)
        if key not in self._texts:
            data = self.trees.read(key[0]) if key[0] else b""
            if data and is_binary(data):
                data = b""
            if data is None or len(data) > MAX_FILE_BYTES:
                self._unread[key[0]] = "missing" if data is None else "large"
                data = b""
            self._texts[key] = _source(self.profile, key[0], data, language)
        if key[0] in self._unread:
            self.unchecked.add(path)
        return self._texts[key]

    def why_unread(self, version: TreeName, path: str) -> Unread | None:
        entry = self.entry(version, path)
        self._text_of(entry, path)
        return self._unread.get(entry.oid) if entry else None

    def renames(self, side: ParentName) -> dict[str, str]:
        """The old path of each file that this side renamed."""
        if side not in self._renames:
            changes = self.by_fork if side == "fork" else self.by_upstream
            deletes = any(change.new is None for change in changes.values())
            found = self.trees.changes("base", side, renames=True) if deletes else []
            self._renames[side] = {c.path: c.old_path for c in found if c.old_path != c.path}
        return self._renames[side]

    @cached_property
    def moved_along(self) -> dict[str, str]:
        """The old paths of the fork's own files that went with a folder which upstream moved."""
        gone = [p for p, c in self.by_fork.items() if not c.old and not self.entry("result", p)]
        new = [f for f in self.changed if f.is_new and not self.entry("upstream", f.path)]
        by_entry = {self.entry("fork", path): path for path in gone}
        by_name = {posixpath.basename(path): path for path in gone}
        found = {
            f.path: by_entry.get(f.entry) or by_name.get(posixpath.basename(f.path)) for f in new
        }
        return {path: old for path, old in found.items() if old}

    def moved_to(self, path: str, side: ParentName = "upstream") -> str | None:
        return self._destinations(side).get(path)

    def _invert_renames(self, side: ParentName) -> dict[str, str]:
        return {old: new for new, old in self.renames(side).items()}

    @cached_property
    def upstream_is_ported(self) -> bool:
        """Upstream builds for ROCm itself, so its own files have already met a HIP compiler."""
        top = self.trees.folder("upstream", "")
        names = [*top, *(name for folder in top for name in self.trees.folder("upstream", folder))]
        return any(
            fnmatchcase(n, pattern) for pattern in self.settings.upstream_port for n in names
        )

    def softened(self, file: MergedFile, hit: Hit) -> Hit:
        """Less severe on a line that an upstream with a ROCm build of its own wrote."""
        if not self.upstream_is_ported or hit.line - 1 in file.own_lines:
            return hit
        # Upstream may well leave a new file out of its ROCm build in ways that no list shows.
        is_telling = hit.severity == "error" and not file.is_new
        return replace(hit, severity="warning" if is_telling else "note")

    def search(self, version: TreeName, language: Language, needle: bytes) -> Iterator[str]:
        """The paths in the whole tree that hold these words. The rest is read only if asked for."""
        word = longest_word(needle)
        yield from self.search_near(version, language, needle)
        yield from (path for path, text in self._far(language)[word] if holds(text.data, needle))

    def search_near(self, version: TreeName, language: Language, needle: bytes) -> Iterator[str]:
        """Among the paths that a side or the merge changed."""
        word = longest_word(needle)
        near = self._near(version, language)[word]
        return (path for path, text in near if holds(text.data, needle))

    def _index_near(
        self, version: TreeName, language: Language
    ) -> Index[tuple[str, GuardedSource]]:
        paths = (file.path for file in self.files if file.language == language)
        return _by_word((path, self.text(version, path)) for path in paths)

    def _index_far(self, language: Language) -> Index[tuple[str, GuardedSource]]:
        """What neither side changed is the same in every version."""
        near, listing = {file.path for file in self.files}, self.trees.files("upstream")
        far = {p: e for p, e in listing.items() if p not in near and language_of(p) == language}
        self.trees.prefetch(far.values())
        return _by_word((path, self._text_of(entry, path)) for path, entry in far.items())


def _by_word(texts: Iterator[tuple[str, GuardedSource]]) -> Index[tuple[str, GuardedSource]]:
    return WordIndex(texts, lambda each: each[1])
