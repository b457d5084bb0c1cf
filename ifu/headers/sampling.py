"""Read a fork's header habit from git."""

from collections.abc import Iterable
from functools import lru_cache

from ifu.config.settings import HeaderSettings
from ifu.git.store import Store
from ifu.headers.plan import can_have_header
from ifu.model.objects import Change
from ifu.model.plan import Plan
from ifu.profile.header_habit import ForkFile, HeaderHabit, may_show_habit, read_habit
from ifu.session import Session


def fork_habit(session: Session, plan: Plan) -> HeaderHabit:
    """The habit before the merge, so that every stage of one merge sees the same."""
    return habit_between(session.store, plan.base, plan.fork, session.config.headers)


@lru_cache(maxsize=1)
def habit_between(store: Store, upstream: str, fork: str, settings: HeaderSettings) -> HeaderHabit:
    """`upstream` is the newest upstream commit that the commit `fork` holds."""
    return habit_in(store, store.diff(upstream, fork), settings)


def habit_in(store: Store, changes: Iterable[Change], settings: HeaderSettings) -> HeaderHabit:
    """`changes` lead from upstream to the fork. No other file is read."""
    files = [
        (path, old if old and old.is_file else None, new)
        for path, old, new, _ in changes
        if new and new.is_file and can_have_header(path, settings)
    ]
    store.prefetch(entry for _, old, new in files for entry in (old, new))
    return read_habit(
        (
            ForkFile(path, data, old and (store.read(old.oid) or b""))
            for path, old, new in files
            if (data := store.read(new.oid)) and may_show_habit(data, settings)
        ),
        settings,
    )
