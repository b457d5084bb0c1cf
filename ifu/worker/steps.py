"""Run a job's steps in order, until one fails."""

from __future__ import annotations

import json
import os
import re
import shutil
import time
from pathlib import Path

from . import files, junit
from .container import Container, granted_devices
from .isolation import Exposed, Protected, isolating, require_no_token
from .process import Stopped, Watch
from .spec import BUNDLE, PROTECTED, SCRATCH, SOURCE, JobSpec, StepSpec

_CHECK_SECONDS = 120
_BASH = ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c"]


class _Fault(Exception):
    """The machine cannot run the step, whatever the commit holds."""


def run_steps(job: JobSpec, folder: Path, watch: Watch) -> bool:
    """True unless a step failed."""
    (folder / SCRATCH).mkdir(exist_ok=True)
    steps = _Steps(job, folder, watch)
    try:
        passed = all(steps.run(step) for step in job["steps"])
    except (Stopped, _Fault, OSError) as fault:
        watch.send("fault", text=str(fault))
        watch.show(f"{fault}\n")
        return False
    finally:
        steps.end()
    watch.send("done")
    return passed


class _Steps:
    def __init__(self, job: JobSpec, folder: Path, watch: Watch) -> None:
        self._job, self._folder, self._watch = job, folder, watch
        self._source = folder / SOURCE
        self._checked_out = files.stamps(self._source)
        self._containers: dict[str, Container] = {}
        self._started: list[Container] = []
        self._skipped: set[str] = set()
        self._isolation: list[str] = []

    def end(self) -> None:
        """Containers first: they hold a GPU, and a cancelled worker has only seconds to live."""
        for container in self._containers.values():
            container.kill()
        for container in self._started:
            container.delete_files()
        for name in (SOURCE, SCRATCH):
            shutil.rmtree(self._folder / name, ignore_errors=True)

    def run(self, step: StepSpec) -> bool:
        """Whether the job may go on."""
        if reason := self._obstacle(step):
            self._skipped.add(step["name"])
            self._watch.send("skip", step=step["name"], text=reason)
            self._watch.show(f"== {step['name']}: not run. {reason}\n")
            return True
        for _ in range(step["retries"] + 1):
            if (status := self._try(step)) != "failed":
                break
        return status == "passed"

    def _obstacle(self, step: StepSpec) -> str:
        if missing := [name for name in step["needs"] if name in self._skipped]:
            return f"It needs {missing[0]}, which was not run."
        try:
            self._isolation = [] if step["image"] else self._isolate()
        except Exposed as refusal:
            return str(refusal)
        if step["gpu"] and (reason := self._missing_gpu(step)):
            return reason
        if step["requires"]:
            succeeded, output = self._ask(step, step["requires"])
            if not succeeded:
                return _last_line(output) or f"This must succeed first: {step['requires']}"
        return ""

    def _isolate(self) -> list[str]:
        folder, file = self._folder, self._folder / PROTECTED
        protected = Protected(*json.loads(file.read_text())) if file.exists() else Protected()
        if not self._job.get("isolate", True):
            require_no_token(protected, "its runner has `isolate: false`", "Remove that")
            return []
        writable = [str(folder / SOURCE), str(folder / SCRATCH)]
        for path in map(os.path.expanduser, self._job.get("writable", [])):
            os.makedirs(path, exist_ok=True)
            writable.append(path)
        return isolating(protected, folder, writable, dict(os.environ))

    def _missing_gpu(self, step: StepSpec) -> str:
        # A target may carry features, as in gfx942:xnack-.
        arch = self._job["arch"].partition(":")[0]
        succeeded, output = self._ask(step, self._job["device_check"])
        found = sorted(set(re.findall(r"\bgfx[0-9a-f]{3,}\b", output)))
        if not succeeded:
            return f"No {arch} GPU was found. {_last_line(output)}".strip()
        if arch not in found:
            return f"No {arch} GPU was found. The machine has {', '.join(found) or 'none'}."
        return ""

    def _ask(self, step: StepSpec, script: str) -> tuple[bool, str]:
        output: list[str] = []
        status = self._watch.run(*self._command(step, script), _CHECK_SECONDS, output.append)
        return status == 0, "".join(output)

    def _try(self, step: StepSpec) -> str:
        watch, source = self._watch, self._source
        command, env = self._command(step, step["run"])
        before = files.stamps(source) if step["send_written"] else self._checked_out
        old_reports = junit.reports(source, step["junit"])
        watch.send("begin", step=step["name"], text=str(source))
        watch.show(f"== {step['name']}\n")
        log: list[str] = []

        def say(text: str) -> None:
            log.append(text)
            watch.say(text)

        began = time.monotonic()
        code = watch.run(command, env, step["timeout"], say)
        seconds = round(time.monotonic() - began, 2)
        tests, flaw = junit.judge(source, step["junit"], old_reports) if step["junit"] else ([], "")
        status = "timed out" if code is None else "failed" if code or tests or flaw else "passed"
        if step["send_written"] or status != "passed":
            written = files.written_since(source, before)
            for path in written if status == "passed" else files.mentioned(written, "".join(log)):
                watch.send("file", path=path, text=files.text_of(source / path))
        watch.send("end", status=status, code=code or 0, seconds=seconds, tests=tests, text=flaw)
        return status

    def _command(self, step: StepSpec, script: str) -> tuple[list[str], dict[str, str]]:
        env = {
            "IFU_SOURCE": str(self._source),
            "IFU_SCRATCH": str(self._folder / SCRATCH),
            "IFU_WORKER": str(self._folder / BUNDLE),
            **step["env"],
        }
        if not step["image"]:
            return [*self._isolation, *_BASH, script], env
        return self._container(step["image"], step["timeout"]).wrap([*_BASH, script], env), {}

    def _container(self, image: str, seconds: int) -> Container:
        if image not in self._containers:
            container = self._containers[image] = Container(self._job, self._folder, image)
            command = container.start_command(granted_devices())
            output: list[str] = []
            if self._watch.run(command, {}, max(seconds, _CHECK_SECONDS), output.append) != 0:
                raise _Fault(f"Could not start {image}: {''.join(output).strip()[-500:]}")
            self._started.append(container)
            container.trust_checkout()
        return self._containers[image]


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2][:300]
