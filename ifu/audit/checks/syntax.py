"""Syntax errors that neither parent has."""

import re
import sys
from collections.abc import Iterator
from typing import get_args

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit, Severity
from ifu.resolve.verify import new_certain_errors, new_grammar_errors
from ifu.syntax.check import grammar_errors
from ifu.syntax.guards import Platform, unbalanced_on
from ifu.syntax.parsers import ParseError

_TEMPLATE_TAG = re.compile(rb"(?m)^[ \t]*\{%")


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """At most one finding for a file, since later errors are mostly echoes of the first."""
    if not (file.is_blended and file.language and file.is_settled and file.text):
        return
    parents = [parent.data for parent in (file.fork, file.upstream) if parent]
    if error := next(new_certain_errors(file.path, file.text.data, parents), None):
        # Python 3.12 allows much in an f-string that 3.11 refuses.
        is_unsure = sys.version_info < (3, 12) and error.message.startswith("f-string")
        yield _hit(file, error, "warning" if is_unsure else "error")
    elif hit := _brackets(merged, file, parents) or _by_grammar(merged, file, parents):
        yield hit


def _hit(file: MergedFile, error: ParseError, severity: Severity, where: str = "") -> Hit:
    line = min(error.line, len(file.text.lines))
    message = f"The file no longer parses{where}: {error.message}."
    fix = "Compare this place with both parents."
    return Hit(severity, file.path, line, "", message, fix, file.text.quote([line - 1]))


def _brackets(merged: AuditedMerge, file: MergedFile, parents: list[bytes]) -> Hit | None:
    if file.language != "c":
        return None
    platform = unbalanced_on(file.text.data, parents, merged.profile.guards)
    if not platform or (platform == "HIP" and not merged.builds.is_built(file.path)):
        return None
    return Hit(
        "error",
        file.path,
        0,
        "brackets",
        f"Its braces or parentheses no longer balance on {platform}.",
        "Compare the edges of its guards and conflicts with both parents.",
    )


def _by_grammar(merged: AuditedMerge, file: MergedFile, parents: list[bytes]) -> Hit | None:
    """A warning if macros already keep the grammar from reading a parent: it may be one more."""
    path, guards = file.path, merged.profile.guards
    # Without a parent, nothing tells a slip from a macro that the grammar cannot read.
    if _TEMPLATE_TAG.search(file.text.data) or (file.language == "c" and not parents):
        return None
    for platform in get_args(Platform):
        error = next(new_grammar_errors(path, file.text.data, parents, guards, platform), None)
        if error and (platform == "cuda" or merged.builds.is_built(path)):
            is_unsure = any(grammar_errors(path, parent, guards, platform) for parent in parents)
            # One that holds others is the parser losing its way among those macros.
            inner = (
                e for e in grammar_errors(path, file.text.data, guards, platform) if e != error
            )
            if is_unsure and any(error.line <= e.line <= (error.last_line or 0) for e in inner):
                continue
            where = f" on {platform.upper()}" if file.language == "c" else ""
            return _hit(file, error, "warning" if is_unsure else "error", where)
    return None
