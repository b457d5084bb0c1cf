"""No command commits to a branch that IFUs land on, however ifu learns that it is one."""

import pytest

from tests.support.fork import BRANCH, SIDES, Fork

AGENT = "assist: {command: 'true'}\n"
COMMITTING = [("fix", "--all"), ("resolve", "a.txt", "--take", "fork"), ("assist",)]


def refuses(repo, name, *args, config=""):
    before = repo.git("rev-parse", name)
    done = repo.ifu(*args, config=AGENT + config)
    assert repo.git("rev-parse", name) == before
    return done.status == 2 and f"{name} is the target" in done.err


@pytest.fixture
def by_hand(fork):
    """A merge that was committed on `dev` itself, markers and all."""
    fork.diverge(*({"a.txt": f"{side}\n"} for side in ("base", "fork", "upstream")))
    fork.git("merge", "upstream", check=False)
    fork.git("commit", "-qam", "Merge")
    return fork


@pytest.mark.parametrize("command", COMMITTING)
def test_the_branch_that_fork_names(by_hand, command):
    assert refuses(by_hand, "dev", *command, *SIDES)
    assert refuses(by_hand, "dev", *command, "--fork", "refs/heads/dev", "--branch", "dev")


@pytest.mark.parametrize("command", COMMITTING)
def test_a_clones_default_branch_and_the_remote_branch_that_fork_names(by_hand, tmp_path, command):
    clone = Fork(tmp_path / "clone", by_hand.path)
    assert refuses(clone, "dev", *command)
    assert refuses(clone, "dev", *command, "--fork", "origin/dev")


def test_a_branch_of_its_own_takes_the_commit(by_hand):
    by_hand.git("switch", "-qc", "mine")
    assert by_hand.ifu("fix", "--all", *SIDES).status != 2


def test_another_of_the_configs_targets(fork):
    config = "targets: [{branch: dev, upstream: upstream}, {branch: old, upstream: upstream}]\n"
    fork.diverge({"a.txt": "a\n"}, {"a.txt": "f\n", "new.py": "x = 1\n"}, {"a.txt": "u\n"})
    fork.merge("--no-headers")
    fork.git("branch", "old", BRANCH)
    fork.commit({"b.txt": "newer\n"}, on="upstream")

    for command in (*COMMITTING, ("merge", *SIDES), ("merge", *SIDES, "--update")):
        assert refuses(fork, "old", *command, "--branch", "old", config=config), command
    config += "headers: {enabled: true}"
    assert fork.ifu("headers", "--all", "--branch", "old", config=config).status == 2
    assert fork.git("rev-parse", "old") == fork.git("rev-parse", BRANCH)


def test_a_waiver_is_not_committed_there(by_hand, tmp_path):
    bare = Fork(tmp_path / "bare", by_hand.path, "--bare")
    found = bare.ifu("audit", "dev", "--format", "json").json["findings"][0]
    done = bare.ifu("waive", found["id"], "--reason", "Meant", "--branch", "dev", *SIDES)
    assert (done.status, "dev is the target" in done.err) == (2, True)
