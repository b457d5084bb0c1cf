"""The rules that a fork's past merges support."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ifu.config.rules import Rule, rule_for
from ifu.merge.replay.score import ReplayedConflict
from ifu.model.value import Value

FEWEST_CONFLICTS = 3
FEWEST_MERGES = 2
_BLUNT = ("keep-deleted", "take-fork", "take-upstream", "keep-both")


class Suggestion(Value, frozen=True):
    pattern: str
    strategy: str
    use: tuple[str, ...]
    propose: tuple[str, ...]
    matched: int
    conflicts: int  # that today's rules leave for people under the pattern
    merges: tuple[str, ...]


def suggest(
    outcomes: Sequence[ReplayedConflict], rules: Sequence[Rule], agreement: float
) -> list[Suggestion]:
    """In the order to paste them. Each is judged only on conflicts that none before it takes."""
    left = [o for o in outcomes if o.verdict == "left" and not rule_for(rules, o.path).run]
    found: list[Suggestion] = []
    while best := max(_supported(left, rules, agreement), key=_merit, default=None):
        found.append(best)
        left = [each for each in left if best.pattern not in _patterns(each.path)]
    return found


def _merit(suggestion: Suggestion) -> tuple[int, int]:
    """A wrong answer costs more than a right one saves. Of equals, the narrower pattern wins."""
    wrong = suggestion.conflicts - suggestion.matched
    return suggestion.matched - 3 * wrong, len(suggestion.pattern)


def _patterns(path: str) -> list[str]:
    parts = [re.sub(r"[\\*?\[\]]| $", r"\\\g<0>", part) for part in path.split("/")]
    folders = ["/" + "/".join(parts[:depth]) + "/" for depth in range(1, len(parts))]
    return ["/" + "/".join(parts), *folders]


def _supported(
    left: list[ReplayedConflict], rules: Sequence[Rule], agreement: float
) -> Iterator[Suggestion]:
    under: dict[str, list[ReplayedConflict]] = defaultdict(list)
    for outcome in left:
        # A line break cannot stand in a pattern.
        for pattern in _patterns(outcome.path) if outcome.path.isprintable() else ():
            under[pattern].append(outcome)
    for pattern, outcomes in under.items():
        today = {rule_for(rules, path) for path in {each.path for each in outcomes}}
        for strategy in _BLUNT if len(today) == 1 else ():
            matched = [each for each in outcomes if strategy in each.matching]
            merges = tuple(dict.fromkeys(each.merge for each in matched))
            enough = len(matched) >= FEWEST_CONFLICTS and len(merges) >= FEWEST_MERGES
            if enough and len(matched) >= agreement * len(outcomes):
                rule = next(iter(today))
                use = (*(name for name in rule.use if name not in ("manual", strategy)), strategy)
                propose = tuple(name for name in rule.propose if name != strategy)
                yield Suggestion(
                    pattern, strategy, use, propose, len(matched), len(outcomes), merges
                )
