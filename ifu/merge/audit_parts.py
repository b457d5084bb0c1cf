"""Run only those checks that a change can affect.

Each run of a check is kept with all that it read of the result, through any cache. It holds for
another result in which those reads give the same answers, whatever the checks do with them.
"""

import posixpath
from collections.abc import Collection

from ifu.audit.run import CheckRun, checks_by_path, run_check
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

_KEPT_AUDITS = 8  # trial trees must not push out the branch's own
_TRIED_AUDITS = 2  # the branch before an answer, and with the proposed fixes


def run_checks(session: Session, merged: AuditedMerge, setting: object) -> Done:
    """`setting` stands for all but the result and the rules."""
    results = session.results
    # A script's first line can decide its language, and no read of that is noted.
    scripts = [(f.path, f.language) for f in merged.files if "." not in posixpath.basename(f.path)]
    key = fingerprint("check runs", setting, scripts)
    entries = {each.path: each.new for each in merged.trees.changes("upstream", "result")}
    state = ResultState(entries, sorted(merged.marked))
    earlier: list[ResultState] = results.load(key, list[ResultState]) or []
    due = listed = checks_by_path(merged)
    done: Done = {}
    for then in sorted(earlier, key=lambda each: len(differing_paths(each, state)))[:_TRIED_AUDITS]:
        # Checks of the whole merge are nearly always due, so they repay no further audit.
        if any(path for path, _ in due) and (saved := results.load((key, then), SavedAudit)):
            kept, spoilt = sifted(saved, ResultChange(merged, then, state))
            done = kept | done
            due = [(p, [n for n in names if n in spoilt[p]]) for p, names in due if p in spoilt]
    for fresh in session.spread(lambda each: _run(merged, *each), due):
        done |= fresh
    # Where two hits tie, the first one speaks.
    order = {path: number for number, (path, _) in enumerate(listed)}
    done = dict(sorted(done.items(), key=lambda each: (order[each[0].path], each[0].check)))
    results.save((key, state), SavedAudit, saved_audit(done))
    states = [state, *(each for each in earlier if each != state)]
    results.save(key, list[ResultState], states[:_KEPT_AUDITS])
    return done


def _run(merged: AuditedMerge, path: str, names: Collection[CheckName]) -> Done:
    done: Done = {}
    for name in names:
        hits, reads = with_reads(run_check, merged, path, name)
        if hits or reads not in (None, path):
            done[CheckRun(path, name)] = hits, reads
    return done
