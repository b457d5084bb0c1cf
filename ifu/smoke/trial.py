"""Run the steps on the tested commit, or one of them on another commit, and read the results."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ifu.config.smoke import Step
from ifu.model.report import Report
from ifu.model.smoke import NOT_ASKED
from ifu.session import Session
from ifu.smoke.hipify import scan
from ifu.smoke.job_queue import JobQueue
from ifu.smoke.job_run import JobRun
from ifu.smoke.jobs import batches, make_job, needed_by, preparation
from ifu.smoke.journal import Event, StepTry
from ifu.smoke.outcome import StepOutcome, outcome_of
from ifu.smoke.triage.problem import Problem
from ifu.smoke.triage.sources import JobFiles
from ifu.text.phrases import short

_PENDING = StepOutcome(
    "not run", "Its job has not ended. Run `ifu smoke` to collect it.", pending=True
)


class Trial:
    def __init__(self, session: Session, report: Report, queue: JobQueue, folder: Path) -> None:
        self.session, self.report, self.queue, self.folder = session, report, queue, folder
        self.marked = {each.path for each in report.audit.findings if each.check == "markers"}
        self.marked |= {conflict.path for conflict in report.open_conflicts}
        # Markers fail the same way every time.
        retries = 0 if self.marked else session.config.smoke.retries
        self._settings = replace(session.config.smoke, retries=retries)
        self._read: dict[tuple[JobRun, str], StepOutcome] = {}
        self._sources: dict[tuple[JobRun, int], JobFiles] = {}

    def leg(self, arch: str, only: Sequence[str] | None) -> list[StepOutcome]:
        """Every step's outcome for one architecture. It starts the next job that is due."""
        outcomes: dict[str, StepOutcome] = {}
        for batch in batches(self._settings):
            wanted = [at for at, step in enumerate(batch) if only is None or step.name in only]
            asked = batch[: max(wanted, default=-1) + 1]
            barred: dict[str, StepOutcome] = {}
            for step in asked:
                if obstacle := self._obstacle(step, outcomes | barred):
                    barred[step.name] = obstacle
            due = [step for step in asked if step.name not in barred]
            if due:
                repeated = [
                    step
                    for step in preparation(self._settings, batch[0], due)
                    if not self._obstacle(step, {})
                    and (step.name not in outcomes or outcomes[step.name].status != "not run")
                ]
                outcomes |= self._job(self.report.commit, arch, repeated, due)
            outcomes |= barred
        unasked = StepOutcome("not run", NOT_ASKED)
        return [outcomes.get(step.name, unasked) for step in self._settings.steps]

    def probe(self, commit: str, arch: str, step: Step) -> StepOutcome:
        """One step's outcome on another commit, after the steps that it follows."""
        batch = next(batch for batch in batches(self._settings) if step in batch)
        batch = batch[: batch.index(step) + 1]
        earlier = [*preparation(self._settings, batch[0], batch), *batch[:-1]]
        return self._job(commit, arch, earlier, [step])[step.name]

    def _obstacle(self, step: Step, earlier: dict[str, StepOutcome]) -> StepOutcome | None:
        for name, outcome in earlier.items():
            if outcome.stops_later_steps:
                return _after(name, outcome)
        if self.marked and step.gpu:
            return StepOutcome("not run", "GPU steps wait until no conflict is left.")
        if ".gitmodules" in self.marked and self._settings.submodules:
            return StepOutcome("not run", "There is no checkout while .gitmodules has a conflict.")
        for other in needed_by(self._settings, step):
            if other.name in earlier and earlier[other.name].status == "not run":
                return StepOutcome("not run", f"It needs {other.name}, which was not run.")
        return None

    def _job(
        self, commit: str, arch: str, repeated: Sequence[Step], due: Sequence[Step]
    ) -> dict[str, StepOutcome]:
        job = make_job(self._settings, commit, arch, repeated, due)
        where = job.runner.host or job.runner.type
        names = ", ".join(step.name for step in due)
        run = self.queue.run_of(job, f"Testing {short(commit)} for {arch} on {where}: {names}")
        if run is None or run.waiting:
            return {step.name: _so_far(run, step) for step in due}
        outcomes: dict[str, StepOutcome] = {}
        stopper: tuple[str, StepOutcome] | None = None
        for step in (*repeated, *due):
            if stopper is None:
                outcome = self._outcome(run, step, scanned=step in due)
                stopper = (step.name, outcome) if outcome.stops_later_steps else None
            elif step == due[0]:
                name, outcome = stopper
                if not outcome.fault:
                    reason = f"{name} had to run first, and failed. {outcome.reason}"
                    outcome = replace(outcome, reason=reason)
            else:
                outcome = _after(*stopper)
            if step in due:
                outcomes[step.name] = replace(outcome, finished=run.state.finished)
        return outcomes

    def _outcome(self, run: JobRun, step: Step, scanned: bool) -> StepOutcome:
        if (run, step.name) not in self._read:

            def locate(problem: Problem, attempt: StepTry) -> Problem:
                if not problem.frames:
                    return replace(problem, message=problem.message.replace(f"{attempt.root}/", ""))
                return self._sources_of(run, attempt).locate(problem, attempt.root)

            outcome = outcome_of(step.name, run.journal, run.fault, locate)
            tries = run.journal.tries_of(step.name)
            if step.hipify and scanned and outcome.status == "passed":
                sources = self._sources_of(run, tries[0])
                found = scan(self.session, step, self.report.plan, sources)
                outcome = replace(found, seconds=outcome.seconds)
                text = "".join(
                    f"{p.place}: error: {p.message}\n" for p in found.problems if p.place
                )
                run.logs.record(Event("output", text=text), self.session.progress)
            log = run.state.url or (str(run.logs.path(step.name)) if tries else "")
            self._read[run, step.name] = replace(outcome, log=log)
        return self._read[run, step.name]

    def _sources_of(self, run: JobRun, attempt: StepTry) -> JobFiles:
        key, store, commit = (run, id(attempt)), self.session.store, run.job.commit
        if key not in self._sources:
            paths = (path for path, entry in store.files(commit).items() if entry.is_file)
            self._sources[key] = JobFiles(
                paths, lambda path: store.file(commit, path) or b"", attempt.written
            )
        return self._sources[key]


def _so_far(run: JobRun | None, step: Step) -> StepOutcome:
    """A pass is final as soon as the step ends, unless hipify's output is still to be scanned."""
    tries = run.journal.tries_of(step.name) if run and not step.hipify else []
    if tries and tries[0].end.status == "passed":
        return StepOutcome("passed", seconds=tries[0].end.seconds)
    return _PENDING


def _after(name: str, outcome: StepOutcome) -> StepOutcome:
    if outcome.pending:
        return _PENDING
    how = "could not be run" if outcome.fault else "failed"
    return StepOutcome("not run", f"{name} {how} before it.")
