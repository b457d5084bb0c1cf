"""What the audit reports."""

from typing import Literal

from ifu.value import Value

Severity = Literal["error", "warning", "note"]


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


class AuditResult(Value, frozen=True):
    findings: tuple[Finding, ...] = ()
    waived: tuple[Finding, ...] = ()
    unchecked: tuple[str, ...] = ()  # paths whose content is missing or too large
