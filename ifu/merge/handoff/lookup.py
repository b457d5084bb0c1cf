"""Find a conflict, fix or finding by its id, in whichever report has it."""

from collections.abc import Iterator
from contextlib import suppress

from ifu.history.branch import NoMerge, open_branch
from ifu.history.planning.plan import Request, make_plan
from ifu.merge.audit_subject import audit_revision
from ifu.merge.handoff.status import status
from ifu.merge.merge import MergeOptions, predict
from ifu.model.errors import UsageError, did_you_mean
from ifu.model.report import Item, Report
from ifu.resolve.groups import groups_of
from ifu.session import Session


def look_up(session: Session, identity: str, branch: str | None) -> tuple[Report, Item]:
    ids: set[str] = set()
    for report in _reports(session, branch):
        # A finding's id ends in tags for its uses, which may be left out.
        found = (each for each in report.items if identity in (each.id, each.id.partition("-")[0]))
        if item := next(found, None):
            return report, item
        for group in groups_of(report.open_conflicts).values():
            if group.id == identity:
                return report, group.conflicts[0]
        ids.update(each.id for each in report.items)
    raise UsageError(
        f"No conflict, fix or finding has the id `{identity}`.",
        did_you_mean(identity, sorted(ids), "`ifu status` and `ifu audit` list them."),
    )


def _reports(session: Session, name: str | None) -> Iterator[Report]:
    """The reports of `status`, `audit` and `report`, the quickest first."""
    sides = Request(session.fork_hint, session.upstream_hint)
    has_sides, is_target = bool(sides.fork or sides.upstream) and not name, True
    with suppress(*() if name else (NoMerge,)):
        branch = open_branch(session, name)
        # On the target, this is a merge of the past, and the id is more likely a dry run's.
        is_target = branch.name == branch.plan.target and not name
        if not (is_target and has_sides):
            yield status(session, branch, with_audit=False)
            yield status(session, branch)
    if name:
        yield audit_revision(session, branch.tip, Request())
        return
    if has_sides or (is_target and session.config.upstream.url):
        yield predict(session, make_plan(session, sides), MergeOptions())
    with suppress(NoMerge):
        yield audit_revision(session, None, sides)
