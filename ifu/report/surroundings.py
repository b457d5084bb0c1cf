"""Where a conflict is in its file: the function, the guard, and the lines around it."""

from collections.abc import Sequence

from ifu.config.guards import GuardSettings
from ifu.merge.markers import find_blocks
from ifu.merge.model import Conflict
from ifu.merge.sides import MAX_FILE_BYTES, Sides
from ifu.report.model import Context
from ifu.report.words import clip
from ifu.syntax.guards import Guard, find_guards, line_sides
from ifu.syntax.languages import language_of
from ifu.syntax.source import split_lines
from ifu.value import Value, decode

_AROUND = 3
_BUILT_ON = {"hip": " (ROCm only)", "cuda": " (CUDA only)", "both": ""}
_LETTERS = {"hip": "h", "cuda": "c", "both": "."}


class View(Value, frozen=True):
    """A merged file with one side's text in place of all markers, which no parser could read."""

    text: bytes
    spans: list[range]  # the lines of each conflict, from 0


def views(merged: bytes, conflicts: Sequence[Conflict]) -> Sides[View]:
    return Sides("base", "fork", "upstream").map(_Views(merged, conflicts).of)


class _Views:
    def __init__(self, merged: bytes, conflicts: Sequence[Conflict]) -> None:
        self.merged, self.conflicts, self.blocks = merged, conflicts, find_blocks(merged)

    def of(self, side: str) -> View:
        pieces: list[bytes] = []
        spans, at, line = {}, 0, 0
        for block in self.blocks:
            clean = self.merged[at : block.start]
            arm = getattr(block.hunk, side) if block.hunk else self.merged[block.start : block.end]
            start = line + clean.count(b"\n")
            at, line = block.end, start + arm.count(b"\n")
            spans[block.line] = range(start, line)
            pieces += (clean, arm)
        found = [spans.get(c.line, range(c.line - 1, c.line)) for c in self.conflicts]
        return View(b"".join((*pieces, self.merged[at:])), found)


def surroundings(path: str, sides: Sides[View], settings: GuardSettings) -> list[Context]:
    fork = sides.fork
    language = language_of(path) if len(fork.text) <= MAX_FILE_BYTES else None
    lines = split_lines(fork.text)
    guards = find_guards(fork.text, language, settings)
    letters = sides.map(
        lambda view: "".join(map(_LETTERS.__getitem__, line_sides(view.text, language, settings)))
    )
    contexts = []
    for base_span, span, upstream_span in zip(*(view.spans for view in sides), strict=True):
        contexts.append(
            Context(
                guard=_guard(guards, lines, span),
                before=b"".join(lines[max(0, span.start - _AROUND) : span.start]),
                after=b"".join(lines[span.stop : span.stop + _AROUND]),
                platforms=(
                    letters.base[base_span.start : base_span.stop],
                    letters.fork[span.start : span.stop],
                    letters.upstream[upstream_span.start : upstream_span.stop],
                ),
            )
        )
    return contexts


def _guard(guards: Sequence[Guard], lines: list[bytes], span: range) -> str:
    """The innermost arm that holds the span; failing that, a guard that reaches into it."""

    def quoted(line: int) -> str:
        return clip(" ".join(decode(lines[line]).split()).removesuffix(":"), 80)

    for guard in reversed(guards):
        for arm in guard.arms:
            if arm.start <= span.start and span.stop <= arm.end:
                name = quoted(arm.head) if arm.condition else f"else of {quoted(guard.start)}"
                return name + _BUILT_ON[arm.side]
    reaching = (g for g in guards if g.start <= span.stop and span.start <= g.end)
    return next((f"at {quoted(guard.start)}" for guard in reaching), "")
