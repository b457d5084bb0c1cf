"""Where a file's functions and classes are, with the lines that make up their heads."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ifu.model.caching import cached_on_first
from ifu.syntax.cmake import arguments_of
from ifu.syntax.grammars import text_of
from ifu.syntax.python.outline import Outline
from ifu.syntax.source import Source

_DECLARING = ("function_definition", "declaration", "field_declaration", "template_declaration")
_CLASSES = ("class_specifier", "struct_specifier")


class Definition(NamedTuple):
    """Lines count from 0. The head, with its decorators or template, is `start` up to `body`."""

    name: bytes
    owner: bytes  # the class or function that it stands in
    start: int
    body: int
    end: int

    @property
    def full_name(self) -> tuple[bytes, bytes]:
        return self.owner, self.name


@cached_on_first
def definitions(source: Source) -> list[Definition]:
    """A C declaration counts as a definition with no body."""
    if source.language == "python":
        return list(_in_python(source.outline))
    tree = source.tree
    return list(_in_tree(tree.root_node)) if tree else []


def _in_python(outline: Outline) -> Iterator[Definition]:
    for scope in outline.all_scopes:
        owner, lines = scope.parent.name if scope.parent else b"", outline.lines_of(scope)
        yield Definition(scope.name, owner, lines.start, outline.head(scope).end, lines.stop)


def _in_tree(root: Node) -> Iterator[Definition]:
    pending = [(root, b"")]
    while pending:
        node, owner = pending.pop()
        body = node.child_by_field_name("body")
        if node.type == "function_declarator":
            # In `TEST(Suite, Case) {`, the macro's arguments are the name.
            is_macro = text_of(node.children[0]).isupper()
            yield _defined(node if is_macro else node.children[0], owner, node, node)
        elif node.type in ("function_def", "macro_def"):
            command = node.children[0]
            yield from (_defined(each, owner, command, node) for each in arguments_of(command)[:1])
        elif node.type != "compound_statement":
            if body and (name := node.child_by_field_name("name")):
                is_class = node.type in _CLASSES
                if is_class or node.type == "function_definition":
                    yield _defined(name, owner, body.prev_sibling or name, node)
                owner = text_of(name) if is_class else owner
            pending += ((child, owner) for child in node.named_children)


def _defined(name: Node, owner: bytes, head: Node, whole: Node) -> Definition:
    while (outer := whole.parent) and (outer.type in _DECLARING or "declarator" in outer.type):
        whole = outer
    body = whole.child_by_field_name("body")
    last = body.start_point if body and body.start_byte > head.end_byte else head.end_point
    lines = whole.start_point.row, last.row + 1, whole.end_point.row + 1
    return Definition(text_of(name), owner, *lines)
