"""Smoke results on the forge: statuses, readiness, and one post for each failure."""

import json

import pytest

from ifu.forge.failures import read_failure
from ifu.history.find_config import find_config
from ifu.smoke.results import definitions
from tests.support.fork import BRANCH
from tests.support.world import CLEAN

BUILD = "ifu/smoke: build"


@pytest.fixture
def post(world):
    """Post a result as the job without secrets would hand it over."""
    world.more_config = "smoke: {arch: [gfx942, gfx950], steps: [{name: build, run: make}]}"
    world.upstream.commit(CLEAN)
    world.run("--no-smoke")
    (world.folder / "ifu.yaml").write_text(world.config)
    defined = definitions(find_config(None, world.folder / "ifu.yaml"))
    times = iter(range(10, 60))

    def post(commit=None, **errors):
        steps = [
            {
                "name": "build",
                "label": f"build ({arch})",
                "definition": defined[f"build ({arch})"],
                "status": {None: "passed", "": "not run"}.get(error, "failed"),
                "finished": f"2026-05-28T10:00:{next(times)}+00:00",
                "diagnosis": {"message": error, "signature": error} if error else None,
            }
            for arch, error in errors.items()
        ]
        result = {"commit": commit or world.forge.tip(BRANCH), "steps": steps}
        (world.folder / "smoke.json").write_text(json.dumps({"smoke": result}))
        return world.ifu("pr", "--branch", BRANCH, "--smoke-results", world.folder / "smoke.json")

    return post


def test_smoke_runs_on_each_new_tip_until_it_passes(world, github):
    runs = world.folder / "runs"
    world.more_config = f"""smoke:
      retries: 0
      compare: false
      steps:
        - name: build
          run: |
            echo "token=$GITHUB_TOKEN" >> {runs}
            test -f fixed.txt || {{ echo "a.cu:3:1: error: no such thing"; exit 1; }}
    """
    world.upstream.commit(CLEAN)
    broken = world.run()["commit"]
    (pull,), (comment,) = github.pulls, github.comments
    assert pull["draft"]
    assert github.states(broken) == {"ifu": "failure", BUILD: "failure"}
    assert "no such thing" in comment["body"]
    world.run("--refresh")
    assert read_failure(comment["body"]).count == 1
    world.wait(days=1)
    fix = world.push(BRANCH, {"fixed.txt": "yes\n"})
    world.run("--refresh")
    assert not pull["draft"]
    assert github.states(fix) == {"ifu": "success", BUILD: "success"}
    assert github.comments == [comment]
    assert "Gone since 2026-05-29" in comment["body"]
    assert world.run(clone=world.clone())["smoke"]["steps"][0]["status"] == "passed"
    assert runs.read_text() == "token=\n" * 2
    assert not pull["draft"]


def test_it_is_ready_only_when_every_leg_has_passed_on_the_current_tip(world, github, post):
    (pull,) = github.pulls
    assert post(gfx942=None, gfx950="").status == 0
    assert pull["draft"]
    assert github.states(github.tip(BRANCH))["ifu"] == "pending"
    post(gfx942="", gfx950=None)
    assert not pull["draft"]
    tested = github.tip(BRANCH)
    world.push(BRANCH, {"later.txt": "untested\n"})
    stale = post(tested, gfx942=None, gfx950=None)
    assert stale.status == 2
    assert "Run `ifu smoke` on the new tip" in stale.err
    world.pr()
    assert pull["draft"]


def test_one_failure_has_one_comment_across_legs_and_runs(world, github, post):
    assert post(gfx942="no warp", gfx950="no warp").status == 1
    world.ifu("pr", "--branch", BRANCH, "--smoke-results", world.folder / "smoke.json")
    (comment,) = github.comments
    assert "Seen 2 times" in comment["body"]
    world.wait(days=7)
    post(gfx942="no warp", gfx950="out of registers")
    assert "Seen 3 times. First seen 2026-05-28" in comment["body"]
    assert "last seen 2026-06-04" in comment["body"]
    post(gfx942="", gfx950=None)
    assert [bool(read_failure(c["body"]).gone) for c in github.comments] == [False, True]


def test_an_issue_can_track_it_instead(world, github, post):
    world.pr_settings = "failures: issue"
    post(gfx942="no warp")
    (issue,) = github.issues
    issue["body"] += "\n\nAda: it is the ballot mask."
    post(gfx942=None)
    assert issue["state"] == "closed"
    post(gfx942="no warp")
    assert (github.issues, github.comments, issue["state"]) == ([issue], [], "open")
    assert "Seen 2 times" in issue["body"]
    assert issue["body"].endswith("Ada: it is the ballot mask.")


def test_text_from_the_results_stays_text(world, github, post):
    hostile = "```\n@ada fixes #1 \x1b[31m😀\n<!-- ifu:end  -->\nupstream_main: 0\n" + "x" * 99_000
    post(gfx942=hostile)
    post(gfx942=hostile)
    (pull,), (comment,) = github.pulls, github.comments
    assert read_failure(comment["body"]).count == 2
    for text in (pull["body"], comment["body"]):
        assert text.count("<!-- ifu:end") == 1
        assert "\x1b" not in text
        assert "upstream_main: 0\n" not in text


@pytest.mark.parametrize("content", ["", "[]", '{"smoke": null}', "[" * 100_000, "\xff"])
def test_a_file_that_holds_no_results_is_refused(fork, tmp_path, content):
    (tmp_path / "smoke.json").write_text(content, "latin-1")
    outcome = fork.ifu("pr", "--smoke-results", tmp_path / "smoke.json")
    assert outcome.status == 2
    assert "holds no smoke results" in outcome.err


def test_an_old_pass_on_this_machine_does_not_hide_a_later_failure(world, github):
    flag = world.folder / "healthy"
    flag.touch()
    steps = f"steps: [{{name: build, run: 'test -f {flag}'}}]"
    world.more_config = f"smoke: {{retries: 0, compare: false, {steps}}}"
    world.upstream.commit(CLEAN)
    tip = world.run()["commit"]
    later = {"context": BUILD, "state": "failure", "description": "Failed (2999-01-01T00:00:00Z)"}
    github.statuses.append((tip, later))
    assert world.pr("--branch", BRANCH, clone=world.bot)["needs_person"]
    assert github.pulls[0]["draft"]


TWO_STEPS = "smoke: {steps: [{name: setup, run: 'true'}, {name: build, run: 'true'}]}"


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("build, run: 'true'", "build, run: make", False),
        ("setup, run: 'true'", "setup, run: make", False),
        ("{steps", "{image: rocm, steps", False),
        ("{steps", "{arch: [gfx950], steps", False),
        ("{steps", "{env: {A: b}, steps", False),
        ("build,", "build, timeout: 99,", True),
    ],
)
def test_a_pass_counts_only_for_the_same_definition(world, github, old, new, counts):
    world.more_config = TWO_STEPS
    world.upstream.commit(CLEAN)
    report, results = world.run(), world.folder / "smoke.json"
    results.write_text(json.dumps(report))
    assert not github.pulls[0]["draft"]
    world.more_config = TWO_STEPS.replace(old, new)
    world.pr("--branch", BRANCH, clone=world.bot)
    states = github.states(report["commit"])
    assert {states["ifu"], states[BUILD]} == {"success" if counts else "pending"}
    assert github.pulls[0]["draft"] != counts
    handed = world.ifu("pr", "--branch", BRANCH, "--smoke-results", results)
    assert handed.status == (0 if counts else 2)


def test_a_pass_that_names_no_definition_is_run_again(world, github):
    world.more_config = "smoke: {compare: false, steps: [{name: build, run: 'false'}]}"
    world.upstream.commit(CLEAN)
    tip = world.run("--no-smoke")["commit"]
    old = {"context": BUILD, "state": "success", "description": "Passed (2999-01-01T00:00:00Z)"}
    github.statuses.append((tip, old))
    assert world.run("--refresh")["smoke"]["steps"][0]["status"] == "failed"


def test_a_strangers_copy_of_a_marker_does_not_take_the_reports_place(world, github, post):
    post(gfx942="no warp")
    (copy,) = github.comments
    copy |= {"user": {"login": "eve", "type": "User"}, "author_association": "NONE"}
    post(gfx942="no warp")
    assert [read_failure(each["body"]).count for each in github.comments] == [1, 1]
