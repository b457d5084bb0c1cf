"""Find the first upstream commit whose merge into the fork fails a step."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

from ifu.config.smoke import Step
from ifu.git.log import walk
from ifu.history.attribution import UpstreamHistory
from ifu.history.planning.plan import up_to
from ifu.merge.combine import combine
from ifu.merge.porting.choice import FixChoice
from ifu.merge.porting.port import port
from ifu.model.conflicts import Conflict
from ifu.model.objects import Commit
from ifu.model.report import Report
from ifu.model.value import Value
from ifu.smoke.outcome import StepOutcome
from ifu.smoke.trial import Trial
from ifu.system.json_files import load_json, save_json
from ifu.text.phrases import count, short

_MOST_NAMED = 3
_MERGES = "merges.json"
_ONE_PATH = ("text", "add/add", "modify/delete", "binary", "submodule")
BisectAnswer = Literal["good", "bad", "skip", "pending"]


class Culprit(Value, frozen=True):
    evidence: str
    commit: str = ""
    suspects: tuple[str, ...] = ()


class _RunnerFailed(Exception):
    pass


class Bisection:
    def __init__(
        self, trial: Trial, step: Step, arch: str, tip: StepOutcome, base: StepOutcome
    ) -> None:
        self._trial, self._step, self._arch, self._tip = trial, step, arch, tip
        self._session, self._plan = trial.session, trial.report.plan
        self._old = set(base.signatures())
        self._merges = TrialMerges(trial)
        self._tested: dict[str, StepOutcome] = {}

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
            span = f"{short(first.sha)} to {short(last.sha)}" if first != last else short(first.sha)
            also = "" if confirmed else ", or the way that their conflicts were settled"
            return Culprit(
                f"{runs}, and skipped merges that need a person or cannot be tested. That leaves "
                f"{count(len(suspects), 'upstream commit')} ({span}){also}.{self._hint(suspects)}",
                suspects=tuple(commit.sha for commit in suspects),
            )
        text = f"{runs}: the first merge to fail is that of {short(first.sha)}, {first.subject}."
        there = self._tested[first.sha]
        if not self._is_tips_error(there):
            text += f" The error there is another: {there.problems[0].headline[:300]}"
        if borrowed := self._merges.of(first.sha).borrowed:
            text += f" That merge took {count(len(borrowed), 'conflicted file')} from the branch."
        return Culprit(text, first.sha)

    def _hint(self, suspects: list[Commit]) -> str:
        """History can still say which of them touched the line of the error."""
        signed = zip(self._tip.problems, self._tip.signatures(), strict=True)
        place = next(problem.place for problem, sign in signed if sign not in self._old)
        store, plan = self._session.store, self._plan
        if place is None or not place.line or not store.file(plan.upstream, place.path):
            return ""
        history = UpstreamHistory(store, plan.base, plan.upstream, [place.path])
        text = store.file(self._trial.report.commit, place.path)
        (behind,) = history.behind(place.path, [range(place.line - 1, place.line)], text)
        suspected = {commit.sha for commit in suspects}
        named = [f"{short(c.sha)} ({c.subject})" for c in behind if c.sha in suspected]
        return f" The failing line comes from {', '.join(named[:_MOST_NAMED])}." if named else ""

    def _test(self, upstream: str) -> BisectAnswer:
        merge = self._merges.of(upstream)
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

    def _is_tips_error(self, outcome: StepOutcome) -> bool:
        return bool((set(outcome.signatures()) & set(self._tip.signatures())) - self._old)


def narrow(count: int, test: Callable[[int], BisectAnswer]) -> tuple[int, int] | None:
    """The last good position and the first bad one, or None while a test is pending.

    Position -1 counts as good and `count` as bad. All between the two answers were skipped.
    """
    known = [-1, count]
    while True:
        # Skips come in runs, so the middle of the widest gap beats the neighbour of a skip.
        low, high = max(pairwise(known), key=lambda gap: gap[1] - gap[0])
        if high - low == 1:
            return known[0], known[-1]
        at = (low + high) // 2
        answer = test(at)
        if answer == "pending":
            return None
        known = sorted([*known, at])
        if answer == "good":
            known = known[known.index(at) :]
        elif answer == "bad":
            known = known[: known.index(at) + 1]


class TrialMerge(Value, frozen=True):
    commit: str = ""  # empty if it needs a person
    borrowed: tuple[str, ...] = ()  # conflicted files that were taken from the branch's tip
    blockers: tuple[tuple[str, str], ...] = ()  # each path that needs a person, and upstream's blob


class TrialMerges:
    """The fork merged with earlier commits of upstream's."""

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
