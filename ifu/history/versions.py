"""Both sides' own commits, and the versions of the conflicted files in them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from ifu.git.log import walk
from ifu.git.store import Store
from ifu.merge.context import SideName, Version
from ifu.merge.plan import Plan
from ifu.merge.sides import MAX_FILE_BYTES, Commit, Entry

# Without a limit, telling the fork's commits from upstream's walks back to the day of the fork.
FORK_COMMITS = 200
OLDER_COMMITS = 3000
MOST_VERSIONS = 24


class Versions:
    """One walk of each side serves every path."""

    def __init__(self, store: Store, plan: Plan, paths: Sequence[str]) -> None:
        self._store, self._plan, self._paths = store, plan, paths

    @cached_property
    def commits(self) -> dict[SideName, list[Commit]]:
        """Newest first. The fork's include those that touch none of the paths."""
        plan = self._plan
        old = f"^{plan.fork}~{FORK_COMMITS}"
        ranges: dict[SideName, tuple[str, ...]] = {
            "fork": ("--sparse", "--ignore-missing", plan.fork, f"^{plan.upstream}", old),
            "upstream": (plan.upstream, f"^{plan.base}"),
        }

        def side(arguments: tuple[str, ...]) -> list[Commit]:
            order = ("--full-history", "--date-order")
            return walk(self._store, *order, *arguments, changes=True, paths=self._paths)

        with ThreadPoolExecutor() as pool:
            return dict(zip(ranges, pool.map(side, ranges.values()), strict=True))

    @cached_property
    def entries(self) -> dict[tuple[str, SideName], dict[Entry, str]]:
        """For each path and side: each version, and the commit that made it."""
        found: dict[tuple[str, SideName], dict[Entry, str]] = {}
        for side, commits in self.commits.items():
            for commit in commits:
                for change in commit.changes:
                    known = found.setdefault((change.path, side), {})
                    if change.new and len(known) < MOST_VERSIONS:
                        known[change.new] = commit.sha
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

    def of(self, path: str, side: SideName) -> list[Version]:
        known = self.entries.get((path, side), {})
        read = ((sha, self._store.read(entry.oid)) for entry, sha in known.items() if entry.is_file)
        return [Version(sha, data) for sha, data in read if data and len(data) <= MAX_FILE_BYTES]
