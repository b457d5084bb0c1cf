"""Conflict markers that no parent had."""

from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.is_blended and not file.is_marked and file.markers:
        yield Hit(
            "error",
            file.path,
            file.markers[0] + 1,
            "",
            "Conflict markers are left in this file.",
            "Settle each conflict with `ifu resolve`, or by hand.",
            file.raw.quote(file.markers),
        )
