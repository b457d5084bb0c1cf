"""What a job has reported so far, built up from the worker's events."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from ifu.model.errors import IfuError
from ifu.model.value import Value
from ifu.system.json_files import from_json

Ending = Literal["passed", "failed", "timed out", "unfinished"]


class FailedTest(Value, frozen=True):
    name: str
    message: str
    text: str


class Event(Value, frozen=True):
    event: Literal["begin", "output", "file", "end", "skip", "fault", "done"]
    step: str = ""
    text: str = ""
    path: str = ""
    status: Ending = "unfinished"
    code: int = 0
    seconds: float = 0.0
    tests: tuple[FailedTest, ...] = ()


@dataclass
class StepTry:
    """One run of one step."""

    step: str
    root: str  # the checkout's path on the runner
    output: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    end: Event = field(default_factory=lambda: Event("end"))

    @property
    def log(self) -> str:
        return "".join(self.output)


@dataclass
class Journal:
    tries: list[StepTry] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by step
    fault: str = ""
    done: bool = False
    size: int = 0  # the bytes read

    def tries_of(self, step: str) -> list[StepTry]:
        return [each for each in self.tries if each.step == step]

    def read(self, data: bytes) -> Iterator[Event]:
        """Take in each whole line. `size` says where the next read starts."""
        for line in data.split(b"\n")[:-1]:
            try:
                event = from_json(line, Event)
                self._apply(event)
            except (ValueError, IndexError, msgspec.ValidationError):
                raise IfuError(f"The runner sent something unreadable: {line[:200]!r}") from None
            self.size += len(line) + 1
            yield event

    def _apply(self, event: Event) -> None:
        match event.event:
            case "begin":
                self.tries.append(StepTry(event.step, event.text))
            case "output":
                self.tries[-1].output.append(event.text)
            case "file":
                self.tries[-1].written[event.path] = event.text
            case "end":
                self.tries[-1].end = event
            case "skip":
                self.skipped[event.step] = event.text
            case "fault":
                self.fault = event.text
            case "done":
                self.done = True
