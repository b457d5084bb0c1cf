"""What the audit reports."""

from typing import Literal

from ifu.model.fixes import Remedy
from ifu.model.value import Value

Severity = Literal["error", "warning", "note"]
SEVERITIES = ("error", "warning", "note")


class Finding(Value, frozen=True):
    check: str
    severity: Severity
    path: str
    line: int  # 0 for the whole file
    message: str
    evidence: tuple[str, ...] = ()
    commit: str = ""  # the upstream commit behind it
    fix: str = ""
    id: str = ""  # survives line shifts; a waiver can name it
    waiver: str = ""  # the reason that it was waived for
    subject: str = ""
    remedy: Remedy | None = None

    @property
    def about(self) -> tuple[str, ...]:
        """What stays the same when other lines of its file are fixed."""
        return self.check, self.severity, self.path, self.subject


class AuditResult(Value, frozen=True):
    findings: tuple[Finding, ...] = ()
    waived: tuple[Finding, ...] = ()
    unchecked: tuple[str, ...] = ()  # paths whose content is missing or too large


class Cause(Value, frozen=True):
    """Where in upstream's history to look for the commit behind a hit."""

    path: str
    text: bytes = b""  # what that commit added or removed; by default, the newest commit counts


class Hit(Value, frozen=True):
    """What a check found. It becomes a Finding once it has an id and a commit."""

    severity: Severity
    path: str
    line: int
    subject: str  # tells it from the check's other hits in the file, wherever it moves
    message: str
    fix: str
    evidence: tuple[str, ...] = ()
    cause: Cause | None = None  # by default, its own line
    uses: tuple[bytes, ...] = ()  # what a waiver by id accepts; by default, the evidence
    remedy: Remedy | None = None
    known_as: str = ""  # what its id is made from, which waivers hold; by default, the subject
