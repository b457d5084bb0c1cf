"""A fork's guard names, from the lines that mention them."""

import re
from collections import Counter
from collections.abc import Iterable

from ifu.syntax.languages import language_of

SEARCH_WORDS = ("rocm", "hip")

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


def read_guards(lines: Iterable[tuple[str, str]]) -> dict[str, Counter[str]]:
    """By language, how often each name is tested. `lines` pair a path with one of its lines."""
    guards: dict[str, Counter[str]] = {language: Counter() for language in _CONDITION}
    for path, line in lines:
        language = language_of(path) or ""
        if language in _CONDITION and _CONDITION[language].match(line):
            names = filter(_PLATFORM.fullmatch, re.findall(r"\w+", line))
            guards[language].update(name for name in names if not _NEGATED.search(name))
    return guards
