"""The worker's commands. A job is a folder, and a lock in it shows that the job is alive.

No process id is kept, because hours later it may belong to something else.
"""

from __future__ import annotations

import fcntl
import os
import signal
import sys
import time
from pathlib import Path

from .hipify import hipify
from .process import Watch
from .spec import EVENTS, JobSpec
from .steps import run_steps

_STOP_SECONDS = 60


def main(job: JobSpec) -> int:
    folder = Path(sys.argv[0]).resolve().parent
    command, *arguments = sys.argv[1:]
    if command == "hipify":
        return hipify(arguments[0], arguments[1:])
    lock = os.open(folder / "lock", os.O_CREAT | os.O_RDWR)
    if command == "poll":
        return _poll(folder, lock, int(arguments[0]), float(arguments[1]))
    if command in ("halt", "stop"):
        (folder / "stop").touch()
        return 0 if command == "halt" or _ends_within(lock, _STOP_SECONDS) else 1
    if command == "start":
        fcntl.flock(lock, fcntl.LOCK_EX)
        if os.fork():
            return 0
        _detach(folder)
    return _run(job, folder, echo=command == "show")


def _run(job: JobSpec, folder: Path, echo: bool) -> int:
    watch = Watch(folder, echo)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: watch.interrupt())
    return 0 if run_steps(job, folder, watch) else 1


def _detach(folder: Path) -> None:
    """Outlive the terminal or the connection that started the job."""
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    errors = os.open(folder / "worker.log", os.O_CREAT | os.O_WRONLY)
    os.dup2(errors, 1)
    os.dup2(errors, 2)


def _poll(folder: Path, lock: int, offset: int, seconds: float) -> int:
    """The state comes first, so that `ended` is followed by every event."""
    out = sys.stdout.buffer
    out.write(b"\nifu-job ended\n" if _ends_within(lock, seconds) else b"\nifu-job running\n")
    if (folder / EVENTS).exists():
        with open(folder / EVENTS, "rb") as events:
            events.seek(offset)
            out.write(events.read())
    return 0


def _ends_within(lock: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.02)
        else:
            return True
