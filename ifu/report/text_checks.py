"""The audit's findings and the smoke steps, as text."""

from collections.abc import Iterator

from ifu.model.findings import Finding
from ifu.model.report import Report
from ifu.report import advice, summary
from ifu.report.pen import Pen
from ifu.text.phrases import count, place, short

_INDENT = 11
_MOST_WARNINGS = 10


def audit_lines(report: Report, pen: Pen, brief: bool) -> Iterator[str]:
    """Every error. Unless the audit is all that was asked for, the rest is summed up."""
    audit, thorough = report.audit, pen.complete or report.scope == "audit"
    findings = summary.worst_first(audit.findings)
    errors, warnings = (sum(f.severity == s for f in findings) for s in ("error", "warning"))
    shown = len(findings) if thorough else errors + min(warnings, 0 if brief else _MOST_WARNINGS)
    for finding in findings[:shown]:
        yield from _finding(finding, pen, thorough or (finding.severity == "error" and not brief))
    lists_all = advice.command(report, "audit") if report.commit else "ifu report -v"
    for severity, rest in summary.group(findings[shown:], lambda f: f.severity).items():
        label = count(len(rest), "more " * (severity == "warning" and not brief) + severity)
        checks = summary.tally(finding.check for finding in rest)
        yield pen.flow(f"  {pen.paint(label, severity)}: ", f"{checks}. See `{lists_all}`.")
    if pen.complete:
        yield from (
            pen.fact("waived", f"{place(f.path, f.line)}  {f.check}  {f.id}", 2)
            for f in audit.waived
        )
    yield from pen.some([pen.fact("unchecked", path, 2) for path in audit.unchecked], 5)


def _finding(finding: Finding, pen: Pen, with_evidence: bool) -> Iterator[str]:
    severity = pen.paint(finding.severity.ljust(7), finding.severity)
    where = pen.paint(place(finding.path, finding.line), "bold")
    yield f"  {severity}  {where}  {finding.check}  {pen.paint(finding.id, 'id')}"
    yield pen.flow(" " * _INDENT, finding.message)
    if with_evidence:
        evidence = [line for text in finding.evidence for line in text.splitlines()]
        lines = [pen.flow(" " * (_INDENT + 2), line, "dim") for line in evidence]
        yield from pen.some(lines, 5, _INDENT + 2)
        facts = (("upstream", short(finding.commit)), ("fix", finding.fix))
        yield from (pen.fact(label, text, _INDENT) for label, text in facts if text)


def smoke_lines(report: Report, pen: Pen) -> Iterator[str]:
    if (smoke := report.smoke) is None:
        return
    if summary.smoke_is_stale(report):
        yield "  " + pen.paint(f"These are for {short(smoke.commit)}, not the tip.", "warn")
    for step in smoke.steps:
        status = pen.paint(step.status.ljust(7), step.status)
        yield pen.flow(f"  {status}  {pen.paint(summary.step_title(step))}  ", step.reason)
        if step.diagnosis:
            error = step.diagnosis.message.splitlines()
            yield from pen.some([pen.flow(" " * _INDENT, x, "bad") for x in error], 10, _INDENT)
        yield from (pen.fact(*fact, _INDENT) for fact in summary.diagnosis_facts(step))
        if step.log and (step.status == "failed" or report.scope == "smoke"):
            yield pen.fact("log", step.log, _INDENT)
