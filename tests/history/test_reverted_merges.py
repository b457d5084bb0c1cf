"""A reverted merge is known by what the files hold, whatever the commits say."""

import pytest

from tests.support.fork import BRANCH
from tests.support.texts import MANUAL, lines


@pytest.fixture(params=["ifu", "by hand"])
def landed(fork, request):
    """`dev` has merged an upstream that changed a file of the fork's, and added another."""
    theirs = {"a.txt": lines((5, "u")), "new.txt": "new\n"}
    fork.diverge({"a.txt": lines()}, {"a.txt": lines((1, "f"))}, theirs)
    if request.param == "ifu":
        fork.merge()
    fork.git("merge", "-q", "--no-ff", BRANCH if request.param == "ifu" else "upstream")
    fork.landing = fork.git("rev-parse", "HEAD")
    return fork


def back_out(fork, other_work=None):
    fork.git("revert", "-n", "-m", "1", fork.landing)
    return fork.commit(other_work or {}, "Fix the nightly build")


def next_ifu(fork):
    fork.commit({"later.txt": "later\n"}, on="upstream")
    return fork.merge("--branch", "next", config=MANUAL)


@pytest.mark.parametrize("way", ["plain", "squashed", "later", "pull request"])
def test_it_comes_again_under_any_name(landed, way):
    own = {"a.txt": lines((1, "f"), (9, "more")), "own.txt": "own\n"}
    if way == "later":
        landed.commit({"a.txt": lines((1, "f"), (5, "u"), (9, "more"))})
    if way == "pull request":
        landed.git("switch", "-qc", "topic")
    back_out(landed, own if way == "squashed" else None)
    if way == "pull request":
        landed.git("switch", "-q", "dev")
        landed.commit({"own.txt": "own\n"})
        landed.git("merge", "-q", "--no-ff", "topic")

    assert "was reverted" in " ".join(next_ifu(landed)["notes"])
    assert "new.txt" in landed.paths("next")
    more = [(9, "more")] * (way in ("squashed", "later"))
    assert landed.show("a.txt", "next").decode() == lines((1, "f"), (5, "u"), *more)


def test_later_edits_to_the_same_lines_do_not_hide_it(landed):
    back_out(landed)
    landed.commit({"a.txt": lines((1, "f"), (5, "the fork's own"))})

    assert [conflict["path"] for conflict in next_ifu(landed)["conflicts"]] == ["a.txt"]
    assert "new.txt" in landed.paths("next")


def test_one_that_landed_again_is_no_longer_reverted(landed):
    landed.git("revert", "--no-edit", back_out(landed))
    landed.commit({"a.txt": lines((1, "f"), (5, "ported")), "new.txt": "ported\n"})

    report = next_ifu(landed)

    assert (report["notes"], report["conflicts"]) == ([], [])


def test_a_port_that_says_revert_is_none(landed):
    ported = {"a.txt": lines((1, "f"), (5, "ported")), "new.txt": "ported\n"}
    landed.commit(ported, f"Revert the IFU\n\nThis reverts commit {landed.landing}.")

    assert next_ifu(landed)["notes"] == []


@pytest.mark.parametrize("ours", [lines((3, "f")), None])
@pytest.mark.parametrize("by_hand", [False, True])
def test_keeping_the_forks_side_of_a_conflict_is_no_revert(fork, ours, by_hand):
    fork.diverge({"a.txt": lines(), "b": ""}, {"a.txt": ours}, {"a.txt": lines((3, "u"))})
    fork.merge(config=MANUAL)
    if by_hand:
        fork.commit({"a.txt": ours}, on=BRANCH)
    else:
        fork.ifu("resolve", "a.txt", "--take", "fork", "--branch", BRANCH, config=MANUAL)
    fork.git("merge", "-q", "--no-ff", BRANCH)

    report = next_ifu(fork)

    assert (report["notes"], report["conflicts"]) == ([], [])


def test_upstreams_own_revert_is_not_the_forks(landed):
    landed.commit({"a.txt": lines(), "new.txt": None}, on="upstream")
    landed.git("merge", "-q", "upstream")

    assert next_ifu(landed)["notes"] == []


def test_a_file_that_came_back_before_later_merges_is_the_forks_own(fork):
    fork.diverge({"a.txt": "a\n", "b.txt": "b\n"}, {"own.txt": "own\n"}, {"a.txt": None})
    fork.git("merge", "-q", "upstream")
    fork.commit({"a.txt": "a\n"})
    fork.commit({"b.txt": "u\n"}, on="upstream")
    fork.git("merge", "-q", "upstream")

    assert next_ifu(fork)["notes"] == []


@pytest.mark.parametrize("reverted", [False, True])
def test_a_squash_is_judged_by_its_lines(fork, reverted):
    fork.diverge({"a.txt": lines()}, {"a.txt": lines((1, "f"))}, {"a.txt": lines((5, "u"))})
    fork.merge()
    fork.git("merge", "-q", "--squash", BRANCH)
    message = f"Revert a flag, and IFU\n\n{fork.git('log', '-1', '--format=%B', BRANCH)}"
    fork.commit({}, message)
    if reverted:
        fork.commit({"a.txt": lines((1, "f"), (9, "more"))}, message)

    assert ("squashed" in " ".join(next_ifu(fork)["notes"])) != reverted
    assert lines((5, "u")).splitlines()[5].encode() in fork.show("a.txt", "next").splitlines()
