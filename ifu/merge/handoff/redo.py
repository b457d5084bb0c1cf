"""An IFU branch's merges, done again from their parents."""

from collections.abc import Mapping

from msgspec.structs import replace

from ifu.git.store import Store
from ifu.history.branch import Branch
from ifu.merge.combine import combine
from ifu.merge.evidence.moves import small_file
from ifu.merge.porting.recorded import clashes, fix_commits
from ifu.merge.reopen import combine_update
from ifu.model.conflicts import Candidate, Conflict, Decision, PathConflict
from ifu.model.objects import FOLDER, Entry
from ifu.model.plan import Plan
from ifu.model.report import Withheld
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.model.value import Value
from ifu.resolve.choices import OPAQUE_KINDS
from ifu.resolve.loss import dropped_lines
from ifu.session import Session

Edits = dict[str, Entry | None]


class KnownConflict(Value, frozen=True):
    """A conflict of one of the branch's merges."""

    conflict: Conflict
    tree: str  # the merge as it comes out today
    commit: str  # the merge as it was written
    left: bool  # the merge left it for a person
    recorded: bool  # ifu made the merge
    superseded: bool = False  # a later merge may have cut its file into other hunks


class RedoneMerges(Value, frozen=True):
    """The conflicts of all of a branch's merges. People's later answers do not change them."""

    known: dict[str, KnownConflict]
    withheld: tuple[Withheld, ...]
    notes: tuple[str, ...]


def redo_merges(session: Session, branch: Branch) -> RedoneMerges:
    known: dict[str, KnownConflict] = {}
    withheld: dict[str, Withheld] = {}
    notes: list[str] = []
    whole = branch.merges[0].plan
    # The merges did not know the answers that came after them.
    session = replace(session, unheeded=session.unheeded | {branch.name})
    if "no-headers" in branch.options:
        session = session.without_headers()
    for step in branch.merges:
        record = step.record
        accept = record is not None and "accept-proposals" in record.options
        if record and "update" in record.options:
            report = combine_update(session, step.plan, whole, record.kind == "catch-up", accept)
            plans = whole, replace(whole, fork=record.fork, upstream=record.upstream)
            whole = plans[1]
            known = _carried(session.store, known, step.commit, report.conflicts, plans)
            newer = (_without_placeholder(session.store, c, *plans) for c in report.conflicts)
            report = replace(report, conflicts=tuple(newer))
        else:
            report = combine(session, step.plan, accept)
        for conflict in report.conflicts:
            left = record is None or conflict.id in record.left
            known[conflict.id] = KnownConflict(
                conflict, report.tree, step.commit, left, record is not None
            )
        withheld |= {item.path: item for item in report.withheld}
        notes += [note for note in report.notes if note not in notes]
    for sha, parents, *_ in fix_commits(session.store, branch.plan, branch.tip):
        for clash in clashes(session.store, parents[0], sha):
            known[clash.id] = KnownConflict(clash, sha, sha, left=True, recorded=True)
    return RedoneMerges(known, tuple(withheld.values()), tuple(notes))


def _carried(
    store: Store,
    known: dict[str, KnownConflict],
    merge: str,
    newer: tuple[Conflict, ...],
    plans: tuple[Plan, Plan],
) -> dict[str, KnownConflict]:
    """Earlier conflicts as they stand after an update, which may rename or supersede them."""
    changes = store.diff(store.parents(merge)[0], merge, renames=True) if known else []
    renames = {change.old_path: change.path for change in changes if change.old_path != change.path}
    deleted = {change.path for change in changes if change.new is None}
    again = {_subject(conflict) for conflict in newer if conflict.whole}
    carried = {}
    for identity, earlier in known.items():
        moved = _renamed(store, earlier, renames, merge)
        conflict = _with_todays_sides(store, moved.conflict, *plans)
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


def _renamed(
    store: Store, known: KnownConflict, renames: Mapping[str, str], merge: str
) -> KnownConflict:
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


def _with_todays_sides(store: Store, conflict: Conflict, before: Plan, after: Plan) -> Conflict:
    """For a conflict from before the update. Git merges such a change without a word."""
    for side in SIDE_NAMES:
        if (whole := conflict.whole) is None:
            break
        edits = whole.taking(side)
        changed = {
            path: entry
            for path in {whole.path, *whole.as_fork, *whole.as_upstream}
            if (entry := store.entry(after.commits[side], path))
            != store.entry(before.commits[side], path)
            and not (entry and entry.mode == FOLDER)
        }
        if not changed:
            continue
        edits = {
            path: _taken(whole, entry, changed[path]) if path in changed else entry
            for path, entry in edits.items()
        }
        entries = replace(whole.entries, **{side: next(filter(None, changed.values()), None)})
        whole = replace(whole, entries=entries, **{f"as_{side}": edits})
        conflict = replace(conflict, whole=whole)
        if conflict.needs_person:
            conflict = replace(conflict, decision=_between_sides(store, conflict, whole, side))
    return conflict


def _taken(whole: PathConflict, then: Entry | None, today: Entry | None) -> Entry | None:
    if then and today and whole.kind == "mode":
        return Entry(today.mode, "")
    # The update has merged the change into the surviving file, which may hold people's edits too.
    return then if then and today and whole.kind == "modify/delete" else today


def _between_sides(store: Store, conflict: Conflict, whole: PathConflict, by: SideName) -> Decision:
    """The earlier candidates and their reasons were about another version."""
    texts = whole.entries.map(lambda entry: small_file(store, entry))
    candidates = tuple(
        Candidate(
            f"take-{side}",
            f"{side.subject}'s side.",
            entries=whole.taking(side),
            dropped=dropped_lines(texts, texts[side]),
        )
        for side in SIDE_NAMES
    )
    reason = f"{whole.cause} {by.subject} has changed it again since the merge."
    return Decision("open", "manual", reason, conflict.decision.rule, candidates)


def _without_placeholder(store: Store, conflict: Conflict, before: Plan, after: Plan) -> Conflict:
    """For an update's own conflict. A file that only the branch still has is neither side's."""
    whole, path = conflict.whole, conflict.path
    if whole is None or whole.kind != "modify/delete":
        return conflict
    had, has = (
        any(store.entry(commit, path) for commit in (plan.fork, plan.upstream))
        for plan in (before, after)
    )
    if has or not had:
        return conflict
    return replace(conflict, whole=replace(whole, as_fork={path: None}, as_upstream={path: None}))
