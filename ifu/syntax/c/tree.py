"""C, C++ and CUDA in a form that the grammar can read, with every offset kept."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ifu.model.caching import cached_on_first, cached_recent
from ifu.syntax.branches import IfBranch, find_chains
from ifu.syntax.c.bodies import ARGUMENTS, find_bodies
from ifu.syntax.grammars import text_of
from ifu.syntax.masking import TO_SPACES, bracket_steps
from ifu.syntax.source import Source, Span, c_root

SPECIFIERS = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")

_DIRECTIVE = re.compile(rb"\n[ \t]*#(?:[^\n\\]++|\\\r?\n|\\)*+")
_STRING = re.compile(rb'(?:\b(?:u8|[uUL])?R)?"+')
# `__launch_bounds__(256)`, and the macro in `class EXPORT Plan` or `EXPORT void run()`.
_ATTRIBUTE = re.compile(
    rb"\b(?:__[a-z_]+__(?<!__func__)(?: ?%s)?|__restrict\b|[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
    rb"(?=\s++(?!const\s*[*&]|operator)[A-Za-z_][\w:]*+(?:\s*+[<*&]|\s++[A-Za-z_]))"
    rb"|(?:(?<=class )|(?<=struct ))[A-Z_]++(?= \w+\s*[:{]))" % ARGUMENTS
)
# A macro that stands for whole declarations, and so has no semicolon.
_LONE_MACRO = re.compile(
    rb"(?:\A|(?<=[;{}]))(?:\s*+[A-Z][A-Z0-9]*+_\w++(?:%s)?[ \t\r]*\n(?=\s*+(?:[A-Za-z_]|\Z)))+"
    % ARGUMENTS
)


class Reading(NamedTuple):
    """Code without its directives, and with one arm of each `#if` that cuts a statement."""

    code: bytes
    bodies: list[Span]

    @property
    def outside(self) -> list[Span]:
        """What stands between the bodies, with their braces."""
        edges = [0, *(at for body in self.bodies for at in (body.start + 1, body.end - 1))]
        return list(map(Span, edges[::2], [*edges[1::2], len(self.code)]))


@cached_on_first
def directives(source: Source) -> list[Span]:
    return [Span(m.start(), m.end() - 1) for m in _DIRECTIVE.finditer(b"\n" + source.code)]


@cached_on_first
def readings(source: Source) -> list[Reading]:
    """One, or two if an `#if` cuts a statement: with its first arm, and with its last."""
    code = _DIRECTIVE.sub(_blank, b"\n" + source.code)[1:]
    chains = (each.branches for each in find_chains(source.data, "c").chains)
    choices = [arms for arms in chains if arms[1:]]
    lines = code.split(b"\n") if choices else []
    cutting = [arms for arms in choices if not all(_is_whole(lines, arm) for arm in arms)]
    if not cutting:
        return [_reading(code)]
    found = []
    for taken in (0, -1):
        seen = list(lines)
        for arm in (arm for arms in cutting for arm in arms if arm is not arms[taken]):
            seen[arm.start : arm.end] = [b" " * len(line) for line in seen[arm.start : arm.end]]
        found.append(_reading(b"\n".join(seen)))
    return found


def _reading(code: bytes) -> Reading:
    return Reading(code, [Span(*each) for each in find_bodies(code)])


def _outline(reading: Reading) -> bytes:
    """With blanks in the bodies."""
    text = bytearray(reading.code.translate(TO_SPACES))
    for start, end in reading.outside:
        text[start:end] = readable(reading.code[start:end])
    return bytes(text)


@cached_recent(6_000_000)
def readable(code: bytes) -> bytes:
    code = _STRING.sub(_empty_string, code) if b'"' in code else code
    return _LONE_MACRO.sub(_blank, _ATTRIBUTE.sub(_blank, code))


def outlines(source: Source) -> Iterator[Node]:
    """A tree for each reading, of all that stands outside the functions' bodies."""
    return (c_root(_outline(each)) for each in readings(source))


def trees_around(source: Source, at: int) -> Iterator[tuple[int, Node]]:
    """For each reading, the tree that holds this offset, and the offset of its text in the file."""
    for reading in readings(source):
        if body := next((each for each in reading.bodies if each.start < at < each.end), None):
            yield body.start, c_root(readable(reading.code[body.start : body.end]))
        else:
            yield 0, c_root(_outline(reading))


def _is_whole(lines: list[bytes], arm: IfBranch) -> bool:
    code = b"\n".join(lines[arm.start : arm.end]).rstrip()
    return code[-1:] in b";}" and not sum(bracket_steps(code))


def _blank(found: re.Match[bytes]) -> bytes:
    return found[0].translate(TO_SPACES)


def _empty_string(found: re.Match[bytes]) -> bytes:
    return (b'""' if len(found[0]) > 1 else b"").ljust(len(found[0]))


def declarator_chain(node: Node | None) -> list[Node]:
    """The nodes from the whole of `*name[4] = x` down to the name, if it has one."""
    chain = []
    while node:
        chain.append(node)
        if not node.type.endswith("declarator"):
            break
        is_plain = node.type.startswith(("reference", "parenthesized", "variadic", "attributed"))
        node = node.named_child(0) if is_plain and node.named_child_count else child(node)
    return chain


def child(node: Node, field: str = "declarator") -> Node | None:
    return node.child_by_field_name(field)


def name_parts(node: Node) -> tuple[list[bytes], Node]:
    """The qualifiers of `a::B<T>::name<int>`, and its name."""
    scopes = []
    while inner := child(node, "name"):
        # The grammar makes up a `::` after a macro that it takes for a type.
        if (scope := child(node, "scope")) and not any(each.is_missing for each in node.children):
            scopes.append(text_of(child(scope, "name") or scope))
        node = inner
    return scopes, node
