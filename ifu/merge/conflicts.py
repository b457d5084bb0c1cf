"""Git's own merge of a plan, and the conflicts in it."""

from msgspec.structs import replace

from ifu.git.log import bases_of
from ifu.git.merge_tree import merge_commits
from ifu.git.store import Store
from ifu.merge.attributes import MergeAttributes
from ifu.merge.withhold import Withholding
from ifu.model.plan import Plan
from ifu.model.sides import Sides
from ifu.resolve.classify import Classified, classify


def find_conflicts(
    store: Store, plan: Plan, withholding: Withholding, attributes: MergeAttributes
) -> tuple[str, Classified]:
    """The merged tree, and the conflicts outside withheld paths."""
    changes = (c for tip in (plan.fork, plan.upstream) for c in store.diff(plan.base, tip))
    store.prefetch(entry for change in changes for entry in (change.old, change.new))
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
