"""Which of a model's answers still stand, and which of those a person has accepted."""

from collections.abc import Iterable
from typing import NamedTuple

from ifu.git.log import search
from ifu.git.store import Store
from ifu.history.records import Record, read_records
from ifu.model.assist import Unreviewed

ACCEPTED, UNDONE = "accepted", "undone"
BY_MODEL = "by a model"  # how a conflict was settled


class Reviews(NamedTuple):
    standing: tuple[Record, ...]  # every record but those of the answers that were undone
    unreviewed: tuple[Unreviewed, ...]  # least sure first
    undone: frozenset[str]


def reviews_in(records: Iterable[tuple[str, Record]]) -> Reviews:
    """`records` come oldest first, each with its commit.

    A review names its answer by the tree in that answer's record, which a rebase keeps.
    """
    standing: list[Record] = []
    waiting: dict[tuple[str, str], Unreviewed] = {}
    undone: set[str] = set()
    for commit, record in records:
        if answer := record.answer:
            waiting |= {(i, record.tree): Unreviewed(i, p, commit, answer) for i, p in answer.items}
        for identity, tree, verdict in record.reviewed:
            waiting.pop((identity, tree), None)
            if verdict == UNDONE:
                undone.add(identity)
                standing = [each for each in standing if not (each.answer and each.tree == tree)]
        standing.append(record)
    ordered = sorted(waiting.values(), key=lambda each: each.answer.confidence or 0)
    return Reviews(tuple(standing), tuple(ordered), frozenset(undone))


def _reviews_since(store: Store, commit: str, tip: str, *earlier: Record) -> Reviews:
    span = ("--reverse", "--topo-order", f"{commit}..{tip}")
    later = search(store, "^ *Ifu-Kind: (assist|review)", *span)
    records = ((c.sha, r) for c in later for r in read_records(store.message(c.sha)))
    return reviews_in((*((commit, record) for record in earlier), *records))


def unreviewed_since(store: Store, merge: str, tip: str) -> tuple[Unreviewed, ...]:
    return _reviews_since(store, merge, tip).unreviewed


def is_unsigned(store: Store, commit: str, tip: str) -> bool:
    """Whether the commit holds a model's answer that nobody has accepted in full by `tip`."""
    if not (own := [record for record in read_records(store.message(commit)) if record.answer]):
        return False
    found = _reviews_since(store, commit, tip, *own)
    is_undone = any(record not in found.standing for record in own)
    return is_undone or any(each.commit == commit for each in found.unreviewed)
