"""Widen upstream's new condition to ROCm, as the fork widened the others."""

import re

from ifu.model.fixes import LineEdit
from ifu.model.value import decode, encode
from ifu.profile.widenings import Widening, switch_pattern

_IFDEF = re.compile(r"(#\s*(?:el)?if)(n?)def\s+(\w+)")
_EITHER = {"c": "||", "python": "or", "cmake": "OR"}
# The switch needs no brackets between these, on its left and on its right.
_LOOSE_LEFT = re.compile(r"(?:if\s*|\(\s*|(?:\|\||\bor|\bOR)\s*)$")
_LOOSE_RIGHT = re.compile(r"\s*(?:$|[):]|/[/*]|\|\||or\b|OR\b)")


def widened(head: str, widening: Widening) -> str:
    """The lines of an `if` or an `elif`, with the fork's switch beside upstream's."""

    def with_partner(found: re.Match[str]) -> str:
        partner = widening.written or found[0].replace(widening.narrow, widening.added)
        both = f"{found[0]} {_EITHER[widening.language]} {partner}"
        is_loose = _LOOSE_LEFT.search(head, 0, found.start()) and _LOOSE_RIGHT.match(
            head, found.end()
        )
        return both if is_loose else f"({both})"

    head = _IFDEF.sub(lambda found: f"{found[1]} {'!' * len(found[2])}defined({found[3]})", head)
    return switch_pattern(widening.narrow).sub(with_partner, head, count=1)


def widen_lines(
    path: str, lines: list[bytes], start: int, end: int, widening: Widening
) -> LineEdit:
    head = decode(b"\n".join(lines[start:end]))
    return LineEdit(path, start, end, encode(widened(head, widening)) + b"\n")
