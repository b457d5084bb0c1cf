"""Keep a conflict without markers true to its two sides as an update moves one of them."""

from msgspec.structs import replace

from ifu.git.store import Store
from ifu.merge.evidence.moves import small_file
from ifu.model.conflicts import Candidate, Conflict, Decision, PathConflict
from ifu.model.objects import FOLDER, Entry
from ifu.model.plan import Plan
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.resolve.context import TITLE
from ifu.resolve.loss import dropped_lines


def with_todays_sides(store: Store, conflict: Conflict, before: Plan, after: Plan) -> Conflict:
    """For a conflict from before the update. Git merges such a change without a word."""
    for side in SIDE_NAMES:
        if (whole := conflict.whole) is None:
            break
        edits = getattr(whole, f"as_{side}")
        changed = {
            path: entry
            for path in {whole.path, *whole.as_fork, *whole.as_upstream}
            if (entry := store.entry(getattr(after, side), path))
            != store.entry(getattr(before, side), path)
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
            f"{TITLE[side]}'s side.",
            entries=getattr(whole, f"as_{side}"),
            dropped=dropped_lines(texts, getattr(texts, side)),
        )
        for side in SIDE_NAMES
    )
    reason = f"{whole.cause} {TITLE[by]} has changed it again since the merge."
    return Decision("open", "manual", reason, conflict.decision.rule, candidates)


def without_placeholder(store: Store, conflict: Conflict, before: Plan, after: Plan) -> Conflict:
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
