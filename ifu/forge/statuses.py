"""Commit statuses: they show the verdicts, and let any machine remember smoke results."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from ifu.forge.base import LONGEST_DESCRIPTION
from ifu.forge.model import CommitStatus, StatusState
from ifu.model.report import Report
from ifu.model.smoke import NOT_ASKED, StepResult
from ifu.model.smoke import Status as StepStatus
from ifu.report.escape import one_line
from ifu.report.summary import steps_with, with_severity
from ifu.report.words import clip
from ifu.text.phrases import count, duration

# Branch protection names these, so they never change.
OVERALL = "ifu"
_STEP = "ifu/smoke: {}"

_VERDICTS: dict[StatusState, StepStatus] = {"pending": "not run", "success": "passed"}
_RUNNING = "Its job has not ended. A later run collects it."
_COMPARING = "being compared with the base"
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"
_POSTED_TIME = re.compile(rf" \(({_TIME})Z\)$")
_POSTED_DEFINITION = re.compile(rf" \[(\w+)\](?: \({_TIME}Z\))?$")


def is_clear(report: Report) -> bool:
    return not report.needs_person and (report.smoke is None or report.smoke.passed)


def overall_status(report: Report) -> CommitStatus:
    steps = report.smoke.steps if report.smoke else ()
    totals = {
        "open conflict": len(report.open_conflicts),
        "unreviewed answer": len(report.unreviewed),
        "target conflict": len(report.target_conflicts),
        "audit error": with_severity(report, "error"),
        "failed smoke step": len(steps_with(report, "failed")),
    }
    if left := [count(total, noun) for noun, total in totals.items() if total]:
        return CommitStatus(OVERALL, "failure", ", ".join(left))
    if waiting := sum(step.status != "passed" for step in steps):
        return CommitStatus(
            OVERALL, "pending", f"{count(waiting, 'smoke step')} not run on this commit"
        )
    smoke = "every smoke step passed" if steps else "no smoke step is configured"
    return CommitStatus(OVERALL, "success", f"No open conflict, no audit error; {smoke}")


def step_status(step: StepResult, site: str) -> CommitStatus:
    state: StatusState
    cause = step.diagnosis.message if step.diagnosis else step.reason
    verdict = _COMPARING if step.pending else step.diagnosis and step.diagnosis.classification
    if step.status == "passed":
        state, text = "success", f"Passed in {duration(step.seconds)}"
    elif step.status == "failed":
        state = "error" if verdict == "infrastructure" else "failure"
        text = f"Failed ({verdict}): {cause}" if verdict else f"Failed: {cause}"
    elif step.pending:
        state, text = "pending", _RUNNING
    else:
        state, text = "pending", f"Not run: {cause}"
    time = f" ({_time(step)}Z)" if _time(step) else ""
    tail = f" [{step.definition}]{time}" if state != "pending" else ""
    # A status takes no character beyond the Basic Multilingual Plane.
    text = re.sub("[\U00010000-\U0010ffff]", "?", one_line(text)).strip()
    description = clip(text, LONGEST_DESCRIPTION - len(tail)) + tail
    is_page = re.fullmatch(rf"{re.escape(site)}/[\w./#?=&%-]+", step.log, re.ASCII)
    return CommitStatus(_context(step.label), state, description, step.log if is_page else "")


def outranks(step: StepResult, posted: Mapping[str, CommitStatus]) -> bool:
    """Whether this result is the latest word. A verdict always beats `not run`."""
    status = posted.get(_context(step.label))
    if status and step.reason == NOT_ASKED:
        return False
    if status is None or status.state == "pending" or is_outdated(step, posted):
        return True
    time = _POSTED_TIME.search(status.description)
    return step.status != "not run" and (not time or _time(step) >= time[1])


def is_outdated(step: StepResult, posted: Mapping[str, CommitStatus]) -> bool:
    """Whether the posted verdict is of another definition of the step.

    Statuses of ifu's first release name none. Such a pass is no proof, but a failure stands.
    """
    status = posted.get(_context(step.label))
    if status is None or status.state == "pending":
        return False
    named = _POSTED_DEFINITION.search(status.description)
    return named[1] != step.definition if named else status.state == "success"


def remembered(label: str, definition: str, posted: Mapping[str, CommitStatus]) -> StepResult:
    step = StepResult(label, "not run", label=label, definition=definition)
    status = posted.get(_context(label))
    if status is None:
        return replace(step, reason="It has not run on this commit yet.")
    if is_outdated(step, posted):
        return replace(step, reason="It has not run on this commit as the config now defines it.")
    reason = status.description.removeprefix("Not run: ").replace(f" [{definition}]", "")
    pending = reason.startswith((_RUNNING, f"Failed ({_COMPARING})"))
    verdict = _VERDICTS.get(status.state, "failed")
    return replace(step, status=verdict, reason=reason, log=status.url, pending=pending)


def _context(label: str) -> str:
    return _STEP.format(label.strip())


def _time(step: StepResult) -> str:
    found = re.match(_TIME, step.finished)
    return found[0] if found else ""
