"""Read a fork's profile from git."""

from functools import lru_cache

from ifu.git.store import Store
from ifu.model.plan import Plan
from ifu.profile.difference import Difference
from ifu.profile.profile import Overrides, Profile
from ifu.session import Session


def profile_of(session: Session, plan: Plan) -> Profile:
    """The fork before the merge, so that every stage of one merge sees the same."""
    return profile_between(session.store, plan.base, plan.fork, Overrides.of(session.config))


@lru_cache(maxsize=2)
def profile_between(store: Store, upstream: str, fork: str, overrides: Overrides) -> Profile:
    """`upstream` is the newest upstream commit that the commit `fork` holds."""
    return Profile(Difference(store, upstream, fork), overrides)
