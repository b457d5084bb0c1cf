"""Statements that upstream moved into or out of a guard of the fork's, which git merges cleanly."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit
from ifu.model.sides import Sides
from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.guards import Side
from ifu.syntax.statements import head_of
from ifu.text.align import as_hunk
from ifu.text.diff3 import merge3


class _Call(NamedTuple):
    line: int
    side: Side


def crossings(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.language not in ("c", "python") or not file.adds_guard:
        return
    if _guarded(file.fork) == _guarded(file.text):
        return
    was, now = _calls(file.fork), _calls(file.text)
    crossed = [head for head in now if head in was and was[head].side != now[head].side]
    if not crossed or not merged.builds.is_built(file.path):
        return
    old, new = _calls(file.base), _calls(file.upstream)
    sides = Sides(file.base.data, file.fork.data, file.upstream.data)
    plain = _calls(file.text.with_data(as_hunk(merge3(sides)).fork))
    stayed = [head for head in now if head in was and was[head].side == now[head].side == "cuda"]

    def passed(head: bytes, other: bytes) -> bool:
        if (was[head] < was[other]) == (now[head] < now[other]):
            return False
        text, calls = (file.fork, was) if was[head].side == "cuda" else (file.text, now)
        first, last = sorted((calls[head].line, calls[other].line))
        return set(text.sides[first:last]) == {"cuda"}

    for head in crossed:
        if not all(head in calls and calls[head].side == "both" for calls in (old, new)):
            continue
        line, side = now[head]
        # Otherwise it is a person's own change to the guard.
        if (head in plain and plain[head].side == side) or any(passed(head, h) for h in stayed):
            way, effect = ("out of", "now runs") if side == "both" else ("into", "skips")
            yield Hit(
                "error",
                file.path,
                line + 1,
                f"crossed {decode(head)}",
                f"Upstream moved this statement {way} the fork's guard, so HIP {effect} it.",
                "Put it on its old side of the guard, or waive this if the change is right.",
                file.text.quote([line]),
            )


def _guarded(text: GuardedSource) -> set[bytes]:
    """It serves to rule a file out."""
    return {head_of(text.lines[at]) for at in text.off_hip if text.sides[at] == "cuda"}


def _calls(text: GuardedSource) -> dict[bytes, _Call]:
    """Those that stand only once outside the HIP arms."""
    found = [
        (head_of(text.lines[at]), _Call(at, text.sides[at]))
        for at, code in enumerate(text.code_lines)
        if b"(" in code and text.sides[at] != "hip"
    ]
    times = Counter(head for head, _ in found)
    return {head: call for head, call in found if head and times[head] == 1}
