"""C that the preprocessor may leave out, whatever the platform. Lines count from 0."""

import re
from collections.abc import Iterable, Iterator

from ifu.syntax.branches import IfBranch, find_chains
from ifu.syntax.conditions import Facts, Truth, evaluate

_CONSTANT = re.compile(rb"if[ \t(]+(?:[01]|false|true)\b")
_NEVER = re.compile(r"\(?\s*(?:0|false)\s*\)?(?:\s*&&[^|?]*)?")
_ALWAYS = re.compile(r"\(?\s*(?:1|true)\s*\)?")
_PREDEFINED = ("__cplusplus", "__GNUC__", "__clang__", "__linux__", "__CUDACC__", "__HIPCC__")


def without_dead_arms(data: bytes, code: bytes) -> bytes:
    """`code`, with spaces for what `#if 0` holds. Every offset and line stays."""
    if not any(b"#" in code[max(m.start() - 8, 0) : m.start()] for m in _CONSTANT.finditer(code)):
        return code
    lines = code.split(b"\n")
    for chain in find_chains(data, "c").chains:
        is_taken = False
        for condition, _, start, end in chain.branches:
            if is_taken or _NEVER.fullmatch(condition or ""):
                lines[start:end] = [b" " * len(line) for line in lines[start:end]]
            is_taken = is_taken or bool(_ALWAYS.fullmatch(condition or ""))
    return b"\n".join(lines)


def _holds(condition: str, facts: Facts) -> Truth:
    return evaluate(condition, "c", {**facts, "0": False, "1": True, "true": True})


def optional_arms(data: bytes, defined: Iterable[str]) -> Iterator[IfBranch]:
    """The arms that a build may skip if it defines these macros and no others."""
    given = dict.fromkeys((*_PREDEFINED, *defined), True)
    for chain in find_chains(data, "c").chains:
        is_reached = True
        for branch in chain.branches:
            facts = dict.fromkeys(re.findall(r"[A-Za-z_]\w*", branch.condition or ""), False)
            holds = branch.condition is None or _holds(branch.condition, facts | given)
            if not (is_reached and holds):
                yield branch
            is_reached = is_reached and holds is False
