"""Predict a merge, or write it to an IFU branch."""

from msgspec.structs import replace

from ifu.history.records import Record, commit_message
from ifu.merge.plan import Plan
from ifu.report.model import Report
from ifu.stages.audit import audit
from ifu.stages.combine import combine
from ifu.stages.session import Session
from ifu.value import Value


class MergeOptions(Value, frozen=True):
    branch: str | None = None
    headers: bool = True
    accept_proposals: bool = False


def branch_name(session: Session, target: str) -> str:
    return f"{target}_IFU_{session.today:%Y%m%d}"


def predict(session: Session, plan: Plan, options: MergeOptions) -> Report:
    if plan.up_to_date:
        return Report(plan, session.store.tree_of(plan.fork))
    report = combine(session, plan, options.accept_proposals)
    marked = frozenset(conflict.path for conflict in report.open_conflicts)
    return replace(report, audit=audit(session, plan, report.tree, marked))


def merge(session: Session, plan: Plan, options: MergeOptions) -> Report:
    report = predict(session, plan, options)
    if plan.up_to_date:
        return report
    name = options.branch or branch_name(session, plan.target)
    record = Record(
        "merge", report.tree, plan.fork, plan.upstream, plan.base, plan.target, plan.source
    )
    message = commit_message(f"Merge upstream {plan.source} into {plan.target}", "", record)
    commit = session.repo.write_commit(report.tree, (plan.fork, plan.upstream), message, False)
    session.repo.move_ref(f"refs/heads/{name}", commit, session.repo.find(f"refs/heads/{name}"))
    return replace(report, branch=name, commit=commit)
