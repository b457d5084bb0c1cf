"""From a plan to a merged tree: git merges, the rules decide, and the rest keeps its markers."""

from collections.abc import Iterator

from msgspec.structs import replace

from ifu.config.withheld import withheld_test
from ifu.git.divergence import bases_of
from ifu.git.merge_tree import merge_commits
from ifu.merge.assemble import Ids, apply_patches, assemble, path_conflict
from ifu.merge.classify import Classified, classify
from ifu.merge.model import Conflict, DecidedFile, DecidedHunk, Decision, Decisions, TextConflict
from ifu.merge.plan import Plan
from ifu.merge.sides import Sides
from ifu.report.model import Report
from ifu.stages.merge.edits import apply_entries
from ifu.stages.merge.withhold import Withholding
from ifu.stages.parallel import Background
from ifu.stages.session import Session


def combine(
    session: Session, plan: Plan, accept_proposals: bool = False, withhold: bool = True
) -> Report:
    """The merge commit's tree and conflicts, before headers and the audit. Nothing is kept.

    `withhold` is off only where the plan's upstream is the IFU branch, which is the fork's own.
    """
    store = session.store
    if session.repo.promisor:
        changes = store.diff(plan.base, plan.fork) + store.diff(plan.base, plan.upstream)
        store.prefetch(entry for change in changes for entry in (change.old, change.new))
    withholding = Withholding(
        store, plan, withheld_test(session.config) if withhold else lambda path: False
    )
    upstream = withholding.upstream()
    # Given the base, git need not walk history to find it again.
    is_sole = plan.chosen_base or bases_of(store, plan.fork, plan.upstream) == [plan.base]
    comparing = Background(_comparisons(session, plan))
    try:
        merged = merge_commits(store, plan.fork, upstream, plan.base if is_sole else None)
    finally:
        comparing.end()
    found = classify(merged, Sides(plan.base, plan.fork, upstream), store)
    found = replace(
        found,
        texts=[file for file in found.texts if not withholding.covers(file.path)],
        paths=[whole for whole in found.paths if not withholding.covers(whole.path)],
    )
    tree = store.edit_tree(merged.tree, found.unmarked)
    decisions = _decide(session, plan, tree, found, accept_proposals)
    ids = Ids()
    tree, conflicts = _write(session, tree, found, decisions, ids)
    tree = withholding.restore(tree)
    return Report(
        plan,
        tree,
        conflicts=tuple(sorted(conflicts, key=lambda conflict: (conflict.path, conflict.line))),
        withheld=withholding.listing(ids),
        notes=decisions.notes,
    )


def _comparisons(session: Session, plan: Plan) -> Iterator[object]:
    """The audit will ask what the fork changed, and where upstream moved those files."""
    store = session.store
    own = {change.path for change in store.diff(plan.base, plan.fork)}
    yield own
    if any(c.path in own and not c.new for c in store.diff(plan.base, plan.upstream)):
        yield store.diff(plan.base, plan.upstream, renames=True)


def _decide(session: Session, plan: Plan, tree: str, found: Classified, accept: bool) -> Decisions:
    if not found.texts and not found.paths:
        return Decisions((), ())
    from ifu.stages.decide.decide import decide

    refusals = found.refusals
    fit = [file for file in found.texts if file.path not in refusals]
    decisions = decide(session, plan, tree, (fit, found.paths), accept)
    decided = iter(decisions.files)
    files = tuple(
        _left_open(file, refusals[file.path]) if file.path in refusals else next(decided)
        for file in found.texts
    )
    return replace(decisions, files=files)


def _left_open(file: TextConflict, reason: str) -> DecidedFile:
    decision = Decision("open", "manual", reason)
    return tuple(p if isinstance(p, bytes) else DecidedHunk(p, decision) for p in file.segments)


def _write(
    session: Session, tree: str, found: Classified, decisions: Decisions, ids: Ids
) -> tuple[str, list[Conflict]]:
    store = session.store
    contents, conflicts = {}, []
    for file, decided in zip(found.texts, decisions.files, strict=True):
        contents[file.path], in_file = assemble(file, decided, ids)
        conflicts += in_file
    conflicts += [
        path_conflict(*pair, ids) for pair in zip(found.paths, decisions.paths, strict=True)
    ]
    applied = [c.decision.candidates[0] for c in conflicts if not c.needs_person]
    tree = store.write_files(tree, contents)
    entries = {path: e for candidate in applied for path, e in (candidate.entries or {}).items()}
    tree = apply_entries(store, tree, entries)
    patches = [patch for candidate in applied for patch in candidate.patches]
    patched = apply_patches(patches, lambda path: store.file(tree, path))
    assert patched is not None, "decide() applies only patches that fit together"
    return store.write_files(tree, patched), conflicts
