"""The expressions in a run of tokens, which may start or end in the middle of a block."""

from itertools import pairwise
from typing import NamedTuple

from ifu.syntax.languages import Language
from ifu.syntax.source import code_only
from ifu.syntax.tokens import CLOSERS, INDENT, LINE_END, OPENERS, Token, text_of_tokens

OPERATORS = frozenset(
    b"+ - * / % ** // @ << >> < > <= >= == != & | ^ ~ ! && || ? . -> ( ) [ ]"
    b" and or not in is if else for lambda await AND OR NOT tuple, lambda:".split()
)
_F_STRING = (b"f", b"fr", b"rf")
_SEPARATORS = frozenset(b", ; = += -= *= /= |= &= return".split()) | {LINE_END}


class Expression(NamedTuple):
    """A run of tokens between two separators. Brackets are its own, but not what they hold."""

    start: int
    end: int
    own: list[int]


def code_keys(tokens: list[Token], language: Language | None) -> list[bytes]:
    """Their keys, but empty for indentation and for the pieces of strings and comments.

    The fields of an f-string are code.
    """
    code = code_only(text_of_tokens(tokens), language)
    found: list[bytes] = []
    at, fields = 0, None  # within an f-string, `fields` counts its open braces
    for token in tokens:
        start, at = at + len(token.gap), at + len(token.gap) + len(token.text)
        is_code = code[start:at] == token.text != b'"' and not token.key.startswith(INDENT)
        # In C, a line end is a token only after a comment or directive.
        ends_nothing = token.key == LINE_END and language == "c"
        if is_code:
            fields = 0 if language == "python" and token.key.lower() in _F_STRING else None
        elif fields is not None:
            is_code = fields > 0 or token.key == b"{"
            fields += (token.key == b"{") - (token.key == b"}")
        found.append(token.key if is_code and not ends_nothing else b"")
    return _with_python_operators(found) if language == "python" else found


def _with_python_operators(keys: list[bytes]) -> list[bytes]:
    """A comma that makes a tuple, and the colon of a lambda, bind operands as operators do."""
    found, makes_tuple, lambdas = [], [True], 0
    for before, key in pairwise([b"", *keys]):
        lambdas += key == b"lambda"
        if key in OPENERS:
            is_value = before in CLOSERS or (before[-1:].isalnum() or before[-1:] == b"_")
            makes_tuple.append(key == b"(" and (not is_value or before in OPERATORS | _SEPARATORS))
        elif key in CLOSERS:
            makes_tuple = makes_tuple[:-1] or [True]
        elif key == b":" and lambdas:
            key, lambdas = b"lambda:", lambdas - 1
        elif key == b"," and makes_tuple[-1]:
            key = b"tuple,"
        found.append(key)
    return found


def depth_change(keys: list[bytes]) -> int:
    """How many more brackets they open than they close."""
    return sum((key in OPENERS) - (key in CLOSERS) for key in keys)


def expressions(keys: list[bytes], language: Language | None) -> list[Expression]:
    """`keys` come from `code_keys`."""
    separators = _SEPARATORS | ({b"{", b"}"} if language == "c" else {b":"})
    found: list[Expression] = []
    unclosed: list[list[int]] = [[]]

    def close(end: int) -> None:
        if own := unclosed.pop():
            found.append(Expression(own[0], end, own))

    for at, key in enumerate(keys):
        # Inside Python's brackets, the line end after a comment ends nothing.
        if key in separators and not (key == LINE_END and len(unclosed) > 1):
            close(at)
            unclosed.append([])
            continue
        if key in CLOSERS:
            close(at)
            unclosed = unclosed or [[]]
        unclosed[-1].append(at)
        if key in OPENERS:
            unclosed.append([])
    while unclosed:
        close(len(keys))
    return found
