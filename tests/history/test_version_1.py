"""What ifu 0.1.0 wrote opens whole. The files in version_1/ are its output, and never change."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.fork import BRANCH

WRITTEN = Path(__file__).with_name("version_1")
THEN = json.loads((WRITTEN / "status.json").read_text())


@pytest.fixture
def old(fork):
    """An IFU branch with a rule, headers, an answer, a waiver, and a conflict still open."""
    history = (WRITTEN / "history.txt").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=fork.path, input=history, check=True)
    fork.git("checkout", "-q", "-f", BRANCH)
    return fork


def test_the_branch_reads_as_it_did(old):
    now = old.ifu("status", "--format", "json").json

    same = ("version", "fork", "upstream", "base", "commit", "settled", "headers", "needs_person")
    assert [now[key] for key in same] == [THEN[key] for key in same]
    for key, fields in {
        "conflicts": ("id", "path", "state", "sides"),
        "withheld": ("id", "path", "change"),
        "waived": ("check", "path", "line", "waiver"),
    }.items():
        then, today = ([[each[f] for f in fields] for each in r[key]] for r in (THEN, now))
        assert then
        assert today == then
    assert [each for each in now["findings"] if each["severity"] == "error"] == []


def test_json_keeps_every_key(old):
    def keys(value, path=""):
        if isinstance(value, list):
            return {key for each in value for key in keys(each, path)}
        items = value.items() if isinstance(value, dict) else ()
        return {path}.union(*(keys(each, f"{path}.{name}") for name, each in items))

    assert keys(THEN) <= keys(old.ifu("status", "--format", "json").json)


def test_the_open_conflict_is_settled_by_its_old_id(old):
    (left,) = [each["id"] for each in THEN["conflicts"] if each["state"] != "applied"]
    assert old.ifu("resolve", left, "--take", "upstream").status == 0
    assert old.show("b.txt") == b"one\nupstream\n"
