"""The installed command, as a process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ifu import __version__
from ifu.cli.main import COMMANDS
from tests.support.fork import SIDES, ifu
from tests.support.texts import conflicting

ROOT = Path(__file__).parents[2]


def run(*args, cwd=None, **env):
    command = [sys.executable, "-m", "ifu", *map(str, args)]
    env = os.environ | {"IFU_DEBUG": ""} | env
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=env)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example(name):
    assert f"  ifu {name}" in ifu(name, "--help").out.partition("Example")[2]


def test_version():
    assert __version__ in ifu("--version").out


def test_help_imports_nothing_heavy():
    imported = run("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "click" in imported
    assert [name for name in ("pygit2", "rich", "yaml", "msgspec") if name in imported] == []


def test_shell_completion():
    words = {"_IFU_COMPLETE": "bash_complete", "COMP_WORDS": "ifu re", "COMP_CWORD": "1"}
    assert run(**words).stdout.split() == ["plain,report", "plain,resolve", "plain,replay"]


def test_missing_git_is_one_clear_error(tmp_path):
    done = run("report", *SIDES, PATH=str(tmp_path))
    assert (done.returncode, done.stderr) == (
        3,
        "error: git is not on PATH. Install git 2.38 or newer.\n",
    )


def test_old_git_is_one_clear_error(fork, tmp_path):
    (tmp_path / "git").write_text(
        '#!/bin/sh\ncase "$*" in --version) echo git version 2.34.1;; *merge-tree*) exit 129;;\n'
        f'*) exec {shutil.which("git")} "$@";; esac\n'
    )
    (tmp_path / "git").chmod(0o755)

    done = run("report", *SIDES, cwd=conflicting(fork).path, PATH=str(tmp_path))

    assert done.returncode == 3
    assert (
        done.stderr.splitlines()[-1]
        == "error: git version 2.34.1 is too old. Install git 2.38 or newer."
    )


def test_piped_output_is_plain_and_a_closed_pipe_is_quiet(fork):
    conflicting(fork)
    assert "\x1b" not in run("report", *SIDES, cwd=fork.path, TERM="xterm").stdout

    command = f"{sys.executable} -m ifu report {' '.join(SIDES)} --format html | true"
    done = subprocess.run(command, shell=True, cwd=fork.path, capture_output=True, text=True)
    assert "Error" not in done.stderr
    assert "error" not in done.stderr


def test_the_demo_leaves_a_fork_and_its_pull_request(tmp_path):
    outcome = ifu("demo", tmp_path / "demo", "--format", "json")

    assert outcome.status == 0
    conflicts = outcome.json["conflicts"]
    assert {conflict["state"] for conflict in conflicts} == {"applied", "proposed", "open"}
    assert {"header", "keep-guards", "union"} <= {conflict["strategy"] for conflict in conflicts}
    assert "api-drift" in {finding["check"] for finding in outcome.json["findings"]}
    applied = [(f["kind"], f["path"]) for f in outcome.json["fixes"] if f["state"] == "applied"]
    assert applied == [("twin", "rocm/norm.hip"), ("rename", "rocm/waves.hip")]
    assert "rocm_base: " in (tmp_path / "demo/pull-request.md").read_text()
    assert ifu("status", "--repo", tmp_path / "demo/fork").status == 1


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    (site / "ifu/__init__.py").write_text('__version__ = "from the wheel"\n')
    place = {"cwd": tmp_path, "PYTHONPATH": str(site)}

    assert "from the wheel" in run("--version", **place).stdout
    assert run("demo", "demo", **place).returncode == 0
    done = run("init", "--workflow", "--repo", "demo/fork", **place)
    assert done.returncode == 0, done.stderr


def test_a_file_system_encoding_that_is_not_utf8(fork):
    fork.diverge(*({"ü.py": f"x = {number}\n"} for number in range(3)))
    ascii_only = {"cwd": fork.path, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    assert run("merge", *SIDES, **ascii_only).returncode == 1
    assert run("headers", "--all", "--upstream", "upstream", **ascii_only).returncode == 0
    assert b"Advanced Micro Devices" in (fork.path / "ü.py").read_bytes()
