import json
import subprocess

import pytest

from tests.support.fork import BRANCH
from tests.support.github import REPO
from tests.support.github_actions import WORKFLOW, FakeActions
from tests.support.servers import isolated
from tests.support.smoke import SERVICES, config, smoke, step

RUNNER = {"type": "actions", "labels": ["linux.rocm.gpu.{arch}.1"]}
# In place of actions/upload-artifact, which act would have to download.
UPLOAD = """\
inputs: {name: {}, path: {}, overwrite: {}, retention-days: {}}
runs:
  using: composite
  steps:
    - {shell: bash, run: 'cp "${{ inputs.path }}" "$UPLOADS"'}
"""


@pytest.fixture
def actions(github, merged, tmp_path, monkeypatch):
    monkeypatch.setattr("ifu.smoke.runners.actions.sleep", lambda seconds: None)
    merged.git("remote", "add", "origin", str(github.path))
    merged.git("push", "-q", "origin", "dev", BRANCH)
    return FakeActions(github, tmp_path / "runs")


def on_actions(github, *steps, **settings):
    return github.config + config(*steps, **({"runner": RUNNER} | settings))


@pytest.mark.parametrize("tells_run_id", [True, False])
def test_it_dispatches_from_the_target_and_follows_that_run(merged, github, actions, tells_run_id):
    actions.tells_run_id, github.page_size = tells_run_id, 1
    done = smoke(merged, on_actions(github, step("build", "cat new.txt")))
    assert (done.status, done.statuses) == (0, ["passed"])
    assert "build | upstream" in done.err
    assert done.steps["build"]["log"] == actions.runs[0]["html_url"]
    (dispatch,) = actions.dispatches.values()
    assert dispatch["ref"] == "dev"
    assert dispatch["inputs"]["commit"] == merged.git("rev-parse", BRANCH)
    assert json.loads(dispatch["inputs"]["labels"]) == ["linux.rocm.gpu.gfx942.1"]


def test_a_dispatch_whose_answer_is_lost_is_not_sent_again(merged, github, actions):
    github.fail("POST", "dispatches", served=True)
    assert smoke(merged, on_actions(github, step("build", "true"))).statuses == ["passed"]
    assert len(actions.dispatches) == 1


def test_no_wait_sees_local_steps_through_and_starts_every_leg(merged, github, actions):
    actions.has_runner = False
    steps = step("quick", "true", runner="cpu"), step("build", "true")
    yaml = on_actions(github, *steps, runners={"cpu": {}}, arch=["gfx942", "gfx950"])
    assert smoke(merged, yaml, "--no-wait").statuses == ["passed", "not run"] * 2
    assert len(actions.dispatches) == 2
    actions.has_runner = True
    assert smoke(merged, yaml).statuses == ["passed"] * 4
    assert len(actions.dispatches) == 2


def test_a_job_that_holds_a_token_can_leave_out_local_steps(merged, github, actions, tmp_path):
    steps = step("here", f"touch {tmp_path}/ran", runner="cpu"), step("there", "true")
    yaml = on_actions(github, *steps, runners={"cpu": {}})
    assert smoke(merged, yaml, "--on", "actions").statuses == ["not run", "passed"]
    assert smoke(merged, yaml, "--on", "ssh").statuses == ["not run", "not run"]
    assert not (tmp_path / "ran").exists()
    assert smoke(merged, yaml, "--on", "local").statuses == ["passed", "not run"]
    assert len(actions.dispatches) == 1


def test_bisection_lends_the_remote_its_merges(merged, github, actions):
    done = smoke(merged, on_actions(github, step("build", "[ ! -e new.txt ]")), "--bisect")
    diagnosis = done.steps["build"]["diagnosis"]
    assert diagnosis["first_bad_commit"] == merged.git("rev-parse", "upstream")
    assert github.git("for-each-ref", "refs/ifu") == ""


def test_a_run_that_gets_no_runner_is_cancelled(merged, github, actions):
    actions.has_runner = False
    yaml = on_actions(github, step("build", "true"), runner=RUNNER | {"queue_timeout": 1})
    done = smoke(merged, yaml)
    assert (done.status, done.statuses) == (3, ["not run"])
    assert [run["conclusion"] for run in actions.runs] == ["cancelled", None]


def test_a_green_run_with_no_results_is_no_pass(merged, github, actions):
    actions.execute = lambda inputs, folder: 0
    done = smoke(merged, on_actions(github, step("build", "true")))
    assert (done.status, done.statuses, len(actions.dispatches)) == (3, ["not run"], 2)
    assert done.steps["build"]["diagnosis"]["classification"] == "infrastructure"


def test_a_missing_workflow_names_the_way_to_get_it(merged, github, actions):
    done = smoke(merged, on_actions(github, step("b", "true"), runner=RUNNER | {"workflow": "x"}))
    assert done.status == 3
    assert "ifu init --workflow" in done.result["fault"]


@pytest.mark.service
def test_the_workflow_passes_actionlint():
    tools = SERVICES / "actionlint/bin"
    command = [tools / "actionlint", f"-shellcheck={tools}/shellcheck", WORKFLOW]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.service
def test_act_runs_the_workflow(merged, github, actions, tmp_path):
    (tmp_path / "upload").mkdir()
    (tmp_path / "upload/action.yml").write_text(UPLOAD)
    server, logs = f"file://{github.root}", []

    def act(inputs, folder):
        (folder / "event.json").write_text(json.dumps({"inputs": inputs}))
        variables = {
            "GITHUB_SERVER_URL": server,
            "GITHUB_REPOSITORY": REPO,
            "UPLOADS": folder,
        }
        command = ["env", "ACT_DISABLE_VERSION_CHECK=1", SERVICES / "act/bin/act"]
        command += ["workflow_dispatch", "-W", WORKFLOW, "-e", folder / "event.json"]
        command += ["-P", "linux.rocm.gpu.gfx942.1=-self-hosted", "--container-daemon-socket=-"]
        command += ["--no-cache-server", "--artifact-server-addr=127.0.0.1"]
        command += ["--action-offline-mode", "--secret=GITHUB_TOKEN=ghs_theJobsOwnToken"]
        command += [f"--local-repository={server}/actions/upload-artifact@v6={tmp_path}/upload"]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        done = subprocess.run(isolated(*command), cwd=merged.path, capture_output=True, text=True)
        logs.append(done.stdout + done.stderr)
        return done.returncode

    actions.execute = act
    look = step("look", "{ env; git config --list; } >seen; ! grep 'gh[ps]_' seen")
    steps = step("build", "git rev-parse HEAD"), look, step("test", "[ ! -e new.txt ]")
    done = smoke(merged, on_actions(github, *steps))
    assert done.statuses == ["passed", "passed", "failed"], "".join(logs)
    assert f"build | {merged.git('rev-parse', BRANCH)}" in done.err
    assert done.steps["test"]["diagnosis"]["classification"] == "regression"
    assert [actions.runs[at]["conclusion"] for at in (0, 2)] == ["failure", "success"]
