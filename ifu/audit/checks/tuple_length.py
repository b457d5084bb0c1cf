"""A Python tuple that is packed at one length and unpacked at another."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.modules import Modules, Place
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit
from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.outline import Scope, closing, skeleton
from ifu.syntax.source import parse_python
from ifu.text.words import words_of

# What follows a list of targets: `= f(`, `= ctx.saved_tensors` or `= pair`.
_UNPACKED = re.compile(rb"=[ \t]*([A-Za-z_][\w.]*)(\(|[ \t]*\n)")
_TARGETS = re.compile(rb"[ \t]*(?:\(\s*)?(?:[\w.]+\s*,\s*)+(?:[\w.]+\s*)?\)?\s*")


class Mismatch(NamedTuple):
    line: int
    source: bytes
    unpacked: int
    packed: int


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.language != "python" or not file.is_settled or not file.own_lines:
        return
    found = list(_mismatches(merged.modules, file.path, file.text, set(file.own_lines)))
    if not found:
        return
    known = {
        each[1:]
        for parent in (file.fork, file.upstream)
        for each in _mismatches(merged.modules_before, file.paths.fork, parent, None)
    }
    for line, source, unpacked, packed in found:
        if (source, unpacked, packed) not in known:
            yield Hit(
                "error",
                file.path,
                line + 1,
                decode(source),
                f"`{decode(source)}` gives {packed} values, but {unpacked} are unpacked.",
                "Carry each side's new values into both the packing and the unpacking.",
                file.text.quote([line]),
            )


def _mismatches(
    modules: Modules, path: str, text: GuardedSource, own: set[int] | None
) -> Iterator[Mismatch]:
    """Those that involve one of the fork's `own` lines, or all."""
    near = _near(text, own)
    for found in _UNPACKED.finditer(text.data):
        source, is_call = found[1], found[2] == b"("
        name = source.rpartition(b".")[2]
        if not (count := _target_count(text, found.start())):
            continue
        line = text.line_at(found.start())
        is_own = own is None or not own.isdisjoint(range(line - count - 1, line + 1))
        is_near = name in near or (not is_call and _shares_scope(text, found.start(), source, own))
        if not (is_own or is_near) or text.code[found.start()] != ord("="):
            continue
        if is_call and text.code[closing(text.code, found.end() - 1) + 1 :][:1] not in b"\n ":
            continue
        scope = text.python.scope_at(found.start())
        lengths = (
            _returned(modules, path, text, scope, source)
            if is_call
            else _stored(text, scope, source)
        )
        if lengths and None not in lengths and count not in lengths:
            yield Mismatch(line, source, count, max(filter(None, lengths), default=0))


def _shares_scope(text: GuardedSource, offset: int, source: bytes, own: set[int] | None) -> bool:
    """Whether the fork has a line where the tuple can have been packed."""
    owner = _home(text.python.scope_at(offset), source)
    if owner is None:
        return any(source in b"".join(text.lines[max(n - 8, 0) : n + 1]) for n in own or ())
    return any(owner.start <= text.offsets[line] < owner.end for line in own or ())


def _home(scope: Scope | None, source: bytes) -> Scope | None:
    return scope.parent if scope and b"." in source else scope


def _near(text: GuardedSource, own: set[int] | None) -> set[bytes]:
    """The functions whose `return` the fork may have changed."""
    lines = [line for line in own or () if b"," in text.lines[line]]
    scopes = (text.python.scope_at(text.offsets[line]) for line in lines)
    return {scope.name for scope in scopes if scope}


def _target_count(text: GuardedSource, equals: int) -> int:
    data = text.data
    start = data.rfind(b"\n", 0, equals) + 1
    before = data[start:equals]
    if before.rstrip().endswith(b")") and b"(" not in before:
        start = data.rfind(b"\n", 0, data.rfind(b"(", 0, equals) + 1) + 1
        before = text.code[start:equals]
    elif b"," not in before or data[max(start - 3, 0) : start].rstrip()[-1:] in (b",", b"(", b"\\"):
        return 0
    if not _TARGETS.fullmatch(before) or before.count(b"(") != before.count(b")"):
        return 0
    return sum(bool(words_of(part)) for part in before.split(b","))


def _nodes(text: GuardedSource, scope: Scope | None, source: bytes = b"") -> list[ast.AST]:
    """Those of the scope, without the functions inside it that do not name `source`."""
    code = text.data[scope.start : scope.end] if scope else text.data
    if scope is None or scope.is_class:
        part = text.with_data(code)
        code = skeleton(code, part.code, part.python.scopes, lambda a, b: source in code[a:b])
    tree = parse_python(b"if 1:\n" + code if scope and scope.indent else code)
    return list(ast.walk(tree)) if tree else []


def _length(node: ast.expr | list[ast.expr] | None) -> int | None:
    items = node.elts if isinstance(node, ast.Tuple) else node
    if not isinstance(items, list) or any(isinstance(item, ast.Starred) for item in items):
        return None
    return len(items)


def _returned(
    modules: Modules, path: str, text: GuardedSource, scope: Scope | None, source: bytes
) -> set[int | None]:
    first, *rest = source.split(b".")
    owner = scope.parent if scope and first in (b"self", b"cls") else None
    if text is modules.text(path):
        found = modules.follow(Place(path, owner), rest if owner else [first, *rest])
    else:
        local = text.python.names(owner).get(rest[0] if owner and rest else source, [None])[0]
        found = Place("", local) if isinstance(local, Scope) else None
    if not isinstance(found, Place) or not found.scope or found.scope.is_class:
        return set()
    home = modules.text(found.path) if found.path else text
    nodes = _nodes(home, found.scope)
    functions = sum(isinstance(node, ast.FunctionDef | ast.Yield | ast.YieldFrom) for node in nodes)
    if functions != 1 or home.python.signature(found.scope) is None:
        return set()
    return {_length(node.value) for node in nodes if isinstance(node, ast.Return)}


def _stored(text: GuardedSource, scope: Scope | None, source: bytes) -> set[int | None]:
    """The lengths that the function, or for an attribute its class, gives to this name."""
    owner = _home(scope, source)
    if source.endswith(b".saved_tensors"):
        calls = (
            node for node in _nodes(text, owner, b"save_for_backward") if isinstance(node, ast.Call)
        )
        return {
            _length(c.args) for c in calls if getattr(c.func, "attr", "") == "save_for_backward"
        }
    code = text.code[owner.start : owner.end] if owner else text.code
    if not re.search(re.escape(source) + rb" *= *(?:\(|[^\n(]*,)", code):
        return set()
    nodes, name = _nodes(text, owner, source), decode(source)
    stores = sum(
        isinstance(getattr(node, "ctx", None), ast.Store) and ast.unparse(node) == name
        for node in nodes
    ) + sum(isinstance(node, ast.arg) and node.arg == name for node in nodes)
    lengths = [
        _length(node.value)
        for node in nodes
        if isinstance(node, ast.Assign) and name in map(ast.unparse, node.targets)
    ]
    return set(lengths) if len(lengths) == stores else set()
