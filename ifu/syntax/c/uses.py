"""One use of a name in C, C++ or CUDA: what stands before it, its arguments, and its scope.

Much of this is read from the tokens, since the grammar takes a macro's body for one of them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ifu.model.caching import cached_on_first
from ifu.syntax.c.api import Symbol, find_symbols
from ifu.syntax.c.tree import child, trees_around
from ifu.syntax.grammars import text_of
from ifu.syntax.source import Source, Span

_INDEXED = rb"\[(?:[^][]|\[[^][]*\])*\]|\((?:[^()]|\([^()]*\))*\)"
_OPERATOR = re.compile(rb"(::|(?<!\.)\.|->)\s*(?:template\s+)?$")
_SUBJECT = re.compile(rb"\b(\w++)(?:<[^;(){}]*>)?(?:%s)*\s*$" % _INDEXED)
_LONGEST_SUBJECT = 200
_SIGN = re.compile(rb"->|[(\[{)\]},>;]|(?<=\w)<(?![<=])")
_ANGLE = re.compile(rb"\s*<(?![<=])")
_CALL = re.compile(rb"\s*(?:<<<[^;]*?>>>\s*)?\(")
# `Plan plan(1)`, `Plan{1}` and `make_unique<Plan>(1)`.
_CONSTRUCTION = re.compile(rb"[\s\\]*(?:(?P<variable>\w+)\s*|>)?(?:\(|\{(?!\s*\.))")
_LAUNCH = re.compile(rb"(hipLaunchKernelGGL\s*\()(?:[\s(\\]|HIP_KERNEL_NAME|\w+::)*$")
_SCOPES = ("compound_statement", "function_definition", "lambda_expression", "catch_clause")


class Access(NamedTuple):
    """`a::` or `a[i]->` before a name."""

    operator: bytes
    subject: bytes  # the last name before it, if there is one
    offset: int  # of that name


class Arguments(NamedTuple):
    span: Span  # inside the brackets
    items: tuple[Span, ...]


class Local(NamedTuple):
    offset: int
    type: bytes
    value: bytes
    scope: Span


def access_at(source: Source, at: int) -> Access | None:
    start = max(at - _LONGEST_SUBJECT, 0)
    if not (operator := _OPERATOR.search(source.code, start, at)):
        return None
    subject = _SUBJECT.search(source.code, start, operator.start())
    if operator[1] == b"::" and not re.match(rb"[\w>]", source.code[operator.start() - 1 :][:1]):
        return None  # the global namespace
    return Access(operator[1], *((subject[1], subject.start()) if subject else (b"", at)))


def template_arguments(code: bytes, name_end: int) -> Arguments | None:
    found = _ANGLE.match(code, name_end)
    return found and arguments_from(code, found.end(), b">")


def call_arguments(source: Source, name_end: int, constructs: bool) -> Arguments | None:
    """A call's arguments. None if it is no call, or if the preprocessor decides their number."""
    if template := template_arguments(source.code, name_end):
        name_end = template.span.end + 1
    found = (_CONSTRUCTION if constructs else _CALL).match(source.code, name_end)
    if found and constructs and found["variable"]:
        declared = (each for each in find_symbols(source) if each.kind == "function")
        if any(each.offset == found.start("variable") for each in declared):
            return None
    return found and arguments_from(source.code, found.end(), b")}")


def launch_arguments(source: Source, at: int) -> Arguments | None:
    """The arguments for the kernel that is named here, in `hipLaunchKernelGGL`."""
    launch = _LAUNCH.search(source.code, max(at - _LONGEST_SUBJECT, 0), at)
    found = launch and arguments_from(source.code, launch.end(1), b")")
    # The kernel, its grid, its block, its shared memory and its stream come first.
    if not (found and (items := found.items[5:])):
        return None
    return Arguments(Span(items[0].start, found.span.end), items)


def arguments_from(code: bytes, opening: int, closers: bytes) -> Arguments | None:
    ends, depth, angles = [], 0, 0
    for found in _SIGN.finditer(code, opening):
        sign = found[0]
        if sign in b"([{" or (depth and sign in b")]}"):
            depth += 1 if sign in b"([{" else -1
        elif depth or sign == b"->":
            continue
        elif sign == b"<":
            angles += template_arguments(code, found.start()) is not None
        elif angles:
            angles -= sign == b">"
        elif sign == b",":
            ends.append(found.start())
        elif sign in closers:
            return _split(code, opening, [*ends, found.start()])
        elif sign != b">":
            break
    return None


def _split(code: bytes, opening: int, ends: list[int]) -> Arguments | None:
    inside = code[opening : ends[-1]]
    if re.search(rb"(?m)^\s*#|\.\.\.|__VA_ARGS__", inside):
        return None
    items = []
    for start, end in zip([opening, *(end + 1 for end in ends)], ends, strict=False):
        if text := code[start:end].lstrip(b" \t\n\\"):
            items.append(Span(end - len(text), end - len(text) + len(text.rstrip(b" \t\n\\"))))
    return Arguments(Span(opening, ends[-1]), tuple(items))


def function_at(source: Source, at: int) -> Symbol | None:
    """The function, block or macro that holds this offset."""
    functions = _functions(source)
    index = bisect_right(functions, at, key=lambda each: each.span.start)
    # A macro may be defined inside a function, so the nearest need not be the one.
    return next((each for each in reversed(functions[:index]) if at < each.span.end), None)


@cached_on_first
def _functions(source: Source) -> list[Symbol]:
    return [each for each in find_symbols(source) if each.parameters or each.has_body]


def locals_at(source: Source, name: bytes, at: int) -> list[Local]:
    """The parameters and variables of that name that are in scope here, on either platform."""
    function = function_at(source, at)
    found = _locals(source, function, name) if function else ()
    return [each for each in found if each.scope.start <= at < each.scope.end]


@cached_on_first
def _locals(source: Source, function: Symbol, name: bytes) -> list[Local]:
    found = [
        Local(each.span.end - len(name), each.written_type, b"", function.span)
        for listed in (function.parameters, function.template)
        for each in (listed.items if listed else ())
        if each.name == name
    ]
    body = function.parameters.span.end if function.parameters else function.offset
    for spot in source.spots(name, body, function.span.end) if function.has_body else ():
        found += declared_at(source, spot)
    return found


def declared_at(source: Source, at: int) -> Iterator[Local]:
    """The variable whose declaration has its name here, if there is one."""
    for start, root in trees_around(source, at):
        node = root.named_descendant_for_byte_range(at - start, at - start + 1)
        value = b""
        while node and (parent := node.parent) and _is_declarator(node, parent):
            if not parent.type.endswith("declarator"):
                scope = Span(at, start + _scope_of(parent).end_byte)
                yield Local(at, text_of(child(parent, "type")), value, scope)
                return
            node, value = parent, text_of(child(parent, "value"))


def _is_declarator(node: Node, parent: Node) -> bool:
    is_wrapper = parent.type in ("reference_declarator", "structured_binding_declarator")
    return is_wrapper or node in parent.children_by_field_name("declarator")


def _scope_of(node: Node) -> Node:
    while node.parent and not (node.type in _SCOPES or node.type.startswith(("for_", "if_"))):
        node = node.parent
    return node
