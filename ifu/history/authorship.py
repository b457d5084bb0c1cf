"""Whether ifu wrote a commit, or a person did."""

import re

from ifu.git.store import Store
from ifu.history.records import ANSWER_KINDS, Record, is_reworded, read_records
from ifu.model.objects import Commit

_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40})", re.MULTILINE)


def is_automatic(store: Store, commit: Commit) -> bool:
    """Whether it can be made again: ifu wrote it, unasked, and nobody has amended it."""
    record = own_record(store, commit)
    if record is None or record.kind in (*ANSWER_KINDS, "fix"):
        return False
    return not is_amended(store, commit.sha, record)


def is_a_persons(store: Store, commit: Commit) -> bool:
    """Neither ifu's own, nor a model's answer or its review."""
    record = own_record(store, commit)
    if record and record.kind in ("assist", "review"):
        return is_amended(store, commit.sha, record)
    return not is_automatic(store, commit)


def is_amended(store: Store, commit: str, record: Record) -> bool:
    return record.tree != store.tree_of(commit) or is_reworded(store.message(commit))


def own_record(store: Store, commit: Commit) -> Record | None:
    """Not one that a squash, a cherry-pick or the forge's merge commit quotes."""
    records = read_records(store.message(commit.sha))
    if len(records) != 1:
        return None
    record = records[0]
    merged = {"merge": (record.upstream,), "catch-up": (record.fork,)}.get(record.kind, ())
    return record if commit.parents[1:] == merged else None


def reverted_by(message: str) -> list[str]:
    """The commits that a message of `git revert` names."""
    return _REVERTS.findall(message)
