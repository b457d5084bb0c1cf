"""Drop one of two definitions, declarations, includes or registrations."""

from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import decode
from ifu.profile.neutral import is_named_for_rocm
from ifu.syntax.duplicates import Duplicate
from ifu.syntax.meaning import mean_the_same
from ifu.syntax.source import Source
from ifu.text.words import squeeze


def without_repeat(
    path: str, source: Source, upstream: Source, duplicate: Duplicate
) -> Remedy | None:
    """The second of two equal ones goes. Of two that differ, upstream's stays."""
    if not duplicate.copies or duplicate.kind == "case label":
        return None
    first, second = duplicate.copies
    one, other = (b"\n".join(source.lines[each.start : each.stop]) for each in duplicate.copies)
    if first.stop > second.start:
        return None
    reason = f"The merge doubled the {duplicate.kind} `{duplicate.name}`."
    if squeeze(one) == squeeze(other):
        between = b"".join(source.code_lines[first.stop : second.start]).strip()
        is_computed = duplicate.kind == "declaration" and b"=" in source.code_lines[second.start]
        is_computed |= duplicate.kind == "block"
        doubt = ""
        if is_computed and between:
            doubt = "What lies between the two may change its effect."
        elif not mean_the_same(source.language, one + b"\n", other + b"\n"):
            doubt = "The two differ in brackets, commas or spacing, and this keeps the first."
        return Remedy("duplicate", reason, (_removal(path, source, second),), doubt)
    theirs = squeeze(upstream.data)
    own = [
        (at, text) for at, text in ((first, one), (second, other)) if squeeze(text) not in theirs
    ]
    # A copy that was ported has to be merged with upstream's, and not dropped.
    if len(own) != 1 or duplicate.kind == "declaration" or is_named_for_rocm(decode(own[0][1])):
        return None
    doubt = "The two differ, and this keeps upstream's."
    return Remedy("duplicate", reason, (_removal(path, source, own[0][0]),), doubt)


def _removal(path: str, source: Source, lines: range) -> LineEdit:
    """With the blank lines above it, if it stands apart."""
    start = lines.start
    while start and not source.lines[start - 1].strip() and not _has_text(source, lines.stop):
        start -= 1
    return LineEdit(path, start, lines.stop, b"")


def _has_text(source: Source, line: int) -> bool:
    return any(each.strip() for each in source.lines[line : line + 1])
