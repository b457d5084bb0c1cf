"""Which commits are behind which lines, against git's own answer."""

import random

import pytest

from ifu.git.repo import Repo
from ifu.history.attribution import PathHistory
from tests.support.fork import Submodule
from tests.support.texts import lines


@pytest.fixture
def store(fork):
    repo = Repo(fork.path)
    yield repo.store
    repo.close()


def subjects(found):
    return [[commit.subject for commit in commits] for commits in found]


def test_it_agrees_with_git_log_on_random_edits(fork, store):
    chance, text = random.Random(5), lines(count=60).splitlines(keepends=True)
    base = fork.commit({"a.txt": "".join(text)})
    for number in range(25):
        at, size = chance.randrange(len(text)), chance.choice([0, 1, 1, 2])
        text[at : at + size] = [f"edit {number}.{n}\n" for n in range(chance.choice([1, 1, 3]))]
        tip = fork.commit({"a.txt": "".join(text)}, f"Edit {number}")
    spans = [range(start, start + 3) for start in range(0, len(text) - 3, 4)]
    expected = [
        fork.git(
            "log", "-s", "--format=%s", f"-L{s.start + 1},{s.stop}:a.txt", f"{base}.."
        ).splitlines()
        for s in spans
    ]
    assert sum(map(len, expected)) > 15
    assert subjects(PathHistory(store, base, tip, ["a.txt"]).behind("a.txt", spans)) == expected


def test_a_deletion_is_found_between_its_neighbours_in_another_version(fork, store):
    base = fork.commit({"a.txt": lines()})
    fork.commit({"a.txt": lines().replace("line 5\n", "")}, "Delete")
    tip = fork.commit({"a.txt": lines((0, "top")).replace("line 5\n", "")}, "Elsewhere")
    merged = b"new\nlines\n" + fork.show("a.txt", tip)
    found = PathHistory(store, base, tip, ["a.txt"]).behind(
        "a.txt", [range(6, 8), range(9, 11)], merged
    )
    assert subjects(found) == [["Delete"], []]


def test_lines_are_followed_through_a_rename(fork, store):
    base = fork.commit({"old.txt": lines()})
    fork.commit({"old.txt": lines((3, "changed"))}, "Change")
    tip = fork.commit({"old.txt": None, "new.txt": lines((3, "changed"))}, "Rename")
    history = PathHistory(store, base, tip, ["new.txt"], {"new.txt": "old.txt"})
    assert subjects(history.behind("new.txt", [range(3, 4)])) == [["Change"]]
    assert subjects([history.touching("new.txt")]) == [["Rename", "Change"]]
    assert subjects([history.changing("new.txt", b"line 3")]) == [["Change"]]


@pytest.mark.parametrize("folder", ["", "deep/er/"])
def test_many_paths_and_odd_ones_are_told_apart(fork, store, folder):
    paths = [f"{folder}{name}" for name in (*range(70), "-a b", "*", "line\nbreak", "caf\udce9")]
    base = fork.commit(dict.fromkeys(paths, "base\n"))
    fork.commit({paths[0]: "one\n", f"{folder}other": "x\n"}, "First")
    tip = fork.commit(dict.fromkeys(paths[70:], "odd\n"), "Odd")
    for asked in (paths, paths[69:]):
        history = PathHistory(store, base, tip, asked)
        assert subjects(map(history.touching, paths[69:])) == [[], *[["Odd"]] * 4]


def test_side_branches_and_a_merges_own_lines(fork, store):
    fork.diverge(
        {"a.txt": lines()}, {"a.txt": lines((1, "f"))}, {"a.txt": "top\n" + lines((10, "u"))}
    )
    base = fork.git("merge-base", "dev", "upstream")
    fork.git("merge", "--no-commit", "upstream", check=False)
    tip = fork.commit({"a.txt": "top\n" + lines((1, "f"), (6, "mine"), (10, "u"))}, "Merge")
    spans = [range(2, 3), range(7, 8), range(11, 12), range(4, 5)]
    found = subjects(PathHistory(store, base, tip, ["a.txt"]).behind("a.txt", spans))
    assert found == [["The fork's change"], ["Merge"], ["Upstream's change"], []]


def test_a_pin_that_only_a_merge_moved(fork, store):
    fork.diverge({"pin": Submodule("1" * 40)}, {"f": "f"}, {"u": "u"})
    base = fork.git("merge-base", "dev", "upstream")
    fork.git("merge", "--no-commit", "upstream")
    tip = fork.commit({"pin": Submodule("2" * 40)}, "Merge")
    assert subjects([PathHistory(store, base, tip, ["pin"]).touching("pin")]) == [["Merge"]]
