"""Drop the second of two equal C or C++ declarations or includes."""

from ifu.model.fixes import LineEdit, Remedy
from ifu.syntax.duplicates import Duplicate
from ifu.syntax.source import Source


def without_repeat(path: str, source: Source, duplicate: Duplicate) -> Remedy | None:
    """Only if the repeat has its lines to itself, and the first has the same text."""
    start, first, size = duplicate.line - 1, duplicate.first - 1, duplicate.size
    one, other = ([line.split() for line in source.lines[at : at + size]] for at in (first, start))
    if not size or one != other or first + size > start or duplicate.kind == "case label":
        return None
    between = b"".join(source.code_lines[first + size : start]).strip()
    is_computed = duplicate.kind == "declaration" and b"=" in source.code_lines[start]
    doubt = "What lies between the two may change its value." if is_computed and between else ""
    reason = f"The merge doubled the {duplicate.kind} `{duplicate.name}`."
    return Remedy("duplicate", reason, (LineEdit(path, start, start + size, b""),), doubt)
