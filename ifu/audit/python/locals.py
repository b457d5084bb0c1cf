"""Local variables of Python functions that a merge leaves unset where they are read."""

from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.model.findings import Hit, Severity
from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.outline import Scope
from ifu.syntax.python.statements import DEFINING, Statement
from ifu.text.words import words_of


class UnsetRead(NamedTuple):
    severity: Severity
    name: bytes
    lines: list[int]
    setter: Statement
    why: str
    fix: str


def unset_locals(file: MergedFile) -> Iterator[Hit]:
    """Reads of unset locals, in functions that neither parent has word for word."""
    text, parents = file.text, (file.fork, file.upstream)
    for function in (each for each in text.outline.scopes if not each.is_class):
        if any(text.data[function.start : function.end] in parent.data for parent in parents):
            continue
        versions = [(each, each.python.counterpart(function)) for each in parents]
        olds = [(parent, old) for parent, old in versions if old and not old.is_class]
        found = list(_set_on_cuda_alone(text, function))
        known = {each.name for old in olds for each in _set_on_cuda_alone(*old) if found}
        found = [each for each in found if each.name not in known]
        found += (each for old in olds for each in _newly_local(text, function, *old))
        for severity, name, lines, setter, why, fix in found:
            message = f"`{decode(name)}` {why}."
            quoted = text.quote([*lines, setter.start])
            yield Hit(severity, file.path, lines[0] + 1, decode(name), message, fix, quoted)


def _is_own(text: GuardedSource, function: Scope, statement: Statement) -> bool:
    """Not in a function or class inside it."""
    heads = text.outline.heads_around(statement.start)
    return not any(h.indent > function.indent and h.code.startswith(DEFINING) for h in heads)


def _setters(text: GuardedSource, function: Scope, name: bytes) -> list[Statement]:
    return [
        each
        for each in text.python.variables(function).get(name, {})
        if _is_own(text, function, each)
    ]


def _reads(text: GuardedSource, function: Scope, name: bytes) -> list[Statement]:
    spots = map(text.line_at, text.spots(name, function.start, function.end))
    return [
        each
        for each in text.outline.statements_on(spots)
        if each.indent > function.indent and _is_own(text, function, each)
        if each.code.startswith(name + b" += ")
        or any(read.names[0] == name for read in text.python.references_in(each))
    ]


def _set_on_cuda_alone(text: GuardedSource, function: Scope) -> Iterator[UnsetRead]:
    first, last = text.line_at(function.start), text.line_at(function.end)
    if not text.platform_tests or "cuda" not in text.sides[first:last]:
        return
    for name in text.python.variables(function):
        setters = [
            s for s in _setters(text, function, name) if not s.code.startswith(name + b" += ")
        ]
        if not setters or any(text.sides[each.start] != "cuda" for each in setters):
            continue
        lines = [each.start for each in _reads(text, function, name) if text.on_hip(each.start)]
        if lines:
            is_avoidable = all(_is_avoidable(text, line, setters[0]) for line in lines)
            why = "is set only in a CUDA arm, and read on ROCm too"
            fix = "Set it in the ROCm arm as well, or guard its use."
            yield UnsetRead(
                "warning" if is_avoidable else "error", name, lines, setters[0], why, fix
            )


def _is_avoidable(text: GuardedSource, line: int, setter: Statement) -> bool:
    """Under a test that the setter is not under, which may well be false on ROCm."""
    heads = set(text.outline.heads_around(line)) - set(text.outline.heads_around(setter.start))
    return any(head.code.startswith((b"if", b"el", b"except", b"try")) for head in heads)


def _newly_local(
    text: GuardedSource, function: Scope, parent: GuardedSource, old: Scope
) -> Iterator[UnsetRead]:
    """A parent's read of a global, which the other parent's import or assignment now hides."""
    names = text.python.variables(function).keys() - parent.python.variables(old).keys()
    for name in sorted(names & words_of(parent.code[old.start : old.end])):
        setters = _setters(text, function, name)
        if not setters or any(name in text.python.clause(s).parameters() for s in setters):
            continue
        theirs = {each.code for each in _reads(parent, old, name)}
        reads = [each for each in _reads(text, function, name) if each.code in theirs]
        reads = [each for each in reads if text.sides[each.start] != "cuda"]
        unset = [each for each in reads if not any(_precedes(text, s, each) for s in setters)]
        is_import = set(text.python.variables(function)[name].values()) == {b"import"}
        # With an `else`, the arms may set it between them.
        heads = (head for each in setters for head in text.outline.heads_around(each.start))
        has_else = any(head.code.startswith((b"else", b"except")) for head in heads)
        unset = [each for each in unset if not has_else or each.start <= setters[0].start]
        if unset:
            is_certain = unset[0].start <= setters[0].start or all(
                text.sides[s.start] == "cuda" for s in setters
            )
            yield UnsetRead(
                "error" if is_certain else "warning",
                name,
                [each.start for each in unset],
                setters[0],
                f"is now local to `{decode(function.name)}`, which "
                + ("reads it before it is set" if is_certain else "may read it before it is set"),
                "Drop the local import." if is_import else "Give the local variable another name.",
            )
        elif reads and not is_import and name in text.python.names() and not has_else:
            why = (
                f"meant the module's here, and is now a local variable of `{decode(function.name)}`"
            )
            fix = "Check that the local one is meant, or give it another name."
            yield UnsetRead("warning", name, [each.start for each in reads], setters[0], why, fix)


def _precedes(text: GuardedSource, setter: Statement, read: Statement) -> bool:
    """On every path, as far as the blocks show."""
    around = text.outline.heads_around(read.start)
    tests = (
        h
        for h in text.outline.heads_around(setter.start)
        if not h.code.startswith((b"with", b"try"))
    )
    return setter.start < read.start and all(head in around for head in tests)
