"""Settings of the smoke test."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, field

from ifu.config.fields import Name, Pattern, Positive, doc
from ifu.model.value import Value

RunnerType = Literal["local", "ssh", "slurm", "actions"]
RUNNER_TYPES: tuple[RunnerType, ...] = get_args(RunnerType)
Retries = Annotated[int, Meta(ge=0, le=10)]

# The presets put hipify there. Until a config defines it, it is the default runner.
_PRESET_RUNNER = "cpu"
# The keys that only some types of runner read.
_SSH_KEYS = ("folder", "host", "ssh_options")
_RUNNER_KEYS: dict[RunnerType, tuple[str, ...]] = {
    "local": ("folder",),
    "ssh": _SSH_KEYS,
    "slurm": (*_SSH_KEYS, "partition", "gres", "cpus", "memory", "time_limit", "sbatch_options"),
    "actions": ("labels",),
}


class RunnerSettings(Value, frozen=True):
    type: Annotated[RunnerType, doc("How steps are run.")] = "local"
    host: Annotated[str, doc("ssh: `[user@]host`. slurm: the login node, if not this one.")] = ""
    ssh_options: Annotated[tuple[str, ...], doc("More arguments for ssh, such as a port.")] = ()
    folder: Annotated[
        str,
        doc("Where checkouts go. Default: the temporary folder for local, else ~/.cache/ifu."),
    ] = ""
    partition: Annotated[str, doc("slurm: the partition.")] = ""
    gres: Annotated[str, doc("slurm: the devices to ask for, such as `gpu:mi300:1`.")] = ""
    cpus: Annotated[Positive | None, doc("slurm: cores. Default: 16, or all that a node has.")] = (
        None
    )
    memory: Annotated[str, doc("slurm: such as `64G`. Default: those cores' share of a node.")] = ""
    time_limit: Annotated[
        Positive | None, doc("slurm: the most seconds to ask for. Default: the partition's limit.")
    ] = None
    sbatch_options: Annotated[tuple[str, ...], doc("slurm: more arguments for sbatch.")] = ()
    labels: Annotated[tuple[Name, ...], doc("actions: the labels of the runner to use.")] = ()
    workflow: Annotated[Name, doc("actions: the workflow's file name.")] = "ifu-smoke.yml"
    python: Annotated[Name, doc("Python 3.8 or newer on an ssh or Slurm machine.")] = "python3"
    engine: Annotated[Name, doc("What runs containers: docker or podman.")] = "docker"
    engine_options: Annotated[tuple[str, ...], doc("More arguments for `docker run`.")] = ()
    isolate: Annotated[
        bool, doc("Run steps in namespaces. If false, they run only where no token is in reach.")
    ] = True
    writable: Annotated[
        tuple[Name, ...], doc("Folders in which isolated steps may leave files, such as a cache.")
    ] = ()
    queue_timeout: Annotated[Positive, doc("Seconds that a job may wait to start.")] = 21600
    retries: Annotated[Retries, doc("More tries after a lost connection or a lost job.")] = 3

    def __post_init__(self) -> None:
        for key in (*_RUNNER_KEYS["slurm"], "labels"):
            if getattr(self, key) and key not in _RUNNER_KEYS[self.type]:
                raise ValueError(f"a runner of type {self.type} takes no `{key}`")
        if self.type == "ssh" and not self.host:
            raise ValueError("an ssh runner needs `host`")
        if self.type == "actions" and not self.labels:
            raise ValueError("an actions runner needs `labels`")
        if self.host.startswith("-"):
            raise ValueError("`host` is no host name; options go in `ssh_options`")


class HipifySettings(Value, frozen=True):
    tool: Annotated[
        Literal["command", "torch", "perl"],
        doc("The step's own `run`, torch's hipify, or hipify-perl."),
    ] = "command"
    folders: Annotated[
        tuple[Name, ...], doc("What is hipified. Every C, C++ and CUDA file in it is scanned.")
    ] = ()
    skip: Annotated[
        tuple[Pattern, ...], doc("Sources not to scan, beside `audit.cuda_only_paths`.")
    ] = ()
    allow: Annotated[tuple[Name, ...], doc("CUDA names that may stay. `*` is a wildcard.")] = ()
    only_new: Annotated[
        bool, doc("Accept a name in a file whose HIP view had it before the merge.")
    ] = False


class Step(Value, frozen=True):
    name: Annotated[Name, doc("Shown in reports and commit statuses.")]
    run: Annotated[str, doc("A bash script, run in the checkout with `-e -o pipefail`.")] = ""
    timeout: Annotated[Positive, doc("Seconds that one try may take.")] = 3600
    runner: Annotated[str, doc("A name from `smoke.runners`. Default: `smoke.runner`.")] = ""
    gpu: Annotated[bool, doc("It needs a GPU, and is not run without one.")] = False
    image: Annotated[str | None, doc("A container image to run in. Default: `smoke.image`.")] = None
    env: Annotated[dict[Name, str], doc("More environment variables.")] = field(
        default_factory=dict
    )
    requires: Annotated[str, doc("A command that must succeed, or the step is not run.")] = ""
    needs: Annotated[tuple[Name, ...], doc("Earlier steps whose files this one uses.")] = ()
    junit: Annotated[str, doc("The JUnit files that it writes, as a glob pattern.")] = ""
    hipify: Annotated[HipifySettings | None, doc("Scan its output for CUDA names.")] = None

    def __post_init__(self) -> None:
        tool = self.hipify.tool if self.hipify else "command"
        if tool == "command" and not self.run.strip():
            raise ValueError("`run` is missing")
        if tool != "command" and self.run:
            raise ValueError("give either `run` or `hipify.tool`")


class SmokeSettings(Value, frozen=True):
    runner: Annotated[RunnerSettings, doc("Where steps run by default.")] = RunnerSettings()
    runners: Annotated[dict[Name, RunnerSettings], doc("Runners that steps can name.")] = field(
        default_factory=dict
    )
    steps: Annotated[tuple[Step, ...], doc("Run in order, until one fails.")] = ()
    arch: Annotated[tuple[Name, ...], doc("GPU architectures. Each gets every step.")] = ("gfx942",)
    image: Annotated[str, doc("A container image for the steps.")] = ""
    env: Annotated[dict[Name, str], doc("Environment variables for every step.")] = field(
        default_factory=dict
    )
    submodules: Annotated[bool, doc("Check submodules out too.")] = True
    device_check: Annotated[Name, doc("A command that prints the GPUs' architectures.")] = (
        'PATH="$PATH:${ROCM_PATH:-/opt/rocm}/bin" rocminfo'
    )
    retries: Annotated[Retries, doc("More tries of a failed step, to tell if it is flaky.")] = 1
    compare: Annotated[bool, doc("Run a failed step on the fork's base too.")] = True

    def __post_init__(self) -> None:
        if not self.arch or len(set(self.arch)) < len(self.arch):
            raise ValueError("`arch` must name each architecture once, and at least one")
        earlier: set[str] = set()
        for step in self.steps:
            # A forge does not tell commit statuses apart by case.
            if step.name.lower() in map(str.lower, earlier):
                raise ValueError(f"two steps are named `{step.name}`")
            if step.runner not in ("", _PRESET_RUNNER, *self.runners):
                raise ValueError(f"`runners` lacks `{step.runner}`, which `{step.name}` names")
            if unknown := sorted(set(step.needs) - earlier):
                raise ValueError(f"`{step.name}` needs `{unknown[0]}`, which is no earlier step")
            earlier.add(step.name)

    def runner_of(self, step: Step) -> RunnerSettings:
        return self.runners.get(step.runner, self.runner)

    def label(self, step: Step, arch: str) -> str:
        return f"{step.name} ({arch})" if len(self.arch) > 1 else step.name
