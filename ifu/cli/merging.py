"""The merge that the shared options ask for."""

from ifu.cli.opening import open_session, request
from ifu.cli.options import shared
from ifu.history.planning.plan import make_plan
from ifu.merge.merge import MergeOptions
from ifu.model.plan import Plan
from ifu.session import Session


def merge_options() -> MergeOptions:
    given = shared()
    return MergeOptions(
        given.branch, not given.no_headers, given.accept_proposals, not given.no_port
    )


def planned_merge() -> tuple[Session, Plan, MergeOptions]:
    given, chosen = shared(), merge_options()
    session = open_session(given.fork, given.target)
    plan = make_plan(session, request())
    if given.until_blocked:
        from ifu.merge.until_blocked import until_blocked

        plan = until_blocked(session, plan, chosen)
    return session, plan, chosen
