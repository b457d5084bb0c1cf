"""The one value that the terminal, JSON, HTML and the pull request all render."""

from typing import Literal

from ifu.audit.model import AuditResult
from ifu.merge.model import Conflict
from ifu.merge.plan import Plan
from ifu.smoke.model import SmokeResult
from ifu.value import Value


class Withheld(Value, frozen=True):
    """A change of upstream's that was kept out."""

    id: str
    path: str
    change: Literal["added", "changed", "deleted"]


class Settled(Value, frozen=True):
    """A conflict that a person settled."""

    id: str
    path: str
    how: str


class Report(Value, frozen=True):
    plan: Plan
    tree: str
    branch: str = ""
    commit: str = ""  # the branch's tip; empty in a dry run
    upstream_commits: int = 0
    conflicts: tuple[Conflict, ...] = ()
    settled: tuple[Settled, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    headers: tuple[str, ...] = ()  # the paths that were stamped
    audit: AuditResult = AuditResult()
    smoke: SmokeResult | None = None
    notes: tuple[str, ...] = ()
    pull_request: str = ""  # its URL

    @property
    def open_conflicts(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts if conflict.needs_person]

    @property
    def needs_person(self) -> bool:
        return (
            bool(self.open_conflicts)
            or any(finding.severity == "error" for finding in self.audit.findings)
            or (self.smoke is not None and self.smoke.failed)
        )
