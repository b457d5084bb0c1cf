"""Both sides' own commits, and the versions of the conflicted files in them."""

from collections.abc import Sequence
from functools import cached_property

from ifu.git.divergence import changes_since, only_in
from ifu.git.log import walk
from ifu.git.store import Store
from ifu.merge.context import Version
from ifu.merge.plan import Plan
from ifu.merge.sides import SIDE_NAMES, SideName
from ifu.objects import MAX_FILE_BYTES, Commit, Entry

# Older commits of the fork's say little about today's conflicts.
FORK_COMMITS = 200
OLDER_COMMITS = 3000
FORK_VERSIONS = 24
# So many of the first, and up to as many again of the later ones.
UPSTREAM_VERSIONS = 8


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
    def entries(self) -> dict[tuple[str, SideName], dict[Entry, str]]:
        """For each path and side: each version, newest first, and the commit that made it."""
        found: dict[tuple[str, SideName], dict[Entry, str]] = {}
        paths = set(self._paths)
        theirs = changes_since(self._store, self._plan.base, self._plan.upstream)
        for side, commits in zip(SIDE_NAMES, (self.fork_commits, theirs), strict=True):
            for commit in commits:
                for change in commit.changes:
                    if change.new and change.path in paths:
                        found.setdefault((change.path, side), {})[change.new] = commit.sha
        self._store.prefetch(
            entry for (_, side), known in found.items() for entry in _likeliest(list(known), side)
        )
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

    def of(self, path: str, side: SideName) -> list[Version]:
        known = self.entries.get((path, side), {})
        files = (entry for entry in _likeliest(list(known), side) if entry.is_file)
        read = ((known[entry], self._store.read(entry.oid)) for entry in files)
        return [Version(sha, data) for sha, data in read if data and len(data) <= MAX_FILE_BYTES]


def _likeliest(newest_first: list[Entry], side: SideName) -> list[Entry]:
    """A fork picks patches late in its own history, and so from early in upstream's."""
    if side == "fork":
        return newest_first[:FORK_VERSIONS]
    later, first = newest_first[:-UPSTREAM_VERSIONS], newest_first[-UPSTREAM_VERSIONS:]
    return [*later[:: len(later) // UPSTREAM_VERSIONS + 1], *first]


def _recent(commits: list[Commit]) -> list[Commit]:
    """Those after the one that lies FORK_COMMITS first parents back."""
    parents = {commit.sha: commit.parents for commit in commits}
    edge = commits[0].sha if commits else ""
    for _ in range(FORK_COMMITS):
        edge = next(iter(parents.get(edge, ())), "")
    old = {edge}
    for commit in commits:
        if commit.sha in old:
            old.update(commit.parents)
    return [commit for commit in commits if commit.sha not in old]
