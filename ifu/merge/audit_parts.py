"""Run only those tasks of the audit that a change can affect.

Each task is kept with all that it read of the result, through any cache. It holds for another
result in which those reads give the same answers, whatever the checks do with them.
"""

import posixpath
from collections.abc import Collection, Hashable
from functools import cache
from typing import cast, get_args

from ifu.audit.lookups import Absence, FileIndex, Lookup
from ifu.audit.merged import Unread
from ifu.audit.run import Task, checks_by_path, run_task
from ifu.audit.view import AuditedMerge
from ifu.config.audit import CheckName
from ifu.merge.stored_trees import ALL_PATHS, EVERYTHING, Discarded, NamesIn
from ifu.model.findings import Hit
from ifu.model.objects import Entry
from ifu.model.reads import Reads, each_read, with_reads
from ifu.model.value import Value
from ifu.session import Session
from ifu.system.disk_cache import fingerprint
from ifu.text.paths import folders_above

_KEPT_RUNS = 8  # trial trees must not push out the branch's own
_TRIED_RUNS = 2  # the branch before an answer, and with the proposed fixes

_PlainRead = str | Lookup | Absence | NamesIn | Discarded | Unread  # a path stands for its file
_SavedRead = _PlainRead | list[int]  # the numbers of earlier reads
# A task that found nothing and read only its own file is left out. Most are such.
Done = dict[Task, tuple[list[Hit], Hashable]]


class _ResultState(Value, frozen=True):
    entries: dict[str, Entry | None]  # those that differ from upstream's
    marked: list[str]


class _SavedRun(Value, frozen=True):
    reads: list[_SavedRead]
    tasks: list[tuple[Task, list[Hit], int | None]]  # with the number of its read


def run_tasks(session: Session, merged: AuditedMerge, setting: object) -> Done:
    """`setting` stands for all but the result and the rules."""
    results = session.results
    # A script's first line can decide its language, and no read of that is noted.
    scripts = [(f.path, f.language) for f in merged.files if "." not in posixpath.basename(f.path)]
    key = fingerprint("audit tasks", setting, scripts)
    entries = {change.path: change.new for change in merged.trees.changes("upstream", "result")}
    state = _ResultState(entries, sorted(merged.marked))
    earlier: list[_ResultState] = results.load(key, list[_ResultState]) or []
    due = listed = checks_by_path(merged)
    done: Done = {}
    for then in sorted(earlier, key=lambda each: len(_differing(each, state)))[:_TRIED_RUNS]:
        if run := results.load((key, then), _SavedRun):
            kept, spoilt = _sifted(run, _Difference(merged, then, state))
            done = kept | done
            due = [(p, [n for n in names if n in spoilt[p]]) for p, names in due if p in spoilt]
    for fresh in session.spread(lambda each: _run(merged, *each), due):
        done |= fresh
    # Where two hits tie, the first one speaks.
    order = {path: number for number, (path, _) in enumerate(listed)}
    done = dict(sorted(done.items(), key=lambda each: (order[each[0].path], each[0].check)))
    results.save((key, state), _SavedRun, _saved(done))
    states = [state, *(each for each in earlier if each != state)]
    results.save(key, list[_ResultState], states[:_KEPT_RUNS])
    return done


def _run(merged: AuditedMerge, path: str, names: Collection[CheckName]) -> Done:
    done: Done = {}
    for name in names:
        hits, reads = with_reads(run_task, merged, path, name)
        if hits or reads not in (None, path):
            done[Task(path, name)] = hits, reads
    return done


def _differing(one: _ResultState, other: _ResultState) -> set[str]:
    edited = {path for path, _ in one.entries.items() ^ other.entries.items()}
    return edited | ({*one.marked} ^ {*other.marked})


class _Difference:
    """Which reads of an earlier result would give another answer now."""

    def __init__(self, merged: AuditedMerge, then: _ResultState, now: _ResultState) -> None:
        self._merged, self.paths = merged, _differing(then, now)

        def exists(state: _ResultState, path: str) -> bool:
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


def _sifted(run: _SavedRun, difference: _Difference) -> tuple[Done, dict[str, set[CheckName]]]:
    """The tasks that still hold, and by their paths those that do not."""
    reads: list[Hashable] = []  # None for each that no longer holds
    for saved in run.reads:
        if isinstance(saved, list):
            parts = [reads[number] for number in saved]
            reads.append(None if None in parts else Reads(parts))
        else:
            reads.append(difference.renewed(saved))
    kept: Done = {}
    spoilt = {path: set(get_args(CheckName)) for path in difference.paths}
    for task, hits, number in run.tasks:
        if task.path in difference.paths or (number is not None and reads[number] is None):
            spoilt.setdefault(task.path, set()).add(task.check)
        else:
            kept[task] = hits, None if number is None else reads[number]
    return kept, spoilt


def _saved(done: Done) -> _SavedRun:
    numbers: dict[Hashable, int] = {}
    saved: list[_SavedRead] = []
    for read in each_read(*(reads for _, reads in done.values())):
        numbers[read] = len(saved)
        saved.append(
            [numbers[p] for p in read.parts] if isinstance(read, Reads) else cast(_PlainRead, read)
        )
    return _SavedRun(
        saved, [(task, hits, numbers.get(reads)) for task, (hits, reads) in done.items()]
    )
