"""`ifu pr`: a person's branch becomes the pull request, and then its fixes do."""

import pytest

from tests.support.fork import BRANCH
from tests.support.world import CLEAN, CONFLICTING, FIXED


@pytest.fixture
def opened(world):
    world.upstream.commit(CONFLICTING)
    world.run()
    world.switch(BRANCH)


def test_fixes_are_pushed_with_their_headers_and_make_it_ready(world, github, monkeypatch):
    world.upstream.commit(CONFLICTING | {"new.py": "# Copyright (c) 2026, NVIDIA\nx = 1\n"})
    config = world.config.replace("enabled: false", "enabled: true")
    world.person.ifu("merge", config=config)
    world.person.git("checkout", "-q", BRANCH)
    assert world.person.ifu("pr", config=config).status == 1
    world.person.commit(FIXED | {"new.py": "# Copyright (c) 2026, NVIDIA\nx = 2\n"})
    assert world.person.ifu("pr", config=config).status == 0
    (pull,) = github.pulls
    assert not pull["draft"]
    assert "Advanced Micro Devices" in github.git("show", f"{BRANCH}:new.py")
    assert world.person.git("rev-parse", "HEAD") == github.tip(BRANCH)
    assert github.states(github.tip(BRANCH)) == {"ifu": "success"}


def test_it_works_from_a_clone_that_has_never_seen_the_branch(world, github):
    world.upstream.commit(CONFLICTING)
    tip = world.run()["commit"]
    assert world.pr("--branch", BRANCH)["commit"] == tip
    assert len(github.pulls) == 1


def test_a_clone_that_is_behind_does_not_undo_a_colleagues_fix(world, github, opened):
    fix = world.push(BRANCH, FIXED)
    assert world.pr("--branch", BRANCH, clone=world.bot)["commit"] == github.tip(BRANCH) == fix


def test_two_peoples_commits_are_both_kept(world, github, opened):
    theirs = world.push(BRANCH, FIXED)
    world.bot.git("checkout", "-q", BRANCH)
    mine = world.bot.commit({"other.txt": "mine\n"})
    for command in ("pr", "run"):
        outcome = world.ifu(command)
        assert outcome.status == 2
        assert "git pull --no-rebase origin" in outcome.err
    assert (github.tip(BRANCH), world.bot.git("rev-parse", BRANCH)) == (theirs, mine)


def test_work_on_a_merge_that_the_schedule_has_since_replaced_wins(world, github, opened):
    fix = world.person.commit(FIXED)
    world.upstream.commit(CLEAN)
    world.run()
    assert world.pr()["commit"] == github.tip(BRANCH) == fix
    assert world.run()["commit"] == fix


def test_work_on_two_different_merges_gets_a_way_to_join_that_works(world, github, opened):
    world.person.commit({"mine.txt": "mine\n"})
    world.upstream.commit(CLEAN)
    world.run()
    world.bot.git("checkout", "-q", BRANCH)
    theirs = world.bot.commit(FIXED)
    world.pr(clone=world.bot)
    advice = world.ifu("pr", clone=world.person).err.split("`git ")[1].split("`")[0]
    world.person.git(*advice.split())
    world.pr()
    assert github.git("rev-parse", f"{BRANCH}~") == theirs
    assert github.git("show", f"{BRANCH}:mine.txt") == "mine"


def test_a_second_pull_request_for_the_target_is_refused(world, github, opened):
    world.wait(days=1)
    world.ifu("merge")
    outcome = world.ifu("pr", "--branch", "dev_IFU_20260529")
    assert outcome.status == 2
    assert github.pulls[0]["html_url"] in outcome.err
    assert sorted(world.refs()) == ["dev", BRANCH]


def test_the_target_and_its_feature_branches_are_never_pushed(world, github):
    world.upstream.commit(CLEAN)
    world.run()
    landed = world.land(BRANCH)
    world.person.commit({"private.txt": "not yet\n"})
    assert "never pushes" in world.ifu("pr", clone=world.person).err
    world.person.git("checkout", "-q", "-b", "feature")
    assert "already landed" in world.ifu("pr", clone=world.person).err
    assert github.tip("dev") == landed
    assert not github.tip("feature")


def test_without_drafts_the_status_holds_it_back(world, github):
    github.has_drafts = False
    world.upstream.commit(CONFLICTING)
    tip = world.run()["commit"]
    assert not github.pulls[0]["draft"]
    assert github.states(tip) == {"ifu": "failure"}
