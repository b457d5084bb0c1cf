"""What a script or a coding agent uses: show, --text, --dry-run, groups, waive, filters, errors."""

import json

import pytest
import yaml

from ifu.config.waiving import with_waiver
from ifu.model.conflicts import Conflict, Decision
from ifu.model.errors import UsageError
from ifu.model.sides import Sides
from ifu.resolve.choices import typed
from ifu.resolve.groups import groups_of
from tests.support.fixes import renamed_field
from tests.support.fork import BRANCH, SIDES, Fork, ifu

CONFIG = "# Ours.\nrules: [{paths: '*', use: [manual]}]  # by hand\n"
JSON = ("--format", "json")


def module(first, second, third):
    return (
        f"def one(x):\n    return {first}\n\n\n"
        f"def two(x):\n    if x:\n        return {second}\n\n\n"
        f"def three(x):\n    return {third}\n"
    )


@pytest.fixture
def branch(fork):
    """Three hunks in a.py, two of them from the same edit, and a modify/delete."""
    fork.diverge(
        {"a.py": module("min(x)", "max(x)", "1"), "docs/gone.txt": "b\n", "ifu.yaml": CONFIG},
        {"a.py": module("min(x) or None", "max(x) or None", "2"), "docs/gone.txt": "f\n"},
        {"a.py": module("len(x)", "len(x)", "3"), "docs/gone.txt": None},
    )
    fork.ids = [conflict["id"] for conflict in fork.merge()["conflicts"]]
    fork.git("checkout", "-q", BRANCH)
    return fork


def left(fork, *options):
    return [conflict["id"] for conflict in fork.ifu("status", *JSON, *options).json["conflicts"]]


def contents(fork):
    return {file: file.read_bytes() for file in fork.path.rglob("*") if file.is_file()}


def test_show_gives_what_is_needed_to_answer(branch):
    shown = branch.ifu("show", branch.ids[0], *JSON).json
    assert shown["sides"]["upstream"] == "    return len(x)\n"
    assert shown["before"].endswith("def one(x):\n")
    assert shown["upstream_commits"][0]["subject"] == "Upstream's change"
    assert shown["groups"][0]["conflicts"] == branch.ids[:2]
    text = branch.ifu("show", branch.ids[0]).out
    assert "+    return min(x) or None" in text
    assert f"ifu resolve {branch.ids[0]} --text FILE" in text
    assert "modify/delete" in branch.ifu("show", branch.ids[3]).out


def test_show_finds_the_ids_of_a_dry_run(fork):
    fork.diverge(*({"a.txt": f"{side}\n"} for side in "bfu"))
    identity = fork.ifu("report", *SIDES, *JSON).json["conflicts"][0]["id"]
    assert fork.ifu("show", identity, *SIDES, *JSON).json["sides"]["fork"] == "f\n"


def test_a_text_settles_one_hunk(branch):
    outcome = branch.ifu(
        "resolve", branch.ids[2], "--text", "-", "--short", *JSON, input="    return 5"
    )
    assert outcome.json["settled"] == [{"id": branch.ids[2], "path": "a.py", "how": "edited"}]
    assert outcome.json["conflicts_left"] == 3
    assert (branch.path / "a.py").read_text().endswith("def three(x):\n    return 5\n")
    assert branch.ifu("show", branch.ids[2], *JSON).json["type"] == "settled"


@pytest.mark.parametrize(
    ("number", "text", "status"),
    [
        (2, "    return (5\n", 1),
        (
            2,
            "<<<<<<< fork\n    return 2\n||||||| base\n=======\n    return 3\n>>>>>>> upstream\n",
            1,
        ),
        (2, "    return 5\n".encode("utf-16"), 2),
        (3, "kept\n", 2),
    ],
)
def test_a_bad_text_commits_nothing(branch, number, text, status):
    tip = branch.git("rev-parse", "HEAD")
    outcome = branch.ifu("resolve", branch.ids[number], "--text", "-", *JSON, input=text)
    assert (outcome.status, branch.git("rev-parse", "HEAD")) == (status, tip)
    assert json.loads(outcome.out)["error"]["hint"]


@pytest.mark.parametrize(
    ("arm", "text", "written"),
    [
        (b"f\r\n", b"a\nb", b"a\r\nb\r\n"),
        (b"f\n", b"\xef\xbb\xbfa\r\n", b"a\n"),
        (b"\xef\xbb\xbff\n", b"a\n", b"\xef\xbb\xbfa\n"),
        (b"f", b"a\n", b"a"),
        (b"f\n", b"", b""),
    ],
)
def test_a_text_gets_the_files_conventions(arm, text, written):
    conflict = Conflict("id", "a", 1, "text", Decision("open", "", ""), Sides(arm, arm, arm))
    assert typed(conflict, text).text == written


def test_a_dry_run_audits_the_answer_and_writes_nothing(branch):
    branch.ifu("resolve", branch.ids[0], "--take", "upstream", "--group")
    before = contents(branch)
    answer = ("resolve", branch.ids[2], "--text", "-", "--short", *JSON)

    tried = branch.ifu(*answer, "--dry-run", input="    return missing\n").json

    assert contents(branch) == before
    assert "+    return missing" in tried["patch"]
    assert "undefined-name" in [finding["check"] for finding in tried["findings_added"]]
    done = branch.ifu(*answer, input="    return missing\n").json
    assert done | {"commit": "", "dry_run": True} == tried | {"commit": ""}


def test_one_text_settles_its_group(branch):
    assert [g["conflicts"] for g in branch.ifu("status", *JSON).json["groups"]] == [branch.ids[:2]]
    branch.ifu(
        "resolve", branch.ids[0], "--text", "-", "--group", input="    return len(x) or None\n"
    )
    assert left(branch) == branch.ids[2:]
    assert "        return len(x) or None\n" in (branch.path / "a.py").read_text()


def test_a_text_is_not_carried_over_another_edit_of_upstreams(fork):
    fork.diverge(
        {"a.py": module("min(x)", "max(x)", "1"), "ifu.yaml": CONFIG},
        {"a.py": module("min(x) or None", "max(x) or None", "1")},
        {"a.py": module("len(x)", "sum(x)", "1")},
    )
    first, second = (conflict["id"] for conflict in fork.merge()["conflicts"])
    options = ("--text", "-", "--group", "--branch", BRANCH)

    outcome = fork.ifu("resolve", first, *options, input="    return len(x) or None\n")

    assert f"Still open: {second}" in outcome.out
    assert b"sum(x)" in fork.show("a.py")


def test_edits_of_punctuation_make_no_group():
    hunks = [Sides(b"a\n", b"a,\n", b"x\n"), Sides(b"b\n", b"b,\n", b"y\n")]
    decision = Decision("open", "", "")
    assert not groups_of(Conflict(str(n), "a", n, "text", decision, h) for n, h in enumerate(hunks))


def test_filters_hide_no_need_of_a_person(branch):
    assert left(branch, "--path", "docs") == left(branch, "--path", "*.txt") == branch.ids[3:]
    assert left(branch, "--state", "open", "--path", "a.py") == branch.ids[:3]
    outcome = branch.ifu("status", "--state", "applied")
    assert outcome.status == 1
    assert "Needs a person: 4 conflicts in 2 files" in outcome.out
    assert ("0 of 4 items are listed" in outcome.out, "settle 4" in outcome.out) == (True, True)
    assert branch.ifu("audit", *JSON, "--severity", "error").json["findings"]
    hidden = branch.ifu("audit", *JSON, "--severity", "note").json
    assert (hidden["findings"], hidden["needs_person"]) == ([], True)


def test_a_filter_changes_nothing_about_a_conflict_that_it_lists(fork):
    fork.diverge(
        {"a.py": module("min(x, 1)", "max(x, 1)", "1"), "b.py": "y = min(x, 1)\n"},
        {"a.py": module("min(x, 2)", "max(x, 2)", "2"), "b.py": "y = min(x, 2)\n"},
        {"a.py": module("len(x, 1)", "max(x, 3)", "3"), "b.py": "y = len(x, 1)\n"},
    )
    whole = fork.ifu("report", *SIDES, *JSON).json
    assert {each["state"] for each in whole["conflicts"]} == {"open", "proposed"}
    for option in ("--state=open", "--state=proposed", "--path=b.py"):
        part = fork.ifu("report", *SIDES, *JSON, option).json
        assert 0 < len(part["conflicts"]) < len(whole["conflicts"])
        assert [each for each in part["conflicts"] if each not in whole["conflicts"]] == []
        assert [each for each in part["groups"] if each not in whole["groups"]] == []
        assert part["next"] == whole["next"]


def test_a_groups_id_is_shown_and_takes_no_number_of_two_meanings(fork):
    fork.diverge(
        {"a.py": module("f(x, 1)", "g(x, 1)", "1")},
        {"a.py": module("f(x, 2)", "g(x, 2)", "1")},
        {"a.py": module("h(x, 1)", "g(x, 3)", "1")},
    )
    report = fork.merge()
    (group,) = report["groups"]
    one, other = ([c["strategy"] for c in each["candidates"]] for each in report["conflicts"])
    number = next(n for n, pair in enumerate(zip(one, other, strict=False), 1) if len({*pair}) > 1)
    fork.git("checkout", "-q", BRANCH)
    assert fork.ifu("show", group["id"], *JSON).json["groups"] == [group]

    refused = fork.ifu("resolve", group["id"], "--take", number)

    assert refused.status == 2
    assert f"{group['conflicts'][0]} --take {number} --group" in refused.err
    fork.ifu("resolve", group["id"], "--take", "fork")
    assert left(fork) == []


def test_a_settled_conflict_is_shown_with_its_answer(branch):
    branch.ifu("resolve", branch.ids[2], "--text", "-", input="    return 5\n")
    assert branch.ifu("show", branch.ids[2], *JSON).json["result"] == "    return 5\n"
    assert "What the branch has\n      return 5" in branch.ifu("show", branch.ids[2]).out


def test_the_audits_next_commands_name_the_branch_that_it_looked_at(branch):
    branch.git("checkout", "-q", "dev")
    for named in ((BRANCH,), ("--branch", BRANCH)):
        (step,) = branch.ifu("audit", *named, *JSON).json["next"]
        assert step["command"] == f"ifu audit {BRANCH}"


@pytest.fixture
def finding(branch):
    branch.commit({"a.py": module("len(x)", "len(x)", "missing"), "docs/gone.txt": None})
    found = branch.ifu("audit", *JSON).json["findings"]
    return next(each for each in found if each["check"] == "undefined-name")


def test_a_waiver_keeps_the_comments_and_clears_the_finding(branch, finding):
    assert {"line": 11, "text": "    return missing"} in branch.ifu(
        "show", finding["id"], *JSON
    ).json["code"]
    for _ in range(2):
        assert branch.ifu("waive", finding["id"], "--reason", 'It is "set": #1').status == 0

    text = (branch.path / "ifu.yaml").read_text()
    assert text.startswith(CONFIG)
    assert text.count("reason") == 1
    assert [f["waiver"] for f in branch.ifu("audit", *JSON).json["waived"]] == ['It is "set": #1']
    assert branch.ifu("waive", branch.ids[0], "--reason", "No").status == 2


def test_without_a_checkout_the_waiver_is_committed(branch, finding, tmp_path):
    bare = Fork(tmp_path / "bare", branch.path, "--bare")
    bare.ifu("waive", finding["id"], "--reason", "Known", "--branch", BRANCH)
    assert bare.show("ifu.yaml").startswith(CONFIG.encode())
    assert bare.ifu("status", "--branch", BRANCH, *JSON).json["waived"][0]["id"] == finding["id"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "# kept",
        "\ufeff# kept\nversion: 1",
        "---\n  version: 1  # kept\n...\n",
        "{version: 1}  # kept\n",
        "{audit: null}  # kept\n",
        "audit:  # kept\nversion: 1\n",
        "audit: {}  # kept\n",
        "audit: {skip: [pins]}  # kept\n",
        "audit:\n    skip:\n    - pins\n\n# kept\nversion: 1\n",
        "audit:\n  waivers: ~  # kept\n  skip: []\n",
        "audit:\n  waivers: []  # kept\n",
        "audit:\n  waivers: [\n    {id: a, reason: é},  # kept\n  ]\n",
        "audit:\n  waivers:\n  - id: a\n    reason: |\n      A\n      B\n  # kept\n  skip: []\n",
        "audit:\n  waivers:\n    - {id: a, reason: b}  # kept",
    ],
)
def test_a_waiver_fits_any_layout(text, end):
    edited = with_waiver(
        "ifu.yaml", text.replace("\n", end).encode(), "1234e567", "Why:\nso"
    ).decode()
    assert yaml.safe_load(edited)["audit"]["waivers"][-1] == {
        "id": "1234e567",
        "reason": "Why:\nso",
    }
    assert edited.count("# kept") == text.count("# kept")
    assert edited.count(end) == edited.count("\n") or "\n" not in text


def test_a_waiver_is_not_added_to_a_shared_list():
    with pytest.raises(UsageError, match="left as it is"):
        with_waiver("ifu.yaml", b"rules: &some [x]\naudit: {waivers: *some}\n", "a", "b")


@pytest.mark.parametrize(
    "words",
    [
        "status --format json --bogus",
        "bogus --format=json",
        "show --format json",
        "show x --format json",
    ],
)
def test_errors_are_json_when_that_is_the_format(words, tmp_path):
    outcome = ifu(*words.split(), "--repo", tmp_path)
    assert outcome.status == 2
    assert set(json.loads(outcome.out)["error"]) == {"message", "hint"}


def test_show_and_the_filters_know_fixes(fork):
    config = "fixes: [{paths: '*', propose: [rename]}]"
    (fix,) = fork.diverge(*renamed_field()).merge(config=config)["fixes"]
    options = ("--branch", BRANCH)

    shown = fork.ifu("show", fix["id"], *options, *JSON, config=config).json

    assert (shown["type"], shown["patch"]) == ("fix", fix["patch"])
    text = fork.ifu("show", shown["clears"][0]["id"], *options, config=config).out
    assert "+  return link->laneRate" in text
    assert f"ifu fix {fix['id']} --branch" in text
    assert not fork.ifu("status", *options, *JSON, "--state", "open", config=config).json["fixes"]


def test_a_finding_is_waived_in_the_middle_of_a_merge_by_hand(fork):
    fork.diverge(*({"a.py": f"A = {number}\n"} for number in range(3)))
    fork.git("merge", "upstream", check=False)
    fork.write({"a.py": "A = missing\n"})
    finding = fork.ifu("audit", *JSON).json["findings"][0]

    fork.ifu("waive", finding["id"], "--reason", "It is injected")

    assert [each["id"] for each in fork.ifu("audit", *JSON).json["waived"]] == [finding["id"]]
