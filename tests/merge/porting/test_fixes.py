"""Fixes from the merge to the branch, with the audit's own remedies."""

import pytest

from ifu.audit.checks import hazard
from ifu.history.records import read_records
from ifu.model.findings import Hit
from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import encode
from tests.merge.handoff.test_resolve import sit
from tests.support.audit import GAP, merge_by_hand
from tests.support.fixes import fix, states
from tests.support.fork import BRANCH, SIDES, Executable

LINK = "#pragma once\nstruct Link {\n  int kind;\n  float laneWidth;\n  int hopCount;\n};\n"
USE = '#include "link.h"\nfloat %s(Link* link) {\n  return link->laneWidth * link->hopCount;\n}\n'
APPLY = "fixes: [{paths: '*', use: [rename, twin]}]"
MANUAL_HUNKS = APPLY + "\nrules: [{paths: '*', propose: take-fork}]"
PROPOSE = "fixes: [{paths: '*', propose: [rename, twin]}]"


def renamed(text):
    return text.replace("laneWidth", "laneRate")


def sides(own=USE % "xgmi", rename=renamed):
    base = {"link.h": LINK, "pci.cc": USE % "pci"}
    return base, {"xgmi.cc": own}, {path: rename(text) for path, text in base.items()}


def kinds(repo):
    shas = repo.git("rev-list", "--first-parent", "--reverse", f"dev..{BRANCH}").split()
    return [r.kind for sha in shas for r in read_records(repo.git("log", "-1", "--format=%B", sha))]


def status(repo, config):
    return repo.ifu("status", "--branch", BRANCH, "--format", "json", config=config).json


def test_applied_fixes_are_a_commit_between_the_merge_and_the_headers(fork):
    fork.diverge(*sides())
    predicted = fork.ifu("report", *SIDES, "--format", "json", config=APPLY).json
    report = fork.merge(config=APPLY)
    assert kinds(fork) == ["merge", "port", "headers"]
    assert fork.show("xgmi.cc", f"{BRANCH}^").decode() == renamed(USE % "xgmi")
    assert b"Advanced Micro Devices" in fork.show("xgmi.cc")
    assert (predicted["tree"], predicted["fixes"]) == (report["tree"], report["fixes"])
    assert states(report) == [("rename", "xgmi.cc", "applied")]
    assert report["fixes"][0]["commit"] == fork.git("rev-parse", "upstream")
    assert not report["needs_person"]
    (later,) = status(fork, APPLY)["fixes"]
    assert later == report["fixes"][0] | {"findings": []}


def test_the_port_is_no_persons_work(fork):
    fork.diverge(*sides()).merge(config=APPLY)
    fork.commit({"new.txt": "new\n"}, on="upstream")
    assert "new.txt" in fork.paths(fork.merge(config=APPLY)["commit"])


def test_no_port_leaves_it_out_through_an_update(fork):
    fork.diverge(*sides())
    assert fork.merge("--no-port", config=APPLY)["fixes"] == []
    fork.commit({"new.txt": "new\n"}, on="upstream")
    assert fork.merge("--update", config=APPLY)["needs_person"]
    assert "port" not in kinds(fork)


@pytest.mark.parametrize("name", ["xgmi.cc", 'a "b".cc', "caf\udce9.cc"])
def test_a_finding_carries_a_patch_that_git_applies(fork, name):
    base, _, upstream = sides()
    report = fork.diverge(base, {name: USE % "xgmi"}, upstream).merge(config=PROPOSE)
    (finding,) = [each for each in report["findings"] if each["patch"]]
    assert states(report) == [("rename", name, "proposed")]
    assert finding["fix_id"] == report["fixes"][0]["id"]
    fork.git("checkout", "-q", BRANCH)
    fork.write({"../fix.patch": encode(finding["patch"])})
    fork.git("apply", "../fix.patch")
    assert (fork.path / name).read_text() == renamed(USE % "xgmi")
    fork.git("reset", "--hard")
    fix(fork, name, config=PROPOSE)
    assert states(status(fork, PROPOSE)) == [("rename", name, "applied")]


@pytest.mark.parametrize("name", ["--all", "xgmi.cc", "id"])
def test_a_proposal_is_committed_once(fork, name):
    report = fork.diverge(*sides()).merge("--no-headers", config=PROPOSE)
    name = report["fixes"][0]["id"] if name == "id" else name
    assert fix(fork, config=PROPOSE)["commit"] == report["commit"]
    assert fix(fork, name, "--dry-run", config=PROPOSE)["commit"] == report["commit"]
    first = fix(fork, name, config=PROPOSE)
    assert fork.show("xgmi.cc").decode() == renamed(USE % "xgmi")
    assert fix(fork, name, config=PROPOSE)["commit"] == first["commit"]
    assert kinds(fork) == ["merge", "fix"]


def test_an_unknown_name_is_a_usage_error(fork):
    fork.diverge(*sides()).merge(config=PROPOSE)
    done = fork.ifu("fix", "xgmi.c", "--branch", BRANCH, config=PROPOSE)
    assert done.status == 2 and "Did you mean `xgmi.cc`?" in done.err


def test_fixes_of_one_line_follow_each_other(fork):
    def both(text):
        return renamed(text).replace("hopCount", "hopTotal")

    fork.diverge(*sides(rename=both)).merge("--no-headers", config=APPLY)
    assert fork.show("xgmi.cc").decode() == both(USE % "xgmi")
    assert states(status(fork, APPLY)) == [("rename", "xgmi.cc", "applied")] * 2


def test_line_ends_bom_and_mode_survive(fork):
    odd = "\ufeff" + (USE % "xgmi").replace("\n", "\r\n").rstrip()
    fork.diverge(*sides(Executable(odd))).merge("--no-headers", config=APPLY)
    assert fork.show("xgmi.cc").decode() == renamed(odd)
    assert fork.git("ls-tree", BRANCH, "xgmi.cc").startswith("100755")


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("withhold: [xgmi.cc]", ["open"]),
        ("fixes: [{paths: xgmi.cc, leave: rename}]", ["open"]),
        ("audit: {waivers: [{check: api-drift, paths: xgmi.cc, reason: Fine.}]}", []),
    ],
)
def test_what_the_config_keeps_out_stays_out(fork, config, expected):
    fork.diverge(*sides()).merge("--no-headers", config=config)
    assert [each["state"] for each in fix(fork, "--all", config=config)["fixes"]] == expected
    assert fork.show("xgmi.cc").decode() == USE % "xgmi"


def test_a_manual_path_gets_only_proposals(fork):
    report = fork.diverge(*sides()).merge(config=APPLY + "\nrules: [{paths: x*, use: manual}]")
    assert states(report) == [("rename", "xgmi.cc", "proposed")]


def test_a_guard_cannot_be_applied_by_rule(fork):
    done = fork.diverge(*sides()).ifu("report", *SIDES, config="fixes: [{paths: a, use: guard}]")
    assert done.status == 2 and "can only be proposed" in done.err


@pytest.mark.parametrize("how", ["revert", "edit", "amend", "decline"])
def test_a_fix_that_was_turned_down_stays_out(fork, how):
    config = PROPOSE if how == "decline" else APPLY
    identity = fork.diverge(*sides()).merge("--no-headers", config=config)["fixes"][0]["id"]
    fork.git("checkout", "-q", BRANCH)
    if how == "decline":
        fix(fork, identity, "--decline", config=config)
    elif how == "revert":
        fork.git("revert", "--no-edit", "HEAD")
    else:
        fork.write({"xgmi.cc": USE % "xgmi"})
        way = ["--amend", "--allow-empty", "--no-edit"] if how == "amend" else ["-m", "No"]
        fork.git("commit", "-qa", *way)
    fork.git("checkout", "-q", "dev")
    fork.commit({"xgmi.cc": GAP + USE % "xgmi"})
    fork.commit({"new.txt": "new\n"}, on="upstream")
    fork.merge("--update", config=APPLY)
    (left,) = fix(fork, "--all", config=APPLY)["fixes"]
    assert (left["id"], left["state"], left["declined"]) == (identity, "open", True)
    assert fork.show("xgmi.cc").decode() == GAP + USE % "xgmi"
    fix(fork, identity, config=APPLY)
    assert fork.show("xgmi.cc").decode() == GAP + renamed(USE % "xgmi")


def test_an_update_ports_what_it_brings(fork):
    fork.diverge(*sides()).merge("--no-headers", config=APPLY)
    fork.commit({"nic.cc": USE % "nic"})
    report = fork.merge("--update", config=APPLY)
    assert fork.show("nic.cc").decode() == renamed(USE % "nic")
    assert [each["path"] for each in report["fixes"]] == ["xgmi.cc", "nic.cc"]


@pytest.mark.parametrize("named", [(), SIDES])
def test_a_merge_made_by_hand(fork, named):
    merge_by_hand(fork, *sides())
    fork.git("branch", "-m", "by-hand")
    fork.git("branch", "dev", "HEAD^")
    report = fork.ifu("fix", "--all", "--no-headers", *named, "--format", "json").json
    assert states(report) == [("rename", "xgmi.cc", "applied")]
    assert (fork.path / "xgmi.cc").read_text() == renamed(USE % "xgmi")
    assert fork.git("status", "--porcelain") == ""


def test_the_target_is_never_changed(fork):
    fork.diverge(*sides()).merge(config=PROPOSE)
    fork.git("merge", "-q", "--no-ff", "--no-edit", BRANCH)
    done = fork.ifu("fix", "--all")
    assert done.status == 2 and "is the target" in done.err


CALLS = ["Malloc", "Memcpy", "Memset", "StreamCreate", "StreamDestroy", "EventRecord"]
OPS = "".join(
    f"void do{name}(int n) {{\n  int size{name} = round_up(n);\n  cuda{name}(n);\n}}\n"
    for name in CALLS
)


def clashing_twin(repo):
    twin = OPS.replace("cuda", "hip").replace("Memset(n)", "Memset(2 * n)")
    newer = OPS.replace("Memset(n)", "Memset(3 * n)").replace("Malloc(n)", "Malloc(n + 1)")
    repo.diverge({"ops.cu": OPS}, {"ops.hip": twin}, {"ops.cu": newer}).merge("--no-headers")
    return fix(repo, "--all")


def test_a_twins_clash_is_an_ordinary_conflict(fork):
    report = clashing_twin(fork)
    (clash,) = report["conflicts"]
    assert (clash["path"], clash["state"], report["needs_person"]) == ("ops.hip", "open", True)
    assert [(c["id"], c["reason"]) for c in status(fork, None)["conflicts"]] == [
        (clash["id"], clash["reason"])
    ]
    assert fork.ifu("audit", BRANCH).status == 1
    assert fix(fork, "--all")["commit"] == report["commit"]
    fork.ifu("resolve", clash["id"], "--take", "fork", "--branch", BRANCH)
    after = fix(fork, "--all")
    assert [each["id"] for each in after["settled"]] == [clash["id"]]
    assert b"<<<" not in fork.show("ops.hip") and b"hipMemset(2 * n)" in fork.show("ops.hip")


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_every_report_shows_a_fix_with_its_reason_and_commit(fork, output):
    (each,) = fork.diverge(*sides()).merge(config=APPLY)["fixes"]
    shown = fork.ifu("status", "--branch", BRANCH, "-v", "--format", output, config=APPLY).out
    for part in (each["id"], "`laneRate`", each["commit"][:7], "+  return link->laneRate"):
        assert part in shown


def test_warnings_are_in_the_verdict_and_can_fail(fork):
    hazard = "audit: {hazards: [{name: magic, pattern: magic, message: Magic.}]}"
    fork.diverge({"a.cu": "int a;\n"}, {"b.txt": "b\n"}, {"a.cu": "int magic;\n"})
    lenient = fork.ifu("report", *SIDES, config=hazard)
    assert lenient.status == 0 and "No errors, but 1 audit warning to check." in lenient.out
    strict = fork.ifu("report", *SIDES, "--fail-on", "warning", config=hazard)
    assert strict.status == 1 and "Needs a person: 1 audit warning." in strict.out
    assert fork.ifu("audit", *SIDES, "--fail-on=warning", "--format=sarif", config=hazard).status


def test_a_fix_that_waited_follows_the_answer(fork):
    base, _, upstream = sides()
    own = base["pci.cc"].replace("link->hopCount", "2")
    fork.diverge(base, {"pci.cc": own}, upstream).merge("--no-headers", config=MANUAL_HUNKS)
    fork.ifu("resolve", "pci.cc", "--take", "fork", "--branch", BRANCH, config=MANUAL_HUNKS)
    assert kinds(fork) == ["merge", "resolve", "port"]
    assert fork.show("pci.cc").decode() == renamed(own)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_resolve_offers_each_proposal_for_one_key(fork):
    base, _, upstream = sides()
    own = {f"{name}.cc": USE % name for name in "abc"} | {"ifu.yaml": PROPOSE}
    fork.diverge(base, own, upstream).merge("--no-headers")
    fork.git("checkout", "-q", BRANCH)
    assert sit(fork, ("fix 1 of 3", "\r"), ("fix 2 of 3", "d"), ("fix 3 of 3", "s")) == 1
    assert [state for *_, state in states(status(fork, None))] == ["applied", "open", "proposed"]
    assert (fork.path / "a.cc").read_text() == renamed(USE % "a")


def test_a_bisection_ports_its_merges_too(fork):
    fork.diverge(*sides())
    commits = [fork.commit({name: "new\n"}, on="upstream") for name in ("a", "b", "bad", "c")]
    fork.merge(config=APPLY)
    builds = "test ! -f bad && { grep -q laneWidth link.h || ! grep -q laneWidth xgmi.cc; }"
    config = f"{APPLY}\nsmoke: {{retries: 0, steps: [{{name: build, run: '{builds}'}}]}}"
    done = fork.ifu("smoke", "--bisect", "--branch", BRANCH, "--format", "json", config=config)
    assert done.json["smoke"]["steps"][0]["diagnosis"]["first_bad_commit"] == commits[2]


def test_two_fixes_that_undo_each_other_end_the_port(fork, monkeypatch):
    def check(merged, file):
        if file.path == "own.cc":
            word = "left" if b"left" in file.text.data else "right"
            other = b"int right;\n" if word == "left" else b"int left;\n"
            remedy = Remedy("rename", "Swap.", (LineEdit("own.cc", 0, 1, other),))
            yield Hit("warning", "own.cc", 1, word, "Wrong.", "Swap it.", remedy=remedy)

    monkeypatch.setattr(hazard, "check", check)
    fork.diverge({"a.cc": "int a;\n"}, {"own.cc": "int left;\n"}, {"a.cc": "int b;\n"})

    report = fork.merge("--no-headers", config=APPLY)

    assert states(report) == [("rename", "own.cc", "applied"), ("rename", "own.cc", "open")]
    assert report["fixes"][1]["reason"].endswith("It would undo another fix.")


def test_a_later_fix_that_harms_a_far_file_does_not_hold_back_the_first(fork, monkeypatch):
    steps = {b"int one;\n": b"int two;\n", b"int two;\n": b"int three;\n"}

    def check(merged, file):
        own = merged.file("own.cc").text.data
        if file.path == "own.cc" and own in steps:
            remedy = Remedy("rename", "Next.", (LineEdit("own.cc", 0, 1, steps[own]),))
            yield Hit("warning", "own.cc", 1, own.decode(), "Wrong.", "Go on.", remedy=remedy)
        elif file.path == "a.cc" and own not in steps:
            yield Hit("error", "a.cc", 1, "far", "Broken.", "Mend it.")

    monkeypatch.setattr(hazard, "check", check)
    fork.diverge({"a.cc": "int a;\n"}, {"own.cc": "int one;\n"}, {"a.cc": "int b;\n"})

    report = fork.merge("--no-headers", config=APPLY)

    assert states(report) == [("rename", "own.cc", "applied"), ("rename", "own.cc", "open")]
    assert report["fixes"][1]["reason"].endswith("It would add an error in a.cc: Broken.")
