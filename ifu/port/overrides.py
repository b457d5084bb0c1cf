"""Give a Python override the parameters that its base method now has."""

import builtins
import re

from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import span_edits
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.outline import Scope
from ifu.text.quoting import listed

Method = tuple[GuardedSource, Scope]
_STARRED = re.compile(rb"[*/]*\w*")


def _parameters(method: Method) -> dict[bytes, tuple[int, int]]:
    """The span of each, by its name and stars."""
    text, scope = method
    start, end = text.python.brackets(scope)
    spans, depth = {}, 0
    for mark in re.compile(rb"[][(){},]").finditer(text.code, start, end + 1):
        depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        if depth < 0 or (not depth and mark[0] == b","):
            piece = text.code[start : mark.start()]
            if (name := _STARRED.match(piece.lstrip())) and name[0]:
                spans[name[0]] = mark.start() - len(piece.lstrip()), start + len(piece.rstrip())
            start = mark.end()
    return spans


def _borrowed(base: GuardedSource, span: tuple[int, int], user: GuardedSource) -> bytes:
    """The base's parameter, less an annotation that names what the override's file lacks."""
    written, code = base.data[slice(*span)], base.code[slice(*span)]
    head, equals, _ = code.partition(b"=")
    name, _, annotation = head.partition(b":")
    needed = re.findall(rb"(?<![\w.])[A-Za-z_]\w*", annotation)
    if all(each in user.python.names() or hasattr(builtins, decode(each)) for each in needed):
        return written
    return name + equals + written[len(head) + 1 :].lstrip()


def with_new_parameters(path: str, own: Method, old: Method, new: Method) -> Remedy | None:
    text, scope = own
    mine, was, now = map(_parameters, (own, old, new))
    if not mine or any(
        text.data[at : at + 1] == b"#" != text.code[at : at + 1]
        for at in range(*text.python.brackets(scope))
    ):
        return None  # a comment among the parameters would be lost
    read = {
        each.names[0]
        for statement in text.outline.statements_in(scope)[1:]
        for each in text.python.references_in(statement)
    }
    kept = [name for name in mine if name not in now and (name not in was or name in read)]
    order = list(now)
    for name in kept:
        is_last = name.startswith(b"**") or not order[-1].startswith(b"**")
        order.insert(len(order) if is_last else -1, name)
    written = [
        text.data[slice(*mine[name])] if name in mine else _borrowed(new[0], now[name], text)
        for name in order
    ]
    spans = list(mine.values())
    start, end = spans[0][0], spans[-1][1]
    lead = text.data[text.offsets[text.line_at(start)] : start]
    is_stacked = b"\n" in text.data[start:end]
    joined = (b",\n" + b" " * len(lead) if is_stacked else b", ").join(written)
    ignored = [decode(name) for name in now if name not in mine and name not in (b"*", b"/")]
    doubts = [f"Its body ignores {listed(ignored)}."] if ignored else []
    if stale := [decode(name) for name in kept if name in was]:
        doubts.append(f"It still reads {listed(stale)}, which upstream no longer passes.")
    reason = f"Upstream changed the parameters of `{decode(scope.name)}`, which this overrides."
    edits = span_edits(path, text.data, {(start, end): joined})
    return Remedy("signature", reason, edits, " ".join(doubts) or "Check that its body still fits.")
