"""From a plan to a merged tree: git merges, the rules decide, and the rest keeps its markers."""

from collections.abc import Mapping

from msgspec.structs import replace

from ifu.config.paths import matches
from ifu.config.rules import rule_for
from ifu.config.settings import Config, bare_config
from ifu.config.withheld import withheld_test
from ifu.git.log import bases_of, only_in
from ifu.git.merge_tree import merge_commits
from ifu.git.store import Store
from ifu.merge.attributes import MergeAttributes
from ifu.merge.decide import decide
from ifu.merge.evidence.attempts import Attempts
from ifu.merge.withhold import Withholding
from ifu.model.conflicts import Conflict, Decisions
from ifu.model.objects import SUBMODULE, Entry
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.model.sides import Sides
from ifu.resolve.assemble import Ids, apply_patches, assemble, path_conflict
from ifu.resolve.classify import Classified, classify
from ifu.session import Session


def combine(
    session: Session,
    plan: Plan,
    accept_proposals: bool = False,
    withhold: bool = True,
    attributes: MergeAttributes | None = None,
) -> Report:
    """The merge commit's tree and conflicts, before headers and the audit. Nothing is kept.

    `withhold` is off only where the plan's upstream is the IFU branch, which is the fork's own.
    Then only `attributes` that are given apply; otherwise they default to the plan's fork's.
    """
    if attributes or not withhold:
        return _combine(session, plan, accept_proposals, withhold, attributes)
    config, attempts = session.config, Attempts(session.repo, plan, session.unheeded)
    # Proposals are audited before they are accepted.
    setting = (bare_config(config), config.rules, attempts.state, accept_proposals and config.audit)
    key = ("merge", plan.commits, plan.chosen_base, plan.target, accept_proposals, setting)
    known: Report | None = session.results.load(key, Report)
    if known and all(map(session.store.has, _objects_of(known))):
        return replace(known, plan=plan)
    report = _combine(session, plan, accept_proposals, withhold, None)
    if not any(_may_run_command(config, conflict.path) for conflict in report.conflicts):
        session.results.save(key, Report, report)
    return report


def _objects_of(report: Report) -> set[str]:
    """The report's objects that only a scratch store may have held."""
    wholes = [conflict.whole for conflict in report.conflicts if conflict.whole]
    entries = [
        e for w in wholes for e in (*w.entries, *w.as_fork.values(), *w.as_upstream.values())
    ]
    return {report.tree, *(e.oid for e in entries if e and e.oid and e.mode != SUBMODULE)}


def _may_run_command(config: Config, path: str) -> bool:
    """A command can give another result each time."""
    is_formatted = any(matches(each.paths, path) for each in config.formatters)
    return is_formatted or bool(rule_for(config.rules, path).run)


def _combine(
    session: Session,
    plan: Plan,
    accept_proposals: bool,
    withhold: bool,
    attributes: MergeAttributes | None,
) -> Report:
    store = session.store
    withholding = Withholding(
        store, plan, withheld_test(session.config) if withhold else lambda path: False
    )
    attributes = attributes or MergeAttributes(
        store, plan, lambda path: not withhold or withholding.covers(path)
    )
    tree, found = find_conflicts(store, plan, withholding, attributes)
    decisions = decide(session, plan, tree, found, accept_proposals)
    ids = Ids()
    tree, conflicts = _write(session, tree, found, decisions, ids)
    tree = withholding.restore(tree)
    return Report(
        plan,
        tree,
        conflicts=tuple(sorted(conflicts, key=lambda conflict: (conflict.path, conflict.line))),
        withheld=withholding.listing(ids) if withhold else (),
        notes=(*decisions.notes, *attributes.notes(tree, {file.path for file in found.texts})),
    )


def count_upstream(session: Session, plan: Plan) -> int:
    return len(only_in(session.store, plan.upstream, plan.already_merged))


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


def find_conflicts(
    store: Store, plan: Plan, withholding: Withholding, attributes: MergeAttributes
) -> tuple[str, Classified]:
    """The merged tree, and the conflicts outside withheld paths."""
    changes = (c for tip in (plan.fork, plan.upstream) for c in store.diff(plan.base, tip))
    store.prefetch_changes(changes)
    upstream = plan.upstream
    if undone := attributes.undone() | withholding.undone():
        upstream = store.stand_in(store.edit_tree(upstream, undone), upstream)
    # Given the base, git need not walk history to find it again.
    is_sole = plan.chosen_base or bases_of(store, plan.fork, plan.upstream) == [plan.base]
    merged = merge_commits(store, plan.fork, upstream, plan.base if is_sole else None)
    found = classify(merged, Sides(plan.base, plan.fork, upstream), store)
    return store.edit_tree(merged.tree, found.unmarked), replace(
        found,
        texts=[file for file in found.texts if not withholding.covers(file.path)],
        paths=[whole for whole in found.paths if not withholding.covers(whole.path)]
        + attributes.conflicts(),
    )


def apply_entries(store: Store, tree: str, entries: Mapping[str, Entry | None]) -> str:
    """An entry with no id changes only the mode of what is there."""
    edits: dict[str, Entry | None] = {}
    for path, entry in entries.items():
        if entry is None or entry.oid:
            edits[path] = entry
        elif current := store.entry(tree, path):
            edits[path] = Entry(entry.mode, current.oid)
    return store.edit_tree(tree, edits)
