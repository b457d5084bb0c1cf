"""Keep upstream's changes out of withheld paths and out of ifu's own config."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from ifu.git.store import Store
from ifu.merge.handoff.withheld import waiting_changes, withheld_id
from ifu.model.objects import Change, Entry
from ifu.model.plan import Plan
from ifu.model.report import Withheld
from ifu.resolve.assemble import Ids
from ifu.text.markers import shorten_git_markers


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
