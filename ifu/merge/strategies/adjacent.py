"""The two sides changed different lines, with no unchanged line between them."""

from ifu.merge import gates
from ifu.merge.context import Answer, Offer, Site
from ifu.merge.diff3 import clean_text, merge3


def on_hunk(site: Site) -> Answer:
    text = clean_text(merge3(site.hunk, touching=False))
    if text is None or not all(
        arm.endswith(b"\n") or arm not in text[:-1] for arm in site.hunk if arm
    ):
        return "Both sides changed the same lines, or added lines at the same place."
    doubt = gates.first_doubt(site, text, *gates.COMBINING)
    return [Offer(text, "The sides changed neighbouring lines. Both edits are kept.", doubt)]
