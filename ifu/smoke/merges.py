"""The fork merged with earlier commits of upstream's, for a bisection to test."""

from ifu.history.planning.plan import up_to
from ifu.merge.combine import combine
from ifu.merge.porting.choice import FixChoice
from ifu.merge.porting.port import port
from ifu.model.conflicts import Conflict
from ifu.model.report import Report
from ifu.model.value import Value
from ifu.smoke.trial import Trial
from ifu.system.json_files import load_json, save_json
from ifu.text.phrases import short

_MERGES = "merges.json"
_ONE_PATH = ("text", "add/add", "modify/delete", "binary", "submodule")


class TrialMerge(Value, frozen=True):
    commit: str = ""  # empty if it needs a person
    borrowed: tuple[str, ...] = ()  # conflicted files that were taken from the branch's tip
    blockers: tuple[tuple[str, str], ...] = ()  # each path that needs a person, and upstream's blob


class TrialMerges:
    def __init__(self, trial: Trial) -> None:
        self._trial, self._session, self._plan = trial, trial.session, trial.report.plan
        self._merges = load_json(trial.folder / _MERGES, dict[str, TrialMerge]) or {}

    def of(self, upstream: str) -> TrialMerge:
        """The merge of `upstream`. It is kept: made again later, it would be another commit."""
        known = self._merges.get(upstream)
        if known is None or (known.commit and not self._session.store.has(known.commit)):
            known = self._merges[upstream] = self._write_merge(upstream)
            save_json(self._trial.folder / _MERGES, self._merges)
            if not known.commit:
                self._session.progress(f"Skipping {short(upstream)}: its merge needs a person")
        return known

    def _write_merge(self, upstream: str) -> TrialMerge:
        """Write a commit that merges `upstream` into the fork. No ref holds it."""
        session, plan, store = self._session, self._plan, self._session.store
        blockers = {blocker for merge in self._merges.values() for blocker in merge.blockers}
        # The same versions of a file conflict again, which saves merging most of a long run.
        if any(self._version(upstream, path) == blob for path, blob in blockers):
            return TrialMerge()
        merged = combine(session.quiet(), up_to(session, plan, upstream))
        if left := {c.path for c in merged.open_conflicts if not self._is_settled(c, upstream)}:
            versions = ((path, self._version(upstream, path)) for path in sorted(left))
            return TrialMerge(blockers=tuple(version for version in versions if version[1]))
        paths = tuple(sorted({conflict.path for conflict in merged.open_conflicts}))
        tip = self._trial.report.commit
        tree = store.edit_tree(merged.tree, {path: store.entry(tip, path) for path in paths})
        if any(fix.state == "applied" for fix in self._trial.report.fixes):
            # Unported, it would fail for what the branch has already mended.
            trial, bare = Report(merged.plan, tree), session.quiet().without_headers()
            tree = port(bare, trial, FixChoice(by_rules=True)).tree
        message = f"Merge {upstream} for bisection\n"
        return TrialMerge(
            session.repo.write_commit(tree, (plan.fork, upstream), message, False), paths
        )

    def _is_settled(self, conflict: Conflict, upstream: str) -> bool:
        """Whether the branch has the answer, because upstream never changed the file again."""
        path = conflict.path
        same = self._version(upstream, path) == self._version(self._plan.upstream, path)
        return same and path not in self._trial.marked and conflict.kind in _ONE_PATH

    def _version(self, commit: str, path: str) -> str:
        entry = self._session.store.entry(commit, path)
        return entry.oid if entry else ""
