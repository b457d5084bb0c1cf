"""The back end for an agent's command line. It edits a scratch tree, in isolation."""

import os
import shlex
import signal
import subprocess
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from ifu.assist.backend import NoReply, Question, Reply
from ifu.git.scratch_tree import ScratchTree
from ifu.merge.protection import protected
from ifu.model.errors import IfuError
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.value import encode
from ifu.session import Session
from ifu.system.disk_cache import cache_folder
from ifu.system.environment import command_environment, redact
from ifu.text.phrases import duration
from ifu.worker.isolation import Exposed, isolating

_CANNOT_START = (126, 127)
_MOST_OUTPUT = 1 << 20
_MOST_FILES = 200


def program_of(command: str) -> str:
    """The first word that is no variable's setting, which could hold a key."""
    with suppress(ValueError):
        return next((word for word in shlex.split(command) if "=" not in word), "agent")
    return "agent"


class Agent:
    def __init__(self, session: Session, is_blind: bool = False) -> None:
        """If it `is_blind`, it may not even read the user's checkout, which has later history."""
        self._session, self._is_blind = session, is_blind
        self._own = tempfile.TemporaryDirectory(prefix="ifu-agent-", ignore_cleanup_errors=True)
        self._tree = ScratchTree(session.store, Path(self._own.name).resolve() / "tree")
        self._tree.folder.mkdir()
        self._name = f"`{program_of(session.config.assist.command)}`"
        self._environment = command_environment(for_agent=True) | {
            "PWD": str(self._tree.folder),
            "GIT_CEILING_DIRECTORIES": str(self._tree.folder.parent),
        }

    def close(self) -> None:
        self._own.cleanup()

    @cached_property
    def isolation(self) -> list[str]:
        """The words before the command. There are none if it is neither possible nor needed."""
        repo, config = self._session.repo, self._session.config
        usual = protected(repo, for_agent=True)
        later = (repo.work_tree, cache_folder()) if self._is_blind else ()
        guarded = usual._replace(
            unchanging=[*usual.read_only, *config.disk_files],
            hidden=[str(path) for path in later if path],
        )
        writable = [str(self._tree.folder), *map(os.path.expanduser, config.assist.writable)]
        try:
            words = isolating(guarded, self._tree.folder.parent, writable, self._environment)
        except Exposed as refusal:
            raise IfuError(f"{self._name} was not run. {refusal}") from None
        if not words:
            self._session.progress(
                f"warning: {self._name} runs without isolation, which needs user namespaces."
            )
        return words

    def ask(self, question: Question) -> Reply:
        self._tree.reset(question.tree)
        brief = question.brief
        for number, refusal in enumerate(question.refusals, 1):
            brief += f"\n## Your attempt {number}\n\n{refusal.feedback}\n"
        # An agent that repeats its input has said nothing.
        text = self._run(brief, question.seconds).replace(brief.strip(), "")
        return self._with_edits(text)

    def _run(self, brief: str, seconds: float) -> str:
        words = [*self.isolation, "sh", "-c", self._session.config.assist.command]
        # Files, since a pipe stays open for as long as any background process holds it.
        scratch = tempfile.TemporaryFile
        with scratch() as given, scratch() as output, scratch() as errors:
            given.write(encode(brief))
            given.seek(0)
            process = subprocess.Popen(
                words,
                cwd=self._tree.folder,
                env=self._environment,
                stdin=given,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            try:
                status = process.wait(seconds)
            except subprocess.TimeoutExpired:
                raise NoReply(
                    f"{self._name} did not finish in {duration(seconds)}.",
                    "Raise `assist.timeout`.",
                ) from None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            if not status:
                return _end_of(output)
            said = (_end_of(errors).strip() or _end_of(output).strip()).rpartition("\n")[2][:200]
        cause = f"{self._name} exited with {status}. {said}".strip()
        if status in _CANNOT_START:
            raise IfuError(cause, "Install it, or give its full path in `assist.command`.")
        raise NoReply(cause)

    def _with_edits(self, text: str) -> Reply:
        files: dict[str, bytes | None] = {}
        if len(paths := self._tree.changed_paths()) > _MOST_FILES:
            return Reply(text, flaw=f"It changes {len(paths):,} files, such as {paths[0]}.")
        for path in paths:
            file = self._tree.folder / os.fsdecode(encode(path))
            if not os.path.lexists(file):
                files[path] = None
            # A link, in any part of the path, could lead to a file that was hidden from the agent.
            elif Path(os.path.realpath(file)) != file or not file.is_file():
                return Reply(text, flaw=f"{path} is not a regular file.")
            elif file.stat().st_size > MAX_FILE_BYTES:
                return Reply(text, flaw=f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB.")
            else:
                files[path] = file.read_bytes()
        return Reply(text, files)


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _MOST_OUTPUT))
    return redact(file.read().decode(errors="replace"))
