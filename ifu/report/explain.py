"""Add to a Report what history and the files say about it. It changes no result."""

from msgspec.structs import replace

from ifu.git.log import walk
from ifu.git.store import Store
from ifu.history.hand_edits import hand_edits
from ifu.merge.candidates import reviewed
from ifu.model.report import Context, Report, Settled
from ifu.report.areas import by_area
from ifu.report.contexts import with_applied_contexts, with_contexts
from ifu.session import Session
from ifu.text.diff import edits_by_line, place_in
from ifu.text.lines import split_lines
from ifu.text.markers import find_blocks

_AROUND = 3


def explain(session: Session, report: Report) -> Report:
    """Everything that a page or a pull request shows. What is there already is kept."""
    store, plan = session.store, report.plan
    if report.causes is None:
        shas = {each.commit for each in (*report.audit.findings, *report.audit.waived)}
        shas = (shas | {fix.commit for fix in report.fixes}) - {""}
        found = walk(store, commits=sorted(shas)) if shas else []
        report = replace(report, causes={commit.sha: commit for commit in found})
    if report.scope != "merge" or report.plan.up_to_date:
        return report
    report = with_applied_contexts(session, with_contexts(session, reviewed(session, report)))
    report = with_outcomes(store, report)
    if report.areas is None:
        commits = walk(store, plan.upstream, f"^{plan.already_merged}", changes=True)
        areas = by_area([commit for commit in commits if len(commit.parents) < 2])
        report = replace(report, areas=areas, upstream_commits=len(commits))
    if report.hand_edits is None and report.commit:
        report = replace(report, hand_edits=hand_edits(store, plan, report.commit))
    return report


def with_outcomes(store: Store, report: Report) -> Report:
    contexts = dict(report.contexts or {})
    for settled in report.settled:
        if context := _answer_to(store, settled, report.tree):
            contexts[settled.id] = context
    for conflict in report.conflicts:
        # The headers are stamped after the merge, and that may change the same lines again.
        is_header = conflict.decision.strategy == "header" and not conflict.needs_person
        if not (is_header and conflict.path in report.headers and conflict.line):
            continue
        if size := len(split_lines(conflict.decision.candidates[0].text)):
            lines = split_lines(store.file(report.tree, conflict.path) or b"")
            result = b"".join(lines[conflict.line - 1 :][:size])
            contexts[conflict.id] = replace(report.context(conflict), result=result)
    return replace(report, contexts=contexts)


def _answer_to(store: Store, settled: Settled, tree: str) -> Context | None:
    if settled.conflict is None or settled.conflict.hunk is None:
        return None
    then, now = (store.file(each, settled.path) or b"" for each in (settled.tree, tree))
    block = next((each for each in find_blocks(then) if each.line == settled.conflict.line), None)
    if block is None:
        return None
    marked = block.line - 1, block.line - 1 + len(split_lines(then[block.start : block.end]))
    start, end = place_in(edits_by_line(then, now), *marked)
    lines = split_lines(now)
    return Context(
        before=b"".join(lines[max(start - _AROUND, 0) : start]),
        result=b"".join(lines[start:end]),
        after=b"".join(lines[end : end + _AROUND]),
    )
