"""What ifu asks of a container engine. A script stands in for it, and records its arguments."""

import errno
import json
import os
import sys
from pathlib import Path

import pytest

from ifu.worker.container import Container, granted_devices
from tests.support.smoke import config, smoke, step

ENGINE = f"""\
#!{sys.executable} -IS
import json, os, sys
with open(sys.argv[0] + ".calls", "a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
if "missing" in sys.argv:
    sys.exit("manifest unknown")
if sys.argv[1] == "--version":
    print("podman version 4")
if sys.argv[1] == "exec" and "safe.directory" not in sys.argv[-1]:
    name = next(at for at, word in enumerate(sys.argv) if word.startswith("ifu-"))
    env = dict(word[6:].split("=", 1) for word in sys.argv[:name] if word.startswith("--env="))
    os.execvpe(sys.argv[name + 1], sys.argv[name + 1 :], env | {{"PATH": os.defpath, "IN": "yes"}})
"""


@pytest.fixture
def engine(tmp_path):
    path = tmp_path / "engine"
    path.write_text(ENGINE)
    path.chmod(0o755)
    return path


def test_steps_share_one_container_which_ends_with_the_job(merged, engine):
    steps = [
        step("build", '[ "$IN $IFU_ARCH" = "yes gfx942" ]'),
        step("host", '[ -z "$IN" ]', image=""),
        step("test", "sleep 9", gpu=True, timeout=1),
    ]
    settings = {"image": "rocm:{arch}", "device_check": '[ "$IN" ]; echo gfx942', "compare": False}
    done = smoke(merged, config(*steps, runner={"engine": str(engine)}, **settings))
    assert done.statuses == ["passed", "passed", "failed"]
    calls = [json.loads(line) for line in Path(f"{engine}.calls").read_text().splitlines()]
    assert [call[0] for call in calls] == ["run", "exec", "exec", "exec", "exec", "kill", "run"]
    assert "rocm:gfx942" in calls[0]
    assert calls[-2][1] == calls[0][calls[0].index("--name") + 1]


def test_an_image_that_does_not_start_is_infrastructure(merged, engine):
    done = smoke(merged, config(step("s", "true", image="missing"), runner={"engine": str(engine)}))
    assert (done.status, done.statuses) == (3, ["not run"])
    assert "manifest unknown" in done.result["fault"]


def options(folder, engine="docker", given=()):
    devices = [folder / "kfd", folder / "dri/renderD128"]
    for device in devices:
        device.parent.mkdir(exist_ok=True)
        device.touch()
    job = {"engine": str(engine), "engine_options": list(given), "steps": []}
    return Container(job, folder, "rocm").start_command(list(map(str, devices)))


def test_the_devices_their_groups_and_the_jobs_share_of_them_are_passed_in(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "3")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert {
        f"--device={tmp_path}/kfd",
        f"--device={tmp_path}/dri/renderD128",
        f"--group-add={tmp_path.stat().st_gid}",
        "--env=ROCR_VISIBLE_DEVICES=3",
        "--shm-size=16g",
    } < set(options(tmp_path))


def test_podman_without_root_keeps_the_users_groups(tmp_path, engine, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    groups = [word for word in options(tmp_path, engine) if "group" in word.partition("=")[0]]
    assert groups == ["--group-add=keep-groups"]


@pytest.mark.parametrize("given", [["--ipc=host"], ["--ipc", "host"]])
def test_the_hosts_shared_memory_gets_no_size(tmp_path, given):
    assert "--shm-size=16g" not in options(tmp_path, given=given)


def test_a_gpu_that_the_jobs_cgroup_forbids_stays_out(tmp_path, monkeypatch):
    options(tmp_path)
    (tmp_path / "dri/renderD129").touch()
    real_open = os.open

    def in_a_cgroup(path, *rest):
        if str(path).endswith("128"):
            raise OSError(errno.EPERM, "Operation not permitted")
        return real_open(path, *rest)

    monkeypatch.setattr(os, "open", in_a_cgroup)
    assert granted_devices(tmp_path) == [f"{tmp_path}/kfd", f"{tmp_path}/dri/renderD129"]
