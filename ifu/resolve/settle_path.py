"""Decide a conflict that has no markers."""

from msgspec.structs import replace

from ifu.model.conflicts import Candidate, Decision
from ifu.model.sides import SIDE_NAMES, UPSTREAM
from ifu.resolve.context import PathSite
from ifu.resolve.inquiry import Inquiry, Option, candidate
from ifu.resolve.strategies.newest_pin import backwards


def settle_path(whole: PathSite) -> Decision:
    context = whole.context
    inquiry = Inquiry(context, lambda strategy: strategy.on_path(whole) if strategy.on_path else ())
    if sure := next(inquiry.sure(), None):
        return inquiry.decision([_candidate(whole, sure)], "applied", is_usable=True)
    options: list[Option] = []
    for option in inquiry.everything():
        if all(_effect(option) != _effect(other) for other in options):
            options.append(option)
    # Nothing in a pin, a binary or a link speaks for one side.
    rule_picks_a_side = sum(bool(s.takes) for s in context.named if s not in context.used) == 1
    is_backed = bool(options) and (not options[0].strategy.takes or rule_picks_a_side)
    candidates = [_candidate(whole, option) for option in options]
    for side in SIDE_NAMES:
        if all(each.entries != whole.conflict.taking(side) for each in candidates):
            candidates.append(inquiry.left_out(side, whole.take(side, ""), whole.contents))
    decision = inquiry.decision(candidates, "proposed", is_backed)
    return replace(decision, reason=whole.conflict.cause) if decision.state == "open" else decision


def _candidate(whole: PathSite, option: Option) -> Candidate:
    side, offer = option.strategy.takes, option.offer
    found = candidate(option, whole.contents, backwards(whole, side) if side else "")
    # A binary, a mode or a new name is an edit too, though no line shows it.
    deletes = whole.deleter == UPSTREAM and offer.entries == whole.conflict.as_upstream
    return replace(found, must_ask=True) if deletes and not offer.patches else found


def _effect(option: Option) -> object:
    return option.offer.entries, option.offer.patches
