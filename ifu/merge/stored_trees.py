"""The audit's read-only access to a merge, through git."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial

from ifu.audit.trees import ParentName, TreeName
from ifu.config.rules import rule_for
from ifu.config.withheld import withheld_test
from ifu.git.checkout import pin_contains
from ifu.git.log import walk
from ifu.headers.plan import MissingHeaders
from ifu.headers.stamp import missing_headers, touched_paths
from ifu.history.attribution import UpstreamHistory
from ifu.history.profiles import profile_of
from ifu.merge.attributes import MergeAttributes
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause
from ifu.model.objects import FOLDER, SUBMODULE, Change, Commit, Entry
from ifu.model.plan import Plan
from ifu.model.reads import note
from ifu.model.value import Value
from ifu.session import Session

_FEW_CAUSES = 40
_DISCARDING = {"take-upstream", "take-fork", "keep-deleted", "regenerate"}
# Reads of all of the result, and of which paths it has. No path is like them.
EVERYTHING, ALL_PATHS = "/", "//"


class NamesIn(Value, frozen=True, tag=True, cache_hash=True):
    """A read of the names in one of the result's folders."""

    folder: str
    names: tuple[str, ...]


class Discarded(Value, frozen=True, tag=True):
    path: str
    answer: bool


class StoredTrees:
    def __init__(self, session: Session, plan: Plan, tree: str) -> None:
        self._session, self._store, self._plan = session, session.store, plan
        self._trees = {
            "base": plan.base,
            "fork": plan.fork,
            "upstream": plan.upstream,
            "result": tree,
        }
        self._is_withheld = withheld_test(session.config)
        self._kept = MergeAttributes(self._store, plan, self._is_withheld).kept
        self._entry = cache(self._store.entry)

    def changes(self, old: TreeName, new: TreeName, renames: bool = False) -> list[Change]:
        note(EVERYTHING if "result" in (old, new) else None)
        return self._store.diff(self._trees[old], self._trees[new], renames)

    def base_entry(self, path: str) -> Entry | None:
        entry = self._entry(self._plan.base, path)
        return entry if entry and entry.mode != FOLDER else None

    @cached_on_first
    def folder(self, version: TreeName, path: str) -> Collection[str]:
        names = self._store.folder(self._trees[version], path)
        note(NamesIn(path, tuple(names)) if version == "result" else None)
        return names

    def paths(self, version: TreeName) -> Collection[str]:
        note(ALL_PATHS if version == "result" else None)
        return self._store.files(self._trees[version])

    def files(self, parent: ParentName) -> dict[str, Entry]:
        return self._store.files(self._trees[parent])

    def prefetch(self, entries: Iterable[Entry | None]) -> None:
        self._store.prefetch(entries)

    def read(self, oid: str) -> bytes | None:
        return self._store.read(oid)

    def is_withheld(self, path: str) -> bool:
        return path in self._kept or self._is_withheld(path)

    def is_discarded(self, path: str) -> bool:
        answer = not _DISCARDING.isdisjoint(rule_for(self._session.config.rules, path).use)
        note(Discarded(path, answer))
        return answer

    def upstreams_versions(self, path: str) -> list[Entry]:
        commits = self._walk(path, f"{self._plan.base}..{self._plan.upstream}")
        changes = (each for commit in commits for each in commit.changes if each.path == path)
        return [each.new for each in changes if each.new and each.new.is_file]

    def entry_when_added(self, path: str, added: str) -> Entry | None:
        commits = self._walk(added, "--topo-order", f"{self._plan.base}..{self._plan.fork}")
        return self._entry(commits[-1].sha, path) if commits else None

    def _walk(self, path: str, *arguments: str) -> list[Commit]:
        """Kept, since each round of the port asks again, and in a new worker."""
        find = partial(walk, self._store, *arguments, changes=True, paths=[path])
        return self._session.results.get(("walk", path, arguments), list[Commit], find)

    def pin_contains(self, path: str, newer: str, older: str) -> bool | None:
        return pin_contains(self._session.repo, path, newer, older)

    def earlier_pins(self, version: ParentName, path: str) -> list[str]:
        commits = self._walk(path, self._trees[version])
        entries = (change.new for commit in commits for change in commit.changes)
        return [entry.oid for entry in entries if entry and entry.mode == SUBMODULE]

    def missing_headers(self, touched: set[str], extend_years: bool) -> MissingHeaders:
        note(EVERYTHING)
        plan, tree = self._plan, self._trees["result"]
        session = self._session.configured("headers", extend_years=extend_years)
        touched = touched & touched_paths(session, plan.fork, tree)
        return missing_headers(session, profile_of(session, plan), plan.upstream, tree, touched)

    def blame(self, causes: Sequence[Cause]) -> list[str]:
        """Upstream's newest commit behind each cause. One walk of history serves them all."""
        changed = {change.path for change in self.changes("base", "upstream")}
        paths = {cause.path for cause in causes} & changed
        if not paths:
            return [""] * len(causes)
        history = UpstreamHistory(self._store, self._plan.base, self._plan.upstream, paths)

        def newest(cause: Cause) -> str:
            commits = history.touching(cause.path)
            if len(commits) > 1 and cause.text:
                return next(history.changing(cause.path, cause.text), commits[0]).sha
            return commits[0].sha if commits else ""

        asked = sorted(set(causes), key=lambda each: (each.path, each.text))
        commits = self._session.spread(newest, asked, history.load, _FEW_CAUSES)
        found = dict(zip(asked, commits, strict=True))
        return [found[cause] for cause in causes]
