"""What `ifu audit` looks at, its waivers and its formats."""

import json

import jsonschema
import pytest

from tests.support.audit import GAP, audited, findings, merge_by_hand, places
from tests.support.fork import BRANCH, SIDES, Fork
from tests.support.smoke import SERVICES

CUDNN = "cudnnHandle_t handle;\n"
SIDE_FILES = ({"k.cu": GAP}, {"rocm.txt": "port\n"}, {"k.cu": GAP + CUDNN})
FOUND = [("cuda-only", "error", "k.cu", 6)]


@pytest.fixture
def broken(fork):
    return merge_by_hand(fork, *SIDE_FILES)


def test_fixes_count_up_to_the_revision(broken):
    merge = broken.git("rev-parse", "HEAD")
    broken.commit({"k.cu": f"{GAP}#ifndef USE_ROCM\n{CUDNN}#endif\n"})
    assert broken.ifu("audit", merge).status == 1
    assert broken.ifu("audit", "HEAD").status == 0


def test_a_branch_on_the_forks_remote(broken, tmp_path):
    broken.git("branch", "ifu")
    assert places(findings(Fork(tmp_path / "clone", broken.path), "--branch", "ifu")) == FOUND


def test_the_work_tree_is_read_and_left_alone(broken):
    broken.write({"k.cu": "\n" + GAP + CUDNN, "new.cu": CUDNN})
    before = broken.git("status", "--porcelain")
    assert [place[2:] for place in places(findings(broken))] == [("k.cu", 7), ("new.cu", 1)]
    assert broken.git("status", "--porcelain") == before


def test_a_merge_that_is_not_committed_yet(fork):
    fork.diverge(*SIDE_FILES).git("merge", "--no-commit", "upstream")
    assert places(findings(fork)) == FOUND


def test_two_sides_that_nobody_has_merged(fork, tmp_path):
    fork.diverge(*SIDE_FILES)
    assert places(findings(fork, *SIDES)) == FOUND
    assert places(findings(Fork(tmp_path / "bare", fork.path, "--bare"), *SIDES)) == FOUND


def test_a_fork_branch_that_already_holds_the_merge(broken):
    assert places(findings(broken, *SIDES)) == FOUND


def test_a_merge_with_its_parents_the_other_way_round(fork):
    fork.diverge(*SIDE_FILES).git("checkout", "-qb", "ifu", "upstream")
    fork.git("merge", "dev")
    assert places(findings(fork, "ifu", *SIDES)) == FOUND


def test_no_merge_and_no_such_revision(fork):
    fork.diverge(*SIDE_FILES)
    for args, words in (((), "no upstream merge"), (("nope",), "not a commit")):
        outcome = fork.ifu("audit", *args)
        assert outcome.status == 2 and words in outcome.err


def test_open_conflicts_are_no_findings_of_merge_but_fail_the_gate(fork):
    text = "import os\n\ndef f():\n    return os.{}\n"
    fork.diverge(*({"a.py": text.format(name)} for name in ("sep", "name", "curdir")))
    assert fork.merge()["findings"] == []
    assert places(findings(fork, BRANCH)) == [("markers", "error", "a.py", 6)]


def test_an_open_conflict_without_markers_fails_the_gate_until_it_is_settled(fork):
    fork.diverge({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"}, {"a.py": None})
    [conflict] = fork.merge()["conflicts"]
    assert places(findings(fork, BRANCH)) == [("markers", "error", "a.py", 0)]
    fork.ifu("resolve", conflict["id"], "--take", "fork", "--branch", BRANCH)
    assert places(findings(fork, BRANCH)) == []


def test_the_stage_can_be_turned_off_but_not_the_command(fork):
    fork.diverge(*SIDE_FILES)
    config = "audit: {enabled: false}"
    assert fork.merge(config=config)["findings"] == []
    assert places(findings(fork, BRANCH, config=config)) == FOUND
    assert findings(fork, BRANCH, config="audit: {skip: cuda-only}") == []


def test_a_waiver_by_id_survives_a_line_shift(broken):
    config = f"audit: {{waivers: [{{id: '{findings(broken)[0]['id']}', reason: Ported later}}]}}"
    broken.commit({"k.cu": "int first;\n" + GAP + CUDNN})
    assert findings(broken, config=config) == []
    broken.commit({"k.cu": "int first;\n" + GAP + CUDNN + "cudnnStatus_t status;\n"})
    assert [f["check"] for f in findings(broken, config=config)] == ["cuda-only", "waiver"]


def waiver_of(identity):
    return f"audit: {{waivers: [{{id: '{identity}', reason: Ported later}}]}}"


@pytest.mark.parametrize("uses", [1, 3, 60])
def test_a_waiver_by_id_covers_no_later_use(broken, uses):
    seen = "".join(f"cudnnHandle_t h{at};\n" for at in range(uses))
    broken.commit({"k.cu": GAP + seen})
    config = waiver_of(findings(broken)[0]["id"])
    assert findings(broken, config=config) == []
    for later in (seen + CUDNN, seen + "cudnnHandle_t h0;\n", seen.replace(f"h{uses - 1};", "x;")):
        broken.commit({"k.cu": GAP + later})
        assert findings(broken, config=config)[0]["check"] == "cuda-only"


def test_a_waiver_outlasts_the_fix_of_one_use(broken):
    broken.commit({"k.cu": GAP + CUDNN + "cudnnHandle_t other;\n"})
    config = waiver_of(findings(broken)[0]["id"])
    broken.commit({"k.cu": f"{GAP}  {CUDNN}"})
    assert findings(broken, config=config) == []


def test_a_waiver_from_the_first_release_still_holds(broken):
    assert findings(broken, config=waiver_of("1118297d")) == []


def test_a_stale_waiver_is_reported_where_it_stands(broken):
    config = """\
audit:
  waivers:
    - {check: cuda-only, paths: "*.cu", contains: cudnnHandle_t, reason: Ported later}
    - {check: hazard, paths: "*.cu", reason: Long gone}
"""
    [stale] = findings(broken, config=config)
    assert (stale["check"], stale["line"], stale["evidence"]) == (
        "waiver",
        4,
        ["reason: Long gone"],
    )


@pytest.mark.parametrize(
    "waiver", ["{id: abc}", "{id: abc, reason: ' '}", "{check: hazard, reason: All}"]
)
def test_a_waiver_needs_a_reason_and_a_target(broken, waiver):
    assert broken.ifu("audit", config=f"audit: {{waivers: [{waiver}]}}").status == 2


def test_sarif(fork):
    merge_by_hand(fork, {"a": ""}, {"b": ""}, {"my dir/k.cu": CUDNN, "t.cu": "float m = 448.0f;\n"})
    config = "audit: {waivers: [{check: hazard, contains: fp8-max, reason: Unused}]}"
    outcome = fork.ifu("audit", "--format", "sarif", config=config)
    (error,) = json.loads(outcome.out)["runs"][0]["results"]
    assert (outcome.status, error["ruleId"], error["level"]) == (1, "cuda-only", "error")
    assert error["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20dir/k.cu"},
        "region": {"startLine": 1},
    }


def test_annotations_keep_paths_and_code_as_text(fork):
    merge_by_hand(
        fork, {"a": ""}, {"b": ""}, {"a,b\n::error::.cu": "cudnnHandle_t h; // 5%\x1b[0m\n"}
    )
    annotation, totals = fork.ifu("audit", "--format", "github").out.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%0A%3A%3Aerror%3A%3A.cu,line=1,title=ifu cuda-only"
    )
    assert "5%25\\x1b" in annotation
    assert totals == "ifu audit: 1 error, 0 warnings, 0 notes, 0 waived."


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"note", b"caf\xe9"),
        lambda data: data.rstrip(b"\n"),
    ],
)
def test_files_as_people_save_them(fork, save):
    versions = (
        {"api.h": b"void f(int a); // note\n", "lib.py": b"def g(a):  # note\n    pass\n"},
        {"r.cpp": b"void f(int a) {} // note\n", "r.py": b"from lib import g  # note\ng(1)\n"},
        {
            "api.h": b"void f(int a, int b); // note\n#include <cudnn.h>\n",
            "lib.py": b"def g():  # note\n    pass\n",
        },
    )
    found = audited(
        fork, *({path: save(data) for path, data in files.items()} for files in versions)
    )
    assert places(found) == [
        ("cuda-only", "error", "api.h", 2),
        ("api-drift", "error", "r.cpp", 1),
        ("api-drift", "error", "r.py", 2),
    ]


def test_a_file_past_the_limit_needs_a_person(fork):
    merge_by_hand(
        fork, {"a": ""}, {"b": ""}, {"huge.cu": CUDNN * 400_000, "logo.h": b"\0" + CUDNN.encode()}
    )
    report = fork.ifu("audit", "--format", "json").json
    assert (report["needs_person"], report["unchecked"]) == (True, ["huge.cu"])
    assert places(report["findings"]) == [("unread", "error", "huge.cu", 0)]
    config = waiver_of(report["findings"][0]["id"])
    assert findings(fork, config=config) == []
    fork.commit({"huge.cu": CUDNN * 400_001})
    assert findings(fork, config=config)[0]["check"] == "unread"


def test_large_data_needs_a_person_only_if_both_sides_changed_it(fork):
    rows = "a long row of a large table of numbers\n" * 250_000
    both = [{"both.csv": text} for text in (rows, f"fork\n{rows}", f"{rows}upstream\n")]
    merge_by_hand(fork, both[0], both[1], both[2] | {"new.csv": rows})
    assert places(findings(fork)) == [("unread", "error", "both.csv", 0)]


def test_a_blobless_clone_fetches_what_the_audit_reads(broken, tmp_path):
    broken.git("config", "uploadpack.allowFilter", "true")
    clone = Fork(tmp_path / "clone", f"file://{broken.path}", "--filter=blob:none", "--bare")
    assert places(findings(clone, "dev")) == FOUND


def test_content_that_the_clone_lacks_is_listed_as_unchecked(broken):
    oid = broken.git("rev-parse", "HEAD:k.cu")
    (broken.path / ".git/objects" / oid[:2] / oid[2:]).unlink()
    done = broken.ifu("audit", "HEAD", "--format", "json")
    assert (done.status, done.json["unchecked"]) == (1, ["k.cu"])


@pytest.mark.service
def test_sarif_follows_its_schema(broken):
    schema = json.loads((SERVICES / "sarif/sarif-2.1.0-rtm.5.json").read_bytes())
    log = json.loads(broken.ifu("audit", "--format", "sarif").out)
    assert log["runs"][0]["results"]
    jsonschema.validate(log, schema)


def test_the_id_of_a_finding_with_thousands_of_lines(fork):
    own = "".join(f"int own{number};\n" for number in range(1100))
    files = ({"a.h": text} for text in ("int a;\n", "int a;\n" + own, "int b;\n", "int b;\n"))
    found = findings(merge_by_hand(fork, *files), "HEAD")
    assert [(each["id"], each["evidence"][-1]) for each in found] == [
        ("bd681e13-057abcc6", "and 1060 more")
    ]
