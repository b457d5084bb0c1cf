"""Upstream removed, renamed, moved or re-signed something that the fork's own code relies on."""

from collections.abc import Iterator

from ifu.audit.drift.c.bindings import misfitting_calls
from ifu.audit.drift.c.breakage import c_drift
from ifu.audit.drift.python.breakage import python_drift
from ifu.audit.drift.python.members import member_drift
from ifu.audit.drift.sweeps import swept_names
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit
from ifu.syntax.languages import kind_of


def check_merge(merged: AuditedMerge) -> Iterator[Hit]:
    yield from misfitting_calls(merged)
    yield from swept_names(merged)


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.language == "c":
        yield from c_drift(merged, file)
    elif file.language == "python":
        yield from python_drift(merged, file)
        yield from member_drift(merged, file)
    elif kind_of(file.path) == "cython":
        yield from python_drift(merged, file)
