"""What every runner does."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, Protocol

from ifu.model.errors import IfuError
from ifu.model.value import Value
from ifu.smoke.jobs import Job

# Writes a job's commit with its submodules, and what isolation protects, into the job's folder.
CheckOut = Callable[[Job, Path], None]


class Unreachable(IfuError):
    """The connection failed. Another try may work."""


class Ticket(Value, frozen=True):
    """Finds a started job again, in any later process."""

    name: str  # unique, and saved before the job starts
    since: float
    handle: str = ""  # the runner's own id for it, if `start` got that far


class Poll(Value, frozen=True):
    state: Literal["queued", "running", "ended", "cancelled", "preempted"]
    events: bytes = b""
    note: str = ""  # why it waits, or how it ended
    url: str = ""


class Runner(Protocol):
    def start(self, job: Job, name: str) -> str:
        """Returns the handle. The job goes on without this process."""

    def poll(self, ticket: Ticket, offset: int, patient: bool) -> Poll:
        """The events from `offset` on. If `patient`, first give the job a moment to end."""

    def halt(self, ticket: Ticket) -> None:
        """Tell the job to end, and wait for nothing."""

    def stop(self, job: Job, ticket: Ticket) -> None:
        """End the job if it still runs, and remove what it left."""


def pause(waited: float, longest: float) -> float:
    """The time between two polls grows with the job's age, so short jobs stay short."""
    return min(max(waited / 10, 0.2), longest)
