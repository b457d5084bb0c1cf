"""One side changed only spacing, line breaks, quotes or trailing commas."""

from ifu.merge.context import Answer, Offer, Site


def on_hunk(site: Site) -> Answer:
    if site.keys.fork == site.keys.base:
        return [Offer(site.hunk.upstream, "The fork changed only the layout.", lossless=True)]
    if site.keys.upstream == site.keys.base:
        text = site.by_tokens.text if site.by_tokens else site.hunk.fork
        return [Offer(text, "Upstream changed only the layout.", lossless=True)]
    return "Both sides changed more than the layout."
