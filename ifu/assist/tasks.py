"""What is left on a branch that a model may be asked about."""

from collections.abc import Iterator, Sequence

from ifu.model.assist import TaskKind
from ifu.model.conflicts import Conflict
from ifu.model.findings import Finding
from ifu.model.report import Report
from ifu.model.smoke import SmokeResult, StepResult
from ifu.model.value import Value, encode
from ifu.report.summary import by_path, worst_first
from ifu.resolve.assemble import Ids
from ifu.resolve.choices import OPAQUE_KINDS
from ifu.text.phrases import count, place

_NOT_THE_MERGES = ("pre-existing", "flaky", "infrastructure")


class Task(Value, frozen=True):
    kind: TaskKind
    ids: tuple[str, ...]
    path: str
    conflicts: tuple[Conflict, ...] = ()
    finding: Finding | None = None
    step: StepResult | None = None

    @property
    def title(self) -> str:
        if self.finding:
            return f"{self.finding.check} at {place(self.path, self.finding.line)}"
        if self.step:
            return f"the failed smoke step {self.step.label or self.step.name}"
        return f"{count(len(self.conflicts), 'conflict')} in {self.path}"


def conflict_tasks(conflicts: Sequence[Conflict]) -> Iterator[Task]:
    """One for each file. A model can judge neither a binary nor markers that someone broke."""
    readable = (c for c in conflicts if (c.hunk or c.whole) and c.kind not in OPAQUE_KINDS)
    for path, in_file in by_path(readable).items():
        yield Task("conflicts", tuple(each.id for each in in_file), path, tuple(in_file))


def finding_tasks(report: Report, names: Sequence[str]) -> Iterator[Task]:
    """Errors that no fix clears, twins that lag, and any finding whose id is named."""
    marked = {conflict.path for conflict in report.open_conflicts}
    for finding in worst_first(report.audit.findings):
        fix, is_twin = report.fix_of(finding), finding.check == "twin-arm"
        # A guard only turns the code off, which a port would not.
        has_fix = fix and (fix.declined or (fix.state == "proposed" and fix.kind != "guard"))
        is_due = (
            finding.severity != "note" and not (fix and fix.declined)
            if is_twin
            else finding.severity == "error" and not has_fix and finding.check != "header"
        )
        if (is_due and finding.path not in marked) or is_named(finding.id, "", names):
            yield Task("twin" if is_twin else "finding", (finding.id,), finding.path, (), finding)


def smoke_tasks(result: SmokeResult | None) -> Iterator[Task]:
    """One for each step that the merge may have broken, on whichever architecture."""
    failed = (step for step in (result.steps if result else ()) if step.status == "failed")
    for step in {step.name: step for step in failed}.values():
        found = step.diagnosis
        # While the base is being tried, the failure may yet turn out to be an old one.
        if not step.pending and not (found and found.classification in _NOT_THE_MERGES):
            identity = Ids().new(step.name, encode(found.signature if found else ""))
            yield Task("smoke", (identity,), found.path if found else "", step=step)


def is_named(identity: str, path: str, names: Sequence[str]) -> bool:
    """By its id, its file or a folder above that."""
    return any(
        name in (identity, identity.partition("-")[0])
        or (path and (name == "." or f"{path}/".startswith(f"{name}/")))
        for name in names
    )
