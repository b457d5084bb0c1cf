"""What is still open on an IFU branch, worked out from its parents and its tip."""

from msgspec.structs import replace

from ifu.report.model import Report
from ifu.stages.audit import audit
from ifu.stages.branch import Branch
from ifu.stages.combine import combine
from ifu.stages.session import Session


def status(session: Session, branch: Branch, with_audit: bool = True) -> Report:
    tree = session.store.tree_of(branch.tip)
    report = replace(
        combine(session, branch.plan), tree=tree, branch=branch.name, commit=branch.tip
    )
    marked = frozenset(conflict.path for conflict in report.open_conflicts)
    return (
        replace(report, audit=audit(session, branch.plan, tree, marked)) if with_audit else report
    )
