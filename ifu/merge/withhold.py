"""Keep upstream's changes out of withheld paths and out of ifu's own config."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ifu.git.log import only_in
from ifu.git.store import Store
from ifu.history.records import read_records
from ifu.history.undoing import includes
from ifu.model.objects import FOLDER, Change, Commit, Entry
from ifu.model.plan import Plan
from ifu.model.report import Withheld
from ifu.resolve.assemble import Ids
from ifu.text.markers import shorten_git_markers


class _WithholdingMerge(NamedTuple):
    base: str
    upstream: str


class _WithheldAnswers(NamedTuple):
    commit: Commit
    upstream: str
    ids: frozenset[str]


class Withholding:
    def __init__(self, store: Store, plan: Plan, covers: Callable[[str], bool]) -> None:
        self._store, self._plan = store, plan
        self.covers = covers
        self._reached: dict[str, Change] = {}

    def _covered(self, old: str, new: str) -> dict[str, Change]:
        return {c.path: c for c in self._store.diff(old, new) if self.covers(c.path)}

    def undone(self) -> dict[str, Entry | None]:
        """Edits that take those changes out of upstream's tree.

        Undoing them only after the merge would lose the fork's edits to a file that upstream
        renamed into a withheld folder.
        """
        changes = self._covered(self._plan.base, self._plan.upstream)
        return {path: change.old for path, change in changes.items()}

    def restore(self, tree: str) -> str:
        """The fork's version of each withheld path that a rename or a strategy still reached."""
        self._reached = self._covered(self._plan.fork, tree)
        return self._store.edit_tree(tree, {path: c.old for path, c in self._reached.items()})

    def listing(self, ids: Ids) -> tuple[Withheld, ...]:
        """This merge's changes, and those of earlier merges that nobody has answered."""
        waiting = waiting_changes(self._store, self._plan, self.covers)
        return tuple(
            Withheld(
                withheld_id(ids, path, new),
                path,
                "deleted" if not new else "changed" if old else "added",
                old,
                new if path in waiting else self._with_plain_markers(new),
                by_rename=path not in waiting,
            )
            for path, (_, old, new, _) in sorted((self._reached | waiting).items())
        )

    def _with_plain_markers(self, entry: Entry | None) -> Entry | None:
        if entry and entry.is_file and (data := self._store.read(entry.oid)):
            return entry._replace(oid=self._store.write_blob(shorten_git_markers(data)))
        return entry


def unanswered(
    store: Store, plan: Plan, tip: str, items: Sequence[Withheld], answered: Collection[str]
) -> tuple[Withheld, ...]:
    """Those that still wait at the tip of an IFU branch.

    An id alone does not tell, since upstream can come back to a version that was once answered.
    """
    paths = {item.path for item in items}
    waiting = waiting_changes(store, replace(plan, fork=tip), paths.__contains__) if items else {}
    return tuple(
        item
        for item in items
        if (item.id not in answered if item.by_rename else item.path in waiting)
    )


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
