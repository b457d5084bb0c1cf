"""Choose the base, and notice a history in which git's own choice would be wrong."""

from msgspec.structs import replace

from ifu.git.log import bases_of
from ifu.history.planning.reverts import before_reverts, fork_history
from ifu.history.planning.squashes import after_squashes
from ifu.history.planning.upstream import upstream_remote
from ifu.model.errors import UsageError
from ifu.model.plan import Plan
from ifu.session import Session
from ifu.text.phrases import short


def with_base(session: Session, plan: Plan) -> Plan:
    store = session.store
    bases = bases_of(store, plan.fork, plan.upstream)
    if session.repo.shallow and _is_cut_short(session, plan, bases):
        complete_history(session)
        bases = bases_of(store, plan.fork, plan.upstream)
        if session.repo.shallow and _is_cut_short(session, plan, bases):
            raise UsageError(
                "The clone is too shallow to find the merge base, and no remote has the rest.",
                "Run `git fetch --unshallow`, or set `fetch-depth: 0` in the workflow.",
            )
    if not bases:
        raise UsageError(
            f"The fork ({short(plan.fork)}) and upstream ({short(plan.upstream)}) "
            "share no history.",
            "Check `upstream.url`. If the fork began as a copy of upstream's files, "
            "pass --base with the upstream commit that was copied.",
        )
    plan = replace(plan, base=bases[0])
    if len(bases) > 1:
        names = ", ".join(map(short, bases))
        plan = plan.noted(f"There are several merge bases ({names}); git merged them into one.")
    history = fork_history(session, plan)
    return after_squashes(session, before_reverts(session, plan, history), history)


def _is_cut_short(session: Session, plan: Plan, bases: list[str]) -> bool:
    """Whether a better base could lie beyond the edge of a shallow clone."""
    edge = set((session.repo.git_dir / "shallow").read_text().split())
    reached = session.store.text("rev-list", plan.fork, plan.upstream, "--not", *bases)
    return not edge.isdisjoint(reached.split())


def complete_history(session: Session) -> None:
    """Fetch what a shallow clone lacks, from whichever remote has it."""
    for remote in filter(None, (session.fork_remote, upstream_remote(session))):
        if session.repo.shallow:
            session.progress("The clone is shallow; fetching its history")
            remote.fetch(unshallow=True)
