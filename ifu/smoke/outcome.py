"""How one step came out on one commit."""

import signal
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from ifu.model.smoke import Status
from ifu.model.value import Value
from ifu.smoke.journal import Journal, StepTry
from ifu.smoke.logs import plain_lines
from ifu.smoke.triage.problem import Problem
from ifu.smoke.triage.read import last_words, machine_trouble, read_problems
from ifu.system.environment import redact

# Moves a problem's frames to the commit's own files.
Locate = Callable[[Problem, StepTry], Problem]


class StepOutcome(Value, frozen=True):
    status: Status
    reason: str = ""
    problems: tuple[Problem, ...] = ()  # the first real error leads
    failed_in: str = ""  # this step, or an earlier one that was run again for it
    infrastructure: str = ""  # the evidence, if the machine is to blame
    flaky: bool = False
    pending: bool = False
    fault: str = ""
    seconds: float = 0.0
    log: str = ""
    finished: str = ""

    @property
    def stops_later_steps(self) -> bool:
        return self.pending or bool(self.fault) or (self.status == "failed" and not self.flaky)

    def signatures(self) -> list[str]:
        return [problem.signature(self.failed_in) for problem in self.problems]


def outcome_of(step: str, journal: Journal, fault: str, locate: Locate) -> StepOutcome:
    """`step` was the next one due in a job that has ended. `fault` is what cut the job short."""
    if step in journal.skipped:
        return StepOutcome("not run", redact(journal.skipped[step]))
    tries = journal.tries_of(step)
    ended = [each for each in tries if each.end.status != "unfinished"]
    if not ended:
        fault = fault or "The runner sent no result."
        outcome = StepOutcome("failed" if tries else "not run", fault, failed_in=step, fault=fault)
        return replace(outcome, problems=(Problem("other", fault),), infrastructure=fault)
    first, last = ended[0], ended[-1]
    if first.end.status == "passed":
        return StepOutcome("passed", seconds=first.end.seconds)
    outcome = _failure(first, locate)
    if last.end.status != "passed":
        # A real error on the second try is not excused by a network fault on the first.
        return _failure(last, locate) if outcome.infrastructure else outcome
    if outcome.infrastructure:
        reason = f"It passed on try {len(ended)}. {outcome.infrastructure}"
        return StepOutcome("passed", reason, seconds=last.end.seconds)
    # Still a failure: a retry finds the first try's files, and a race on a GPU is a real bug.
    return replace(outcome, flaky=True, reason=f"It failed, and passed on try {len(ended)}.")


def _failure(attempt: StepTry, locate: Locate) -> StepOutcome:
    lines, end = plain_lines(redact(attempt.log)), attempt.end
    problems = read_problems(lines, end.tests)
    trouble = machine_trouble(lines, problems[0] if problems else None)
    if end.status == "timed out":
        reason = f"It timed out after {end.seconds:.0f} s."
        problems = [Problem("other", "timed out"), *problems]
    elif end.code == 0 and end.text:
        # What is wrong with its JUnit report. No error in the log explains that away.
        reason = f"It exited with 0. {redact(end.text)}"
        problems, trouble = [*(problems if end.tests else ()), Problem("other", end.text)], ""
    else:
        reason = _ending(end.code)
    problems = problems or [Problem("other", last_words(lines) or reason)]
    located = (locate(replace(p, message=redact(p.message)), attempt) for p in problems)
    return StepOutcome("failed", reason, tuple(located), attempt.step, trouble, seconds=end.seconds)


def _ending(code: int) -> str:
    if code == 0:
        return "It exited with 0, but its JUnit report has failures."
    with suppress(ValueError):
        return f"It was ended by {signal.Signals(-code).name}."
    return f"It exited with {code}."
