"""Answers in a file: from the job that asks the model, to the job that may push."""

from functools import partial
from pathlib import Path
from typing import Literal

from ifu.assist.backend import Reply
from ifu.model.value import Value
from ifu.system.json_files import from_json, read_untrusted, save_json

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
    save_json(path, _SavedAnswers(1, answers))


def read_answers(path: Path) -> list[SavedAnswer]:
    """An agent ran in the job that wrote them, so they are replies and never more."""
    parse = partial(from_json, kind=_SavedAnswers)
    return read_untrusted(path, parse, _LARGEST, "answers", _MAKE_THEM).answers
