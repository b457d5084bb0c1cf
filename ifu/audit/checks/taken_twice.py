"""A Python enum value, option or registered name that the fork and upstream each took."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.clauses import dotted
from ifu.syntax.python.statements import Statement
from ifu.text.words import longest_word

_ENUM = re.compile(rb"(?:Enum|Flag)$")
_REGISTERS = re.compile(rb"(?i)regist(?:er|ry)(?!_?(?:buffer|parameter|module|hook))[^.]*$")
_ADDS_OPTION = re.compile(rb"\.add_?(?:argument|option|parser)$")


class TakenKey(NamedTuple):
    """Two claims clash if they are equal. Only a registry is shared among files."""

    table: bytes
    key: str
    is_shared: bool = False


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.language != "python" or not file.is_settled or not file.is_carried:
        return
    text = file.text
    for own in text.outline.statements_on(_added_by_fork(file)):
        for claim in _claims(text, own) if text.sides[own.start] != "cuda" else ():
            needle = longest_word(encode(claim.key))
            paths = (
                merged.search_near("result", "python", needle) if claim.is_shared else [file.path]
            )
            for other in (each for each in map(merged.file, paths) if each.is_changed):
                rivals = [
                    each
                    for each in _claimants(other.text, claim, needle)
                    if each.start not in _added_by_fork(other)
                    and (other is not file or _run_together(text, own, each))
                ]
                before = len(_claimants(other.fork, claim, needle)) if rivals else 0
                if (
                    rivals
                    and before < len(_claimants(other.text, claim, needle))
                    and before <= (other is file)
                ):
                    yield _hit(file, own, claim, other, rivals[0])


@cached_on_first
def _added_by_fork(file: MergedFile) -> set[int]:
    """Like `own_lines`, but with the second copy of a line that upstream has."""
    edits = file.upstream.edits_to(file.text)
    return {line for each in edits for line in each.added}


def _claimants(text: GuardedSource, claim: TakenKey, needle: bytes) -> list[Statement]:
    """An enum's value may be spelt in many ways, so all assignments are read."""
    spots = text.outline.statements_on(map(text.line_at, text.spots(needle)))
    candidates = spots if claim.key[0] in "'\"" else text.statements
    return [s for s in candidates if text.sides[s.start] != "cuda" and claim in _claims(text, s)]


def _run_together(text: GuardedSource, one: Statement, other: Statement) -> bool:
    """They are not in two arms of a conditional, nor in two functions."""
    shorter, longer = sorted((text.outline.heads_around(s.start) for s in (one, other)), key=len)
    is_nested = longer[: len(shorter)] == shorter
    scopes = {text.outline.scope_of(s) for s in (one, other)}
    return is_nested and (len(scopes) == 1 or one.code.startswith(b"@"))


def _claims(text: GuardedSource, statement: Statement) -> Iterator[TakenKey]:
    scope = text.outline.scope_of(statement)
    if scope and scope.is_class and any(map(_ENUM.search, text.python.bases(scope))):
        match text.python.clause(statement).node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if not name.startswith("_"):
                if not any(isinstance(node, ast.Name) for node in ast.walk(value)):
                    yield TakenKey(scope.name, ast.unparse(value))
        return
    if b'"' not in statement.code:
        return
    match text.python.clause(statement).node:
        case ast.Expr(value=ast.Call(func=function, args=args, keywords=keywords)):
            keys = [
                a.value for a in args if isinstance(a, ast.Constant) and isinstance(a.value, str)
            ]
            overrides = any(k.arg in ("force", "override", "exist_ok", "replace") for k in keywords)
            if _ADDS_OPTION.search(dotted(function)):
                yield from (TakenKey(dotted(function), repr(key)) for key in keys)
            elif keys and _REGISTERS.search(dotted(function)) and not overrides:
                yield TakenKey(dotted(function), repr(keys[0]), is_shared=scope is None)
        case ast.Assign(targets=[ast.Subscript(value=table, slice=ast.Constant(value=str(key)))]):
            # Under a guard, the fork replaces upstream's entry on purpose.
            if scope is None and not statement.indent and dotted(table):
                yield TakenKey(dotted(table), repr(key))


def _hit(
    file: MergedFile, own: Statement, claim: TakenKey, other: MergedFile, rival: Statement
) -> Hit:
    where = f"on line {rival.start + 1}" if other is file else f"in {other.path}"
    return Hit(
        "error" if other is file else "warning",
        file.path,
        own.start + 1,
        f"{decode(claim.table)} {claim.key}",
        f"`{decode(claim.table)}` gets {claim.key} here, and upstream now takes it too, {where}.",
        "Give the fork's another, or drop it if upstream's serves ROCm.",
        (*file.text.quote([own.start]), *other.text.quote([rival.start])),
        Cause(other.path, other.text.lines[rival.start].strip()),
    )
