"""What `remembered` replays, on real repositories."""

import pytest

from tests.support.fork import BRANCH, Fork

PAD = "".join(f"pad_{n} = {n}\n" for n in range(8))


def clash(fork, text="x = {}\n" + PAD, **others):
    base, own, theirs = ({"a.py": text.replace("{}", n)} for n in "123")
    fork.diverge(base | {f"{name}.py": data for name, data in others.items()}, own, theirs)
    return fork.merge("--branch", "first")["conflicts"]


def take(fork, name, choice, branch="first"):
    outcome = fork.ifu("resolve", "--branch", branch, name, "--take", choice)
    assert outcome.status in (0, 1), outcome.err


def again(fork, *args, branch=BRANCH):
    """For each conflict: its state if `remembered` offers something, else None."""
    conflicts = fork.merge("--branch", branch, *args)["conflicts"]
    offered = ([each["strategy"] for each in c["candidates"]] for c in conflicts)
    pairs = zip(conflicts, offered, strict=True)
    return [c["state"] if "remembered" in names else None for c, names in pairs]


def tree(fork, ref):
    return fork.git("rev-parse", f"{ref}^{{tree}}")


def test_an_answer_comes_with_its_edit_in_another_file(fork):
    moved = "def launch(kernel):\n    width = 32\n    count = count_warps(kernel)\n"
    moved += "    return kernel.run(width * count)\n"
    fork.diverge(
        {"a.py": moved + PAD, "b.py": "import os\n"},
        {"a.py": moved.replace("32", "64") + PAD},
        {"a.py": "from b import launch\n" + PAD, "b.py": "import os\n" + moved},
    )
    fork.merge("--branch", "first")
    take(fork, "a.py", "1")
    assert again(fork) == ["applied"]
    assert b"width = 64" in fork.show("b.py")
    assert tree(fork, BRANCH) == tree(fork, "first")


@pytest.mark.parametrize(
    ("commits", "state"),
    [
        ([{"b.py": PAD + "limit = 4\n"}], "applied"),
        ([{"c.py": "limit = 4\n"}], "proposed"),
        ([{}, {"b.py": PAD + "limit = 4\n"}], "proposed"),
        ([{}, {"notes.md": "Nothing related\n"}], "applied"),
        ([{"b.py": PAD + "limit = 4\n"}, {"b.py": PAD}], "proposed"),
    ],
)
def test_an_answer_by_hand_is_applied_only_whole(fork, commits, state):
    clash(fork, b=PAD)
    for files in (commits[0] | {"a.py": "x = limit\n" + PAD}, *commits[1:]):
        fork.commit(files, on="first")
    assert again(fork) == [state]
    if state == "applied":
        assert fork.show("b.py").endswith(fork.show("b.py", "first"))
    else:
        assert again(fork, "--accept-proposals") == [state]


def test_an_edit_that_the_target_has_by_now_is_not_made_twice(fork):
    clash(fork, b=PAD)
    fork.commit({"a.py": "x = 5\n" + PAD, "b.py": PAD + "start()\n"}, on="first")
    fork.commit({"b.py": PAD + "start()\n"})
    assert again(fork) == [None]
    assert fork.show("b.py").count(b"start()") == 1


def test_a_side_that_was_taken_does_not_depend_on_the_rest_of_its_commit(fork):
    fork.diverge(*({"a.py": f"x = {n}\n", "b.bin": b"\0%d" % n} for n in (1, 2, 3)))
    fork.merge("--branch", "first")
    fork.ifu("resolve", "--branch", "first", "a.py", "b.bin", "--take", "upstream")
    assert again(fork) == ["applied", None]


def test_a_guess_of_an_update_is_no_answer(fork):
    clash(fork)
    fork.commit({"a.py": "x = 3\n" + PAD + "y = 2\n"}, on="upstream")
    fork.merge("--branch", "first", "--update", "--accept-proposals")
    assert again(fork) == [None]


@pytest.mark.parametrize("between", ["\n", PAD])
@pytest.mark.parametrize("answered", [0, 1])
def test_a_twin_that_was_left_open_stays_open(fork, between, answered):
    conflicts = clash(fork, f"x = {{}}\n{between}x = {{}}\n")
    take(fork, conflicts[answered]["id"], "fork")
    states = again(fork)
    assert states[1 - answered] != "applied"
    assert states[answered] == ("applied" if between == PAD else "proposed")


def test_a_twin_that_conflicts_only_now_is_another_conflict(fork):
    text = ("def first():\n    x = {}\n" + PAD + "def second():\n    x = {}\n").format
    fork.diverge({"a.py": text(1, 1)}, {"a.py": text(2, 2)}, {"a.py": text(3, 1)})
    fork.merge("--branch", "first")
    take(fork, "a.py", "fork")
    fork.commit({"a.py": text(1, 3)}, on="upstream")
    assert again(fork) == [None]


def test_an_answer_that_was_reverted_or_changed_is_forgotten(fork):
    clash(fork)
    take(fork, "a.py", "fork")
    fork.git("checkout", "-q", "first")
    fork.git("revert", "--no-edit", "HEAD")
    assert again(fork) == [None]
    fork.commit({"a.py": "x = 5\n" + PAD})
    assert again(fork) == ["applied"]
    fork.commit({"a.py": "x = 6\n" + PAD})
    assert again(fork) == [None]


def test_an_answer_that_was_corrected_on_a_later_branch_is_not_applied(fork):
    clash(fork)
    take(fork, "a.py", "fork")
    assert again(fork, branch="second") == ["applied"]
    fork.commit({"a.py": "x = 6\n" + PAD}, on="second")
    assert again(fork) == ["proposed"]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_an_answer_on_a_pushed_branch_is_only_the_last_candidate(fork, tmp_path, is_deleted):
    clash(fork)
    fork.commit({"a.py": "x = 5\n" + PAD}, on="first")
    fork.git("remote", "add", "origin", str(Fork(tmp_path / "remote").path))
    fork.git("push", "-qu", "origin", "first")
    if is_deleted:
        fork.git("push", "-q", "origin", ":first")
    (conflict,) = fork.merge("--accept-proposals")["conflicts"]
    assert conflict["candidates"][-1]["strategy"] == "remembered"
    assert b"x = 5" not in fork.show("a.py")


def come_back(fork):
    """Upstream reverts its change and lands it again."""
    fork.commit({"a.py": "x = 1\n" + PAD}, on="upstream")
    fork.git("merge", "-q", "upstream", check=False)
    fork.commit({"a.py": "x = 2\n" + PAD})
    fork.commit({"a.py": "x = 3\n" + PAD}, on="upstream")


@pytest.mark.parametrize(
    ("how", "state"), [("person", "applied"), ("guess", None), ("changed", None)]
)
def test_only_a_persons_standing_answer_is_read_from_a_landed_branch(fork, how, state):
    clash(fork)
    if how == "guess":
        fork.merge("--branch", "first", "--accept-proposals")
    else:
        fork.commit({"a.py": "x = 5\n" + PAD}, on="first")
    fork.git("merge", "-q", "--no-ff", "--no-edit", "first")
    if how == "changed":
        fork.commit({"a.py": "x = 6\n" + PAD})
    come_back(fork)
    assert again(fork) == [state]


def test_a_merge_by_hand_that_edited_more_is_only_proposed(fork):
    clash(fork)
    fork.git("merge", "-q", "upstream", check=False)
    fork.commit({"a.py": "x = 5\n" + PAD, "b.py": "y = 5\n"})
    come_back(fork)
    assert again(fork) == ["proposed"]


def test_an_answer_of_a_reverted_merge_is_only_proposed(fork):
    fork.diverge(*({"a.py": f"x = {n}\n" + PAD} for n in "123"))
    fork.commit({"new.py": PAD}, on="upstream")
    fork.git("merge", "-q", "upstream", check=False)
    fork.commit({"a.py": "x = 5\n" + PAD})
    fork.git("revert", "--no-edit", "-m1", "HEAD")
    assert again(fork) == ["proposed"]


def test_replay_takes_no_guess_for_an_answer(fork):
    clash(fork)
    fork.merge("--accept-proposals")
    fork.git("merge", "-q", BRANCH)
    outcome = fork.ifu("replay", "--fork", "dev", "--upstream", "upstream")
    assert "holds ifu's guesses" in outcome.out + outcome.err


@pytest.mark.parametrize("is_reworded", [False, True])
@pytest.mark.parametrize("has_landed", [False, True])
def test_reverting_a_merge_answers_none_of_its_conflicts(fork, is_reworded, has_landed):
    fork.diverge(*({"a.py": f"x = {n}\n" + PAD} for n in "123"))
    fork.commit({"new.py": PAD}, on="upstream")
    fork.merge("--branch", "first", "--no-headers")
    fork.git(*(("merge", "-q", "--ff-only") if has_landed else ("checkout", "-q")), "first")
    fork.git("revert", "--no-edit", "-m1", "HEAD")
    if is_reworded:
        fork.git("commit", "-q", "--amend", "-m", "Go back")
    assert again(fork) == [None]


def test_an_answer_that_was_reverted_and_restored_names_its_own_commit(fork):
    clash(fork)
    fork.git("checkout", "-q", "first")
    fork.commit({"a.py": "x = 5\n" + PAD})
    answer = fork.git("rev-parse", "HEAD")
    fork.git("revert", "--no-edit", "HEAD")
    fork.git("revert", "--no-edit", "HEAD")
    assert answer[:9] in fork.merge()["conflicts"][0]["reason"]


def test_lines_that_the_fork_kept_need_no_other_edit_of_that_merge(fork):
    clash(fork)
    fork.git("merge", "-q", "upstream", check=False)
    fork.commit({"a.py": "x = 2\n" + PAD, "b.py": "y = 5\n"})
    fork.commit({"a.py": "x = 4\n" + PAD}, on="upstream")
    (conflict,) = fork.merge("--accept-proposals")["conflicts"]
    assert (conflict["strategy"], conflict["accepted"]) == ("remembered", True)
    assert fork.show("a.py").decode() == "x = 2\n" + PAD
