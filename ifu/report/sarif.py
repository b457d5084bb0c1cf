"""Findings as SARIF 2.1.0, for code scanning."""

import json
from urllib.parse import quote

from ifu import __version__
from ifu.model.findings import AuditResult, Finding
from ifu.model.value import encode
from ifu.report.annotations import details
from ifu.report.escape import visible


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
        "message": _message(details(finding)),
        "locations": [{"physicalLocation": location}],
    }
    if finding.id:
        result["partialFingerprints"] = {"ifuFindingId/v1": finding.id.partition("-")[0]}
    return result
