"""What to do next."""

import shlex
from typing import NamedTuple

from ifu.model.objects import Commit
from ifu.model.report import Report
from ifu.report.summary import ConflictCause, nothing_merged, smoke_is_stale, with_severity
from ifu.text.phrases import count, short


class NextStep(NamedTuple):
    command: str
    purpose: str


def command(report: Report, name: str) -> str:
    """It works whatever branch is checked out."""
    if not report.branch:
        return f"ifu {name}"
    return f"ifu {name} {'' if name == 'audit' else '--branch '}{shlex.quote(report.branch)}"


def next_steps(report: Report) -> list[NextStep]:
    report = report.whole
    if nothing_merged(report):
        if blocker := report.plan.blocked_by:
            return [NextStep(f"ifu merge --upstream {short(blocker)}", "merge that commit alone")]
        return []
    is_merge = report.scope == "merge"
    if is_merge and not report.commit:
        return [NextStep("ifu merge", "with the same options, writes this to an IFU branch")]
    purposes = {}
    if left := report.open_conflicts:
        purposes["resolve"] = f"settle {count(len(left), 'conflict')}"
    if report.unreviewed:
        review = f"review {count(len(report.unreviewed), 'answer')} of a model"
        purposes["resolve"] = ", then ".join((review, *purposes.values()))
    if proposed := sum(fix.state == "proposed" and not fix.optional for fix in report.fixes):
        purposes["fix --all"] = f"commit {count(proposed, 'proposed fix', 'proposed fixes')}"
    if report.target_conflicts:
        purposes["merge --update"] = "merge the target in, which conflicts with the branch"
    if with_severity(report, "error"):
        purposes["audit"] = "check again after you fix or waive the errors"
    if report.smoke and report.smoke.failed:
        purposes["smoke"] = "test again after you commit a fix"
    elif report.smoke and report.smoke.pending:
        purposes["smoke"] = "collect the result"
    elif report.smoke and report.smoke.fault:
        purposes["smoke"] = "try again once the runner works"
    elif is_merge and not purposes and (not report.smoke or smoke_is_stale(report)):
        purposes["smoke"] = "run the configured smoke steps"
    if is_merge and report.branch and not report.pull_request:
        purposes["pr"] = "push, and open or refresh the pull request"
    elif is_merge and report.branch and purposes:
        purposes["pr"] = "push, and refresh the pull request"
    return [NextStep(command(report, name), purpose) for name, purpose in purposes.items()]


def hand_off(report: Report) -> str:
    """The commands that take someone with a clone from the pull request to its next state."""
    return f"git fetch && git switch {shlex.quote(report.branch)}\nifu resolve\nifu pr"


def worth_merging_alone(report: Report, culprits: list[ConflictCause]) -> Commit | None:
    """A commit such as a mass reformat: behind many conflicts, and a third of all."""
    enough = max(10, len(report.open_conflicts) / 3)
    worth = culprits and report.upstream_commits > 1 and len(culprits[0].conflicts) >= enough
    return culprits[0].commit if worth else None
