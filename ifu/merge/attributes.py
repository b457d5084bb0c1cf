"""What the fork's `merge` attributes ask for. The scratch repository reads no attribute itself."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from ifu.git.merge_tree import merge_drivers
from ifu.git.store import Store
from ifu.model.conflicts import PathConflict
from ifu.model.objects import Change, Entry
from ifu.model.plan import Plan
from ifu.model.sides import Sides
from ifu.text.phrases import some_of

_MOST_NAMED = 10
_NOT_TEXT = "Both sides changed it, and the fork's .gitattributes marks it as not to be merged."
_KEPT = "The fork's `merge=ours` keeps its version, without upstream's changes"
_TAKEN = "As in git, `merge=ours` lets in a change where the fork made none (`withhold` does not)"
_UNUSED = "ifu's rules merged these, and not the fork's `merge={}`, since ifu runs no merge driver"


class _Contested(NamedTuple):
    """A file whose content both sides changed: only there does git ask a merge driver."""

    path: str  # after the merge
    driver: str
    base: Entry | None
    fork: Entry
    upstream: Entry
    upstream_path: str


class MergeAttributes:
    def __init__(
        self, store: Store, plan: Plan, skips: Callable[[str], bool], source: str = ""
    ) -> None:
        """`source` is the commit to read the attributes from, if not the plan's fork."""
        self._store, self._plan = store, plan
        ours, theirs = (store.diff(plan.base, side) for side in (plan.fork, plan.upstream))
        paths = {change.path for change in (*ours, *theirs)}
        drivers = merge_drivers(store, source or plan.fork, paths)
        self._drivers = {path: driver for path, driver in drivers.items() if not skips(path)}
        contested = self._find_contested(ours, theirs) if self._drivers else ()
        self._contested = [file for file in contested if not skips(file.path)]

    @classmethod
    def in_update(
        cls, store: Store, step: Plan, whole: Plan, catch_up: bool, withheld: Callable[[str], bool]
    ) -> "MergeAttributes":
        """For a merge into an IFU branch, which holds `whole`, and so upstream's attributes too."""
        if not catch_up:
            return cls(store, step, withheld, whole.fork)
        attributes = cls(store, step, lambda path: False)
        # The branch is the other side here, and `merge=ours` must drop nobody's edit to it.
        attributes._contested = [
            file
            for file in attributes._contested
            if file.driver != "ours"
            or file.upstream == store.entry(whole.upstream, file.upstream_path)
        ]
        return attributes

    def _find_contested(self, ours: list[Change], theirs: list[Change]) -> Iterator[_Contested]:
        own = self._by_old_path(self._plan.fork, ours, theirs)
        for old_path, change in self._by_old_path(self._plan.upstream, theirs, ours).items():
            base, upstream, mine = change.old, change.new, own.get(old_path)
            if not (mine and mine.new and mine.new.is_file and upstream and upstream.is_file):
                continue
            path = mine.path if change.path == old_path else change.path
            driver = self._drivers.get(path) or self._drivers.get(mine.path)
            if driver and len({base and base.oid, mine.new.oid, upstream.oid}) == 3:
                yield _Contested(path, driver, base, mine.new, upstream, change.path)

    def _by_old_path(self, tip: str, own: list[Change], other: list[Change]) -> dict[str, Change]:
        """One side's changes. Renames are slow to find, and matter only if the other side cares."""
        if not {c.path for c in own if not c.new}.isdisjoint(c.path for c in other):
            own = self._store.diff(self._plan.base, tip, renames=True)
        return {change.old_path: change for change in own}

    def _with(self, *drivers: str) -> list[_Contested]:
        return [file for file in self._contested if file.driver in drivers]

    @property
    def kept(self) -> set[str]:
        """The paths in which `merge=ours` drops upstream's changes."""
        return {name for file in self._with("ours") for name in (file.path, file.upstream_path)}

    def undone(self) -> dict[str, Entry | None]:
        """Edits to upstream's tree, after which git keeps the fork's content in these files."""
        return {
            file.upstream_path: Entry(
                file.upstream.mode,
                # A renamed file must stay like its old self, for git to see the rename.
                (file.base if file.base and self._is_renamed(file) else file.fork).oid,
            )
            for file in self._with("ours", "binary")
        }

    def _is_renamed(self, file: _Contested) -> bool:
        return self._store.entry(self._plan.fork, file.upstream_path) != file.fork

    def conflicts(self) -> list[PathConflict]:
        return [
            PathConflict(
                path, "binary", _NOT_TEXT, Sides(base, fork, new), {path: fork}, {path: new}
            )
            for path, _, base, fork, new, _ in self._with("binary")
        ]

    def ours_notes(self, tree: str) -> tuple[str, ...]:
        """What became of `merge=ours` in the merged tree."""
        store, plan = self._store, self._plan

        def holds(path: str, entry: Entry | None) -> bool:
            merged = store.entry(tree, path)
            return bool(merged and entry and merged.oid == entry.oid)

        kept = [file.path for file in self._with("ours") if holds(file.path, file.fork)]
        taken = [
            path
            for path, old, new, _ in store.diff(plan.base, plan.upstream)
            if self._drivers.get(path) == "ours" and old and old == store.entry(plan.fork, path)
            if holds(path, new)
        ]
        return _notes({_KEPT: kept, _TAKEN: taken})

    def notes(self, tree: str, conflicted: Collection[str]) -> tuple[str, ...]:
        """`ours_notes`, and each driver that could have given another result than ifu's."""
        unused: dict[str, list[str]] = {}
        for file in self._contested:
            # Without a conflict, a union is the plain merge. LFS files are never merged as text.
            is_plain = file.driver == "union" and file.path not in conflicted
            if file.driver not in ("ours", "binary", "lfs") and not is_plain:
                unused.setdefault(_UNUSED.format(file.driver), []).append(file.path)
        return (*self.ours_notes(tree), *_notes(unused))


def _notes(paths_by_text: dict[str, list[str]]) -> tuple[str, ...]:
    listed = ((text, sorted(paths)) for text, paths in paths_by_text.items() if paths)
    return tuple(f"{text}: {some_of(paths, _MOST_NAMED)}." for text, paths in listed)
