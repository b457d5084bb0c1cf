"""A person accepts a model's answers, or undoes them. Either is a commit."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ifu.git.log import walk
from ifu.git.store import Store
from ifu.history.authorship import is_automatic
from ifu.history.commits import record_of
from ifu.history.records import Record, read_records
from ifu.history.reviews import ACCEPTED, UNDONE
from ifu.merge.handoff.answers import Rejected
from ifu.merge.handoff.settle import ResolveSession
from ifu.model.assist import Unreviewed
from ifu.model.errors import UsageError
from ifu.model.objects import Change, Entry
from ifu.model.report import Report
from ifu.model.sides import Sides
from ifu.text.diff3 import clean_text, merge3
from ifu.text.phrases import short


def unreviewed_named(report: Report, names: Iterable[str]) -> list[Unreviewed]:
    selected: list[Unreviewed] = []
    for name in names:
        found = [e for e in report.unreviewed if name in (e.id, e.id.partition("-")[0], e.path)]
        if not found:
            raise UsageError(
                f"No unreviewed answer of a model has the id or path `{name}`.",
                "`ifu status` lists them.",
            )
        selected += (each for each in found if each not in selected)
    return selected


def accept(resolving: ResolveSession, items: Sequence[Unreviewed]) -> None:
    store = resolving.session.store
    reviewed = [(each.id, _record_of(store, each).tree, ACCEPTED) for each in items]
    _land(resolving, "Accept", items, store.tree_of(resolving.branch.tip), reviewed)


def undo(resolving: ResolveSession, items: Sequence[Unreviewed]) -> None:
    """Each answer goes whole, with all that it answered. The newest goes first."""
    store, tip = resolving.session.store, resolving.branch.tip
    answers = {item.commit: item for item in items}
    tree, reviewed = tip, list[tuple[str, str, str]]()
    order = walk(store, "--topo-order", tip, f"^{resolving.branch.merges[0].commit}")
    for item in (answers[commit.sha] for commit in order if commit.sha in answers):
        if len(read_records(store.message(item.commit))) > 1:
            raise Rejected(
                f"That answer was squashed with other work, in {short(item.commit)}.",
                f"Edit by hand and commit, then run `ifu resolve {item.id} --accept`.",
            )
        changes = store.diff(store.parents(item.commit)[0], item.commit)
        tree = store.edit_tree(tree, {c.path: _without(store, item, c, tree, tip) for c in changes})
        reviewed += ((i, _record_of(store, item).tree, UNDONE) for i, _ in item.answer.items)
    _land(resolving, "Undo", items, tree, reviewed)


def _record_of(store: Store, item: Unreviewed) -> Record:
    return next(r for r in read_records(store.message(item.commit)) if r.answer == item.answer)


def _without(store: Store, item: Unreviewed, change: Change, tree: str, tip: str) -> Entry | None:
    """The path as it is in `tree`, less this change."""
    today = store.entry(tree, change.path)
    if today in (change.new, change.old):
        return change.old
    if today and change.new and change.old:
        texts = Sides(change.new, today, change.old).map(lambda each: store.read(each.oid) or b"")
        if (text := clean_text(merge3(texts, touching=False))) is not None:
            return Entry(today.mode, store.write_blob(text))
    # ifu's own fixes and headers can go too: it writes them again where they are due.
    span = ("--full-history", f"{item.commit}..{tip}")
    for commit in walk(store, *span, changes=True, paths=[change.path]):
        touches = len(commit.parents) > 1 or any(c.path == change.path for c in commit.changes)
        if touches and (len(commit.parents) > 1 or not is_automatic(store, commit)):
            raise Rejected(
                f"{short(commit.sha)} has since changed the lines of that answer in {change.path}.",
                f"Edit by hand and commit, then run `ifu resolve {item.id} --accept`.",
            )
    return change.old


def _land(
    resolving: ResolveSession,
    verb: str,
    items: Sequence[Unreviewed],
    tree: str,
    reviewed: Sequence[tuple[str, str, str]],
) -> None:
    paths = {each.path for each in items}
    where = f"answers in {len(paths)} files" if len(paths) > 1 else f"answer in {min(paths)}"
    record = replace(record_of("review", tree, resolving.branch.plan), reviewed=tuple(reviewed))
    resolving.land(record, f"{verb} a model's {where}")
