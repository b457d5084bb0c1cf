"""Find a merge's conflicts again in a later version of its files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from msgspec.structs import replace

from ifu.model.conflicts import Conflict, Decision, Hunk
from ifu.model.sides import Sides
from ifu.resolve.assemble import Ids
from ifu.text.diff import edits_by_line, line_after
from ifu.text.markers import Block, format_hunk

_EDITED = Decision("open", "manual", "Its text has changed since the merge.")
_BROKEN = Decision("open", "manual", "Some of its markers are left. Remove them in an editor.")


def locate(
    known: Iterable[Conflict], blocks: Mapping[str, list[Block]], ids: Ids
) -> list[tuple[Conflict, Block]]:
    """A conflict for each block of markers: a known one where the text is the same."""
    waiting: dict[tuple[str, bytes], list[Conflict]] = defaultdict(list)
    for conflict in known:
        if conflict.hunk is not None:
            waiting[conflict.path, format_hunk(conflict.hunk)].append(conflict)
    found = []
    for path, in_file in blocks.items():
        for block in in_file:
            if block.hunk is None:
                conflict = Conflict(ids.new(path, b"markers"), path, 0, "text", _BROKEN)
            elif matching := waiting[path, format_hunk(block.hunk)]:
                conflict = matching.pop(0)
            else:
                conflict = Conflict(
                    ids.new(path, *block.hunk), path, 0, "text", _EDITED, block.hunk
                )
            found.append((replace(reopened(conflict), line=block.line), block))
    return found


def reopened(conflict: Conflict) -> Conflict:
    """Today's rules may apply what the merge's rules left for a person."""
    if conflict.needs_person:
        return conflict
    return replace(conflict, decision=replace(conflict.decision, state="proposed"))


def projections(data: bytes, blocks: list[Block]) -> Sides[bytes]:
    """The file three times, with each block replaced by one side's text."""
    parts: list[Hunk] = []
    at = 0
    for block in blocks:
        if block.hunk is not None:
            parts += [Sides(*[data[at : block.start]] * 3), block.hunk]
            at = block.end
    parts.append(Sides(*[data[at:]] * 3))
    return Sides(*(b"".join(texts) for texts in zip(*parts, strict=True)))


def shifted(old: bytes, new: bytes) -> Callable[[int], int]:
    """A function from a line of `old` to its place in `new`. Both count from 1."""
    return partial(line_after, edits_by_line(old, new))
