"""Walks of history. Each is one process, however many paths it serves."""

import re
from collections.abc import Iterable, Sequence

from ifu.git.raw import changes_at
from ifu.git.store import Store
from ifu.model.objects import Commit
from ifu.model.value import decode, encode

_MOST_PATHSPECS = 64
_FORMAT = "--format=%H %ct%x00%P%x00%an%x00%as%x00%s"
_HEAD = re.compile(r"(\w{40}) (\d*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0\n?")


def search(store: Store, pattern: str, *arguments: str) -> list[Commit]:
    """The commits whose message has a line that matches, in any case."""
    return walk(store, "--extended-regexp", "--regexp-ignore-case", f"--grep={pattern}", *arguments)


def walk(
    store: Store,
    *arguments: str,
    changes: bool = False,
    paths: Iterable[str] = (),
    commits: Sequence[str] = (),
) -> list[Commit]:
    """The commits that `git log ARGUMENTS` names, newest first. It needs no blobs.

    With `changes`, each commit but a merge carries its changes. Given `paths`, other commits and
    changes may be left out. Given `commits`, just those are listed, in that order.
    """
    options = ["--raw", "--no-abbrev", "--no-renames"] if changes else []
    if commits:
        options.append("--no-walk=unsorted")
    # Through stdin, which has no length limit.
    stdin = encode("".join(f"{line}\n" for line in (*commits, "--", *_few_pathspecs(set(paths)))))
    output = decode(store.git("log", "-z", _FORMAT, *options, *arguments, "--stdin", stdin=stdin))
    listed, at = [], 0
    while head := _HEAD.match(output, at):
        found, at = changes_at(output, head.end())
        sha, time, parents, author, date, subject = head.groups()
        facts = (tuple(parents.split()), author, date, subject, tuple(found), int(time or 0))
        listed.append(Commit(sha, *facts))
    return listed


def _few_pathspecs(paths: set[str]) -> list[str]:
    """Git tries every pathspec on every entry of every commit, so many become folders."""
    for depth in range(max((path.count("/") + 1 for path in paths), default=0), 0, -1):
        paths = {"/".join(path.split("/")[:depth]) for path in paths}
        # A line of stdin cannot hold a line break.
        if len(paths) <= _MOST_PATHSPECS and not any("\n" in path for path in paths):
            return sorted(paths)
    return []


def only_in(store: Store, tip: str, other: str) -> list[Commit]:
    """The commits that `tip` has and `other` lacks. Children come before their parents."""
    # Kept: it is git's slowest work in a merge, and `git merge-base` would walk the same way.
    key = (tip, other)
    if key not in store.walks or store.is_shallow:
        store.walks[key] = walk(store, "--date-order", tip, f"^{other}")
    return store.walks[key]


def bases_of(store: Store, fork: str, upstream: str) -> list[str]:
    """Like `store.merge_bases`, for two commits whose own commits will be asked for anyway."""
    theirs = only_in(store, upstream, fork)
    own = {commit.sha for commit in theirs}
    edge = {parent for commit in theirs for parent in commit.parents} - own
    # Wrong dates can make a walk list too much, never too little. Then the two lists meet.
    reached = {fork, *(p for commit in only_in(store, fork, upstream) for p in commit.parents)}
    if len(edge) == 1 and own.isdisjoint(reached):
        return list(edge)
    return store.merge_bases(fork, upstream)


def changes_since(store: Store, base: str, tip: str) -> list[Commit]:
    """Like `only_in`, and each commit but a merge carries its changes."""
    key = (tip, base, "changes")
    if key not in store.walks:
        store.walks[key] = walk(store, "--date-order", tip, f"^{base}", changes=True)
    return store.walks[key]
