"""Strategies that rest on a configured command: `reformat`, `regenerate` and `command`."""

import re

from msgspec.structs import replace

from ifu.model.conflicts import Declined
from ifu.model.sides import Sides
from ifu.resolve.context import ConflictedFile, Draft, DraftDoubt, Drafts, Strategy
from ifu.resolve.methods.drafts import draft_of
from ifu.syntax.languages import language_of
from ifu.syntax.meaning import mean_the_same
from ifu.text.lines import split_lines
from ifu.text.markers import holds_markers

_INCLUDE = re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*([<"][^>"\n]*[>"])')
_INCLUDES = re.compile(rb'(?m)(?:^[ \t]*#[ \t]*include[ \t]*[<"].*\n(?:[ \t\r]*\n)*)+')


def reformat(file: ConflictedFile) -> Drafts:
    sides = file.context.commands.reformatted(file.path)
    if not isinstance(sides, Sides):
        return sides or ()
    if sides.base == file.sides.base:
        return Declined(
            "The formatter leaves the base as it is, so upstream did not reformat this file."
        )
    reason = "Merged after running upstream's formatter on the base and the fork."
    draft = draft_of(file.remerged(sides), reason)
    return [replace(draft, notes=[*_formatters_edits(file, sides, draft.lines), *draft.notes])]


def _formatters_edits(
    file: ConflictedFile, formatted: Sides[bytes], lines: list[bytes]
) -> list[DraftDoubt]:
    """Doubts where the formatter changed more than layout: it may have undone the fork's edit."""
    language = language_of(file.path, file.sides.fork)
    pairs = ((file.sides.base, formatted.base), (file.sides.fork, formatted.fork))
    if not all(mean_the_same(language, *map(_with_includes_sorted, pair)) for pair in pairs):
        return [DraftDoubt(0, len(lines), "The formatter may have changed more than the layout.")]
    base, fork = ([_INCLUDE.findall(text) for text in pair] for pair in pairs)
    if base[0] == fork[0] or (base[0] == base[1] and fork[0] == fork[1]):
        return []
    doubt = "The formatter sorted the includes, and the fork's order may matter."
    return [DraftDoubt(at, at + 1, doubt) for at, line in enumerate(lines) if _INCLUDE.match(line)]


def _with_includes_sorted(text: bytes) -> bytes:
    return _INCLUDES.sub(
        lambda run: b"".join(b"#include %s\n" % n for n in sorted(set(_INCLUDE.findall(run[0])))),
        text,
    )


def regenerate(file: ConflictedFile) -> Drafts:
    return _from_command(file, file.context.commands.generated(file.path), "rebuilt")


def command(file: ConflictedFile) -> Drafts:
    return _from_command(file, file.context.commands.resolved(file.path), "merged")


def _from_command(file: ConflictedFile, result: bytes | Declined, verb: str) -> Drafts:
    if isinstance(result, Declined):
        return result
    if holds_markers(result) and not any(map(holds_markers, file.sides)):
        return Declined("The command left conflict markers.")
    lines = split_lines(result)
    return [Draft(lines, f"The rule's command {verb} this file.", units=[(0, len(lines))])]


REFORMAT = Strategy("reformat", on_file=reformat, runs="formatter")
REGENERATE = Strategy("regenerate", on_file=regenerate, runs="generator")
COMMAND = Strategy("command", on_file=command, runs="resolver")
