"""The files to which upstream may have moved some code."""

from collections.abc import Callable, Sequence

from ifu.git.store import Store
from ifu.merge.plan import Plan
from ifu.merge.sides import MAX_FILE_BYTES, Change
from ifu.syntax.languages import language_of
from ifu.syntax.source import split_lines

# The nearest ones, by path. Code seldom moves far, and a large merge changes thousands of files.
MOST_FILES = 150


class Moves:
    def __init__(self, store: Store, plan: Plan, skip: Callable[[str], bool]) -> None:
        self._store, self._plan, self._skip = store, plan, skip
        self._near: dict[str, list[Change]] = {}
        self._added: dict[str, set[bytes]] = {}

    def destinations(self, path: str, probes: Sequence[bytes]) -> list[str]:
        """The paths to which upstream added some of these stripped lines, and `path` itself."""
        wanted = set(probes)
        found = [c.path for c in self._changes_near(path) if wanted & self._added_lines(c)]
        return [*found, path]

    def _changes_near(self, path: str) -> list[Change]:
        if path not in self._near:
            changes = [
                change
                for change in self._store.diff(self._plan.base, self._plan.upstream)
                if change.new and change.new.is_file and change.path != path
                if _kind(change.path) == _kind(path)
            ]
            changes.sort(key=lambda c: (-_shared_start(path, c.path), c.old is not None))
            self._near[path] = [c for c in changes[:MOST_FILES] if not self._skip(c.path)]
            self._store.prefetch(entry for c in self._near[path] for entry in (c.old, c.new))
        return self._near[path]

    def _added_lines(self, change: Change) -> set[bytes]:
        if change.path not in self._added:
            old, new = (self._store.read(e.oid) if e and e.is_file else None for e in change[1:3])
            too_large = max(len(old or b""), len(new or b"")) > MAX_FILE_BYTES
            lines = (
                set() if too_large else set(split_lines(new or b"")) - set(split_lines(old or b""))
            )
            self._added[change.path] = {line.strip() for line in lines}
        return self._added[change.path]


def _shared_start(one: str, other: str) -> int:
    from rapidfuzz.distance import Prefix

    return Prefix.similarity(one, other)


def _kind(path: str) -> str:
    return language_of(path) or path.rpartition(".")[2]
