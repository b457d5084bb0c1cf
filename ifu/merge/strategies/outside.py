"""Strategies that rest on a configured command: `reformat`, `regenerate` and `command`."""

from collections.abc import Sequence

from ifu.merge.context import File
from ifu.merge.diff import edits, squeezed
from ifu.merge.drafts import Draft, draft_of
from ifu.merge.model import TextConflict
from ifu.merge.strategies.leftovers import settle_leftover
from ifu.merge.verify import holds_markers
from ifu.syntax.source import split_lines


def reformat(file: File) -> Sequence[Draft] | str:
    sides = file.setting.outside.reformatted(file.path)
    if isinstance(sides, str):
        return sides or ()
    if sides.base == file.sides.base:
        return "The formatter leaves the base as it is, so upstream did not reformat this file."
    reason = "Merged after running upstream's formatter on the base and the fork."
    return [draft_of(file.remerged(sides), settle_leftover, reason)]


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
