"""Carry the fork's edit to where upstream moved the code."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ifu.model.conflicts import Declined, Patch
from ifu.model.sides import UPSTREAM, Sides
from ifu.resolve.context import (
    Answer,
    ConflictedFile,
    HunkSite,
    Offer,
    PathSite,
    RuleContext,
    Strategy,
)
from ifu.resolve.drafts import UNSETTLED, draft_of
from ifu.syntax.languages import language_of
from ifu.text.diff import Edit, edits, matching_blocks
from ifu.text.diff3 import merge3
from ifu.text.lines import split_lines
from ifu.text.search import holds, occurrences
from ifu.text.words import lines_in

_CONTEXT = 5
_TELLING_BYTES = 12  # a shorter line says nothing about where it came from
_FEWEST_LINES = 3
_MOST_SEARCHED = 4


class _Piece(NamedTuple):
    """An edit of the fork's, with the lines around it."""

    base: list[bytes]
    fork: list[bytes]


def on_hunk(site: HunkSite) -> Answer:
    base, fork, upstream = site.lines
    gone = _telling(base) - _telling(upstream)
    if len(gone) < _FEWEST_LINES or 2 * len(gone) < len(_telling(base)):
        return ()
    # A copy that the file already had is not where upstream moved these lines.
    in_file, in_hunk = (Counter(map(bytes.strip, each)) for each in (site.file.lines.base, base))
    copied = sum(in_file[line] > in_hunk[line] for line in gone)
    offer = _follow(site.file.path, base, fork, site.file.context, 2 * copied < len(gone))
    return offer if isinstance(offer, Declined) else [replace(offer, text=site.hunk.upstream)]


def on_path(whole: PathSite) -> Answer:
    if whole.deleter != UPSTREAM or whole.conflict.kind != "modify/delete":
        return ()
    base, fork, _ = whole.contents.map(split_lines)
    offer = _follow(whole.conflict.path, base, fork, whole.context, within=False)
    return (
        offer
        if isinstance(offer, Declined)
        else [replace(offer, entries=whole.conflict.as_upstream)]
    )


def _telling(lines: list[bytes]) -> set[bytes]:
    return {bare for line in lines if len(bare := line.strip()) >= _TELLING_BYTES}


def _follow(
    path: str, base: list[bytes], fork: list[bytes], context: RuleContext, within: bool
) -> Offer | Declined:
    pieces = list(_pieces(base, fork, language_of(path) != "c"))
    probes = sorted({line for piece in pieces for line in _telling(piece.base)})
    files = context.history.destinations(path, probes) if probes else {}
    files = {name: data for name, data in files.items() if within or name != path}
    patches, doubts = [], []
    for piece in pieces:
        if (found := _carry(piece, files, context)) is None:
            doubts.append("Some of the fork's edits found no new place.")
        else:
            patches.append(found[0])
            doubts.append(found[1])
    if not patches:
        return Declined("The code that the fork edited was not found anywhere else.")
    places = ", ".join(
        dict.fromkeys(p.path if p.path != path else "its new place" for p in patches)
    )
    reason = f"Upstream moved this code. The fork's edit follows it to {places}."
    changing = tuple(patch for patch in patches if patch.old != patch.new)
    return Offer(b"", reason, max(doubts), lossless=not any(doubts), patches=changing)


def _pieces(base: list[bytes], fork: list[bytes], is_indented: bool) -> Iterator[_Piece]:
    """Edits that are close together, such as the two ends of a short guard, stay in one piece."""
    groups: list[Edit] = []
    for edit in edits(base, fork):
        if groups and edit.start - groups[-1].end <= 2 * _CONTEXT:
            edit = edit._replace(start=groups[-1].start, new_start=groups.pop().new_start)
        groups.append(edit)
    for start, end, new_start, new_end in groups:
        before, after = base[max(0, start - _CONTEXT) : start], base[end : end + _CONTEXT]
        old, new = base[start:end], fork[new_start:new_end]
        if _bare(old, is_indented) != _bare(new, is_indented):
            yield _Piece([*before, *old, *after], [*before, *new, *after])


def _bare(lines: list[bytes], is_indented: bool) -> list[bytes]:
    """Without the spacing at the ends of lines that means nothing. Within one, it may be text."""
    return [line.rstrip() if is_indented else line.strip() for line in lines if line.strip()]


def _carry(
    piece: _Piece, files: dict[str, bytes], context: RuleContext
) -> tuple[Patch, str] | None:
    wanted = _telling(piece.base)
    # Whole lines are cheap to count. Only the likeliest files are searched for rewrapped ones too.
    exact = Counter({name: len(wanted & lines_in(data)) for name, data in files.items()})
    likely = dict((+exact).most_common(_MOST_SEARCHED))
    counts = {
        name: sum(holds(files[name], line) for line in wanted) for name in files if name in likely
    }
    best = max(counts.values(), default=0)
    if best < min(_FEWEST_LINES, len(wanted)) or 2 * best < len(wanted) or best < 2:
        return None
    name, *rivals = (name for name, count in counts.items() if count == best)
    lines = split_lines(files[name])
    start, end = _place(piece.base, lines, wanted)
    sides = Sides(*(b"".join(each) for each in (*piece, lines[start:end])))
    draft = draft_of(ConflictedFile(name, sides, merge3(sides), context))
    doubts = [note.doubt for note in draft.notes]
    if UNSETTLED in doubts or occurrences(files[name], sides.upstream) != 1:
        return None
    if rivals:
        doubts.append(f"{rivals[0]} has the same code.")
    return Patch(name, sides.upstream, b"".join(draft.lines)), next(iter(doubts), "")


def _place(piece: list[bytes], lines: list[bytes], wanted: set[bytes]) -> tuple[int, int]:
    """The lines that match the piece best. Only a window is compared, or braces match far away."""
    bare = [line.strip() for line in lines]
    hits = [at for at, line in enumerate(bare) if line in wanted]
    size = len(piece)
    first = max(
        hits, key=lambda at: len(wanted.intersection(bare[at : at + size + _CONTEXT])), default=0
    )
    lead = next(at for at, line in enumerate(piece) if line.strip() == bare[first]) if hits else 0
    start = max(0, first - lead)
    blocks = matching_blocks(
        [line.strip() for line in piece], bare[start : start + size + _CONTEXT]
    )
    return (start + blocks[0][1], start + sum(blocks[-1][1:])) if blocks else (0, 0)


STRATEGY = Strategy("follow-move", on_hunk, on_path=on_path, points=3)
