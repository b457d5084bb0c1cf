"""Run one command within its time limit, and pass on what it prints."""

from __future__ import annotations

import codecs
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .spec import EVENTS, SOURCE

if TYPE_CHECKING:
    from collections.abc import Callable

_TICK = 0.1
_GRACE_SECONDS = 5
_SLURM_SIGNAL_SECONDS = 1
_CHUNK = 1 << 20
# Of each try's output, this much is kept from the start, and then one chunk from the end.
MAX_LOG_BYTES = 64 << 20


class Stopped(Exception):
    """A signal or ifu asked the job to end."""


class Watch:
    """The job's link to ifu: events go out, and a request to stop comes in."""

    def __init__(self, folder: Path, echo: bool) -> None:
        self._folder, self._echo = folder, echo
        self._interrupted = False

    def interrupt(self) -> None:
        self._interrupted = True

    def send(self, event: str, **fields: object) -> None:
        with open(self._folder / EVENTS, "a") as events:
            events.write(json.dumps({"event": event, **fields}) + "\n")

    def say(self, text: str) -> None:
        self.send("output", text=text)
        self.show(text)

    def show(self, text: str) -> None:
        if self._echo:
            sys.stdout.buffer.write(text.encode("utf-8", "replace"))
            sys.stdout.flush()

    def run(
        self, command: list[str], env: dict[str, str], seconds: float, say: Callable[[str], None]
    ) -> int | None:
        """Its exit status, or None if time ran out. Nothing that it started outlives it."""
        deadline = time.monotonic() + seconds
        # A pipe would stay open for as long as any background process held it.
        with tempfile.TemporaryFile("a+b", dir=self._folder) as file:
            output = _Output(file.fileno(), say)
            self._check()
            child = subprocess.Popen(
                command,
                cwd=self._folder / SOURCE,
                env={**os.environ, **env},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
            try:
                while child.returncode is None and time.monotonic() < deadline:
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_TICK)
                    output.forward()
                    self._check()
                if "SLURM_JOB_ID" in os.environ:
                    # Slurm signals a step before the worker. Such an end is no result.
                    time.sleep(_SLURM_SIGNAL_SECONDS)
                    self._check()
                return child.returncode
            finally:
                _end_session(child)
                output.finish()

    def _check(self) -> None:
        if self._interrupted or (self._folder / "stop").exists():
            raise Stopped("The job was stopped from outside.")


class _Output:
    def __init__(self, descriptor: int, say: Callable[[str], None]) -> None:
        self._descriptor, self._say = descriptor, say
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._offset = 0

    def forward(self, limit: int = MAX_LOG_BYTES) -> None:
        while self._offset < limit and (data := os.pread(self._descriptor, _CHUNK, self._offset)):
            self._offset += len(data)
            self._say(self._decoder.decode(data))

    def finish(self) -> None:
        self.forward()
        size = os.fstat(self._descriptor).st_size
        if size - _CHUNK > self._offset:
            self._say(f"\n[{size - _CHUNK - self._offset} bytes of output are left out]\n")
            self._offset = size - _CHUNK
        self.forward(size)


def _end_session(child: subprocess.Popen[bytes]) -> None:
    """The whole session, because ninja and `timeout` give their children groups of their own."""
    if child.poll() is None:
        _signal_session(child.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
    _signal_session(child.pid, signal.SIGKILL)
    child.wait()


def _signal_session(session: int, number: int) -> None:
    with suppress(OSError):
        os.killpg(session, number)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(process.name)) == session:
                os.kill(int(process.name), number)
