"""Every kind of conflict is reported, can be read from a clone, and can be settled either way."""

import os

import pytest

from tests.support.fork import BRANCH, Executable, Fork, Link, Submodule
from tests.support.texts import MANUAL, lines

TEXT = lines()
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:{0}\nsize {0}\n"

# The kind, then the base's files, the fork's changes and upstream's changes.
CASES = {
    "text": ("text", {"a": TEXT}, {"a": lines((3, "f"))}, {"a": lines((3, "u"))}),
    "add/add": ("add/add", {}, {"a": "f\n"}, {"a": "u\n"}),
    "upstream deletes": ("modify/delete", {"a": TEXT}, {"a": lines((3, "f"))}, {"a": None}),
    "fork deletes": ("modify/delete", {"a": TEXT}, {"a": None}, {"a": lines((3, "u"))}),
    "rename/rename": ("rename/rename", {"a": TEXT}, {"a": None, "f": TEXT}, {"a": None, "u": TEXT}),
    "fork renames": ("rename/delete", {"a": TEXT}, {"a": None, "f": TEXT}, {"a": None}),
    "upstream renames": ("rename/delete", {"a": TEXT}, {"a": None}, {"a": None, "u": TEXT}),
    "fork's file": ("file/folder", {}, {"a": "f\n"}, {"a/b": "u\n"}),
    "fork's folder": ("file/folder", {}, {"a/b": "f\n"}, {"a": "u\n"}),
    "mode": ("mode", {}, {"a": Executable("x\n")}, {"a": "x\n"}),
    "symlink": ("symlink", {"a": Link("0")}, {"a": Link("f")}, {"a": Link("u")}),
    "link or file": ("type", {}, {"a": Link("f")}, {"a": "u\n"}),
    "binary": ("binary", {"a": b"\0b"}, {"a": b"\0f"}, {"a": b"\0u"}),
    "added binaries": ("binary", {}, {"a": b"\0f"}, {"a": b"\0u"}),
    "LFS": ("binary", *({"a": LFS.format(n)} for n in (1, 2, 3))),
    "submodule": ("submodule", *({"a": Submodule(digit * 40)} for digit in "123")),
    "CRLF": ("text", *({"a": f"x\r\n{word}\r\ny\r\n"} for word in "bfu")),
    "CRLF, no final newline": ("text", *({"a": f"x\r\n{word}"} for word in "bfu")),
    "mixed ends": ("text", *({"a": f"x\r\n{word}\n{word}\r\ny\n"} for word in "bfu")),
    "no final newline": ("text", {"a": "x\nb\n"}, {"a": "x\nf"}, {"a": "x\nu\n"}),
    "BOM": ("text", *({"a": f"\ufeff{word}\ny\n"} for word in "bfu")),
    "Latin-1": ("text", *({"a": f"\xe9{word}\n".encode("latin-1")} for word in "bfu")),
    "emptied": ("text", {"a": "b\n"}, {"a": ""}, {"a": "u\n"}),
    "underline": ("text", *({"a": f"Title\n=======\n{word}\n"} for word in "bfu")),
    "lookalikes": (
        "text",
        *({"a": f"<<<<<<< fork\n1\n||||||| base\n=======\n{w}\n>>>>>>> upstream\n"} for w in "bfu"),
    ),
    "odd path": ("text", *({'-a "b"\t\'c\n.txt': f"{word}\n"} for word in "bfu")),
    "path not UTF-8": ("text", *({os.fsdecode(b"d\xe9/\xff.txt"): f"{word}\n"} for word in "bfu")),
}


@pytest.mark.parametrize("name", CASES)
def test_each_kind(fork, tmp_path, name):
    kind, base, ours, theirs = CASES[name]
    fork.diverge({"keep": "keep\n", **base}, ours, theirs)

    [conflict] = fork.merge("--no-headers", config=MANUAL)["conflicts"]

    assert (conflict["kind"], conflict["state"]) == (kind, "open")
    clone = Fork(tmp_path / "clone", fork.path, "--no-local", "--branch", BRANCH)
    merged = clone.git("rev-parse", "HEAD")
    [seen] = clone.ifu("status", "--format", "json", config=MANUAL).json["conflicts"]
    assert (seen["id"], seen["kind"], seen["line"]) == (conflict["id"], kind, conflict["line"])
    for side, ref in (("fork", "origin/dev"), ("upstream", "origin/upstream")):
        clone.git("reset", "-q", "--hard", merged)
        outcome = clone.ifu(
            "resolve", seen["id"], "--take", side, "--format", "json", config=MANUAL
        )
        assert outcome.json["conflicts"] == []
        assert clone.git("diff", "--raw", ref, "HEAD") == ""
        assert clone.git("status", "--porcelain") == ""


def test_a_file_added_to_a_folder_that_upstream_renamed(fork):
    fork.diverge({"old/a": TEXT}, {"old/mine": "f\n"}, {"old/a": None, "new/a": TEXT})

    [conflict] = fork.merge(config=MANUAL)["conflicts"]
    assert (conflict["kind"], fork.paths()) == ("directory-rename", {"new/a", "new/mine"})

    fork.ifu("resolve", conflict["id"], "--take", "fork", "--branch", BRANCH, config=MANUAL)
    assert fork.paths() == {"new/a", "old/mine"}


def test_a_folder_that_upstream_split_is_reported_though_git_lists_no_path(fork):
    other = lines(count=30)
    moved = {"old/a": None, "old/b": None, "one/a": TEXT, "two/b": other}
    fork.diverge({"old/a": TEXT, "old/b": other}, {"old/mine": "f\n"}, moved)

    [conflict] = fork.merge(config=MANUAL)["conflicts"]

    assert conflict["kind"] == "directory-rename"
    assert fork.ifu("resolve", conflict["id"], "--take", "fork", "--branch", BRANCH).status == 0


def test_edits_follow_a_rename(fork):
    fork.diverge({"a": TEXT}, {"a": lines((1, "f"))}, {"a": None, "b": lines((9, "u"))})

    assert fork.merge()["conflicts"] == []
    assert fork.show("b").decode() == lines((1, "f"), (9, "u"))


@pytest.mark.parametrize("extra", [{}, {"u": "the fork's own\n"}])
def test_gits_long_markers_never_reach_the_branch(fork, extra):
    ours = {"a": lines((3, "f")), **extra} if extra else {"a": None, "f": lines((3, "f"))}
    fork.diverge({"a": TEXT}, ours, {"a": None, "u": lines((3, "u"))})

    conflicts = fork.merge(config="rules: [{paths: '*', use: [keep-both]}]")["conflicts"]

    for path in fork.paths():
        assert b"<" * 20 not in fork.show(path)
        if b"<<<<<<<" in fork.show(path):
            assert any(c["path"] == path and c["state"] != "applied" for c in conflicts)


def test_a_huge_file_stays_open(fork):
    filler = "generated text\n" * 600_000
    fork.diverge(*({"big.txt": f"{word}\n{filler}"} for word in "bfu"))

    [conflict] = fork.merge(config="rules: [{paths: '*', use: take-upstream}]")["conflicts"]

    assert (conflict["state"], "8 MiB" in conflict["reason"]) == ("open", True)


@pytest.mark.parametrize("name", list(CASES)[:16])
def test_each_kind_becomes_unmerged_and_nothing_is_staged(fork, name):
    _, base, ours, theirs = CASES[name]
    fork.diverge({"keep": "keep\n", **base}, ours, theirs).merge("--no-headers", config=MANUAL)
    fork.git("checkout", "-q", BRANCH)

    fork.ifu("resolve", "--worktree", fork.path, config=MANUAL)

    assert fork.git("status", "--porcelain").split()[::2] in (
        ["UU"],
        ["AA"],
        ["UD"],
        ["DU"],
        ["AU"],
        ["UA"],
    )
