"""Settle the hunks that remain when a strategy merges other versions than git did."""

from ifu.resolve.context import Offer, Site
from ifu.resolve.spacing import minding_spacing
from ifu.resolve.strategies import (
    adjacent,
    adopt_upstream,
    header,
    layout,
    same_change,
    tokens,
    union,
)

NARROW = {
    "header": header.on_hunk,
    "same-change": minding_spacing(same_change.on_hunk),
    "layout": layout.on_hunk,
    "union": union.on_hunk,
    "adjacent": adjacent.on_hunk,
    "tokens": minding_spacing(tokens.on_hunk),
    "adopt-upstream": minding_spacing(adopt_upstream.on_hunk),
}


def settle_leftover(site: Site) -> Offer | None:
    """It is free of doubt only if the rule would have applied it to a hunk of git's."""
    rule = site.file.setting.rule
    fallback = None
    for name, strategy in NARROW.items():
        answer = strategy(site)
        for offer in () if isinstance(answer, str) else answer:
            if name in rule.use and not offer.doubt:
                return offer
            doubt = offer.doubt or f"It needs `{name}`, which the rule does not apply."
            fallback = fallback or Offer(offer.text, offer.reason, doubt, offer.lossless)
    return fallback
