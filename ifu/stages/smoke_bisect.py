"""Find the first upstream commit whose merge into the fork fails a step."""

from msgspec.structs import replace

from ifu.config.smoke import Step
from ifu.git.log import walk
from ifu.merge.model import Conflict
from ifu.merge.sides import Commit
from ifu.report.words import count
from ifu.smoke import cache
from ifu.smoke.bisection import Answer, narrow
from ifu.smoke.outcome import Outcome
from ifu.stages.combine import combine
from ifu.stages.smoke_trial import Trial
from ifu.value import Value

_MERGES = "merges.json"
_ONE_PATH = ("text", "add/add", "modify/delete", "binary", "submodule")


class Culprit(Value, frozen=True):
    evidence: str
    commit: str = ""
    suspects: tuple[str, ...] = ()


class _Merge(Value, frozen=True):
    commit: str = ""  # empty if it needs a person
    borrowed: tuple[str, ...] = ()  # conflicted files that were taken from the branch's tip


class _RunnerFailed(Exception):
    pass


class Bisection:
    def __init__(self, trial: Trial, step: Step, arch: str, tip: Outcome, base: Outcome) -> None:
        self._trial, self._step, self._arch, self._tip = trial, step, arch, tip
        self._session, self._plan = trial.session, trial.report.plan
        self._old = set(base.signatures())
        self._merges = cache.load(trial.folder / _MERGES, dict[str, _Merge]) or {}
        self._tested: dict[str, Outcome] = {}

    def run(self) -> Culprit:
        plan = self._plan
        span = ("--first-parent", "--reverse", plan.upstream, "--not", plan.base, plan.fork)
        commits = walk(self._session.store, *span)
        try:
            found = narrow(len(commits), lambda at: self._test(commits[at].sha))
        except _RunnerFailed as fault:
            return Culprit(f"Bisection stopped: {fault}")
        if found is None:
            return Culprit(f"Bisection is under way, after {count(len(self._tested), 'run')}.")
        good, bad = found
        return self._culprit(commits[good + 1 : bad + 1], confirmed=bad < len(commits))

    def _culprit(self, suspects: list[Commit], confirmed: bool) -> Culprit:
        runs = f"Bisection took {count(len(self._tested), 'run')}"
        if not suspects:
            return Culprit(
                f"{runs}: ifu's own merge of upstream passes, so a later commit on the branch "
                "broke it."
            )
        first, last = suspects[0], suspects[-1]
        if len(suspects) > 1 or not confirmed:
            span = f"{first.sha[:10]} to {last.sha[:10]}" if first != last else first.sha[:10]
            also = "" if confirmed else ", or the way that their conflicts were settled"
            return Culprit(
                f"{runs}, and skipped merges that need a person or cannot be tested. That leaves "
                f"{count(len(suspects), 'upstream commit')} ({span}){also}.",
                suspects=tuple(commit.sha for commit in suspects),
            )
        text = f"{runs}: the first merge to fail is that of {first.sha[:10]}, {first.subject}."
        there = self._tested[first.sha]
        if not self._is_tips_error(there):
            text += f" The error there is another: {there.problems[0].headline[:300]}"
        if borrowed := self._merges[first.sha].borrowed:
            text += f" That merge took {count(len(borrowed), 'conflicted file')} from the branch."
        return Culprit(text, first.sha)

    def _test(self, upstream: str) -> Answer:
        merge = self._merge(upstream)
        if not merge.commit:
            return "skip"
        outcome = self._trial.probe(merge.commit, self._arch, self._step)
        if outcome.pending:
            return "pending"
        if outcome.fault:
            raise _RunnerFailed(outcome.fault)
        self._tested[upstream] = outcome
        if outcome.status == "passed" or outcome.flaky:
            return "good"
        if outcome.infrastructure or outcome.failed_in != self._tip.failed_in:
            return "skip"
        if not set(outcome.signatures()) - self._old:
            return "good"
        # A person's version of a file may rely on upstream's later commits.
        return "skip" if merge.borrowed and not self._is_tips_error(outcome) else "bad"

    def _is_tips_error(self, outcome: Outcome) -> bool:
        return bool((set(outcome.signatures()) & set(self._tip.signatures())) - self._old)

    def _merge(self, upstream: str) -> _Merge:
        """It is remembered, because the same merge made later would be another commit."""
        known = self._merges.get(upstream)
        if known is None or (known.commit and not self._session.store.has(known.commit)):
            known = self._merges[upstream] = self._write_merge(upstream)
            cache.save(self._trial.folder / _MERGES, self._merges)
        return known

    def _write_merge(self, upstream: str) -> _Merge:
        """No ref holds it."""
        session, plan, store = self._session, self._plan, self._session.store
        bases = [plan.base] if plan.chosen_base else store.merge_bases(plan.fork, upstream)
        if not bases:
            return _Merge()
        merged = combine(session, replace(plan, upstream=upstream, base=bases[0]))
        if not all(self._is_settled(conflict, upstream) for conflict in merged.open_conflicts):
            session.progress(f"Skipping {upstream[:10]}: its merge needs a person")
            return _Merge()
        paths = tuple(sorted({conflict.path for conflict in merged.open_conflicts}))
        tip = self._trial.report.commit
        tree = store.edit_tree(merged.tree, {path: store.entry(tip, path) for path in paths})
        message = f"Merge {upstream} for bisection\n"
        return _Merge(session.repo.write_commit(tree, (plan.fork, upstream), message, False), paths)

    def _is_settled(self, conflict: Conflict, upstream: str) -> bool:
        """Whether the branch has the answer, because upstream never changed the file again."""
        store, path = self._session.store, conflict.path
        same = store.entry(upstream, path) == store.entry(self._plan.upstream, path)
        return same and path not in self._trial.marked and conflict.kind in _ONE_PATH
