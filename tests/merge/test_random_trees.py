"""Random renames, deletions and edits on both sides, checked against git's own merge."""

import random

import pytest

from tests.support.fork import BRANCH, Executable, Link
from tests.support.texts import MANUAL

NAMES = ["a", "b", "c", "a/x", "d/x", "d/y", "e/x", "e/y"]


def body(name, edit=""):
    return "".join(f"{name} {edit * (number == 4)} line {number}\n" for number in range(12))


def without_clashes(tree, name):
    return {
        n: v
        for n, v in tree.items()
        if not f"{n}/".startswith(f"{name}/") and not name.startswith(f"{n}/")
    }


def changed(base, chance, side):
    tree = dict(base)
    for _ in range(chance.randint(1, 4)):
        name, other = chance.choice(list(tree) or NAMES), chance.choice(NAMES)
        text = tree.get(name) if isinstance(tree.get(name), str) else body(name)
        edited = text.replace(" line 4", f" {side} line 4")
        action = chance.choice(["edit", "edit", "move", "move", "delete", "add", "other", "folder"])
        if action == "folder":
            for old in [n for n in tree if n.startswith("d/")]:
                tree[f"{chance.choice('ee' + side[0])}/{old[2:]}"] = tree.pop(old)
            continue
        if action in ("move", "delete"):
            tree.pop(name, None)
        kinds = [Link(side), Executable(text), f"\0{side}"]
        placed = {
            "edit": (name, edited),
            "move": (other, chance.choice([text, edited])),
            "add": (other, body(side + other)),
            "other": (name, chance.choice(kinds)),
        }.get(action)
        if placed:
            tree = without_clashes(tree, placed[0]) | dict([placed])
    return dict.fromkeys(base) | tree


COLLISIONS = [75, 81, 160, 347]


@pytest.mark.parametrize("seed", [*range(20), *COLLISIONS])
def test_what_git_calls_a_conflict_is_reported_and_can_be_settled(fork, seed):
    chance = random.Random(seed)
    base = {name: body(name) for name in ("a", "b", "d/x", "d/y")}
    fork.diverge(base, changed(base, chance, "fork"), changed(base, chance, "upstream"))
    tree, *conflicted = fork.git(
        "merge-tree", "--write-tree", "dev", "upstream", check=False
    ).split("\n")

    report = fork.merge("--no-headers", config=MANUAL)

    assert bool(report["conflicts"]) == bool(conflicted)
    assert conflicted or report["tree"] == tree
    warned = any("Renames collide" in conflict["reason"] for conflict in report["conflicts"])
    side = chance.choice(["fork", "upstream"])
    for _ in range(20):
        if not (left := [c["id"] for c in report["conflicts"] if c["state"] != "applied"]):
            break
        options = ("--take", side, "--branch", BRANCH, "--format", "json")
        report = fork.ifu("resolve", chance.choice(left), *options, config=MANUAL).json
    assert not left
    assert not [path for path in fork.paths() if "~" in path]
    assert fork.git("grep", "<<<<<<<", BRANCH, check=False) == ""
    own, kept = (
        set(fork.git("grep", "-ah", side, ref, check=False).splitlines())
        for ref in ("dev" if side == "fork" else side, BRANCH)
    )
    assert own <= kept or warned
    fork.git("fsck", "--strict")
