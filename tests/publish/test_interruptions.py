"""Kill a run after any of its effects, or start another there: the end is that of one clean run."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from ifu.forge.http import Api
from ifu.git.remote import Remote
from ifu.git.repo import Repo
from tests.support.fork import BRANCH
from tests.support.github_server import Reply, refusal
from tests.support.world import CLEAN, CONFLICTING, FIXED

FAILING = """smoke:
  retries: 0
  compare: false
  steps: [{name: build, run: 'echo "a.cu:1:1: error: broken"; exit 1'}]
"""
# Everything that a first run changes, in order.
EFFECTS = [
    *("branch", "push", "POST pulls", "POST statuses", "POST labels", "POST requested_reviewers"),
    *("PATCH pulls", "POST comments", "POST statuses", "POST statuses", "PATCH pulls"),
]


class Killed(BaseException):
    pass


def kill():
    raise Killed


@pytest.fixture
def effects(monkeypatch):
    """`effects.seen` lists them. `effects.after(n, action)` acts once the nth is done."""

    class Effects:
        def __init__(self):
            self.seen, self.actions = [], {}

        def after(self, number, action):
            self.actions[len(self.seen) + number] = action

    effects = Effects()

    def watch(owner, name, describe):
        original = getattr(owner, name)

        def watched(self, *args, **options):
            result = original(self, *args, **options)
            if effect := describe(*args):
                effects.seen.append(effect)
                effects.actions.pop(len(effects.seen), lambda: None)()
            return result

        monkeypatch.setattr(owner, name, watched)

    def write(method, path, *rest):
        names = [part for part in path.split("/") if not re.search(r"\d", part)]
        return method != "GET" and f"{method} {names[-1]}"

    watch(Repo, "move_ref", lambda ref, *rest: "tag" if "tags" in ref else "branch")
    watch(Remote, "push", lambda moves: "push")
    watch(Api, "request", write)
    return effects


@pytest.fixture
def due(world):
    world.pr_settings = "labels: [ifu], reviewers: [ada]"
    world.more_config = FAILING
    world.upstream.commit(CLEAN)


def assert_like_one_clean_run(world, github):
    (pull,), (comment,) = github.pulls, github.comments
    branch = pull["head"]["ref"]
    assert sorted(world.refs()) == ["dev", branch]
    assert (pull["state"], pull["draft"]) == ("open", True)
    assert {label["name"] for label in pull["labels"]} == {"ifu"}
    assert {user["login"] for user in pull["requested_reviewers"]} == {"ada"}
    assert "broken" in pull["body"]
    assert "broken" in comment["body"]
    assert "ifu:new" not in pull["body"]
    assert github.states(github.tip(branch)) == {"ifu": "failure", "ifu/smoke: build": "failure"}


@pytest.mark.parametrize("number", range(1, len(EFFECTS) + 1))
def test_killed_after_each_effect(world, github, due, effects, number):
    effects.after(number, kill)
    with pytest.raises(Killed):
        world.run()
    assert effects.seen == EFFECTS[:number]
    world.wait(days=1)
    world.run(clone=world.bot if number % 2 else world.clone())
    assert_like_one_clean_run(world, github)
    assert github.tip(BRANCH)


@pytest.mark.parametrize("number", [1, 2, 3, 7])
def test_another_machine_runs_in_the_middle(world, github, due, effects, number):
    def other_run():
        world.wait(seconds=5)
        world.run(clone=world.clone())

    effects.after(number, other_run)
    world.run()
    assert_like_one_clean_run(world, github)


def test_two_runs_on_either_side_of_midnight_leave_one_open(world, github, effects):
    def other_run():
        world.wait(days=1)
        world.run(clone=world.clone())

    world.upstream.commit(CONFLICTING)
    effects.after(1, other_run)
    assert world.run()["branch"] == "dev_IFU_20260529"
    assert [pull["state"] for pull in github.pulls] == ["open"]
    assert sorted(world.refs()) == ["dev", "dev_IFU_20260529"]


def test_of_two_open_ones_that_with_peoples_work_stays(world, github):
    world.upstream.commit(CONFLICTING)
    first = world.run()["commit"]
    github.git("branch", "dev_IFU_20260529", first)
    github.add_pull("dev_IFU_20260529", body=github.pulls[0]["body"])
    fix = world.push("dev_IFU_20260529", FIXED)
    assert world.run()["commit"] == fix
    assert [pull["state"] for pull in github.pulls] == ["closed", "open"]
    assert sorted(world.refs()) == ["dev", "dev_IFU_20260529"]


def test_a_push_that_comes_while_the_branch_is_being_replaced_survives(world, github, effects):
    world.upstream.commit(CONFLICTING)
    world.run()
    world.upstream.commit(CLEAN)
    fixes = []
    effects.after(1, lambda: fixes.append(world.push(BRANCH, FIXED)))
    assert [world.run()["commit"]] == [github.tip(BRANCH)] == fixes


def test_a_pass_does_not_vouch_for_a_commit_that_was_pushed_meanwhile(world, github):
    world.upstream.commit(CLEAN)
    world.more_config = "smoke: {steps: [{name: build, run: 'true'}]}"
    world.run("--no-smoke")
    world.switch(BRANCH)
    broken = world.person.commit({"broken.txt": "yes\n"})
    push = f"git -C {world.person.path} push -q origin {BRANCH}"
    steps = f"steps: [{{name: build, run: '{push}; test ! -f broken.txt'}}]"
    world.more_config = f"smoke: {{retries: 0, compare: false, {steps}}}"
    assert world.run()["commit"] == broken
    assert not any("graphql" in write for write in github.writes())
    assert github.pulls[0]["draft"]


def test_lost_answers_and_server_errors_change_nothing(world, github, due, monkeypatch):
    for pattern in ("/pulls$", "/comments$", "/statuses/"):
        github.fail("POST", pattern, served=True)
    github.fail("PATCH", "/pulls/", refusal(502, "Bad gateway"), times=2)
    world.bot.git("remote", "set-url", "origin", github.url)
    github.fail("GET", "/info/refs", Reply(503, b""))
    github.fail("POST", "/git-receive-pack", served=True, times=2)
    monkeypatch.setattr("ifu.git.remote.sleep", github.waits.append)
    github.fail("GET", "/pulls$", refusal(403, "secondary rate limit"))
    world.run()
    assert_like_one_clean_run(world, github)


@pytest.mark.parametrize("number", [1, 4, 5])
def test_finish_killed_on_the_way(world, github, effects, number):
    world.more_config = "finish: {issues: true}"
    world.upstream.commit(CLEAN)
    world.run()
    world.push("dev", {"rocm.txt": "meanwhile\n"})
    world.land(BRANCH)
    effects.after(number, kill)
    with pytest.raises(Killed):
        world.ifu("finish")
    assert world.ifu("finish").status == 0
    assert (len(world.refs("tags")), len(github.issues)) == (2, 2)


def test_real_processes_one_killed_and_then_three_at_once(world, github, due):
    config = world.folder / "ifu.yaml"
    config.write_text(world.config)
    command = [sys.executable, "-m", "ifu", "run", "--config", config, "--repo"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    # Whatever a killed process leaves behind stays inside the test's folder.
    pipes["env"] = os.environ | {"TMPDIR": str(world.folder)}
    with subprocess.Popen([*command, world.bot.path], **pipes) as killed:
        next(line for line in killed.stderr if line.startswith("Auditing"))
        killed.send_signal(signal.SIGKILL)
    twin = shutil.copytree(world.bot.path, world.folder / "twin")
    clones = (world.bot.path, world.bot.path, twin)
    runs = [subprocess.Popen([*command, path], **pipes) for path in clones]
    for run in runs:
        errors = run.communicate()[1]
        assert run.returncode == 1, errors
    assert_like_one_clean_run(world, github)
