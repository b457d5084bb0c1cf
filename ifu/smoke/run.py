"""One smoke run from start to result: resume it, wait for it, or cancel it."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from ifu.config.smoke import RUNNER_TYPES, SmokeSettings, Step
from ifu.model.errors import IfuError, UsageError, did_you_mean
from ifu.model.report import Report
from ifu.model.smoke import SmokeResult, StepResult
from ifu.model.value import Value
from ifu.session import Session
from ifu.smoke import cache
from ifu.smoke.diagnose import diagnose
from ifu.smoke.job_queue import JobQueue
from ifu.smoke.jobs import Job
from ifu.smoke.outcome import StepOutcome
from ifu.smoke.results import definitions
from ifu.smoke.runners.factory import Runners
from ifu.smoke.trial import Trial
from ifu.system.json_files import load_json, save_json
from ifu.system.lock import holding
from ifu.system.signals import signals_to
from ifu.text.phrases import short

# The names of the steps to run, or None for all.
StepSelection = tuple[str, ...] | None

# In the run's folder while a bisection is under way, so that any later call goes on with it.
_BISECTING = "bisecting"
# In the run's folder: the branch whose tip it tests.
_BRANCH = "branch"


class SmokeOptions(Value, frozen=True):
    wait_for: tuple[str, ...] = RUNNER_TYPES  # jobs on other types are left running
    again: bool = True  # start afresh if the last test of this commit is over
    bisect: bool = False
    only: StepSelection = None  # such a partial result is not the commit's stored one
    on_step: Callable[[SmokeResult], None] = lambda result: None  # while more is to come


class _InUse(Exception):
    """Another ifu is following that run."""


def smoke(session: Session, report: Report, options: SmokeOptions) -> SmokeResult:
    """Test `report.commit`, or collect the test that an earlier call left running."""
    if not session.config.smoke.steps:
        return SmokeResult(report.commit, ())
    folder = _folder(session, report.commit, options.only)
    with _queue(session, report, folder) as queue:
        _end_superseded(session, report, folder.parent)
        cache.prune(folder.parent)
        if (folder / cache.RESULT).exists() and not cache.open_jobs(folder):
            if options.again:
                cache.empty(folder)
            queue.forget_faults()
        save_json(folder / _BRANCH, report.branch)
        if options.bisect:
            (folder / _BISECTING).touch()
        trial = Trial(session, report, queue, folder)
        try:
            with signals_to(signal.default_int_handler):
                result = _follow(trial, options, (folder / _BISECTING).exists())
        except KeyboardInterrupt:
            _abandon(queue, folder)
            raise
        if not cache.open_jobs(folder):
            save_json(folder / cache.RESULT, result)
        return result


def stored_result(session: Session, commit: str) -> SmokeResult | None:
    """The last finished result for exactly this commit and today's settings."""
    return load_json(_folder(session, commit, None) / cache.RESULT, SmokeResult)


def cancel(session: Session, report: Report, only: StepSelection) -> int:
    """End what an earlier call left running. Returns the number of jobs."""
    folder = _folder(session, report.commit, only)
    with _queue(session, report, folder) as queue:
        return _abandon(queue, folder)


@contextmanager
def _queue(
    session: Session, report: Report, folder: Path, on_wait: Callable[[], None] | None = None
) -> Iterator[JobQueue]:
    waiting = partial(session.progress, "Waiting for another ifu that is testing this commit")
    with holding(folder / cache.LOCK, on_wait or waiting), ExitStack() as closing:
        yield JobQueue(folder, Runners(session, report.plan, closing).make, session.progress)


def _end_superseded(session: Session, report: Report, runs: Path) -> None:
    """A job left running for an earlier tip of the branch would hold its GPU for nothing."""

    def give_way() -> None:
        raise _InUse

    for folder in runs.iterdir() if report.branch else ():
        is_earlier = not folder.name.startswith(report.commit[:12]) and cache.open_jobs(folder)
        if is_earlier and load_json(folder / _BRANCH, str) == report.branch:
            with suppress(_InUse, IfuError), _queue(session, report, folder, give_way) as queue:
                session.progress(
                    f"{report.branch} has moved since {short(folder.name)} was started"
                )
                _abandon(queue, folder)


def select(
    settings: SmokeSettings, names: tuple[str, ...], types: tuple[str, ...]
) -> StepSelection:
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


def _folder(session: Session, commit: str, only: StepSelection) -> Path:
    settings = session.config.smoke
    key = settings if only is None else [settings, only]
    return cache.run_folder(session.repo.git_dir, commit, key)


def _abandon(queue: JobQueue, folder: Path) -> int:
    """Jobs that have ended keep their results, so the next call goes on from there."""
    # A cancelled CI job gets a second signal, which must not keep the word from any runner.
    with signals_to(lambda number, frame: None):
        queue.halt()
    (folder / _BISECTING).unlink(missing_ok=True)
    count = queue.cancel()
    queue.forget_faults()
    return count


def _follow(trial: Trial, options: SmokeOptions, bisect: bool) -> SmokeResult:
    settings, queue = trial.session.config.smoke, trial.queue
    queue.look(patient=False)
    while True:
        steps = tuple(
            _step_result(trial, step, arch, outcome, bisect)
            for arch in settings.arch
            for step, outcome in zip(settings.steps, trial.leg(arch, options.only), strict=True)
        )
        result = SmokeResult(trial.report.commit, steps, bool(queue.running), queue.fault)
        jobs = (run.job for run in queue.running)
        if not any(job.runner.type in options.wait_for or _leads_in(trial, job) for job in jobs):
            return result
        options.on_step(result)
        queue.wait()


def _leads_in(trial: Trial, job: Job) -> bool:
    """Even --no-wait sees such a job through, or the long one after it would never start."""
    last = job.spec["steps"][-1]
    is_quick = job.runner.type == "local" or (job.runner.type == "ssh" and last["send_written"])
    has_successor = last["name"] != trial.session.config.smoke.steps[-1].name
    return is_quick and has_successor and job.commit == trial.report.commit


def _step_result(
    trial: Trial, step: Step, arch: str, outcome: StepOutcome, bisect: bool
) -> StepResult:
    settings = trial.session.config.smoke
    diagnosis = diagnose(trial, step, arch, outcome, bisect) if outcome.problems else None
    is_compared = bool(diagnosis and not diagnosis.classification and trial.queue.running)
    return StepResult(
        step.name,
        outcome.status,
        outcome.reason,
        step.runner if step.runner in settings.runners else settings.runner.type,
        arch,
        outcome.seconds,
        outcome.log,
        diagnosis,
        settings.label(step, arch),
        outcome.finished,
        definitions(trial.session.config)[settings.label(step, arch)],
        outcome.pending or is_compared,
    )
