"""Decide a conflict that has no markers."""

from msgspec.structs import replace

from ifu.model.conflicts import Candidate, Decision
from ifu.model.sides import SIDE_NAMES
from ifu.resolve.context import Whole
from ifu.resolve.options import SIDE_TAKERS, Inquiry, Option, candidate
from ifu.resolve.strategies.newest_pin import backwards
from ifu.resolve.strategies.registry import ON_PATH


def settle_path(whole: Whole) -> Decision:
    inquiry = Inquiry(
        whole.setting.rule, lambda name: ON_PATH[name](whole) if name in ON_PATH else ()
    )
    sure = next(iter(inquiry.sure()), None)
    options: list[Option] = [sure] if sure else []
    for option in () if sure else inquiry.everything():
        if all(_effect(option) != _effect(other) for other in options):
            options.append(option)
    candidates = [_candidate(whole, option) for option in options]
    # Nothing in a pin, a binary or a link speaks for one side.
    rule_picks_a_side = len(set(SIDE_TAKERS) & set(whole.setting.rule.propose)) == 1
    backed = bool(options) and (options[0].strategy not in SIDE_TAKERS or rule_picks_a_side)
    decision = inquiry.decision(
        candidates, "applied" if sure else "proposed", is_usable=backed or bool(sure)
    )
    return replace(decision, reason=whole.conflict.cause) if decision.state == "open" else decision


def _candidate(whole: Whole, option: Option) -> Candidate:
    found, offer = candidate(option, whole.contents, _warning(whole, option)), option.offer
    # A binary, a mode or a new name is an edit too, though no line shows it.
    deletes = whole.deleter == "upstream" and offer.entries == whole.conflict.as_upstream
    return replace(found, must_ask=True) if deletes and not offer.patches else found


def _effect(option: Option) -> object:
    return option.offer.entries, option.offer.patches


def _warning(whole: Whole, option: Option) -> str:
    side = next((side for side in SIDE_NAMES if option.strategy == f"take-{side}"), None)
    return backwards(whole, side) if side else ""
