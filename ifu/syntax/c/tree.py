"""C, C++ and CUDA in a form that the grammar can read, with every offset kept."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ifu.model.caching import cached_on_first
from ifu.syntax.branches import IfBranch, find_chains
from ifu.syntax.grammars import text_of
from ifu.syntax.masking import TO_SPACES, bracket_steps
from ifu.syntax.source import Source

DIRECTIVE = re.compile(rb"(?m)^[ \t]*#(?:\\\r?\n|[^\n])*")
SPECIFIERS = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")

_ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_STRING = re.compile(rb'(?:\b(?:u8|[uUL])?R)?"+')
# `__launch_bounds__(256)`, and the macro in `class EXPORT Plan` or `EXPORT void run()`.
_ATTRIBUTE = re.compile(
    rb"\b(?:__[a-z_]+__(?<!__func__)(?: ?%s)?|__restrict\b|[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
    rb"(?=\s++(?!const\s*[*&]|operator)[A-Za-z_][\w:]*+(?:\s*+[<*&]|\s++[A-Za-z_]))"
    rb"|(?:(?<=class )|(?<=struct ))[A-Z_]++(?= \w+\s*[:{]))" % _ARGUMENTS
)
# A macro that stands for whole declarations, and so has no semicolon.
_LONE_MACRO = re.compile(
    rb"(?:\A|(?<=[;{}]))(?:\s*+[A-Z][A-Z0-9]*+_\w++(?:%s)?[ \t\r]*\n(?=\s*+(?:[A-Za-z_]|\Z)))+"
    % _ARGUMENTS
)


def roots(source: Source) -> Iterator[Node]:
    """One tree, or two if an `#if` cuts a statement: with its first arm, and with its last."""
    for text in _readable(source):
        if tree := Source.in_language("c", text).tree:
            yield tree.root_node


@cached_on_first
def _readable(source: Source) -> list[bytes]:
    code = _STRING.sub(_empty_string, DIRECTIVE.sub(_blank, source.code))
    lines = code.split(b"\n")
    chains = (each.branches for each in find_chains(source.data, "c").chains)
    cutting = [arms for arms in chains if arms[1:] and not all(_is_whole(lines, a) for a in arms)]
    texts = []
    for taken in (0, -1) if cutting else (0,):
        seen = list(lines)
        for arm in (arm for arms in cutting for arm in arms if arm is not arms[taken]):
            seen[arm.start : arm.end] = [b" " * len(line) for line in seen[arm.start : arm.end]]
        texts.append(_LONE_MACRO.sub(_blank, _ATTRIBUTE.sub(_blank, b"\n".join(seen))))
    return texts


def _is_whole(lines: list[bytes], arm: IfBranch) -> bool:
    code = b"\n".join(lines[arm.start : arm.end]).rstrip()
    return code[-1:] in b";}" and not sum(bracket_steps(code))


def _blank(found: re.Match[bytes]) -> bytes:
    return found[0].translate(TO_SPACES)


def _empty_string(found: re.Match[bytes]) -> bytes:
    return (b'""' * (len(found[0]) > 1)).ljust(len(found[0]))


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
