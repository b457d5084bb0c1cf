"""`ifu fix`: commit or decline fixes on a branch that holds a merge, whoever made it."""

from collections.abc import Sequence

from msgspec.structs import replace

from ifu.git.worktree import advance
from ifu.history.branch import Branch, branch_tip
from ifu.history.planning.plan import Request
from ifu.history.targets import check_writable
from ifu.merge.audit_subject import subject_at
from ifu.merge.handoff.status import about_to_audit, status
from ifu.merge.porting.choice import FixChoice
from ifu.merge.porting.commits import commit_fixes, commit_port
from ifu.merge.porting.port import AuditMode, audited, port
from ifu.model.errors import UsageError
from ifu.model.fixes import Fix
from ifu.model.report import Report
from ifu.model.value import Value
from ifu.session import Session
from ifu.text.phrases import count


class FixRequest(Value, frozen=True):
    branch: str | None
    sides: Request
    choice: FixChoice
    decline: bool = False
    dry_run: bool = False


def fix(session: Session, request: FixRequest) -> Report:
    name, tip = branch_tip(session, request.branch)
    if session.repo.find("MERGE_HEAD") and name == session.repo.current_branch():
        raise UsageError("A merge is in progress.", "Commit it, and run `ifu fix` again.")
    plan, branch = subject_at(session, tip, name, request.sides)
    is_by_hand = not (branch and branch.merges[0].record)
    session, mode = session.configured("audit", enabled=True), AuditMode(is_by_hand)
    if branch and not is_by_hand:
        session, report = about_to_audit(session, branch, status(session, branch, with_audit=False))
    else:
        report = Report(plan, session.store.tree_of(tip), name, tip, scope="audit")
    if not request.dry_run:
        hinted = replace(session, fork_hint=request.sides.fork)
        check_writable(hinted, name, branch.plan.target if branch else "")
    if request.decline:
        offered = audited(session, report, mode)
        named = request.choice.among([(each, [each.path]) for each in offered.fixes])
        if done := next((each for each in named if each.state == "applied"), None):
            raise UsageError(
                f"Fix {done.id} is applied.", "Take its lines out and commit, and it stays out."
            )
        if fresh := [each for each in named if not each.declined]:
            report = replace(report, commit=decline(session, offered, fresh))
        return audited(session, report, mode)
    ported = port(session, report, request.choice, mode=mode)
    if request.dry_run:
        note = f"Dry run: {count(len(ported.applied), 'fix', 'fixes')} would be committed."
        return replace(ported.report, notes=(*report.notes, note))
    new_tip = commit_port(session, tip, ported, request.choice.is_a_persons)
    if new_tip != tip:
        advance(session.repo, name, tip, new_tip)
    return replace(ported.report, commit=new_tip)


def decline(session: Session, report: Report, fixes: Sequence[Fix]) -> str:
    """An empty commit, so that every clone knows. Returns the branch's new tip."""
    subject = f"Decline {count(len(fixes), 'fix', 'fixes')}"
    declined = [replace(each, state="open", declined=True) for each in fixes]
    tip = commit_fixes(session, report.plan, report.commit, report.tree, subject, declined, True)
    advance(session.repo, report.branch, report.commit, tip)
    return tip


def port_branch(
    session: Session, branch: Branch, report: Report, choice: FixChoice | None
) -> Report:
    """Commit the chosen fixes and the missing headers after the surveyed tip. No ref moves."""
    session, report = about_to_audit(session, branch, report)
    ported = port(session, report, choice, stamp_first=True)
    tip = commit_port(session, branch.tip, ported, bool(choice and choice.is_a_persons))
    return replace(ported.report, commit=tip)
