"""Imports, definitions, declarations and decorators that the merge doubled."""

from collections.abc import Iterator

from ifu.audit.collisions import collisions
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit, Severity
from ifu.model.value import encode
from ifu.port.duplicates import without_repeat
from ifu.syntax.duplicates import Duplicate, new_duplicates
from ifu.syntax.guarded import GuardedSource


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not (file.is_blended and file.language and file.is_settled):
        return
    is_c = file.language == "c"
    yield from collisions(file) if is_c else ()
    for each in new_duplicates(file.path, file.text.data, (file.fork.data, file.upstream.data)):
        yield Hit(
            _severity(file, each),
            file.path,
            each.line,
            f"{each.kind} {each.name}",
            f"The {each.kind} `{each.name}` is already on line {each.first}.",
            "Keep one, with both sides' changes in it.",
            file.text.quote([each.first - 1, each.line - 1]),
            remedy=without_repeat(file.path, file.text, each) if is_c else None,
        )


def _severity(file: MergedFile, duplicate: Duplicate) -> Severity:
    """An error if it stops the compiler or hides the first one."""
    first, second = (file.text.lines[n - 1].strip() for n in (duplicate.first, duplicate.line))
    if first == second and file.text.is_in_macro(duplicate.line - 1):
        return "warning"
    if duplicate.kind == "definition" and _is_used_between(file.text, duplicate):
        return "warning"
    if duplicate.kind in ("definition", "argument", "case label"):
        return "error"
    if duplicate.kind == "registration":
        return "warning" if "(" in duplicate.name else "error"
    if duplicate.kind == "declaration" and "(" not in duplicate.name:
        return "error"
    return "error" if "parametrize" in duplicate.name and file.language == "python" else "warning"


def _is_used_between(text: GuardedSource, duplicate: Duplicate) -> bool:
    """As in `old = f` before a second `def f`. A use in a function's body comes too late."""
    if text.language != "python":
        return False
    first = text.python.scope_at(text.offsets[duplicate.first - 1])
    return first is not None and any(
        first.end <= at < text.offsets[duplicate.line - 1]
        and text.python.scope_at(at) == first.parent
        for at in text.find(encode(duplicate.name))
    )
