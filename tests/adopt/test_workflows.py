"""The shipped workflows and the action: linted, and their scripts run against the fake GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from ifu.adopt.workflows import workflow_files
from ifu.config.load import ConfigSource, load
from ifu.model.errors import UsageError
from tests.support.fork import BRANCH, ifu
from tests.support.github_server import TOKEN
from tests.support.world import CLEAN, CONFLICTING

ROOT = Path(__file__).parents[2]
MIXED = """
fork: {remote: rocm}
smoke:
  runners: {gpu: {type: actions, labels: [mi300]}}
  steps: [{name: build, run: make}, {name: test, run: make test, runner: gpu}]
"""


def files(config=""):
    return workflow_files(load("ifu.yaml", ConfigSource(lambda path: config.encode())))


def jobs(name="ifu.yml", config=""):
    return yaml.safe_load(files(config)[f".github/workflows/{name}"])["jobs"]


def run_step(steps, name, folder, temp, values):
    """Run one step's script as a runner would. `values` stand in for its expressions."""
    (step,) = [step for step in steps if step.get("name", "").startswith(name)]
    own = {
        key: re.sub(r"\$\{\{ (.*?) \}\}", lambda found: values.get(found[1], ""), text)
        for key, text in step.get("env", {}).items()
    }
    temp.mkdir(exist_ok=True)
    env = {key: value for key, value in os.environ.items() if key != "GITHUB_TOKEN"} | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "RUNNER_TEMP": str(temp),
        "GITHUB_OUTPUT": str(temp / "outputs"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
        "BRANCH": BRANCH,
    }
    command = ["bash", "-e", "-o", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=folder, env=env | own, capture_output=True, text=True)


def outputs(temp):
    return dict(line.split("=", 1) for line in (temp / "outputs").read_text().splitlines())


@pytest.mark.service
@pytest.mark.parametrize("config", ["", MIXED])
def test_actionlint_accepts_them(fork, config):
    uses_action = {"uses": "./", "id": "a", "with": {"command": "run", "options": "--no-smoke"}}
    job = {
        "runs-on": "ubuntu-latest",
        "steps": [uses_action, {"run": "echo ${{ steps.a.outputs.ready }}"}],
    }
    fork.write(files(config) | {"action.yml": (ROOT / "action.yml").read_text()})
    fork.write({".github/workflows/own.yml": json.dumps({"on": "push", "jobs": {"a": job}})})
    actionlint = ROOT / ".services/actionlint/bin/actionlint"
    done = subprocess.run([actionlint], cwd=fork.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (fork.path / ".github/workflows/ifu-smoke.yml").exists() == bool(config)


def test_upstreams_code_runs_only_where_there_is_no_secret():
    found = jobs(config=MIXED)
    assert not re.search(r"secrets\.|github\.token|: write", yaml.dump(found["smoke"]))
    for name in set(found) - {"smoke"}:
        script = "\n".join(step.get("run", "") for step in found[name]["steps"])
        assert all("--on actions --format" in line for line in re.findall("ifu smoke.*", script))
        assert "ifu run" not in script or "--no-smoke" in script


@pytest.mark.parametrize("name", ["ifu.yml", "ifu-audit.yml", "ifu-finish.yml"])
def test_no_expression_reaches_a_shell_and_no_checkout_keeps_a_token(name):
    for step in (step for job in jobs(name, MIXED).values() for step in job["steps"]):
        assert "${{" not in step.get("run", "")
        if step.get("uses", "").startswith("actions/checkout"):
            assert step["with"]["persist-credentials"] is False


@pytest.mark.parametrize("source", ["", "rocm-ifu"])
def test_a_bare_name_is_never_installed(tmp_path, source):
    steps = jobs()["merge"]["steps"]
    done = run_step(steps, "Install", tmp_path, tmp_path, {"vars.IFU_SOURCE": source})
    assert done.returncode == 2
    assert "Set the repository variable IFU_SOURCE" in done.stdout


@pytest.mark.parametrize(
    ("url", "kept"), [("https://code.test/ifu", True), ("https://me:secret@code.test/ifu", False)]
)
def test_the_default_source_is_the_commit_that_wrote_them(monkeypatch, url, kept):
    origin = json.dumps({"url": url, "vcs_info": {"commit_id": "a" * 40}})
    installed = type("Installed", (), {"read_text": lambda self, name: origin})()
    monkeypatch.setattr(metadata, "distribution", lambda name: installed)
    assert (f"git+{url}@{'a' * 40}" in files()[".github/workflows/ifu.yml"]) == kept


def test_gitea_is_pointed_to_cron():
    with pytest.raises(UsageError, match="Gitea"):
        files("pr: {forge: gitea}")


def test_the_jobs_take_a_merge_to_a_ready_pull_request(world, github):
    world.more_config = "smoke: {steps: [{name: build, run: 'test -f notes.txt'}]}"
    world.push("dev", {"ifu.yaml": world.config})
    world.upstream.commit(CLEAN)
    found, values = jobs(), {"secrets.IFU_TOKEN": TOKEN}

    def job(name, *names, steps=None):
        clone, temp = world.clone(), world.folder / name
        for step in names:
            done = run_step(steps or found[name]["steps"], step, clone.path, temp, values)
            assert done.returncode == 0, done.stdout + done.stderr
        return temp

    merged = job("merge", "Merge", "Write the summary")
    assert json.loads(outputs(merged)["untested"]) == [
        {"branch": BRANCH, "commit": github.tip(BRANCH)}
    ]
    assert github.pulls[0]["html_url"] in (merged / "summary").read_text()
    assert github.pulls[0]["draft"]
    shutil.copytree(job("smoke", "Run the smoke") / "smoke", world.folder / "publish/results/a")
    values["matrix.commit"] = github.tip(BRANCH)
    assert outputs(job("publish", "Post", "Write the summary"))["ready"] == "true"
    assert not github.pulls[0]["draft"]
    world.land(BRANCH)
    finished = job("finish", "Tag", steps=jobs("ifu-finish.yml")["finish"]["steps"])
    assert "Port the kernel" in (finished / "summary").read_text()


def test_the_gate_fails_on_markers_and_the_action_stays_green(world, github):
    world.push("dev", {"ifu.yaml": world.config})
    world.upstream.commit(CONFLICTING)
    temp = world.folder / "temp"
    temp.mkdir()
    (temp / "ifu-venv").symlink_to(sys.prefix)
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    inputs = {"inputs.command": "run", "inputs.options": "--target\ndev", "inputs.token": TOKEN}
    done = run_step(steps, "Run", world.clone().path, temp, inputs)
    assert done.returncode == 0, done.stderr
    assert (outputs(temp)["status"], outputs(temp)["branch"]) == ("1", BRANCH)
    world.switch(BRANCH)
    gate = run_step(jobs("ifu-audit.yml")["audit"]["steps"], "Audit", world.person.path, temp, {})
    assert gate.returncode == 1
    assert "::error file=kernel.txt" in gate.stdout


def test_the_pre_commit_hook_stamps_the_files_that_it_is_given(fork, monkeypatch):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    fork.diverge(
        {"a.txt": "a\n"}, {"ifu.yaml": f"upstream: {{url: '{fork.path}', ref: upstream}}"}, {}
    )
    fork.write({"-new.py": "x = 1\n", "other.py": "y = 1\n"})
    monkeypatch.chdir(fork.path)
    assert ifu(*hook["entry"].split()[1:], *hook["args"], "-new.py").status == 0
    assert "Advanced Micro Devices" in (fork.path / "-new.py").read_text()
    assert (fork.path / "other.py").read_text() == "y = 1\n"
