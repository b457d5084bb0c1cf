"""One side changed only spacing, line breaks, quotes or trailing commas."""

from ifu.model.conflicts import Declined
from ifu.model.sides import FORK, UPSTREAM, SideName
from ifu.resolve.context import Answer, HunkSite, Offer, Strategy
from ifu.resolve.gates.combining import first_doubt, holds_guard, parallel_work
from ifu.resolve.gates.spacing import keeps_meaning, spacing_doubt
from ifu.text.diff import distance, similarity


def on_hunk(site: HunkSite) -> Answer:
    if site.keys.fork == site.keys.base:
        offer = Offer(site.hunk.upstream, "The fork changed only the layout.", lossless=True)
        return Declined(doubt) if (doubt := spacing_doubt(site, FORK)) else [offer]
    if site.keys.upstream == site.keys.base:
        if doubt := spacing_doubt(site, UPSTREAM):
            return Declined(doubt)
        fits = keeps_meaning(site, FORK, _respaced)
        text = _respaced(site, FORK) if fits else site.hunk.fork
        doubt = first_doubt(site, text, holds_guard, parallel_work, _fork_rewrote)
        return [Offer(text, "Upstream changed only the layout.", doubt, lossless=True)]
    return Declined("Both sides changed more than the layout.")


def _fork_rewrote(site: HunkSite, text: bytes) -> str:
    base, fork, _ = site.keys
    if distance(base, fork) > 20 and similarity(base, fork) < 0.5:
        return "The fork rewrote or moved these lines, so git may have paired unrelated code."
    return ""


def _respaced(site: HunkSite, side: SideName) -> bytes:
    """The fork's text in upstream's layout, where upstream changed nothing else."""
    merged = site.by_tokens if site.keys.upstream == site.keys.base else None
    return merged.text if merged else site.hunk.fork


STRATEGY = Strategy("layout", on_hunk, is_local=True, rewrites=True)
