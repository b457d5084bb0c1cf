"""One container for each image. It lasts for the job, so that what a step installs stays."""

from __future__ import annotations

import errno
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from .spec import BUNDLE, SCRATCH, SOURCE, JobSpec, longest_seconds

# Slurm and CI runners name the job's GPUs in these.
_VISIBLE_DEVICES = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES")
_ENGINE_SECONDS = 120
# The container's user does not own the checkout. Git before 2.38 believes only a file about that.
_TRUST = (
    'for folder in "$PWD" "*"; do git config --system --add safe.directory "$folder" '
    '|| git config --global --add safe.directory "$folder"; done'
)


def granted_devices(dev: Path = Path("/dev")) -> list[str]:
    """The GPUs that this process was given. An engine's daemon is outside the job's cgroup."""
    nodes = sorted(str(node) for node in dev.glob("dri/renderD*") if _is_granted(node))
    return [str(dev / "kfd"), *nodes] if (dev / "kfd").exists() else []


def _is_granted(node: Path) -> bool:
    try:
        os.close(os.open(node, os.O_RDWR))
    except OSError as error:
        # A cgroup refuses with EPERM. A missing group gives EACCES first, and hides that answer.
        return error.errno == errno.EACCES and "SLURM_JOB_ID" not in os.environ
    return True


class Container:
    def __init__(self, job: JobSpec, folder: Path, image: str) -> None:
        self._job, self._folder, self._image = job, folder, image
        self._engine, self._name = job["engine"], f"ifu-{os.urandom(6).hex()}"
        self._mounts = [str(folder / name) for name in (SOURCE, SCRATCH)]

    def start_command(self, devices: list[str]) -> list[str]:
        options = self._job["engine_options"]
        given = " ".join(options).replace("=", " ")
        if "--device /dev/dri" in given:
            devices = [device for device in devices if "/dri/" not in device]
        own = [f"--volume={self._folder / BUNDLE}:{self._folder / BUNDLE}:ro"]
        own += [f"--device={device}" for device in devices]
        if "--group-add keep-groups" not in given:
            own += self._groups(devices)
        # Podman refuses a size for memory that is the host's.
        if "--ipc host" not in given and "--shm-size" not in given:
            own.append("--shm-size=16g")
        own += [f"--env={n}={os.environ[n]}" for n in _VISIBLE_DEVICES if n in os.environ]
        # If the worker is killed outright, the container still ends.
        lifetime = longest_seconds(self._job)
        return self._run(["--detach", "--name", self._name, *own], "sleep", str(lifetime))

    def _groups(self, devices: list[str]) -> list[str]:
        # Without root, podman maps the container's groups to others than the host's.
        if devices and os.geteuid() and b"podman" in self._ask([self._engine, "--version"]):
            return ["--group-add=keep-groups"]
        return sorted({f"--group-add={os.stat(device).st_gid}" for device in devices})

    def _run(self, options: list[str], program: str, *arguments: str) -> list[str]:
        options = [*options, *(f"--volume={mount}:{mount}" for mount in self._mounts)]
        options += [f"--entrypoint={program}", *self._job["engine_options"]]
        return [self._engine, "run", "--rm", *options, self._image, *arguments]

    def trust_checkout(self) -> None:
        self._ask(self.wrap(["bash", "-c", _TRUST], {}))

    def wrap(self, command: list[str], env: dict[str, str]) -> list[str]:
        # For an image in which neither of git's files can be written.
        trust = {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": "*"}
        variables = {**{f"GIT_CONFIG_{name}": value for name, value in trust.items()}, **env}
        options = [f"--env={name}={value}" for name, value in variables.items()]
        options.append(f"--workdir={self._folder / SOURCE}")
        return [self._engine, "exec", *options, self._name, *command]

    def kill(self) -> None:
        self._ask([self._engine, "kill", self._name])

    def delete_files(self) -> None:
        """What the container's root wrote can be deleted only from inside a container."""
        self._ask(self._run([], "find", *self._mounts, "-mindepth", "1", "-delete"))

    def _ask(self, command: list[str]) -> bytes:
        with suppress(OSError, subprocess.TimeoutExpired):
            return subprocess.run(command, capture_output=True, timeout=_ENGINE_SECONDS).stdout
        return b""
