"""The audit's findings and the smoke steps, as text."""

from collections.abc import Iterator

from ifu.model.findings import Finding
from ifu.model.report import Report
from ifu.report import advice, summary
from ifu.report.terminal_style import TerminalStyle
from ifu.text.phrases import count, place, short

_INDENT = 11
_MOST_WARNINGS = 10


def audit_lines(report: Report, terminal: TerminalStyle, brief: bool) -> Iterator[str]:
    """Every error. Unless the audit is all that was asked for, the rest is summed up."""
    audit, thorough = report.audit, terminal.complete or report.scope == "audit"
    findings = summary.worst_first(audit.findings)
    errors, warnings = (summary.with_severity(report, each) for each in ("error", "warning"))
    shown = len(findings) if thorough else errors + min(warnings, 0 if brief else _MOST_WARNINGS)
    for finding in findings[:shown]:
        yield from finding_lines(
            finding, terminal, thorough or (finding.severity == "error" and not brief)
        )
    lists_all = advice.command(report, "audit") if report.commit else "ifu report -v"
    for severity, rest in summary.group(findings[shown:], lambda f: f.severity).items():
        label = count(
            len(rest), ("more " if severity == "warning" and not brief else "") + severity
        )
        checks = summary.tally(finding.check for finding in rest)
        yield terminal.flow(
            f"  {terminal.paint(label, severity)}: ", f"{checks}. See `{lists_all}`."
        )
    if terminal.complete:
        yield from (
            terminal.fact("waived", f"{place(f.path, f.line)}  {f.check}  {f.id}", 2)
            for f in audit.waived
        )
    yield from terminal.some([terminal.fact("unchecked", path, 2) for path in audit.unchecked], 5)


def finding_lines(finding: Finding, terminal: TerminalStyle, with_evidence: bool) -> Iterator[str]:
    severity = terminal.paint(finding.severity.ljust(7), finding.severity)
    where = terminal.paint(place(finding.path, finding.line), "bold")
    yield f"  {severity}  {where}  {finding.check}  {terminal.paint(finding.id, 'id')}"
    yield terminal.flow(" " * _INDENT, finding.message)
    if with_evidence:
        evidence = [line for text in finding.evidence for line in text.splitlines()]
        lines = [terminal.flow(" " * (_INDENT + 2), line, "dim") for line in evidence]
        yield from terminal.some(lines, 5, _INDENT + 2)
        facts = (("upstream", short(finding.commit)), ("fix", finding.fix))
        yield from (terminal.fact(label, text, _INDENT) for label, text in facts if text)


def smoke_lines(report: Report, terminal: TerminalStyle) -> Iterator[str]:
    if (smoke := report.smoke) is None:
        return
    if summary.smoke_is_stale(report):
        yield "  " + terminal.paint(f"These are for {short(smoke.commit)}, not the tip.", "warn")
    for step in smoke.steps:
        status = terminal.paint(step.status.ljust(7), step.status)
        yield terminal.flow(
            f"  {status}  {terminal.paint(summary.step_title(step))}  ", step.reason
        )
        if step.diagnosis:
            error = step.diagnosis.message.splitlines()
            yield from terminal.some(
                [terminal.flow(" " * _INDENT, x, "bad") for x in error], 10, _INDENT
            )
        yield from (terminal.fact(*fact, _INDENT) for fact in summary.diagnosis_facts(step))
        if step.log and (step.status == "failed" or report.scope == "smoke"):
            yield terminal.fact("log", step.log, _INDENT)
