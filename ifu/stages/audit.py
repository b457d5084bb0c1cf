"""Audit a merge's result."""

from ifu.audit.model import AuditResult
from ifu.merge.plan import Plan
from ifu.stages.session import Session


def audit(session: Session, plan: Plan, tree: str, marked: frozenset[str]) -> AuditResult:
    """`marked` are the paths whose conflicts the report already lists as open."""
    return AuditResult()
