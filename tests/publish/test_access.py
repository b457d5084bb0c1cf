"""Tokens: where they go, where they never appear, and what ifu says when they fall short."""

import os
import shutil

import pytest

from ifu.config.forge import PullRequestSettings
from ifu.forge.address import locate
from ifu.model.errors import UsageError
from tests.support.fork import BRANCH
from tests.support.github import REPO, FakeGitHub
from tests.support.github_server import TOKEN
from tests.support.world import CLEAN

GITHUB = ("github", "https://api.github.com", "ROCm/apex", "https://github.com")


@pytest.mark.parametrize(
    ("url", "settings", "expected"),
    [
        ("https://github.com/ROCm/apex.git", {}, GITHUB),
        ("https://user:pass@GitHub.com/ROCm/apex/", {}, GITHUB),
        ("git@github.com:ROCm/apex.git", {}, GITHUB),
        ("ssh://git@ssh.github.com:443/ROCm/apex", {}, GITHUB),
        ("/srv/apex", {"api": "https://api.github.com/", "repo": "ROCm/apex"}, GITHUB),
        (
            "ssh://git@code.test:2222/a/b.git",
            {"forge": "github"},
            ("github", "https://code.test/api/v3", "a/b", "https://code.test"),
        ),
        (
            "http://code.test:3000/git/a/b.git",
            {"forge": "gitea"},
            ("gitea", "http://code.test:3000/git/api/v1", "a/b", "http://code.test:3000/git"),
        ),
    ],
)
def test_the_forge_follows_from_the_remote(url, settings, expected):
    address = locate(PullRequestSettings(**settings), url)
    assert (address.forge, address.api, address.repo, address.site) == expected


@pytest.mark.parametrize(
    ("url", "settings"),
    [
        ("https://code.test/a/b.git", {}),
        ("https://github.com.code.test/a/b.git", {}),
        ("https://github.com@code.test/a/b.git", {}),
        ("https://github.com/a/b.git", {"forge": "gitea"}),
        ("", {"forge": "github", "api": "https://code.test/api/v1", "repo": "a/b"}),
        ("", {"api": "https://me:secret@code.test/api/v1", "repo": "a/b"}),
        ("", {"api": "https://code.test/api/v1", "repo": "a/b/../c"}),
        ("/srv/a/b.git", {"forge": "gitea"}),
    ],
)
def test_a_doubtful_forge_is_not_guessed(url, settings):
    with pytest.raises(UsageError):
        locate(PullRequestSettings(**settings), url)


def test_each_forge_gets_only_its_own_token(monkeypatch):
    github = locate(PullRequestSettings(), "https://github.com/a/b")
    gitea = locate(PullRequestSettings(forge="gitea"), "https://code.test/a/b")
    monkeypatch.setenv("GITEA_TOKEN", "for gitea\n")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for another server")
    assert (github.token, gitea.token) == ("", "for gitea")
    monkeypatch.delenv("GITEA_TOKEN")
    monkeypatch.setenv("GH_TOKEN", "for github")
    assert (github.token, gitea.token) == ("for github", "")


def test_the_token_serves_a_private_blobless_clone_and_is_left_nowhere(world, github, monkeypatch):
    github.git("config", "uploadpack.allowFilter", "true")
    with_login = github.url.replace("://", f"://me:{TOKEN}@")
    world.url = with_login
    clone = world.clone("--bare", "--filter=blob:none")
    clone.git("remote", "set-url", "origin", github.url)
    clone.git("config", "--global", "credential.helper", "store")
    world.push("dev", {"kernel.txt": "one\nnewer two\nthree\n"})
    world.upstream.commit({"kernel.txt": "one\nupstream's two\nthree\n"})
    spy = world.folder / "bin/git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >>{spy}.log\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    outcome = world.ifu("run", "--save", world.folder / "out", clone=clone)
    assert outcome.status == 1, outcome.err
    assert github.tip(BRANCH)
    assert " push " in spy.with_suffix(".log").read_text()
    assert TOKEN not in outcome.out + outcome.err
    places = (spy.parent, clone.path, world.folder / "out", type(spy)(os.environ["HOME"]))
    files = [file for place in places for file in place.rglob("*") if file.is_file()]
    assert [file for file in files if TOKEN.encode() in file.read_bytes()] == []


def test_the_token_does_not_go_to_upstreams_host(world, github):
    other = FakeGitHub(world.folder / "other")
    config = world.config.replace(str(world.upstream.path), other.url)
    outcome = world.bot.ifu("run", config=config)
    other.close()
    assert outcome.status == 3
    assert other.git_logins == []


@pytest.mark.parametrize(
    ("token", "change", "status", "advice"),
    [
        ("", {}, 2, "GITHUB_TOKEN"),
        ("ghp_hasExpiredLongAgo", {}, 3, "wrong or has expired"),
        (TOKEN, {"scopes": "gist"}, 3, "`repo` scope"),
        (TOKEN, {"permissions": {"admin": False, "push": False, "pull": True}}, 3, "not write"),
        (TOKEN, {"settings": {"archived": True}}, 3, f"{REPO} is archived"),
    ],
)
def test_a_bad_or_weak_token_stops_before_any_work(
    fork, github, monkeypatch, token, change, status, advice
):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    vars(github).update(change)
    fork.git("remote", "add", "origin", github.url)
    outcome = fork.ifu("run", config=github.config)
    assert outcome.status == status
    assert advice in outcome.err
    assert "Fetching" not in outcome.err
    assert "ghp_" not in outcome.err


def test_an_apps_token_shows_no_permissions_and_still_works(world, github):
    github.permissions = {"admin": False, "push": False, "pull": False}
    github.settings["allow_merge_commit"] = False
    world.upstream.commit(CLEAN)
    outcome = world.ifu("run")
    assert outcome.status == 0
    assert outcome.err.index("forbids merge commits") < outcome.err.index("Fetching")
    assert "forbids merge commits" in github.pulls[0]["body"]


def test_a_push_refused_for_workflow_files_is_foretold_and_explained(world, github):
    github.scopes = "repo"
    github.refuse_workflow_changes()
    world.bot.git("remote", "set-url", "origin", github.url)
    world.upstream.commit({".github/workflows/ci.yml": "on: push\n"} | CLEAN)
    outcome = world.ifu("run")
    assert outcome.status == 3
    assert outcome.err.index("lacks the `workflow` scope") < outcome.err.index("Merging")
    assert "`workflows: write`" in outcome.err
    assert github.pulls == []
