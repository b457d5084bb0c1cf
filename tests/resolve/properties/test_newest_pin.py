"""Each side moves a pin back and forth along a submodule's history. A pin is a commit's number."""

import random
import subprocess
from itertools import groupby
from typing import NamedTuple

from tests.support.fork import BRANCH, Fork
from tests.support.properties import seeds

PINS, BASE, MOVES = range(8), 2, 3


class History(NamedTuple):
    older: int  # the pin before the base's
    fork: list[int]
    upstream: list[int]


def generate(rng):
    def walk():
        pins = [BASE]
        for _ in range(MOVES):
            step = rng.choice((0, 0, 1, 1, 1, 2, -1, -2))
            pins.append(min(max(pins[-1] + step, PINS[0]), PINS[-1]))
        return pins

    return History(rng.randrange(BASE), walk(), walk())


def right_pin(case):
    """The newer one, unless the other side went back to its own."""
    older, newer = sorted((case.fork, case.upstream), key=lambda pins: pins[-1])
    return newer[-1] if older[-1] == max(older) else None


def last_word(case):
    """One side followed the other step by step, and the other then chose a pin that nobody had had.

    Nothing but the submodule can tell which way a step to such a pin went.
    """
    for leader, follower in ((case.fork, case.upstream), (case.upstream, case.fork)):
        if follower[-1] in leader and set(follower) <= set(
            leader[: leader.index(follower[-1]) + 1]
        ):
            since = leader[len(leader) - leader[::-1].index(follower[-1]) :]
            known = {case.older, *leader[: -len(since)]}
            goes_back = follower[-1] == case.older or len(set(follower)) != len(
                list(groupby(follower))
            )
            if known.isdisjoint(since) and not goes_back:
                return leader[-1]
    return None


def commit_pins(fork, parents, pins):
    listing = "".join(f"160000 commit {sha}\t{path}\n" for path, sha in pins.items())
    made = subprocess.run(
        ["git", "-C", fork.path, "mktree"],
        input=listing,
        text=True,
        capture_output=True,
        check=True,
    )
    return fork.git("commit-tree", "-m", "Move pins", *parents, made.stdout.strip())


def test_a_pin_that_was_held_back_is_never_overridden(fork, tmp_path):
    lib = Fork(tmp_path / "lib")
    shas = [lib.commit({"n": str(number)}) for number in PINS]
    cases = {f"lib{seed}": generate(random.Random(seed)) for seed in seeds(60)}
    first = commit_pins(fork, (), {path: shas[case.older] for path, case in cases.items()})
    base = commit_pins(fork, ("-p", first), dict.fromkeys(cases, shas[BASE]))
    for side, branch in (("fork", "dev"), ("upstream", "upstream")):
        tip = base
        for at in range(1, MOVES + 1):
            pins = {path: shas[getattr(case, side)[at]] for path, case in cases.items()}
            tip = commit_pins(fork, ("-p", tip), pins)
        fork.git("update-ref", f"refs/heads/{branch}", tip)

    def applied(branch):
        conflicts = fork.merge("--no-headers", "--branch", branch)["conflicts"]
        rows = (line.split() for line in fork.git("ls-tree", branch).splitlines())
        pins = {path: shas.index(sha) for _, _, sha, path in rows}
        return {c["path"]: pins[c["path"]] for c in conflicts if c["state"] == "applied"}, conflicts

    blind, conflicts = applied("blind")
    (fork.path / ".git/modules").mkdir()
    for path in cases:
        (fork.path / ".git/modules" / path).symlink_to(lib.path / ".git")
    seeing, _ = applied(BRANCH)
    for path, pin in seeing.items():
        assert pin == right_pin(cases[path]) == blind.get(path, pin), cases[path]
    for path, pin in blind.items():
        assert pin in (right_pin(cases[path]), last_word(cases[path])), cases[path]
    assert len(seeing) >= 0.25 * len(conflicts)
    assert len(blind) >= 0.1 * len(conflicts)
