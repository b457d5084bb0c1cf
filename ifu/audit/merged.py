"""The merge as the checks see it: each file in four versions, read only when asked for."""

import posixpath
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatchcase
from operator import itemgetter
from typing import Literal

from msgspec.structs import replace

from ifu.audit.file import MergedFile
from ifu.audit.index import Index, WordIndex
from ifu.audit.lookups import PASSED, FileIndex, Keys, indexed, question_of
from ifu.audit.trees import ParentName, TreeName, TreeReader
from ifu.config.settings import Config
from ifu.model.caching import cached_on_first, noted_property
from ifu.model.findings import Hit
from ifu.model.objects import MAX_FILE_BYTES, Entry, is_binary
from ifu.model.reads import note
from ifu.model.value import Value
from ifu.profile.profile import Profile
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import Language, language_of
from ifu.text.search import holds
from ifu.text.words import longest_word

WhyUnread = Literal["missing", "large"]


class Unread(Value, frozen=True, tag=True):
    """Noted when a version of this file is asked for and cannot be read."""

    path: str


@cached_on_first
def _source(profile: Profile, oid: str, data: bytes, language: Language | None) -> GuardedSource:
    """The port audits several trees that differ in few files, so they share what is parsed."""
    return GuardedSource(data, language, profile.guards)


class MergedTree:
    """`marked` are the paths whose open conflicts are reported elsewhere."""

    def __init__(
        self, trees: TreeReader, config: Config, profile: Profile, marked: Collection[str]
    ) -> None:
        self.profile = profile
        self.trees, self.config, self.settings, self.marked = trees, config, config.audit, marked
        self._unread: dict[str, WhyUnread] = {}  # by blob
        self._files: dict[str, MergedFile] = {}
        self._texts: dict[tuple[str, Language | None], GuardedSource] = {}
        self.by_upstream = {c.path: c for c in trees.changes("base", "upstream")}
        self.by_fork = {c.path: c for c in trees.changes("base", "fork")}
        self._from_upstream = {c.path: c for c in trees.changes("upstream", "result")}
        paths = sorted({*self.by_upstream, *self.by_fork, *self._from_upstream})
        # Checks go through `index` and `files_that`, which note what they find.
        self.files = [self.file(path) for path in paths]

    @cached_on_first
    def index(self, keys_of: Callable[..., Keys | bool], *arguments: str | None) -> FileIndex:
        """Of the files that a side or the merge changed. `keys_of` is `@indexed`."""
        return FileIndex(question_of(keys_of, *arguments), self.files)

    def files_that(self, test: Callable[..., bool], *arguments: str | None) -> list[MergedFile]:
        return self.index(test, *arguments)[PASSED]

    @property
    def changed(self) -> list[MergedFile]:
        return self.files_that(_is_changed)

    @property
    def carried(self) -> list[MergedFile]:
        return self.files_that(_is_carried)

    def carried_in(self, language: Language) -> list[MergedFile]:
        return self.files_that(_is_carried, language)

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
        if version == "result":
            note(path)
            if own:
                return own.new
        if change := fork if version == "fork" else upstream if version != "base" else None:
            return change.new
        change = fork or upstream or own
        return change.old if change else self.trees.base_entry(path)

    def has(self, version: TreeName, path: str) -> bool:
        """A file or a folder. Unlike `entry`, the answer outlasts an edit of the file."""
        folder, _, name = path.rpartition("/")
        return name in self.trees.folder(version, folder)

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
            note(Unread(path))
        return self._texts[key]

    def why_unread(self, version: TreeName, path: str) -> WhyUnread | None:
        entry = self.entry(version, path)
        self._text_of(entry, path)
        return self._unread.get(entry.oid) if entry else None

    @cached_on_first
    def renames(self, side: ParentName) -> dict[str, str]:
        """The old path of each file that this side renamed."""
        changes = self.by_fork if side == "fork" else self.by_upstream
        deletes = any(change.new is None for change in changes.values())
        found = self.trees.changes("base", side, renames=True) if deletes else []
        return {c.path: c.old_path for c in found if c.old_path != c.path}

    @noted_property
    def moved_along(self) -> dict[str, str]:
        """The old paths of the fork's own files that went with a folder which upstream moved."""
        gone, new = [f.path for f in self.files_that(_is_lost)], self.files_that(_is_made)
        by_entry = {self.entry("fork", path): path for path in gone}
        by_name = {posixpath.basename(path): path for path in gone}
        found = {
            f.path: by_entry.get(f.entry) or by_name.get(posixpath.basename(f.path)) for f in new
        }
        return {path: old for path, old in found.items() if old}

    def moved_to(self, path: str, side: ParentName = "upstream") -> str | None:
        return self._destinations(side).get(path)

    @cached_on_first
    def _destinations(self, side: ParentName) -> dict[str, str]:
        return {old: new for new, old in self.renames(side).items()}

    @noted_property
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
        yield from self.search_near(version, language, needle)
        for path, text in self._far(language)[longest_word(needle)]:
            note(path)
            if path not in self._from_upstream and holds(text.data, needle):
                yield path

    def search_near(self, version: TreeName, language: Language, needle: bytes) -> Iterator[str]:
        """Among the paths that a side or the merge changed."""
        word = longest_word(needle)
        near = (file.path for file in self.index(_words, version, language)[word])
        return (p for p in near if word == needle or holds(self.text(version, p).data, needle))

    @cached_on_first
    def _far(self, language: Language) -> Index[tuple[str, GuardedSource]]:
        """What neither side changed."""
        listing = self.trees.files("upstream").items()
        near = {*self.by_fork, *self.by_upstream}
        far = {p: e for p, e in listing if p not in near and language_of(p) == language}
        self.trees.prefetch(far.values())
        texts = [(path, self._text_of(entry, path)) for path, entry in far.items()]
        return WordIndex(texts, itemgetter(1))


@indexed
def _words(file: MergedFile, version: TreeName, language: Language) -> Keys | bool:
    return file.language == language and file.at_its_path(version)


@indexed
def _is_changed(file: MergedFile) -> bool:
    return file.is_changed


@indexed
def _is_carried(file: MergedFile, *languages: Language) -> bool:
    return (not languages or file.language in languages) and file.is_carried and bool(file.entry)


@indexed
def _is_lost(file: MergedFile) -> bool:
    """The fork added it, and the result lacks it."""
    return not (file.is_new or file.entry or file.exists_in("base"))


@indexed
def _is_made(file: MergedFile) -> bool:
    """Only the result has it."""
    return file.is_new and file.is_changed and not file.exists_in("upstream")
