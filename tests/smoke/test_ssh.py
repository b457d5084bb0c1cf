import signal
from pathlib import Path

import pytest

from tests.support.fork import BRANCH
from tests.support.servers import Sshd
from tests.support.smoke import Sleeper, config, eventually, smoke, start_smoke, step

pytestmark = pytest.mark.service


@pytest.fixture
def sshd(tmp_path):
    (tmp_path / "ssh").mkdir()
    server = Sshd(tmp_path / "ssh")
    server.start()
    yield server
    server.stop()


@pytest.fixture
def jobs(tmp_path):
    return tmp_path / "it's a folder"


def test_steps_run_on_the_other_side(merged, sshd, jobs):
    steps = step("build", 'echo "${SSH_CONNECTION%% *}"; git rev-parse HEAD; cat a.txt')
    failing = step("test", "[ ! -e new.txt ] || exit 255")
    done = smoke(merged, config(steps, failing, runner=sshd.runner(folder=str(jobs))))
    assert (done.status, done.statuses) == (1, ["passed", "failed"])
    log = Path(done.steps["build"]["log"]).read_text()
    assert log == f"127.0.0.1\n{merged.git('rev-parse', BRANCH)}\nbase\n"
    # 255 is also what ssh exits with when it cannot connect.
    assert done.steps["test"]["diagnosis"]["classification"] == "regression"
    assert not list(jobs.iterdir())


def test_an_interrupt_ends_the_remote_job(merged, sshd, jobs, tmp_path):
    sleeper = Sleeper(tmp_path)
    yaml = config(step("build", sleeper.script), runner=sshd.runner(folder=str(jobs)))
    process = start_smoke(merged, yaml)
    eventually(sleeper.started)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    eventually(sleeper.ended)
    assert not list(jobs.iterdir())


def test_a_job_survives_a_lost_connection(merged, sshd, jobs, tmp_path):
    script = f"echo began >>{tmp_path}/runs; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    yaml = config(step("build", script), runner=sshd.runner(folder=str(jobs), retries=1))
    assert smoke(merged, yaml, "--no-wait").result["pending"]
    sshd.stop()
    done = smoke(merged, yaml)
    assert (done.status, done.err.count("Trying again")) == (3, 1)
    assert done.steps["build"]["diagnosis"]["classification"] == "infrastructure"
    (tmp_path / "go").touch()
    sshd.start()
    assert smoke(merged, yaml).statuses == ["passed"]
    assert (tmp_path / "runs").read_text() == "began\n"


def test_a_machine_that_is_down_is_infrastructure(merged, sshd, jobs):
    sshd.stop()
    runner = sshd.runner(folder=str(jobs), retries=1)
    done = smoke(merged, config(step("build", "true"), step("test", "true"), runner=runner))
    assert (done.status, done.statuses) == (3, ["not run", "not run"])
    assert "Connection refused" in done.result["fault"]
    assert done.steps["build"]["diagnosis"]["classification"] == "infrastructure"
