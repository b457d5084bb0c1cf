"""How people settled conflicts before: read from the commits themselves, so nothing is trained."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from ifu.git.store import Store
from ifu.history.records import read_records
from ifu.history.reviews import is_unsigned
from ifu.merge.evidence.versions import Versions
from ifu.merge.evidence.work import PeoplesWork, is_revert
from ifu.model.objects import MAX_FILE_BYTES, Commit, Entry
from ifu.model.plan import Plan
from ifu.model.sides import Sides
from ifu.resolve.answered import marked_items, read_answers
from ifu.resolve.history import Resolution
from ifu.text.align import LineOrHunk, answers_in, as_hunk, is_clean, items_of
from ifu.text.diff3 import merge3
from ifu.text.markers import holds_markers

MOST_MERGES = 30
MOST_PER_PATH = 4


class PastMerge(NamedTuple):
    commit: str
    sides: Sides[str]


class PastResolutions:
    def __init__(self, store: Store, plan: Plan, versions: Versions, paths: Sequence[str]) -> None:
        self._store, self._versions, self._paths = store, versions, paths
        self._plan, self._edited_too = plan, cache(self._find_edit)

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
        for merge, entries in self._three_way.get(path, ()):
            items, result = self._hunks(merge, entries), self._finished(path, merge)[1]
            if result and not is_clean(items):
                answers = answers_in(items, result)
                found += (
                    Resolution(merge, *pair) for pair in answers if not holds_markers(pair[1])
                )
        return found

    def _hunks(self, merge: str, entries: Sequence[Entry | None]) -> list[LineOrHunk]:
        """The file as it was put before people. They never saw what ifu settled."""
        *sides, result = (self._store.read(e.oid) if e and e.is_file else b"" for e in entries)
        if self._is_ifus(merge):
            return marked_items(result or b"")
        texts = [text for text in sides if text is not None and len(text) <= MAX_FILE_BYTES]
        return items_of(merge3(Sides(*texts))) if len(texts) == 3 else []

    def _is_ifus(self, merge: str) -> bool:
        return bool(read_records(self._store.message(merge)))

    def _finished(self, path: str, merge: str) -> tuple[str, bytes]:
        """The first version without markers, from the merge on, and its commit."""
        merged = self._store.file(merge, path) or b""
        for commit in self._since(merge, path) if holds_markers(merged) else ():
            data = self._store.file(commit.sha, path)
            if not holds_markers(data or b"") and is_unsigned(
                self._store, commit.sha, self._plan.fork
            ):
                break
            if data and not holds_markers(data):
                # If that commit found no markers, an update had removed them.
                had_markers = holds_markers(self._store.file(commit.parents[0], path) or b"")
                if had_markers and not is_revert(self._store, commit, merge):
                    return commit.sha, data
                break
        return merge, merged

    def _since(self, merge: str, path: str) -> list[Commit]:
        """The fork's later commits that changed the path, merges aside. Oldest first."""
        later = takewhile(lambda commit: commit.sha != merge, self._versions.fork_commits)
        return [c for c in later if c.parents and any(e.path == path for e in c.changes)][::-1]

    def confirmed(self, path: str, merge: str) -> list[Resolution]:
        """Of that merge's answers, those that are certain, are a person's, and still stand."""
        finished, result = self._finished(path, merge)
        if self._is_ifus(merge):
            by_commit = list(
                PeoplesWork(self._store, merge, finished, self._plan.fork).answers(path)
            )
        else:
            by_commit = [self._by_hand(path, merge, finished, result)]
        upstream = dict(self._merges)[merge].upstream
        if self._plan.chosen_base and not self._store.is_ancestor(upstream, self._plan.base):
            doubt = "That merge has been undone since."
            return [each._replace(doubt=doubt) for answers in by_commit for each in answers]
        return [each for answers in by_commit for each in self._standing(path, finished, answers)]

    def _by_hand(self, path: str, merge: str, finished: str, result: bytes) -> list[Resolution]:
        items = self._hunks(merge, dict(self._three_way[path])[merge])
        texts = read_answers(items, marked_items(result)).answers.items()
        answers = [Resolution(merge, as_hunk([items[at]]), text, items, at) for at, text in texts]
        other = answers and self._edited_too(merge, finished)
        return [answer.in_part(finished, other) for answer in answers] if other else answers

    def _standing(self, path: str, finished: str, answers: list[Resolution]) -> list[Resolution]:
        """Without those that a later commit of the fork's took out. Another merge may."""
        for commit in self._since(finished, path):
            if not answers:
                break
            files = (self._store.file(sha, path) or b"" for sha in (commit.parents[0], commit.sha))
            old, new = (read_answers(answers[0].items, marked_items(f)).answers for f in files)
            answers = [
                a for a in answers if old.get(a.place) != a.text or new.get(a.place) == a.text
            ]
        return answers

    def _find_edit(self, merge: str, finished: str) -> str:
        """A path in which a merge by hand has an edit that is no conflict's answer."""
        store, sides = self._store, dict(self._merges)[merge]
        changes = (*store.diff(sides.fork, finished), *store.diff(sides.upstream, finished))
        for path in sorted({change.path for change in changes}):
            entries = [store.entry(commit, path) for commit in (*sides, finished)]
            base, fork, upstream, result = entries
            if (base, result) in ((fork, upstream), (upstream, fork)):
                continue
            later = marked_items(store.file(finished, path) or b"")
            if read_answers(self._hunks(merge, entries), later).strays:
                return path
        return ""
