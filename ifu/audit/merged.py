"""The merge as the checks see it: each file in four versions, read only when asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Literal, Protocol

from msgspec.structs import replace

from ifu.audit.marks import has_lookalike, new_markers, one_arm
from ifu.audit.model import Hit
from ifu.audit.text import Text, words_of
from ifu.config.settings import Config
from ifu.merge.sides import MAX_FILE_BYTES, Change, Entry, Sides, is_binary
from ifu.syntax.branches import find_chains
from ifu.syntax.languages import Language, language_of

Version = Literal["base", "fork", "upstream", "result"]

DEVICE_CODE = (".cu", ".cuh", ".hip")


class Trees(Protocol):
    """Read-only access to the two parents, their base and the result."""

    def changes(self, old: Version, new: Version, renames: bool = False) -> list[Change]: ...

    def entry(self, version: Version, path: str) -> Entry | None: ...

    def folder(self, version: Version, path: str) -> dict[str, Entry]:
        """What it holds, by name. Empty if it is no folder."""

    def files(self, version: Version) -> dict[str, Entry]:
        """Its cost follows the repository's size, so it is for confirming a hit."""

    def prefetch(self, entries: Iterable[Entry | None]) -> None: ...

    def read(self, oid: str) -> bytes | None: ...

    def earlier_pins(self, version: Version, path: str) -> list[str]:
        """Each commit that a submodule was pinned to in that side's history, newest first."""

    def is_withheld(self, path: str) -> bool: ...

    def unstamped(self, extend_years: bool) -> list[str]:
        """The paths that `ifu headers` would change."""


class File:
    """One path of the result. Its other versions follow either side's rename."""

    def __init__(self, merged: "Merged", path: str) -> None:
        self._merged, self.path, self.language = merged, path, language_of(path)
        self.entry = merged.entry("result", path)

    @cached_property
    def paths(self) -> Sides[str]:
        merged, path = self._merged, self.path
        if merged.entry("base", path) or not self.entry:
            return Sides(path, path, path)
        if merged.entry("fork", path):
            old = merged.renames("fork").get(path, path)
            return Sides(old, path, path if merged.entry("upstream", path) else old)
        old = merged.renames("upstream").get(path, path)
        return Sides(old, old, path)

    @cached_property
    def base(self) -> Text:
        return self._merged.text("base", self.paths.base)

    @cached_property
    def fork(self) -> Text:
        return self._merged.text("fork", self.paths.fork)

    @cached_property
    def upstream(self) -> Text:
        path = self.path if self._merged.entry("upstream", self.path) else self.paths.upstream
        return self._merged.text("upstream", path)

    @cached_property
    def raw(self) -> Text:
        return self._merged.text("result", self.path)

    @cached_property
    def markers(self) -> list[int]:
        if not (self.is_changed and self.is_carried and has_lookalike(self.raw.data)):
            return []
        return new_markers(self.raw, Sides(self.base, self.fork, self.upstream))

    @cached_property
    def text(self) -> Text:
        """The result. Of an open conflict it shows one arm, the fork's if its guards balance."""
        if not self.markers:
            # Nobody has decided yet to keep a file that upstream deleted.
            is_undecided = not self.is_settled and not self.upstream
            return self.raw.with_data(b"") if is_undecided else self.raw
        arms = (one_arm(self.raw, self.markers, sign) for sign in (b"<", b"="))
        if self.language not in ("c", "cmake"):
            return next(arms)
        balanced = (arm for arm in arms if not find_chains(arm.data, self.language).error)
        return next(balanced, self.raw.with_data(b""))

    @property
    def is_changed(self) -> bool:
        """By the merge: it is not the fork's version."""
        return self.entry != self._merged.entry("fork", self.path)

    @property
    def is_new(self) -> bool:
        """By its path. Unlike `fork`, this needs no search for renames."""
        return self._merged.entry("fork", self.path) is None

    @property
    def is_carried(self) -> bool:
        """By the fork: it is not upstream's version."""
        return self.entry != self._merged.entry("upstream", self.path)

    @property
    def is_settled(self) -> bool:
        return self.path not in self._merged.marked and not self.markers

    @cached_property
    def own_lines(self) -> list[int]:
        """Those that upstream's version does not have, whatever their indentation."""
        if not self.is_carried:
            return []
        # An open conflict, or a file that upstream deleted, also holds upstream's old lines.
        known = {
            *self.upstream.lines,
            *(() if self.is_settled and self.upstream else self.base.lines),
        }
        lines = [at for at, line in enumerate(self.text.lines) if line not in known and line]
        if not lines or not self.upstream:
            return lines
        known = set(map(bytes.strip, known))
        return [at for at in lines if self.text.lines[at].strip() not in known]

    @cached_property
    def own(self) -> bytes:
        return b"\n".join(self.text.lines[line] for line in self.own_lines)

    @cached_property
    def own_words(self) -> set[bytes]:
        return words_of(self.own)

    def own_uses(self, word: bytes) -> list[int]:
        """Its offsets in the code of the fork's own lines."""
        own = set(self.own_lines) if word in self.own_words else ()
        return [at for at in self.text.find(word) if self.text.line_at(at) in own] if own else []

    @cached_property
    def adds_guard(self) -> bool:
        """It tests the platform more often than upstream's version does."""
        if not self.is_carried:
            return False
        tests = (sum(map(text.data.count, text.guard_names)) for text in (self.text, self.upstream))
        return next(tests) > next(tests)

    @cached_property
    def arrived(self) -> bytes:
        """The lines that the fork's version has less often. It serves to rule a file out."""
        if self.is_new:
            return self.text.data
        now, before = Counter(self.text.lines), Counter(self.fork.lines)
        fresh = {line for line, times in now.items() - before.items() if times > before[line]}
        return b"\n".join(filter(fresh.__contains__, self.text.lines))


class Merged:
    """`marked` are the paths whose open conflicts are reported elsewhere."""

    def __init__(self, trees: Trees, config: Config, marked: frozenset[str]) -> None:
        self.trees, self.config, self.settings, self.marked = trees, config, config.audit, marked
        self.unchecked: set[str] = set()
        self._files: dict[str, File] = {}
        self._texts: dict[tuple[str, Language | None], Text] = {}
        self._renames: dict[Version, dict[str, str]] = {}
        self._corpus = cache(self._read_corpus)
        self.by_upstream = {c.path: c for c in trees.changes("base", "upstream")}
        self.by_fork = {c.path: c for c in trees.changes("base", "fork")}
        self._from_upstream = {c.path: c for c in trees.changes("upstream", "result")}
        paths = sorted({*self.by_upstream, *self.by_fork, *self._from_upstream})
        self.files = [self.file(path) for path in paths]
        self.changed = [file for file in self.files if file.is_changed]
        self.carried = [file for file in self.files if file.is_carried and file.entry]
        # Neither parent has these as they are, so only these can hold a slip of the merge.
        self.blended = [file for file in self.carried if file.is_changed]

    def likely_reads(self) -> Iterator[Entry | None]:
        """What a partial clone should fetch in one batch."""
        for changes in (self.by_fork, self.by_upstream, self._from_upstream):
            for change in changes.values():
                yield from (change.old, change.new)

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = File(self, path)
        return self._files[path]

    def entry(self, version: Version, path: str) -> Entry | None:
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

    def text(self, version: Version, path: str) -> Text:
        """Empty for what is absent, binary or unreadable."""
        return self._text_of(self.entry(version, path), path)

    def _text_of(self, entry: Entry | None, path: str) -> Text:
        language = language_of(path)
        key = (entry.oid if entry and entry.is_file else "", language)
        if key not in self._texts:
            data = self.trees.read(key[0]) if key[0] else b""
            if data and is_binary(data):
                data = b""
            if data is None or len(data) > MAX_FILE_BYTES:
                self.unchecked.add(path)
                data = b""
            self._texts[key] = Text(data, language, self.config.guards)
        return self._texts[key]

    def renames(self, side: Literal["fork", "upstream"]) -> dict[str, str]:
        """The old path of each file that this side renamed."""
        if side not in self._renames:
            changes = self.by_fork if side == "fork" else self.by_upstream
            deletes = any(change.new is None for change in changes.values())
            found = self.trees.changes("base", side, renames=True) if deletes else []
            self._renames[side] = {c.path: c.old_path for c in found if c.old_path != c.path}
        return self._renames[side]

    def moved_to(self, path: str) -> str | None:
        return next((new for new, old in self.renames("upstream").items() if old == path), None)

    @cached_property
    def upstream_is_ported(self) -> bool:
        """Upstream builds for ROCm itself, so its own files have already met a HIP compiler."""
        top = self.trees.folder("upstream", "")
        names = [*top, *(name for folder in top for name in self.trees.folder("upstream", folder))]
        return any(
            fnmatchcase(n, pattern) for pattern in self.settings.upstream_port for n in names
        )

    @cached_property
    def watched(self) -> list[File]:
        """The changed code that may be new to a HIP compiler or to ROCm's Python."""
        return [
            file
            for file in self.changed
            if file.entry
            and file.language in ("c", "python")
            and (file.is_carried or file.path.endswith(DEVICE_CODE) or not self.upstream_is_ported)
        ]

    def softened(self, file: File, hit: Hit) -> Hit:
        """Less severe on a line that an upstream with a ROCm build of its own wrote."""
        if not self.upstream_is_ported or hit.line - 1 in file.own_lines:
            return hit
        # Upstream may well leave a new file out of its ROCm build in ways that no list shows.
        is_telling = hit.severity == "error" and not file.is_new
        return replace(hit, severity="warning" if is_telling else "note")

    def search(self, version: Version, language: Language, needle: bytes) -> Iterator[str]:
        """The paths in the whole tree that hold these words. The rest is read only if asked for."""
        word = max(words_of(needle), key=len, default=b"")
        for is_near in (True, False):
            for path, text in self._corpus(version, language, is_near):
                if word in text.words and (word == needle or needle in text.data):
                    yield path

    def _read_corpus(
        self, version: Version, language: Language, is_near: bool
    ) -> list[tuple[str, Text]]:
        near = dict.fromkeys(file.path for file in self.files if file.language == language)
        if is_near:
            return [(path, self.text(version, path)) for path in near]
        # What neither side changed is the same in every version.
        if version != "upstream":
            return self._corpus("upstream", language, False)
        listing = self.trees.files(version)
        far = {p: e for p, e in listing.items() if p not in near and language_of(p) == language}
        self.trees.prefetch(far.values())
        return [(path, self._text_of(entry, path)) for path, entry in far.items()]
