"""`ifu finish`: tags, the body's lines, and the fork's commits that upstream lacks."""

import pytest

from ifu.forge.body import field
from tests.support.fork import BRANCH
from tests.support.world import CLEAN


def finish(world, *args):
    return world.ifu("finish", "--format", "json", *args).json


def subjects(commits):
    return [commit["subject"] for commit in commits]


def test_before_anything_has_landed_there_is_nothing_to_do(world):
    world.upstream.commit(CLEAN)
    world.run()
    assert not finish(world)["landed"]
    assert "has not landed" in world.ifu("finish", "--branch", BRANCH).err
    assert world.refs("tags") == {}


@pytest.mark.parametrize("style", ["--no-ff", "--squash", "rebase"])
def test_the_tags_enclose_the_landing(world, github, style):
    world.upstream.commit({"a.txt": "a\n"}, "First of two")
    upstream = world.upstream.commit(CLEAN, "Second of two")
    world.run()
    pre = world.push("dev", {"rocm.txt": "meanwhile\n"}, "Meanwhile")
    if style == "rebase":
        world.person.git("cherry-pick", f"{upstream}~", upstream)
        world.person.git("push", "-q", "origin", "dev")
        github.close_pull(github.pulls[0], post := github.tip("dev"))
    else:
        post = world.land(BRANCH, style)
    github.git("update-ref", "refs/pull/1/head", BRANCH)
    github.git("branch", "-D", BRANCH)
    world.push("dev", {"rocm.txt": "afterwards\n"})
    world.bot = world.clone("--no-local")
    assert finish(world, "--dry-run")["pre"] == pre
    assert world.refs("tags") == {}
    found = finish(world)
    assert world.refs("tags") == {f"{BRANCH}_pre": pre, f"{BRANCH}_post": post}
    assert field(github.pulls[0]["body"], "rocm_base") == pre
    assert field(github.pulls[0]["body"], "upstream_main") == upstream
    assert subjects(found["commits"]) == ["Port the kernel", "Meanwhile"]
    assert found["keeps_history"] == (style == "--no-ff")


def test_commits_are_compared_by_patch_and_tracked_once(world, github):
    world.more_config = "finish: {issues: true, labels: [not-upstream]}"
    world.push("dev", {"shared.txt": "fix\n"}, "Fix for everyone")
    world.upstream.commit({"shared.txt": "fix\n"}, "The same fix, under another name")
    world.run()
    world.land(BRANCH)
    github.fail("POST", "/issues$", served=True)
    first = finish(world)
    assert subjects(first["upstreamed"]) == ["Fix for everyone"]
    assert (first["before"]["files"], first["after"]) == (2, {"files": 1, "added": 1, "removed": 1})
    assert first["no_longer_different"] == ["shared.txt"]
    (issue,) = github.issues
    assert "Port the kernel" in issue["title"]
    assert issue["labels"] == [{"name": "not-upstream"}]
    issue["state"] = "closed"
    calls = len(github.calls)
    assert finish(world) == first
    assert github.writes(calls) == []

    world.wait(days=14)
    world.push("dev", {"rocm.txt": "ours\n"}, "Ping @ada, fixes #1")
    world.upstream.commit(CLEAN)
    world.land(world.run()["branch"])
    text = world.ifu("finish").out
    assert f"Not upstream: 1 commit since {BRANCH}_post" in text
    assert len(github.issues) == 2
    quoted = github.issues[1]["title"] + github.issues[1]["body"]
    assert "@ada" not in quoted
    assert "#1" not in quoted


def test_a_tag_is_never_moved(world, github):
    world.upstream.commit(CLEAN)
    world.run()
    post = world.land(BRANCH)
    github.git("tag", f"{BRANCH}_pre", post)
    assert world.ifu("finish").status == 2
    assert world.refs("tags") == {f"{BRANCH}_pre": post}


@pytest.mark.parametrize("style", ["--no-ff", "--ff-only"])
def test_it_needs_no_forge_and_no_remote(fork, style):
    fork.diverge({"a.txt": "a\n"}, {"b.txt": "b\n"}, {"c.txt": "c\n"})
    pre = fork.git("rev-parse", "dev")
    fork.merge()
    fork.git("merge", style, "--no-edit", BRANCH)
    assert "The fork's change" in fork.ifu("finish").out
    tags = fork.git("rev-parse", f"{BRANCH}_pre", f"{BRANCH}_post").split()
    assert tags == [pre, fork.git("rev-parse", "dev")]


def test_a_subject_is_no_command_to_the_runner_in_json(world):
    subject = "##[error]Stop"
    world.push("dev", {"rocm.txt": "more\n"}, subject)
    world.upstream.commit(CLEAN)
    world.run()
    world.land(BRANCH)
    outcome = world.ifu("finish", "--format", "json")
    assert "##[" not in outcome.out
    assert subject in subjects(outcome.json["commits"])


TAGGER = """\
on: {pull_request: {types: [closed]}}
jobs: {tag: {name: Tag an IFU, steps: [{run: git tag "$B"_pre; git tag "$B"_post}]}}
"""


@pytest.mark.parametrize(("setting", "tags"), [("", 0), ("finish: {tags: true}", 2)])
def test_the_tags_are_left_to_a_workflow_that_makes_them(world, setting, tags):
    world.more_config = setting
    world.push("dev", {".github/workflows/tag.yml": TAGGER})
    world.upstream.commit(CLEAN)
    world.run()
    world.land(BRANCH)
    assert finish(world)["landed"]
    assert len(world.refs("tags")) == tags


def test_annotated_tags_on_the_right_commits_are_accepted(world):
    world.upstream.commit(CLEAN)
    world.run()
    post = world.land(BRANCH)
    world.person.git("tag", "-a", "-m", "After", f"{BRANCH}_post", post)
    world.person.git("push", "-q", "origin", f"{BRANCH}_post")
    assert world.ifu("finish", clone=world.person).status == 0
    assert f"{BRANCH}_pre" in world.refs("tags")
