"""Which commits of one side are behind a path, some of its lines, or a name in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import compress
from operator import and_
from typing import NamedTuple

from ifu.git.log import changes_since, walk
from ifu.git.store import Store
from ifu.model.objects import MAX_FILE_BYTES, Commit, Entry
from ifu.text.diff import Edit, edits_by_line
from ifu.text.search import occurrences

Spans = Sequence[range | None]  # None once the lines did not exist yet
# Questions come path by path. Keeping every past version of every path would fill the memory.
_KEPT_VERSIONS = 256


class _CommitChange(NamedTuple):
    commit: Commit
    old: Entry | None
    new: Entry | None


class PathHistory:
    """The commits in `base..tip` that touch some paths. One walk serves every question.

    `former` gives the name that a renamed path has in `base`. Lines count from 0.
    """

    def __init__(
        self,
        store: Store,
        base: str,
        tip: str,
        paths: Iterable[str],
        former: Mapping[str, str] | None = None,
    ) -> None:
        self._store, self._base, self._tip = store, base, tip
        self._read = lru_cache(_KEPT_VERSIONS)(partial(store.read, keep=False))
        self._commits, self._steps = cache(self._walk), cache(self._find_steps)
        self._names = {p: dict.fromkeys((p, (former or {}).get(p, p))) for p in paths}

    def _walk(self) -> list[Commit]:
        names = {name for names in self._names.values() for name in names}
        if not names:
            return []
        arguments = ("--date-order", f"{self._base}..{self._tip}")
        return walk(self._store, *arguments, changes=True, paths=names)

    @cached_property
    def _merges(self) -> list[Commit]:
        return [commit for commit in self._commits() if len(commit.parents) > 1]

    def load(self) -> None:
        """Walk now, so that forked workers share the walk."""
        self._steps()

    def _find_steps(self) -> dict[str, list[_CommitChange]]:
        paths_of: dict[str, list[str]] = {}
        for path, names in self._names.items():
            for name in names:
                paths_of.setdefault(name, []).append(path)
        steps: dict[str, list[_CommitChange]] = {path: [] for path in self._names}
        for commit in self._commits():
            for change in commit.changes:
                for path in paths_of.get(change.path, ()):
                    old, new = change.old, change.new
                    # A rename is a deletion and an addition in one commit.
                    if steps[path] and steps[path][-1].commit.sha == commit.sha:
                        other = steps[path].pop()
                        old, new = old or other.old, new or other.new
                    steps[path].append(_CommitChange(commit._replace(changes=()), old, new))
        return steps

    @cached_property
    def _fetched_steps(self) -> dict[str, list[_CommitChange]]:
        every = (step for steps in self._steps().values() for step in steps)
        self._store.prefetch(entry for step in every for entry in (step.old, step.new))
        return self._steps()

    def _content(self, entry: Entry | None) -> bytes | None:
        """None if it cannot be had, or is too large to compare."""
        if entry is None or not entry.is_file:
            return b""
        data = self._read(entry.oid)
        return data if data is not None and len(data) <= MAX_FILE_BYTES else None

    def _resolutions(self, path: str) -> Iterator[tuple[Commit, bytes, list[bytes]]]:
        """Merges that left the file unlike each parent's: the merge, its file, and theirs.

        A fork writes much of its code while it resolves conflicts, in no plain commit.
        """

        def entry(sha: str) -> Entry | None:
            found = (self._store.entry(sha, name) for name in self._names.get(path, ()))
            return next(filter(None, found), None)

        for merge in self._merges:
            merged, *parents = entries = [entry(sha) for sha in (merge.sha, *merge.parents)]
            files = (each for each in entries if each and each.is_file)
            # Fetching these one by one in a partial clone would cost more than it tells.
            if merged not in parents and all(self._store.has(e.oid) for e in files):
                texts = [self._content(each) or b"" for each in entries]
                yield merge, texts[0], texts[1:]

    def touching(self, path: str) -> list[Commit]:
        """Newest first."""
        plain = [step.commit for step in self._steps().get(path, ())]
        return plain or [merge for merge, _, _ in self._resolutions(path)]

    def changing(self, path: str, needle: bytes) -> Iterator[Commit]:
        """The commits that change how often `needle` occurs, like `git log -S`. Newest first."""
        is_found = False
        for step in self._fetched_steps.get(path, ()):
            old, new = self._content(step.old), self._content(step.new)
            if old is None or new is None:
                continue
            if occurrences(old, needle) != occurrences(new, needle):
                is_found = True
                yield step.commit
        for merge, merged, parents in () if is_found else self._resolutions(path):
            before = (occurrences(parent, needle) for parent in parents)
            if occurrences(merged, needle) not in before:
                yield merge

    def behind(
        self, path: str, spans: Sequence[range], text: bytes | None = None
    ) -> list[list[Commit]]:
        """For each span, those that changed its lines, like `git log -L`. Newest first.

        The spans are lines of `text`, which is any version of the file; by default the tip's.
        """
        found: list[list[Commit]] = [[] for _ in spans]
        steps = self._fetched_steps.get(path, ())
        if text is None:
            text = self._store.file(self._tip, path) or b""
        known: dict[bytes, Spans] = {text: spans}

        def spans_in(version: bytes) -> Spans:
            # After a merge, a commit's file is not what the commit before it left.
            if version not in known:
                known[version] = _trace(spans, edits_by_line(version, text))[0]
            return known[version]

        for step in steps:
            old, new = self._content(step.old), self._content(step.new)
            if old is not None and new is not None and any(here := spans_in(new)):
                known[old], changed = _trace(here, edits_by_line(old, new))
                for commits in compress(found, changed):
                    commits.append(step.commit)
        for merge, merged, parents in () if all(found) else self._resolutions(path):
            here = spans_in(merged)
            # A merge wrote the lines that it has from none of its parents.
            written = [
                bool(span) and not commits for span, commits in zip(here, found, strict=True)
            ]
            for old in parents:
                if any(written):
                    changed = _trace(here, edits_by_line(old, merged))[1]
                    written = list(map(and_, written, changed))
            for commits in compress(found, written):
                commits.append(merge)
            if all(found):
                break
        return found


class UpstreamHistory(PathHistory):
    """Upstream's history of some paths. It shares the merge's own walk, if that is one line."""

    def _walk(self) -> list[Commit]:
        commits = changes_since(self._store, self._base, self._tip)
        # Only a walk by path leaves out a branch whose edits a merge threw away.
        return super()._walk() if any(len(each.parents) > 1 for each in commits) else commits


def _trace(spans: Spans, changes: list[Edit]) -> tuple[Spans, list[bool]]:
    """Where each span of the new file was in the old one, and whether an edit reached into it."""
    starts, ends = [edit.new_start for edit in changes], [edit.new_end for edit in changes]

    def old_line(line: int, edits_before: int) -> int:
        last = changes[edits_before - 1] if edits_before else Edit(0, 0, 0, 0)
        return line + last.end - last.new_end

    earlier: list[range | None] = []
    changed = []
    for span in spans:
        if not span:
            earlier.append(None)
            changed.append(False)
            continue
        first, after = bisect_right(ends, span.start), bisect_left(starts, span.stop)
        start, stop = old_line(span.start, first), old_line(span.stop, after)
        if first < after:
            if starts[first] <= span.start:
                start = changes[first].start
            if ends[after - 1] >= span.stop:
                stop = changes[after - 1].end
        earlier.append(range(start, stop) or None)
        changed.append(first < after)
    return earlier, changed
