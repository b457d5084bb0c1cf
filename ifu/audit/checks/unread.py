"""Changed files that the other checks had to read, and could not."""

from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.value import encode


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """Data that only upstream changed needs no check, and neither does code that ROCm lacks."""
    is_code = file.is_watched or (file.is_changed and file.language == "cmake")
    if not file.entry or file.is_marked or not (file.is_blended or is_code):
        return
    versions = {"it": merged.why_unread("result", file.path)}
    if file.is_blended:
        versions["the fork's version"] = merged.why_unread("fork", file.paths.fork)
        versions["upstream's version"] = merged.why_unread("upstream", file.paths.upstream)
    which, why = next((pair for pair in versions.items() if pair[1]), ("", None))
    if why is None or not (file.is_blended or merged.builds.is_built(file.path)):
        return
    if why == "missing":
        cause, fix = f"this clone lacks the content of {which}", "Use a full clone, or read"
    else:
        cause, fix = f"{which} is larger than {MAX_FILE_BYTES >> 20} MiB", "Read"
    yield Hit(
        "error",
        file.path,
        0,
        "",
        f"The merge changes this file, and it was not checked: {cause}.",
        f"{fix} the change yourself and waive this.",
        uses=(encode(file.entry.oid),),
    )
