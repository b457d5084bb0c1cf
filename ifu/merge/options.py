"""Ask a rule's strategies about one conflict, and turn their offers into a decision."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ifu.config.rules import Rule
from ifu.merge.context import TITLE, Answer, Offer
from ifu.merge.diff import added_lines
from ifu.merge.model import Candidate, Decision, Declined, Dropped, State
from ifu.merge.sides import SIDE_NAMES, Sides, is_binary
from ifu.syntax.source import split_lines
from ifu.value import decode

_WORD = re.compile(rb"\w+")
_EXPERTS, _GENERAL = ("keep-guards", "union"), ("adjacent", "tokens")
SIDE_TAKERS = ("take-fork", "take-upstream")


class Option(NamedTuple):
    strategy: str
    offer: Offer
    is_sure: bool  # the rule applies it unseen


def strategies_of(rule: Rule) -> list[str]:
    """In order. Nothing after `manual` in its list is ever tried."""
    lists = (names[: (*names, "manual").index("manual")] for names in (rule.use, rule.propose))
    return list(dict.fromkeys(name for names in lists for name in names))


class Inquiry:
    """Each strategy is asked once, and only when its answer is needed."""

    def __init__(self, rule: Rule, ask: Callable[[str], Answer]) -> None:
        self.rule, self._ask = rule, ask
        self._use = rule.use[: (*rule.use, "manual").index("manual")]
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
    return Candidate(option.strategy, reason, text, offer.entries, offer.patches, dropped)


def checked_for_loss(sides: Sides[bytes], offer: Offer) -> Offer:
    """No strategy is taken at its word that it lost nothing. Every added word must be there."""
    if not offer.lossless:
        return offer
    base, *others = (Counter(_WORD.findall(text)) for text in sides)
    kept = Counter(_WORD.findall(b" ".join([offer.text, *(p.new for p in offer.patches)])))
    for side, words in zip(SIDE_NAMES, others, strict=True):
        for word in words - base - kept:
            doubt = f"It lacks `{decode(word)}`, which {TITLE[side].lower()} added here."
            return replace(offer, lossless=False, doubt=offer.doubt or doubt)
    return offer


def dropped_lines(sides: Sides[bytes], result: bytes) -> tuple[Dropped, ...]:
    """The lines that a side added and the result lacks. A second copy of a line counts too."""
    if any(map(is_binary, sides)):
        return ()
    found = []
    for side in SIDE_NAMES:
        spare = _counts(result)
        lost = []
        for line in added_lines(sides.base, getattr(sides, side)):
            bare = line.strip()
            spare[bare] -= 1
            if bare and spare[bare] < 0:
                lost.append(line)
        if lost:
            found.append(Dropped(side, tuple(lost)))
    return tuple(found)


def _counts(text: bytes) -> Counter[bytes]:
    return Counter(line.strip() for line in split_lines(text))
