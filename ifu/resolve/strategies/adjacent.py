"""The two sides changed different lines, with no unchanged line between them."""

from ifu.model.conflicts import Declined
from ifu.model.sides import FORK, SIDE_NAMES
from ifu.model.value import decode
from ifu.resolve.context import Answer, HunkSite, Offer, Strategy
from ifu.resolve.gates import combining
from ifu.resolve.gates.order import adds_at_one_place
from ifu.text.diff import distance, edits, squeezed
from ifu.text.diff3 import clean_text, merge3


def on_hunk(site: HunkSite) -> Answer:
    text = clean_text(merge3(site.hunk, touching=False))
    # A last line with no line end would run into whatever the other side put after it.
    unended = [lines[-1] for lines in site.lines if lines and not lines[-1].endswith(b"\n")]
    if (
        text is None
        or not squeezed(site.lines.base)
        or any(line in text and not text.endswith(line) for line in unended)
    ):
        return Declined("Both sides changed the same lines, or added lines at the same place.")
    return [Offer(text, "The sides changed neighbouring lines. Both edits are kept.")]


def brings_new_name(site: HunkSite, text: bytes) -> str:
    """The fork's line may be the twin of one that upstream just replaced."""
    old, new = (combining.coined(site.code_names(t)) for t in (site.hunk.base, site.hunk.upstream))
    if site.added[FORK] and old - new:
        for name in sorted(new - site.file.names.fork):
            return f"Upstream's lines bring in `{decode(name)}`, which the fork's may need too."
    return ""


def adds_blank_line(site: HunkSite, text: bytes) -> str:
    """In a string or a block scalar a blank line is text, so its place and number matter."""
    for side in SIDE_NAMES:
        own, theirs = (edits(site.lines.base, site.lines[each]) for each in (side, side.other))
        grown = (e for e in theirs if e.new_end - e.new_start > e.end - e.start)
        edges = {at for edit in grown for at in (edit.start, edit.end)}
        for start, end, new_start, new_end in own:
            if start == end in edges and not squeezed(site.lines[side][new_start:new_end]):
                return "Both sides added lines at one place, and one side's are blank."
    return ""


def large_edit(site: HunkSite, text: bytes) -> str:
    base, fork, _ = site.lines.map(squeezed)
    if distance(base, fork) > 4:
        return "The fork changed more than a few lines here."
    return ""


STRATEGY = Strategy(
    "adjacent",
    on_hunk,
    gates=(brings_new_name, adds_at_one_place, adds_blank_line, large_edit, *combining.COMBINING),
    points=5,
    is_local=True,
    rewrites=True,
    combines=True,
    only_fits_text=True,
)
