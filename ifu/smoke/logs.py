"""A job's output, as one file for each step and as lines of progress."""

import re
from collections.abc import Callable
from pathlib import Path

from ifu.model.errors import IfuError
from ifu.smoke.jobs import Job
from ifu.smoke.journal import Event
from ifu.system.environment import redact

_ESCAPE_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_LONGEST_LINE = 4000


def plain_lines(text: str) -> list[str]:
    """A log's lines with no colours, and only the last state of a line that redraws itself."""
    lines = _ESCAPE_CODE.sub("", text).split("\n")
    return [line.rstrip("\r").rpartition("\r")[2][:_LONGEST_LINE] for line in lines]


class JobLogs:
    def __init__(self, folder: Path, job: Job) -> None:
        self._folder = folder
        self._steps = [step["name"] for step in job.spec["steps"]]
        self._begun: list[str] = []
        self._unfinished_line = ""

    def path(self, step: str) -> Path:
        name = re.sub(r"[^\w-]+", "-", step, flags=re.ASCII)[:60]
        return self._folder / f"{self._steps.index(step) + 1}-{name}.log"

    def record(self, event: Event, progress: Callable[[str], None]) -> None:
        if event.event == "begin":
            if event.step not in self._steps:
                raise IfuError(f"The runner reports a step that is not in the job: {event.step}")
            again = event.step in self._begun
            self._begun.append(event.step)
            if again:
                self._write("\n== Trying again\n")
            else:
                self.path(event.step).write_bytes(b"")
            progress(f"Trying {event.step} again" if again else f"Running {event.step}")
        elif event.event == "output":
            self._write(event.text)
            whole, _, rest = (self._unfinished_line + event.text).rpartition("\n")
            self._unfinished_line = rest[-_LONGEST_LINE:]
            self._show(whole, progress)
        elif event.event == "end":
            self._show(self._unfinished_line, progress)
            self._unfinished_line = ""

    def _write(self, text: str) -> None:
        with open(self.path(self._begun[-1]), "ab") as log:
            log.write(redact(text).encode("utf-8", "replace"))

    def _show(self, text: str, progress: Callable[[str], None]) -> None:
        if text:
            progress("\n".join(f"  {self._begun[-1]} | {line}" for line in plain_lines(text)))
