"""One job's life: start it, follow it, retry what is lost, and clean up.

Its state is saved at each turn, so that a later process can take over.
"""

import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from ifu.model.errors import IfuError
from ifu.model.value import Value
from ifu.smoke import cache
from ifu.smoke.jobs import Job
from ifu.smoke.journal import Journal
from ifu.smoke.logs import JobLogs
from ifu.smoke.runners.base import Poll, Runner, Ticket, Unreachable, pause
from ifu.system.environment import redact
from ifu.system.json_files import save_json
from ifu.worker.spec import EVENTS

STATE = "state.json"


class JobState(Value, frozen=True):
    job: Job
    ticket: Ticket | None = None
    restarted: bool = False
    preemptions: int = 0
    running_since: float = 0.0
    url: str = ""
    fault: str = ""
    finished: str = ""


class JobRun:
    def __init__(
        self, folder: Path, state: JobState, runner: Runner, progress: Callable[[str], None]
    ) -> None:
        self.state, self.job = state, state.job
        self.journal, self.logs = Journal(), JobLogs(folder, state.job)
        # The runner cannot be asked. The job may well live on, so it is kept for a later call.
        self.lost_contact = ""
        self._folder, self._runner, self._progress = folder, runner, progress
        self._misses, self._note = 0, ""
        with suppress(FileNotFoundError):
            # A killed process may have left half a line. The runner still has the rest.
            with suppress(IfuError):
                for event in self.journal.read((folder / EVENTS).read_bytes()):
                    self.logs.record(event, lambda message: None)
            os.truncate(folder / EVENTS, self.journal.size)

    @property
    def waiting(self) -> bool:
        return not self.state.finished and not self.lost_contact

    @property
    def fault(self) -> str:
        return self.state.fault or self.lost_contact

    def start(self) -> None:
        retries = self.job.runner.retries
        for attempt in range(retries + 1):
            ticket = Ticket(f"ifu-{self.job.commit[:8]}-{secrets.token_hex(6)}", time.time())
            self.journal, self.logs = Journal(), JobLogs(self._folder, self.job)
            self._update(ticket=ticket, running_since=0.0)
            (self._folder / cache.OPEN).touch()
            (self._folder / EVENTS).write_bytes(b"")
            try:
                handle = self._runner.start(self.job, ticket.name)
            except (IfuError, OSError) as error:
                if not isinstance(error, Unreachable) or attempt == retries:
                    return self.close(_words(error))
                self._progress(f"{_words(error)} Trying again")
                time.sleep(2**attempt / 2)
                self._clean_up(quietly=True)
            else:
                return self._update(ticket=Ticket(ticket.name, time.time(), handle))
        return None

    def advance(self, patient: bool) -> None:
        ticket = self.state.ticket
        if ticket is None or not ticket.handle:
            # The process that was starting it was killed.
            self._clean_up(quietly=True)
            return self.start()
        try:
            poll = self._runner.poll(ticket, self.journal.size, patient)
        except IfuError as error:
            self._misses += 1
            if not isinstance(error, Unreachable) or self._misses > self.job.runner.retries:
                self.lost_contact = _words(error)
                return None
            self._progress(f"{_words(error)} Trying again")
            return time.sleep(pause(time.time() - ticket.since, 30) * 2**self._misses)
        self._misses = 0
        try:
            self._take(poll)
        except IfuError as error:
            return self.close(_words(error))
        return self._judge(poll, ticket)

    def _take(self, poll: Poll) -> None:
        before = self.journal.size
        self._folder.mkdir(parents=True, exist_ok=True)
        for event in self.journal.read(poll.events):
            self.logs.record(event, self._progress)
        with open(self._folder / EVENTS, "ab") as events:
            events.write(poll.events[: self.journal.size - before])
        if poll.url != self.state.url:
            self._update(url=poll.url)
            self._progress(f"Following {poll.url}")
        if poll.state == "queued" and poll.note not in ("", self._note):
            self._note = poll.note
            self._progress(poll.note)

    def _judge(self, poll: Poll, ticket: Ticket) -> None:
        now, limit = time.time(), self.job.runner.queue_timeout
        retries, preemptions = self.job.runner.retries, self.state.preemptions
        if self.journal.done:
            self.close("")
        elif poll.state == "preempted":
            self._restart(poll.note, preemptions < retries, preemptions=preemptions + 1)
        elif poll.state == "cancelled":
            self.close(poll.note)
        # A stopped worker cannot know why. Its runner says so once the job has ended.
        elif self.journal.fault and poll.state == "ended":
            self.close(self.journal.fault)
        elif poll.state == "ended":
            # Only once: a job can take hours, and may itself be what brings the machine down.
            cause = f"The job ended without a result. {poll.note}".strip()
            self._restart(cause, retries > 0 and not self.state.restarted, restarted=True)
        elif poll.state == "queued":
            if now - ticket.since > limit:
                self.close(f"The job did not start within {limit} s. {poll.note}".strip())
        elif not self.state.running_since:
            self._update(running_since=now)
        elif now - self.state.running_since > self.job.seconds:
            self.close("The job outlived the time limits of all its steps.")

    def _restart(self, cause: str, may: bool, **counted: object) -> None:
        if not may:
            return self.close(cause)
        self._progress(f"{cause} Starting it again")
        self._clean_up(quietly=False)
        self._update(**counted)
        return self.start()

    def halt(self) -> None:
        with suppress(IfuError):
            if self.state.ticket:
                self._runner.halt(self.state.ticket)

    def close(self, fault: str) -> None:
        """End the job on its runner, if it still runs."""
        self._clean_up(quietly=not (self.state.ticket and self.state.ticket.handle))
        (self._folder / cache.OPEN).unlink(missing_ok=True)
        self._update(fault=redact(fault), finished=datetime.now(UTC).isoformat())

    def _clean_up(self, quietly: bool) -> None:
        try:
            if self.state.ticket:
                self._runner.stop(self.job, self.state.ticket)
        except IfuError as error:
            if not quietly:
                self._progress(f"The job may be left on its runner. {_words(error)}")

    def _update(self, **changes: object) -> None:
        self.state = replace(self.state, **changes)
        save_json(self._folder / STATE, self.state)


def _words(error: Exception) -> str:
    return redact((error if isinstance(error, IfuError) else IfuError(str(error))).sentences)
