"""Imports, definitions, declarations and decorators that the merge doubled."""

from collections import Counter
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.focus import focused
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit, Severity
from ifu.model.value import encode
from ifu.syntax.duplicates import Duplicate, find_duplicates, new_duplicates
from ifu.syntax.guarded import GuardedSource


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not (file.is_blended and file.language and file.is_settled and _may_have_doubled(file)):
        return
    for each in new_duplicates(file.path, file.text.data, (file.fork.data, file.upstream.data)):
        yield Hit(
            _severity(file, each),
            file.path,
            each.line,
            f"{each.kind} {each.name}",
            f"The {each.kind} `{each.name}` is already on line {each.first}.",
            "Keep one, with both sides' changes in it.",
            file.text.quote([each.first - 1, each.line - 1]),
        )


def _may_have_doubled(file: MergedFile) -> bool:
    """Judged on as little text as will do, so that large parents are rarely parsed."""
    text, upstream = file.text, file.upstream
    if file.language == "python":
        names = Counter((scope.parent, scope.name) for scope in text.python.scopes)
        for (_, name), times in names.items():
            if times > 1 and _heads(text, name) > _heads(upstream, name):
                return True
    found = find_duplicates(file.path, focused(file).data)
    edited = upstream.edits_to(text) if found else []
    # A guard that went missing joins two arms without touching their lines.
    return any(
        e.new_start < each.line and e.new_end >= each.first for each in found for e in edited
    )


def _heads(text: GuardedSource, name: bytes) -> int:
    return text.data.count(b"def %s(" % name) + text.data.count(b"class " + name)


def _severity(file: MergedFile, duplicate: Duplicate) -> Severity:
    """An error if it stops the compiler or hides the first one."""
    first, second = (file.text.lines[n - 1].strip() for n in (duplicate.first, duplicate.line))
    if first == second and file.text.is_in_macro(duplicate.line - 1):
        return "warning"
    if duplicate.kind == "definition" and _is_used_between(file.text, duplicate):
        return "warning"
    if duplicate.kind in ("definition", "argument"):
        return "error"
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
