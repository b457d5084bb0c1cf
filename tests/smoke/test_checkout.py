import pytest

from ifu.git.checkout import resolve_url
from tests.support.fork import BRANCH, Executable, Fork, Link, Submodule
from tests.support.smoke import config, smoke, step


def pin(name, url, sha):
    return {
        ".gitmodules": f'[submodule "{name}"]\npath = {name}\nurl = {url}\n',
        name: Submodule(sha),
    }


@pytest.fixture
def nested(fork, tmp_path):
    """The fork pins `lib`, which pins `deep`. Both have moved on since."""
    deep, lib = Fork(tmp_path / "deep"), Fork(tmp_path / "lib")
    pinned = lib.commit({"version": "pinned\n"} | pin("deep", "../deep", deep.commit({"d": "1\n"})))
    deep.commit({"d": "2\n"})
    lib.commit({"version": "newer\n"})
    fork.diverge(pin("lib", "../lib", pinned), {}, {"new": ""}).merge()
    return fork


def test_submodules_are_at_their_pins_and_are_fetched_once(nested):
    script = "cat lib/version lib/deep/d; git submodule status --recursive | grep -c '^ '"
    done = smoke(nested, config(step("s", script)))
    assert "s | pinned\n  s | 1\n  s | 2" in done.err
    assert "Fetching submodule" in done.err
    assert "Fetching submodule" not in smoke(nested, config(step("s", script))).err


def test_the_clones_own_submodules_save_the_fetch(nested, tmp_path):
    nested.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    (tmp_path / "lib").rename(tmp_path / "gone")
    assert smoke(nested, config(step("s", "cat lib/deep/d"))).statuses == ["passed"]


def test_a_pin_that_nobody_has_is_named(nested):
    nested.commit({"lib": Submodule("1" * 40)}, on=BRANCH)
    done = smoke(nested, config(step("s", "true")))
    assert (done.status, done.statuses) == (3, ["not run"])
    assert "lib is pinned at 1111111111," in done.result["fault"]
    assert smoke(nested, config(step("s", "true"), submodules=False)).statuses == ["passed"]


def test_files_arrive_as_committed_from_a_blobless_clone(fork, tmp_path):
    files = {"run": Executable("#!/bin/sh\n"), "link": Link("run"), "-a b\udcff": b"lf\n"}
    fork.diverge(files, {}, {"new": ""}).merge()
    fork.git("config", "uploadpack.allowFilter", "true")
    clone = Fork(tmp_path / "clone", f"file://{fork.path}", "--bare", "--filter=blob:none")
    clone.git("config", "--global", "core.autocrlf", "true")
    script = '[ -L link ]; ./link; [ "$(cat ./-a*)" = lf ]; [ -z "$(git remote)" ]; git fsck'
    assert smoke(clone, config(step("s", script))).statuses == ["passed"]


@pytest.mark.parametrize(
    ("parent", "url", "whole"),
    [
        ("https://host/amd/fork.git", "../lib.git", "https://host/amd/lib.git"),
        ("https://host/amd/fork/", "../../other/lib", "https://host/other/lib"),
        ("git@host:amd/fork.git", "../../other/lib", "git@host:other/lib"),
        ("/srv/fork", "./lib", "/srv/fork/lib"),
        ("/srv/fork", "https://host/lib", "https://host/lib"),
    ],
)
def test_relative_urls(parent, url, whole):
    assert resolve_url(parent, url) == whole
