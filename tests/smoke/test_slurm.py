import os
import signal

import pytest

from tests.support.fork import BRANCH
from tests.support.servers import Slurm
from tests.support.smoke import Sleeper, config, eventually, smoke, start_smoke, step

pytestmark = [pytest.mark.service, pytest.mark.xdist_group("slurm")]


@pytest.fixture(scope="module")
def cluster():
    server = Slurm()
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def runner(cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{cluster.bin}:{os.environ['PATH']}")
    yield {"type": "slurm", "folder": str(tmp_path / "shared"), "partition": "mi300"}
    assert cluster.ask("squeue", "--all", "--noheader") == ""
    assert not list((tmp_path / "shared").iterdir())


def test_steps_run_in_the_partition_with_their_devices(merged, runner, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_mustNeverBeSeen")
    script = 'echo "$SLURM_JOB_PARTITION $SLURM_GPUS_ON_NODE ${GITHUB_TOKEN-none} $(cat new.txt)"'
    steps = (
        step("build", script),
        step("test", "true", gpu=True),
        step("hang", "sleep 9", timeout=1),
    )
    runner["gres"] = "gpu:mi300:1"
    done = smoke(merged, config(*steps, runner=runner, compare=False, device_check="echo none"))
    assert done.statuses == ["passed", "not run", "failed"]
    assert "build | mi300 1 none upstream" in done.err
    assert "timed out" in done.steps["hang"]["reason"]


def test_an_interrupt_cancels_the_job(merged, runner, tmp_path):
    sleeper = Sleeper(tmp_path)
    process = start_smoke(merged, config(step("build", sleeper.script), runner=runner))
    eventually(sleeper.started)
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert process.returncode == 130
    eventually(sleeper.ended)


def test_a_job_that_someone_cancels_is_infrastructure(merged, runner, cluster, tmp_path):
    sleeper = Sleeper(tmp_path)
    yaml = config(step("build", sleeper.script), runner=runner)
    assert smoke(merged, yaml, "--no-wait").result["pending"]
    eventually(sleeper.started)
    cluster.ask("scancel", cluster.ask("squeue", "--noheader", "--format=%i"))
    eventually(sleeper.ended)
    done = smoke(merged, yaml)
    assert (done.status, done.statuses) == (3, ["failed"])
    assert done.steps["build"]["diagnosis"]["classification"] == "infrastructure"


@pytest.mark.parametrize(
    ("partition", "words"), [("closed", "did not start within 1 s"), ("typo", "invalid partition")]
)
def test_a_job_that_cannot_start_is_not_run(merged, runner, partition, words):
    runner |= {"partition": partition, "queue_timeout": 1}
    done = smoke(merged, config(step("build", "true"), runner=runner))
    assert (done.status, done.statuses) == (3, ["not run"])
    assert words in done.result["fault"]


def test_a_job_gets_cores_memory_and_no_more_time_than_the_partition_grants(
    merged, runner, cluster, tmp_path
):
    sleeper = Sleeper(tmp_path)
    yaml = config(step("build", sleeper.script, timeout=36000), runner=runner)
    smoke(merged, yaml, "--no-wait")
    eventually(sleeper.started)
    assert cluster.ask("squeue", "--noheader", "--format=%C %m %l") == "2 3600M 1:30:00"
    merged.ifu("smoke", "--branch", BRANCH, "--cancel", config=yaml)


def test_a_time_that_is_never_granted_is_not_waited_for(merged, runner):
    runner["sbatch_options"] = ["--time=600"]
    done = smoke(merged, config(step("build", "true"), runner=runner))
    assert "asks for more time than it may have" in done.result["fault"]


def test_a_preempted_job_is_started_again(merged, runner, cluster, tmp_path):
    sleeper, again = Sleeper(tmp_path), tmp_path / "again"
    yaml = config(step("build", f"[ -e {again} ] || {{ {sleeper.script}; }}"), runner=runner)
    smoke(merged, yaml, "--no-wait")
    eventually(sleeper.started)
    again.touch()
    cluster.ask("sbatch", "-p", "urgent", "-c2", "--wait", "-o", os.devnull, "--wrap=true")
    done = smoke(merged, yaml)
    assert (done.statuses, "was preempted" in done.err) == (["passed"], True)


@pytest.mark.parametrize(
    ("gres", "state", "words"),
    [("gpu:mi300:1", "ok", "would take"), ("", "failed", "for none"), ("gpu:9", "failed", "node")],
)
def test_doctor_asks_whether_slurm_would_take_the_job(
    merged, cluster, monkeypatch, gres, state, words
):
    monkeypatch.setenv("PATH", f"{cluster.bin}:{os.environ['PATH']}")
    yaml = config(step("test", "true", gpu=True), runner={"type": "slurm", "gres": gres})
    check = merged.ifu("doctor", "--format", "json", config=yaml).json["checks"][-1]
    assert (check["state"], words in check["text"]) == (state, True), check
