"""Whether a file parses."""

import ast
import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from ifu.syntax.branches import find_chains
from ifu.syntax.languages import Language, language_of
from ifu.syntax.source import BOM
from ifu.value import decode

if TYPE_CHECKING:
    import yaml

Problem = tuple[int, str]  # a line, counted from 1, and a message


def syntax_error(path: str, data: bytes) -> Problem | None:
    """The first error in Python, YAML, JSON or TOML, or in the directives of C or CMake."""
    language = language_of(path)
    if language in ("c", "cmake"):
        error = find_chains(data, language).error
        return error and (error[0] + 1, error[1])
    try:
        return _PARSERS[language](data) if language in _PARSERS else None
    except (RecursionError, MemoryError):
        return 1, "nested too deeply"


@lru_cache(maxsize=16)
def parse_python(data: bytes) -> ast.Module | Problem:
    """The tree is shared between callers, so none may change it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            # Latin-1 reads any bytes, so that a stray one in a comment is no syntax error.
            return ast.parse(data if _is_utf8(data) else data.decode("latin-1"))
    except SyntaxError as error:
        return error.lineno or 1, error.msg
    except (ValueError, RecursionError, MemoryError) as error:
        return 1, str(error) or "nested too deeply"


def _is_utf8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def _python(data: bytes) -> Problem | None:
    parsed = parse_python(data)
    return None if isinstance(parsed, ast.Module) else parsed


@lru_cache(maxsize=1)
def parse_yaml(data: bytes) -> "list[yaml.Event] | Problem":
    """Events only: composing recurses in C, and tags such as `!ENV` need no constructor."""
    import yaml

    try:
        return list(yaml.parse(data.decode(errors="replace"), Loader=yaml.CSafeLoader))
    except yaml.MarkedYAMLError as error:
        return error.problem_mark.line + 1 if error.problem_mark else 1, str(error.problem)
    except yaml.YAMLError as error:
        return 1, str(error).partition("\n")[0]


def _yaml(data: bytes) -> Problem | None:
    parsed = parse_yaml(data)
    return None if isinstance(parsed, list) else parsed


def _json(data: bytes) -> Problem | None:
    import json

    try:
        json.loads(decode(data.removeprefix(BOM)), parse_int=str)
    except json.JSONDecodeError as error:
        return error.lineno, error.msg
    return None


def _toml(data: bytes) -> Problem | None:
    import tomllib

    try:
        tomllib.loads(decode(data.removeprefix(BOM)))
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        return int(line[1]) if line else data.count(b"\n") or 1, str(error).partition(" (at ")[0]
    return None


_PARSERS: dict[Language | None, Callable[[bytes], Problem | None]] = {
    "python": _python,
    "yaml": _yaml,
    "json": _json,
    "toml": _toml,
}
