"""What a model has been asked already, so that a rerun asks nothing twice."""

import time
from contextlib import suppress

from ifu.assist.backend import Reply
from ifu.assist.tasks import Task
from ifu.session import Session
from ifu.system.disk_cache import fingerprint
from ifu.system.json_files import load_json, save_json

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
