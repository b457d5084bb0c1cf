"""Imports, definitions, declarations and decorators that the merge doubled."""

from collections import Counter
from collections.abc import Iterator

from ifu.audit.focus import focused
from ifu.audit.merged import File
from ifu.audit.model import Hit, Severity
from ifu.audit.view import View
from ifu.syntax.duplicates import Duplicate, find_duplicates, new_duplicates


def check(merged: View) -> Iterator[Hit]:
    for file in merged.blended:
        if not (file.language and file.is_settled and _may_have_doubled(file)):
            continue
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


def _may_have_doubled(file: File) -> bool:
    if file.language != "python":
        return True
    names = Counter((scope.parent, scope.name) for scope in file.text.module.scopes)
    if twice := {name for (_, name), count in names.items() if count > 1}:
        counts = [Counter(s.name for s in t.module.scopes) for t in (file.text, file.upstream)]
        if any(counts[0][name] > counts[1][name] for name in twice):
            return True
    return bool(find_duplicates(file.path, focused(file).data))


def _severity(file: File, duplicate: Duplicate) -> Severity:
    """An error if it stops the compiler or hides the first one."""
    if duplicate.kind in ("definition", "argument"):
        return "error"
    if duplicate.kind == "declaration" and "(" not in duplicate.name:
        return "error"
    return "error" if "parametrize" in duplicate.name and file.language == "python" else "warning"
