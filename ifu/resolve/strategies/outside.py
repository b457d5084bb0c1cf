"""Strategies that rest on a configured command: `reformat`, `regenerate` and `command`."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ifu.model.conflicts import TextConflict
from ifu.model.sides import Sides
from ifu.resolve.context import File
from ifu.resolve.drafts import Draft, Note, draft_of
from ifu.resolve.strategies.leftovers import settle_leftover
from ifu.syntax.languages import language_of
from ifu.syntax.meaning import mean_the_same
from ifu.text.diff import edits, squeezed
from ifu.text.lines import split_lines
from ifu.text.markers import holds_markers

_INCLUDE = re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*([<"][^>"\n]*[>"])')
_INCLUDES = re.compile(rb'(?m)(?:^[ \t]*#[ \t]*include[ \t]*[<"].*\n(?:[ \t\r]*\n)*)+')


def reformat(file: File) -> Sequence[Draft] | str:
    sides = file.setting.outside.reformatted(file.path)
    if isinstance(sides, str):
        return sides or ()
    if sides.base == file.sides.base:
        return "The formatter leaves the base as it is, so upstream did not reformat this file."
    reason = "Merged after running upstream's formatter on the base and the fork."
    draft = draft_of(file.remerged(sides), settle_leftover, reason)
    return [replace(draft, notes=[*_formatters_edits(file, sides, draft.lines), *draft.notes])]


def _formatters_edits(file: File, formatted: Sides[bytes], lines: list[bytes]) -> list[Note]:
    """Doubts where the formatter changed more than layout: it may have undone the fork's edit."""
    language = language_of(file.path, file.sides.fork)
    pairs = ((file.sides.base, formatted.base), (file.sides.fork, formatted.fork))
    if not all(mean_the_same(language, *map(_with_includes_sorted, pair)) for pair in pairs):
        return [Note(0, len(lines), "The formatter may have changed more than the layout.")]
    base, fork = ([_INCLUDE.findall(text) for text in pair] for pair in pairs)
    if base[0] == fork[0] or (base[0] == base[1] and fork[0] == fork[1]):
        return []
    doubt = "The formatter sorted the includes, and the fork's order may matter."
    return [Note(at, at + 1, doubt) for at, line in enumerate(lines) if _INCLUDE.match(line)]


def _with_includes_sorted(text: bytes) -> bytes:
    return _INCLUDES.sub(
        lambda run: b"".join(b"#include %s\n" % n for n in sorted(set(_INCLUDE.findall(run[0])))),
        text,
    )


def was_reformatted(file: TextConflict) -> bool:
    """Whether some edit of upstream's is layout alone. Formatters are too slow to try on all."""
    base, upstream = split_lines(file.sides.base), split_lines(file.sides.upstream)
    for start, end, new_start, new_end in edits(base, upstream):
        old, new = (
            b"".join(squeezed(lines)) for lines in (base[start:end], upstream[new_start:new_end])
        )
        if old.translate(None, b"'\",()") == new.translate(None, b"'\",()") != b"":
            return True
    return False


def regenerate(file: File) -> Sequence[Draft] | str:
    return _from_command(file, "regenerate", "The rule's command rebuilt this file.")


def command(file: File) -> Sequence[Draft] | str:
    return _from_command(file, "command", "The rule's command merged this file.")


def _from_command(file: File, strategy: str, reason: str) -> Sequence[Draft] | str:
    result = file.setting.outside.command_result(file.path, strategy)
    if isinstance(result, str):
        return result
    if holds_markers(result) and not any(map(holds_markers, file.sides)):
        return "The command left conflict markers."
    lines = split_lines(result)
    return [Draft(lines, reason, units=[(0, len(lines))])]
