"""What C, C++ or CUDA may say only once in a scope."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from ifu.model.caching import cached_recent
from ifu.syntax.c.tree import (
    SPECIFIERS,
    child,
    declarator_chain,
    directives,
    readable,
    readings,
)
from ifu.syntax.grammars import text_of
from ifu.syntax.masking import closing
from ifu.syntax.source import Source, Span, c_root

CKind = Literal["import", "definition", "declaration", "case label", "registration"]

_NAMING = re.compile(rb"\s*#\s*(include|define|undef)\s*([^\s(]+)")
_TABLES = (b'.inc"', b'.def"', b'.inl"')  # included again on purpose
# PyTorch takes one schema and one kernel for a name. pybind takes overloads.
_REGISTRATION = re.compile(rb'(\w+\.(?:impl|def))\(\s*"([\w.:]+)([("])')
# PyTorch takes any number of these blocks, and what those with one head register adds up.
_LIBRARY_PART = re.compile(rb"(LIBRARY_(?:FRAGMENT|IMPL)\w*\s*\([^()]*\))\s*\{")
_OPERATOR = re.compile(rb'\w\(\s*"([\w.:]+)')
# The statements under a label belong to the block around it.
_LABELLED = ("case_statement", "labeled_statement")


class ScopedName(NamedTuple):
    scope: Hashable
    kind: CKind
    name: bytes
    span: Span


def repeated_sayings(source: Source) -> list[ScopedName]:
    """Those whose scope has another of the same kind and name, in order."""
    scanned = (*_directives(source), *_library_parts(source))
    found = {(each.span.start, each.name): each for each in scanned}
    for reading in readings(source):
        for spans in (reading.outside, *([body] for body in reading.bodies)):
            for each in _repeated_in(reading.code, source.data, spans):
                found.setdefault((each.span.start, each.name), each)
    return sorted(_repeated(found.values()), key=lambda each: each.span)


def _repeated_in(code: bytes, data: bytes, spans: list[Span]) -> Iterator[ScopedName]:
    """The spans are read as one text, which other versions of the file are likely to share."""

    def in_file(offset: int) -> int:
        for start, end in spans:
            if offset < end - start:
                break
            offset -= end - start
        return start + offset

    text = b"".join(readable(code[start:end]) for start, end in spans)
    written = b"".join(data[start:end] for start, end in spans)
    for scope, kind, name, span in _repeated_in_text(text, written):
        span = Span(in_file(span.start), in_file(span.end - 1) + 1)
        yield ScopedName(in_file(scope) if isinstance(scope, int) else None, kind, name, span)


def _repeated(sayings: Collection[ScopedName]) -> list[ScopedName]:
    counts = Counter(each[:3] for each in sayings)
    return [each for each in sayings if counts[each[:3]] > 1]


@cached_recent(6_000_000)
def _repeated_in_text(text: bytes, data: bytes) -> list[ScopedName]:
    return _repeated(list(_sayings(text, data)))


def _sayings(text: bytes, data: bytes) -> Iterator[ScopedName]:
    """`text` is what the grammar reads, and `data` the same as it is written."""
    root = c_root(text)
    pending: list[tuple[Node, int | None]] = [(node, None) for node in root.named_children]
    for node, scope in pending:
        if not node.has_error:
            for kind, name in _said(data, node):
                yield ScopedName(scope, kind, name, Span(*node.byte_range))
        if node.type in _LABELLED:
            pending += ((each, scope) for each in node.named_children)
        elif node.type != "ERROR" and text.find(b"{", node.start_byte, node.end_byte) >= 0:
            pending += ((each, node.start_byte) for each in node.named_children)


def _directives(source: Source) -> Iterator[ScopedName]:
    undefined = Counter[bytes]()
    for line in directives(source):
        found = _NAMING.match(source.data, *line)
        word, name = found.groups() if found else (b"", b"")
        undefined[name] += word == b"undef"
        if word == b"include" and not name.endswith(_TABLES):
            block = source.code.count(b"{", 0, line.start)
            yield ScopedName(("#", block), "import", name, line)
        elif word == b"define":
            yield ScopedName(("#", undefined[name]), "definition", name, line)


def _library_parts(source: Source) -> Iterator[ScopedName]:
    """Each block, by its head and its operators, and each schema in it."""
    code, data = source.code, source.data
    for part in _LIBRARY_PART.finditer(code):
        start, end = source.offsets[source.line_at(part.start())], closing(code, part.end() - 1) + 1
        head = b" ".join(code[start : part.end(1)].split())
        if names := sorted(set(_OPERATOR.findall(data, part.end(), end))):
            name = b"%s of %s" % (head, b", ".join(names))
            yield ScopedName(None, "registration", name, Span(start, end))
        for each in _REGISTRATION.finditer(data, part.end(), end):
            if each[3] == b"(" and code.startswith(each[1], each.start()):
                span = Span(each.start(), closing(code, each.end(1)) + 1)
                yield ScopedName(head, "registration", each[2], span)


def _said(data: bytes, node: Node) -> Iterator[tuple[CKind, bytes]]:
    def written(start: int, end: int) -> bytes:
        return b" ".join(data[start:end].split())

    if node.type == "template_declaration" and (inner := node.named_children[-1]):
        head = written(node.start_byte, inner.start_byte)
        yield from ((kind, b"%s %s" % (head, name)) for kind, name in _said(data, inner))
    elif node.type in ("function_definition", *SPECIFIERS) and (body := child(node, "body")):
        is_part = _LIBRARY_PART.search(data, node.start_byte, body.start_byte + 1)
        if (child(node) or child(node, "name")) and not is_part:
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
        found := _REGISTRATION.match(data, node.start_byte)
    ):
        is_schema = found[3] == b"("
        yield "registration", found[2] if is_schema else written(*node.byte_range).rstrip(b";")
