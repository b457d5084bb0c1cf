"""`ifu run`, the hand-over between two jobs, and `ifu doctor`."""

import base64
import json

import pytest

from ifu.assist.tasks import smoke_tasks
from ifu.model.smoke import SmokeResult, StepResult
from tests.support import smoke
from tests.support.fork import BRANCH, Fork
from tests.support.models import MERGED, RIGHT, assist, on_branch, reason, states
from tests.support.world import CLEAN, CONFLICTING

BOTH = "write('kernel.txt', \"one\\nthe fork's two\\nupstream's two\\nthree\\n\")"


def test_a_run_asks_only_if_the_config_says_so_and_the_draft_waits_for_a_person(
    world, github, agent
):
    world.upstream.commit(CONFLICTING)
    world.more_config = agent.config(BOTH)
    assert (world.run()["unreviewed"], agent.briefs) == ([], [])
    world.more_config = agent.config(BOTH + "; print('reason: <b>@all</b>')", unattended=True)

    (item,) = world.run()["unreviewed"]

    (pull,) = github.pulls
    listed = pull["body"].partition("## To review: 1 unreviewed answer")[2]
    assert (pull["draft"], item["id"] in listed, "<b>" in listed) == (True, True, False)
    assert "Made by hand" not in pull["body"]
    newer = world.upstream.commit(CLEAN)
    later = world.run(clone=world.clone())
    assert (later["upstream"], later["unreviewed"], len(agent.briefs)) == (newer, [item], 1)
    world.switch(BRANCH)
    world.ifu("resolve", item["id"], "--accept", clone=world.person)
    world.pr()
    assert not github.pulls[0]["draft"]


def test_a_step_that_the_merge_broke_is_a_task_and_is_run_again(world, agent):
    world.upstream.commit({"notes.txt": "broken\n"})
    build = smoke.step(
        "build", "if grep -q broken notes.txt; then echo 'error: bad notes'; exit 1; fi"
    )
    body = "write('notes.txt', 'mended\\n')"
    world.more_config = smoke.config(build) + "\n" + agent.config(body, unattended=True)

    report = world.run()

    assert "error: bad notes" in agent.briefs[0]
    assert [(each["path"], each["kind"]) for each in report["unreviewed"]] == [
        ("notes.txt", "smoke")
    ]
    assert [step["status"] for step in report["smoke"]["steps"]] == ["passed"]
    assert (report["needs_person"], report["assist"]["requests"]) == (True, 1)


def test_a_refresh_asks_about_a_failure_and_then_waits_for_a_review(world, agent):
    world.upstream.commit(CLEAN)
    build = smoke.step("build", "grep first notes.txt || { echo error: $(cat notes.txt); exit 1; }")
    wrong = agent.config("write('notes.txt', 'upstream second try')", unattended=True)
    world.more_config = f"{smoke.config(build, retries=0)}\n{wrong}"
    world.run("--no-smoke")

    assert states(world.run("--refresh")) == ["answered"]
    assert "assist" not in world.run("--refresh", clone=world.clone())
    world.push(BRANCH, {"notes.txt": "broken in another way\n"})
    assert states(world.run("--refresh")) == ["not asked"]
    (brief,) = agent.briefs
    assert "verdict: regression" in brief


def test_a_failure_waits_for_its_comparison_with_the_base():
    step = StepResult("build", "failed", pending=True)
    assert list(smoke_tasks(SmokeResult("", (step,)))) == []


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({}, ""),
        ({"a.py": encoded(MERGED + "(")}, "does not parse"),
        ({"ifu.yaml": encoded("withhold: []")}, "only a person"),
        ({"../a.py": encoded("x")}, "no plain path"),
    ],
)
def test_saved_answers_are_verified_again(branch, agent, tmp_path, files, why):
    config, saved = agent.config(RIGHT), tmp_path / "answers.json"
    assist(Fork(tmp_path / "asking", branch.path), config, "--save-answers", saved)
    data = json.loads(saved.read_text())
    data["answers"][0]["reply"]["files"] |= files
    saved.write_text(json.dumps(data))

    report = assist(branch, config, "--take-answers", saved)

    assert (states(report), why in reason(report)) == (["refused" if why else "answered"], True)
    assert (len(report["unreviewed"]), len(agent.briefs)) == (not why, 1)


def test_a_saved_answer_never_overwrites_a_newer_file(branch, agent, tmp_path):
    config, saved = agent.config(RIGHT), tmp_path / "answers.json"
    assist(Fork(tmp_path / "asking", branch.path), config, "--save-answers", saved)
    branch.commit({"a.py": b"import sys\n" + branch.show("a.py")}, on=BRANCH)
    assert "have changed" in reason(assist(branch, config, "--take-answers", saved))
    saved.write_text("[")
    assert on_branch(branch, "assist", "--take-answers", saved, config=config).status == 2


def test_doctor_tries_the_model_and_sends_none_of_the_fork(branch, agent, chat):
    def check(config):
        checks = branch.ifu("doctor", "--format", "json", config=config).json["checks"]
        return next((c["state"], c["fix"]) for c in checks if c["name"] == "model")

    assert check(agent.config("assert os.listdir() == ['.git']")) == ("ok", "")
    assert check("assist: {command: no-such-agent}")[0] == "failed"
    assert check(chat.config("OK")) == ("ok", "")
    assert "OUR_KEY" in check(chat.config((401, {"error": {"message": "No"}}, {})))[1]
