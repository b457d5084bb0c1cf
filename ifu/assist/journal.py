"""A model's replies on disk: so that a rerun asks nothing twice, and for a job that may push."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal

from ifu.assist.backend import Reply
from ifu.assist.tasks import Task
from ifu.model.value import Value
from ifu.session import Session
from ifu.system.disk_cache import fingerprint
from ifu.system.json_files import from_json, load_json, read_untrusted, save_json

_LARGEST = 64 << 20
_MAKE_THEM = "Pass the file that `ifu assist --save-answers` wrote."
_KEPT_SECONDS = 90 * 86400


class AssistJournal:
    """It lies in the git folder, out of an agent's reach. Deleting it only costs questions."""

    def __init__(self, session: Session, is_ignored: bool = False, is_replay: bool = False) -> None:
        """A replay keeps replies alone: it must score every task, and leave real merges theirs."""
        self._is_replay = is_replay
        self.folder, self._is_ignored = session.repo.git_dir / "ifu/assist", is_ignored
        settings = session.config.assist
        # Another model, or new guidance, may well answer otherwise.
        self._model = (settings.command, settings.endpoint, settings.guidance, settings.attempts)

    def _name(self, *key: object) -> str:
        return f"{fingerprint(self._model, self._is_replay, key)[:32]}.json"

    def replies(self, task: Task, tree: str) -> list[Reply]:
        found = load_json(self.folder / self._name(task.ids, tree), list[Reply])
        return found if found and not self._is_ignored else []

    def keep(self, task: Task, tree: str, replies: list[Reply]) -> None:
        save_json(self.folder / self._name(task.ids, tree), replies)

    def given_up(self, identity: str) -> str:
        """Why the model left this open, if it did."""
        return "" if self._is_ignored else load_json(self.folder / self._name(identity), str) or ""

    def give_up(self, identity: str, why: str) -> None:
        if not self._is_replay:
            save_json(self.folder / self._name(identity), why)

    def prune(self) -> None:
        with suppress(OSError):
            for file in self.folder.glob("*.json"):
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()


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
