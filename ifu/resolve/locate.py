"""Find a merge's conflicts again in a later version of its files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ifu.model.conflicts import Conflict, Decision
from ifu.resolve.assemble import Ids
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
