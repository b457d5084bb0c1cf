"""The `local` and `ssh` runners: the worker is a background process of the machine."""

import shlex
import sys
import time

from ifu.config.smoke import RunnerSettings
from ifu.smoke.jobs import Job
from ifu.smoke.runners.base import CheckOut, Poll, Ticket, pause
from ifu.smoke.runners.machine import Machine, telling
from ifu.worker.spec import BUNDLE


class DirectRunner:
    def __init__(self, settings: RunnerSettings, check_out: CheckOut) -> None:
        self._machine = Machine(settings, check_out)
        self._python = settings.python if settings.host else sys.executable
        self._longest_pause = 10 if settings.host else 1

    def start(self, job: Job, name: str) -> str:
        self._machine.place(job, name)
        self._machine.run(self._worker(name, "start"))
        return name

    def poll(self, ticket: Ticket, offset: int, patient: bool) -> Poll:
        seconds = max(pause(time.time() - ticket.since, self._longest_pause), 1) if patient else 0
        script = self._if_there(ticket, "poll", str(offset), str(seconds))
        state, events = self._machine.ask(script)
        return Poll("running" if state == "running" else "ended", events)

    def halt(self, ticket: Ticket) -> None:
        self._machine.run(self._if_there(ticket, "halt"))

    def stop(self, job: Job, ticket: Ticket) -> None:
        self._machine.run(self._if_there(ticket, "stop"))
        self._machine.remove(ticket.name)

    def _worker(self, name: str, *arguments: str) -> str:
        return shlex.join([self._python, "-IS", self._bundle(name), *arguments])

    def _bundle(self, name: str) -> str:
        return f"{self._machine.folder(name)}/{BUNDLE}"

    def _if_there(self, ticket: Ticket, *arguments: str) -> str:
        """A restart may have emptied the folder."""
        return (
            f"if [ -f {shlex.quote(self._bundle(ticket.name))} ]; "
            f"then {self._worker(ticket.name, *arguments)}; else {telling('ended')}; fi"
        )
