"""`ifu merge --update` adds to a branch, and keeps what people did."""

import pytest

from tests.support.fork import BRANCH, Submodule
from tests.support.texts import MANUAL, lines


def text(*changed):
    return lines(*changed, count=40)


@pytest.fixture
def half_done(fork):
    """Two hunks and a modify/delete. A person has settled the first hunk."""
    fork.diverge(
        {"a.txt": text(), "gone.txt": lines()},
        {"a.txt": text((3, "f1"), (20, "f2"), (24, "f3"), (22, "f4")), "gone.txt": lines((1, "f"))},
        {"a.txt": text((3, "u1"), *((n, f"u{n}") for n in range(20, 25))), "gone.txt": None},
    )
    first = fork.merge(config=MANUAL)["conflicts"][0]
    fork.ifu("resolve", first["id"], "--take", "fork", "--branch", BRANCH, config=MANUAL)
    fork.answer = fork.git("rev-parse", BRANCH)
    return fork


def edit(fork, branch, old, new):
    fork.commit({"a.txt": fork.show("a.txt", branch).decode().replace(old, new)}, on=branch)


def left(report):
    return [(c["path"], c["kind"]) for c in report["conflicts"] if c["state"] != "applied"]


def test_both_sides_are_merged_in_and_what_was_open_stays_open(half_done):
    fork = half_done
    fork.commit({"fork.txt": "f\n"})
    fork.commit({"upstream.txt": "u\n"}, on="upstream")

    report = fork.merge("--update", config=MANUAL)

    assert [report["fork"], report["upstream"]] == fork.git("rev-parse", "dev", "upstream").split()
    assert left(report) == [("a.txt", "text"), ("gone.txt", "modify/delete")]
    assert {"fork.txt", "upstream.txt"} <= fork.paths()
    assert fork.show("a.txt") == fork.show("a.txt", fork.answer)
    for commit in (fork.answer, "dev", "upstream"):
        fork.git("merge-base", "--is-ancestor", commit, BRANCH)


@pytest.mark.parametrize(
    ("branch", "side", "old"), [("upstream", "upstream", "u22"), ("dev", "fork", "f4")]
)
def test_a_change_inside_an_open_hunk_lands_in_its_own_arm(half_done, branch, side, old):
    fork = half_done
    edit(fork, branch, old, "newer")

    report = fork.merge("--update", config=MANUAL)

    assert left(report) == [("a.txt", "text"), ("gone.txt", "modify/delete")]
    assert fork.show("a.txt").count(b"<<<<<<<") == 1
    fork.ifu("resolve", "a.txt", "--take", side, "--branch", BRANCH, config=MANUAL)
    assert fork.show("a.txt") == fork.show("a.txt", branch).replace(b"u1\n", b"f1\n")


def test_a_change_to_what_a_person_settled_is_a_new_conflict(half_done):
    fork = half_done
    edit(fork, "upstream", "u1\n", "newer\n")

    report = fork.merge("--update", config=MANUAL)

    assert left(report) == [("a.txt", "text"), ("a.txt", "text"), ("gone.txt", "modify/delete")]
    outcome = fork.ifu("resolve", "a.txt", "gone.txt", "--take", "upstream", "--branch", BRANCH)
    assert outcome.status == 0
    assert fork.git("diff", "upstream", BRANCH) == ""


def test_a_second_update_adds_nothing(half_done):
    half_done.commit({"upstream.txt": "u\n"}, on="upstream")
    half_done.merge("--update", config=MANUAL)
    tip = half_done.git("rev-parse", BRANCH)

    half_done.merge("--update", config=MANUAL)

    assert half_done.git("rev-parse", BRANCH) == tip


def test_workflows_are_withheld_from_upstream_but_not_from_the_target(half_done):
    half_done.commit({".github/workflows/ours.yml": "a: 1\n"})
    half_done.commit({".github/workflows/theirs.yml": "b: 2\n"}, on="upstream")

    report = half_done.merge("--update", config=MANUAL)

    assert [item["path"] for item in report["withheld"]] == [".github/workflows/theirs.yml"]
    assert {p for p in half_done.paths() if "workflows" in p} == {".github/workflows/ours.yml"}


def test_a_pin_that_the_target_moves_is_not_taken_for_an_answer(fork):
    fork.diverge(*({"sub": Submodule(digit * 40)} for digit in "123"))
    fork.merge(config=MANUAL)
    fork.commit({"sub": Submodule("4" * 40)})

    assert left(fork.merge("--update", config=MANUAL)) == [("sub", "submodule")]


@pytest.mark.parametrize("side", ["fork", "upstream"])
def test_open_conflicts_follow_their_files_when_upstream_renames_them(fork, side):
    other = text().replace("line", "row")
    fork.diverge(
        {"gone.txt": text(), "b.txt": other},
        {"gone.txt": None, "b.txt": other.replace("row 3\n", "f\n")},
        {"gone.txt": text((1, "u")), "b.txt": other.replace("row 3\n", "u\n")},
    )
    fork.merge(config=MANUAL)
    newer = {"moved.txt": text((1, "u"), (30, "newer")), "c.txt": fork.show("b.txt", "upstream")}
    fork.commit({"gone.txt": None, "b.txt": None, **newer}, on="upstream")

    report = fork.merge("--update", config=MANUAL)

    assert (left(report), report["settled"]) == (
        [("c.txt", "text"), ("moved.txt", "modify/delete")],
        [],
    )
    fork.ifu("resolve", "moved.txt", "c.txt", "--take", side, "--branch", BRANCH, config=MANUAL)
    if side == "fork":
        assert fork.paths() == {"c.txt"}
    else:
        assert fork.git("diff", "upstream", BRANCH) == ""


@pytest.mark.parametrize(("ours", "still_open"), [(b"\0f", [("a", "modify/delete")]), (None, [])])
def test_upstreams_deletion_supersedes_an_open_conflict(fork, ours, still_open):
    fork.diverge({"a": b"\0b"}, {"a": ours}, {"a": b"\0u"}).merge(config=MANUAL)
    fork.commit({"a": None}, on="upstream")

    assert left(fork.merge("--update", config=MANUAL)) == still_open
