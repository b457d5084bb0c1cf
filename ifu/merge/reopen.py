"""Merge into a branch that may still hold markers."""

from msgspec.structs import replace

from ifu.config.withheld import withheld_test
from ifu.merge.attributes import MergeAttributes
from ifu.merge.combine import combine
from ifu.merge.marked_tree import blocks_in
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.model.sides import FORK, UPSTREAM, SideName
from ifu.session import Session
from ifu.text.markers import sides_of


def combine_update(
    session: Session, plan: Plan, whole: Plan, catch_up: bool, accept: bool
) -> Report:
    """`plan` joins the branch with what is new; `whole` is what the branch held before.

    Merged as plain text, a new change could land in the wrong arm of an open conflict, and be
    lost with that arm. So it is merged into its own side's version of the file, and the open
    conflicts are then made again from the three versions.
    """
    store = session.store
    tip, incoming = (plan.upstream, plan.fork) if catch_up else (plan.fork, plan.upstream)
    changed = {change.path for change in store.diff(plan.base, incoming)}
    if any(change.path in changed and not change.new for change in store.diff(plan.base, tip)):
        # The branch may know a changed file by the other side's name for it.
        renames = store.diff(plan.base, tip, renames=True)
        changed |= {change.path for change in renames if change.old_path in changed}
    versions = {
        path: sides_of(store.file(tip, path) or b"", blocks)
        for path, blocks in blocks_in(store, whole, tip).items()
        if path in changed
    }

    def combined(step: Plan) -> Report:
        withheld = withheld_test(session.config)
        attributes = MergeAttributes.in_update(store, step, whole, catch_up, withheld)
        return combine(session, step, accept, not catch_up, attributes)

    if not versions:
        return combined(plan)

    def version(side: SideName | None, *parents: str) -> str:
        """A commit with that side's text in place of each block, or else the base's."""
        contents = {path: each[side] if side else each.base for path, each in versions.items()}
        return store.stand_in(store.write_files(tip, contents), *parents)

    own, other = (FORK, UPSTREAM) if catch_up else (UPSTREAM, FORK)
    first = combined(replace(plan, **{other.value: version(own, tip)}))
    base = version(None, tip, incoming)
    sides = {own.value: store.stand_in(first.tree, base), other.value: version(other, base)}
    second = combine(session, replace(plan, base=base, chosen_base=True, **sides), accept, False)
    conflicts = first.conflicts + second.conflicts
    return replace(first, plan=plan, tree=second.tree, conflicts=conflicts)
