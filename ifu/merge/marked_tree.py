"""The conflict markers that a tree holds, and the conflicts that they stand for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ifu.git.store import Store
from ifu.model.conflicts import Conflict, Decision
from ifu.model.objects import is_binary
from ifu.model.plan import Plan
from ifu.resolve.assemble import Ids
from ifu.text.diff import edits_by_line, line_after
from ifu.text.markers import Block, find_blocks, format_hunk, lookalikes, marker_size


def blocks_in(store: Store, plan: Plan, tree: str) -> dict[str, list[Block]]:
    """By path. Only a file that differs from both sides can hold markers that neither had."""
    from_fork = {change.path: change.old for change in store.diff(plan.fork, tree)}
    changes = [
        change
        for change in store.diff(plan.upstream, tree)
        if change.path in from_fork and change.new and change.new.is_file
    ]
    store.prefetch(e for c in changes for e in (c.old, c.new, from_fork[c.path]))
    found = {}
    for path, upstream, entry, _ in changes:
        data = (entry and store.read(entry.oid)) or b""
        if any(marker.sign != b"=" for marker in lookalikes(data)) and not is_binary(data):
            sides = (
                store.read(e.oid) or b"" for e in (from_fork[path], upstream) if e and e.is_file
            )
            if blocks := find_blocks(data, marker_size(sides)):
                found[path] = blocks
    return found


def with_lines(store: Store, conflicts: list[Conflict], old: str, new: str) -> list[Conflict]:
    """Conflicts whose lines count in tree `old`, with their lines in tree `new`."""
    changes = {
        path: edits_by_line(store.file(old, path) or b"", store.file(new, path) or b"")
        for path in {conflict.path for conflict in conflicts if conflict.line}
    }
    return [
        replace(c, line=line_after(changes[c.path], c.line)) if c.line else c for c in conflicts
    ]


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
