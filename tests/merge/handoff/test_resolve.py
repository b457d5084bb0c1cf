"""Settling what is left: by id, by hand, through a merge tool, and at a terminal."""

import os
import pty
import re
import select
import shutil
import subprocess
import sys

import pytest

from tests.support.fork import BRANCH, Fork
from tests.support.texts import lines

RULES = "rules: [{paths: '*', propose: [keep-both]}]\n"


@pytest.fixture
def branch(fork):
    """Two hunks in a.txt and a modify/delete, with the IFU branch checked out."""
    fork.diverge(
        {"a.txt": lines(), "gone.txt": lines(), "ifu.yaml": RULES},
        {"a.txt": lines((1, "f1"), (9, "f2")), "gone.txt": lines((1, "f"))},
        {"a.txt": lines((1, "u1"), (9, "u2")), "gone.txt": None},
    )
    fork.ids = [conflict["id"] for conflict in fork.merge()["conflicts"]]
    fork.git("checkout", "-q", BRANCH)
    return fork


def left(fork):
    conflicts = fork.ifu("status", "--format", "json").json["conflicts"]
    return [conflict["id"] for conflict in conflicts if conflict["state"] != "applied"]


def test_two_clones_share_the_work(branch, tmp_path):
    first, second, third = branch.ids
    assert branch.ifu("resolve", first, "--take", "1").status == 1
    clone = Fork(tmp_path / "clone", branch.path)
    assert left(clone) == [second, third]

    clone.ifu("resolve", third, "--take", "fork")
    branch.ifu("resolve", second, "--take", "upstream")
    branch.git("pull", "-q", "--no-rebase", "--no-edit", str(clone.path), BRANCH)

    assert left(branch) == []
    assert (branch.path / "a.txt").read_text() == lines((1, "f1\nu1"), (9, "u2"))
    assert "gone.txt" in branch.paths()


def test_work_done_by_hand_counts_but_an_edit_to_a_survivor_does_not(branch):
    branch.commit({"a.txt": lines((1, "both"), (9, "both")), "gone.txt": "edited\n"})
    assert left(branch) == branch.ids[2:]

    branch.commit({"gone.txt": None})
    assert branch.ifu("status").status == 0


def test_keeping_a_survivor_keeps_later_edits_to_it(branch):
    branch.commit({"gone.txt": "edited\n"})
    branch.ifu("resolve", "gone.txt", "--take", "fork")
    assert branch.show("gone.txt") == b"edited\n"


@pytest.mark.parametrize(("old", "new"), [(b"f1\n", b"edited\n"), (b"<<<<<<< fork\nf1", b"f1")])
def test_edited_or_half_removed_markers_stay_open(branch, old, new):
    branch.commit({"a.txt": branch.show("a.txt").replace(old, new)})
    assert len(left(branch)) == 3


def test_equal_hunks_keep_their_own_ids(fork):
    fork.diverge(*({"a.txt": lines((1, word), (9, word))} for word in "bfu"))
    first, second = (c["id"] for c in fork.merge(config=RULES)["conflicts"])
    fork.git("checkout", "-q", BRANCH)

    fork.ifu("resolve", first, "--take", "fork")

    assert left(fork) == [second]


@pytest.mark.parametrize(
    "args", [("ffffff", "--take", "fork"), ("a.txt", "--take", "9"), ("--take", "1"), ()]
)
def test_bad_usage_changes_nothing(branch, args):
    tip = branch.git("rev-parse", "HEAD")
    assert branch.ifu("resolve", *args).status == 2
    assert branch.git("rev-parse", "HEAD") == tip


def test_local_edits_are_never_overwritten(branch):
    tip = branch.git("rev-parse", "HEAD")
    branch.write({"a.txt": "my work\n"})

    assert "Commit or stash" in branch.ifu("resolve", "a.txt", "--take", "fork").err
    assert ((branch.path / "a.txt").read_text(), branch.git("rev-parse", "HEAD")) == (
        "my work\n",
        tip,
    )


def test_an_answer_that_breaks_the_file_is_rejected_and_a_good_one_is_stamped(fork):
    middle = "".join(f"x{number} = 0\n" for number in range(6))
    fork.diverge(
        {"a.cu": f"int a;\n{middle}int z;\n", "b.py": "x = 0\n"},
        {"a.cu": f"#ifdef MINE\nint a;\n{middle}int z;\n#endif\n", "b.py": "x = 1\n"},
        {"a.cu": f"long a;\n{middle}int z;\n".replace("long a", "long b"), "b.py": "x = 2\n"},
    )
    config = "rules: [{paths: '*', propose: keep-both}]"
    fork.merge(config=config)

    outcome = fork.ifu("resolve", "a.cu", "--take", "upstream", "--branch", BRANCH, config=config)
    assert (outcome.status, "would break a.cu" in outcome.err) == (1, True)
    assert outcome.err.endswith("edit the file and commit it yourself.\n")
    assert b"<<<<<<<" in fork.show("a.cu")

    fork.ifu("resolve", "b.py", "--take", "1", "--branch", BRANCH, config=config)
    assert b"Advanced Micro Devices" in fork.show("b.py")


def test_a_withheld_change_can_be_taken_and_keeps_the_forks_edit(fork):
    path = ".github/workflows/ci.txt"
    fork.diverge({path: lines()}, {path: lines((1, "f"))}, {path: lines((9, "u"))})
    [item] = fork.merge()["withheld"]

    outcome = fork.ifu(
        "resolve", item["id"], "--take", "upstream", "--branch", BRANCH, "--format", "json"
    )

    assert outcome.json["withheld"] == []
    assert fork.show(path).decode() == lines((1, "f"), (9, "u"))


def test_a_merge_tool_sees_only_what_is_left(branch, tmp_path):
    branch.ifu("resolve", branch.ids[0], "--take", "fork")
    branch.git("checkout", "-q", "dev")
    branch.ifu("resolve", "--branch", BRANCH, "--worktree", tmp_path / "work")
    branch.path = tmp_path / "work"

    assert branch.git("status", "--porcelain").splitlines() == ["UU a.txt", "UD gone.txt"]
    assert branch.show("a.txt", ":3").decode() == lines((1, "f1"), (9, "u2"))
    tool = ("-c", 'mergetool.theirs.cmd=cp "$REMOTE" "$MERGED"', "-c", "mergetool.keepBackup=false")
    branch.git(*tool, "mergetool", "--tool=theirs", "a.txt")
    branch.ifu("resolve", "--continue")
    assert left(branch) == branch.ids[2:]

    branch.git("add", "gone.txt")
    assert branch.ifu("resolve", "--continue").status == 0
    assert branch.show("a.txt").decode() == lines((1, "f1"), (9, "u2"))
    assert branch.git("status", "--porcelain") == ""


def test_a_plain_git_commit_settles_the_unmerged_paths_too(branch):
    branch.ifu("resolve", "--worktree", branch.path)
    branch.git("checkout", "--theirs", "a.txt")
    branch.git("commit", "-qa", "--no-edit")

    assert left(branch) == []


def test_leaving_the_merge_tool_settles_nothing(branch):
    branch.ifu("resolve", "--worktree", branch.path)
    branch.git("reset", "-q")

    assert branch.ifu("resolve", "--continue").status == 2
    assert left(branch) == branch.ids


KEYS = re.compile(rb"undo|decline")


def sit(fork, *steps, editor="false"):
    """Run `ifu resolve` on a terminal. Each step waits for some text, then presses a key."""
    pid, terminal = pty.fork()
    if pid == 0:
        env = os.environ | {"EDITOR": editor, "TERM": "xterm", "COLUMNS": "120", "LINES": "40"}
        os.execve(
            sys.executable, [sys.executable, "-m", "ifu", "resolve", "--repo", fork.path], env
        )
    for expected, key in steps:
        screen = b""
        while expected.encode() not in screen or not KEYS.search(
            screen.split(expected.encode())[-1]
        ):
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 1 << 16)
        os.write(terminal, key.encode())
    subprocess.run(["cat"], stdin=terminal, capture_output=True)
    os.close(terminal)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_keys_take_undo_and_skip_and_an_interrupt_loses_nothing(branch):
    steps = [("0 of 3", "u"), ("1 of 3", "z"), ("0 of 3", "\r"), ("1 of 3", "s"), ("at 2 of", "u")]
    assert sit(branch, *steps, ("2 of 3", "\x03")) == 1
    assert left(branch) == [branch.ids[1]]

    editor = "sed -i -e '/^<<<<<<</,/^=======/d' -e 's/^>>>>>>>.*/mine/'"
    assert sit(branch, ("0 of 1", "e"), ("1 of 1", "\r"), editor=editor) == 0
    assert (branch.path / "a.txt").read_text() == lines((1, "f1\nu1"), (9, "u2\nmine"))
    assert "gone.txt" not in branch.paths()


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_one_key_repeats_an_answer_in_its_group_and_one_in_its_file(fork):
    def text(*words):
        return "".join(f"{word}\n{lines()}" for word in words)

    fork.diverge(
        {"a.txt": text("old", "  old", "c", "d"), "ifu.yaml": "rules: [{paths: '*', use: manual}]"},
        {"a.txt": text("old too", "  old too", "f", "g")},
        {"a.txt": text("new", "  new", "u", "v")},
    )
    fork.merge()
    fork.git("checkout", "-q", BRANCH)
    steps = [("0 of 4", "e"), ("1 more of its group", "g"), ("2 of 4", "u")]
    steps += [("1 more in its file", "r"), ("4 of 4", "\r")]

    assert sit(fork, *steps, editor="sed -i '1,7c new too'") == 0
    assert fork.show("a.txt").decode() == text("new too", "  new too", "u", "v")


def test_a_hand_made_merge_is_credited_to_people_not_to_rules(fork):
    fork.diverge(*({"a.txt": lines((1, word))} for word in "bfu"))
    fork.git("merge", "-q", "-X", "ours", "upstream")

    report = fork.ifu(
        "status", "--format", "json", config="rules: [{paths: '*', use: take-upstream}]"
    ).json

    assert (report["conflicts"], [item["how"] for item in report["settled"]]) == ([], ["by hand"])


@pytest.mark.parametrize("hint", [("--fork", "dev"), ("--upstream", "upstream")])
def test_either_ref_tells_the_sides_of_a_merge_with_reversed_parents(fork, hint):
    fork.diverge({"a.txt": "a\n"}, {"f.txt": "f\n"}, {"u.txt": "u\n"})
    fork.git("checkout", "-qb", "reversed", "upstream")
    fork.git("merge", "-q", "dev")

    assert fork.ifu("status", *hint, "--format", "json").json["fork"] == fork.git(
        "rev-parse", "dev"
    )


def test_a_path_is_read_from_the_current_folder(fork, monkeypatch):
    fork.diverge(*({"a.txt": f"{word}\n", "src/a.txt": f"{word} in src\n"} for word in "bfu"))
    fork.merge(config=RULES)
    fork.git("checkout", "-q", BRANCH)
    monkeypatch.chdir(fork.path / "src")

    fork.ifu("resolve", "a.txt", "--take", "upstream", config=RULES)
    assert (fork.show("src/a.txt"), b"<<<<<<<" in fork.show("a.txt")) == (b"u in src\n", True)

    assert fork.ifu("resolve", "../a.txt", "--take", "fork", config=RULES).status == 0


def test_reverting_an_answer_opens_the_conflict_again(branch):
    branch.ifu("resolve", "gone.txt", "--take", "upstream")
    branch.git("revert", "--no-edit", "HEAD")
    assert left(branch) == branch.ids


def test_a_branch_that_only_the_remote_has_supplies_its_config(fork, tmp_path):
    fork.diverge(
        {"a.txt": "a\n"}, {"ifu.yaml": "smoke: {steps: [{name: a, run: 'false'}]}"}, {"u": ""}
    )
    fork.merge()
    clone = Fork(tmp_path / "clone", fork.path, "--branch", "upstream")

    [step] = clone.ifu("smoke", "--branch", BRANCH, "--format", "json").json["smoke"]["steps"]

    assert step["status"] == "failed"


def test_opposite_answers_from_two_clones_are_asked_again(branch, tmp_path):
    clone = Fork(tmp_path / "clone", branch.path)
    clone.ifu("resolve", "gone.txt", "--take", "upstream")
    branch.ifu("resolve", "gone.txt", "--take", "fork")
    branch.git("pull", "-q", "--no-rebase", "--no-edit", str(clone.path), BRANCH)
    assert left(branch) == branch.ids

    branch.ifu("resolve", "gone.txt", "--take", "fork")

    assert (left(branch), "gone.txt" in branch.paths()) == (branch.ids[:2], True)


def test_a_deleted_work_tree_is_no_obstacle(branch, tmp_path):
    branch.git("checkout", "-q", "dev")
    for _ in range(2):
        assert branch.ifu("resolve", "--branch", BRANCH, "--worktree", tmp_path / "w").status == 1
        shutil.rmtree(tmp_path / "w")

    assert branch.ifu("resolve", "a.txt", "--take", "fork", "--branch", BRANCH).status == 1
