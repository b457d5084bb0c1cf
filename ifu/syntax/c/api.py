"""What a C, C++ or CUDA file declares, includes and binds for Python. Macros are not expanded."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from ifu.model.caching import cached_on_first
from ifu.syntax.c.tree import (
    SPECIFIERS,
    child,
    declarator_chain,
    directives,
    name_parts,
    outlines,
)
from ifu.syntax.grammars import text_of
from ifu.syntax.source import Source, Span

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".hiph", ".inc", ".inl", ".ipp", ".tpp")
INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"]')
BINDING = re.compile(
    rb'(?:\.(?:def(?!_submodule)\w*|value|attr)\s*\(|(?:class_|enum_)<[^;"]*?\(\s*\w+\s*,)\s*"(\w+)[("]'
)
BINDING_SIGNS = (b".def", b".value", b".attr", b"class_<", b"enum_<")

_DEFINE = re.compile(rb"\s*#\s*define\s+(\w+)(?:\(([^()]*)\))?(.*)", re.DOTALL)
_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "type_definition")
_CONTAINERS = ("ERROR", "linkage_specification", "declaration_list", "compound_statement")
_NO_TYPE = re.compile(
    rb"\w*::|\b(?:struct|enum|class|static|inline|virtual|extern|constexpr|explicit|__restrict\w*)\b"
)

SymbolKind = Literal["function", "macro", "type", "enumerator", "variable", "namespace", "block"]


class Parameter(NamedTuple):
    name: bytes
    written_type: bytes
    span: Span  # without its default
    is_optional: bool

    @property
    def type(self) -> bytes:
        return plain_type(self.written_type)


class Parameters(NamedTuple):
    items: tuple[Parameter, ...]
    is_variadic: bool
    span: Span  # inside the brackets

    @property
    def types(self) -> tuple[bytes, ...]:
        return tuple(each.type for each in self.items)

    @property
    def names(self) -> tuple[bytes, ...]:
        return tuple(each.name for each in self.items)

    @property
    def required(self) -> int:
        return sum(not each.is_optional for each in self.items)

    def accept(self, count: int) -> bool:
        return self.required <= count and (self.is_variadic or count <= len(self.items))


class Symbol(NamedTuple):
    """A `block` is a body under a macro, such as `TEST(Suite, Name) {}`."""

    name: bytes
    kind: SymbolKind
    owner: bytes  # its class or enum. A nameless struct goes by the name of its variable
    offset: int  # of its name
    span: Span
    namespaces: tuple[bytes, ...] = ()
    type: bytes = b""  # of a variable, a result or an alias, or the bases of a class
    value: bytes = b""
    parameters: Parameters | None = None
    template: Parameters | None = None
    has_body: bool = False  # of a function
    suffix: tuple[bytes, ...] = ()  # `const` and `override`, after a method's parameters

    @property
    def is_member(self) -> bool:
        """An enumerator has an owner too, but can be named without it."""
        return bool(self.owner) and self.kind != "enumerator"

    @property
    def is_pure(self) -> bool:
        return self.kind == "function" and self.value == b"0"

    @property
    def is_override(self) -> bool:
        return b"override" in self.suffix or b"final" in self.suffix


def plain_type(written: bytes) -> bytes:
    """A type, spelt alike for CUDA and HIP, and without what overloading ignores."""
    tokens = re.findall(rb"\w+|\S", re.sub(rb"\bhip", b"cuda", _NO_TYPE.sub(b"", written)))
    # Only what a pointer or a reference points to is part of the type when it is const.
    pointers = [at for at, token in enumerate(tokens) if token in b"*&"]
    is_constant = bool(pointers) and b"const" in tokens[: pointers[-1]]
    rest = [each for each in tokens if each != b"const"]
    return b" ".join([b"const", *rest] if is_constant else rest)


@cached_on_first
def find_symbols(source: Source) -> list[Symbol]:
    """All that is declared outside function bodies, on either platform, in order."""
    found = {each.offset: each for each in _macros(source)}
    for root in outlines(source):
        for each in _within(root, _Enclosure()):
            found.setdefault(each.offset, each)
    return [found[offset] for offset in sorted(found)]


def _macros(source: Source) -> Iterator[Symbol]:
    code = source.code
    for line in directives(source):
        if macro := _DEFINE.match(code, *line):
            parameters = None
            if macro[2] is not None:
                words = re.compile(rb"\w++(?!\.)").finditer(code, *macro.span(2))
                items = tuple(Parameter(w[0], b"", Span(*w.span()), False) for w in words)
                parameters = Parameters(items, b"..." in macro[2], Span(*macro.span(2)))
            symbol = Symbol(macro[1], "macro", b"", macro.start(1), line)
            yield symbol._replace(value=macro[3].strip(), parameters=parameters)


class _Enclosure(NamedTuple):
    namespaces: tuple[bytes, ...] = ()
    owner: bytes = b""
    template: Node | None = None

    def symbol(self, name: Node, kind: SymbolKind, whole: Node) -> Symbol:
        scopes, name = name_parts(name)
        owner = scopes[-1] if scopes else self.owner
        span = Span((self.template or whole).start_byte, whole.end_byte)
        template = self.template and _parameters(child(self.template, "parameters"))
        return Symbol(
            text_of(name), kind, owner, name.start_byte, span, self.namespaces, template=template
        )


def _within(parent: Node, scope: _Enclosure) -> Iterator[Symbol]:
    for node in parent.named_children:
        if node.type in _DECLARATIONS:
            yield from _declared(node, scope)
        elif node.type in SPECIFIERS:
            yield from _type(node, scope, b"")
        elif node.type == "template_declaration":
            yield from _within(node, scope._replace(template=node))
        elif node.type == "alias_declaration" and (name := child(node, "name")):
            yield scope.symbol(name, "type", node)._replace(type=text_of(child(node, "type")))
        elif node.type == "namespace_definition":
            yield from _namespace(node, scope)
        elif node.type in _CONTAINERS:
            yield from _within(node, scope)


def _namespace(node: Node, scope: _Enclosure) -> Iterator[Symbol]:
    written, spaces = child(node, "name"), scope.namespaces
    for name in re.finditer(rb"\w+", text_of(written)):
        offset = (written or node).start_byte + name.start()
        yield Symbol(name[0], "namespace", b"", offset, Span(*node.byte_range), spaces)
        spaces += (name[0],)
    yield from _within(child(node, "body") or node, _Enclosure(spaces))


def _type(node: Node, scope: _Enclosure, stand_in: bytes) -> Iterator[Symbol]:
    name, body = child(node, "name"), child(node, "body")
    if not body:
        return
    owner = stand_in or scope.owner
    if name:
        bases = next((each for each in node.children if each.type == "base_class_clause"), None)
        symbol = scope.symbol(name, "type", node)._replace(type=text_of(bases))
        # A specialization's parameters are not those that its users pass.
        yield symbol._replace(template=None) if name.type == "template_type" else symbol
        owner = symbol.name
    inner = _Enclosure(scope.namespaces, owner)
    for each in body.named_children if body.type == "enumerator_list" else ():
        if member := child(each, "name"):
            value = text_of(child(each, "value"))
            yield inner.symbol(member, "enumerator", each)._replace(value=value)
    yield from _within(body, inner)


def _declared(node: Node, scope: _Enclosure) -> Iterator[Symbol]:
    written = child(node, "type")
    chains = map(declarator_chain, node.children_by_field_name("declarator"))
    named = [chain for chain in chains if not chain[-1].type.endswith("declarator")]
    type_name = text_of(written)
    if written and written.type in SPECIFIERS and child(written, "body"):
        stand_in = text_of(named[0][-1]) if named else b""
        yield from _type(written, scope, stand_in)
        type_name = text_of(child(written, "name")) or stand_in
    for chain in named:
        value = text_of(child(chain[0], "value") or child(node, "default_value"))
        symbol = scope.symbol(chain[-1], "variable", node)._replace(type=type_name, value=value)
        if node.type == "type_definition":
            yield symbol._replace(kind="type")
        elif chain[1:] and chain[-2].type == "function_declarator":
            yield from _function(node, chain, symbol)
        elif not chain[-1].is_missing:
            yield symbol


def _function(node: Node, chain: list[Node], symbol: Symbol) -> Iterator[Symbol]:
    head, has_body = chain[-2], child(node, "body") is not None
    if not symbol.type and symbol.name.isupper() and symbol.name != symbol.owner:
        if has_body:
            yield symbol._replace(name=text_of(head), kind="block", has_body=True)
    elif not symbol.name.startswith(b"operator"):
        is_pure = any(each.type == "pure_virtual_clause" for each in node.children)
        yield symbol._replace(
            kind="function",
            type=symbol.type + b"".join(text_of(each)[:1] for each in chain[:-2]),
            value=b"0" if is_pure else symbol.value,
            parameters=_parameters(child(head, "parameters")),
            has_body=has_body,
            suffix=tuple(map(text_of, head.named_children[2:])),
        )


def _parameters(node: Node | None) -> Parameters | None:
    if not node or node.has_error:
        return None
    fixed = [each for each in node.named_children if not each.type.startswith("variadic")]
    is_variadic = len(fixed) < node.named_child_count or text_of(node)[:-1].endswith(b"...")
    items = tuple(_parameter(each) for each in fixed if text_of(each) != b"void")
    return Parameters(items, is_variadic, Span(node.start_byte + 1, node.end_byte - 1))


def _parameter(node: Node) -> Parameter:
    written, equals, _ = text_of(node).partition(b"=")
    written, start = written.rstrip(), node.start_byte
    declarator = (
        next(iter(node.named_children), None) if "type_parameter" in node.type else child(node)
    )
    name = b""
    span = Span(start, start + len(written))
    if (chain := declarator_chain(declarator)) and chain[-1].type.endswith("identifier"):
        name, at = text_of(chain[-1]), chain[-1].start_byte - start
        written = written[:at] + written[at + len(name) :]
    return Parameter(name, written, span, bool(equals))
