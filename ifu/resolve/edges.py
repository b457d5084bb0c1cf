"""Hide a BOM and a missing final newline from the strategies, so that they change no decision."""

from collections.abc import Callable

from msgspec.structs import replace

from ifu.model.conflicts import DecidedFile, DecidedHunk, TextConflict
from ifu.text.lines import BOM
from ifu.text.markers import line_end

Decide = Callable[[TextConflict], DecidedFile]
Edit = Callable[[bytes], bytes]


def with_plain_edges(file: TextConflict, decide: Decide) -> DecidedFile:
    """Only an edge that lies in a hunk, and that all three sides share, needs hiding."""
    first, last = file.segments[0], file.segments[-1]
    if not isinstance(first, bytes) and all(arm.startswith(BOM) for arm in first):
        decided = with_plain_edges(_edited(file, 0, lambda text: text.removeprefix(BOM)), decide)
        return _restored(decided, 0, lambda text: BOM + text)
    if not isinstance(last, bytes) and all(arm and not arm.endswith(b"\n") for arm in last):
        end = line_end(file.sides.upstream)
        decided = decide(_edited(file, -1, lambda text: text + end))
        return _restored(decided, -1, lambda text: text.removesuffix(end))
    return decide(file)


def _edited(file: TextConflict, at: int, edit: Edit) -> TextConflict:
    segments = list(file.segments)
    hunk = segments[at]
    assert not isinstance(hunk, bytes)
    segments[at] = hunk.map(edit)
    return replace(file, sides=file.sides.map(edit), segments=tuple(segments))


def _restored(decided: DecidedFile, at: int, edit: Edit) -> DecidedFile:
    parts = list(decided)
    if isinstance(part := parts[at], bytes):
        parts[at] = edit(part)
    else:
        candidates = tuple(replace(each, text=edit(each.text)) for each in part.decision.candidates)
        parts[at] = DecidedHunk(part.sides.map(edit), replace(part.decision, candidates=candidates))
    return tuple(parts)
