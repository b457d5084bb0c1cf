"""The commits that follow a merge: its fixes, then its headers."""

from collections.abc import Sequence

from msgspec.structs import replace

from ifu.headers.stamp import commit_headers
from ifu.history.commits import record_of, write_commit
from ifu.merge.porting.port import Ported
from ifu.model.fixes import Fix
from ifu.model.plan import Plan
from ifu.session import Session
from ifu.text.phrases import count, short


def commit_port(session: Session, parent: str, ported: Ported, is_a_persons: bool = False) -> str:
    """The new tip, which is `parent` if nothing changed. No ref moves."""
    plan, tip = ported.report.plan, parent
    if ported.applied:
        subject = f"Port upstream's changes to ROCm: {count(len(ported.applied), 'fix', 'fixes')}"
        tip = commit_fixes(session, plan, tip, ported.tree, subject, ported.applied, is_a_persons)
    if ported.report.tree != ported.tree:
        tip = commit_headers(session, plan, tip, ported.report.tree)
    return tip


def commit_fixes(
    session: Session,
    plan: Plan,
    parent: str,
    tree: str,
    subject: str,
    fixes: Sequence[Fix],
    is_a_persons: bool,
) -> str:
    record = replace(record_of("fix" if is_a_persons else "port", tree, plan), fixes=tuple(fixes))
    return write_commit(session, record, [parent], subject, "\n".join(map(_line, fixes)))


def _line(fix: Fix) -> str:
    behind = f" (upstream's {short(fix.commit)})" if fix.commit else ""
    return f"{fix.id} {fix.kind} in {fix.path}: {fix.reason}{behind}"
