"""The two sides changed different parts of the same lines."""

from collections import Counter
from itertools import pairwise

from ifu.merge import gates
from ifu.merge.context import OTHER, Answer, Offer, Site
from ifu.merge.diff import distance, edits, slack
from ifu.merge.order import swaps_names
from ifu.syntax.expressions import CLOSERS, OPENERS
from ifu.value import decode

_LOGICAL = {b"&&", b"||", b"?", b"and", b"or", b"if", b"not", b"!"}
_STRUCTURE = {b";", b"{", b"}"}


def on_hunk(site: Site) -> Answer:
    if (merged := site.by_tokens) is None:
        return "Both sides changed the same tokens."
    doubt = gates.first_doubt(
        site,
        merged.text,
        edits_touch,
        bracket_may_slide,
        long_edit,
        added_twice,
        one_expression,
        swaps_names,
        both_restructure,
        *gates.COMBINING,
    )
    reason = "The sides changed different tokens. Both edits are kept."
    return [Offer(merged.text, reason, doubt, lossless=True)]


def edits_touch(site: Site, text: bytes) -> str:
    assert site.by_tokens
    for one, other in pairwise(site.by_tokens.regions):
        if one.spans.base.stop == other.spans.base.start:
            return "The two edits touch, so they may be one expression."
    return ""


def bracket_may_slide(site: Site, text: bytes) -> str:
    """In `f(g(x))` a diff cannot tell which `)` is new, so the other edit may fall either side."""
    base = site.keys.base
    changes = {side: edits(base, getattr(site.keys, side)) for side in OTHER}
    for side, other in OTHER.items():
        own = getattr(site.keys, side)
        edges = {at for edit in changes[other] for at in (edit.start, edit.end)}
        for edit in changes[side]:
            piece = [*base[edit.start : edit.end], *own[edit.new_start : edit.new_end]]
            if sum((key in OPENERS) - (key in CLOSERS) for key in piece):
                highest = edit.start - slack(edit, base, own, -1, edit.start)
                if not edges.isdisjoint(range(highest, edit.start)):
                    return "The other edit may belong inside or outside a changed bracket."
    return ""


def long_edit(site: Site, text: bytes) -> str:
    if distance(site.keys.base, site.keys.fork) > 8:
        return "The fork changed more than a name or an argument."
    return ""


def added_twice(site: Site, text: bytes) -> str:
    base, fork, upstream = site.keys
    assert site.by_tokens
    for key in sorted((set(fork) & set(upstream)) - set(base)):
        most = max(fork.count(key), upstream.count(key))
        if key[:1].isalpha() and site.by_tokens.keys.count(key) > most:
            return f"Both sides added `{decode(key)}`, in different places."
    return ""


def one_expression(site: Site, text: bytes) -> str:
    """Two numbers may be one version, and two operators regroup each other."""
    base, *sides = map(Counter, site.keys)
    if all(any(key[:1].isdigit() for key in base - side) for side in sides):
        return "Both sides changed numbers here, which may belong together."
    if all(_LOGICAL & (side - base).keys() for side in sides):
        return "Both sides extended one condition."
    return ""


def both_restructure(site: Site, text: bytes) -> str:
    """All statements end alike, so a diff of tokens may put a new one inside a new block."""
    base, *sides = ([key for key in keys if key in _STRUCTURE] for keys in site.keys)
    if site.file.language == "c" and base not in sides and sides[0] != sides[1]:
        return "Both sides added or removed statements or blocks here."
    return ""
