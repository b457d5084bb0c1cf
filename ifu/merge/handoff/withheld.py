"""Which of upstream's withheld changes still wait for an answer, by the records of past IFUs."""

from collections.abc import Callable
from typing import NamedTuple

from ifu.git.log import only_in
from ifu.git.store import Store
from ifu.history.records import read_records
from ifu.history.undoing import includes
from ifu.model.objects import FOLDER, Change, Commit, Entry
from ifu.model.plan import Plan
from ifu.resolve.assemble import Ids


class _WithholdingMerge(NamedTuple):
    base: str
    upstream: str


class _WithheldAnswers(NamedTuple):
    commit: Commit
    upstream: str
    ids: frozenset[str]


def withheld_id(ids: Ids, path: str, new: Entry | None) -> str:
    return ids.new(path, b"withheld", new.oid.encode() if new else b"")


def waiting_changes(store: Store, plan: Plan, covers: Callable[[str], bool]) -> dict[str, Change]:
    """By path, from upstream's last version that was answered or taken to its version today."""
    events = _events(store, plan)
    is_first = events == [(plan.base, plan.upstream)]
    differing = store.diff(plan.base if is_first else plan.fork, plan.upstream)
    changes = (_waiting(store, plan, events, c.path) for c in differing if covers(c.path))
    return {change.path: change for change in changes if change}


def _events(store: Store, plan: Plan) -> list[_WithholdingMerge | _WithheldAnswers]:
    """The merges that ifu has seen, this one included, and people's answers. Oldest first."""
    events: list[_WithholdingMerge | _WithheldAnswers] = []
    seen: set[str] = set()

    def add_merge(fork: str, base: str, upstream: str, chosen_base: bool) -> None:
        if chosen_base and not seen:
            # The IFUs before it may have been squashed without their records.
            base = next(iter(store.merge_bases(fork, base)), base)
        if upstream not in seen:
            seen.add(upstream)
            events.append(_WithholdingMerge(base, upstream))

    for commit in reversed(only_in(store, plan.fork, plan.upstream)):
        records = read_records(store.message(commit.sha)) if commit.parents else []
        usable = (r for r in records if store.is_commit(r.base) and store.is_commit(r.upstream))
        # A squash may quote its commits in either order.
        for record in sorted(usable, key=lambda each: store.time(each.upstream)):
            add_merge(
                commit.parents[0], record.base, record.upstream, "chosen-base" in record.options
            )
            if record.settled:
                events.append(
                    _WithheldAnswers(commit, record.upstream, frozenset(dict(record.settled)))
                )
    add_merge(plan.fork, plan.base, plan.upstream, plan.chosen_base)
    return events


def _waiting(
    store: Store, plan: Plan, events: list[_WithholdingMerge | _WithheldAnswers], path: str
) -> Change | None:
    def at(commit: str) -> Entry | None:
        entry = store.entry(commit, path)
        return entry if entry and entry.mode != FOLDER else None

    own, known, newest = at(plan.fork), None, None
    passed: set[str] = set()
    for event in events:
        if isinstance(event, _WithholdingMerge):
            # Merges made by hand leave a gap, in which people saw upstream's changes themselves.
            if known == newest and event.base not in passed:
                known = at(event.base)
            passed.update(event)
            newest = at(event.upstream)
            if own == newest or (known and known != newest and includes(store, own, known, newest)):
                known = newest
        elif withheld_id(Ids(), path, at(event.upstream)) in event.ids:
            before = at(event.commit.parents[0])
            is_reverted = own == before != at(event.commit.sha)
            known = known if is_reverted else at(event.upstream)
    # With an older upstream than the fork has merged, `newest` is not what this plan offers.
    return Change(path, known, newest, path) if known != newest == at(plan.upstream) else None
