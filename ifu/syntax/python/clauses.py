"""One logical line of Python, parsed alone.

So a broken or very large file costs only the lines that are asked about, and Cython can be read
wherever it is plain Python.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.syntax.parsers import python_module
from ifu.syntax.python.newer import as_older
from ifu.syntax.python.statements import Statement
from ifu.syntax.source import Source

# What cannot start a statement of its own is skipped, or respelt at the same length.
_LEAD = re.compile(rb"(?:@|el(?=if\b)|(?:else|try|finally) *:|cdef [\w .*]+=) *")
_RESPELT = {b"except ": b"with   ", b"match ": b"while "}
_ASCII = bytes(range(128)) + b"_" * 128
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Import(NamedTuple):
    bound: bytes  # the name that it gives the file, or `*`
    module: bytes  # with its leading dots
    name: bytes  # empty for `import module`
    offset: int
    end: int


class CallShape(NamedTuple):
    positional: int
    keywords: dict[str, int]  # with the offset of each
    is_complete: bool  # nothing is unpacked into it
    end: int


class Reference(NamedTuple):
    """A dotted name that is read. Its first name is empty in `items[0].size`."""

    names: tuple[bytes, ...]
    offsets: tuple[int, ...]
    call: CallShape | None
    maker: tuple[bytes, ...] = ()  # what is called in `Layer(1).size` and `super().size`


def dotted(node: ast.AST | None) -> bytes:
    """The text of `name` or `name.name`. Empty for any other node."""
    if isinstance(node, ast.Attribute):
        return (owner := dotted(node.value)) and owner + b"." + node.attr.encode()
    return node.id.encode() if isinstance(node, ast.Name) else b""


def class_named(annotation: ast.expr | None) -> bytes:
    """The one class of an annotation, which may be optional, generic or in quotes."""
    match annotation:
        case ast.Constant(value=str(text)) if re.fullmatch(r"[\w.]+", text):
            return text.encode()
        case ast.BinOp(left=inner, right=ast.Constant(value=None)):
            return class_named(inner)
        case ast.Subscript(value=outer, slice=inner):
            return class_named(inner) if dotted(outer).endswith(b"Optional") else dotted(outer)
    return dotted(annotation)


class Clause:
    """`node` is None if the line does not parse. The head of a block has an empty body."""

    def __init__(self, source: Source, statement: Statement) -> None:
        self._data, begin = source.data, source.offsets[statement.start] + statement.indent
        begin += lead.end() if (lead := _LEAD.match(statement.code)) else 0
        self._starts = [begin, *source.offsets[statement.start + 1 : statement.end + 1]]
        text = source.data[begin : self._starts[-1]].translate(_ASCII)
        text = text.replace(b"cimport", b"import ", b"cimport " in statement.code)
        if statement.code.endswith(b":"):
            word = text[: text.find(b" ") + 1]
            text = _RESPELT.get(word, word) + text[len(word) :] + b"\n pass"
        module = python_module(text) or python_module(as_older(text))
        self.node = module.body[0] if module and module.body else None
        self.nodes = list(ast.walk(module)) if module else []

    def start(self, node: ast.expr | ast.alias | ast.keyword) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: ast.expr | ast.alias) -> int:
        return self._offset(node.end_lineno or 1, node.end_col_offset or 0)

    def _offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column

    def imports(self) -> Iterator[Import]:
        for node in self.nodes:
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                name, span = alias.name.encode(), (self.start(alias), self.end(alias))
                bound = (alias.asname or alias.name.partition(".")[0]).encode()
                if isinstance(node, ast.ImportFrom):
                    yield Import(
                        bound, b"." * node.level + (node.module or "").encode(), name, *span
                    )
                else:
                    yield Import(bound, name, b"", *span)

    def assigned(self) -> dict[bytes, bytes]:
        """The names and attributes that it sets, each with its class where the line shows one.

        A plain `x = y` gives `=y`, and `x = None` gives `None`.
        """
        inner = self._inner_names()
        stored = (n for n in self.nodes if isinstance(getattr(n, "ctx", None), ast.Store))
        found = {name: b"" for name in map(dotted, stored) if name and name not in inner}
        match self.node:
            case ast.AnnAssign(target=target, annotation=annotation) if dotted(target):
                found[dotted(target)] = class_named(annotation)
            case ast.Assign(targets=[target], value=value) if dotted(target):
                found[dotted(target)] = _class_of(value)
        return found

    def parameters(self) -> dict[bytes, bytes]:
        """The parameters of a function's head, each with its class where it has one."""
        args = ast.walk(self.node.args) if isinstance(self.node, Function) else ()
        return {a.arg.encode(): class_named(a.annotation) for a in args if isinstance(a, ast.arg)}

    def _inner_names(self) -> set[bytes]:
        """The variables of its lambdas and comprehensions."""
        heads = (
            head
            for node in self.nodes
            if isinstance(node, _OWN_SCOPE)
            for head in (
                [node.args] if isinstance(node, ast.Lambda) else [g.target for g in node.generators]
            )
        )
        nodes = (node for head in heads for node in ast.walk(head))
        return {node.arg.encode() if isinstance(node, ast.arg) else dotted(node) for node in nodes}

    def references(self) -> Iterator[Reference]:
        calls = {node.func: node for node in self.nodes if isinstance(node, ast.Call)}
        reads = [
            node
            for node in self.nodes
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
        ]
        owners = {node.value for node in reads if isinstance(node, ast.Attribute)}
        inner = self._inner_names()
        for read in (node for node in reads if node not in owners):
            node: ast.expr = read
            parts = []
            while isinstance(node, ast.Attribute):
                parts.append((node.attr.encode(), self.end(node) - len(node.attr)))
                node = node.value
            parts.append((b"" if dotted(node) in inner else dotted(node), self.start(node)))
            maker = dotted(node.func) if isinstance(node, ast.Call) else b""
            # Python 3.11 misplaces some names in f-strings.
            if all(self._data.startswith(*part) for part in parts):
                names, offsets = zip(*reversed(parts), strict=True)
                call = self._shape(calls[read]) if read in calls else None
                yield Reference(names, offsets, call, tuple(maker.split(b".")) if maker else ())

    def _shape(self, call: ast.Call) -> CallShape:
        plain = sum(not isinstance(each, ast.Starred) for each in call.args)
        keywords = {each.arg: self.start(each) for each in call.keywords if each.arg}
        is_complete = plain + len(keywords) == len(call.args) + len(call.keywords)
        return CallShape(plain, keywords, is_complete, self.end(call))

    def strings(self) -> Iterator[tuple[int, int]]:
        """The spans of its strings with their quotes, but for a docstring."""
        if isinstance(self.node, ast.Expr) and isinstance(self.node.value, ast.Constant):
            return
        for node in self.nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield self.start(node), self.end(node)


def _class_of(value: ast.expr) -> bytes:
    if isinstance(value, ast.Constant) and value.value is None:
        return b"None"
    if isinstance(value, ast.Name):
        return b"=" + dotted(value)
    return dotted(value.func) if isinstance(value, ast.Call) else b""


def called_name(node: ast.expr) -> str:
    """The last name of a decorator or another expression, whether or not it is called."""
    return called_name(node.func) if isinstance(node, ast.Call) else last_name(node)


def last_name(node: ast.AST) -> str:
    """The `c` of `a.b.c` or of `a().c`. Empty for what is no name."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
