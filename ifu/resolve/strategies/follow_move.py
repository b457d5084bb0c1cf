"""Carry the fork's edit to where upstream moved the code."""

from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from ifu.model.conflicts import Declined, Patch
from ifu.model.sides import UPSTREAM, Sides
from ifu.resolve.context import Answer, HunkSite, Offer, PathSite, RuleContext, Strategy
from ifu.resolve.methods.carry import CONTEXT, HOLE, Carried, Destination, ForkEdits
from ifu.syntax.source import Source
from ifu.text.moves import FEWEST_MOVED, telling
from ifu.text.words import squeezed_lines


def on_hunk(site: HunkSite) -> Answer:
    base = telling(squeezed_lines(site.hunk.base))
    gone = base.difference(squeezed_lines(site.hunk.upstream))
    if len(gone) < FEWEST_MOVED or 2 * len(gone) < len(base):
        return ()
    offer = _follow(site.file.path, site.hunk, site.file.context, site.file.sides.fork)
    return offer if isinstance(offer, Declined) else [replace(offer, text=site.hunk.upstream)]


def on_path(whole: PathSite) -> Answer:
    conflict = whole.conflict
    if whole.deleter != UPSTREAM or conflict.kind != "modify/delete":
        return ()
    offer = _follow(conflict.path, whole.contents, whole.context, whole.contents.fork)
    return offer if isinstance(offer, Declined) else [replace(offer, entries=conflict.as_upstream)]


def _follow(path: str, sides: Sides[bytes], context: RuleContext, own: bytes) -> Offer | Declined:
    """`own` is the fork's whole file."""
    base, fork = (Source.of(path, text.removesuffix(b"\n")) for text in (sides.base, sides.fork))
    edits = ForkEdits(path, base, fork)
    probes = sorted({key for edit in edits for key in edits.landmarks(edit)})
    found = context.history.destinations(path, probes) if probes else {}
    files = [Destination(name, data, own if name == path else b"") for name, data in found.items()]
    carried = [edits.carry(edit, files) for edit in edits]
    placed = [each for each in carried if each and each.lines is not None]
    if not placed:
        return Declined("The code that the fork edited was not found anywhere else.")
    doubt = max(each.doubt for each in placed)
    if not (is_whole := len(placed) == len(carried)):
        doubt = "Some of the fork's edits found no new place."
    names = dict.fromkeys(each.to.path for each in placed)
    places = ", ".join("its new place" if name == path else name for name in names)
    reason = f"Upstream moved this code. The fork's edit follows it to {places}."
    missing = [each for each in placed if each.is_missing]
    patches = (p for file in files for p in _patches(file, [c for c in missing if c.to is file]))
    return Offer(b"", reason, doubt, lossless=is_whole, patches=tuple(patches))


def _patches(file: Destination, carried: list[Carried]) -> Iterator[Patch]:
    """Edits that would share the lines around them are one patch."""
    groups: list[list[Carried]] = []
    for each in sorted(carried, key=lambda each: each.start):
        between = file.keys[groups[-1][-1].end : each.start] if groups else [HOLE]
        if HOLE in between or len(between) > 2 * CONTEXT:
            groups.append([])
        groups[-1].append(each)
    for group in groups:
        start, end, new = group[0].start, group[-1].end, file.edited(group)
        start -= len([*takewhile(HOLE.__ne__, file.keys[:start][::-1][:CONTEXT])])
        end += len([*takewhile(HOLE.__ne__, file.keys[end : end + CONTEXT])])
        texts = (file.lines[start:end], new[start : end + len(new) - len(file.lines)])
        yield Patch(file.path, *map(b"\n".join, texts))


STRATEGY = Strategy("follow-move", on_hunk, on_path=on_path, points=3)
