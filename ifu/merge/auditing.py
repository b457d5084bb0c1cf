"""Audit a merge's result."""

from msgspec.structs import replace

from ifu.audit.run import findings_of, run_task, tasks_of
from ifu.audit.view import AuditedMerge
from ifu.history.profiles import profile_of
from ifu.merge.stored_trees import StoredTrees
from ifu.model.findings import AuditResult
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.session import Session


def audit(
    session: Session, plan: Plan, tree: str, marked: frozenset[str], is_by_hand: bool = False
) -> AuditResult:
    """`marked` are the paths whose conflicts the report already lists as open."""
    if not session.config.audit.enabled:
        return AuditResult()
    trees = StoredTrees(session, plan, tree)
    merged = AuditedMerge(trees, session.config, profile_of(session, plan), marked, is_by_hand)
    trees.prefetch(merged.likely_reads())
    checked = session.spread(lambda task: run_task(merged, task), tasks_of(merged))
    return findings_of(merged, checked, trees.blame)


def audited(session: Session, report: Report) -> Report:
    session.progress("Auditing the result")
    marked = frozenset(conflict.path for conflict in report.open_conflicts)
    return replace(report, audit=audit(session, report.plan, report.tree, marked))
