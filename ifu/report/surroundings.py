"""Where a conflict is in its file: the function, the guard, and the lines around it."""

from collections.abc import Sequence
from itertools import accumulate

from ifu.config.guards import GuardSettings
from ifu.model.conflicts import Conflict, Hunk
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.report import Context, LinePlatforms
from ifu.model.sides import Sides
from ifu.model.value import Value, decode
from ifu.report.words import clip
from ifu.syntax.c.api import find_symbols
from ifu.syntax.guards import Guard, Side, find_guards, line_sides
from ifu.syntax.languages import Language, language_of
from ifu.syntax.source import Source
from ifu.text.align import as_hunk
from ifu.text.lines import split_lines
from ifu.text.markers import find_blocks

_AROUND = 3
_NO_LINES = Sides(b"", b"", b"")
_BUILT_ON = {"hip": " (ROCm only)", "cuda": " (CUDA only)", "both": ""}
_LETTERS = {"hip": "h", "cuda": "c", "both": "."}


class OneSidedFile(Value, frozen=True):
    """A merged file with one side's text in place of each conflict. No parser can read markers."""

    text: bytes
    spans: dict[str, range]  # the lines of each conflict, from 0, by its id
    arms: dict[str, bytes]  # what that side's commit has there


def views(merged: bytes, conflicts: Sequence[Conflict]) -> Sides[OneSidedFile]:
    offsets = [0, *accumulate(map(len, split_lines(merged)))]
    ends = {block.line: block.end for block in find_blocks(merged)}
    parts: list[bytes | Hunk] = []
    spans: Sides[dict[str, range]] = Sides({}, {}, {})
    at, line = 0, Sides(0, 0, 0)
    for conflict in sorted(conflicts, key=lambda conflict: conflict.line):
        start = offsets[min(max(0, conflict.line - 1), len(offsets) - 1)]
        result = b"".join(candidate.text for candidate in conflict.decision.candidates[:1])
        end = start + (len(result) if merged.startswith(result, start) else 0)
        end = ends.get(conflict.line, end) if conflict.needs_person else end
        clean, hunk = merged[at:start], (end > start and conflict.hunk) or _NO_LINES
        for found, first, arm in zip(spans, line, hunk, strict=True):
            top = first + clean.count(b"\n")
            found[conflict.id] = range(top, top + len(split_lines(arm)))
        parts += [clean, hunk]
        at, line = max(at, end), Sides(*(found[conflict.id].stop for found in spans))
    shown = zip(_NO_LINES, *(each.sides or _NO_LINES for each in conflicts), strict=True)
    arms = ({c.id: arm for c, arm in zip(conflicts, each[1:], strict=True)} for each in shown)
    return Sides(*map(OneSidedFile, as_hunk([*parts, merged[at:]]), spans, arms))


def surroundings(
    path: str, sides: Sides[OneSidedFile], settings: GuardSettings
) -> dict[str, Context]:
    fork = sides.fork
    language = language_of(path) if len(fork.text) <= MAX_FILE_BYTES else None
    lines = split_lines(fork.text)
    guards = find_guards(fork.text, language, settings)
    offsets = [0, *accumulate(map(len, lines))]
    starts = [offsets[min(span.start, len(lines))] for span in fork.spans.values()]
    functions = dict(zip(fork.spans, enclosing(fork.text, language, starts), strict=True))
    platforms = line_sides(fork.text, language, settings)

    def own_letters(view: OneSidedFile, identity: str, held_by: Side) -> str:
        # In base's and upstream's views the fork's guards may be half there, and pair up wrongly.
        found = line_sides(view.arms[identity], language, settings)
        return _letters(found if held_by == "both" else [held_by] * len(found))

    def context(identity: str, span: range) -> Context:
        guard, held_by = _guard(guards, lines, span)
        above = slice(max(0, span.start - _AROUND), span.start)
        below = slice(span.stop, span.stop + _AROUND)
        return Context(
            function=functions[identity],
            guard=guard,
            before=b"".join(lines[above]),
            after=b"".join(lines[below]),
            platforms=LinePlatforms(
                own_letters(sides.base, identity, held_by),
                _letters(platforms[span.start : span.stop])
                if b"".join(lines[span.start : span.stop]) == fork.arms[identity]
                else own_letters(fork, identity, held_by),
                own_letters(sides.upstream, identity, held_by),
                _letters(platforms[above]),
                _letters(platforms[below]),
            ),
        )

    return {identity: context(identity, span) for identity, span in fork.spans.items()}


def _letters(sides: list[Side]) -> str:
    return "".join(_LETTERS[side] for side in sides)


def _guard(guards: Sequence[Guard], lines: list[bytes], span: range) -> tuple[str, Side]:
    """The innermost arm that holds the span; failing that, a guard that reaches into it."""

    def quoted(line: int) -> str:
        return clip(" ".join(decode(lines[line]).split()).removesuffix(":"), 80)

    for guard in reversed(guards):
        for arm in guard.arms:
            if arm.start <= span.start and span.stop <= arm.end:
                name = quoted(arm.head) if arm.condition else f"else of {quoted(guard.start)}"
                return name + _BUILT_ON[arm.side], arm.side
    reaching = (g for g in guards if g.start <= span.stop and span.start <= g.end)
    return next((f"at {quoted(guard.start)}" for guard in reaching), ""), "both"


def enclosing(data: bytes, language: Language | None, offsets: Sequence[int]) -> list[str]:
    """For each offset of a line's start, a name such as `Linear.forward`, or nothing."""
    if language not in ("c", "python"):
        return [""] * len(offsets)
    source = Source.in_language(language, data)
    names = _in_c(source, offsets) if language == "c" else _in_python(source, offsets)
    return list(map(decode, names))


def _in_python(source: Source, offsets: Sequence[int]) -> list[bytes]:
    outline = source.outline
    tops = [(source.offsets[outline.lines_of(each).start], each) for each in outline.scopes]
    return [b".".join(each.name for top, each in tops if top <= at < each.end) for at in offsets]


def _in_c(source: Source, offsets: Sequence[int]) -> list[bytes]:
    holders = [each for each in find_symbols(source) if each.kind in ("function", "block", "type")]
    found = []
    for offset in offsets:
        line_end = source.offsets[source.line_at(offset) + 1]
        around = [each for each in holders if each.offset < line_end and offset < each.span.end]
        found.append(
            b"::".join(filter(None, (around[-1].owner, around[-1].name))) if around else b""
        )
    return found
