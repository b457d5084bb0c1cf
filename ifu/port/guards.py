"""Keep new CUDA-only code out of ROCm's build."""

from collections.abc import Iterable

from tree_sitter import Node

from ifu.model.caching import cached_on_first
from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import encode
from ifu.syntax.source import Source

_FILE_LEVEL = ("translation_unit", "declaration_list")
_DOUBT = "ROCm then goes without this code. A port may be what is wanted."


def guard_lines(path: str, text: Source, lines: Iterable[int], macro: str) -> Remedy | None:
    """Each line's statement, or its whole definition if later code may need that statement."""
    spans: list[tuple[int, int]] = []
    for span in sorted(_span(text, line) or (-1, -1) for line in lines):
        if span[0] < 0:
            return None
        start, end = spans.pop() if spans and span[0] <= spans[-1][1] else span
        spans.append((start, max(end, span[1])))
    head = b"#ifndef %s\n" % encode(macro)
    edits = tuple(
        LineEdit(path, start, end, head + b"\n".join([*text.lines[start:end], b"#endif\n"]))
        for start, end in spans
    )
    reason = f"Only CUDA builds what stands under `#ifndef {macro}`."
    return Remedy("guard", reason, edits, _DOUBT, is_optional=True)


@cached_on_first
def _span(text: Source, line: int) -> tuple[int, int] | None:
    code = text.code_lines[line]
    at = text.offsets[line] + len(code) - len(code.lstrip())
    node = text.tree and text.tree.root_node.descendant_for_byte_range(at, at + 1)
    while node and node.parent and not _stands_alone(node, node.parent):
        node = node.parent
    if not node or not node.parent or node.has_error:
        return None
    first, last = text.line_at(node.start_byte), text.line_at(node.end_byte - 1)
    around = (
        text.code[text.offsets[first] : node.start_byte]
        + text.code[node.end_byte : text.offsets[last + 1]]
    )
    return None if around.strip(b"; \t\n") else (first, last + 1)


def _stands_alone(node: Node, parent: Node) -> bool:
    while parent.type.startswith("preproc_") and parent.parent:
        parent = parent.parent
    is_statement = node.type == "expression_statement" and parent.type == "compound_statement"
    is_first = node.prev_sibling is None or node.prev_sibling.end_point[0] < node.start_point[0]
    return node.is_named and (parent.type in _FILE_LEVEL or (is_statement and is_first))
