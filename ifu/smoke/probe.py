"""Try a runner with an empty job, before hours are spent on a real one."""

import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ifu.config.smoke import SmokeSettings
from ifu.model.errors import IfuError
from ifu.smoke.job_queue import JobQueue
from ifu.smoke.jobs import Job, batches, make_job
from ifu.smoke.runners.direct import DirectRunner
from ifu.smoke.runners.factory import Runners
from ifu.smoke.runners.machine import Machine, telling
from ifu.smoke.runners.slurm import SlurmRunner
from ifu.worker.spec import SOURCE, StepSpec

_ASKS_FOR_GPUS = re.compile(r"--gres|--gpus|-G|--exclusive")
# The registry gave out the manifest. Podman reads only lists of them, and an old docker no OCI one.
_FOUND_BUT_UNREAD = re.compile(r"single images as manifest lists|unsupported manifest")
_HAS_PYTHON = "import sys; sys.version_info >= (3, 8) or sys.exit('Python is older than 3.8')"


def jobs_to_probe(settings: SmokeSettings) -> Iterator[tuple[str, Job]]:
    """The configured jobs, each with the names of its steps."""
    for arch in settings.arch:
        for batch in batches(settings):
            names = ", ".join(settings.label(step, arch) for step in batch)
            yield names, make_job(settings, "0" * 40, arch, (), batch)


def probe_slurm(job: Job, runners: Runners) -> str:
    """A node may be hours away, so Slurm is only asked whether it would take the job."""
    runner = runners.make(job.runner)
    assert isinstance(runner, SlurmRunner)
    requests = runner.requests(job)
    needs_gpu = any(step["gpu"] for step in job.spec["steps"])
    if needs_gpu and not any(map(_ASKS_FOR_GPUS.match, requests)):
        raise IfuError("A step needs a GPU, and the job asks Slurm for none.", "Set `gres`.")
    machine = Machine(job.runner, lambda job, folder: None)
    machine.run(shlex.join([job.runner.python, "-c", _HAS_PYTHON]))
    machine.run(shlex.join(["sbatch", *requests, "--test-only", "--wrap=true"]))
    return f"Slurm would take it with {' '.join(requests)}. No node or image was tried."


def probe_machine(job: Job, runners: Runners) -> str:
    """Try the real worker on a machine: its Python, isolation, each image, and the GPU."""

    def check_out(job: Job, folder: Path) -> None:
        runners.protect(folder)
        (folder / SOURCE).mkdir()

    machine = Machine(job.runner, check_out)
    images = dict.fromkeys(step["image"] for step in job.spec["steps"] if step["image"])
    pulled = [image for image in images if _is_pulled(machine, job, image)]
    spec = job.spec.copy()
    spec["steps"] = [_emptied(step, pulled) for step in spec["steps"]]
    with tempfile.TemporaryDirectory(prefix="ifu-") as folder:
        queue = JobQueue(Path(folder), lambda s: DirectRunner(s, check_out), lambda message: None)
        run = queue.run_of(replace(job, spec=spec, runner=replace(job.runner, retries=0)), "")
        while queue.running:
            queue.wait()
    assert run is not None
    tries = (each for each in run.journal.tries if each.end.status != "passed")
    failed = [f"An empty step failed. {each.log.strip()[-300:]}" for each in tries]
    if cause := next(filter(None, (run.fault, *run.journal.skipped.values(), *failed)), None):
        raise IfuError(cause)
    tried = ["It ran an empty job", *(f"in {image}" for image in pulled)]
    if any(step["gpu"] for step in spec["steps"]):
        tried.append(f"and saw a {spec['arch']}")
    pulls = (
        f" The first run pulls {image}, so nothing was tried in it."
        for image in images
        if image not in pulled
    )
    return f"{' '.join(tried)}.{''.join(pulls)}"


def _emptied(step: StepSpec, pulled: list[str]) -> StepSpec:
    image = step["image"] if step["image"] in pulled else ""
    emptied: StepSpec = {**step, "run": "true", "requires": "", "junit": "", "retries": 0}
    # A machine that runs ROCm from an image need not have `rocminfo` outside it.
    return {**emptied, "image": image, "gpu": step["gpu"] and image == step["image"]}


def _is_pulled(machine: Machine, job: Job, image: str) -> bool:
    engine, name = shlex.quote(job.runner.engine), shlex.quote(image)
    try:
        state, _ = machine.ask(
            f"if {engine} image inspect -- {name} >/dev/null 2>&1; then state=pulled; "
            f"else {engine} info >/dev/null && {engine} manifest inspect -- {name} >/dev/null "
            f"|| exit; fi; {telling('$state')}"
        )
    except IfuError as error:
        if _FOUND_BUT_UNREAD.search(error.cause):
            return False
        raise IfuError(
            f"{image} is not to be had. {error.cause}",
            "Check the runner's `engine` and the step's `image`, and log in to its registry there.",
        ) from None
    return state == "pulled"
