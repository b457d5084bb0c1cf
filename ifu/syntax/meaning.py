"""Whether two versions of a file differ in layout alone, by its language's real tokens or tree."""

import ast
import json
import tomllib
from collections.abc import Callable

from ifu.model.value import decode
from ifu.syntax import parsers
from ifu.syntax.languages import Language
from ifu.syntax.python.statements import python_pieces
from ifu.syntax.source import Source
from ifu.text.lines import BOM


def mean_the_same(language: Language | None, one: bytes, other: bytes) -> bool:
    """Comments are not compared. In a language that ifu cannot read, every byte counts."""
    return one == other or _meaning(language, one) == _meaning(language, other)


def _meaning(language: Language | None, data: bytes) -> object:
    try:
        tree = _TREES[language](data) if language in _TREES else None
    except (ValueError, RecursionError):
        tree = None
    return Source.in_language(language, data).tokens if tree is None else tree


def _python(data: bytes) -> list[str] | None:
    dumps = []
    for piece in python_pieces(data):
        if (module := parsers.python_module(piece)) is None:
            return None
        # A later piece starts with a `pass` of its own.
        dumps += [_dump(each) for each in module.body if not isinstance(each, ast.Pass)]
    return dumps


def _dump(statement: ast.stmt) -> str:
    """Formatters indent docstrings anew, so the edges of their lines do not count."""
    for node in ast.walk(statement):
        match node:
            case ast.Expr(value=ast.Constant(value=str(text)) as docstring):
                docstring.value = [line.strip() for line in text.strip().splitlines()]  # type: ignore[assignment]
            case ast.Constant():
                node.kind = None  # the prefix `u`
    return ast.dump(statement)


def _c(data: bytes) -> list[bytes]:
    """The compiler joins neighbouring strings, and formatters cut long ones."""
    tokens: list[bytes] = []
    for token in Source.in_language("c", data).tokens:
        # An escape at the cut could run on into the next string.
        if tokens and _is_string(token) and _is_string(tokens[-1]) and not _is_open(tokens[-1]):
            tokens[-1] = tokens[-1][:-1] + token[1:]
        else:
            tokens.append(token)
    return tokens


def _is_string(token: bytes) -> bool:
    return len(token) > 1 and token[0] == token[-1] == ord('"')


def _is_open(string: bytes) -> bool:
    _, backslash, escape = string[:-1].rpartition(b"\\")
    return bool(backslash) and escape[:1] in b"x01234567" and escape.isalnum()


def _yaml(data: bytes) -> list[object] | None:
    events = parsers.parse_yaml(data)
    if not isinstance(events, list):
        return None
    fields = ("anchor", "tag", "implicit", "value")
    return [(type(each), *(getattr(each, name, None) for name in fields)) for each in events]


def _json(data: bytes) -> str:
    return repr(json.loads(decode(data.removeprefix(BOM))))


def _toml(data: bytes) -> str:
    return repr(tomllib.loads(decode(data.removeprefix(BOM))))


_TREES: dict[Language | None, Callable[[bytes], object]] = {
    "python": _python,
    "c": _c,
    "yaml": _yaml,
    "json": _json,
    "toml": _toml,
}
