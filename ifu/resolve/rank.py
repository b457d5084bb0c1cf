"""Put a hunk's offers in order, by points for the strategy and for the evidence."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ifu.model.conflicts import Conflict, Decision
from ifu.model.sides import FORK, UPSTREAM, side_of
from ifu.model.value import decode
from ifu.resolve.context import HunkSite, Offer
from ifu.resolve.gates.combining import coined
from ifu.resolve.gates.order import doubles_line
from ifu.resolve.inquiry import Option
from ifu.resolve.signs import SIGNS, HunkFacts, Shape
from ifu.syntax.source import code_only
from ifu.text.words import names_in

_SHAPE_POINTS: dict[Shape, int] = {FORK: -3, UPSTREAM: 3, "mix": 0, "both": -6}
_FLAW = -3
_DROPS_WHAT_IS_USED = -50
# The fork's own rule is better evidence than any of ifu's.
_ASKED_FOR = 100
# Shared out among the other hunks of a file: for those that people answered, and for ifu's guesses.
_LIKE_THEIR_ANSWERS = 25
_LIKE_THEIR_GUESSES = 4


_DEFINITION = re.compile(
    rb"(?m)^(?:[ \t]*(?:async def|def|class|struct|#[ \t]*define)[ \t]+"
    rb"|\w[\w:<>*& ]*[ *&](?=\w+\())(\w+)"
)


class Ranked(NamedTuple):
    option: Option
    shape: Shape
    points: int
    evidence: str
    is_backed: bool  # it is more than a guess


def rank(site: HunkSite, options: list[Option]) -> list[Ranked]:
    """A hunk's offers, best first and each answer once. Ties keep the rule's order."""
    groups: dict[object, list[Option]] = {}
    for option in options:
        groups.setdefault((option.offer.text, option.offer.patches), []).append(option)
    facts = HunkFacts(site)
    holding = [sign for sign in SIGNS if sign.holds(facts)]
    named = site.file.context.named
    # A rule that lists both sides leaves the choice between them to the evidence.
    is_selective = sum(bool(each.takes) for each in named) < 2
    scored = []
    for group in groups.values():
        first, shape = group[0], _shape_of(site, group[0])
        signs = [sign for sign in holding if sign.shape == shape]
        points = _SHAPE_POINTS[shape] + sum(sign.points for sign in signs)
        points += sum(strategy.points for strategy in {o.strategy for o in group})
        points += max(option.offer.points for option in group)
        penalty, flaw = _flaw(site, first.offer)
        points += penalty
        if first.strategy in named and is_selective:
            points += _ASKED_FOR
        evidence = flaw or next((sign.says for sign in signs if sign.points > 0), "")
        is_backed = (
            is_selective or not first.strategy.is_blunt or any(sign.suffices for sign in signs)
        )
        scored.append(Ranked(first, shape, points, evidence, is_backed))
    return sorted(scored, key=lambda each: -each.points)


def in_step(ranked: list[Ranked], firsts: Counter[Shape]) -> list[Ranked]:
    """A file is mostly settled one way. `firsts` counts its open hunks by their first offer."""
    others = firsts - Counter(each.shape for each in ranked[:1])

    def points(each: Ranked) -> int:
        return each.points + round(_LIKE_THEIR_GUESSES * others[each.shape] / (others.total() + 1))

    raised = (each._replace(points=points(each)) for each in ranked)
    return sorted(raised, key=lambda each: -each.points)


def _flaw(site: HunkSite, offer: Offer) -> tuple[int, str]:
    lost, names = _lost_definitions(site, offer), site.file.names
    if used := lost & site.file.clean_names:
        return _DROPS_WHAT_IS_USED, f"It drops `{decode(min(used))}`, which is still used."
    if lost:
        return _FLAW, f"It drops `{decode(min(lost))}`."
    old = coined(site.code_names(offer.text) & names.base)
    for side in (UPSTREAM, FORK):
        if gone := old - names[side]:
            whose = side.subject.lower()
            return _FLAW, f"It uses `{decode(min(gone))}`, which {whose}'s file no longer has."
    if doubled := doubles_line(site, offer.text):
        return _FLAW, "" if doubled == offer.doubt else doubled
    return 0, ""


def _lost_definitions(site: HunkSite, offer: Offer) -> set[bytes]:
    """What the fork defines here, upstream's file knows nothing of, and the offer leaves out."""
    if site.file.language not in ("c", "python"):
        return set()
    defined = set(_DEFINITION.findall(code_only(site.hunk.fork, site.file.language)))
    return defined - names_in(offer.written) - site.file.names.base - site.file.names.upstream


def _shape_of(site: HunkSite, option: Option) -> Shape:
    side = side_of(site.hunk, option.offer.text)
    return side or ("both" if option.strategy.is_blunt else "mix")


def reranked(conflict: Conflict, taken: Sequence[str]) -> Decision:
    """`taken` are the sides or strategies that people chose for the file's other hunks."""
    decision, hunk = conflict.decision, conflict.hunk
    if not (taken and hunk and decision.strategy != "manual"):
        return decision

    def points(number: int) -> float:
        each = decision.candidates[number]
        alike = sum(choice in (each.strategy, side_of(hunk, each.text)) for choice in taken)
        return each.points + _LIKE_THEIR_ANSWERS * alike / (len(taken) + 1)

    safe = (n for n, each in enumerate(decision.candidates) if not (n and each.must_ask))
    # Verification may have put a candidate first that has fewer points than another.
    rivals = (n for n in safe if not n or points(n) > decision.candidates[n].points)
    return decision.preferring(max(rivals, key=points), "Other hunks here were answered this way.")
