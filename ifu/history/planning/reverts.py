"""A reverted merge is still an ancestor, so git would never bring its changes again."""

from collections.abc import Iterator
from datetime import timedelta

from msgspec.structs import replace

from ifu.git.log import only_in
from ifu.git.store import Store
from ifu.history.undoing import undoing_commit
from ifu.model.objects import Commit
from ifu.model.plan import Plan
from ifu.session import Session
from ifu.text.phrases import short

# A revert that has stood for longer is taken as meant.
_LOOK_BACK = timedelta(days=90)


def fork_history(session: Session, plan: Plan) -> list[Commit]:
    """The fork's own commits, oldest first."""
    other = plan.base if plan.chosen_base else plan.upstream
    return only_in(session.store, plan.fork, other)[::-1]


def _recent_merges(
    store: Store, plan: Plan, history: list[Commit]
) -> Iterator[tuple[Commit, str, str]]:
    """Newest first, each with the fork's parent and upstream's."""
    own = {commit.sha for commit in history}
    oldest = min(map(store.time, (plan.base, plan.fork))) - _LOOK_BACK.total_seconds()
    for commit in reversed(history):
        merged = [parent for parent in commit.parents if parent not in own]
        is_recent = commit.time >= oldest or plan.base in merged
        if len(commit.parents) == 2 and merged and is_recent:
            upstream = plan.base if plan.base in merged else merged[-1]
            before = next((parent for parent in commit.parents if parent != upstream), upstream)
            yield commit, before, upstream


def before_reverts(session: Session, plan: Plan, history: list[Commit]) -> Plan:
    """The newest merge comes again if it was reverted. An older one can only be named."""
    store = session.store
    merges = list(_recent_merges(store, plan, history))
    store.diff_all((before, commit.sha) for commit, before, _ in merges)
    for commit, before, upstream in merges:
        revert = undoing_commit(store, history, before, commit.sha, upstream, plan.base)
        if revert is None or not store.is_ancestor(upstream, plan.base):
            continue
        earlier = next(iter(store.merge_bases(*commit.parents)), upstream)
        if earlier == upstream:
            continue
        cause = (
            f"The merge {short(commit.sha)} of upstream's {short(upstream)} was reverted by "
            f"{short(revert.sha)}"
        )
        if upstream == plan.base:
            plan = replace(plan, base=earlier, chosen_base=True).noted(
                f"{cause}, so git takes changes for merged that the fork lacks. They come again, "
                f"from {short(earlier)}. To leave them out, pass `--base {short(upstream)}`."
            )
            return before_reverts(session, plan, fork_history(session, plan))
        if not any(change.new for change in store.diff(before, commit.sha)):
            # It only deleted files, so the fork lacks nothing of upstream's.
            continue
        command = f"git revert {'-m 1 ' if len(revert.parents) > 1 else ''}{short(revert.sha)}"
        plan = plan.noted(
            f"{cause}, and later merges went over it, so the fork still lacks its changes and no "
            f"merge will bring them. To get them back, run `{command}`, and keep any other "
            "work that the commit holds."
        )
    return plan
