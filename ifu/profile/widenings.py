"""CUDA switches that the fork widens to ROCm: USE_CUDA becomes `USE_CUDA || USE_HIP`."""

import re
from collections import Counter, defaultdict

from ifu.config.guards import GuardSettings
from ifu.model.value import Value
from ifu.profile.conditions import GuardLanguage, conditions_in
from ifu.profile.difference import Difference
from ifu.profile.guards import is_hipified_switch, meaning_of
from ifu.syntax.conditions import evaluate

_FOR_CUDA = re.compile("(?i)(?<!no_)cu(?:da|blas)")


class Widening(Value, frozen=True):
    language: GuardLanguage
    narrow: str  # upstream's switch
    added: str  # the switch that the fork puts beside it
    times: int = 0
    left: int = 0  # conditions in the fork's files that keep ROCm out by `narrow`, with no HIP arm
    example: str = ""  # a path and a line
    written: str = ""  # `added` as that example tests it, such as `defined(USE_HIP)`

    @property
    def is_habit(self) -> bool:
        """The fork widens it more often than not, and one case makes no habit."""
        return not self.example or self.times > max(1, self.left)


def switch_pattern(switch: str) -> re.Pattern[str]:
    """The switch in a condition, with its `defined`, its call or its `${}`."""
    name = re.escape(switch)
    forms = rf"(?i:defined)(?:\s*\(\s*{name}\s*\)|\s+{name}\b)|\$\{{{name}\}}|{name}\b(?:\(\))?"
    return re.compile(rf"(?<![\w.])(?:{forms})")


def learn_widenings(difference: Difference, guards: GuardSettings) -> list[Widening]:
    added: defaultdict[tuple[GuardLanguage, str], Counter[str]] = defaultdict(Counter)
    left: Counter[tuple[GuardLanguage, str]] = Counter()
    examples: dict[tuple[GuardLanguage, str, str], tuple[str, str]] = {}
    for condition in conditions_in(difference):
        language, names = condition.language, guards.of(condition.language)
        for name in condition.switches:
            if not _FOR_CUDA.search(name) or is_hipified_switch(difference, language, name):
                continue
            key = language, name
            beside = [n for n in condition.beside(name) if meaning_of(n, names) == "hip"]
            if beside:
                added[key][beside[0]] += 1
                written = switch_pattern(beside[0]).search(condition.text)
                example = condition.place, written[0] if written else ""
                examples.setdefault((*key, beside[0]), example)
            elif evaluate(condition.text, language, {name: False}) is False:
                left[key] += not any(meaning_of(n, names) == "hip" for n in condition.rivals(name))
    return [
        Widening(*key, partner, times, left[key], *examples[*key, partner])
        for key, partners in sorted(added.items())
        for partner, times in partners.most_common(1)
    ]
