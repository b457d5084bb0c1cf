"""Whether the fork has taken a merge back. Only the files tell; a message can say anything."""

from functools import cache

from ifu.git.store import Store
from ifu.history.authorship import own_record
from ifu.history.records import ANSWER_KINDS
from ifu.model.objects import MAX_FILE_BYTES, Change, Commit, Entry, is_binary
from ifu.model.sides import Sides
from ifu.text.diff3 import merge3
from ifu.text.markers import holds_markers

_SAMPLE = 200


def undoing_commit(
    store: Store, history: list[Commit], before: str, merge: str, upstream: str, base: str
) -> Commit | None:
    """The commit that took back what `merge` brought to `before`, if most of it is still gone.

    `history` is the fork's own commits, oldest first. `upstream` is what was merged, and `base`
    is upstream as the fork last merged it.
    """
    tip = history[-1].sha
    changes = store.diff(before, merge) if merge != tip else []
    changes = changes[:: len(changes) // _SAMPLE + 1]
    # Ids alone clear most files: they are as the merge left them, or as upstream has them since.
    own = {change.path: change.new for change in store.diff(base, tip)}
    suspects = [change for change in changes if own.get(change.path, change.new) != change.new]
    standing = len(changes) - len(suspects)
    if len(suspects) <= standing:
        return None
    line = _line_from(history, merge)
    answers = {c.sha for c in line if (r := own_record(store, c)) and r.kind in ANSWER_KINDS}
    earlier_bases = cache(lambda: store.merge_bases(before, upstream))
    undone: list[Commit] = []
    for number, change in enumerate(suspects):
        if len(undone) + len(suspects) - number <= standing:
            return None
        versions = _versions(store, line, change)
        # What the merge brought to a conflicted file is what people then made of it.
        while versions and (versions[0][0].sha in answers or _is_marked(store, change.new)):
            change = change._replace(new=versions.pop(0)[1])
        if change.new == change.old or _is_marked(store, change.new):
            continue
        if (commit := _undoing(store, change, versions)) is None:
            standing += 1
        # To delete again what the fork had deleted answers a conflict, and reverts nothing.
        elif change.old or not any(store.entry(each, change.path) for each in earlier_bases()):
            undone.append(commit)
    return max(undone, key=undone.count) if len(undone) > standing else None


def _line_from(history: list[Commit], start: str) -> list[Commit]:
    """The commits that lead from `start` to the tip, by first parents where there is a choice."""
    after: dict[str, Commit] = {}
    for commit in history:
        if any(parent == start or parent in after for parent in commit.parents):
            after[commit.sha] = commit
    line, at = [], history[-1].sha
    while at in after:
        line.append(after[at])
        at = next(parent for parent in after[at].parents if parent == start or parent in after)
    return line[::-1]


def _versions(
    store: Store, line: list[Commit], change: Change
) -> list[tuple[Commit, Entry | None]]:
    """Each later version of the changed file, with the commit that made it."""
    versions, last = [], change.new
    for commit in line:
        if (entry := store.entry(commit.sha, change.path)) != last:
            versions.append((commit, last := entry))
    return versions


def _undoing(
    store: Store, change: Change, versions: list[tuple[Commit, Entry | None]]
) -> Commit | None:
    """The commit since which the file has lacked the change. Edits to those lines tell nothing."""
    found = None
    for commit, entry in reversed(versions):
        if includes(store, entry, change.old, change.new):
            break
        # Another file under a deleted file's name is not that file come back.
        if entry == change.old or (change.new and includes(store, entry, change.new, change.old)):
            found = commit
    return found


def includes(store: Store, version: Entry | None, old: Entry | None, new: Entry | None) -> bool:
    """Whether a version of a file already has the change from `old` to `new`."""
    if version in (old, new):
        return version == new
    if not (version and old and new):
        return bool(version and new)
    if old.mode != new.mode != version.mode:
        return False
    base, text, changed = (_text(store, entry) for entry in (old, version, new))
    if base is None or text is None or changed is None:
        return False
    parts = merge3(Sides(base, text, changed))
    return b"".join(part if isinstance(part, bytes) else b"\0" for part in parts) == text


def _text(store: Store, entry: Entry | None) -> bytes | None:
    data = store.content(entry)
    return None if data is None or len(data) > MAX_FILE_BYTES or is_binary(data) else data


def _is_marked(store: Store, entry: Entry | None) -> bool:
    return holds_markers(_text(store, entry) or b"")
