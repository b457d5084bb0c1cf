"""A shell and a folder for jobs, on this machine or on one that ssh reaches."""

import os
import shlex
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import IO

from ifu.config.smoke import RunnerSettings
from ifu.model.errors import IfuError
from ifu.model.value import decode
from ifu.smoke.jobs import Job, bundle
from ifu.smoke.runners.base import CheckOut, Unreachable
from ifu.system.environment import command_environment
from ifu.worker.spec import BUNDLE

# They follow the configured ones, and ssh takes the first value that it sees.
_SSH_DEFAULTS = (
    "BatchMode=yes",
    "ConnectTimeout=20",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=4",
    # The steps run upstream's code, which must not get the use of this machine's keys.
    "ForwardAgent=no",
    "ForwardX11=no",
)
_NO_CONNECTION = 255
_STATE_MARK = b"\nifu-job "
_ANSWER_SECONDS = 900


def telling(state: str) -> str:
    """The command with which a script gives `Machine.ask` its state. That is a shell word."""
    return f"printf '\\nifu-job %s\\n' {state}"


class Machine:
    def __init__(self, settings: RunnerSettings, check_out: CheckOut) -> None:
        self._settings, self._check_out = settings, check_out
        self.name = settings.host or "this machine"

    def folder(self, job_name: str) -> str:
        """Over ssh, a relative path starts at the home folder."""
        settings = self._settings
        default = tempfile.gettempdir() if settings.type == "local" else "~/.cache/ifu"
        path = os.path.join(settings.folder or default, job_name)
        if settings.host:
            return os.path.join(".", path.removeprefix("~/"))
        return os.path.abspath(os.path.expanduser(path))

    def place(self, job: Job, name: str) -> None:
        """Put the checkout and the worker into the job's folder."""
        folder = self.folder(name)
        if not self._settings.host:
            Path(folder).mkdir(mode=0o700, parents=True)
            self._fill(job, Path(folder))
            return
        quoted = shlex.quote(folder)
        # A machine that is down shows before the checkout is made.
        self.run(f"mkdir -p {quoted} && chmod 700 {quoted}")
        with tempfile.TemporaryDirectory(prefix="ifu-") as copy, tempfile.TemporaryFile() as packed:
            self._fill(job, Path(copy))
            with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
                for entry in Path(copy).iterdir():
                    archive.add(entry, entry.name)
            packed.seek(0)
            self.run(f"cd {quoted} && tar -xzmo -f -", packed)

    def _fill(self, job: Job, folder: Path) -> None:
        (folder / BUNDLE).write_bytes(bundle(job.spec))
        self._check_out(job, folder)

    def remove(self, name: str) -> None:
        folder = shlex.quote(self.folder(name))
        self.run(
            f"rm -rf {folder} 2>/dev/null || {{ chmod -R u+rwx {folder} && rm -rf {folder}; }}"
        )

    def ask(self, script: str) -> tuple[str, bytes]:
        """The state that the script tells, and all that follows. A login script may print first."""
        _, mark, answer = self.run(script).partition(_STATE_MARK)
        if not mark:
            raise IfuError(f"{self.name} did not say how the job is doing.")
        state, _, rest = answer.partition(b"\n")
        return decode(state).strip(), rest

    def run(self, script: str, stdin: IO[bytes] | None = None) -> bytes:
        settings, command = self._settings, ["sh", "-c", script]
        if settings.host:
            defaults = [word for option in _SSH_DEFAULTS for word in ("-o", option)]
            ssh = ["ssh", *settings.ssh_options, *defaults, "-T", settings.host]
            command = [*ssh, shlex.join(command)]
        try:
            done = subprocess.run(
                command,
                stdin=stdin or subprocess.DEVNULL,
                capture_output=True,
                env=command_environment(),
                timeout=None if stdin else _ANSWER_SECONDS,
            )
        except FileNotFoundError:
            raise IfuError(f"{command[0]} is not on PATH.", "Install it.") from None
        except subprocess.TimeoutExpired:
            raise Unreachable(f"{self.name} did not answer for {_ANSWER_SECONDS} s.") from None
        complaint = decode(done.stderr).strip()[-500:] or f"exit status {done.returncode}"
        if settings.host and done.returncode == _NO_CONNECTION:
            raise Unreachable(f"Could not reach {self.name}: {complaint}")
        if done.returncode:
            raise IfuError(f"A command failed on {self.name}: {complaint}")
        return done.stdout
