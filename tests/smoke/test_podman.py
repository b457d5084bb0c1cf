"""Steps in a real container, of an image made from this machine's own programs."""

import json
import re
import shutil
import signal
import subprocess
import tempfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.support.smoke import config, eventually, smoke, start_smoke, step

pytestmark = [pytest.mark.service, pytest.mark.xdist_group("podman")]

IMAGE = "localhost/ifu-test"
# Podman's default limits are above what a sandbox may grant.
OPTIONS = [
    "--network=none",
    "--ulimit=nofile=1024:1024",
    "--ulimit=nproc=1024:1024",
    "--pull=never",
]


@pytest.fixture(scope="module")
def engine():
    with tempfile.TemporaryDirectory(prefix="podman-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        engine = folder / "podman"
        engine.write_text(
            f"#!/bin/sh\nexec podman --root {folder}/store --runroot {folder}/run --runtime runc "
            '--storage-driver vfs --cgroup-manager cgroupfs --events-backend none "$@"\n'
        )
        engine.chmod(0o755)
        for program in map(shutil.which, ("bash", "sleep", "find", "git", "cat", "mkdir")):
            needed = re.findall(r"/\S+", subprocess.check_output(["ldd", program], text=True))
            for path in (program, *needed):
                copy = (
                    folder
                    / "root"
                    / ("usr/bin/" + Path(path).name if path == program else path[1:])
                )
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
        (folder / "root/etc").mkdir()
        image = shutil.make_archive(folder / "image", "tar", folder / "root")
        made = [engine, "import", "--change=ENV PATH=/usr/bin", image, IMAGE]
        subprocess.run(made, check=True, capture_output=True)
        trial = [engine, "run", "--rm", *OPTIONS, IMAGE, "sleep", "0"]
        if (done := subprocess.run(trial, capture_output=True, text=True)).returncode:
            pytest.skip(f"This machine cannot start a container: {done.stderr}")
        yield engine


def in_container(engine, *steps, options=()):
    runner = {"engine": str(engine), "engine_options": [*OPTIONS, *options]}
    return config(*steps, image=IMAGE, runner=runner, compare=False, retries=0)


def running(engine):
    return subprocess.check_output([engine, "ps", "--quiet"], text=True).split()


def test_steps_share_a_container_that_sees_only_the_jobs_gpus(merged, engine, monkeypatch):
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "5")
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_mustNeverBeSeen")
    look = 'echo "$ROCR_VISIBLE_DEVICES ${GITHUB_TOKEN-none} $(cat new.txt /installed)"'
    trusted = 'git config --system --get-all safe.directory "^[*]"; git rev-parse HEAD'
    steps = step("install", "echo yes >/installed"), step("look", look), step("git", trusted)

    done = smoke(merged, in_container(engine, *steps, options=["--ipc=host"]))

    assert done.statuses == ["passed"] * 3, done.err
    assert "look | 5 none upstream\n  look | yes" in done.err
    assert running(engine) == []


def test_an_interrupt_ends_the_container(merged, engine):
    process = start_smoke(merged, in_container(engine, step("build", "sleep 600")))
    eventually(lambda: "Running build" in process.stderr.readline())
    assert len(running(engine)) == 1

    process.send_signal(signal.SIGTERM)

    process.communicate()
    assert (process.returncode, running(engine)) == (130, [])


def test_doctor_starts_the_image(merged, engine):
    done = merged.ifu("doctor", config=in_container(engine, step("build", "false")))
    assert f"ok      runner of build: It ran an empty job in {IMAGE}." in done.out


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """It has the tags `oci` and `docker`, each an image for one architecture."""
    kinds = {
        "oci": "application/vnd.oci.image.manifest.v1+json",
        "docker": "application/vnd.docker.distribution.manifest.v2+json",
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind = kinds.get(self.path.removeprefix("/v2/rocm/manifests/"))
            blob = {"size": 2, "digest": f"sha256:{'0' * 64}"}
            config = blob | {"mediaType": "application/vnd.docker.container.image.v1+json"}
            layer = blob | {"mediaType": "application/vnd.docker.image.rootfs.diff.tar.gzip"}
            body = {"schemaVersion": 2, "mediaType": kind, "config": config, "layers": [layer] * 9}
            self.send_response(200 if kind or self.path == "/v2/" else 404)
            self.send_header("Content-Type", kind or "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body if kind else {}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        place = f"127.0.0.1:{server.server_port}"
        settings = tmp_path / "registries.conf"
        settings.write_text(f'[[registry]]\nlocation = "{place}"\ninsecure = true\n')
        monkeypatch.setenv("CONTAINERS_REGISTRIES_CONF", str(settings))
        yield place
        server.shutdown()


@pytest.mark.parametrize(("tag", "state"), [("oci", "ok"), ("docker", "ok"), ("none", "failed")])
def test_doctor_finds_an_image_that_is_yet_to_be_pulled(merged, engine, registry, tag, state):
    build = step("build", "true", image=f"{registry}/rocm:{tag}")
    done = merged.ifu("doctor", "--format", "json", config=in_container(engine, build))
    (found,) = [check for check in done.json["checks"] if check["name"] == "runner of build"]
    assert (found["state"], "The first run pulls" in found["text"]) == (state, state == "ok"), found
