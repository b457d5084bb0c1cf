"""`remembered` against a model of what people answered."""

import random
import re

import pytest

from ifu.model.sides import Sides
from ifu.resolve.answered import read_answers
from ifu.text.align import items_of
from tests.support.fork import BRANCH
from tests.support.properties import seeds

LINES = [b"\n", b"}\n", b"run();\n", b"stop();\n"]


def some_lines(rng, least):
    count = rng.randint(least, 3)
    return b"".join(rng.choice([*LINES, b"once_%d();\n" % rng.randrange(99)]) for _ in range(count))


def test_an_answer_is_read_only_where_no_other_reading_fits():
    asked = read = 0
    for seed in seeds(2000):
        rng = random.Random(seed)
        before, after, given = [some_lines(rng, 0)], [], []
        after += before
        for _ in range(rng.randint(1, 4)):
            hunk = Sides(*(b"x = %d;\n" % n for n in range(rng.choice([1, 4]), 9)[:3]))
            given.append(rng.choice([hunk, hunk.fork, some_lines(rng, 0)]))
            before += [hunk, between := some_lines(rng, 1)]
            after += [given[-1], between]
        items = items_of(before)
        answers, strays = read_answers(items, items_of(after))
        places = [at for at, item in enumerate(items) if not isinstance(item, bytes)]
        asked += sum(isinstance(each, bytes) for each in given)
        if not strays:
            read += len(answers)
            model = {at: a for at, a in zip(places, given, strict=True) if isinstance(a, bytes)}
            assert answers == model, f"seed {seed}"
    assert read > asked / 2


class Project:
    """Settings in functions. Many conflicts are twins, and one may stand on the first line."""

    def __init__(self, rng):
        self.count = rng.randint(2, 4)
        self.top = rng.choice(["", "# Copyright (c) 2022, NVIDIA CORPORATION.\n\n"])
        self.heads = [
            rng.choice([f"\n\ndef step_{n}():\n    pass\n\n\n", "\n\n"]) for n in range(self.count)
        ]
        self.names = [rng.choice("xy") for _ in range(self.count)]

    def text(self, value):
        parts = (
            f"{name} = {value}\n{head}" for name, head in zip(self.names, self.heads, strict=True)
        )
        return self.top + "".join(parts) + "done = True\n"


SLOT = re.compile(r"(?ms)^<{7} fork\n.*?^>{7} upstream\n|^[xy] = \w+\n")


def slots(fork, ref):
    return SLOT.findall(fork.show("a.py", ref).decode())


def rewrite(fork, number, text, others=None):
    data = fork.show("a.py", "first").decode()
    found = list(SLOT.finditer(data))[number]
    edited = data[: found.start()] + text + data[found.end() :]
    fork.commit({"a.py": edited} | (others or {}), on="first")


def start(fork, rng):
    project = Project(rng)
    base, own, theirs = ({"a.py": project.text(value)} for value in (1, 2, 3))
    fork.diverge(base | {"b.py": "import os\n"}, own, theirs)
    fork.merge("--branch", "first")
    return project


@pytest.mark.parametrize("seed", seeds(12))
def test_what_is_applied_is_a_persons_standing_answer_with_its_other_edits(fork, seed):
    rng = random.Random(seed)
    project = start(fork, rng)
    marked, model, needs = slots(fork, "first"), {}, {}
    assert len(marked) == project.count
    for number in rng.sample(range(project.count), project.count):
        act = rng.choice(["answer", "answer", "with a helper", "revert", "change", "leave"])
        if act == "leave":
            continue
        model[number], others = f"{project.names[number]} = answer_{number}\n", {}
        if act == "with a helper":
            needs[number] = f"answer_{number} = 7\n"
            others = {"b.py": fork.show("b.py", "first").decode() + needs[number]}
        rewrite(fork, number, model[number], others)
        if act == "revert":
            rewrite(fork, number, marked[number])
            del model[number]
        elif act == "change":
            model[number] = f"{project.names[number]} = corrected\n"
            rewrite(fork, number, model[number])
    if rng.random() < 0.5:
        fork.commit({"a.py": project.text(3) + "more = 1\n"}, on="upstream")
        fork.merge("--branch", "first", "--update", "--accept-proposals")
    conflicts = fork.merge()["conflicts"]
    for number, (conflict, text) in enumerate(zip(conflicts, slots(fork, BRANCH), strict=True)):
        if conflict["state"] == "applied":
            assert (conflict["strategy"], text) == ("remembered", model.get(number))
            assert needs.get(number, "") in fork.show("b.py").decode()


@pytest.mark.parametrize("seed", seeds(4))
def test_answers_to_conflicts_that_stand_apart_are_all_applied(fork, seed):
    rng = random.Random(seed)
    text = "".join(f"x = @\n\n\ndef step_{n}():\n    pass\n\n\n" for n in range(3))
    fork.diverge(*({"a.py": text.replace("@", value)} for value in "123"))
    fork.merge("--branch", "first")
    for number in rng.sample(range(3), 3):
        rewrite(fork, number, f"x = {rng.randrange(9)}\n")
    assert not fork.merge()["needs_person"]
    assert slots(fork, BRANCH) == slots(fork, "first")


@pytest.mark.parametrize("seed", seeds(6))
def test_a_second_merge_gives_the_same_tree(fork, seed):
    rng = random.Random(seed)
    project = start(fork, rng)
    options = ["--accept-proposals"] * (seed % 3 == 0)
    fork.merge("--branch", "guessed", "--accept-proposals")
    fork.commit({"a.py": project.text(3).replace("2022", "2026")}, on="upstream")
    trees = set()
    for branch in ("one", "one", "two"):
        fork.merge("--branch", branch, *options)
        trees.add(fork.git("rev-parse", f"{branch}^{{tree}}"))
    assert len(trees) == 1
