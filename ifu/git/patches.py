"""Compare commits and trees by their patches. Each question is a fixed number of processes."""

import re
from collections.abc import Sequence

import pygit2

from ifu.git.store import Store
from ifu.model.objects import SUBMODULE, Change, Commit
from ifu.model.value import encode


def _is_readable(store: Store, change: Change) -> bool:
    return all(e.mode == SUBMODULE or store.has(e.oid) for e in (change.old, change.new) if e)


def patch_ids(store: Store, commits: Sequence[Commit]) -> dict[str, str]:
    """An id that equal patches share. A commit whose content the clone lacks gets none.

    Context is left out, since the lines around a cherry-pick often differ in a fork.
    """
    store.prefetch_changes(change for commit in commits for change in commit.changes)
    readable = (c for c in commits if all(_is_readable(store, change) for change in c.changes))
    names = "".join(f"{commit.sha}\n" for commit in readable).encode()
    patches = store.git("diff-tree", "--stdin", "--root", "-p", "-U0", "--full-index", stdin=names)
    pairs = store.git("patch-id", "--stable", stdin=patches).decode().split()
    return dict(zip(pairs[1::2], pairs[::2], strict=True))


def changed_lines(store: Store, old: str, new: str) -> dict[str, tuple[int, int]]:
    """Lines added and removed, by path. A binary file, or one that the clone lacks, has none."""
    changes = store.diff(old, new)
    store.prefetch_changes(changes)
    lacking = dict.fromkeys(c.path for c in changes if not _is_readable(store, c))
    trees = (store.edit_tree(side, lacking) for side in (old, new))
    lines = {change.path: (0, 0) for change in changes}
    for record in store.text("diff-tree", "-r", "-z", "--numstat", *trees).split("\0")[:-1]:
        added, removed, path = record.split("\t", 2)
        if added != "-":
            lines[path] = (int(added), int(removed))
    return lines


def patch_between(store: Store, old: str, new: str) -> bytes:
    store.prefetch_changes(store.diff(old, new))
    return store.git("diff-tree", "-p", store.tree_of(old), store.tree_of(new))


def patch_of(path: str, old: bytes | None, new: bytes | None) -> bytes:
    """A patch that `git apply` reads. None stands for a file that does not exist."""
    # pygit2 takes only names that are valid UTF-8, so the real one goes in afterwards.
    head, at, hunks = pygit2.Patch.create_from(old, new, "NAME", "NAME").data.partition(b"\n@@")
    return (
        re.sub(rb"([ab]/)NAME", lambda found: _quoted(found[1] + encode(path)), head) + at + hunks
    )


def _quoted(name: bytes) -> bytes:
    escaped = re.sub(rb'[\0-\x1f"\\\x7f]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
