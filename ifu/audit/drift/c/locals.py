"""A C or C++ local that one side renamed or removed, and that the other's lines still use."""

from collections.abc import Iterator
from itertools import groupby

from ifu.audit.c.names import unit_of
from ifu.audit.drift.c.changes import is_cut, severity_at, undeclared_names, uses_by
from ifu.audit.file import MergedFile
from ifu.audit.trees import ParentName
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.port.renames import Rename, Rewrite, prove_rename
from ifu.syntax.c.api import Symbol
from ifu.syntax.c.uses import access_at, function_at, locals_at
from ifu.syntax.guarded import GuardedSource
from ifu.text.words import words_of


def gone_locals(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.is_blended and file.base and file.upstream and file.fork:
        yield from _gone(merged, file, "fork")
        yield from _gone(merged, file, "upstream")


def _gone(merged: AuditedMerge, file: MergedFile, author: ParentName) -> Iterator[Hit]:
    text = file.text
    parent, other = (file.fork, file.upstream) if author == "fork" else (file.upstream, file.fork)
    for name in sorted(undeclared_names(parent, text)):
        uses = (at for at in uses_by(file, author, name) if not access_at(text, at))
        for function, found in groupby(uses, lambda at: function_at(text, at)):
            if not function or not _is_readable(file, function):
                continue
            lost = [at for at in found if not locals_at(text, name, at)]
            if not (lost and _was_local(parent, text, name, lost[0])):
                continue
            # The other side's lines show that a member or a global has taken over.
            mine = uses_by(file, author, name)
            rest = (at for at in text.find(name) if at not in mine and not access_at(text, at))
            rest = (at for at in rest if function.span.start <= at < function.span.end)
            if any(text.on_hip(text.line_at(at)) and not locals_at(text, name, at) for at in rest):
                continue
            found_outside = unit_of(merged, file.path, file.path).declarations(name)
            if not any(each.owner in (b"", function.owner) for _, each in found_outside):
                yield _hit(file, author, function, name, lost, other)


def _is_readable(file: MergedFile, function: Symbol) -> bool:
    """A broken list of parameters may declare the name, and so may a conflict's hidden arm."""
    is_whole = function.has_body and (function.parameters or function.kind == "block")
    return bool(is_whole) and not is_cut(file, *function.span)


def _was_local(parent: GuardedSource, text: GuardedSource, name: bytes, at: int) -> bool:
    line = text.lines[text.line_at(at)].strip()
    same = [
        each for each in parent.find(name) if parent.lines[parent.line_at(each)].strip() == line
    ]
    return bool(same) and all(locals_at(parent, name, each) for each in same)


def _successor(
    file: MergedFile, other: GuardedSource, function: Symbol, name: bytes, at: int
) -> Rename | None:
    for old in file.base.declarations(function.name):
        for new in other.declarations(function.name):
            change = Rewrite(file.base.code[slice(*old.span)], other.code[slice(*new.span)])
            fresh = words_of(change.new) - words_of(change.old)
            gained = [each for each in fresh if locals_at(file.text, each, at)]
            first = next(file.base.spots(name, *old.span), None)
            if first is not None:
                line = change.old.count(b"\n", 0, first - old.span.start)
                if found := prove_rename(name, gained, change, line, ()):
                    return found
    return None


def _hit(
    file: MergedFile,
    author: ParentName,
    function: Symbol,
    name: bytes,
    uses: list[int],
    other: GuardedSource,
) -> Hit:
    text, rename = file.text, _successor(file, other, function, name, uses[0])
    who = "the fork's" if author == "fork" else "upstream's new"
    remedy = rename.remedy(file.path, text.data, uses) if rename and author == "fork" else None
    return Hit(
        severity_at(file, uses),
        file.path,
        text.line_at(uses[0]) + 1,
        decode(b"%s %s" % (function.name, name)),
        f"`{decode(function.name)}` no longer declares `{decode(name)}`, and {who} lines use it.",
        rename.advice if rename else "Use what replaced it, or declare it again.",
        text.quote(map(text.line_at, uses)),
        Cause(file.path, text=name),
        remedy=remedy,
    )
