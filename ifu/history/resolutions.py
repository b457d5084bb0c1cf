"""How people settled conflicts before: read from the commits themselves, so nothing is trained."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ifu.git.store import Store
from ifu.history.versions import Versions
from ifu.merge.align import answers_in
from ifu.merge.context import Resolution
from ifu.merge.diff3 import merge3
from ifu.merge.model import Segments
from ifu.merge.sides import Sides
from ifu.merge.verify import holds_markers
from ifu.objects import MAX_FILE_BYTES, Entry

MOST_MERGES = 30
MOST_PER_PATH = 4


class PastMerge(NamedTuple):
    commit: str
    sides: Sides[str]


class PastResolutions:
    def __init__(self, store: Store, versions: Versions, paths: Sequence[str]) -> None:
        self._store, self._versions, self._paths = store, versions, paths

    @cached_property
    def _merges(self) -> list[PastMerge]:
        """Newest first. A parent that is not one of the fork's own commits is upstream's."""
        found: list[PastMerge] = []
        # For each of the fork's commits: the last upstream commit that came in, and when.
        holds: dict[str, tuple[int, str]] = {}
        for age, commit in enumerate(reversed(self._versions.fork_commits)):
            own = [parent for parent in commit.parents if parent in holds]
            other = [parent for parent in commit.parents if parent not in holds]
            if len(own) == len(other) == 1:
                found.append(PastMerge(commit.sha, Sides(holds[own[0]][1], own[0], other[0])))
                holds[commit.sha] = (age, other[0])
            elif own:
                holds[commit.sha] = max(holds[parent] for parent in own)
            else:
                holds[commit.sha] = (-1, other[-1] if other else commit.sha)
        return found[::-1][:MOST_MERGES]

    @cached_property
    def _three_way(self) -> dict[str, list[tuple[str, list[Entry | None]]]]:
        """For each path: the merges in which both sides had changed it, and its four versions."""
        found: dict[str, list[tuple[str, list[Entry | None]]]] = {}
        for path in self._paths:
            merges = found[path] = []
            for commit, sides in self._merges:
                entries = [self._store.entry(sha, path) for sha in sides]
                if len(set(entries)) == 3 and all(entries[1:]):
                    merges.append((commit, [*entries, self._store.entry(commit, path)]))
                if len(merges) == MOST_PER_PATH:
                    break
        self._store.prefetch(e for merges in found.values() for _, four in merges for e in four)
        return found

    @property
    def paths(self) -> list[str]:
        """Those that both sides had changed in some earlier merge."""
        return [path for path, merges in self._three_way.items() if merges]

    def of(self, path: str) -> list[Resolution]:
        found: list[Resolution] = []
        for commit, entries in self._three_way.get(path, ()):
            *sides, result = (self._store.read(e.oid) if e and e.is_file else b"" for e in entries)
            texts = [text for text in sides if text is not None and len(text) <= MAX_FILE_BYTES]
            if result and len(texts) == 3:
                if holds_markers(result):
                    result = self._mended(path, commit) or result
                found += resolutions_in(commit, merge3(Sides(*texts)), result)
        return found

    def _mended(self, path: str, merge: str) -> bytes | None:
        """The first version without markers after a merge that was committed with them."""
        later = takewhile(lambda commit: commit.sha != merge, self._versions.fork_commits)
        entries = [c.new for commit in later for c in commit.changes if c.path == path and c.new]
        versions = (self._store.read(entry.oid) for entry in reversed(entries))
        return next((data for data in versions if data and not holds_markers(data)), None)


def resolutions_in(commit: str, segments: Segments, result: bytes) -> Iterator[Resolution]:
    if any(not isinstance(part, bytes) for part in segments):
        for hunk, text in answers_in(segments, result):
            if not holds_markers(text):
                yield Resolution(commit, hunk, text)
