"""`ifu doctor`: each failure names its fix, and nothing is changed."""

import threading

import pytest

from tests.support.github import ROOT
from tests.support.github_server import refusal
from tests.support.smoke import config, step


@pytest.fixture
def workflows(github):
    states = {"ifu.yml": "active", "ifu-audit.yml": "active", "ifu-smoke.yml": "active"}

    def workflow(call):
        state = states.get(call.args["workflow_id"])
        return {"state": state} if state else refusal(404, "Not Found")

    github.scopes = "repo, workflow"
    github.route("GET", f"{ROOT}/actions/workflows/{{workflow_id}}", workflow)
    return states


def troubles(world):
    done = world.ifu("doctor", "--format", "json")
    found = {check["name"]: check for check in done.json["checks"] if check["state"] != "ok"}
    assert all(check["fix"] for check in found.values())
    assert done.status == any(check["state"] == "failed" for check in found.values())
    return {name: f"{c['state']}: {c['text']} {c['fix']}" for name, c in found.items()}


def test_a_sound_setup_passes_and_is_left_as_it_was(world, github, workflows):
    world.more_config = config(step("test", "false", gpu=True), device_check="echo gfx942")
    before = world.refs()

    assert troubles(world) == {}

    assert (world.refs(), github.pulls, github.statuses) == (before, [], [])


def test_each_fault_is_named_at_once(world, github, workflows):
    world.more_config = config(step("test", "true", gpu=True), device_check="echo gfx90a")
    github.settings["allow_merge_commit"], github.scopes = False, "repo"
    workflows["ifu.yml"] = "disabled_fork"
    github.fail("POST", "statuses", refusal(403, "Resource not accessible by integration"))
    world.upstream.git("branch", "-m", "main")

    found = troubles(world)

    wanted = {
        "upstream": "no branch, tag or commit `dev`",
        "token": "statuses: write",
        "merge commits": "Allow merge commits",
        "workflow files": "`workflow` scope",
        "schedule": "gh workflow enable ifu.yml",
        "runner of test": "The machine has gfx90a",
    }
    assert found.keys() == wanted.keys()
    assert all(words in found[name] for name, words in wanted.items()), found


def test_what_github_does_not_tell_is_unknown_and_no_failure(world, github, workflows):
    world.more_config = config(step("test", "true"), runner={"type": "actions", "labels": ["a"]})
    github.scopes = None
    github.route("GET", f"{ROOT}/actions/runners", lambda call: refusal(403, "Forbidden"))
    workflows.pop("ifu.yml")

    found = troubles(world)

    assert found.keys() == {"workflow files", "schedule", "runner of test"}
    assert all(text.startswith("unknown") for text in found.values())


def test_without_a_token_it_asks_for_one(world, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "Set GH_ENTERPRISE_TOKEN" in troubles(world)["token"]


def test_a_missing_engine_is_found(world, workflows):
    world.more_config = config(step("build", "true", image="rocm"), runner={"engine": "no-engine"})
    assert "no-engine: not found" in troubles(world)["runner of build"]


def test_a_gpu_is_not_looked_for_outside_an_image_that_is_yet_to_be_pulled(world, workflows):
    engine = world.folder / "engine"
    engine.write_text('#!/bin/sh\n[ "$1" != image ]\n')
    engine.chmod(0o755)
    in_image = step("test", "true", image="rocm", gpu=True)
    world.more_config = config(in_image, runner={"engine": str(engine)}, device_check="false")
    assert troubles(world) == {}


def test_a_check_that_hangs_holds_up_no_other(world, workflows, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr("ifu.adopt.doctor.PATIENCE", 0.2)
    monkeypatch.setattr("ifu.adopt.doctor._needs", hanging_and_quick(released))
    try:
        assert list(troubles(world)) == ["slow"]
    finally:
        released.set()


def hanging_and_quick(released):
    from ifu.adopt.doctor import _Need

    return lambda session: [
        _Need("slow", lambda: str(released.wait()), "Look."),
        _Need("quick", str, ""),
    ]
