"""The two sides changed different parts of the same lines."""

import re
from collections import Counter
from itertools import pairwise

from ifu.model.conflicts import Declined
from ifu.model.sides import SIDE_NAMES
from ifu.model.value import decode
from ifu.resolve.context import Answer, HunkSite, Offer, Strategy
from ifu.resolve.gates import combining
from ifu.resolve.gates.order import swaps_names
from ifu.resolve.gates.spacing import loses_spacing
from ifu.syntax.expressions import depth_change
from ifu.text.diff import distance, edits, slack

_LOGICAL = {b"&&", b"||", b"?", b"and", b"or", b"if", b"not", b"!"}
_NUMERIC = re.compile(rb"\.?\d|\w*\d[-.]|[0-9a-f]{7,}\Z")  # a number, version or hash
_STRUCTURE = {b";", b"{", b"}"}


def on_hunk(site: HunkSite) -> Answer:
    if (merged := site.by_tokens) is None:
        return Declined("Both sides changed the same tokens.")
    reason = "The sides changed different tokens. Both edits are kept."
    return [Offer(merged.text, reason, lossless=True)]


def edits_touch(site: HunkSite, text: bytes) -> str:
    assert site.by_tokens
    for one, other in pairwise(site.by_tokens.regions):
        if one.spans.base.stop == other.spans.base.start:
            return "The two edits touch, so they may be one expression."
    return ""


def edits_may_touch(site: HunkSite, text: bytes) -> str:
    """A diff cannot tell which `)` of `f(g(x))` is new, nor which of two commas."""
    base = site.keys.base
    changes = {side: edits(base, site.keys[side]) for side in SIDE_NAMES}
    for side in SIDE_NAMES:
        own, theirs = site.keys[side], site.keys[side.other]
        edges = {at for edit in changes[side.other] for at in (edit.start, edit.end)}
        entries = {e.end for e in changes[side.other] if b"," in theirs[e.new]}
        for edit in changes[side]:
            new = own[edit.new]
            reach = range(edit.start - slack(edit, base, own, -1, edit.start), edit.start)
            if depth_change([*base[edit.old], *new]) and not edges.isdisjoint(reach):
                return "The other edit may belong inside or outside a changed bracket."
            if b"," in new and not entries.isdisjoint(reach):
                return "Both sides added entries at one place, and their order may matter."
    return ""


def long_edit(site: HunkSite, text: bytes) -> str:
    if distance(site.keys.base, site.keys.fork) > 8:
        return "The fork changed more than a name or an argument."
    return ""


def added_twice(site: HunkSite, text: bytes) -> str:
    base, fork, upstream = site.keys
    assert site.by_tokens
    for key in sorted((set(fork) & set(upstream)) - set(base)):
        most = max(fork.count(key), upstream.count(key))
        if key[:1].isalpha() and site.by_tokens.keys.count(key) > most:
            return f"Both sides added `{decode(key)}`, in different places."
    return ""


def one_expression(site: HunkSite, text: bytes) -> str:
    """Two numbers may be one version, and two operators regroup each other."""
    base, *sides = map(Counter, site.keys)
    if all(any(_NUMERIC.match(key) for key in base - side) for side in sides):
        return "Both sides changed numbers here, which may belong together."
    if all(_LOGICAL & (side - base).keys() for side in sides):
        return "Both sides extended one condition."
    return ""


def both_restructure(site: HunkSite, text: bytes) -> str:
    """All statements end alike, so a diff of tokens may put a new one inside a new block."""
    base, *sides = ([key for key in keys if key in _STRUCTURE] for keys in site.keys)
    if site.file.language == "c" and base not in sides and sides[0] != sides[1]:
        return "Both sides added or removed statements or blocks here."
    return ""


STRATEGY = Strategy(
    "tokens",
    on_hunk,
    gates=(
        edits_touch,
        edits_may_touch,
        long_edit,
        added_twice,
        one_expression,
        swaps_names,
        both_restructure,
        *combining.COMBINING,
        loses_spacing,
    ),
    is_local=True,
    rewrites=True,
    combines=True,
    only_fits_text=True,
)
