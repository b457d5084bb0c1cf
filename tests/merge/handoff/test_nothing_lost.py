"""The user's files outlive a failed write, an update and a lost race."""

import os
import resource
import subprocess
import sys

import pytest

from ifu.git.repo import Repo
from ifu.model.errors import IfuError
from ifu.system.files import replace_file
from tests.support.fork import BRANCH, SIDES, Executable, Fork, Link
from tests.support.texts import lines


def start(fork, *args, **options):
    command = [sys.executable, "-m", "ifu", *args, "--repo", fork.path]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.write_text("old")
    file.chmod(0o750)
    link.symlink_to("file")

    replace_file(link, b"new")

    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o750,
    )
    assert sorted(os.listdir(tmp_path)) == ["file", "link"]


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(IfuError, match="Is a directory"):
        replace_file(tmp_path, b"new")


def test_headers_that_cannot_be_written_leave_the_file_whole(fork):
    fork.diverge({"a.py": "x = 1\n"}, {"a.py": "x = 2\n"}, {"b.txt": "b\n"})
    text = "value = 12345\n" * 9000
    fork.write({"a.py": text})

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(text), len(text)))

    run = start(fork, "headers", "--upstream", "upstream", fork.path / "a.py", preexec_fn=limit)

    assert b"Could not write" in run.communicate()[1]
    assert (fork.path / "a.py").read_text() == text
    assert fork.git("status", "--short") == "M a.py"


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    ("mine", "theirs"),
    [("out", "out"), ("out/log", "out"), ("out", "out/log"), ("out/deep/log", "out/deep")],
)
def test_an_update_stops_at_an_ignored_file(fork, tmp_path, mine, theirs, linked):
    fork.diverge({"a.txt": "a\n"}, {".gitignore": "out\n"}, {"a.txt": "b\n"})
    tip = fork.merge()["commit"]
    fork.commit({theirs: "upstream's\n"}, on="upstream")
    folder = tmp_path / "linked" if linked else fork.path
    fork.git(*(("worktree", "add", folder) if linked else ("checkout",)), "-q", BRANCH)
    (folder / mine).parent.mkdir(parents=True, exist_ok=True)
    (folder / mine).write_text("mine\n")

    outcome = fork.ifu("merge", *SIDES, "--update")

    assert (outcome.status, mine in outcome.err) == (2, True)
    assert ((folder / mine).read_text(), fork.git("rev-parse", BRANCH)) == ("mine\n", tip)


@pytest.fixture
def moved(fork):
    """The IFU branch is checked out, and upstream has since made every sort of change."""
    files = {"a.txt": lines(), "run": Executable("1\n"), "d/f": "f\n", "g": "g\n", "l": Link("d")}
    fork.diverge(files, {".gitattributes": "a.txt eol=crlf\n"}, {"b.txt": "b\n"})
    fork.merge()
    fork.commit({"d": None, "g": None, "l": None}, on="upstream")
    later = {"a.txt": lines((1, "u")), "run": Executable("2\n"), "d": "d\n", "g/h": "", "l/f": ""}
    fork.commit(later, on="upstream")
    fork.git("checkout", "-q", BRANCH)
    return fork


def test_a_checkout_follows_as_git_would_write_it(moved, tmp_path):
    with open(moved.path / "run") as reader:
        assert moved.ifu("merge", *SIDES, "--update").status == 0
        assert reader.read() == "1\n"

    fresh = Fork(tmp_path / "fresh", moved.path)
    assert moved.git("status", "--short") == ""
    for name in ("a.txt", "run", "d", "g/h", "l/f"):
        assert (moved.path / name).read_bytes() == (fresh.path / name).read_bytes()


def test_a_checkout_goes_back_if_the_branch_cannot_move(moved, monkeypatch):
    def refuse(*args):
        raise IfuError("The ref is locked.")

    monkeypatch.setattr(Repo, "move_ref", refuse)

    assert moved.ifu("merge", *SIDES, "--update").status == 3
    assert moved.git("status", "--short") == ""


def test_racing_answers_are_committed_or_leave_no_trace(fork):
    names = ["a.txt", "b.txt", "c.txt"]
    fork.diverge(*(dict.fromkeys(names, f"{word}\n") for word in ("base", "ours", "theirs")))
    fork.merge()
    fork.git("checkout", "-q", BRANCH)

    runs = {name: start(fork, "resolve", name, "--take", "fork") for name in names}
    won = {name for name, run in runs.items() if b"moved while" not in run.communicate()[1]}

    assert fork.git("status", "--short") == ""
    assert won == {name for name in names if fork.show(name) == b"ours\n"} != set()
