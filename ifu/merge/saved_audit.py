"""An audit as the cache keeps it, and which runs of its checks still hold for another result."""

from collections.abc import Hashable
from functools import cache
from typing import cast, get_args

from ifu.audit.lookups import Absence, FileIndex, Lookup
from ifu.audit.merged import Unread
from ifu.audit.run import CheckRun
from ifu.audit.view import AuditedMerge
from ifu.config.audit import CheckName
from ifu.merge.stored_trees import ALL_PATHS, EVERYTHING, Discarded, NamesIn
from ifu.model.findings import Hit
from ifu.model.objects import Entry
from ifu.model.reads import Outcome, Reads, each_read, with_reads
from ifu.model.value import Value
from ifu.text.paths import folders_above

_PlainRead = str | Lookup | Absence | NamesIn | Discarded | Unread  # a path stands for its file
# A run that found nothing and read only its own file is left out. Most are such.
Done = dict[CheckRun, tuple[list[Hit], Hashable]]


class ResultState(Value, frozen=True):
    entries: dict[str, Entry | None]  # those that differ from upstream's
    marked: list[str]


class _SavedOutcome(Value, frozen=True, tag=True):
    parts: list[int]
    question: tuple[str, ...]
    answer: bool | None


_SavedRead = _PlainRead | _SavedOutcome | list[int]  # the numbers of earlier reads


class SavedAudit(Value, frozen=True):
    reads: list[_SavedRead]
    runs: list[tuple[CheckRun, list[Hit], int | None]]  # with the number of its read


def differing_paths(one: ResultState, other: ResultState) -> set[str]:
    edited = {path for path, _ in one.entries.items() ^ other.entries.items()}
    return edited | ({*one.marked} ^ {*other.marked})


class ResultChange:
    """Which reads of an earlier result would give another answer now."""

    def __init__(self, merged: AuditedMerge, then: ResultState, now: ResultState) -> None:
        self._merged, self.paths = merged, differing_paths(then, now)

        def exists(state: ResultState, path: str) -> bool:
            return bool(state.entries.get(path, merged.entry("upstream", path)))

        moved = [path for path in self.paths if exists(then, path) != exists(now, path)]
        self._folders = {folder for path in moved for folder in folders_above(path)}
        self._wider = {EVERYTHING, ALL_PATHS} if moved else {EVERYTHING}
        files = [file for file in merged.files if file.path in self.paths]
        self._index = cache(lambda question: FileIndex(question, files))

    def renewed(self, read: _PlainRead) -> Hashable:
        """The read as it would be noted now, or None if its answer has changed."""
        trees = self._merged.trees
        match read:
            case str():
                holds = read not in self.paths and read not in self._wider
            case Unread(path):
                holds = path not in self.paths
            case NamesIn(folder, names):
                holds = (
                    folder not in self._folders or tuple(trees.folder("result", folder)) == names
                )
            case Discarded(path, answer):
                holds = trees.is_discarded(path) == answer
            case Lookup(question) | Absence(question):
                index = self._index(question)
                holds = index.agrees_with(read, self.paths)
                if holds and index.other_reads:
                    return Reads((read, index.other_reads))
        return read if holds else None

    def asked_again(self, outcome: _SavedOutcome) -> Hashable:
        """The reads behind it now, or None if its answer has changed."""
        version, *question = outcome.question
        builds = self._merged.builds if version == "result" else self._merged.builds_before
        answer, reads = with_reads(builds.answer, *question)
        return reads if answer == outcome.answer else None


def sifted(audit: SavedAudit, change: ResultChange) -> tuple[Done, dict[str, set[CheckName]]]:
    """The runs that still hold, and by their paths those that do not."""
    reads: list[Hashable] = []  # None for each that no longer holds
    for saved in audit.reads:
        if isinstance(saved, list):
            parts = [reads[number] for number in saved]
            reads.append(None if None in parts else Reads(parts))
        elif isinstance(saved, _SavedOutcome):
            parts = [reads[number] for number in saved.parts]
            same = Outcome(parts, saved.question, saved.answer)
            reads.append(change.asked_again(saved) if None in parts else same)
        else:
            reads.append(change.renewed(saved))
    kept: Done = {}
    spoilt = {path: set(get_args(CheckName)) for path in change.paths}
    for run, hits, number in audit.runs:
        if run.path in change.paths or (number is not None and reads[number] is None):
            spoilt.setdefault(run.path, set()).add(run.check)
        else:
            kept[run] = hits, None if number is None else reads[number]
    return kept, spoilt


def saved_audit(done: Done) -> SavedAudit:
    numbers: dict[Hashable, int] = {}
    saved: list[_SavedRead] = []
    for read in each_read(*(reads for _, reads in done.values())):
        numbers[read] = len(saved)
        if not isinstance(read, Reads):
            saved.append(cast(_PlainRead, read))
        elif isinstance(read, Outcome):
            parts = [numbers[part] for part in read.parts]
            saved.append(_SavedOutcome(parts, read.question, read.answer))
        else:
            saved.append([numbers[part] for part in read.parts])
    runs = [(run, hits, numbers.get(reads)) for run, (hits, reads) in done.items()]
    return SavedAudit(saved, runs)
