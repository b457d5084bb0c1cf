"""Find the first upstream commit whose merge into the fork fails a step."""

from msgspec.structs import replace

from ifu.config.smoke import Step
from ifu.git.log import walk
from ifu.merge.sides import Commit
from ifu.report.words import count
from ifu.smoke import cache
from ifu.smoke.bisection import Answer, narrow
from ifu.smoke.outcome import Outcome
from ifu.stages.combine import combine
from ifu.stages.smoke_trial import Trial
from ifu.value import Value

# The merge that was made of each upstream commit; empty for one that needs a person.
_MERGES = "merges.json"


class Culprit(Value, frozen=True):
    evidence: str
    commit: str = ""
    suspects: tuple[str, ...] = ()


class _RunnerFailed(Exception):
    pass


class Bisection:
    def __init__(self, trial: Trial, step: Step, arch: str, tip: Outcome, base: Outcome) -> None:
        self._trial, self._step, self._arch, self._tip = trial, step, arch, tip
        self._session, self._plan = trial.session, trial.report.plan
        self._old = set(base.signatures())
        self._merges = cache.load(trial.folder / _MERGES, dict[str, str]) or {}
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
        if not set(there.signatures()) & set(self._tip.signatures()) - self._old:
            text += f" The error there is another: {there.problems[0].headline[:300]}"
        return Culprit(text, first.sha)

    def _test(self, upstream: str) -> Answer:
        if not (merge := self._merge(upstream)):
            return "skip"
        outcome = self._trial.probe(merge, self._arch, self._step)
        if outcome.pending:
            return "pending"
        if outcome.fault:
            raise _RunnerFailed(outcome.fault)
        self._tested[upstream] = outcome
        if outcome.status == "passed" or outcome.flaky:
            return "good"
        if outcome.infrastructure or outcome.failed_in != self._tip.failed_in:
            return "skip"
        return "bad" if set(outcome.signatures()) - self._old else "good"

    def _merge(self, upstream: str) -> str:
        """No ref holds it. It is remembered, because the same merge made later is a new commit."""
        session, plan = self._session, self._plan
        known = self._merges.get(upstream)
        if known == "" or (known and session.store.has(known)):
            return known
        bases = [plan.base] if plan.chosen_base else session.store.merge_bases(plan.fork, upstream)
        merged = bases and combine(session, replace(plan, upstream=upstream, base=bases[0]))
        commit = ""
        if merged and not merged.open_conflicts:
            message = f"Merge {upstream} for bisection\n"
            commit = session.repo.write_commit(merged.tree, (plan.fork, upstream), message, False)
        else:
            session.progress(f"Skipping {upstream[:10]}: its merge needs a person")
        self._merges[upstream] = commit
        cache.save(self._trial.folder / _MERGES, self._merges)
        return commit
