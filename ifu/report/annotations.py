"""Findings as GitHub workflow commands, which show beside the lines of a pull request."""

from collections import Counter

from ifu.model.findings import AuditResult, Finding
from ifu.report.escape import for_annotation
from ifu.text.phrases import count, short

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def annotations(result: AuditResult) -> str:
    """GitHub shows only the first few of each kind, so the totals follow."""
    lines = [_annotation(finding) for finding in result.findings]
    lines += [f"::notice::Not checked: {for_annotation(path)}" for path in result.unchecked]
    totals = Counter(finding.severity for finding in result.findings)
    summary = ", ".join(
        count(totals[severity], severity) for severity in ("error", "warning", "note")
    )
    return "\n".join([*lines, f"ifu audit: {summary}, {len(result.waived)} waived."])


def details(finding: Finding) -> str:
    behind = finding.commit and f"Upstream commit: {short(finding.commit)}"
    fix = finding.fix and f"Fix: {finding.fix}"
    return "\n".join(filter(None, (finding.message, *finding.evidence, behind, fix)))


def _annotation(finding: Finding) -> str:
    title = f"ifu {finding.check} {finding.id}".strip()
    properties = {"file": finding.path, "line": str(finding.line or ""), "title": title}
    listed = ",".join(
        f"{k}={for_annotation(v, is_property=True)}" for k, v in properties.items() if v
    )
    return f"::{_COMMANDS[finding.severity]} {listed}::{for_annotation(details(finding))}"
