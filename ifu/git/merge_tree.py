"""Git's own merge of two commits, with no checkout, and the attributes that steer it."""

import posixpath
from collections.abc import Collection

from ifu.git.process import failure
from ifu.git.store import Store
from ifu.model.conflicts import GitMerge, Message
from ifu.model.errors import IfuError
from ifu.model.objects import Entry
from ifu.model.sides import Sides
from ifu.model.value import decode, encode


def merge_commits(store: Store, fork: str, upstream: str, base: str | None = None) -> GitMerge:
    """With `base`, any three trees can be merged; without, git finds the base."""
    if base:
        root = store.stand_in(base)
        fork, upstream = store.stand_in(fork, root), store.stand_in(upstream, root)
    # Git names a file that it moves aside after the ref, so the refs have fixed names.
    for name, commit in (("fork", fork), ("upstream", upstream)):
        (store.path / "refs/heads" / name).write_text(f"{commit}\n")
    args = ("merge-tree", "--write-tree", "-z", "fork", "upstream")
    done = store.attempt(*args)
    tree, *fields = decode(done.stdout).split("\0")
    if done.returncode > 1 or not tree:
        if b"unable to read" in done.stderr or b"could not read" in done.stderr.lower():
            raise IfuError(
                f"This clone lacks content that the merge needs: {decode(done.stderr).strip()}",
                "Add the remote that it was cloned from, or use a full clone.",
            )
        raise failure(args, done)
    end = fields.index("")
    return GitMerge(tree, _stages(fields[:end]), _messages(fields[end + 1 :]))


def _stages(records: list[str]) -> dict[str, Sides[Entry | None]]:
    stages: dict[str, list[Entry | None]] = {}
    for record in records:
        meta, _, path = record.partition("\t")
        mode, oid, stage = meta.split()
        stages.setdefault(path, [None] * 3)[int(stage) - 1] = Entry(int(mode, 8), oid)
    return {path: Sides(*entries) for path, entries in stages.items()}


def _messages(fields: list[str]) -> tuple[Message, ...]:
    messages, at = [], 0
    # Git 2.39 ends the list with free advice about submodules.
    while at < len(fields) and fields[at].isdigit():
        end = at + 1 + int(fields[at])
        if fields[end].startswith("CONFLICT"):
            kind = fields[end].removeprefix("CONFLICT").strip(" ()")
            messages.append(Message(kind, tuple(fields[at + 1 : end]), fields[end + 1].strip()))
        at = end + 2
    return tuple(messages)


_PLAIN = ("unspecified", "set", "text")


def merge_drivers(store: Store, commit: str, paths: Collection[str]) -> dict[str, str]:
    """The driver of each path that is not merged as plain text. `-merge` gives `binary`."""
    folders = {""}
    for path in paths:
        while (path := posixpath.dirname(path)) not in folders:
            folders.add(path)
    names = (posixpath.join(folder, ".gitattributes") for folder in folders)
    files = {name: e for name in names if (e := store.entry(commit, name)) and e.is_file}
    store.prefetch(files.values())
    texts = b"".join(store.read(entry.oid) or b"" for entry in files.values())
    if b"merge" not in texts and b"binary" not in texts:
        return {}
    # Before 2.40, git reads attributes from an index but not from a commit.
    store.git("read-tree", store.tree_with(files))
    listed = encode("".join(f"{path}\0" for path in paths))
    output = store.git("check-attr", "--cached", "-z", "--stdin", "merge", stdin=listed)
    (store.path / "index").unlink()
    words = decode(output).split("\0")
    return {
        path: "binary" if value == "unset" else value
        for path, value in zip(words[:-1:3], words[2::3], strict=True)
        if value not in _PLAIN
    }
