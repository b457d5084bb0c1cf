"""Both sides' own commits, and the versions of the conflicted files in them."""

from collections.abc import Sequence
from functools import cached_property

from ifu.git.log import changes_since, only_in, walk
from ifu.git.store import Store
from ifu.model.objects import MAX_FILE_BYTES, Commit, Entry
from ifu.model.plan import Plan
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.resolve.history import FileVersion, PathStep

# Older commits of the fork's say little about today's conflicts.
FORK_COMMITS = 200
OLDER_COMMITS = 3000


class Versions:
    """One walk of each side serves every path."""

    def __init__(self, store: Store, plan: Plan, paths: Sequence[str]) -> None:
        self._store, self._plan, self._paths = store, plan, paths

    @cached_property
    def fork_commits(self) -> list[Commit]:
        """Newest first, with those that touch none of the paths."""
        ours = _recent(only_in(self._store, self._plan.fork, self._plan.upstream))
        plain = [commit.sha for commit in ours if len(commit.parents) < 2]
        listed = walk(self._store, changes=True, paths=self._paths, commits=plain) if plain else []
        changed = {commit.sha: commit for commit in listed}
        return [changed.get(commit.sha, commit) for commit in ours]

    @cached_property
    def _entries(self) -> dict[tuple[str, SideName], dict[Entry, str]]:
        """For each path and side: each version, newest first, and the commit that made it."""
        found: dict[tuple[str, SideName], dict[Entry, str]] = {}
        paths = set(self._paths)
        theirs = changes_since(self._store, self._plan.base, self._plan.upstream)
        for side, commits in zip(SIDE_NAMES, (self.fork_commits, theirs), strict=True):
            for commit in commits:
                for change in commit.changes:
                    if change.new and change.path in paths:
                        found.setdefault((change.path, side), {})[change.new] = commit.sha
        self._store.prefetch(entry for known in found.values() for entry in known)
        return found

    def before_base(self, paths: Sequence[str]) -> dict[str, dict[Entry, str]]:
        base = self._plan.base
        span = ("--first-parent", "--ignore-missing", base, f"^{base}~{OLDER_COMMITS}")
        found: dict[str, dict[Entry, str]] = {path: {} for path in paths}
        for commit in walk(self._store, *span, changes=True, paths=paths):
            for change in commit.changes:
                if change.new and change.path in found:
                    found[change.path][change.new] = commit.sha
        return found

    def of(self, path: str, side: SideName) -> list[FileVersion]:
        known = self._entries.get((path, side), {})
        files = (entry for entry in known if entry.is_file)
        read = ((known[entry], self._store.read(entry.oid, keep=False)) for entry in files)
        return [
            FileVersion(sha, data) for sha, data in read if data and len(data) <= MAX_FILE_BYTES
        ]

    def steps(self, path: str, side: SideName) -> list[PathStep]:
        """A walk of its own, so ask only about a result that is about to be applied."""
        store, plan = self._store, self._plan
        tip = plan.commits[side]
        path = self._name_at(tip, path)
        shared = plan.upstream if side == "fork" else plan.base
        # `--parents` gives each commit the nearest ancestors that are listed too.
        commits = walk(store, "--topo-order", "--parents", tip, f"^{shared}", paths=[path])
        found, reached = [], {commit.sha for commit in commits[:1]}
        for commit in commits:
            if commit.sha in reached:
                entry = store.entry(commit.sha, path)
                # A merge that took one parent's version discarded what the others did.
                kept = tuple(sha for sha in commit.parents if store.entry(sha, path) == entry)
                found.append(PathStep(commit.sha, entry, kept or commit.parents, commit.time))
                reached.update(found[-1].parents)
        store.prefetch(step.entry for step in found)
        return found[::-1]

    def _name_at(self, tip: str, path: str) -> str:
        """A side knows a file that the other side renamed by its old name."""
        store, plan = self._store, self._plan
        if store.entry(tip, path) or store.entry(plan.base, path):
            return path
        other = plan.fork if tip == plan.upstream else plan.upstream
        changes = store.diff(plan.base, other, renames=True)
        return next((change.old_path for change in changes if change.path == path), path)


def _recent(commits: list[Commit]) -> list[Commit]:
    """The commits after the one that lies FORK_COMMITS first parents back."""
    parents = {commit.sha: commit.parents for commit in commits}
    edge = commits[0].sha if commits else ""
    for _ in range(FORK_COMMITS):
        edge = next(iter(parents.get(edge, ())), "")
    old = {edge}
    for commit in commits:
        if commit.sha in old:
            old.update(commit.parents)
    return [commit for commit in commits if commit.sha not in old]
