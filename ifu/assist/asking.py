"""The configured model, within the limits of one run."""

import posixpath
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from time import monotonic

from msgspec.structs import replace

from ifu.assist.agent import Agent, program_of
from ifu.assist.backend import Backend, NoReply, Question, Refusal, Reply
from ifu.assist.chat import ChatServer
from ifu.config.assist import AssistSettings
from ifu.model.assist import AssistResult, TaskOutcome
from ifu.model.errors import IfuError, UsageError
from ifu.session import Session
from ifu.system.signals import signals_to
from ifu.text.phrases import count, duration

_MOST_FAILURES = 3  # in a row
_PROBE_TOKENS = 16


class LimitReached(Exception):
    pass


def require_model(settings: AssistSettings) -> None:
    if not settings.has_model:
        raise UsageError(
            "The config names no model, so nothing was sent anywhere.",
            "Set `assist.command` or `assist.endpoint`. `ifu assist --dry-run` shows the briefs.",
        )


def model_name(settings: AssistSettings) -> str:
    if settings.endpoint:
        return settings.name or settings.endpoint.model
    return settings.name or posixpath.basename(program_of(settings.command))


def probe_model(session: Session, seconds: float) -> str:
    """Ask about an empty tree, so that none of the fork's code is sent."""
    with closing(_backend_of(session, is_blind=False)) as backend:
        began, brief = monotonic(), "This only tests the connection. Reply with the word OK.\n"
        backend.ask(Question(session.store.tree_with({}), brief, (), seconds, _PROBE_TOKENS))
        said = f"{model_name(session.config.assist)} answered in {duration(monotonic() - began)}."
        if isinstance(backend, Agent) and not backend.isolation:
            said += " It runs without isolation, which needs user namespaces."
        return said


def _backend_of(session: Session, is_blind: bool) -> Backend:
    if endpoint := session.config.assist.endpoint:
        return ChatServer(endpoint, session.progress)
    return Agent(session, is_blind)


@contextmanager
def asking(session: Session, is_blind: bool = False) -> Iterator["MeteredModel"]:
    """However ifu is stopped, no agent outlives it."""
    with signals_to(signal.default_int_handler), closing(MeteredModel(session, is_blind)) as model:
        yield model


class MeteredModel:
    def __init__(self, session: Session, is_blind: bool = False) -> None:
        self._session, self._settings, self._is_blind = session, session.config.assist, is_blind
        self._failures, self._tasks = 0, set[str]()
        self.used = AssistResult(model_name(self._settings))

    @cached_property
    def _backend(self) -> Backend:
        return _backend_of(self._session, self._is_blind)

    def close(self) -> None:
        if "_backend" in self.__dict__:
            self._backend.close()

    def note(self, outcome: TaskOutcome) -> None:
        self.used = replace(self.used, tasks=(*self.used.tasks, outcome))

    def count(self, reply: Reply) -> None:
        used = self.used
        spent = {"tokens": used.tokens + reply.tokens, "seconds": used.seconds + reply.seconds}
        self.used = replace(used, requests=used.requests + 1, **spent)

    def check_limits(self, task: str) -> None:
        """`task` tells a new task from a further attempt at one."""
        settings = self._settings
        if self.used.fault:
            raise LimitReached("The model could not be reached.")
        if len(self._tasks | {task}) > settings.max_tasks:
            key, limit = "tasks", count(settings.max_tasks, "task")
        elif self._seconds_left <= 0:
            key, limit = "seconds", duration(settings.max_seconds)
        elif self.used.tokens >= settings.max_tokens:
            key, limit = "tokens", count(settings.max_tokens, "token")
        else:
            return
        raise LimitReached(f"The run has used its {limit} (`assist.max_{key}`).")

    @property
    def _seconds_left(self) -> float:
        return self._settings.max_seconds - self.used.seconds

    def ask(self, task: str, tree: str, brief: str, refusals: list[Refusal]) -> Reply:
        """Raises NoReply. After any other failure, or several in a row, it asks no more."""
        self.check_limits(task)
        self._tasks.add(task)
        seconds = min(self._settings.timeout, max(1, self._seconds_left))
        tokens, began = self._settings.max_tokens - self.used.tokens, monotonic()
        try:
            reply = self._backend.ask(Question(tree, brief, refusals, seconds, tokens))
        except IfuError as error:
            self.count(Reply(seconds=monotonic() - began))
            self._failures += 1
            if not isinstance(error, NoReply) or self._failures >= _MOST_FAILURES:
                self.used = replace(self.used, fault=error.sentences)
            raise NoReply(error.sentences) from None
        self._failures = 0
        self.count(reply := replace(reply, seconds=monotonic() - began))
        return reply
