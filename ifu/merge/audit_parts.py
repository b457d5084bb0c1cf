"""Run only those tasks of the audit that a change can affect.

Each task is kept with all that it read of the result, through any cache. It holds for another
result in which those reads give the same answers, whatever the checks do with them.
"""

import posixpath
from collections.abc import Collection

from ifu.audit.run import Task, checks_by_path, run_task
from ifu.audit.view import AuditedMerge
from ifu.config.audit import CheckName
from ifu.merge.saved_audit import (
    Done,
    ResultChange,
    ResultState,
    SavedAudit,
    differing_paths,
    saved_audit,
    sifted,
)
from ifu.model.reads import with_reads
from ifu.session import Session
from ifu.system.disk_cache import fingerprint

_KEPT_RUNS = 8  # trial trees must not push out the branch's own
_TRIED_RUNS = 2  # the branch before an answer, and with the proposed fixes


def run_tasks(session: Session, merged: AuditedMerge, setting: object) -> Done:
    """`setting` stands for all but the result and the rules."""
    results = session.results
    # A script's first line can decide its language, and no read of that is noted.
    scripts = [(f.path, f.language) for f in merged.files if "." not in posixpath.basename(f.path)]
    key = fingerprint("audit tasks", setting, scripts)
    entries = {each.path: each.new for each in merged.trees.changes("upstream", "result")}
    state = ResultState(entries, sorted(merged.marked))
    earlier: list[ResultState] = results.load(key, list[ResultState]) or []
    due = listed = checks_by_path(merged)
    done: Done = {}
    for then in sorted(earlier, key=lambda each: len(differing_paths(each, state)))[:_TRIED_RUNS]:
        # Checks of the whole merge are nearly always due, so they repay no further run.
        if any(path for path, _ in due) and (run := results.load((key, then), SavedAudit)):
            kept, spoilt = sifted(run, ResultChange(merged, then, state))
            done = kept | done
            due = [(p, [n for n in names if n in spoilt[p]]) for p, names in due if p in spoilt]
    for fresh in session.spread(lambda each: _run(merged, *each), due):
        done |= fresh
    # Where two hits tie, the first one speaks.
    order = {path: number for number, (path, _) in enumerate(listed)}
    done = dict(sorted(done.items(), key=lambda each: (order[each[0].path], each[0].check)))
    results.save((key, state), SavedAudit, saved_audit(done))
    states = [state, *(each for each in earlier if each != state)]
    results.save(key, list[ResultState], states[:_KEPT_RUNS])
    return done


def _run(merged: AuditedMerge, path: str, names: Collection[CheckName]) -> Done:
    done: Done = {}
    for name in names:
        hits, reads = with_reads(run_task, merged, path, name)
        if hits or reads not in (None, path):
            done[Task(path, name)] = hits, reads
    return done
