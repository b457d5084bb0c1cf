"""The parsers that stop at their first error: those of Python, YAML, JSON and TOML."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Callable
from typing import NamedTuple

import yaml

from ifu.model.caching import cached_recent
from ifu.model.value import decode
from ifu.syntax.languages import Language
from ifu.syntax.python.statements import python_pieces, top_level_parts
from ifu.text.lines import BOM


class ParseError(NamedTuple):
    """Lines count from 1."""

    line: int
    message: str
    last_line: int | None = None  # None if the parser gave up, so that later errors are unknown


def first_error(data: bytes, language: Language | None) -> ParseError | None:
    try:
        return _PARSERS[language](data) if language in _PARSERS else None
    except (RecursionError, MemoryError):
        return ParseError(1, "nested too deeply")


def python_module(data: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(_readable(data))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _python(data: bytes) -> ParseError | None:
    parts = top_level_parts(data)
    return None if parts and all(map(_compiles, parts)) else _compiler_error(data)


@cached_recent(6_000_000)
def _compiles(part: bytes) -> bool:
    return _compiler_error(part) is None


def _compiler_error(data: bytes) -> ParseError | None:
    """Only the compiler refuses a late `__future__` import, a stray `return` and the like."""
    try:
        with warnings.catch_warnings(action="ignore"):
            for piece in python_pieces(data):
                compile(_readable(piece), "<merged>", "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return ParseError(error.lineno or 1, error.msg)
    except ValueError as error:
        return ParseError(1, str(error))
    return None


def _readable(data: bytes) -> bytes | str:
    """Latin-1 reads any bytes, so that a stray one in a comment is no syntax error."""
    is_utf8 = data.isascii() or data.decode(errors="ignore").encode() == data
    return data if is_utf8 else data.decode("latin-1")


def parse_yaml(data: bytes) -> list[yaml.Event] | ParseError:
    """Events only: composing recurses in C, and tags such as `!ENV` need no constructor."""
    try:
        return list(yaml.parse(data.decode(errors="replace"), Loader=yaml.CSafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        return ParseError(line, str(error.problem))
    except yaml.YAMLError as error:
        return ParseError(1, str(error).partition("\n")[0])


def _yaml(data: bytes) -> ParseError | None:
    parsed = parse_yaml(data)
    return None if isinstance(parsed, list) else parsed


def _json(data: bytes) -> ParseError | None:
    try:
        json.loads(decode(data.removeprefix(BOM)), parse_int=str)
    except json.JSONDecodeError as error:
        return ParseError(error.lineno, error.msg)
    return None


def _toml(data: bytes) -> ParseError | None:
    try:
        tomllib.loads(decode(data.removeprefix(BOM)))
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else data.count(b"\n") or 1
        return ParseError(line, str(error).partition(" (at ")[0])
    return None


_PARSERS: dict[Language | None, Callable[[bytes], ParseError | None]] = {
    "python": _python,
    "yaml": _yaml,
    "json": _json,
    "toml": _toml,
}
