"""Typed values as JSON. It goes through `json`, since msgspec refuses paths that are not UTF-8."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from ifu.model.errors import UsageError
from ifu.system.files import replace_file

T = TypeVar("T")
_MALFORMED = (ValueError, msgspec.DecodeError, RecursionError)


def to_json(value: object) -> bytes:
    return json.dumps(msgspec.to_builtins(value)).encode()


def from_json(text: str | bytes, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind)


def json_or_none(text: str | bytes, kind: type[T]) -> T | None:
    try:
        return from_json(text, kind)
    except _MALFORMED:
        return None


def save_json(path: Path, value: object) -> None:
    replace_file(path, to_json(value))


def load_json(path: Path, kind: type[T]) -> T | None:
    """None if the file is absent or damaged."""
    try:
        return json_or_none(path.read_bytes(), kind)
    except OSError:
        return None


def read_untrusted(
    path: Path, parse: Callable[[bytes], T], most_bytes: int, what: str, hint: str
) -> T:
    """A file from a job in which upstream's code or an agent ran."""
    with open(path, "rb") as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise UsageError(f"{path} is larger than {most_bytes >> 20} MiB.", hint)
    try:
        return parse(data)
    except _MALFORMED as error:
        raise UsageError(f"{path} holds no {what}: {error}.", hint) from None
