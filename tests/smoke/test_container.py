"""No container engine runs in CI, so a script stands in for it and records its arguments."""

import json
import sys
from pathlib import Path

import pytest

from ifu.worker.container import Container
from tests.support.smoke import config, smoke, step

ENGINE = f"""\
#!{sys.executable} -IS
import json, os, sys
with open(sys.argv[0] + ".calls", "a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
if "missing" in sys.argv:
    sys.exit("manifest unknown")
if sys.argv[1] == "exec":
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
    assert [call[0] for call in calls] == ["run", "exec", "exec", "exec", "exec", "kill"]
    assert "rocm:gfx942" in calls[0]
    assert calls[-1][1] == calls[0][calls[0].index("--name") + 1]


def test_an_image_that_does_not_start_is_infrastructure(merged, engine):
    done = smoke(merged, config(step("s", "true", image="missing"), runner={"engine": str(engine)}))
    assert (done.status, done.statuses) == (3, ["not run"])
    assert "manifest unknown" in done.result["fault"]


def test_the_devices_and_their_groups_are_passed_in(tmp_path):
    job = {"engine": "docker", "engine_options": [], "steps": []}
    devices = [str(tmp_path / "kfd"), str(tmp_path / "dri")]
    for device in devices:
        Path(device).touch()
    command = Container(job, tmp_path, "rocm").start_command(devices)
    wanted = [
        *(f"--device={device}" for device in devices),
        f"--group-add={tmp_path.stat().st_gid}",
    ]
    assert set(wanted) < set(command[: command.index("rocm")])
