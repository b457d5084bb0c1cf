"""Imports, definitions, declarations and decorators that the merge doubled."""

from collections.abc import Iterator

from ifu.audit.collisions import collisions
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit, Severity
from ifu.model.fixes import Remedy
from ifu.model.value import encode
from ifu.port.duplicates import without_repeat
from ifu.port.imports import without_second_import
from ifu.syntax.duplicates import Duplicate, new_duplicates
from ifu.syntax.guarded import GuardedSource


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not (file.is_blended and file.language and file.is_settled):
        return
    yield from collisions(file) if file.language == "c" else ()
    for each in new_duplicates(file.path, file.text.data, (file.fork.data, file.upstream.data)):
        yield Hit(
            _severity(file, each),
            file.path,
            each.line,
            f"{each.kind} {each.name}",
            f"The {each.kind} `{each.name}` is already on line {each.first}.",
            "Keep one, with both sides' changes in it.",
            file.text.quote([each.first - 1, each.line - 1]),
            remedy=_remedy(file, each),
        )


def _remedy(file: MergedFile, duplicate: Duplicate) -> Remedy | None:
    if file.language == "python" and duplicate.kind == "import":
        return without_second_import(file.path, file.text, duplicate)
    return without_repeat(file.path, file.text, duplicate) if file.language == "c" else None


def _severity(file: MergedFile, duplicate: Duplicate) -> Severity:
    """An error if it stops the compiler or hides the first one."""
    first, second = (file.text.lines[n - 1].strip() for n in (duplicate.first, duplicate.line))
    if first == second and file.text.is_in_macro(duplicate.line - 1):
        return "warning"
    if duplicate.kind == "definition" and _is_used_between(file.text, duplicate):
        return "warning"
    if duplicate.kind in ("definition", "argument", "case label"):
        return "error"
    if (file.language, duplicate.kind) == ("python", "key") and first != second:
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
