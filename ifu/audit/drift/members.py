"""Python methods and attributes of objects whose class the fork's code does not spell out.

Only the name links such a use to a definition, so the whole tree must agree, and it is a warning.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from ifu.audit.drift.python import is_at_risk
from ifu.audit.drift.successors import advice, python_successor
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python_api import Signature, parse_call
from ifu.text.words import words_of

# The files and offsets where the fork's own lines use a name after a dot.
Uses = list[tuple[MergedFile, int]]
_MEMBER = re.compile(rb"\.(\w+)")
_HEAD = re.compile(rb"def (\w+)\((?:[^:\n]++|:(?!\n)|\n(?![ \t]*+(?:async )?def ))*+")


def member_drift(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    """What upstream's change to this file breaks."""
    change = merged.by_upstream.get(home.path)
    if not (change and change.old and change.new):
        return
    if merged.upstream_is_ported and not _is_near_the_fork(merged, home):
        return
    old, new = home.base, home.upstream
    went = words_of(b" ".join(set(old.lines).difference(new.lines)))
    resigned = {name for name, _ in _heads(old) ^ _heads(new)}
    for name in sorted((went | resigned) & _own_members(merged)):
        if not new.has_word(name):
            yield from _removed(merged, home, name)
        elif name in resigned:
            yield from _resigned(merged, home, name, _uses(merged, name))


def _is_near_the_fork(merged: AuditedMerge, home: MergedFile) -> bool:
    return is_at_risk(merged, home) or home.path in _imported_by_the_fork(merged)


@lru_cache(maxsize=1)
def _imported_by_the_fork(merged: AuditedMerge) -> set[str | None]:
    return {
        merged.modules.locate(posixpath.dirname(file.path), each.module)
        for file in merged.carried
        if file.language == "python" and not merged.entry("upstream", file.path)
        if is_at_risk(merged, file)
        for each in file.text.python.imports
    }


@lru_cache(maxsize=1)
def _own_members(merged: AuditedMerge) -> set[bytes]:
    """The names after a dot in the files that the fork has changed. It serves to rule some out."""
    files = (file for file in merged.carried if file.language == "python")
    return {name for file in files for name in _MEMBER.findall(file.own_statements)}


def _uses(merged: AuditedMerge, name: bytes) -> Uses:
    return [
        (file, offset)
        for file in merged.carried
        if file.language == "python" and b"." + name in file.own_statements
        if is_at_risk(merged, file)
        for offset in merged.references(file).unresolved(name)
    ]


def _heads(text: GuardedSource) -> set[tuple[bytes, bytes]]:
    """Each definition's name, and its parameters cut roughly."""
    return {(found[1], found[0]) for found in _HEAD.finditer(text.data)}


def _removed(merged: AuditedMerge, home: MergedFile, name: bytes) -> Iterator[Hit]:
    module = home.base.python
    if not any(name in module.names(scope) for scope in module.scopes if scope.is_class):
        return
    if not (uses := _uses(merged, name)):
        return
    is_own = any(
        name in file.text.python.names(scope)
        for file in merged.by_own_word("python")[name]
        for scope in file.text.python.scopes
        if scope.is_class
    )
    if is_own or any(merged.search("upstream", "python", name)):
        return
    message = f"Upstream removed `{decode(name)}` from {home.path}, and the fork may still use it."
    fix = advice(python_successor(name, home.base, home.upstream))
    yield from _hits(name, uses, message, fix, Cause(home.path, name))


def _methods(text: GuardedSource, name: bytes) -> list[Signature | None]:
    scopes = (s for s in text.python.scopes if s.name == name and s.parent and not s.is_class)
    return [text.python.signature(scope) for scope in scopes]


def _resigned(merged: AuditedMerge, home: MergedFile, name: bytes, uses: Uses) -> Iterator[Hit]:
    if not uses:
        return
    old, new = _methods(home.base, name), _methods(home.upstream, name)
    for file, offset in uses:
        code, opening = file.text.code, offset + len(name)
        call = parse_call(code, opening) if code.startswith(b"(", opening) else None
        if not call or not any(each and not each.refusal_of(call) for each in old):
            continue
        refusals = [each.refusal_of(call) if each else "" for each in new]
        if not refusals or not all(refusals):
            continue
        paths = merged.search("result", "python", b"def %s(" % name)
        others = (each for path in paths for each in _methods(merged.file(path).text, name))
        if all(each and each.refusal_of(call) for each in others):
            message = (
                f"Upstream changed the parameters of `{decode(name)}` in {home.path}, and this "
                f"call may no longer fit: {refusals[0]}."
            )
            fix = "Follow the new signature."
            yield from _hits(name, [(file, offset)], message, fix, Cause(home.path))


def _hits(name: bytes, uses: Uses, message: str, fix: str, cause: Cause) -> Iterator[Hit]:
    for file in dict.fromkeys(file for file, _ in uses):
        lines = [file.text.line_at(offset) for user, offset in uses if user is file]
        quoted = file.text.quote(lines)
        yield Hit("warning", file.path, lines[0] + 1, decode(name), message, fix, quoted, cause)
