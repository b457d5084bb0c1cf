"""Read a fork's profile from git."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from typing import get_type_hints

from ifu.git.results import Results
from ifu.git.store import Store
from ifu.model.plan import Plan
from ifu.profile.difference import Difference
from ifu.profile.profile import Overrides, Profile
from ifu.profile.twins import Twin
from ifu.session import Session


def profile_of(session: Session, plan: Plan) -> Profile:
    """The fork before the merge, so that every stage of one merge sees the same."""
    overrides = Overrides.of(session.config)
    profile = _remembering(session.store, plan.base, plan.fork, overrides)
    profile.results = session.results
    return profile


def profile_between(store: Store, upstream: str, fork: str, overrides: Overrides) -> Profile:
    """`upstream` is the newest upstream commit that the commit `fork` holds."""
    return Profile(Difference(store, upstream, fork), overrides)


class _RememberingProfile(Profile):
    """Each lazy part that is plain data is kept between commands."""

    results: Results

    def __init__(self, store: Store, upstream: str, fork: str, overrides: Overrides) -> None:
        super().__init__(Difference(store, upstream, fork), overrides)
        self.key = ("profile", upstream, fork, overrides)

    def twins_of(self, originals: Iterable[str]) -> tuple[Twin, ...]:
        paths = tuple(originals)
        find = partial(super().twins_of, paths)
        return self.results.get((self.key, "twins of", paths), tuple[Twin, ...], find)


def _remembered(name: str, part: Callable[[Profile], object]) -> cached_property[object]:
    def get(profile: _RememberingProfile) -> object:
        kind = get_type_hints(part)["return"]
        return profile.results.get((profile.key, name), kind, lambda: part(profile))

    remembered = cached_property(get)
    remembered.__set_name__(_RememberingProfile, name)
    return remembered


for _name, _part in vars(Profile).items():
    if isinstance(_part, cached_property):
        setattr(_RememberingProfile, _name, _remembered(_name, _part.func))
_remembering = lru_cache(maxsize=2)(_RememberingProfile)
