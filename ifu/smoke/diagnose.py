"""Explain a failed step, with runs on the fork's base and on earlier merges as the evidence."""

from collections.abc import Iterator

from msgspec.structs import replace

from ifu.config.smoke import Step
from ifu.model.report import Report
from ifu.model.smoke import Classification, Diagnosis
from ifu.model.value import Value
from ifu.smoke.bisect import Bisection
from ifu.smoke.outcome import StepOutcome
from ifu.smoke.triage.problem import Problem
from ifu.smoke.trial import Trial
from ifu.text.phrases import count, place, short

_LONGEST_MESSAGE = 500
_LONGEST_CHAIN = 12
_MOST_RELATED = 5
# Lines. Something further from the error than this is seldom its cause.
_NEAR = 40


class Verdict(Value, frozen=True):
    problem: Problem
    classification: Classification | None
    evidence: str


def diagnose(trial: Trial, step: Step, arch: str, outcome: StepOutcome, bisect: bool) -> Diagnosis:
    report = trial.report
    verdict = _without_base(outcome, trial)
    if verdict is None and not (trial.session.config.smoke.compare or bisect):
        verdict = Verdict(outcome.problems[0], None, "`smoke.compare` is off.")
    if verdict:
        return _diagnosis_of(verdict, outcome.failed_in, report)
    base = trial.probe(report.plan.fork, arch, step)
    verdict = _against_base(outcome, base, report.plan.fork)
    diagnosis = _diagnosis_of(verdict, outcome.failed_in, report)
    if not bisect or verdict.classification is None:
        return diagnosis
    if diagnosis.signature in base.signatures():
        return replace(diagnosis, evidence=f"{diagnosis.evidence} There is nothing to bisect.")
    culprit = Bisection(trial, step, arch, outcome, base).run()
    return replace(
        diagnosis,
        evidence=f"{diagnosis.evidence} {culprit.evidence}",
        first_bad_commit=culprit.commit,
        suspects=culprit.suspects,
    )


def _without_base(outcome: StepOutcome, trial: Trial) -> Verdict | None:
    """The verdict, if a run on the base, which can take hours, would add nothing."""
    if outcome.infrastructure:
        return Verdict(outcome.problems[0], "infrastructure", outcome.infrastructure)
    if outcome.flaky:
        return Verdict(outcome.problems[0], "flaky", "It passed on a retry of the same commit.")
    first = outcome.problems[0]
    if first.place and first.place.path in trial.marked:
        return Verdict(first, None, f"{first.place.path} still has a conflict. Settle it first.")
    if trial.report.plan.fork == trial.report.commit:
        return Verdict(first, None, "The commit holds no merge, so there is no base to compare.")
    return None


def _against_base(outcome: StepOutcome, base: StepOutcome, base_commit: str) -> Verdict:
    first, there = outcome.problems[0], f"the fork's base {short(base_commit)}"
    if base.pending:
        return Verdict(first, None, f"It is still running on {there}.")
    if base.status == "passed":
        return Verdict(first, "regression", f"It passes on {there}.")
    if base.status == "not run" or base.infrastructure or base.failed_in != outcome.failed_in:
        return Verdict(first, None, f"It could not be tried on {there}. {base.reason}")
    old, now = set(base.signatures()), outcome.signatures()
    new = [problem for problem, sign in zip(outcome.problems, now, strict=True) if sign not in old]
    if base.flaky and new:
        return Verdict(new[0], "regression", f"It passes on {there}, on a retry.")
    # An old failure must not hide a new one beside it.
    if new and old <= set(now):
        return Verdict(new[0], "regression", f"The step fails on {there}, but without this error.")
    if now[0] in old:
        return Verdict(first, "pre-existing", f"It fails on {there} with the same error.")
    other = base.problems[0].headline[:_LONGEST_MESSAGE]
    return Verdict(first, "pre-existing", f"It fails on {there} too, with another error: {other}")


def _diagnosis_of(verdict: Verdict, step: str, report: Report) -> Diagnosis:
    problem = verdict.problem
    frames = problem.frames if len(problem.frames) > 1 else ()
    evidence = verdict.evidence
    if verdict.classification == "regression" and (left := len(report.open_conflicts)):
        evidence += f" The cause may be the {count(left, 'conflict')} still open."
    return Diagnosis(
        problem.headline[:_LONGEST_MESSAGE],
        problem.signature(step),
        verdict.classification,
        evidence,
        problem.place.path if problem.place else "",
        problem.place.line if problem.place else 0,
        tuple(str(frame)[:_LONGEST_MESSAGE] for frame in frames[:_LONGEST_CHAIN]),
        _related(problem, report),
    )


def _related(problem: Problem, report: Report) -> tuple[str, ...]:
    """What the report has near the error or its chain, the closest first."""
    found = []
    for path, first, last, text in _places(report):
        for depth, frame in enumerate(problem.frames):
            gap = max(first - frame.line, frame.line - last, 0) if first and frame.line else _NEAR
            if frame.path == path and gap <= _NEAR:
                found.append((depth, gap, text))
    return tuple(dict.fromkeys(text for *_, text in sorted(found)))[:_MOST_RELATED]


def _places(report: Report) -> Iterator[tuple[str, int, int, str]]:
    for conflict in report.conflicts:
        decision, line = conflict.decision, conflict.line
        state = "still open" if conflict.needs_person else f"applied by {decision.strategy}"
        rule = f", rule at {decision.rule}" if decision.rule and not conflict.needs_person else ""
        size = sum(side.count(b"\n") for side in conflict.hunk or ())
        text = f"conflict {conflict.id} at {place(conflict.path, line)}: {state}{rule}"
        yield conflict.path, line, line + size, text
    for settled in report.settled:
        yield settled.path, 0, 0, f"conflict {settled.id} in {settled.path}: {settled.how}"
    for finding in report.audit.findings:
        text = f"finding {finding.check} at {place(finding.path, finding.line)}: {finding.message}"
        yield finding.path, finding.line, finding.line, text
