"""A withheld change is listed until someone answers it, and again when upstream changes it."""

import pytest

from tests.support.fork import BRANCH, SIDES
from tests.support.texts import lines

CI = ".github/workflows/ci.txt"


@pytest.fixture
def offered(fork):
    fork.diverge({CI: lines()}, {CI: lines((1, "f"))}, {CI: lines((5, "u"))})
    fork.first = fork.merge()["withheld"]
    return fork


def answer(fork, side, branch=BRANCH):
    return fork.ifu("resolve", CI, "--take", side, "--branch", branch, "--format", "json").json


def land(fork, branch=BRANCH, way="merge"):
    if way == "merge":
        fork.git("merge", "-q", "--no-ff", branch)
        return
    fork.git("merge", "-q", "--squash", branch)
    words = ("-m", f"IFU\n\nupstream_main: {fork.git('rev-parse', 'upstream')}")
    fork.git("commit", "-q", "--allow-empty", *(words if way == "bare" else ("--no-edit",)))


def next_ifu(fork, branch, files=None):
    fork.commit(files or {f"{branch}.txt": f"{branch}\n"}, on="upstream")
    return fork.merge("--branch", branch)["withheld"]


@pytest.mark.parametrize("way", ["merge", "squash", "bare"])
def test_it_outlasts_later_ifus_and_can_still_be_taken(offered, way):
    land(offered, way=way)
    assert next_ifu(offered, "second") == offered.first
    land(offered, "second")
    assert offered.ifu("report", *SIDES, "--format", "json").json["withheld"] == offered.first
    assert next_ifu(offered, "third") == offered.first

    assert answer(offered, "upstream", "third")["withheld"] == []
    assert offered.show(CI, "third").decode() == lines((1, "f"), (5, "u"))


def test_changes_that_wait_are_taken_together(offered):
    land(offered)
    next_ifu(offered, "second", {CI: lines((5, "u"), (9, "u"))})
    answer(offered, "upstream", "second")
    assert offered.show(CI, "second").decode() == lines((1, "f"), (5, "u"), (9, "u"))


@pytest.mark.parametrize("way", ["merge", "squash"])
@pytest.mark.parametrize("side", ["fork", "upstream"])
def test_an_answer_holds_until_upstream_changes_the_file_again(offered, side, way):
    answer(offered, side)
    land(offered, way=way)
    assert next_ifu(offered, "second") == []
    land(offered, "second")

    assert len(next_ifu(offered, "third", {CI: lines((5, "u"), (9, "u"))})) == 1
    answer(offered, "upstream", "third")
    taken = [(5, "u")] * (side == "upstream")
    assert offered.show(CI, "third").decode() == lines((1, "f"), *taken, (9, "u"))


def test_upstream_can_go_back_and_forth(offered):
    answer(offered, "upstream")
    for edits in ([], [(5, "u")], []):
        offered.commit({CI: lines(*edits)}, on="upstream")
        assert len(offered.merge("--update")["withheld"]) == 1
        assert answer(offered, "upstream")["withheld"] == []
        assert offered.show(CI).decode() == lines((1, "f"), *edits)


def test_a_file_that_only_lags_behind_gets_no_header(fork):
    path = ".github/workflows/ci.yml"
    fork.diverge({path: "on: push\n"}, {"own.txt": ""}, {path: "on: pull\n"}).merge()
    for _ in range(2):
        fork.ifu("resolve", path, "--take", "upstream", "--branch", BRANCH)
        assert fork.show(path) == fork.show(path, "upstream")
        fork.commit({path: "on: push\n"}, on="upstream")
        assert fork.merge("--update")["findings"] == []


@pytest.mark.parametrize("edited", [False, True])
def test_a_deletion_is_not_taken_over_the_forks_edits(fork, edited):
    fork.diverge({CI: lines()}, {CI: lines(*[(1, "f")] * edited)}, {CI: None}).merge()

    outcome = fork.ifu("resolve", CI, "--take", "upstream", "--branch", BRANCH)

    assert (outcome.status, CI in fork.paths()) == (int(edited), edited)
    fork.commit({CI: None}, on=BRANCH)
    assert fork.ifu("status", "--branch", BRANCH, "--format", "json").json["withheld"] == []


def test_a_change_that_upstream_takes_back_needs_no_answer(offered):
    offered.commit({CI: lines()}, on="upstream")
    assert offered.merge("--update")["withheld"] == []


def test_copying_it_by_hand_answers_it(offered):
    offered.commit({CI: lines((1, "f"), (5, "u"))}, on=BRANCH)
    land(offered)
    assert next_ifu(offered, "second") == []
    land(offered, "second")
    assert len(next_ifu(offered, "third", {CI: lines()})) == 1


def test_a_reverted_answer_is_none(offered):
    answer(offered, "upstream")
    offered.git("switch", "-q", BRANCH)
    offered.git("revert", "--no-edit", "HEAD")
    offered.git("switch", "-q", "dev")
    land(offered)
    assert next_ifu(offered, "second") == offered.first


def test_what_people_merged_before_ifu_is_not_offered(fork):
    fork.diverge({CI: lines()}, {CI: lines((1, "f"))}, {CI: lines((5, "u"))})
    fork.git("merge", "-q", "-s", "ours", "upstream")
    assert next_ifu(fork, "first") == []
    land(fork, "first")
    assert next_ifu(fork, "second") == []


def test_an_edit_to_a_file_that_the_fork_moved_in_can_be_taken(fork):
    fork.diverge({"ci.txt": lines()}, {"ci.txt": None, CI: lines()}, {"ci.txt": lines((1, "u"))})
    fork.merge()

    assert answer(fork, "upstream")["withheld"] == []
    assert fork.show(CI).decode() == lines((1, "u"))
