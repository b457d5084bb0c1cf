"""Run `ifu smoke` on a Fork, in this process or in one that can be interrupted."""

import fcntl
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.fork import BRANCH

SERVICES = Path(__file__).parents[2] / ".services"


def step(name, run, **more):
    return {"name": name, "run": run, **more}


def config(*steps, **settings):
    return f"smoke: {json.dumps({'steps': steps, **settings})}\n"


def smoke(fork, yaml, *args):
    """The command's outcome, with `result` for its smoke JSON and `steps` by label."""
    done = fork.ifu("smoke", "--branch", BRANCH, "--format", "json", *args, config=yaml)
    assert done.out, done.err
    done.result = json.loads(done.out)["smoke"]
    done.steps = {each["label"]: each for each in done.result["steps"]}
    done.statuses = [each["status"] for each in done.result["steps"]]
    return done


def start_smoke(fork, yaml):
    file = fork.path.with_name("smoke.yaml")
    file.write_text(yaml)
    options = ["--repo", fork.path, "--config", file, "--branch", BRANCH, "--format", "json"]
    command = [sys.executable, "-m", "ifu", "smoke", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def eventually(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.02)
    raise AssertionError("It never happened.")


class Sleeper:
    """A step's script that sleeps in a process group of its own, as ninja's children do."""

    def __init__(self, folder):
        self._file = folder / "sleeper"
        # A lock shows that it lives, since its process id means nothing outside its namespace.
        self.script = f"exec 9>{self._file}; flock 9; set -m; sleep 600 & echo up >&9; wait"

    def started(self):
        return self._file.exists() and self._file.read_text().strip()

    def ended(self):
        with open(self._file) as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True


@pytest.fixture
def hip_tools(monkeypatch):
    """Let steps find the hipify and the device libraries that scripts/services/hip.sh installs."""
    monkeypatch.setenv("PYTHONPATH", str(SERVICES / "torch"))
    monkeypatch.setenv("HIP_DEVICE_LIB_PATH", str(SERVICES / "device-libs/lib/amdgcn/bitcode"))
