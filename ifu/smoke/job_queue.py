"""All the jobs of one smoke run. Asking for the same job again gives the same answer.

So a run is resumed by going through it from the start, in this process or in a later one.
"""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ifu.config.smoke import RunnerSettings
from ifu.smoke import cache
from ifu.smoke.job_run import STATE, JobRun, JobState
from ifu.smoke.jobs import Job
from ifu.smoke.runners.base import Runner
from ifu.system.json_files import load_json

# Nothing schedules these machines, and two jobs would share a GPU and a Python installation.
_ONE_AT_A_TIME = ("local", "ssh")


class JobQueue:
    def __init__(
        self,
        folder: Path,
        make_runner: Callable[[RunnerSettings], Runner],
        progress: Callable[[str], None],
    ) -> None:
        self._folder, self._make_runner, self._progress = folder, make_runner, progress
        self._runs: dict[Path, JobRun] = {}
        for job_folder in cache.open_jobs(folder):
            if not (run := self._load(job_folder)):
                shutil.rmtree(job_folder)
            elif run.state.finished:
                # Another machine collected it, and a CI cache was unpacked over this older folder.
                (job_folder / cache.OPEN).unlink()
                del self._runs[job_folder]

    @property
    def running(self) -> list[JobRun]:
        return [run for run in self._runs.values() if run.waiting]

    @property
    def fault(self) -> str:
        """The first failure of a runner, in any job."""
        return next((run.fault for run in self._runs.values() if run.fault), "")

    def run_of(self, job: Job, purpose: str) -> JobRun | None:
        """Starts the job if it is new. None while it waits for its machine."""
        folder = self._folder / f"{job.commit[:8]}-{cache.digest(job)}"
        run = self._runs.get(folder) or self._load(folder)
        if run is None:
            if job.runner.type in _ONE_AT_A_TIME and any(
                other.job.runner.type in _ONE_AT_A_TIME and other.job.runner.host == job.runner.host
                for other in self.running
            ):
                return None
            self._progress(purpose)
            run = self._open(folder, JobState(job))
            run.start()
        return run

    def look(self, patient: bool) -> None:
        for run in self.running:
            run.advance(patient)

    def wait(self) -> None:
        """Until one step or job has ended."""

        def ends() -> list[int]:
            tries = (run.journal.tries for run in self.running)
            return [sum(each.end.status != "unfinished" for each in run) for run in tries]

        before = ends()
        while before and ends() == before:
            self.look(patient=True)

    def halt(self) -> None:
        """Tell every job to end, all at once: a cancelled CI job has ten seconds to live."""
        unfinished = [run for run in self._runs.values() if not run.state.finished]
        with ThreadPoolExecutor(len(unfinished) + 1) as threads:
            threads.map(JobRun.halt, unfinished)

    def cancel(self) -> int:
        """End and forget each job that has not ended. Returns how many there were."""
        unfinished = {f: run for f, run in self._runs.items() if not run.state.finished}
        for folder, run in unfinished.items():
            # After a hang-up there is no terminal to write to.
            with suppress(OSError):
                self._progress(f"Ending the job ({run.job.runner.host or run.job.runner.type})")
            run.close("It was cancelled.")
            (folder / STATE).unlink(missing_ok=True)
        return len(unfinished)

    def forget_faults(self) -> None:
        """Have the jobs that a runner cut short run again. Their logs stay until then."""
        for path in self._folder.glob(f"*/{STATE}"):
            state = load_json(path, JobState)
            if state and state.fault:
                path.unlink()

    def _load(self, folder: Path) -> JobRun | None:
        state = load_json(folder / STATE, JobState)
        return self._open(folder, state) if state else None

    def _open(self, folder: Path, state: JobState) -> JobRun:
        runner = self._make_runner(state.job.runner)
        self._runs[folder] = JobRun(folder, state, runner, self._progress)
        return self._runs[folder]
