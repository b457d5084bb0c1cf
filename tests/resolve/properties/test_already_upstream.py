"""Upstream lands, reverts and reworks the fork's change. The fork picks and drops upstream's.

A version is a call's arguments. Each file of one real repository has a history of its own.
"""

import json
import random
from itertools import count
from typing import NamedTuple

import pytest

from tests.support.properties import seeds

COMMITS, SLOTS = 5, range(4)
CONFIG = json.dumps({"rules": [{"paths": "*", "use": "already-upstream"}]})


class History(NamedTuple):
    base: tuple
    fork: list
    upstream: list


def changed(version, values):
    return tuple(values.get(slot, old) for slot, old in enumerate(version))


def generate(rng):
    fresh = (f"value_{number}" for number in count())
    base = tuple(rng.choice((None, next(fresh), next(fresh))) for _ in SLOTS)
    change = {slot: next(fresh) for slot in rng.sample(SLOTS, rng.randint(1, 2))}
    if rng.random() < 0.3 and (slot := rng.choice(SLOTS)) not in change and base[slot]:
        change[slot] = None
    own = changed(base, change)
    upstream = [rng.choice((base, own, own, own))]
    while len(upstream) < COMMITS:
        version = upstream[-1]
        # Two actions in one commit are a squashed pull request.
        for action in rng.choices(
            ("land", "revert", "part", "edit"), (1, 1, 1, 6), k=rng.randint(1, 2)
        ):
            slot = rng.choice(list(change) if action == "part" else SLOTS)
            version = {
                "land": own,
                "revert": changed(version, {each: base[each] for each in change}),
                "part": changed(version, {slot: base[slot]}),
                "edit": changed(version, {slot: next(fresh)}),
            }[action]
        # An argument that gives way to another in one commit was reworked, as far as text can tell.
        switched = {
            bool(new)
            for old, new in zip(upstream[-1], version, strict=True)
            if bool(old) != bool(new)
        }
        if len(switched) < 2:
            upstream.append(version)
    slot, picked = rng.choice(SLOTS), rng.choice(upstream)
    middle = rng.choice((own, own, own, picked, changed(own, {slot: picked[slot]})))
    return History(base, [rng.choice((base, own)), middle, own], upstream)


def upstream_supersedes(history):
    base, own, tip = history.base, history.fork[-1], history.upstream[-1]
    if own not in history.upstream:
        return False
    since = history.upstream[len(history.upstream) - history.upstream[::-1].index(own) :]
    reverted = any(own[s] != base[s] == version[s] for version in since for s in SLOTS)
    dropped = any(
        base[s] != version[s] == tip[s] != own[s] for version in history.fork for s in SLOTS
    )
    return not reverted and not dropped


def text(path, version):
    arguments = ", ".join(f"key{slot}={value}" for slot, value in enumerate(version) if value)
    return f"launch(stream, {arguments}){';' * path.endswith('.cu')}\n".replace(", )", ")")


@pytest.mark.parametrize("suffix", ["py", "cu"])
def test_only_a_change_that_upstream_kept_and_reworked_gives_way(fork, suffix):
    cases = {f"f{seed}.{suffix}": generate(random.Random(seed)) for seed in seeds(100)}
    fork.commit({path: text(path, case.base) for path, case in cases.items()})
    fork.git("branch", "upstream")
    for side, branch, commits in (("fork", "dev", 3), ("upstream", "upstream", COMMITS)):
        for at in range(commits):
            versions = {path: getattr(case, side)[at] for path, case in cases.items()}
            fork.commit({path: text(path, each) for path, each in versions.items()}, on=branch)
    conflicts = fork.merge("--no-headers", config=CONFIG)["conflicts"]
    applied = [each for each in conflicts if each["state"] == "applied"]
    for conflict in applied:
        case = cases[path := conflict["path"]]
        assert upstream_supersedes(case), f"{path}: {case}"
        assert conflict["candidates"][0]["text"] == text(path, case.upstream[-1])
    possible = sum(upstream_supersedes(cases[each["path"]]) for each in conflicts)
    assert len(applied) >= 0.8 * possible > 0.1 * len(conflicts)
