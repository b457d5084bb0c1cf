"""Git's own merge of two commits, with no checkout."""

from ifu.git.process import failure
from ifu.git.store import Store
from ifu.model.conflicts import GitMerge, Message
from ifu.model.errors import IfuError
from ifu.model.objects import Entry
from ifu.model.sides import Sides
from ifu.model.value import decode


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
