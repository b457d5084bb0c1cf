"""One smoke run from start to result: resume it, wait for it, or cancel it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ifu.config.smoke import SmokeSettings, Step
from ifu.model.errors import UsageError, did_you_mean
from ifu.model.report import Report
from ifu.model.smoke import SmokeResult, StepResult
from ifu.session import Session
from ifu.smoke import cache
from ifu.smoke.definition import definitions
from ifu.smoke.diagnose import diagnose
from ifu.smoke.job_queue import JobQueue
from ifu.smoke.jobs import Job
from ifu.smoke.outcome import Outcome
from ifu.smoke.runners.factory import Runners
from ifu.smoke.trial import Trial

# The names of the steps to run, or None for all.
Selection = tuple[str, ...] | None

# In the run's folder while a bisection is under way, so that any later call goes on with it.
_BISECTING = "bisecting"


def run(session: Session, report: Report, wait: bool, bisect: bool, only: Selection) -> SmokeResult:
    folder = _folder(session, report.commit, only)
    with cache.locked(folder, session.progress), ExitStack() as closing:
        cache.prune(folder.parent)
        is_over = (folder / cache.RESULT).exists() and not cache.open_jobs(folder)
        # Polling with --no-wait, or asking for the culprit, must not start hours of work afresh.
        if is_over and wait and not bisect:
            cache.empty(folder)
        if bisect:
            (folder / _BISECTING).touch()
        queue = JobQueue(folder, Runners(session, report.plan, closing).make, session.progress)
        if is_over:
            queue.forget(only_faults=True)
        trial = Trial(session, report, queue, folder)
        try:
            with _signals_interrupt():
                result = _follow(trial, wait, (folder / _BISECTING).exists(), only)
        except KeyboardInterrupt:
            _abandon(queue, folder)
            raise
        if not cache.open_jobs(folder):
            cache.save(folder / cache.RESULT, result)
        return result


def cancel(session: Session, report: Report, only: Selection) -> int:
    """End what an earlier call left running. Returns the number of jobs."""
    folder = _folder(session, report.commit, only)
    with cache.locked(folder, session.progress), ExitStack() as closing:
        runners = Runners(session, report.plan, closing)
        return _abandon(JobQueue(folder, runners.make, session.progress), folder)


def select(settings: SmokeSettings, names: tuple[str, ...], types: tuple[str, ...]) -> Selection:
    """The steps with one of these names, on one of these types of runner. None given means any."""
    known = [step.name for step in settings.steps]
    for name in names:
        if name not in known:
            raise UsageError(f"There is no smoke step `{name}`.", did_you_mean(name, known))
    chosen = tuple(
        step.name
        for step in settings.steps
        if (not names or step.name in names)
        and (not types or settings.runner_of(step).type in types)
    )
    return None if len(chosen) == len(known) else chosen


def _folder(session: Session, commit: str, only: Selection) -> Path:
    settings = session.config.smoke
    key = settings if only is None else [settings, only]
    return cache.run_folder(session.repo.git_dir, commit, key)


def _abandon(queue: JobQueue, folder: Path) -> int:
    count = queue.cancel()
    (folder / _BISECTING).unlink(missing_ok=True)
    if not (folder / cache.RESULT).exists():
        queue.forget()
    return count


def _follow(trial: Trial, wait: bool, bisect: bool, only: Selection) -> SmokeResult:
    settings, queue = trial.session.config.smoke, trial.queue
    queue.look(patient=False)
    while True:
        steps = tuple(
            _step_result(trial, step, arch, outcome, bisect)
            for arch in settings.arch
            for step, outcome in zip(settings.steps, trial.leg(arch, only), strict=True)
        )
        if not any(wait or _leads_in(trial, run.job) for run in queue.running):
            return SmokeResult(trial.report.commit, steps, bool(queue.running), queue.fault)
        queue.wait()


def _leads_in(trial: Trial, job: Job) -> bool:
    """Even --no-wait sees such a job through, or the long one after it would never start."""
    last = job.spec["steps"][-1]
    is_quick = job.runner.type == "local" or (job.runner.type == "ssh" and last["send_written"])
    has_successor = last["name"] != trial.session.config.smoke.steps[-1].name
    return is_quick and has_successor and job.commit == trial.report.commit


def _step_result(trial: Trial, step: Step, arch: str, outcome: Outcome, bisect: bool) -> StepResult:
    settings = trial.session.config.smoke
    return StepResult(
        step.name,
        outcome.status,
        outcome.reason,
        step.runner if step.runner in settings.runners else settings.runner.type,
        arch,
        outcome.seconds,
        outcome.log,
        diagnose(trial, step, arch, outcome, bisect) if outcome.problems else None,
        settings.label(step, arch),
        outcome.finished,
        definitions(trial.session.config)[settings.label(step, arch)],
    )


@contextmanager
def _signals_interrupt() -> Iterator[None]:
    """A cancelled CI job gets SIGTERM and a closed terminal SIGHUP. Both must end the jobs."""
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGTERM, signal.SIGHUP) if in_main else ()
    usual = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in usual:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in usual:
            signal.signal(number, signal.SIG_DFL)
