"""Whether a word in C or C++ can stand for a given declaration, and not just share its name."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from ifu.syntax.c_api import Symbol
from ifu.syntax.guarded import GuardedSource

_ACCESS = re.compile(rb"(?:\b(\w++)::|(>::|\.|->))\s*(?:template\s+)?$")
_KEYWORDS = rb"(?:return|else|case|throw|delete|new|goto|do|using|sizeof|typename|co_\w+)\b"
# What stands before a variable's name. `a * b` and `a && b` are expressions.
VARIABLE_TYPE = (
    rb"(?!%s)(?:[A-Za-z_][\w:]*+(?:<[^;(){}]*>)?(?:\s++|[*&]++\s*+|\s++[*&]++(?!\s)))+" % _KEYWORDS
)
_DECLARING = re.compile(
    rb"(?:[(,;{}]|\n)\s*+%s(?:\[[\w\s,]*|(?:\w+\s*(?:=[^;,()]*)?,\s*)+)?$" % VARIABLE_TYPE
)
_DECLARED = re.compile(rb"\s*(?:=(?!=)|[;,()\[\]{]|:(?!:))")
_LONGEST_TYPE = 120


def can_mean(text: GuardedSource, at: int, symbol: Symbol) -> bool:
    if symbol.kind == "macro":
        return True
    access = _ACCESS.search(_before(text, at))
    if not access:
        own = next((each for each in text.declarations(symbol.name) if each.offset == at), None)
        if own:
            return symbol.is_member or set(own.namespaces) <= set(symbol.namespaces)
        return not any(local_declarations(text, symbol.name, at))
    if not (qualifier := access[1]):
        return bool(symbol.owner)
    # hipify renames namespaces, and a derived class or an alias may stand in for the owner.
    return (
        qualifier.replace(b"hip", b"cuda") in (symbol.owner, *symbol.namespaces)
        or qualifier in symbol.namespaces
        or (bool(symbol.owner) and text.has_word(symbol.owner))
        or bool(re.search(rb"namespace\s+%s\s*=" % qualifier, text.code))
    )


def _before(text: GuardedSource, at: int) -> bytes:
    return text.code[max(at - _LONGEST_TYPE, 0) : at]


def is_accessed(text: GuardedSource, at: int) -> bool:
    """After `.`, `->` or `::`."""
    return bool(_ACCESS.search(_before(text, at)))


def function_start(text: GuardedSource, at: int) -> int | None:
    """Of the function around this offset: the last thing that was declared outside a body."""
    symbols = text.outer_symbols
    index = bisect_right(symbols, at, key=lambda each: each.offset)
    return symbols[index - 1].offset if index and symbols[index - 1].has_body else None


def declares_variable(text: GuardedSource, name: bytes, at: int) -> bool:
    return bool(_DECLARED.match(text.code, at + len(name)) and _DECLARING.search(_before(text, at)))


def local_declarations(text: GuardedSource, name: bytes, at: int) -> Iterator[int]:
    """The parameters and variables of that name, in the function up to this offset."""
    if (start := function_start(text, at)) is not None:
        spots = text.spots(name, start + 1, at + len(name))
        yield from (each for each in spots if declares_variable(text, name, each))
