"""After an update, taking a side gives what that side has today."""

import pytest

from tests.support.fork import BRANCH, Executable, Link, Submodule

TEXT = "".join(f"line {n}\n" for n in range(40))
SIDE_BRANCHES = {"fork": "dev", "upstream": "upstream"}


def edited(word, at=0):
    return TEXT.replace(f"line {at}\n", f"{word}\n")


def pin(digit):
    return {"f": Submodule(str(digit) * 40)}


def of(*contents):
    return [{"f": content} for content in contents]


def renamed(name, text=TEXT):
    return {"f": None, name: text}


def moved_folder(name):
    return {"old/a": None, f"{name}/a": TEXT}


# The base, one side's change, the other's, and what the first side does after the merge.
STORIES = {
    "binary": of(b"\0base", b"\0one", b"\0other", b"\0later"),
    "binary, then back": of(b"\0base", b"\0one", b"\0other", b"\0base"),
    "binary, then equal": of(b"\0base", b"\0one", b"\0other", b"\0other"),
    "binary, then deleted": of(b"\0base", b"\0one", b"\0other", None),
    "link": of(Link("base"), Link("one"), Link("other"), Link("later")),
    "pin": [pin(n) for n in (1, 2, 3, 4)],
    "mode": [{"g": TEXT}, *of(Executable(TEXT), TEXT, TEXT)],
    "edit": of(TEXT, edited("one"), None, edited("later")),
    "binary edit": of(b"\0base", b"\0one", None, b"\0later"),
    "edit, then deleted": of(TEXT, edited("one"), None, None),
    "deletion, then back": of(TEXT, None, edited("other"), edited("later")),
    "hunk": of(TEXT, edited("one"), edited("other"), edited("later")),
    "hunk, then deleted": of(TEXT, edited("one"), edited("other"), None),
    "hunk, renamed by the other": [
        *of(TEXT, edited("one")),
        renamed("other", edited("other")),
        {"f": edited("later")},
    ],
    "rename/delete": [{"f": TEXT}, renamed("one"), {"f": None}, {"one": edited("later")}],
    "rename/rename": [{"f": TEXT}, renamed("one"), renamed("other"), {"one": edited("later")}],
    "type": of(TEXT, Link("one"), edited("other"), Link("later")),
    "file/folder": [{"g": TEXT}, {"f": edited("one")}, {"f/a": "a\n"}, {"f": edited("later")}],
    "new in a moved folder": [
        {"old/a": TEXT},
        {"old/b": edited("one").upper()},
        moved_folder("new"),
        {"old/b": edited("later").upper()},
    ],
}


def updated(fork, story, side):
    base, one, other, later = STORIES[story]
    fork.diverge(base, *((one, other) if side == "fork" else (other, one)))
    assert fork.merge("--no-headers")["needs_person"]
    fork.commit(later, on=SIDE_BRANCHES[side])
    return fork.merge("--update")


def take_all(fork, report, side):
    for _ in range(3):
        if ids := [c["id"] for c in report["conflicts"] if c["state"] != "applied"]:
            options = ("--branch", BRANCH, "--take", side, "--format", "json")
            report = fork.ifu("resolve", ids[0], *options).json
    assert not [c for c in report["conflicts"] if c["state"] != "applied"]


def contents(fork, ref):
    return sorted(
        fork.git("ls-tree", "-r", "--format=%(objectmode) %(objectname)", ref).split("\n")
    )


@pytest.mark.parametrize("side", SIDE_BRANCHES)
@pytest.mark.parametrize("story", STORIES)
def test_taking_the_side_that_moved(fork, story, side):
    take_all(fork, updated(fork, story, side), side)
    assert contents(fork, BRANCH) == contents(fork, SIDE_BRANCHES[side])


@pytest.mark.parametrize("side", SIDE_BRANCHES)
@pytest.mark.parametrize(
    "story", sorted(STORIES.keys() - {"rename/rename", "new in a moved folder"})
)
def test_taking_the_side_that_stood_still(fork, story, side):
    (other,) = SIDE_BRANCHES.keys() - {side}
    take_all(fork, updated(fork, story, side), other)
    assert contents(fork, BRANCH) == contents(fork, SIDE_BRANCHES[other])


def test_a_file_that_both_sides_have_deleted_by_now_is_not_upstreams(fork):
    fork.diverge(*of(TEXT, edited("one"), None))
    fork.merge()
    fork.commit({"f": edited("by hand")}, on=BRANCH)
    fork.commit({"f": None})
    take_all(fork, fork.merge("--update"), "upstream")
    assert fork.paths() == set()


@pytest.mark.parametrize("side", SIDE_BRANCHES)
def test_the_choice_of_a_name_keeps_a_later_edit_under_the_other_name(fork, side):
    (other,) = SIDE_BRANCHES.keys() - {side}
    take_all(fork, updated(fork, "rename/rename", side), other)
    assert fork.paths() == {"other"}
    assert fork.show("other").decode() == edited("later")
