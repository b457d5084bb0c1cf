"""Files of the merge whose copyright header is missing or out of date."""

from collections.abc import Iterator

from ifu.audit.model import Cause, Hit, Severity
from ifu.audit.view import View
from ifu.value import encode

_FIX = "Run `ifu headers`."
_TOP_BYTES = 2000


def check(merged: View) -> Iterator[Hit]:
    settings, touched = merged.config.headers, {file.path for file in merged.changed}
    paths = merged.trees.unstamped(touched, settings.extend_years) if settings.enabled else []
    paths = [path for path in paths if merged.file(path).is_settled]
    if not paths:
        return
    wrong = set(merged.trees.unstamped(touched, extend_years=False))
    # A fork that has never marked a file may not want to.
    marker = encode(settings.marker)
    is_habit = any(marker in merged.text("fork", path).data[:_TOP_BYTES] for path in merged.by_fork)
    for path in paths:
        severity: Severity = "warning" if is_habit and path in wrong else "note"
        problem = "is missing or out of order" if path in wrong else "does not end in this year"
        yield Hit(
            severity, path, 1, "", f"The AMD copyright header {problem}.", _FIX, (), Cause("")
        )
