"""Keep upstream's changes out of withheld paths and out of ifu's own config."""

from collections.abc import Callable

from ifu.git.store import Store
from ifu.merge.assemble import Ids
from ifu.merge.plan import Plan
from ifu.objects import Change
from ifu.report.model import Withheld


class Withholding:
    def __init__(self, store: Store, plan: Plan, covers: Callable[[str], bool]) -> None:
        self._store, self._plan = store, plan
        self.covers = covers
        self._changes = self._covered(plan.base, plan.upstream)

    def _covered(self, old: str, new: str) -> dict[str, Change]:
        return {c.path: c for c in self._store.diff(old, new) if self.covers(c.path)}

    def upstream(self) -> str:
        """Upstream without those changes.

        Undoing them only after the merge would lose the fork's edits to a file that upstream
        renamed into a withheld folder.
        """
        store, upstream = self._store, self._plan.upstream
        if not self._changes:
            return upstream
        undone = {path: change.old for path, change in self._changes.items()}
        return store.stand_in(store.edit_tree(upstream, undone), upstream)

    def restore(self, tree: str) -> str:
        """The fork's version of each withheld path that a rename or a strategy still reached."""
        reached = self._covered(self._plan.fork, tree)
        self._changes = reached | self._changes
        return self._store.edit_tree(tree, {path: change.old for path, change in reached.items()})

    def listing(self, ids: Ids) -> tuple[Withheld, ...]:
        return tuple(
            Withheld(
                ids.new(path, b"withheld", change.new.oid.encode() if change.new else b""),
                path,
                "deleted" if not change.new else "changed" if change.old else "added",
            )
            for path, change in sorted(self._changes.items())
            if change.new != self._store.entry(self._plan.fork, path)
        )
