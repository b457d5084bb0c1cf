"""Unless a person or a rule of theirs asks for it, no deletion takes the fork's edits with it."""

import pytest

from tests.support.fork import BRANCH, Executable

KEPT = "".join(f"kept_{n} = {n}\n" for n in range(12))
OLD = "def launch(kernel):\n    if ready(kernel):\n        prepare(kernel)\n    kernel.run(32)\n"
PORTED = OLD.replace("32", "64")
INDENTED = OLD.replace("    kernel.run", "        kernel.run")

DELETIONS = {
    "file": ({"a.py": OLD}, {"a.py": PORTED}, {"a.py": None}),
    "binary": ({"a.py": b"\0old"}, {"a.py": b"\0new"}, {"a.py": None}),
    "mode": ({"a.py": OLD}, {"a.py": Executable(OLD)}, {"a.py": None}),
    "only removed lines": ({"a.py": KEPT + OLD}, {"a.py": KEPT}, {"a.py": None}),
    "renamed": ({"b.py": KEPT + OLD}, {"b.py": None, "a.py": KEPT + PORTED}, {"b.py": None}),
    "folder": ({"d/a.py": OLD, "d/b": "b\n"}, {"d/a.py": PORTED}, {"d/a.py": None, "d/b": None}),
    "hunk": ({"a.py": KEPT + OLD}, {"a.py": KEPT + PORTED}, {"a.py": KEPT}),
}


@pytest.mark.parametrize("options", [(), ("--accept-proposals",)])
@pytest.mark.parametrize("kind", DELETIONS)
def test_the_forks_edit_waits_for_a_person(fork, kind, options):
    fork.diverge(*DELETIONS[kind])
    assert fork.merge("--no-headers", *options)["needs_person"]
    assert any(path.endswith("a.py") for path in fork.paths())


def test_upstreams_edit_to_what_the_fork_deleted_may_be_accepted_away(fork):
    fork.diverge({"a.py": OLD, "b": "b\n"}, {"a.py": None}, {"a.py": PORTED})
    assert not fork.merge("--accept-proposals")["needs_person"]
    assert fork.paths() == {"b"}


def test_an_edit_of_indentation_follows_moved_code_too(fork):
    more = KEPT + "def stop(kernel):\n    flush_queue(kernel)\n    kernel.wait(10)\n"
    other = "".join(f"other_{n} = {n}\n" for n in range(60))
    fork.diverge(
        {"a.py": OLD + more, "b.py": other},
        {"a.py": INDENTED + more.replace("(10)", "(20)")},
        {"a.py": None, "b.py": other + OLD + more},
    )
    assert not fork.merge("--no-headers", "--accept-proposals")["needs_person"]
    assert fork.show("b.py").decode() == other + INDENTED + more.replace("(10)", "(20)")


@pytest.mark.parametrize("options", [("--update",), ("--branch", "again")])
@pytest.mark.parametrize("kind", ["file", "hunk"])
def test_a_deletion_is_asked_again_once_the_fork_has_edited_more(fork, kind, options):
    fork.diverge(*DELETIONS[kind])
    fork.merge("--no-headers")
    fork.ifu("resolve", "--branch", BRANCH, "a.py", "--take", "upstream")
    fork.commit({"a.py": DELETIONS[kind][1]["a.py"].replace("64", "128")})
    report = fork.merge("--accept-proposals", *options)
    assert report["needs_person"]
    assert b"128" in fork.show("a.py", report["branch"])


def test_an_edit_that_is_merged_by_words_at_its_new_place_is_not_lost(fork):
    old = OLD + "    flush_queue(kernel)\n    kernel.wait_until_done(10, block=True)\n"
    moved = old.replace("block=True", "block=False")
    fork.diverge(
        {"a.py": KEPT + old, "b.py": "other = 1\n"},
        {"a.py": KEPT + old.replace("(10", "(20")},
        {"a.py": KEPT, "b.py": "other = 1\n" + moved},
    )
    assert fork.merge("--no-headers", "--branch", "asked")["needs_person"]
    assert not fork.merge("--no-headers", "--accept-proposals")["needs_person"]
    assert fork.show("b.py").decode() == "other = 1\n" + moved.replace("(10", "(20")
