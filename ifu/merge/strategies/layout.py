"""One side changed only spacing, line breaks, quotes or trailing commas."""

import re

from ifu.merge import gates
from ifu.merge.context import Answer, Offer, Site
from ifu.merge.diff import distance, similarity

_BLOCK_SCALAR = re.compile(rb"(?m)[:-] +[|>][-+0-9]* *\r?$")


def on_hunk(site: Site) -> Answer:
    if _spacing_has_meaning(site):
        return "Blank lines and trailing spaces may have a meaning here."
    if site.keys.fork == site.keys.base:
        return [Offer(site.hunk.upstream, "The fork changed only the layout.", lossless=True)]
    if site.keys.upstream == site.keys.base:
        text = site.by_tokens.text if site.by_tokens else site.hunk.fork
        doubt = gates.first_doubt(
            site,
            text,
            gates.holds_guard,
            gates.parallel_work,
            _fork_rewrote,
        )
        return [Offer(text, "Upstream changed only the layout.", doubt, lossless=True)]
    return "Both sides changed more than the layout."


def _fork_rewrote(site: Site, text: bytes) -> str:
    base, fork, _ = site.keys
    if distance(base, fork) > 20 and similarity(base, fork) < 0.5:
        return "The fork rewrote or moved these lines, so git may have paired unrelated code."
    return ""


def _spacing_has_meaning(site: Site) -> bool:
    """In a YAML block scalar, and as a line break in Markdown."""
    if site.file.language == "yaml":
        return bool(_BLOCK_SCALAR.search(site.before + site.hunk.base))
    return site.file.path.endswith(".md") and len({arm.count(b"  \n") for arm in site.hunk}) > 1
