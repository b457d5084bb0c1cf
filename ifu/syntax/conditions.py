"""What a condition comes to on one platform: true, false, or None when that depends on more."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence

from ifu.syntax.languages import Language

Truth = bool | None
# What each name is on one platform. A false name is an undefined macro, so it is also 0.
Facts = Mapping[str, bool]

# `is_cuda()` asks for the platform. A tensor's `is_cuda` is true on ROCm too.
ONLY_AS_A_CALL = "is_cuda"

_MOST_TOKENS = 400
_TOKEN = re.compile(r"[\w.]+|&&|\|\||[<>=!]=|[^\s\\]")
_OPERATORS = {"c": ("||", "&&", "!"), "python": ("or", "and", "not"), "cmake": ("OR", "AND", "NOT")}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_AFFIRMING = {"is not None", "!= None", "is True", "== True"}
_NEGATING = {"is None", "== None", "is False", "== False"}


def evaluate(condition: str, language: Language, facts: Facts) -> Truth:
    tokens = _TOKEN.findall(condition)
    return _evaluate(tokens, language, facts) if len(tokens) <= _MOST_TOKENS else None


def negate(truth: Truth) -> Truth:
    return None if truth is None else not truth


def every(truths: Sequence[Truth]) -> Truth:
    return False if False in truths else None if None in truths else True


def _evaluate(tokens: list[str], language: Language, facts: Facts) -> Truth:
    either, both, no = _OPERATORS[language]
    outside = _outside_brackets(tokens)
    if not tokens or any(tokens[at] in ("?", "if", "lambda") for at in outside):
        return None
    # CMake gives AND and OR the same precedence, and reads them from left to right.
    for operators in [(either, both)] if language == "cmake" else [(either,), (both,)]:
        if cuts := [at for at in outside if tokens[at] in operators]:
            at = cuts[-1]
            parts = [_evaluate(part, language, facts) for part in (tokens[:at], tokens[at + 1 :])]
            return every(parts) if tokens[at] == both else negate(every([*map(negate, parts)]))
    if language == "c" and any(tokens[at] in _COMPARISONS for at in outside):
        return _compare(tokens, facts)
    if tokens[0] == no:
        return negate(_evaluate(tokens[1:], language, facts))
    if tokens[0] == "(" and not outside:
        return _evaluate(tokens[1:-1], language, facts)
    if language == "python":
        return _python_atom(tokens, facts)
    words = [token for token in tokens if token not in ("defined", "(", ")", "$", "{", "}")]
    return facts.get(words[0]) if len(words) == 1 else None


def _outside_brackets(tokens: list[str]) -> list[int]:
    found, depth = [], 0
    for at, token in enumerate(tokens):
        if token in "([":
            depth += 1
        elif token in ")]":
            depth -= 1
        elif depth == 0:
            found.append(at)
    return found


def _compare(tokens: list[str], facts: Facts) -> Truth:
    words = [token for token in tokens if token not in "()"]
    if len(words) != 3 or words[1] not in _COMPARISONS or facts.get(words[0]) is not False:
        return None
    number = words[2]
    return _COMPARISONS[words[1]](0, int(number)) if re.fullmatch("[0-9]{1,18}", number) else None


def _python_atom(tokens: list[str], facts: Facts) -> Truth:
    name, *rest = tokens
    if name == "bool" and rest[:1] == ["("]:
        return _evaluate(rest, "python", facts)
    test = " ".join(rest).removeprefix("( )").strip()
    # `utils.IS_HIP_EXTENSION` is the same name as `IS_HIP_EXTENSION`.
    while name not in facts and "." in name:
        name = name.partition(".")[2]
    if name == ONLY_AS_A_CALL and rest[:1] != ["("]:
        return None
    if not test or test in _AFFIRMING:
        return facts.get(name)
    return negate(facts.get(name)) if test in _NEGATING else None
