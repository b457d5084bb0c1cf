"""Cut the configured steps into jobs. A job is one checkout on one runner, for one architecture."""

import io
import shlex
import zipfile
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ifu import worker
from ifu.config.smoke import RunnerSettings, SmokeSettings, Step
from ifu.model.value import Value
from ifu.worker.spec import JobSpec, StepSpec, longest_seconds

_HIPIFY = 'python3 "$IFU_WORKER" hipify'
_TOOL_CHECKS = {
    "torch": f"{_HIPIFY} find-torch",
    "perl": "command -v hipify-perl || { echo 'hipify-perl is not on PATH.'; false; }",
}


class Job(Value, frozen=True):
    commit: str
    runner: RunnerSettings
    spec: JobSpec
    submodules: bool

    @property
    def seconds(self) -> int:
        return longest_seconds(self.spec)


def batches(settings: SmokeSettings) -> list[list[Step]]:
    """Neighbours on one runner share a job. Hipify ends one, because ifu must scan its output."""
    found: list[list[Step]] = []
    for step in settings.steps:
        last = found[-1][-1] if found else None
        if last and not last.hipify and settings.runner_of(last) == settings.runner_of(step):
            found[-1].append(step)
        else:
            found.append([step])
    return found


def local_seconds(settings: SmokeSettings) -> int:
    """The longest that ifu may wait, if it leaves the long jobs of other machines running."""
    seconds = 0
    for batch in batches(settings):
        kind = settings.runner_of(batch[0]).type
        if kind == "local" or (kind == "ssh" and batch[-1].hipify):
            job = make_job(settings, "", "", preparation(settings, batch[0], batch), batch)
            seconds += job.seconds * len(settings.arch) * (1 + settings.compare)
    return seconds


def needed_by(settings: SmokeSettings, step: Step) -> list[Step]:
    """The earlier steps that `step` needs: hipify, those it names, and their own needs."""
    names, found = set(step.needs), []
    for earlier in reversed(settings.steps[: settings.steps.index(step)]):
        if earlier.name in names or (earlier.hipify and not step.hipify):
            names.update(earlier.needs)
            found.append(earlier)
    return found[::-1]


def preparation(settings: SmokeSettings, first: Step, due: Sequence[Step]) -> list[Step]:
    """The steps before a batch's `first` to run again, since each job has a fresh checkout."""
    needed = {other.name for step in due for other in needed_by(settings, step)}
    runner = settings.runner_of(first)
    return [
        step
        for step in settings.steps[: settings.steps.index(first)]
        if step.name in needed or settings.runner_of(step) == runner
    ]


def make_job(
    settings: SmokeSettings, commit: str, arch: str, repeated: Sequence[Step], batch: Sequence[Step]
) -> Job:
    runner = _for_arch(settings.runner_of(batch[0]), arch)
    steps = [_step_spec(settings, step, commit, arch) for step in (*repeated, *batch)]
    steps[-1]["send_written"] = batch[-1].hipify is not None
    spec = JobSpec(
        arch=arch,
        device_check=settings.device_check,
        engine=runner.engine,
        engine_options=list(runner.engine_options),
        isolate=runner.isolate,
        writable=list(runner.writable),
        steps=steps,
    )
    return Job(commit, runner, spec, settings.submodules)


def _step_spec(settings: SmokeSettings, step: Step, commit: str, arch: str) -> StepSpec:
    run, requires = step.run, step.requires
    if step.hipify and step.hipify.tool != "command":
        run = f"{_HIPIFY} {shlex.join([step.hipify.tool, *(step.hipify.folders or '.')])}"
        requires = "\n".join(filter(None, (_TOOL_CHECKS[step.hipify.tool], requires)))
    env = {name: text.replace("{arch}", arch) for name, text in (settings.env | step.env).items()}
    return StepSpec(
        name=step.name,
        run=run,
        timeout=step.timeout,
        # A second try would see the first one's output, and write nothing.
        retries=0 if step.hipify else settings.retries,
        requires=requires,
        needs=[other.name for other in needed_by(settings, step)],
        gpu=step.gpu,
        image=(settings.image if step.image is None else step.image).replace("{arch}", arch),
        env={"IFU_ARCH": arch, "IFU_COMMIT": commit} | env,
        junit=step.junit,
        send_written=False,
    )


def _for_arch(runner: RunnerSettings, arch: str) -> RunnerSettings:
    filled: dict[str, object] = {}
    for key, value in msgspec.structs.asdict(runner).items():
        if isinstance(value, str):
            filled[key] = value.replace("{arch}", arch)
        elif isinstance(value, tuple):
            filled[key] = tuple(text.replace("{arch}", arch) for text in value)
    return replace(runner, **filled)


def bundle(spec: JobSpec) -> bytes:
    """The worker and one job, as a zip file that Python can run."""
    start = f"from ifu_worker.main import main\n\nraise SystemExit(main({spec!a}))\n"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__main__.py", start)
        for path in sorted(Path(worker.__file__).parent.glob("*.py")):
            archive.writestr(f"ifu_worker/{path.name}", path.read_bytes())
    return data.getvalue()
