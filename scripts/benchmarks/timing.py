"""Time processes, and compare one merge three ways."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

IFU = str(Path(sys.executable).with_name("ifu"))
ENVIRONMENT = os.environ | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "bench" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "bench@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}
# What ROCm/pytorch's workflow does after fetching. A conflict is committed with its markers.
PLAIN_SCRIPT = (
    "git checkout -q -b ifu fork; git merge -q upstream; git add -A; git commit -qm IFU; :"
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    cpu: float = 0  # the seconds of all its processes


def measure(
    command: Sequence[str], folder: Path, output: IO[bytes] | int = subprocess.DEVNULL
) -> Cost:
    environment = ENVIRONMENT | {"XDG_CACHE_HOME": str(folder / ".git/cache")}
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed: {errors.read().decode(errors='replace')}")
    return Cost(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def medians(runs: int, *attempts: Callable[[], Cost]) -> list[Cost]:
    """The attempts take turns, so that a change in the machine's load meets them all."""
    rounds = [[attempt() for attempt in attempts] for _ in range(runs)]
    return list(map(median, zip(*rounds, strict=True)))


def median(costs: Sequence[Cost]) -> Cost:
    seconds, megabytes, cpu = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), max(megabytes), statistics.median(cpu))


def git(folder: Path, *args: str, stdin: bytes = b"") -> str:
    done = subprocess.run(
        ["git", *args], cwd=folder, env=ENVIRONMENT, input=stdin, stdout=subprocess.PIPE, check=True
    )
    return done.stdout.decode().strip()


class Merge(NamedTuple):
    stores: list[Path]  # object folders, which are only read
    fork: str
    upstream: str

    def borrow(self, folder: Path) -> None:
        git(folder, "init", "-q", "--template=", "-b", "unborn")
        git(folder, "config", "gc.auto", "0")
        (folder / ".git/objects/info/alternates").write_text("".join(f"{s}\n" for s in self.stores))
        git(folder, "branch", "fork", self.fork)
        git(folder, "branch", "upstream", self.upstream)

    def cold(self, *command: str) -> Callable[[], Cost]:
        """Each run gets a new repository, so none finds a cache or an object of the last."""

        def attempt() -> Cost:
            with tempfile.TemporaryDirectory() as folder:
                self.borrow(Path(folder))
                return measure(command, Path(folder))

        return attempt

    def compare(self, runs: int, options: Sequence[str]) -> list[Cost]:
        """ifu, the plain script, and git's merge alone."""
        return medians(
            runs,
            self.cold(IFU, "merge", "--fork", "fork", "--upstream", "upstream", *options),
            self.cold("sh", "-c", PLAIN_SCRIPT),
            self.cold("git", "merge-tree", "--write-tree", "fork", "upstream"),
        )
