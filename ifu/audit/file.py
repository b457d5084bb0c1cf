"""One file in the four versions of a merge."""

from bisect import bisect_right
from collections import Counter
from itertools import compress, count
from typing import TYPE_CHECKING

from ifu.audit.trees import ParentName, TreeName
from ifu.model.caching import cached_on_first, noted_property
from ifu.model.objects import Entry
from ifu.model.reads import note
from ifu.model.sides import SideName, Sides
from ifu.syntax.branches import find_chains
from ifu.syntax.guarded import GuardedSource
from ifu.text.markers import lookalikes, new_markers, one_arm
from ifu.text.search import occurrences
from ifu.text.words import squeezed_lines, words_of

if TYPE_CHECKING:
    from ifu.audit.merged import MergedTree

_DEVICE_CODE = (".cu", ".cuh", ".hip")


class MergedFile:
    """One path of the result. Its other versions follow either side's rename."""

    def __init__(self, merged: "MergedTree", path: str) -> None:
        self.merged, self.path, self.language = merged, path, merged.language(path)
        self._entry, self._in_fork, self._in_upstream = (
            merged.entry(version, path) for version in ("result", "fork", "upstream")
        )
        # By its path. Unlike `fork`, this needs no search for renames.
        self.is_new = self._in_fork is None

    @property
    def entry(self) -> Entry | None:
        note(self.path)
        return self._entry

    @property
    def is_changed(self) -> bool:
        """By the merge."""
        return self.entry != self._in_fork

    @property
    def is_carried(self) -> bool:
        """It differs from upstream's."""
        return self.entry != self._in_upstream

    @property
    def is_blended(self) -> bool:
        """Neither parent has it as it is, so only such a file can hold a slip of the merge."""
        return self.entry not in (None, self._in_fork, self._in_upstream)

    @noted_property
    def paths(self) -> Sides[str]:
        merged, path = self.merged, self.path
        if merged.entry("base", path) or not self.entry:
            return Sides(path, path, path)
        if merged.entry("fork", path):
            old = merged.renames("fork").get(path, path)
            return Sides(old, path, path if merged.entry("upstream", path) else old)
        if not merged.entry("upstream", path):
            return Sides(path, merged.moved_along.get(path, path), path)
        old = merged.renames("upstream").get(path, path)
        return Sides(old, old, path)

    def path_in(self, parent: ParentName) -> str:
        return self.path if self.merged.entry(parent, self.path) else self.paths[SideName(parent)]

    def exists_in(self, version: TreeName) -> bool:
        return self.merged.entry(version, self.path) is not None

    def at_its_path(self, version: TreeName) -> GuardedSource:
        """What that version has under this name, whatever was renamed."""
        return self.merged.text(version, self.path)

    @noted_property
    def base(self) -> GuardedSource:
        return self.merged.text("base", self.paths.base)

    @noted_property
    def fork(self) -> GuardedSource:
        return self.merged.text("fork", self.paths.fork)

    @noted_property
    def upstream(self) -> GuardedSource:
        return self.merged.text("upstream", self.path_in("upstream"))

    def version_in(self, parent: ParentName) -> GuardedSource:
        return self.fork if parent == "fork" else self.upstream

    @noted_property
    def raw(self) -> GuardedSource:
        return self.merged.text("result", self.path)

    @noted_property
    def markers(self) -> list[int]:
        if not (self.is_changed and self.is_carried and any(lookalikes(self.raw.data))):
            return []
        parents = Sides(self.base.data, self.fork.data, self.upstream.data)
        is_program = self.language in ("c", "python", "cmake")
        return new_markers(self.raw.data, parents, self.raw.code if is_program else b"")

    @noted_property
    def text(self) -> GuardedSource:
        """The result. Of an open conflict it shows one arm, the fork's if its guards balance."""
        if not self.markers:
            # Nobody has decided yet to keep a file that upstream deleted.
            is_undecided = not self.is_settled and not self.upstream
            return self.raw.with_data(b"") if is_undecided else self.raw
        arms = (_arm(self.raw, tuple(self.markers), sign) for sign in (b"<", b"="))
        if self.language not in ("c", "cmake"):
            return next(arms)
        balanced = (arm for arm in arms if not find_chains(arm.data, self.language).error)
        return next(balanced, self.raw.with_data(b""))

    @property
    def is_watched(self) -> bool:
        """Changed code that may be new to a HIP compiler or to ROCm's Python."""
        if not (self.is_changed and self.entry and self.language in ("c", "python")):
            return False
        is_device_code = self.path.endswith(_DEVICE_CODE)
        return self.is_carried or is_device_code or not self.merged.upstream_is_ported

    @property
    def is_settled(self) -> bool:
        return not self.is_marked and not self.markers

    @property
    def is_marked(self) -> bool:
        """It has an open conflict that is reported elsewhere."""
        note(self.path)
        return self.path in self.merged.marked

    def is_new_line(self, line: int) -> bool:
        """The fork did not have it at this place."""
        return any(e.new_start <= line < e.new_end for e in self.fork.edits_to(self.text))

    def is_in_hunk(self, line: int) -> bool:
        """Between the markers of an open conflict."""
        above = self.markers[: bisect_right(self.markers, line)]
        return bool(above) and not self.raw.lines[above[-1]].startswith(b">")

    @noted_property
    def own_lines(self) -> list[int]:
        """The lines that upstream's version does not have, whatever their indentation."""
        if not self.is_carried:
            return []
        # An open conflict, or a file that upstream deleted, also holds upstream's old lines.
        if not self.upstream:
            known = set(self.base.lines)
            return [at for at, line in enumerate(self.text.lines) if line and line not in known]
        inherited = [self.upstream] if self.is_settled else [self.upstream, self.base]
        return _lines_beyond(self.text, *inherited)

    @noted_property
    def own_line_set(self) -> set[int]:
        return set(self.own_lines)

    @noted_property
    def own(self) -> bytes:
        return b"\n".join(self.text.lines[line] for line in self.own_lines)

    @noted_property
    def own_words(self) -> set[bytes]:
        return _words(self.text, self.own)

    def own_uses(self, word: bytes) -> list[int]:
        """The word's offsets in the code of the fork's own lines."""
        own = self.own_line_set if word in self.own_words else ()
        return [at for at in self.text.find(word) if self.text.line_at(at) in own] if own else []

    @noted_property
    def adds_guard(self) -> bool:
        """Whether the file tests the platform more often than upstream's version does."""
        if not self.is_carried or not self.text.has_guard:
            return False
        tests = (
            sum(occurrences(text.data, name) for name in text.guard_names)
            for text in (self.text, self.upstream)
        )
        return next(tests) > next(tests)

    @noted_property
    def arrived(self) -> bytes:
        """The lines that the fork's version has less often. It serves to rule a file out."""
        return self.text.data if self.is_new else _arrived(self.text, self.fork)

    @property
    def arrived_keys(self) -> set[bytes]:
        """The same lines, squeezed."""
        return _keys(self.text, self.arrived)


# The port audits several trees. What is kept with a text serves them all.


@cached_on_first
def _arm(raw: GuardedSource, markers: tuple[int, ...], sign: bytes) -> GuardedSource:
    return raw.with_data(one_arm(raw.data, list(markers), sign))


@cached_on_first
def _lines_beyond(text: GuardedSource, *others: GuardedSource) -> list[int]:
    lines = list(map(bytes.strip, text.lines))
    own = set(lines).difference([b""], *(each.bare_lines() for each in others))
    return list(compress(count(), map(own.__contains__, lines)))


@cached_on_first
def _arrived(text: GuardedSource, fork: GuardedSource) -> bytes:
    lines = text.data.split(b"\n")
    now, before = Counter(lines), Counter(fork.data.split(b"\n"))
    fresh = {line for line, times in now.items() - before.items() if times > before[line]}
    return b"\n".join(filter(fresh.__contains__, lines))


@cached_on_first
def _keys(text: GuardedSource, part: bytes) -> set[bytes]:
    return set(squeezed_lines(part))


@cached_on_first
def _words(text: GuardedSource, part: bytes) -> set[bytes]:
    return words_of(part)
