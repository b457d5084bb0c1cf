"""Conflict markers that no parent had."""

from collections.abc import Iterator

from ifu.audit.file import File
from ifu.audit.view import View
from ifu.model.findings import Hit


def check(merged: View, file: File) -> Iterator[Hit]:
    if file.is_blended and file.path not in merged.marked and file.markers:
        yield Hit(
            "error",
            file.path,
            file.markers[0] + 1,
            "",
            "Conflict markers are left in this file.",
            "Settle each conflict with `ifu resolve`, or by hand.",
            file.raw.quote(file.markers),
        )
