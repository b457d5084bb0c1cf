import pytest
import yaml

from tests.support.fork import SIDES


@pytest.fixture
def history(fork):
    """Three merges by hand. People keep the fork's OWNERS, and unite the requirements."""
    fork.commit({"ci/OWNERS [a]": "nobody\n", "requirements.txt": "a\n", "x.py": "x = 0\n"})
    fork.git("branch", "upstream")
    listed = "a\n"
    for n in range(3):
        theirs = "a\n" + "".join(f"u{i}\n" for i in range(n + 1))
        changes = {"ci/OWNERS [a]": f"nvidia{n}\n", "x.py": f"x = {n + 10}\n"}
        fork.commit(changes | ({"requirements.txt": theirs} if n == 0 else {}), on="upstream")
        own = {"ci/OWNERS [a]": f"amd{n}\n", "x.py": f"x = {n + 20}\n"}
        fork.commit(own | ({"requirements.txt": listed + "f\n"} if n == 0 else {}))
        fork.git("merge", "-q", "upstream", check=False)
        if n == 1:
            fork.commit({}, "Merge upstream, with markers")
        answers = own | {"x.py": f"x = {n + 30}\n", "requirements.txt": "a\nf\nu0\n"}
        fork.commit(answers, "Settle the conflicts")
    return fork


def replay(fork, *args, config=None):
    return fork.ifu("replay", *SIDES, "--format", "json", *args, config=config).json


def test_replay_counts_by_rule_and_path(history):
    result = replay(history, config="rules: [{paths: x.py, use: take-upstream}]")
    assert result["merges"] == 3
    assert result["by_path"] == {
        "x.py": {"matched": 0, "differed": 3, "left": 0, "best_matched": 0},
        "ci/OWNERS [a]": {"matched": 0, "differed": 0, "left": 3, "best_matched": 2},
        "requirements.txt": {"matched": 1, "differed": 0, "left": 0, "best_matched": 0},
    }
    assert [row["differed"] for row in result["by_rule"].values()] == [3, 0]


def test_replay_sees_nothing_after_the_merge_that_it_judges(history):
    """The first merge has no habit to go by, though every later one shows it."""
    owners = [c for c in replay(history)["conflicts"] if c["path"].startswith("ci/")]
    assert [conflict["best_matches"] for conflict in owners] == [True, True, False]


@pytest.mark.parametrize("output_format", ["text", "markdown", "html"])
def test_replay_prints_tables(history, output_format):
    done = history.ifu("replay", *SIDES, "--last", "1", "--format", output_format)
    assert done.status == 0
    assert "x.py" in done.out
    assert "0 differed and 2 were left" in done.out


def test_what_learn_prints_can_be_pasted(history):
    printed = history.ifu("learn", *SIDES).out
    (learned,) = yaml.safe_load(printed)["rules"]
    assert learned["use"][-1] == "take-fork"
    assert "take-fork matches 3 of the 3 conflicts" in printed
    assert replay(history, config=printed)["by_path"]["ci/OWNERS [a]"]["matched"] == 3


def test_one_merge_is_too_little_to_learn_from(history):
    assert yaml.safe_load(history.ifu("learn", *SIDES, "--last", "1").out) is None


def test_a_fork_with_no_merge_gets_a_next_step(fork):
    done = fork.diverge({"a": "1"}, {"a": "2"}, {"a": "3"}).ifu("replay", *SIDES)
    assert (done.status, "no past merge" in done.err) == (2, True)


@pytest.mark.parametrize("output_format", ["text", "markdown", "html"])
def test_replay_shows_each_hunk_that_differed(history, output_format):
    config = "rules: [{paths: x.py, use: take-upstream}]"
    shown = history.ifu("replay", *SIDES, "--format", output_format, config=config).out
    for n in range(3):
        assert f"    -x = {n + 10}\n    +x = {n + 30}\n" in shown


@pytest.mark.parametrize(("holder", "verdict"), [("A", "matched"), ("B", "differed")])
@pytest.mark.parametrize("years", ["2020-2024", "2020-present"])
def test_replay_ignores_copyright_years(fork, years, holder, verdict):
    fork.diverge(*({"a.py": f"# Copyright (c) {year} A\n"} for year in (2020, 2021, 2022)))
    fork.git("merge", "-q", "upstream", check=False)
    fork.commit({"a.py": f"# Copyright (c) {years} {holder}\n"})
    result = replay(fork, config="rules: [{paths: a.py, use: take-upstream}]")
    assert [conflict["verdict"] for conflict in result["conflicts"]] == [verdict]
