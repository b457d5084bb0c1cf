"""Ask a rule's strategies about one conflict, and turn their offers into a decision."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from ifu.model.conflicts import Candidate, Decision, Declined, State
from ifu.model.sides import SideName, Sides
from ifu.resolve.context import Answer, HunkSite, Offer, RuleContext, Strategy
from ifu.resolve.gates.combining import first_doubt
from ifu.resolve.loss import checked_for_loss, dropped_lines, loses_edit_to_deletion

_NEEDS_OTHERS = "It fits only with certain answers to the other hunks of this file."
_GUESS = "No answer has clear evidence. The first candidate is a guess."


class Option(NamedTuple):
    strategy: Strategy
    offer: Offer
    is_sure: bool  # the rule applies it unseen


class Inquiry:
    """The strategies' offers for one conflict. Each is asked once, and only when it is needed."""

    def __init__(self, context: RuleContext, ask: Callable[[Strategy], Answer]) -> None:
        self._context, self._ask, self._used = context, ask, context.used
        self._options: dict[str, list[Option]] = {}
        self._declined: dict[str, str] = {}
        self._expert_doubts = False

    def options_of(self, strategy: Strategy) -> list[Option]:
        if (name := strategy.name) not in self._options:
            offers = self._ask(strategy)
            if isinstance(offers, Declined):
                self._declined[name], offers = offers.reason, ()
            self._expert_doubts |= strategy.knows_code and any(each.doubt for each in offers)
            is_overruled = strategy.only_fits_text and self._expert_doubts
            may_apply = strategy in self._used and not is_overruled
            self._options[name] = [Option(strategy, o, may_apply and not o.doubt) for o in offers]
        return self._options[name]

    def sure(self) -> Iterator[Option]:
        return (o for strategy in self._used for o in self.options_of(strategy) if o.is_sure)

    def everything(self) -> list[Option]:
        takers = (each for each in self._context.strategies.values() if each.takes)
        asked = dict.fromkeys([*self._context.named, *takers])
        return [option for strategy in asked for option in self.options_of(strategy)]

    def failed(self, option: Option, fault: str) -> None:
        self._declined.setdefault(option.strategy.name, f"Its result failed verification. {fault}")

    def left_out(self, side: SideName, offer: Offer, sides: Sides[bytes]) -> Candidate:
        """A side that no strategy stands for, but that a person may take."""
        taker = next(each for each in self._context.strategies.values() if each.takes is side)
        doubt = _NEEDS_OTHERS if self.options_of(taker) else self._declined[taker.name]
        offer = replace(offer, reason=f"{side.subject}'s side.", doubt=doubt, must_ask=True)
        return candidate(Option(taker, offer, is_sure=False), sides)

    def decision(self, candidates: Sequence[Candidate], state: State, is_usable: bool) -> Decision:
        """An open decision names a strategy only if its first candidate is a usable guess."""
        offered = {candidate.strategy for candidate in candidates}
        declined = [Declined(why, by) for by, why in self._declined.items() if by not in offered]
        named = {each.name for each in self._context.named}
        if is_usable and candidates[0].strategy in named:
            strategy = candidates[0].strategy
            reason = _GUESS if state == "open" else candidates[0].reason
        else:
            state, strategy = "open", "manual"
            reason = "No strategy settles it." if named else "The rule leaves it to a person."
        origin = self._context.rule.origin
        return Decision(state, strategy, reason, origin, tuple(candidates), tuple(declined))


def ask_about_hunk(site: HunkSite, strategy: Strategy, drafted: Answer = ()) -> Answer:
    """The strategy's offers, through its gates. `drafted` is its part of a whole file's result."""
    answer = strategy.on_hunk(site) if strategy.on_hunk else drafted
    if isinstance(answer, Declined):
        return answer
    offers = []
    for offer in answer:
        text, doubt = offer.text, offer.doubt or first_doubt(site, offer.text, *strategy.gates)
        if strategy.rewrites and (end := site.file.new_line_end):
            text = re.sub(rb"\r?\n", end, text)
        offers.append(checked_for_loss(site.hunk, replace(offer, text=text, doubt=doubt)))
    return offers


def settle_leftover(site: HunkSite) -> Offer | None:
    """Settle a hunk that remains when a strategy merges other versions than git did.

    The offer is free of doubt only if the rule would have applied it to a hunk of git's.
    """
    context, fallback = site.file.context, None
    inquiry = Inquiry(context, partial(ask_about_hunk, site))
    for strategy in (each for each in context.strategies.values() if each.is_local):
        for _, offer, is_sure in inquiry.options_of(strategy):
            if is_sure:
                return offer
            doubt = offer.doubt or f"It needs `{strategy.name}`, which the rule does not apply."
            fallback = fallback or replace(offer, doubt=doubt)
    return fallback


def candidate(option: Option, sides: Sides[bytes], remark: str = "") -> Candidate:
    offer = option.offer
    reason = " ".join(filter(None, (offer.reason, offer.doubt, remark)))
    dropped = () if offer.lossless else dropped_lines(offer.merged_from or sides, offer.written)
    text = offer.text if offer.entries is None else b""
    must_ask = offer.must_ask or loses_edit_to_deletion(sides, dropped)
    return Candidate(
        option.strategy.name, reason, text, offer.entries, offer.patches, dropped, must_ask
    )


def _quoted(line: str) -> str:
    return f"`{line}`" if len(line) <= 60 else f"`{line[:60]}...`"


def told_apart(candidates: list[Candidate]) -> list[Candidate]:
    """A strategy's later candidates say where they part from its first."""
    first: dict[str, int] = {}
    told = []
    for number, each in enumerate(candidates):
        earlier = first.setdefault(each.strategy, number)
        pairs = zip_longest(*(_shown_lines(c.text) for c in (candidates[earlier], each)))
        if parting := next((pair for pair in pairs if pair[0] != pair[1]), None):
            old, new = (_quoted(line.strip()) if line else "nothing more" for line in parting)
            difference = f"it has {new}" if old != new else "the spacing or the line's end differs"
            remark = f"Where candidate {earlier + 1} has {old}, {difference}."
            each = replace(each, reason=f"{each.reason} {remark}")
        told.append(each)
    return told


def _shown_lines(text: bytes) -> list[str]:
    return [line for line in text.decode(errors="replace").splitlines() if line.strip()]
