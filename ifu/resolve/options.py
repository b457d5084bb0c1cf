"""Ask a rule's strategies about one conflict, and turn their offers into a decision."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ifu.config.rules import Rule
from ifu.model.conflicts import Candidate, Decision, Declined, State
from ifu.model.sides import Sides
from ifu.resolve.context import Answer, Offer
from ifu.resolve.loss import dropped_lines, loses_edit_to_deletion

_EXPERTS, _GENERAL = ("keep-guards", "union"), ("adjacent", "tokens")
SIDE_TAKERS = ("take-fork", "take-upstream")


class Option(NamedTuple):
    strategy: str
    offer: Offer
    is_sure: bool  # the rule applies it unseen


def strategies_of(rule: Rule) -> list[str]:
    """In order."""
    return list(dict.fromkeys((*_tried(rule.use), *_tried(rule.propose))))


def _tried(names: tuple[str, ...]) -> tuple[str, ...]:
    """Nothing after `manual` in its list ever is."""
    return names[: (*names, "manual").index("manual")]


class Inquiry:
    """Each strategy is asked once, and only when its answer is needed."""

    def __init__(self, rule: Rule, ask: Callable[[str], Answer]) -> None:
        self.rule, self._ask = rule, ask
        self._use = _tried(rule.use)
        self._options: dict[str, list[Option]] = {}
        self.declined: dict[str, str] = {}

    def _of(self, name: str) -> list[Option]:
        if name not in self._options:
            answer = self._ask(name)
            if isinstance(answer, str):
                self.declined[name], answer = answer, ()
            may_apply = name in self._use and not (name in _GENERAL and self._expert_doubts())
            self._options[name] = [Option(name, o, may_apply and not o.doubt) for o in answer]
        return self._options[name]

    def _expert_doubts(self) -> bool:
        """A strategy that only fits text together may not overrule one that knows the code."""
        asked = (option for name in _EXPERTS for option in self._options.get(name, ()))
        return any(option.offer.doubt for option in asked)

    def sure(self) -> Iterable[Option]:
        return (option for name in self._use for option in self._of(name) if option.is_sure)

    def everything(self) -> list[Option]:
        names = dict.fromkeys([*strategies_of(self.rule), *SIDE_TAKERS])
        return [option for name in names for option in self._of(name)]

    def failed(self, option: Option, fault: str) -> None:
        self.declined.setdefault(option.strategy, f"Its result failed verification. {fault}")

    def decision(self, candidates: Sequence[Candidate], state: State, is_usable: bool) -> Decision:
        """An open decision names a strategy only if its first candidate is a usable guess."""
        offered = {candidate.strategy for candidate in candidates}
        declined = [Declined(*pair) for pair in self.declined.items() if pair[0] not in offered]
        named = strategies_of(self.rule)
        if is_usable and candidates[0].strategy in named:
            strategy, reason = candidates[0].strategy, candidates[0].reason
            reason = (
                "No answer has clear evidence. The first candidate is a guess."
                if state == "open"
                else reason
            )
        else:
            state, strategy = "open", "manual"
            reason = "No strategy settles it." if named else "The rule leaves it to a person."
        origin = self.rule.origin
        return Decision(state, strategy, reason, origin, tuple(candidates), tuple(declined))


def candidate(option: Option, sides: Sides[bytes], remark: str = "") -> Candidate:
    offer = option.offer
    reason = " ".join(filter(None, (offer.reason, offer.doubt, remark)))
    kept = b"".join([offer.text, b"\n", *(patch.new for patch in offer.patches)])
    dropped = () if offer.lossless else dropped_lines(sides, kept)
    text = offer.text if offer.entries is None else b""
    must_ask = offer.must_ask or loses_edit_to_deletion(sides, dropped)
    return Candidate(option.strategy, reason, text, offer.entries, offer.patches, dropped, must_ask)
