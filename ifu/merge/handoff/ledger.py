"""An IFU branch's merges, done again from their parents."""

from collections.abc import Mapping

from msgspec.structs import replace

from ifu.git.store import Store
from ifu.history.branch import Branch
from ifu.merge.combine import combine
from ifu.merge.handoff.today import with_todays_sides, without_placeholder
from ifu.merge.reopen import combine_update
from ifu.model.conflicts import Conflict
from ifu.model.objects import Entry
from ifu.model.plan import Plan
from ifu.model.report import Withheld
from ifu.model.value import Value
from ifu.resolve.choices import OPAQUE_KINDS
from ifu.session import Session

Edits = dict[str, Entry | None]


class Known(Value, frozen=True):
    """A conflict of one of the branch's merges."""

    conflict: Conflict
    tree: str  # the merge as it comes out today
    commit: str  # the merge as it was written
    left: bool  # the merge left it for a person
    recorded: bool  # ifu made the merge
    superseded: bool = False  # a later merge may have cut its file into other hunks


class Ledger(Value, frozen=True):
    """It stays true while people commit answers."""

    known: dict[str, Known]
    withheld: tuple[Withheld, ...]
    notes: tuple[str, ...]


def redo_merges(session: Session, branch: Branch) -> Ledger:
    known: dict[str, Known] = {}
    withheld: dict[str, Withheld] = {}
    notes: list[str] = []
    whole = branch.merges[0].plan
    # The merges did not know the answers that came after them.
    session = replace(session, unheeded=session.unheeded | {branch.name})
    for step in branch.merges:
        record = step.record
        accept = record is not None and "accept-proposals" in record.options
        if record and "update" in record.options:
            report = combine_update(session, step.plan, whole, record.kind == "catch-up", accept)
            plans = whole, replace(whole, fork=record.fork, upstream=record.upstream)
            whole = plans[1]
            known = _carried(session.store, known, step.commit, report.conflicts, plans)
            newer = (without_placeholder(session.store, c, *plans) for c in report.conflicts)
            report = replace(report, conflicts=tuple(newer))
        else:
            report = combine(session, step.plan, accept)
        for conflict in report.conflicts:
            left = record is None or conflict.id in record.left
            known[conflict.id] = Known(conflict, report.tree, step.commit, left, record is not None)
        withheld |= {item.path: item for item in report.withheld}
        notes += [note for note in report.notes if note not in notes]
    return Ledger(known, tuple(withheld.values()), tuple(notes))


def _carried(
    store: Store,
    known: dict[str, Known],
    merge: str,
    newer: tuple[Conflict, ...],
    plans: tuple[Plan, Plan],
) -> dict[str, Known]:
    """Earlier conflicts as they stand after an update, which may rename or supersede them."""
    changes = store.diff(store.parents(merge)[0], merge, renames=True) if known else []
    renames = {change.old_path: change.path for change in changes if change.old_path != change.path}
    deleted = {change.path for change in changes if change.new is None}
    again = {_subject(conflict) for conflict in newer if conflict.whole}
    carried = {}
    for identity, earlier in known.items():
        moved = _renamed(store, earlier, renames, merge)
        conflict = with_todays_sides(store, moved.conflict, *plans)
        # Both sides have deleted it by now, or both have it again.
        is_moot = conflict.kind == "modify/delete" and (
            conflict.path in deleted
            or all(store.entry(c, conflict.path) for c in (plans[1].fork, plans[1].upstream))
        )
        if not (conflict.whole and (is_moot or _subject(conflict) in again)):
            carried[identity] = replace(moved, conflict=conflict, superseded=True)
    return carried


def _subject(conflict: Conflict) -> tuple[str, str]:
    """A later conflict about the same thing stands in for an earlier one."""
    is_content = conflict.kind in (*OPAQUE_KINDS, "modify/delete")
    return conflict.path, "content" if is_content else conflict.kind


def _renamed(store: Store, known: Known, renames: Mapping[str, str], merge: str) -> Known:
    conflict, whole = known.conflict, known.conflict.whole
    paths = {conflict.path, *(whole.as_fork | whole.as_upstream if whole else ())}
    if paths.isdisjoint(renames):
        return known

    def moved(edits: Edits) -> Edits:
        result = {}
        for old, entry in edits.items():
            new = renames.get(old, old)
            keeps_it = entry == store.entry(known.tree, old)
            result[new] = store.entry(merge, new) if keeps_it else entry
        return result

    path, decision = renames.get(conflict.path, conflict.path), conflict.decision
    if whole is None:
        return replace(known, conflict=replace(conflict, path=path))
    whole = replace(
        whole, path=path, as_fork=moved(whole.as_fork), as_upstream=moved(whole.as_upstream)
    )
    candidates = tuple(replace(c, entries=moved(c.entries or {})) for c in decision.candidates)
    conflict = replace(
        conflict, path=path, whole=whole, decision=replace(decision, candidates=candidates)
    )
    return replace(known, conflict=conflict, tree=merge, commit=merge)
