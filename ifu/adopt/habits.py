"""A fork's guard names and header wording, from the lines that mention them."""

import re
from collections import Counter
from collections.abc import Iterable

from ifu.syntax.languages import language_of
from ifu.value import Value

SEARCH_WORDS = ("rocm", "hip", "Advanced Micro Devices", "This file was modified")

# Only names that can mean nothing but "this is a ROCm build". USE_HIP_GRAPHS is a feature.
_PLATFORM = re.compile(
    r"(?i)_*(?:[a-z0-9]+_)?(?:(?:use|with|enable|is|on|for|build)_(?:rocm|hip)"
    r"(?:_(?:build|extension|platform|backend|pytorch))?|(?:rocm|hip)_(?:build|enabled|platform_amd))_*"
)
_NEGATED = re.compile(r"(?i)(^|_)(no|not|dont|skip|disabled?|fail|xfail|broken|flaky|only)_")
_CONDITION = {
    "c": re.compile(r"\s*#\s*(el)?if"),
    "python": re.compile(r"\s*(el)?if\b"),
    "cmake": re.compile(r"(?i)\s*(else)?if\s*\("),
}
_MARKER = re.compile(r"This file was modified[^*\r\n]*(?:AMD|ROCm)[\w .]*")
_HOLDER = re.compile(r"(?i)copyright.*?(Advanced Micro Devices(?:,? Inc\.?)?)")


class Habits(Value, frozen=True):
    guards: dict[str, Counter[str]]  # by language: how often each name is tested
    markers: Counter[str]
    holders: Counter[str]


def read_habits(lines: Iterable[tuple[str, str]]) -> Habits:
    """`lines` are pairs of a path and one of its lines."""
    habits = Habits({language: Counter() for language in _CONDITION}, Counter(), Counter())
    for path, line in lines:
        language = language_of(path) or ""
        if language in _CONDITION and _CONDITION[language].match(line):
            names = filter(_PLATFORM.fullmatch, re.findall(r"\w+", line))
            habits.guards[language].update(name for name in names if not _NEGATED.search(name))
        elif marker := _MARKER.search(line):
            habits.markers[marker[0].strip()] += 1
        elif holder := _HOLDER.search(line):
            habits.holders[holder[1]] += 1
    return habits
