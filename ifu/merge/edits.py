"""Write a candidate's edits into a tree."""

from collections.abc import Mapping

from ifu.git.store import Store
from ifu.model.objects import Entry


def apply_entries(store: Store, tree: str, entries: Mapping[str, Entry | None]) -> str:
    """An entry with no id changes only the mode of what is there."""
    edits: dict[str, Entry | None] = {}
    for path, entry in entries.items():
        if entry is None or entry.oid:
            edits[path] = entry
        elif current := store.entry(tree, path):
            edits[path] = Entry(entry.mode, current.oid)
    return store.edit_tree(tree, edits)
