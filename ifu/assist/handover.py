"""Answers in a file: from the job that asks the model, to the job that may push."""

import json
from pathlib import Path
from typing import Literal

import msgspec

from ifu.assist.backend import Reply
from ifu.model.errors import UsageError
from ifu.model.value import Value
from ifu.smoke import cache

_LARGEST = 64 << 20
_MAKE_THEM = "Pass the file that `ifu assist --save-answers` wrote."


class SavedAnswer(Value, frozen=True):
    ids: tuple[str, ...]  # of its task
    reply: Reply
    blobs: dict[str, str]  # what each path that it changes held before; empty for a new one


class _SavedAnswers(Value, frozen=True):
    version: Literal[1]
    answers: list[SavedAnswer]


def save_answers(path: Path, answers: list[SavedAnswer]) -> None:
    cache.save(path, _SavedAnswers(1, answers))


def read_answers(path: Path) -> list[SavedAnswer]:
    """An agent ran in the job that wrote them, so they are replies and never more."""
    with open(path, "rb") as file:
        data = file.read(_LARGEST + 1)
    if len(data) > _LARGEST:
        raise UsageError(f"{path} is larger than {_LARGEST >> 20} MiB.", _MAKE_THEM)
    try:
        return msgspec.convert(json.loads(data), _SavedAnswers).answers
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise UsageError(f"{path} holds no answers: {error}.", _MAKE_THEM) from None
