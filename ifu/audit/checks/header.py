"""Files of the merge whose copyright header is missing or out of date."""

from collections.abc import Iterator

from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit, Severity
from ifu.profile.header_habit import can_have_header
from ifu.text.phrases import count
from ifu.text.quoting import shortened

_FIX = "Run `ifu headers`."
_FIX_BY_HAND = "Add the header by hand, or list the file under `headers.skip`."


def check_merge(merged: AuditedMerge) -> Iterator[Hit]:
    settings, touched = merged.config.headers, {file.path for file in merged.changed}
    if not settings.enabled:
        return
    missing = merged.trees.missing_headers(touched, settings.extend_years)
    for path, refusal in missing.refusals.items():
        if merged.file(path).is_settled:
            message = f"It gets no copyright header: {refusal}."
            yield Hit("note", path, 1, "refused", message, _FIX_BY_HAND, (), Cause(""))
    paths = [path for path in missing.contents if merged.file(path).is_settled]
    if not paths:
        return
    wrong = merged.trees.missing_headers(set(paths), extend_years=False).contents
    # Where most edited files go unmarked, the maintainers do not mind one more.
    edited = (file for file in merged.profile.difference.files.values() if not file.is_added)
    markable = sum(can_have_header(file.path, settings) for file in edited)
    is_habit = 2 * merged.profile.headers.marked_shared >= max(markable, 1)
    # One command mends them all, so one warning speaks for them all.
    first, *others = sorted(wrong) if is_habit and wrong else [""]
    for path in paths:
        problem = "is missing" if path in wrong else "does not end in this year"
        if path == first and others:
            problem += f" here, and in {count(len(others), 'other file')}"
        severity: Severity = "warning" if path == first else "note"
        evidence = shortened(others) if path == first else ()
        message = f"The AMD copyright header {problem}."
        yield Hit(severity, path, 1, "", message, _FIX, evidence, Cause(""))
