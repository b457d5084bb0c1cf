"""A Python tuple that is packed at one length and unpacked at another."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.python.modules import Modules, Namespace
from ifu.audit.python.references import References
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit
from ifu.model.value import decode
from ifu.syntax.python.clauses import Clause, dotted
from ifu.syntax.python.outline import Scope
from ifu.syntax.python.statements import DEFINING

_MAY_UNPACK = re.compile(rb"[(\[]?\s*[\w.]+\s*,[\w.,\s]*[)\]]?\s*=")


class Packing(NamedTuple):
    length: int | None  # None for what is no tuple written out
    quoted: tuple[str, ...] = ()  # its line, if that is for ROCm alone


Packings = set[Packing]


class Mismatch(NamedTuple):
    line: int
    source: bytes
    unpacked: int
    packed: int
    quoted: tuple[str, ...]


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.language != "python" or not file.is_settled or not file.own_lines:
        return
    if not (found := list(_mismatches(merged.modules, file.path, file.own_lines))):
        return
    known = {
        each[1:4]
        for parent in ("fork", "upstream")
        for each in _mismatches(merged.modules_in(parent), file.path_in(parent), None)
    }
    for line, source, unpacked, packed, quoted in found:
        if (source, unpacked, packed) not in known:
            yield Hit(
                "error",
                file.path,
                line + 1,
                decode(source),
                f"`{decode(source)}` gives {packed} values, but {unpacked} are unpacked.",
                "Carry each side's new values into both the packing and the unpacking.",
                (*file.text.quote([line]), *quoted),
            )


def _mismatches(modules: Modules, path: str, own: list[int] | None) -> Iterator[Mismatch]:
    """The mismatches that one of the fork's `own` lines may have a part in, or all."""
    text = modules.text(path)
    touched = {text.outline.scope_at(text.offsets[line]) for line in own or ()}
    names, classes = {s.name for s in touched if s}, {s.parent for s in touched if s}
    for statement in (each for each in text.statements if _MAY_UNPACK.match(each.code)):
        scope = text.outline.scope_of(statement)
        clause = text.python.clause(statement)
        if not isinstance(clause.node, ast.Assign):
            continue
        count, value = _length(clause.node.targets[0]), clause.node.value
        source = dotted(value.func if isinstance(value, ast.Call) else value)
        is_near = own is None or scope in touched
        if isinstance(value, ast.Call):
            is_near = is_near or source.rpartition(b".")[2] in names
            packings = _returned(modules, path, clause, value) if is_near else set()
        else:
            home = scope.parent if scope and b"." in source else scope
            packings = (
                _stored(modules, Namespace(path, home), source)
                if is_near or home in classes
                else set()
            )
        wrong = sorted(each for each in packings if each.length and each.length != count)
        on_rocm = [each for each in wrong if each.quoted and text.sides[statement.start] != "cuda"]
        if count and source and wrong and (on_rocm or len(wrong) == len(packings)):
            packed, quoted = (on_rocm or wrong)[-1]
            yield Mismatch(statement.start, source, count, packed or 0, quoted)


def _length(node: ast.expr | list[ast.expr] | None) -> int | None:
    items = node.elts if isinstance(node, ast.Tuple) else node
    if not isinstance(items, list) or any(isinstance(item, ast.Starred) for item in items):
        return None
    return len(items)


@cached_on_first
def _references(modules: Modules, path: str) -> References:
    return References(modules.text(path), path, modules)


def _returned(modules: Modules, path: str, clause: Clause, call: ast.Call) -> Packings:
    for each in clause.references():
        if each.call and each.call.end == clause.end(call):
            found = _references(modules, path).resolve(each).at(len(each.names) - 1)
            if isinstance(found, Namespace) and found.scope and not found.scope.is_class:
                return _returns(modules, found.path, found.scope)
    return set()


@cached_on_first
def _returns(modules: Modules, path: str, function: Scope) -> Packings:
    text = modules.text(path)
    python = text.python
    body = text.outline.statements_in(function)[1:]
    if not python.signature(function) or any(
        s.code.startswith(DEFINING) or b"yield" in s.code for s in body
    ):
        return set()
    return {
        Packing(
            _length(node.value), text.quote([each.start]) if text.sides[each.start] == "hip" else ()
        )
        for each in body
        for node in (python.clause(each).nodes if b"return" in each.code else ())
        if isinstance(node, ast.Return)
    }


@cached_on_first
def _stored(modules: Modules, home: Namespace, source: bytes) -> Packings:
    """The lengths that a function, or for an attribute its class, gives to this name."""
    text, packings = modules.text(home.path), Packings()
    is_saved = source.endswith(b".saved_tensors")
    word = b"save_for_backward" if is_saved else source
    for each in text.outline.statements_in(home.scope) if home.scope else text.statements:
        if not word or word not in each.code:
            continue
        clause = text.python.clause(each)
        if is_saved:
            calls = (node for node in clause.nodes if isinstance(node, ast.Call))
            packings |= {
                Packing(_length(call.args)) for call in calls if dotted(call.func).endswith(word)
            }
        elif isinstance(clause.node, ast.Assign) and source in map(dotted, clause.node.targets):
            packings.add(Packing(_length(clause.node.value)))
        elif source in clause.assigned() | clause.parameters():
            packings.add(Packing(None))
    return packings
