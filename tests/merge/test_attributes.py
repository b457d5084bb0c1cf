"""The fork's `merge` attributes are followed, or the report says that they were not."""

import pytest

from tests.support.fork import BRANCH, SIDES
from tests.support.texts import MANUAL, lines

PATH = "src/v.txt"
OURS = {".gitattributes": "v.txt merge=ours\n"}
OWN, BOTH = lines((1, "f")), lines((1, "f"), (9, "u"))


def both_edit(fork, attributes, line=9):
    return fork.diverge({PATH: lines()}, {PATH: OWN, **attributes}, {PATH: lines((line, "u"))})


def said(report, words):
    return any(words in note and PATH in note for note in report["notes"])


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        (OURS, OWN),
        ({"src/.gitattributes": "*.txt merge=ours\r\n"}, OWN),
        ({".gitattributes": "[attr]pinned merge=ours -diff\nsrc/** pinned"}, OWN),
        ({**OURS, "src/.gitattributes": "v.txt !merge\n"}, BOTH),
        ({".gitattributes": "* merge=ours\nv.txt merge=text\n"}, BOTH),
        ({"other/.gitattributes": "* merge=ours\n"}, BOTH),
    ],
)
def test_ours_is_read_as_git_reads_it(fork, attributes, expected):
    report = both_edit(fork, attributes).merge()

    assert fork.show(PATH).decode() == expected
    assert said(report, "keeps its version") == (expected == OWN)


def test_every_command_keeps_it_and_says_so(fork):
    both_edit(fork, OURS, line=1).merge(config=MANUAL)
    commands = [("report", *SIDES), ("status", "--branch", BRANCH), ("audit", BRANCH)]
    for args in [*commands, ("replay", "--fork", BRANCH)]:
        report = fork.ifu(*args, "--format", "json", config=MANUAL).json
        assert said(report, "keeps its version"), args
        assert (report["conflicts"], report.get("findings", [])) == ([], [])


@pytest.mark.parametrize("mover", ["fork", "upstream", "both add"])
def test_ours_follows_the_file(fork, mover):
    base, ours, theirs = {"old.txt": lines()}, {"old.txt": OWN}, {"old.txt": lines((9, "u"))}
    for side, name in ((ours, "fork"), (theirs, "upstream")):
        if mover in (name, "both add"):
            side |= {PATH: side["old.txt"], "old.txt": None}
    fork.diverge({"a": ""} if mover == "both add" else base, ours | OURS, theirs)

    assert fork.merge()["conflicts"] == []
    assert (fork.show(PATH).decode(), "old.txt" in fork.paths()) == (OWN, False)


def test_ours_lets_in_what_only_upstream_changed_until_the_target_changes_it(fork):
    fork.diverge({PATH: lines()}, OURS, {PATH: lines((9, "u"))})
    assert said(fork.merge(), "where the fork made none")
    assert fork.show(PATH).decode() == lines((9, "u"))

    fork.commit({PATH: OWN})
    fork.commit({PATH: lines((9, "again"))}, on="upstream")

    assert said(fork.merge("--update"), "keeps its version")
    assert fork.show(PATH).decode() == OWN


def test_a_catch_up_drops_no_edit_made_on_the_branch(fork):
    both_edit(fork, OURS).merge()
    fork.commit({PATH: BOTH}, on=BRANCH)
    fork.commit({PATH: lines((1, "f"), (5, "f"))})

    fork.merge("--update")

    assert fork.show(PATH).decode() == lines((1, "f"), (5, "f"), (9, "u"))


def test_upstreams_attributes_do_not_count_in_an_update(fork):
    fork.diverge({PATH: lines()}, {PATH: OWN}, OURS).merge()
    fork.commit({PATH: lines((9, "u"))}, on="upstream")

    fork.merge("--update")

    assert fork.show(PATH).decode() == BOTH


@pytest.mark.parametrize("attribute", ["-merge", "binary", "merge=binary"])
def test_a_file_that_is_not_to_be_merged_waits_for_a_person(fork, attribute):
    report = both_edit(fork, {".gitattributes": f"v.txt {attribute}\n"}).merge()

    assert ([c["kind"] for c in report["conflicts"]], report["needs_person"]) == (["binary"], True)
    assert fork.show(PATH).decode() == OWN
    fork.ifu("resolve", PATH, "--take", "upstream", "--branch", BRANCH)
    assert fork.show(PATH).decode() == lines((9, "u"))


@pytest.mark.parametrize(
    ("driver", "line", "noted"), [("union", 1, True), ("union", 9, False), ("mine", 9, True)]
)
def test_another_driver_is_named_where_it_could_matter(fork, driver, line, noted):
    report = both_edit(fork, {".gitattributes": f"v.txt merge={driver}\n"}, line).merge()
    assert said(report, f"`merge={driver}`") == noted
