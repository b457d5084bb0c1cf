"""Findings for the forge to show beside the lines: as workflow commands, or as SARIF 2.1.0."""

import json
from collections import Counter
from urllib.parse import quote

from ifu import __version__
from ifu.model.findings import SEVERITIES, AuditResult, Finding
from ifu.model.value import encode
from ifu.report.escape import for_annotation, visible
from ifu.text.phrases import count, short

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def annotations(result: AuditResult) -> str:
    """GitHub shows only the first few of each kind, so the totals follow."""
    lines = [_annotation(finding) for finding in result.findings]
    lines += [f"::notice::Not checked: {for_annotation(path)}" for path in result.unchecked]
    totals = Counter[str](finding.severity for finding in result.findings)
    summary = ", ".join(count(totals[severity], severity) for severity in SEVERITIES)
    return "\n".join([*lines, f"ifu audit: {summary}, {len(result.waived)} waived."])


def _details(finding: Finding) -> str:
    behind = finding.commit and f"Upstream commit: {short(finding.commit)}"
    fix = finding.fix and f"Fix: {finding.fix}"
    return "\n".join(filter(None, (finding.message, *finding.evidence, behind, fix)))


def _annotation(finding: Finding) -> str:
    title = f"ifu {finding.check} {finding.id}".strip()
    properties = {"file": finding.path, "line": str(finding.line or ""), "title": title}
    listed = ",".join(
        f"{k}={for_annotation(v, is_property=True)}" for k, v in properties.items() if v
    )
    return f"::{_COMMANDS[finding.severity]} {listed}::{for_annotation(_details(finding))}"


def sarif(result: AuditResult) -> str:
    """Waived findings are left out: GitHub ignores suppressions, and would raise alerts."""
    findings = result.findings
    rules = [{"id": check} for check in sorted({finding.check for finding in findings})]
    unchecked = [
        {"level": "note", "message": _message(f"Not checked: {path}")} for path in result.unchecked
    ]
    run = {
        "tool": {"driver": {"name": "ifu", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": unchecked}],
        "results": [_result(finding) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _message(text: str) -> dict[str, str]:
    # SARIF reads `[text](target)` as a link.
    return {"text": visible(text).replace("](", "] (")}


def _result(finding: Finding) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(encode(finding.path))},
        "region": {"startLine": max(finding.line, 1)},
    }
    result: dict[str, object] = {
        "ruleId": finding.check,
        "level": finding.severity,
        "message": _message(_details(finding)),
        "locations": [{"physicalLocation": location}],
    }
    if finding.id:
        result["partialFingerprints"] = {"ifuFindingId/v1": finding.id.partition("-")[0]}
    return result
