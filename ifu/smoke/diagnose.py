"""Explain a failed step, with runs on the fork's base and on earlier merges as the evidence."""

from msgspec.structs import replace

from ifu.config.smoke import Step
from ifu.model.smoke import Diagnosis
from ifu.smoke.bisect import Bisection
from ifu.smoke.outcome import StepOutcome
from ifu.smoke.trial import Trial
from ifu.smoke.verdict import Verdict, against_base, diagnosis_of, without_base


def diagnose(trial: Trial, step: Step, arch: str, outcome: StepOutcome, bisect: bool) -> Diagnosis:
    report = trial.report
    verdict = without_base(outcome, report)
    if verdict is None and not (trial.session.config.smoke.compare or bisect):
        verdict = Verdict(outcome.problems[0], None, "`smoke.compare` is off.")
    if verdict:
        return diagnosis_of(verdict, outcome.failed_in, report)
    base = trial.probe(report.plan.fork, arch, step)
    verdict = against_base(outcome, base, report.plan.fork)
    diagnosis = diagnosis_of(verdict, outcome.failed_in, report)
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
