"""One container for each image. It lasts for the job, so that what a step installs stays."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from .spec import BUNDLE, SCRATCH, SOURCE, JobSpec

DEVICES = ("/dev/kfd", "/dev/dri")
_END_SECONDS = 25


class Container:
    def __init__(self, job: JobSpec, folder: Path, image: str) -> None:
        self._job, self._folder, self._image = job, folder, image
        self._name = f"ifu-{os.urandom(6).hex()}"

    def start_command(self, devices: list[str]) -> list[str]:
        folder, job = self._folder, self._job
        command = [job["engine"], "run", "--detach", "--rm", "--name", self._name]
        command += ["--shm-size=16g", "--entrypoint=sleep"]
        command += [f"--volume={folder / name}:{folder / name}" for name in (SOURCE, SCRATCH)]
        command += [f"--volume={folder / BUNDLE}:{folder / BUNDLE}:ro"]
        command += [f"--device={device}" for device in devices]
        command += sorted({f"--group-add={os.stat(device).st_gid}" for device in devices})
        # If the worker is killed outright, the container still ends.
        lifetime = sum(step["timeout"] * (step["retries"] + 1) + 600 for step in job["steps"])
        return [*command, *job["engine_options"], self._image, str(lifetime)]

    def wrap(self, command: list[str], env: dict[str, str]) -> list[str]:
        # The container's user does not own the checkout, which git would refuse.
        trust = {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": "*"}
        variables = {**{f"GIT_CONFIG_{name}": value for name, value in trust.items()}, **env}
        options = [f"--env={name}={value}" for name, value in variables.items()]
        options.append(f"--workdir={self._folder / SOURCE}")
        return [self._job["engine"], "exec", *options, self._name, *command]

    def end(self) -> None:
        """Files that the container's root wrote can be deleted only from inside it."""
        mounts = [str(self._folder / name) for name in (SOURCE, SCRATCH)]
        for command in (
            self.wrap(["find", *mounts, "-mindepth", "1", "-delete"], {}),
            [self._job["engine"], "kill", self._name],
        ):
            with suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(command, capture_output=True, timeout=_END_SECONDS)
