"""The tree-sitter grammars, and what their trees say."""

from collections.abc import Iterator

import tree_sitter_bash
import tree_sitter_cmake
import tree_sitter_cuda
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Tree

from ifu.syntax.languages import Language
from ifu.syntax.parsers import ParseError

# CUDA's grammar extends that of C++, so it reads the whole family.
GRAMMARS: dict[Language | None, Grammar] = {
    "c": Grammar(tree_sitter_cuda.language()),
    "cmake": Grammar(tree_sitter_cmake.language()),
    "shell": Grammar(tree_sitter_bash.language()),
}


def parse(data: bytes, language: Language | None) -> Tree:
    return Parser(GRAMMARS[language]).parse(data)


def leaves(tree: Tree) -> Iterator[Node]:
    pending = [tree.root_node]
    while pending:
        node = pending.pop()
        pending += reversed(node.children)
        if not node.child_count:
            yield node


def errors(tree: Tree) -> Iterator[ParseError]:
    """Text that the parser skipped, and tokens that it had to make up."""
    pending = [tree.root_node] if tree.root_node.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        pending += reversed(inner)
        # A made-up token may be hidden, such as a statement's end. Then its parent stands for it.
        if node.is_error or not inner:
            (first, _), (last, _) = node.start_point, node.end_point
            yield ParseError(first + 1, _message(node), last + 1)


def _message(node: Node) -> str:
    if node.is_missing:
        return f"missing {node.type}" if node.is_named else f"missing `{node.type}`"
    start = b"".join(text_of(node).split(maxsplit=1)[:1])[:40]
    return f"unexpected `{start.decode(errors='replace')}`" if node.is_error else "invalid syntax"


def text_of(node: Node | None) -> bytes:
    return (node and node.text) or b""
