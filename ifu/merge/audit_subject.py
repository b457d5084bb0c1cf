"""What `ifu audit` looks at: a commit, the work tree, or the merge that ifu would make."""

from collections.abc import Sequence

from msgspec.structs import replace

from ifu.config.withheld import withheld_test
from ifu.git.worktree import snapshot
from ifu.history.branch import Branch, NoMerge, read_branch, recorded_branch
from ifu.history.past_merges import upstream_merges
from ifu.history.planning.ancestry import with_base
from ifu.history.planning.plan import Request, make_plan
from ifu.merge.attributes import MergeAttributes
from ifu.merge.handoff.status import status
from ifu.merge.merge import MergeOptions, predict
from ifu.merge.porting.port import AuditMode, audited
from ifu.model.conflicts import Conflict
from ifu.model.findings import Finding
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.session import Session


def audit_revision(session: Session, revision: str | None, request: Request) -> Report:
    repo, store = session.repo, session.store
    tip = repo.commit(revision) if revision else repo.find("HEAD")
    merging = repo.find("MERGE_HEAD") if revision is None and repo.work_tree else None
    branch = None
    if request.fork and request.upstream:
        plan = _as_before_the_merge(session, make_plan(session, request))
        if revision is None and not _holds(session, plan, tip, merging):
            session.progress(
                "No commit is named, so this is the merge that `ifu merge --no-port` would make."
            )
            predicted = predict(
                session.quiet().configured("audit", enabled=False), plan, MergeOptions()
            )
            return _audited(session, Report(plan, predicted.tree))
    elif merging and tip and not _is_catch_up(session, tip, merging):
        plan = _with_sides(session, Plan(tip, merging, ""), request)
    else:
        branch = read_branch(session, tip or repo.commit("HEAD"), revision or "")
        plan = replace(branch.plan, fork=merging) if merging else branch.plan
        plan = _with_sides(session, plan, request) if request.fork or request.upstream else plan
        session = session.without_headers() if "no-headers" in branch.options else session
    assert tip is not None
    tree = snapshot(repo) if revision is None and repo.work_tree else store.tree_of(tip)
    report = Report(plan, tree, commit=tip if tree == store.tree_of(tip) else "")
    left = _open_conflicts(session, branch) if branch and report.commit else []
    report = _audited(session, report, not (branch and branch.records), left)
    # A gate must also fail on the open conflicts that no markers show, such as modify/delete.
    unmarked = [_still_open(conflict) for conflict in left if conflict.whole]
    findings = (*unmarked, *report.audit.findings)
    return replace(report, audit=replace(report.audit, findings=findings))


def subject_at(session: Session, tip: str, name: str, sides: Request) -> tuple[Plan, Branch | None]:
    """The merge that a branch holds, and the branch if it can be read as that merge's."""
    if sides.fork and sides.upstream:
        plan = _as_before_the_merge(session, make_plan(session, sides))
        if _holds(session, plan, tip) and not plan.up_to_date:
            branch = recorded_branch(session, tip, name)
            is_its_merge = branch and branch.plan.commits == plan.commits
            return (branch.plan, branch) if branch and is_its_merge else (plan, None)
    hinted = replace(session, fork_hint=sides.fork, upstream_hint=sides.upstream)
    branch = read_branch(hinted, tip, name)
    return branch.plan, branch


def _holds(session: Session, plan: Plan, *heads: str | None) -> bool:
    return all(
        any(session.store.is_ancestor(side, head) for head in heads if head)
        for side in (plan.fork, plan.upstream)
    )


def _open_conflicts(session: Session, branch: Branch) -> list[Conflict]:
    if "markers" in session.config.audit.skip or not any(each.left for each in branch.records):
        return []
    return status(session.quiet(), branch, with_audit=False).open_conflicts


def _still_open(conflict: Conflict) -> Finding:
    return Finding(
        "markers",
        "error",
        conflict.path,
        0,
        f"This {conflict.kind} conflict is still open. It has no markers.",
        fix=f"Settle it with `ifu resolve {conflict.id}`.",
        id=conflict.id,
    )


def _is_catch_up(session: Session, tip: str, merging: str) -> bool:
    """Whether the merge in progress brings the moved target into an IFU branch."""
    try:
        plan = read_branch(session, tip).plan
    except NoMerge:
        return False
    return session.store.is_ancestor(plan.fork, merging)


def _with_sides(session: Session, plan: Plan, request: Request) -> Plan:
    fork = session.repo.commit(request.fork) if request.fork else plan.fork
    upstream = session.repo.commit(request.upstream) if request.upstream else plan.upstream
    return _as_before_the_merge(
        session, with_base(session, replace(plan, fork=fork, upstream=upstream))
    )


def _as_before_the_merge(session: Session, plan: Plan) -> Plan:
    """`--fork dev` may name a branch that the merge has since been made on."""
    if not plan.up_to_date:
        return plan
    merges = upstream_merges(session, plan.fork, plan.upstream)
    return merges[0].plan if merges else plan


def _audited(
    session: Session, report: Report, is_by_hand: bool = False, left: Sequence[Conflict] = ()
) -> Report:
    """`audit.enabled` is about the other commands: this one was asked for."""
    asked, mode = session.configured("audit", enabled=True), AuditMode(is_by_hand, bool(left))
    report = audited(asked.quiet(), replace(report, conflicts=tuple(left)), mode)
    attributes = MergeAttributes(session.store, report.plan, withheld_test(session.config))
    return replace(report, conflicts=(), scope="audit", notes=attributes.ours_notes(report.tree))
