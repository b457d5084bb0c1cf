"""Findings, fixes, smoke steps and a model's answers, as lines for a terminal."""

from collections.abc import Iterator, Sequence

from ifu.git.patches import patch_between
from ifu.git.store import Store
from ifu.model.assist import AssistResult, Unreviewed
from ifu.model.findings import Finding
from ifu.model.fixes import Fix
from ifu.model.report import Report
from ifu.report import advice, summary
from ifu.report.patches import lines_of
from ifu.report.terminal_style import TerminalStyle
from ifu.text.phrases import count, place, short

# The columns where the details start. A smoke step's are level with a finding's.
_ANSWER, _FINDING, _FIX = 4, 11, 12
_MOST_WARNINGS = 10


def audit_lines(report: Report, terminal: TerminalStyle, brief: bool) -> Iterator[str]:
    """Every error. Unless the audit is all that was asked for, the rest is summed up."""
    audit, thorough = report.audit, terminal.complete or report.scope == "audit"
    findings = summary.worst_first(audit.findings)
    errors, warnings = (summary.with_severity(report, each) for each in ("error", "warning"))
    shown = len(findings) if thorough else errors + min(warnings, 0 if brief else _MOST_WARNINGS)
    for finding in findings[:shown]:
        with_evidence = thorough or (finding.severity == "error" and not brief)
        yield from finding_lines(finding, terminal, with_evidence)
    lists_all = advice.command(report, "audit") if report.commit else "ifu report -v"
    for severity, rest in summary.group(findings[shown:], lambda f: f.severity).items():
        noun = "more warning" if severity == "warning" and not brief else severity
        label = terminal.paint(count(len(rest), noun), severity)
        checks = summary.tally(finding.check for finding in rest)
        yield terminal.flow(f"  {label}: ", f"{checks}. See `{lists_all}`.")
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
    yield terminal.flow(" " * _FINDING, finding.message)
    if with_evidence:
        evidence = [line for text in finding.evidence for line in text.splitlines()]
        lines = [terminal.flow(" " * (_FINDING + 2), line, "dim") for line in evidence]
        yield from terminal.some(lines, 5, _FINDING + 2)
        facts = (("upstream", short(finding.commit)), ("fix", finding.fix))
        yield from (terminal.fact(label, text, _FINDING) for label, text in facts if text)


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
                [terminal.flow(" " * _FINDING, x, "bad") for x in error], 10, _FINDING
            )
        yield from (terminal.fact(*fact, _FINDING) for fact in summary.diagnosis_facts(step))
        if step.log and (step.status == "failed" or report.scope == "smoke"):
            yield terminal.fact("log", step.log, _FINDING)


def fixes_lines(fixes: Sequence[Fix], terminal: TerminalStyle, patches: bool) -> Iterator[str]:
    for path, in_file in sorted(summary.group(fixes, lambda fix: fix.path).items()):
        yield f"  {terminal.paint(path, 'bold')}"
        for fix in in_file:
            yield from fix_lines(fix, terminal, patches)


def fix_lines(fix: Fix, terminal: TerminalStyle, with_patch: bool) -> Iterator[str]:
    paint = terminal.paint
    behind = f" (upstream's {short(fix.commit)})" if fix.commit else ""
    head = f"    {paint(fix.id, 'id')}  {paint(fix.state.ljust(8), fix.state)} "
    yield terminal.flow(head, f"{fix.kind}: {fix.reason}{behind}")
    if with_patch:
        yield from _git_patch(fix.patch, terminal, _FIX)


def patch_of_answer(store: Store, item: Unreviewed) -> bytes:
    return patch_between(store, store.parents(item.commit)[0], item.commit)


def unreviewed_lines(items: Sequence[Unreviewed], terminal: TerminalStyle) -> Iterator[str]:
    for answer in summary.by_commit(items):
        yield from answer_lines(answer, terminal)


def answer_lines(
    items: Sequence[Unreviewed], terminal: TerminalStyle, store: Store | None = None
) -> Iterator[str]:
    """What one commit answers. Given a `store`, its patch too."""
    paint, first = terminal.paint, items[0]
    paths = ", ".join(dict.fromkeys(each.path for each in items))
    ids = " ".join(each.id for each in items)
    yield f"  {paint(paths, 'bold')}  {paint(ids, 'id')}  {paint(short(first.commit), 'dim')}"
    facts = summary.answer_facts(first.answer)
    yield from (terminal.fact(label, text, _ANSWER) for label, text in facts)
    lost = [
        terminal.fact("" if n else "lacks", x, _ANSWER) for n, x in enumerate(first.answer.lost)
    ]
    yield from terminal.some(lost, 3, _ANSWER + 9)
    if store:
        yield from _git_patch(patch_of_answer(store, first), terminal, _ANSWER)


def unanswered_lines(result: AssistResult | None, terminal: TerminalStyle) -> Iterator[str]:
    paint = terminal.paint
    for task in summary.unanswered(result):
        ids = paint(" ".join(task.ids), "id")
        yield f"  {paint(task.path, 'bold')}  {ids}  {paint(task.state, 'warn')}"
        yield terminal.flow(" " * _ANSWER, task.reason)


def _git_patch(patch: bytes, terminal: TerminalStyle, indent: int) -> list[str]:
    lines = (line for line in lines_of(patch) if not line.startswith(("diff --git ", "index ")))
    return terminal.patch(lines, indent)
