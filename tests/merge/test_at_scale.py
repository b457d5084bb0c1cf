"""A merge that is large enough for the workers, a shared blame and a pack of its own."""

import json
import re
import subprocess
import sys

import pytest

from tests.support.fork import BRANCH, SIDES, Fork, Link

FILES = 110
MIDDLE = "".join(f"int keep{n};\n" for n in range(4))


@pytest.fixture
def large(fork):
    def sources(first, last):
        return {f"src/k{n}.cu": f"{first}{MIDDLE}{last}// {n}\n" for n in range(FILES)}

    base = sources("int a;\n", "") | {"a.py": "x = 0\n", "gone.txt": "0\n", "kept.txt": "0\n"}
    own = sources("long a;\n", "") | {"a.py": "x = 1\n", "gone.txt": "1\n", "kept.txt": None}
    theirs = sources("int a;\n", "cudnnHandle_t handle;\n")
    theirs |= {"a.py": "x = 2\n", "gone.txt": None, "kept.txt": "2\n", "src/k0.cu": "char a;\n"}
    for files, name in ((base, "base"), (own, "fork"), (theirs, "upstream")):
        files |= {"link": Link(name), "data.bin": f"\0{name}"}
    return fork.diverge(base, own, theirs)


def report_on(fork, cores):
    """In a process of its own: a test worker has threads, which rule out a fork."""
    start = f"import os; os.cpu_count = lambda: {cores}; from ifu.cli.main import main; main()"
    command = [sys.executable, "-c", start, "report", *SIDES, "--format", "json"]
    return json.loads(subprocess.run(command, cwd=fork.path, capture_output=True).stdout)


def test_the_number_of_cores_changes_nothing(large):
    alone = report_on(large, 1)
    assert sum(bool(finding["commit"]) for finding in alone["findings"]) > 100
    assert report_on(large, 2) == alone
    assert report_on(large, 3) == alone


def test_each_path_gets_its_own_decision(large):
    wholes = {c["path"]: c for c in large.merge()["conflicts"] if not c["line"]}
    assert sorted(wholes) == ["data.bin", "gone.txt", "kept.txt", "link"]
    for path, conflict in wholes.items():
        assert {name for each in conflict["candidates"] for name in each["entries"]} == {path}


def test_the_short_output_decides_as_the_full_one_does(large):
    text = large.ifu("merge", *SIDES).out
    full = large.merge("--branch", "other")
    assert large.git("rev-parse", f"{BRANCH}^{{tree}}") == full["tree"]
    states = re.findall(r"(?m)^ +([0-9a-f]{6}) +(open|proposed)\b", text)
    assert states == [(c["id"], c["state"]) for c in full["conflicts"]]


@pytest.mark.parametrize("options", [(), ("--filter=blob:none",)])
def test_many_new_objects_arrive_whole(large, tmp_path, options):
    large.git("config", "uploadpack.allowFilter", "true")
    clone = Fork(tmp_path / "clone", f"file://{large.path}", "--bare", *options)
    assert clone.merge()["tree"] == large.merge()["tree"]
    assert int(clone.git("count-objects").split()[0]) < FILES
    clone.git("-c", "repack.writeBitmaps=false", "gc", "-q")
    clone.git("fsck", "--strict")
    assert clone.show("src/k1.cu") == large.show("src/k1.cu")
