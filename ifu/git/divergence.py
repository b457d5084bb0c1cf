"""How two commits differ, from one walk that the whole merge shares.

A walk of the fork's own commits goes back to the day of the fork, and is the slowest thing that
git does in a merge. `git merge-base` would take the same way again.
"""

from ifu.git.log import walk
from ifu.git.store import Store
from ifu.model.objects import Commit


def only_in(store: Store, tip: str, other: str) -> list[Commit]:
    """The commits that `tip` has and `other` lacks. Children come before their parents."""
    key = (tip, other)
    if key not in store.walks or store.is_shallow:
        store.walks[key] = walk(store, "--date-order", tip, f"^{other}")
    return store.walks[key]


def bases_of(store: Store, fork: str, upstream: str) -> list[str]:
    """Like `store.merge_bases`, for two commits whose own commits will be asked for anyway."""
    theirs = only_in(store, upstream, fork)
    own = {commit.sha for commit in theirs}
    edge = {parent for commit in theirs for parent in commit.parents} - own
    # Wrong dates can make a walk list too much, never too little. Then the two lists meet.
    reached = {fork, *(p for commit in only_in(store, fork, upstream) for p in commit.parents)}
    if len(edge) == 1 and own.isdisjoint(reached):
        return list(edge)
    return store.merge_bases(fork, upstream)


def changes_since(store: Store, base: str, tip: str) -> list[Commit]:
    """Like `only_in`, and each commit but a merge carries its changes."""
    key = (tip, base, "changes")
    if key not in store.walks:
        store.walks[key] = walk(store, "--date-order", tip, f"^{base}", changes=True)
    return store.walks[key]
