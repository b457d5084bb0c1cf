import signal
from pathlib import Path

import pytest

from ifu.git.repo import Repo
from ifu.history.find_config import find_config
from ifu.session import Session
from ifu.smoke.results import definitions
from ifu.smoke.run import stored_result
from tests.support.fork import BRANCH
from tests.support.smoke import Sleeper, config, eventually, smoke, start_smoke, step

MI300 = "echo '  Name: gfx942'"


def test_steps_share_a_throwaway_checkout_of_the_tip(merged, tmp_path):
    (merged.path / "a.txt").write_text("uncommitted\n")
    first = step("build", "git rev-parse HEAD; cat a.txt new.txt; echo $IFU_ARCH >built")
    runner = {"folder": str(tmp_path / "jobs")}
    done = smoke(merged, config(first, step("test", "cat built"), runner=runner))
    tip = merged.git("rev-parse", BRANCH)
    assert (done.status, done.statuses, done.result["commit"]) == (0, ["passed"] * 2, tip)
    assert Path(done.steps["build"]["log"]).read_text() == f"{tip}\nbase\nupstream\n"
    assert "test | gfx942" in done.err
    assert merged.git("status", "--porcelain") == "M a.txt"
    assert not list((tmp_path / "jobs").iterdir())


def test_a_failure_in_a_pipe_fails_the_step_and_later_steps_are_not_run(merged, tmp_path):
    later = step("test", f"touch {tmp_path}/ran")
    done = smoke(merged, config(step("build", "exit 4 | cat\ntrue"), later))
    assert (done.status, done.statuses) == (1, ["failed", "not run"])
    assert done.steps["build"]["reason"] == "It exited with 4."
    assert not (tmp_path / "ran").exists()


def test_no_token_reaches_a_step_or_its_checkout(merged, monkeypatch):
    token = "ghp_mustNeverBeSeen"
    monkeypatch.setenv("GITHUB_TOKEN", token)
    monkeypatch.setenv("ALIAS", f"Bearer {token}")
    merged.git("config", "http.extraheader", f"Authorization: {token}")
    look = step("look", "{ env; git config --list; } >seen; ! grep 'ghp_must.*' seen")
    assert smoke(merged, config(look)).statuses == ["passed"]


def test_a_time_limit_ends_all_that_the_step_started(merged, tmp_path):
    sleeper = Sleeper(tmp_path)
    done = smoke(merged, config(step("hang", sleeper.script, timeout=1), compare=False))
    assert (done.status, done.statuses) == (1, ["failed"])
    assert "timed out" in done.steps["hang"]["reason"]
    eventually(sleeper.ended)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_job(merged, tmp_path, number):
    sleeper = Sleeper(tmp_path)
    jobs = tmp_path / "jobs"
    process = start_smoke(merged, config(step("s", sleeper.script), runner={"folder": str(jobs)}))
    eventually(sleeper.started)
    process.send_signal(number)
    process.communicate()
    assert process.returncode == 130
    eventually(sleeper.ended)
    assert not list(jobs.iterdir())


@pytest.mark.parametrize(
    ("check", "status", "words"),
    [
        (MI300, "passed", ""),
        ("echo Name: gfx90a", "not run", "The machine has gfx90a"),
        ("echo 'ROCk module is NOT loaded'", "not run", "The machine has none"),
        ("echo gfx942; exit 1", "not run", "No gfx942 GPU"),
    ],
)
def test_a_gpu_step_confirms_the_device(merged, check, status, words):
    steps = step("gpu", "true", gpu=True), step("cpu", "true")
    done = smoke(merged, config(*steps, device_check=check))
    assert (done.status, done.statuses) == (0, [status, "passed"])
    assert words in done.steps["gpu"]["reason"]


def test_gpu_steps_wait_until_the_markers_are_gone(fork):
    fork.diverge({"a.txt": "base\n"}, {"a.txt": "fork\n"}, {"a.txt": "upstream\n"}).merge()
    yaml = config(step("cpu", "true"), step("gpu", "true", gpu=True), device_check=MI300)
    assert smoke(fork, yaml).statuses == ["passed", "not run"]
    tip = fork.commit({"a.txt": "both\n"}, on=BRANCH)
    done = smoke(fork, yaml)
    assert (done.statuses, done.result["commit"]) == (["passed", "passed"], tip)


def test_a_missing_tool_is_not_run_and_neither_is_what_needs_it(merged):
    steps = [
        step("build", "true", requires="echo 'No compiler.'; false"),
        step("test", "true", needs="build"),
        step("lint", "true"),
    ]
    done = smoke(merged, config(*steps))
    assert (done.status, done.statuses) == (0, ["not run", "not run", "passed"])
    assert done.steps["build"]["reason"] == "No compiler."


def test_each_architecture_gets_every_step(merged):
    build = step("build", "[ $TARGET = rocm-gfx942 ]", env={"TARGET": "rocm-{arch}"})
    done = smoke(merged, config(build, step("t", "true"), arch=["gfx90a", "gfx942"], compare=False))
    assert {label: each["status"] for label, each in done.steps.items()} == {
        "build (gfx90a)": "failed",
        "t (gfx90a)": "not run",
        "build (gfx942)": "passed",
        "t (gfx942)": "passed",
    }


def test_another_runner_repeats_only_what_its_steps_need(merged, tmp_path):
    steps = [
        step("generate", "touch generated"),
        step("lint", "touch linted"),
        step("test", "[ -e generated -a ! -e linted ]; pwd", runner="far", needs="generate"),
    ]
    done = smoke(merged, config(*steps, runners={"far": {"folder": str(tmp_path / "far")}}))
    assert done.statuses == ["passed"] * 3
    assert f"test | {tmp_path}/far/" in done.err


def test_a_runner_is_not_taken_after_a_failure(merged, tmp_path):
    steps = step("compile", "false"), step("test", "true", runner="gpu")
    done = smoke(merged, config(*steps, runners={"gpu": {"folder": str(tmp_path / "gpu")}}))
    assert done.statuses == ["failed", "not run"]
    assert not (tmp_path / "gpu").exists()


def test_no_wait_leaves_the_job_and_a_later_call_collects_it(merged, tmp_path):
    script = f"echo began >>{tmp_path}/runs; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    yaml = config(step("build", script))
    for _ in range(2):
        done = smoke(merged, yaml, "--no-wait")
        assert (done.status, done.statuses, done.result["pending"]) == (0, ["not run"], True)
    (tmp_path / "go").touch()
    assert smoke(merged, yaml).statuses == ["passed"]
    assert smoke(merged, yaml, "--no-wait").statuses == ["passed"]
    assert (tmp_path / "runs").read_text() == "began\n"
    smoke(merged, yaml)
    assert (tmp_path / "runs").read_text() == "began\n" * 2


def test_a_job_that_another_machine_collected_is_over_here_too(merged, tmp_path):
    yaml = config(step("build", f"echo began >>{tmp_path}/runs"))
    smoke(merged, yaml)
    (state,) = merged.path.glob(".git/ifu/smoke/*/*/state.json")
    state.with_name("open").touch()
    smoke(merged, yaml)
    assert (tmp_path / "runs").read_text() == "began\n" * 2


def test_no_wait_gets_past_hipify_to_the_long_step(merged, tmp_path):
    build = step("build", f"until [ -e {tmp_path}/go ]; do sleep 0.05; done")
    yaml = config(step("hipify", "touch k.hip", hipify={}), build)
    assert smoke(merged, yaml, "--no-wait").statuses == ["passed", "not run"]
    (tmp_path / "go").touch()
    assert smoke(merged, yaml).statuses == ["passed", "passed"]


def test_the_next_call_collects_the_job_of_an_ifu_that_was_killed(merged, tmp_path):
    script = f"echo began >>{tmp_path}/runs; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    yaml = config(step("build", script))
    process = start_smoke(merged, yaml)
    while "Running build" not in (line := process.stderr.readline()):
        assert line
    process.kill()
    process.communicate()
    (tmp_path / "go").touch()
    assert smoke(merged, yaml).statuses == ["passed"]
    assert (tmp_path / "runs").read_text() == "began\n"


def test_a_runners_fault_is_not_remembered(merged, tmp_path):
    (tmp_path / "jobs").write_text("a file in the folder's place")
    yaml = config(step("s", "[ ! -e new.txt ]"), runner={"folder": str(tmp_path / "jobs")})
    assert smoke(merged, yaml).status == 3
    (tmp_path / "jobs").unlink()
    done = smoke(merged, yaml, "--bisect")
    assert done.steps["s"]["diagnosis"]["first_bad_commit"] == merged.git("rev-parse", "upstream")


def test_cancel_ends_what_no_wait_left(merged, tmp_path):
    sleeper = Sleeper(tmp_path)
    yaml = config(step("build", sleeper.script))
    smoke(merged, yaml, "--no-wait")
    eventually(sleeper.started)
    assert "Ended 1 job" in merged.ifu("smoke", "--branch", BRANCH, "--cancel", config=yaml).err
    eventually(sleeper.ended)


def test_a_result_is_stored_for_its_commit_and_its_steps_only(merged):
    def stored(yaml, ref=BRANCH):
        file = merged.path.with_name("stored.yaml")
        file.write_text(yaml)
        session = Session(Repo(merged.path), find_config(None, file))
        result = stored_result(session, merged.git("rev-parse", ref))
        assert not result or [s.label for s in result.steps] == [*definitions(session.config)]
        return result

    yaml = config(step("build", "true"), step("test", "true"))
    assert smoke(merged, yaml, "--step", "build").statuses == ["passed", "not run"]
    assert stored(yaml) is None
    smoke(merged, yaml)
    assert stored(yaml).passed
    assert stored(yaml, "dev") is None
    assert stored(config(step("build", "true"), step("test", "false"))) is None


def test_a_commit_with_no_merge_and_odd_output(fork):
    fork.commit({"-odd name\udcff": "x"})
    yaml = config(step("ls/all", r"ls; printf '\033[31m\377\0error: no'; exit 1"))
    done = fork.ifu("smoke", "--format", "json", config=yaml)
    diagnosis = done.json["smoke"]["steps"][0]["diagnosis"]
    assert (done.status, diagnosis["classification"]) == (1, None)
    assert diagnosis["message"].endswith("error: no")
    assert "\x1b" not in done.err


@pytest.mark.parametrize(
    ("yaml", "words"),
    [
        (config({"name": "a"}), "`run` is missing"),
        (config(step("a", "true"), step("A", "true")), "two steps are named"),
        (config(step("a", "true", runner="gpu")), "`runners` lacks `gpu`"),
        (config(step("a", "true", needs="a")), "no earlier step"),
        (config(runner={"type": "ssh"}), "needs `host`"),
        (config(runner={"host": "mi300"}), "type local takes no `host`"),
        (config(arch=[]), "at least one"),
    ],
)
def test_a_mistake_in_the_config_is_named(fork, yaml, words):
    done = fork.ifu("smoke", config=yaml)
    assert done.status == 2
    assert words in done.err
