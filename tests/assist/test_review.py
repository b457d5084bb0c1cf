"""A model's answer counts for nothing until a person accepts it."""

import json
import os
import pty
import select
import subprocess
import sys

import pytest

from tests.support.fork import BRANCH, SIDES, Fork
from tests.support.models import (
    BASE,
    FORK,
    MERGED,
    RIGHT,
    UPSTREAM,
    assist,
    merged,
    on_branch,
    states,
)


@pytest.fixture
def drafted(branch, agent):
    branch.config = agent.config(RIGHT)
    assist(branch, branch.config)
    return branch


def test_any_clone_sees_the_answer_and_its_acceptance(drafted, tmp_path):
    (identity,) = drafted.ids
    assert "+" + MERGED.splitlines()[4] in on_branch(drafted, "show", identity).json["patch"]
    assert "--accept" in on_branch(drafted, "resolve", identity, "--take", "fork").err
    assert on_branch(Fork(tmp_path / "one", drafted.path), "status").status == 1

    assert on_branch(drafted, "resolve", identity, "--accept").status == 0

    report = on_branch(Fork(tmp_path / "two", drafted.path), "status").json
    assert (report["unreviewed"], report["settled"][0]["how"]) == ([], "by a model, accepted")
    assert on_branch(drafted, "resolve", identity, "--accept").status == 2


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_every_report_lists_it_and_keeps_the_models_words_as_text(branch, agent, form):
    assist(branch, agent.config(f"{RIGHT}; print('reason: <script>go()</script> \\x1b[2J')"))
    page = branch.ifu("status", "--branch", BRANCH, "--format", form).out
    assert ("go()" in page, "<script>go" in page, "\x1b" in page) == (True, form == "text", False)


def test_an_ifu_that_reads_only_version_1_stops_at_a_models_commit(drafted):
    assert "\nIfu-Version: 2\n" in drafted.git("log", "-1", "--format=%B", BRANCH)


@pytest.mark.parametrize("by_git", [False, True])
def test_what_is_undone_is_open_again_and_is_not_asked_again(drafted, agent, by_git):
    drafted.git("checkout", "-q", BRANCH)
    answer = drafted.git("rev-parse", "HEAD")
    drafted.commit({"a.py": f"# Launching\n{MERGED}"})
    if by_git:
        drafted.git("revert", "--no-edit", answer)
    else:
        on_branch(drafted, "resolve", "a.py", "--undo")

    report = assist(drafted, drafted.config)

    assert drafted.show("a.py") == b"# Launching\n" + drafted.show("a.py", drafted.start)
    assert ([c["id"] for c in report["conflicts"]], report["unreviewed"]) == (drafted.ids, [])
    assert (states(report), len(agent.briefs)) == (["not asked"], 1)
    taken = on_branch(drafted, "resolve", "a.py", "--take", "fork").json
    assert taken["settled"][0]["how"] == "took fork"


def test_undo_never_takes_a_persons_later_edit_along(drafted):
    drafted.commit({"a.py": MERGED.replace("size, 1", "size, 2")}, on=BRANCH)
    done = on_branch(drafted, "resolve", "a.py", "--undo")
    assert (done.status, b"size, 2" in drafted.show("a.py")) == (1, True)


def test_a_squash_or_a_second_merge_signs_nothing_and_loses_nothing(drafted):
    drafted.git("checkout", "-q", "-B", "squashed", drafted.start)
    drafted.git("merge", "-q", "--squash", BRANCH)
    drafted.git("commit", "-q", "--no-edit")
    drafted.git("branch", "-f", BRANCH)
    drafted.git("checkout", "-q", "dev")
    assert [each["id"] for each in drafted.merge()["unreviewed"]] == drafted.ids


def test_only_an_accepted_answer_is_remembered(drafted):
    def offered():
        (conflict,) = drafted.ifu("report", *SIDES, "--format", "json").json["conflicts"]
        return conflict["strategy"] == "remembered"

    assert not offered()
    on_branch(drafted, "resolve", "a.py", "--accept")
    assert offered()


@pytest.mark.parametrize("is_accepted", [False, True])
def test_only_an_accepted_answer_teaches_after_it_has_landed(drafted, is_accepted):
    if is_accepted:
        on_branch(drafted, "resolve", "a.py", "--accept")
    drafted.git("merge", "-q", "--no-ff", "--no-edit", BRANCH)
    replayed = drafted.ifu("replay", *SIDES, "--format", "json").json
    assert len(replayed["conflicts"]) == is_accepted
    drafted.commit({"a.py": UPSTREAM.replace("size, 1", "size, 2")}, on="upstream")
    drafted.merge()
    (task,) = assist(drafted, "", "--dry-run")["tasks"]
    assert ("They wrote:" in task["brief"]) == is_accepted


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_one_key_each_and_the_least_sure_first(fork, agent):
    merged(fork, {"b.py": BASE}, {"b.py": FORK}, {"b.py": UPSTREAM})
    body = f"write(brief.split()[5], {MERGED!r}); print('confidence:', ['high', 0.2][call - 1])"
    assist(fork, agent.config(body))
    pid, terminal = pty.fork()
    if pid == 0:
        words = ["-m", "ifu", "resolve", "--repo", fork.path, "--branch", BRANCH]
        os.execve(sys.executable, [sys.executable, *words], os.environ | {"TERM": "xterm"})
    for expected, key in ((b"20% sure", b"z"), (b"85% sure", b"\r"), (b"0 of 1 settled", b"q")):
        screen = b""
        while b"quit" not in screen.partition(expected)[2]:
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 1 << 16)
        os.write(terminal, key)
    subprocess.run(["cat"], stdin=terminal, capture_output=True)
    os.close(terminal)
    os.waitpid(pid, 0)

    report = on_branch(fork, "status").json
    paths = {
        key: [e["path"] for e in report[key]] for key in ("unreviewed", "settled", "conflicts")
    }
    assert paths == {"unreviewed": [], "settled": ["a.py"], "conflicts": ["b.py"]}


def test_replay_scores_the_model_which_cannot_see_the_maintainers_answer(fork, agent):
    names = ("a.py", "b.py", "c.py")
    fork.diverge(*(dict.fromkeys(names, text) for text in (BASE, FORK, UPSTREAM)))
    fork.git("merge", "-q", "upstream", check=False)
    fork.commit(dict.fromkeys(names, MERGED) | {"b.py": MERGED.replace("1)", "77)")}, "Merge")
    body = f"""
        assert not os.listdir({str(fork.path)!r})
        assert b"77)" not in os.popen("git cat-file --batch-all-objects --batch").buffer.read()
        if call < 3:
            write(brief.split()[5], {MERGED!r})
    """
    config, tip = agent.config(body), fork.git("for-each-ref")

    result = fork.ifu("replay", *SIDES, "--assist", "--format", "json", config=config).json

    assert [c["model"] for c in result["conflicts"]] == ["matched", "differed", "unanswered"]
    assert (result["assist"]["asked"], result["assist"]["matched"]) == (3, 1)
    assert "77)" not in json.dumps(agent.briefs)
    again = fork.ifu("replay", *SIDES, "--assist", config=config)
    assert "asked about 3: 1 matched the maintainers, 1 differed" in again.out
    assert (len(agent.briefs), fork.git("for-each-ref")) == (3, tip)
