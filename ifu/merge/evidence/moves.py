"""The files to which upstream may have moved some code."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

from rapidfuzz.distance import Prefix

from ifu.git.store import Store
from ifu.model.objects import MAX_FILE_BYTES, Change, Entry
from ifu.model.plan import Plan
from ifu.syntax.languages import language_of
from ifu.text.moves import Moves
from ifu.text.words import squeezed_lines

# The nearest ones, by path. Code seldom moves far, and a large merge changes thousands of files.
MOST_FILES = 150
_MOST_PROBES = 24


class DestinationSearch:
    def __init__(self, store: Store, plan: Plan, skip: Callable[[str], bool]) -> None:
        self._store, self._plan, self._skip = store, plan, skip
        self._content = cache(partial(small_file, store))
        self._keys = cache(lambda entry: set(squeezed_lines(self._content(entry))))
        self._near: dict[str, list[Change]] = {}

    def destinations(self, path: str, probes: Sequence[bytes]) -> list[str]:
        """The paths to which upstream added lines with some of these keys, and `path` itself."""
        # Spread over all of them, since the code may have been split.
        sample = set(probes[:: len(probes) // _MOST_PROBES + 1])
        return [*(c.path for c in self._changes_near(path) if self._gained(c, sample)), path]

    @cached_property
    def _by_kind(self) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        for change in self._store.diff(self._plan.base, self._plan.upstream):
            if change.new and change.new.is_file:
                found.setdefault(_kind(change.path), []).append(change)
        return found

    def _changes_near(self, path: str) -> list[Change]:
        if path not in self._near:
            changes = [
                change for change in self._by_kind.get(_kind(path), ()) if change.path != path
            ]
            changes.sort(key=lambda c: (-Prefix.similarity(path, c.path), c.old is not None))
            self._near[path] = [c for c in changes[:MOST_FILES] if not self._skip(c.path)]
            self._store.prefetch_changes(self._near[path])
        return self._near[path]

    def _gained(self, change: Change, probes: set[bytes]) -> bool:
        found = probes & self._keys(change.new)
        old, new = self._content(change.old) if found else b"", self._content(change.new)
        return bool(found and Moves.between(old, new).gained(found))


def small_file(store: Store, entry: Entry | None) -> bytes:
    """A file's content. Empty for anything that is not a file of a size to be searched."""
    data = store.content(entry)
    return data if data and len(data) <= MAX_FILE_BYTES else b""


def _kind(path: str) -> str:
    return language_of(path) or path.rpartition(".")[2]
