"""Walks of history. Each is one process, however many paths it serves."""

import re
from collections.abc import Iterable

from ifu.git.raw import CHANGE, to_change
from ifu.git.store import Store
from ifu.merge.sides import Commit
from ifu.value import decode, encode

_FORMAT = "--format=%H%x00%P%x00%an%x00%as%x00%s"
_HEAD = re.compile(r"(\w{40})\0([^\0]*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0\n?")


def search(store: Store, pattern: str, *arguments: str) -> list[Commit]:
    """The commits whose message has a line that matches, in any case."""
    return walk(store, "--extended-regexp", "--regexp-ignore-case", f"--grep={pattern}", *arguments)


def walk(
    store: Store,
    *arguments: str,
    changes: bool = False,
    paths: Iterable[str] = (),
) -> list[Commit]:
    """The commits that `git log ARGUMENTS` names, newest first. It needs no blobs.

    With `changes`, each commit but a merge carries its changes, limited to `paths` if given.
    """
    options = ["--raw", "--no-abbrev", "--no-renames"] if changes else []
    # Paths go through stdin, which has no length limit but cannot hold a line break.
    listed = encode("".join(f"{path}\n" for path in paths if "\n" not in path))
    stdin = b"--\n" + listed if listed else b""
    output = decode(store.git("log", "-z", _FORMAT, *options, *arguments, "--stdin", stdin=stdin))
    commits, at = [], 0
    while head := _HEAD.match(output, at):
        at, found = head.end(), []
        while change := CHANGE.match(output, at):
            found.append(to_change(change.groups("")))
            at = change.end()
        sha, parents, author, date, subject = head.groups()
        commits.append(Commit(sha, tuple(parents.split()), author, date, subject, tuple(found)))
    return commits
