"""Fit a Python call to the parameters that its function has now."""

import ast
import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from ifu.model.value import encode
from ifu.port.edits import Offsets
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.clauses import CallShape
from ifu.syntax.python.signatures import Signature

_COMMA = re.compile(rb"\s*,\s*")
_CLOSING = re.compile(rb"[\s,]*\)")


class Argument(NamedTuple):
    name: str
    value: bytes
    is_named: bool
    span: Offsets = (0, 0)  # with its keyword


def arguments_of(text: GuardedSource, call: CallShape, signature: Signature) -> list[Argument]:
    """Empty if some are unpacked, or have no parameter."""
    if not call.is_complete or call.positional > len(signature.positional):
        return []
    clause = text.python.clause_at(call.end - 1)
    node = next(n for n in clause.nodes if isinstance(n, ast.Call) and clause.end(n) == call.end)
    given: list[tuple[str, ast.expr | ast.keyword, ast.expr]] = [
        *zip(signature.positional, node.args, node.args, strict=False),
        *((each.arg or "", each, each.value) for each in node.keywords),
    ]
    return [
        Argument(
            name,
            text.data[clause.start(value) : clause.end(value)],
            whole is not value,
            (clause.start(whole), clause.end(value)),
        )
        for name, whole, value in given
    ]


def refitted(
    text: GuardedSource,
    call: CallShape,
    was: Signature,
    now: Signature,
    passed: Callable[[str], bytes | None],
) -> dict[Offsets, bytes]:
    """Drops, reorders and adds arguments by name. `passed` gives a new parameter's value."""
    old = arguments_of(text, call, was)
    gaps = [text.data[a.span[1] : b.span[0]] for a, b in pairwise(old)]
    # Anything else is a comment, or brackets around an argument.
    if not old or not all(map(_COMMA.fullmatch, gaps)):
        return {}
    if not _CLOSING.fullmatch(text.data, old[-1].span[1], call.end):
        return {}
    kept = {each.name: each for each in old if each.name in {*now.positional, *now.keywords}}
    places = [at for at, n in enumerate(now.positional) if n in kept and not kept[n].is_named]
    has_keywords = any(each.is_named for each in kept.values())
    size = max([-1, *places]) + 1
    while not has_keywords and now.required.intersection(now.positional[size : size + 1]):
        size += 1
    leading = now.positional[:size]
    order = dict.fromkeys([*leading, *kept, *now.positional, *sorted(now.required)])
    written = []
    for name in (n for n in order if n in leading or n in kept or n in now.required):
        if not (value := kept[name].value if name in kept else passed(name)):
            return {}
        written.append(value if name in leading else b"%s=%s" % (encode(name), value))
    gaps += gaps[-1:] * len(written) or [b", "] * len(written)
    joined = b"".join(gap + each for gap, each in zip([b"", *gaps], written, strict=False))
    return {(old[0].span[0], old[-1].span[1]): joined} if written else {}
