"""Upstream's code and a dummy token. Each test looks only at processes that it started."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.fork import BRANCH
from tests.support.smoke import config, smoke, step

TOKEN = "dummy-0123456789"
# Its pattern does not match its own text.
SEARCH = "grep -las 'dummy-012[3]'"
PROCESSES = f"{SEARCH} /proc/[0-9]*/environ /proc/[0-9]*/cmdline"
NO_NAMESPACES = "echo 0 >/proc/sys/user/max_user_namespaces;"


def apart(fork, yaml, *args, first="", ifus_token=True):
    """ifu's JSON, from a PID namespace whose first process has the token."""
    file = fork.path.with_name("apart.yaml")
    file.write_text(yaml)
    ifu = [sys.executable, "-m", "ifu", *args, "--repo", fork.path, "--config", file]
    unset = "" if ifus_token else "env -u GITEA_TOKEN"
    script = f"{first} {unset} {shlex.join(map(str, ifu))} --format json; true"
    command = ["unshare", "-Urpf", "--mount-proc", "sh", "-c", script]
    done = subprocess.run(command, env=os.environ | {"GITEA_TOKEN": TOKEN}, capture_output=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def only_step(fork, script, runner=None, **how):
    yaml = config(step("s", script), runner=runner or {}, compare=False, retries=0)
    return apart(fork, yaml, "smoke", "--branch", BRANCH, **how)["smoke"]["steps"][0]


@pytest.mark.parametrize("ifus_token", [True, False])
def test_a_step_sees_no_process_that_has_the_token(merged, ifus_token):
    script = f'umount -l /proc || true; test -e /proc/self; test -z "$({PROCESSES})"'
    assert only_step(merged, script, ifus_token=ifus_token)["status"] == "passed"


def test_stored_credentials_are_hidden(merged, tmp_path, monkeypatch):
    home, temp = Path.home(), tmp_path / "runner/_work/_temp"
    files = {
        home / ".git-credentials": f"https://amd:{TOKEN}@forge.invalid",
        home / ".ifu-token": f"export GITEA_TOKEN={TOKEN}",
        home / ".config/gh/hosts.yml": f"forge.invalid:\n  oauth_token: {TOKEN}",
        tmp_path / "store": f"https://amd:{TOKEN}@forge.invalid",
        tmp_path / "runner/.credentials": TOKEN,
        temp / "step.sh": TOKEN,
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.setenv("RUNNER_TEMP", str(temp))
    merged.git("config", "credential.helper", f"store --file {tmp_path}/store")
    merged.git("config", "http.extraheader", f"Authorization: token {TOKEN}")
    paths = shlex.join(map(str, [*files, merged.path / ".git/config"]))
    script = f'umount {paths} {merged.path}/.git || true; test -z "$({SEARCH} {paths})"'
    assert smoke(merged, config(step("s", script))).statuses == ["passed"]


def test_a_step_leaves_nothing_that_would_run_with_the_token(merged, tmp_path, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", TOKEN)
    plant = f"""
        touch ~/.gitconfig {merged.path}/ifu.yaml {merged.path}/.git/planted || true
        mv {tmp_path} {tmp_path}-moved && exit 1
        test ! -w "$IFU_WORKER" -a ! -w /etc
        touch ~/.cache/ifu/planted || true
        touch built "$IFU_SCRATCH/built" ~/cache/kept
    """
    yaml = config(step("s", plant), runner={"writable": ["~/cache"]})
    assert smoke(merged, yaml).statuses == ["passed"]
    left = (path for path in Path.home().rglob("*") if ".cache" not in path.parts)
    assert sorted(path.name for path in left) == ["cache", "kept"]
    assert not (Path.home() / ".cache/ifu/planted").exists()
    assert not (merged.path / "ifu.yaml").exists()
    assert not (merged.path / ".git/planted").exists()


def test_a_step_keeps_its_user_its_devices_and_its_way_of_ending(merged, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", TOKEN)
    same = f"test $(id -u):$(id -g) = {os.geteuid()}:{os.getegid()}; head -c1 /dev/zero >/dev/null"
    done = smoke(merged, config(step("a", same), step("b", "kill -TERM $$"), compare=False))
    assert done.statuses == ["passed", "failed"]
    assert done.steps["b"]["reason"] == "It was ended by SIGTERM."


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"first": NO_NAMESPACES}, "in ifu's environment, and it cannot be isolated"),
        ({"first": NO_NAMESPACES, "ifus_token": False}, "in process 1, and it cannot be isolated"),
        ({"runner": {"isolate": False}}, "`isolate: false`"),
    ],
)
def test_without_isolation_a_step_is_not_run_near_a_token(merged, tmp_path, how, words):
    result = only_step(merged, f"touch {tmp_path}/ran", **how)
    assert result["status"] == "not run"
    assert words in result["reason"]
    assert not (tmp_path / "ran").exists()


def test_without_isolation_a_step_runs_where_no_token_is(merged):
    first = f"{NO_NAMESPACES} exec"
    assert only_step(merged, "true", first=first, ifus_token=False)["status"] == "passed"


@pytest.mark.parametrize(("first", "state"), [("", "applied"), (NO_NAMESPACES, "open")])
def test_a_rules_command_is_isolated_or_not_run(fork, first, state):
    fork.diverge({"lock": "base\n"}, {"lock": "fork\n"}, {"lock": "upstream\n"})
    run = f'test -z "$({PROCESSES})" && echo made >lock'
    yaml = f"rules: [{json.dumps({'paths': ['lock'], 'use': ['regenerate'], 'run': run})}]"
    report = apart(fork, yaml, "report", "--fork", "dev", "--upstream", "upstream", first=first)
    (conflict,) = report["conflicts"]
    assert conflict["state"] == state
    assert ("could read the token" in json.dumps(conflict)) == bool(first)
