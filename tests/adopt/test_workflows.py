"""The shipped workflows and the action: linted, and their scripts run against the fake GitHub."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata
from pathlib import Path
from threading import Thread
from zipfile import ZipFile

import pytest
import yaml

from ifu.adopt.workflows import workflow_files
from ifu.config.load import ConfigSource, load
from ifu.forge.statuses import outranks, step_status
from ifu.model.errors import UsageError
from ifu.model.smoke import NOT_ASKED, StepResult
from tests.support import smoke
from tests.support.fork import BRANCH, Fork, ifu
from tests.support.github_server import TOKEN
from tests.support.smoke import Sleeper, eventually
from tests.support.world import CLEAN, CONFLICTING

ROOT = Path(__file__).parents[2]
MIXED = """
fork: {remote: rocm}
smoke:
  runners: {gpu: {type: actions, labels: [mi300]}}
  steps: [{name: build, run: make}, {name: test, run: make test, runner: gpu}]
"""
ASSISTED = "assist: {command: my-agent, secrets: AGENT_KEY, unattended: true}"


def files(config=""):
    return workflow_files(load("ifu.yaml", ConfigSource(lambda path: config.encode())))


def jobs(name="ifu.yml", config=""):
    return yaml.safe_load(files(config)[f".github/workflows/{name}"])["jobs"]


def start_step(steps, name, folder, temp, values):
    """Start one step's script as a runner would. `values` stand in for its expressions."""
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
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, env=env | own, text=True, **pipes)


def run_step(*arguments):
    process = start_step(*arguments)
    out, err = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def outputs(temp):
    return dict(line.split("=", 1) for line in (temp / "outputs").read_text().splitlines())


@pytest.mark.service
@pytest.mark.parametrize("config", ["", MIXED, MIXED + ASSISTED])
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
        assert re.findall(r"--on \w+", script) == ["--on actions"] * ("ifu smoke" in script)
        assert "ifu run" not in script or "--no-smoke" in script


@pytest.mark.parametrize("name", ["ifu.yml", "ifu-audit.yml", "ifu-finish.yml"])
def test_no_expression_reaches_a_shell_and_no_checkout_keeps_a_token(name):
    for step in (step for job in jobs(name, MIXED + ASSISTED).values() for step in job["steps"]):
        assert "${{" not in step.get("run", "")
        if step.get("uses", "").startswith("actions/checkout"):
            assert step["with"]["persist-credentials"] is False


@pytest.mark.parametrize("source", ["", "rocm-ifu"])
def test_a_bare_name_is_never_installed(tmp_path, source):
    steps = jobs()["merge"]["steps"]
    done = run_step(steps, "Fetch ifu", tmp_path, tmp_path, {"vars.IFU_SOURCE": source})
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


def test_enterprise_server_gets_the_artifact_actions_that_it_has():
    text = "".join(files(MIXED + "pr: {api: 'https://code.test/api/v3', repo: a/b}").values())
    assert set(re.findall(r"artifact@(\S+)", text)) == {"v3.2.2", "v3.1.0"}
    assert not re.search("overwrite:|pattern:", text)


def test_a_job_without_a_token_never_inherits_a_blobless_clone():
    filters = {name: job["steps"][0].get("with", {}).get("filter") for name, job in jobs().items()}
    assert filters["smoke"] is None
    assert all("'github-hosted' &&" in each for each in filters.values() if each)


def test_only_a_fork_with_other_machines_gets_the_hourly_run():
    hourly = ['cron: "53' in files(text)[".github/workflows/ifu.yml"] for text in ("", MIXED)]
    assert hourly == [False, True]


@pytest.mark.service
def test_ifu_comes_from_a_private_repository_with_its_pinned_versions(github, tmp_path):
    source = Fork(tmp_path / "source")
    for name in ("ifu", "rules"):
        shutil.copytree(ROOT / name, source.path / name, symlinks=True)
    names = ("pyproject.toml", "requirements.lock", "README.md", ".gitignore")
    commit = source.commit({name: (ROOT / name).read_text() for name in names})
    source.git("push", "-q", str(github.path), "HEAD:refs/heads/dev")
    values = {"vars.IFU_SOURCE": f"git+{github.url}@{commit}", "secrets.IFU_SOURCE_TOKEN": TOKEN}

    done = run_step(jobs()["merge"]["steps"], "Fetch ifu", tmp_path, tmp_path / "temp", values)

    assert done.returncode == 0, done.stderr
    (wheel,) = (tmp_path / "temp/ifu-wheel").iterdir()
    assert ZipFile(wheel).read("ifu/requirements.lock") == (ROOT / "requirements.lock").read_bytes()


def test_a_cancel_reaches_the_step_and_keeps_the_results_so_far(world, tmp_path):
    sleeper, temp = Sleeper(tmp_path), tmp_path / "temp"
    world.more_config = smoke.config(
        smoke.step("build", "true"), smoke.step("test", sleeper.script)
    )
    world.push("dev", {"ifu.yaml": world.config})
    world.upstream.commit(CLEAN)
    world.run("--no-smoke")
    results = temp / "smoke/smoke.json"
    shell = start_step(jobs()["smoke"]["steps"], "Run the smoke", world.clone().path, temp, {})
    eventually(lambda: sleeper.started() and results.exists() and "passed" in results.read_text())

    shell.send_signal(signal.SIGINT)

    shell.communicate()
    assert (shell.returncode != 0, sleeper.ended()) == (True, True)
    steps = json.loads(results.read_text())["smoke"]["steps"]
    assert [each["status"] for each in steps] == ["passed", "not run"]
    # The hourly run would start a pending step again, and a GPU must not be taken for this commit.
    assert not any(each["pending"] for each in steps)
    assert json.loads(results.read_text())["smoke"]["pending"]


def test_a_push_starts_its_builds_in_a_run_that_may_save_the_cache(tmp_path, monkeypatch):
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            calls.append((self.path, self.headers["Authorization"], body))
            self.send_response(204)
            self.end_headers()

    found = jobs(config=MIXED)
    values = {"github.token": TOKEN, "toJSON(github.ref_name)": '"dev"'}
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("GITHUB_REPOSITORY", "a/b")
        done = run_step(found["relay"]["steps"], "Ask", tmp_path, tmp_path, values)

    assert done.returncode == 0, done.stderr
    path = "/repos/a/b/actions/workflows/ifu.yml/dispatches"
    assert calls == [(path, f"Bearer {TOKEN}", {"ref": "dev", "inputs": {"refresh": "true"}})]
    assert found["merge"]["if"] == "github.event_name != 'workflow_run'"


def test_one_jobs_results_leave_the_other_jobs_build_to_be_collected():
    running = step_status(StepResult("test", "not run", label="test", pending=True), "")
    unasked = StepResult("test", "not run", NOT_ASKED, label="test")
    assert outranks(unasked, {})
    assert not outranks(unasked, {running.context: running})


def test_gitea_is_pointed_to_cron():
    with pytest.raises(UsageError, match="Gitea"):
        files("pr: {forge: gitea}")


def test_the_jobs_take_a_merge_to_a_ready_pull_request(world, github):
    world.more_config = "smoke: {steps: [{name: build, run: 'test -f notes.txt'}]}"
    world.push("dev", {"ifu.yaml": world.config})
    world.upstream.commit(CLEAN)
    found, values = jobs(), {"steps.app.outputs.token || secrets.IFU_TOKEN": TOKEN}

    def job(name, *names, steps=None):
        clone, temp = world.clone(), world.folder / name
        for step in names:
            done = run_step(steps or found[name]["steps"], step, clone.path, temp, values)
            assert done.returncode == 0, done.stdout + done.stderr
        return temp

    merged = job("merge", "Merge", "Write the summary")
    # Two tries of an hour, with their overhead, on the merge and on its base, and an hour to spare.
    limits = {"minutes": 320, "hosted-minutes": 320, "job-minutes": 350}
    assert json.loads(outputs(merged)["untested"]) == [
        {"branch": BRANCH, "commit": github.tip(BRANCH)} | limits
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


def test_the_model_runs_only_in_a_job_that_cannot_push():
    found = {name: yaml.dump(job) for name, job in jobs(config=MIXED + ASSISTED).items()}
    assert set(re.findall(r"secrets\.(\w+)", found["assist"])) == {"AGENT_KEY", "IFU_MODEL_KEY"}
    assert not re.search(r"github\.token|: write", found.pop("assist"))
    assert not re.search("AGENT_KEY|--save-answers", "".join(found.values()))
    assert "--no-assist" in found["merge"]
    assert "assist" not in jobs(config="assist: {command: my-agent}")


def test_the_jobs_take_a_models_answer_to_the_draft(world, github, agent):
    both = "one\nthe fork's two\nupstream's two\nthree\n"
    world.more_config = agent.config(f"write('kernel.txt', {both!r})", unattended=True)
    world.push("dev", {"ifu.yaml": world.config})
    world.upstream.commit(CONFLICTING)
    found, values = (
        jobs(config=world.config),
        {"steps.app.outputs.token || secrets.IFU_TOKEN": TOKEN},
    )

    def job(name, *names):
        clone, temp = world.clone(), world.folder / name
        for step in names:
            steps = [
                s | {"env": {"REMOTE": "origin", "COMMIT": ""} | s.get("env", {})}
                for s in found[name]["steps"]
            ]
            done = run_step(steps, step, clone.path, temp, values)
            assert done.returncode == 0, done.stdout + done.stderr
        return temp

    published = json.loads(outputs(job("merge", "Merge", "Write the summary"))["published"])
    asked = job("assist", "Ask the model")
    assert published == [{"branch": BRANCH, "commit": github.tip(BRANCH)}]
    shutil.copytree(asked / "answers", world.folder / "answers/answers")
    job("answers", "Verify and push")

    world.switch(BRANCH)
    assert (world.person.show("kernel.txt").decode(), len(agent.briefs)) == (both, 1)
    assert (github.pulls[0]["draft"], "1 unreviewed answer" in github.pulls[0]["body"]) == (
        True,
        True,
    )


def test_a_refresh_asks_the_model_about_its_failed_steps_alone(world, github, agent, monkeypatch):
    fails = smoke.step("build", "if grep second notes.txt; then echo 'error: bad'; exit 1; fi")
    mends = agent.config("write('notes.txt', 'mended')", unattended=True)
    world.more_config = f"{smoke.config(fails)}\n{mends}"
    world.push("dev", {"ifu.yaml": world.config})
    world.upstream.commit(CONFLICTING | CLEAN)
    world.run("--no-smoke", "--no-assist")
    found, temp = jobs(config=world.config), world.folder / "temp"
    for name, value in {
        "REFRESH": "true",
        "REMOTE": "origin",
        "COMMIT": github.tip(BRANCH),
    }.items():
        monkeypatch.setenv(name, value)

    run_step(found["smoke"]["steps"], "Run the smoke", world.clone().path, temp, {})
    shutil.copytree(temp / "smoke", temp / "results/direct")
    done = run_step(found["assist"]["steps"], "Ask the model", world.clone().path, temp, {})

    assert "|| needs.smoke.result != 'skipped'" in found["assist"]["if"]
    assert done.returncode == 0, done.stderr
    assert [brief.partition("\n")[0] for brief in agent.briefs] == [
        "# Mend the failed smoke step build"
    ]
    assert '"reply"' in (temp / "answers/answers.json").read_text()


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
