"""What C, C++ or CUDA may say only once in a scope."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from ifu.syntax.c.tree import DIRECTIVE, SPECIFIERS, child, declarator_chain, roots
from ifu.syntax.grammars import text_of
from ifu.syntax.source import Source, Span

CKind = Literal["import", "definition", "declaration", "case label", "registration"]

_NAMING = re.compile(rb"\s*#\s*(include|define|undef)\s*([^\s(]+)")
_TABLES = (b'.inc"', b'.def"', b'.inl"')  # included again on purpose
# PyTorch takes one schema and one kernel for a name. pybind takes overloads.
_REGISTRATION = re.compile(rb'(\w+\.(?:impl|def))\(\s*"([\w.:]+)([("])')
# The statements under a label belong to the block around it.
_LABELLED = ("case_statement", "labeled_statement")


class ScopedName(NamedTuple):
    scope: Hashable
    kind: CKind
    name: bytes
    span: Span


def sayings(source: Source) -> list[ScopedName]:
    found = {(each.span.start, each.name): each for each in _directives(source)}
    for root in roots(source):
        pending = [(node, root) for node in root.named_children]
        for node, scope in pending:
            if not node.has_error:
                for kind, name in _said(source, node):
                    saying = ScopedName(
                        None if scope is root else scope.start_byte,
                        kind,
                        name,
                        Span(*node.byte_range),
                    )
                    found.setdefault((node.start_byte, name), saying)
            if node.type in _LABELLED:
                pending += ((each, scope) for each in node.named_children)
            elif node.type != "ERROR" and _may_hold_scopes(source, node):
                pending += ((each, node) for each in node.named_children)
    return sorted(found.values(), key=lambda each: each.span)


def _may_hold_scopes(source: Source, node: Node) -> bool:
    return source.code.find(b"{", *node.byte_range) >= 0


def _directives(source: Source) -> Iterator[ScopedName]:
    undefined = Counter[bytes]()
    for line in DIRECTIVE.finditer(source.code):
        found = _NAMING.match(source.data, *line.span())
        word, name = found.groups() if found else (b"", b"")
        undefined[name] += word == b"undef"
        if word == b"include" and not name.endswith(_TABLES):
            block = source.code.count(b"{", 0, line.start())
            yield ScopedName(("#", block), "import", name, Span(*line.span()))
        elif word == b"define":
            yield ScopedName(("#", undefined[name]), "definition", name, Span(*line.span()))


def _said(source: Source, node: Node) -> Iterator[tuple[CKind, bytes]]:
    def written(start: int, end: int) -> bytes:
        return b" ".join(source.data[start:end].split())

    if node.type == "template_declaration" and (inner := node.named_children[-1]):
        head = written(node.start_byte, inner.start_byte)
        yield from ((kind, b"%s %s" % (head, name)) for kind, name in _said(source, inner))
    elif node.type in ("function_definition", *SPECIFIERS) and (body := child(node, "body")):
        if child(node) or child(node, "name"):
            yield "definition", written(node.start_byte, body.start_byte)
    elif node.type in ("declaration", "field_declaration") and b"extern" not in text_of(node)[:6]:
        for chain in map(declarator_chain, node.children_by_field_name("declarator")):
            is_call = chain[1:] and chain[-2].type == "function_declarator"
            if is_call:
                yield "declaration", written(node.start_byte, chain[-2].end_byte)
            elif chain[-1].type.endswith("identifier"):
                yield "declaration", text_of(chain[-1])
    elif node.type == "enumerator":
        yield "declaration", text_of(child(node, "name"))
    elif node.type == "case_statement":
        value = child(node, "value")
        yield "case label", written(*value.byte_range) if value else b"default"
    elif node.type == "expression_statement" and (
        found := _REGISTRATION.match(source.data, node.start_byte)
    ):
        is_schema = found[3] == b"("
        yield "registration", found[2] if is_schema else written(*node.byte_range).rstrip(b";")
