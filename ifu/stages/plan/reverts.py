"""A reverted merge is still an ancestor, so git would never bring its changes again."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import takewhile

from msgspec.structs import replace

from ifu.git.divergence import only_in
from ifu.git.log import walk
from ifu.git.store import Store
from ifu.merge.plan import Plan
from ifu.objects import Change, Commit
from ifu.stages.session import Session

# A revert that has stood for longer is taken as meant.
_LOOK_BACK = timedelta(days=90)
_SAMPLE, _LARGE_SAMPLE = 20, 200


def fork_history(session: Session, plan: Plan) -> list[Commit]:
    """The fork's own commits, oldest first."""
    other = plan.base if plan.chosen_base else plan.upstream
    return only_in(session.store, plan.fork, other)[::-1]


def before_reverts(session: Session, plan: Plan, history: list[Commit]) -> Plan:
    """The newest merge comes again if it was reverted. An older one can only be named."""
    store = session.store
    own = {commit.sha for commit in history}
    reverts: list[Commit] = []
    oldest = min(map(store.time, (plan.base, plan.fork))) - _LOOK_BACK.total_seconds()
    recent = list(takewhile(lambda each: each.time >= oldest, reversed(history)))
    named = [
        c.sha for c in recent if len(c.parents) == 1 and "revert" in store.message(c.sha).lower()
    ]
    listed = walk(store, changes=True, commits=named) if named else []
    undoing = {commit.sha: _still_standing(store, commit, plan.fork) for commit in listed}
    for commit in recent:
        if commit.sha in undoing:
            reverts.append(undoing[commit.sha])
        merged = [parent for parent in commit.parents if parent not in own]
        if not reverts or len(commit.parents) != 2 or not merged:
            continue
        upstream = plan.base if plan.base in merged else merged[-1]
        revert = _revert_of(store, commit, upstream, plan.fork, reverts)
        if revert is None or not store.is_ancestor(upstream, plan.base):
            continue
        earlier = next(iter(store.merge_bases(*commit.parents)), upstream)
        if earlier == upstream:
            continue
        cause = f"The merge {commit.sha[:10]} of upstream's {upstream[:10]} was reverted"
        if upstream == plan.base:
            plan = replace(plan, base=earlier, chosen_base=True).noted(
                f"{cause}, so git takes changes for merged that the fork lacks. "
                f"They come again, from {earlier[:10]}."
            )
            return before_reverts(session, plan, fork_history(session, plan))
        plan = plan.noted(
            f"{cause}, and later merges went over it, so the fork still lacks its changes and no "
            f"merge will bring them. To get them back, run `git revert {revert.sha[:10]}`."
        )
    return plan


def _still_standing(store: Store, revert: Commit, fork: str) -> Commit:
    """With a sample of its changes: those that no later commit has overwritten."""
    kept = (c for c in _sample(revert.changes) if c.new == store.entry(fork, c.path))
    return revert._replace(changes=tuple(kept))


def _revert_of(
    store: Store, merge: Commit, upstream: str, fork: str, reverts: list[Commit]
) -> Commit | None:
    """The revert, if most files that the merge brought are still back as they were."""
    before = next(parent for parent in merge.parents if parent != upstream)

    def is_back(change: Change) -> bool:
        old = store.entry(before, change.path)
        return old == store.entry(fork, change.path) and old != store.entry(merge.sha, change.path)

    # Most reverts are of something else, and a few of their paths show it without a diff.
    for revert in reverts:
        if any(map(is_back, revert.changes)):
            break
    else:
        return None
    changed = store.diff(before, merge.sha)
    # A file that was merged or conflicted may be back because a person kept the fork's side.
    telling = [c for c in changed if c.new == store.entry(upstream, c.path)] or changed
    sample = _sample(telling, _LARGE_SAMPLE)
    return revert if 2 * sum(map(is_back, sample)) > len(sample) else None


def _sample(changes: Sequence[Change], size: int = _SAMPLE) -> Sequence[Change]:
    return changes[:: len(changes) // size + 1]
