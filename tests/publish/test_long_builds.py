"""Builds that outlast the run that started them."""

import json

import pytest

from tests.support.fork import BRANCH
from tests.support.github_actions import FakeActions
from tests.support.smoke import config, step
from tests.support.world import CLEAN

REMOTE = {"type": "actions", "labels": ["mi300"]}


@pytest.fixture
def actions(world, github, tmp_path, monkeypatch):
    monkeypatch.setattr("ifu.smoke.runners.actions.sleep", lambda seconds: None)
    world.upstream.commit(CLEAN)
    return FakeActions(github, tmp_path / "runs")


def running(world):
    world.run("--refresh", "--no-smoke", "--save", world.folder / "saved")
    lines = (world.folder / "saved/outputs.txt").read_text().splitlines()
    return [each["branch"] for each in json.loads(dict(x.split("=", 1) for x in lines)["running"])]


def test_a_later_run_collects_a_build_and_its_comparison(world, github, actions):
    world.more_config = config(step("build", "! grep second notes.txt"), runner=REMOTE, retries=0)
    world.run("--no-wait")
    seen = []
    while running(world):
        world.run("--refresh", "--no-wait")
        seen.append(next(s for _, s in reversed(github.statuses) if s["context"] != "ifu"))
        assert len(seen) < 10

    verdicts = list(dict.fromkeys(status["description"].partition(":")[0] for status in seen))
    assert verdicts[-2:] == ["Failed (being compared with the base)", "Failed (regression)"]
    assert len(actions.dispatches) == 2


def test_a_push_ends_the_build_of_the_earlier_tip(world, actions):
    world.more_config = config(step("build", "true"), runner=REMOTE)
    actions.has_runner = False
    world.run("--no-wait")
    world.push(BRANCH, {"fix.txt": "by hand\n"})

    world.run("--refresh", "--no-wait")

    assert [actions.runs[run - 1]["conclusion"] for run in actions.dispatches] == [
        "cancelled",
        None,
    ]


def test_a_step_is_posted_as_it_ends(world, github, tmp_path):
    world.upstream.commit(CLEAN)
    posted = tmp_path / "posted"
    waits = f"until [ -e {posted} ]; do sleep 0.05; done"
    world.more_config = config(step("build", "true"), step("test", waits, timeout=60))

    class Statuses(list):
        def append(self, status):
            super().append(status)
            if (status[1]["context"], status[1]["state"]) == ("ifu/smoke: build", "success"):
                posted.touch()

    github.statuses = Statuses()

    assert [each["status"] for each in world.run()["smoke"]["steps"]] == ["passed", "passed"]
