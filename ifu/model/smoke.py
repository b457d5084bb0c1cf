"""What a smoke test reports."""

from typing import Literal

from ifu.model.value import Value

Status = Literal["passed", "failed", "not run"]
Classification = Literal["regression", "pre-existing", "flaky", "infrastructure"]
# The reason of a step that `--step` or `--on` left out.
NOT_ASKED = "It was not asked for."


class Diagnosis(Value, frozen=True):
    message: str  # the first real error
    signature: str
    classification: Classification | None = None  # None if the evidence allows no verdict
    evidence: str = ""
    path: str = ""
    line: int = 0
    chain: tuple[str, ...] = ()
    related: tuple[str, ...] = ()  # conflicts, rules and findings at that place
    first_bad_commit: str = ""
    suspects: tuple[str, ...] = ()  # when bisection had to skip: one of these, oldest first


class StepResult(Value, frozen=True):
    name: str
    status: Status
    reason: str = ""
    runner: str = ""
    arch: str = ""
    seconds: float = 0.0
    log: str = ""  # a path or a URL
    diagnosis: Diagnosis | None = None
    label: str = ""  # the name, with the architecture if there are several
    finished: str = ""  # in UTC, as ISO 8601; empty if no job for it has ended
    definition: str = ""  # a digest of its command, image, architecture and earlier steps
    pending: bool = False  # its job, or the comparison of its failure with the base, still runs


class SmokeResult(Value, frozen=True):
    commit: str
    steps: tuple[StepResult, ...]
    pending: bool = False  # a job is still running, and a later call collects it
    fault: str = ""  # why a runner could not do its work

    @property
    def failed(self) -> bool:
        return any(step.status == "failed" for step in self.steps)

    @property
    def passed(self) -> bool:
        return all(step.status == "passed" for step in self.steps)
