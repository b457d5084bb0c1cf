"""Edits that the merge dropped, and twins that it left behind."""

import pytest

from tests.support.audit import GAP, audited, findings, guarded, merge_by_hand, places

SHUFFLE = "  value = __shfl_sync(mask, value, lane);"
TWIN = "  value = __shfl(value, lane, width);"
PLAIN = f"void reduce() {{\n{SHUFFLE}\n}}\n"
PORTED = f"void reduce() {{\n{guarded(SHUFFLE, TWIN)}}}\n"
OTHER = "".join(f"int unrelated_function_{n}() {{ return {n}; }}\n" for n in range(12))


def lost(found):
    return [(f["severity"], f["path"], f["message"]) for f in found if f["check"] == "lost-edit"]


def test_a_resolution_drops_the_forks_line(fork):
    theirs = {"a.py": "size = 3\n"}
    found = audited(
        fork, {"a.py": "size = 1\n"}, {"a.py": "size = 1\nuse_hipblaslt = True\n"}, theirs, theirs
    )
    assert lost(found) == [("warning", "a.py", "1 line that the fork added was dropped.")]
    assert found[0]["evidence"] == ["2: use_hipblaslt = True"]


def test_a_resolution_drops_upstreams_line(fork):
    own = {"a.py": "size = 2\n"}
    found = audited(
        fork, {"a.py": "size = 1\n"}, own, {"a.py": "size = 1\ncheck_bounds = True\n"}, own
    )
    assert lost(found) == [("warning", "a.py", "1 line that upstream added was dropped.")]


def test_a_resolution_undoes_upstreams_deletion(fork):
    base = "size = 1\nlegacy_mode = True\n"
    own = {"a.py": base.replace("1", "2")}
    found = audited(fork, {"a.py": base}, own, {"a.py": "size = 1\n"}, own)
    assert lost(found) == [("warning", "a.py", "1 line that upstream removed is still here.")]


@pytest.mark.parametrize(
    ("remover", "message"),
    [
        ("fork", "1 line that the fork removed is back."),
        ("upstream", "1 line that upstream removed is still here."),
    ],
)
def test_git_merges_a_deletion_cleanly_with_a_move(fork, remover, message):
    call = "static int seed = warm_up();\n"
    removed, moved = {"a.cpp": OTHER}, {"a.cpp": OTHER + call}
    sides = (removed, moved) if remover == "fork" else (moved, removed)
    assert lost(audited(fork, {"a.cpp": call + OTHER}, *sides)) == [("warning", "a.cpp", message)]


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        pytest.param('{}#include "api.h"\n', "{}#include <api.h>\n", id="spelt anew"),
        pytest.param("{}", "{}#ifndef USE_ROCM\n#include <api.h>\n#endif\n", id="kept to CUDA"),
    ],
)
def test_a_removed_line_that_is_not_really_back(fork, own, theirs):
    base, own, theirs = ({"a.cpp": t.format(OTHER)} for t in ("#include <api.h>\n{}", own, theirs))
    found = lost(audited(fork, base, own, theirs, theirs))
    assert [message for *_, message in found if "removed" in message] == []


@pytest.mark.parametrize(
    ("base", "own", "theirs"),
    [("size = 64", "size = 6", "size = 65"), ("run(a, b)", "run(a)", "run(a, b, c)")],
)
def test_a_line_that_is_part_of_another_is_not_kept_by_it(fork, base, own, theirs):
    found = audited(fork, *({"a.txt": f"{line}\n"} for line in (base, own, theirs, theirs)))
    assert lost(found) == [("warning", "a.txt", "1 line that the fork added was dropped.")]


def test_one_of_several_identical_lines_is_dropped(fork):
    tests = "{}def test_a():\n    pass\n\n\n{}def test_b():\n    return {}\n"
    skip = "@skip_slow\n"
    versions = [
        tests.format(*each) for each in (("", "", 1), (skip, skip, 1), ("", "", 2), (skip, "", 2))
    ]
    found = audited(fork, *({"t.py": text} for text in versions))
    assert [f["evidence"] for f in found if f["check"] == "lost-edit"] == [["6: @skip_slow"]]


def test_a_guard_lost_in_place(fork):
    theirs = {"k.cu": PLAIN.replace("reduce", "reduce_all")}
    found = audited(fork, {"k.cu": PLAIN}, {"k.cu": PORTED}, theirs, theirs)
    assert ("error", "k.cu", 2) in places(found, "lost-edit")


@pytest.mark.parametrize("rest", [None, OTHER])
def test_a_guard_lost_when_upstream_splits_the_file(fork, rest):
    upstream = {"all.cu": rest, "parts/reduce.cu": PLAIN, "parts/other.cu": OTHER[:200] + "\n"}
    found = audited(
        fork, {"all.cu": OTHER + PLAIN}, {"all.cu": OTHER + PORTED}, upstream, {"all.cu": rest}
    )
    assert ("error", "parts/reduce.cu", 2) in places(found, "lost-edit")
    dropped = "2 lines that the fork added were dropped, with 1 of its guards."
    assert ("note", "all.cu", dropped) in lost(found)


def test_an_edit_that_followed_the_code_is_not_lost(fork):
    upstream = {"all.cu": OTHER, "reduce.cu": PLAIN}
    resolution = {"all.cu": OTHER, "reduce.cu": PORTED}
    found = audited(
        fork, {"all.cu": OTHER + PLAIN}, {"all.cu": OTHER + PORTED}, upstream, resolution
    )
    assert places(found) == []


def test_an_edit_that_git_carried_through_a_rename(fork):
    upstream = {"old.cu": None, "new.cu": OTHER + PLAIN}
    assert audited(fork, {"old.cu": OTHER + PLAIN}, {"old.cu": OTHER + PORTED}, upstream) == []


def test_upstreams_edit_that_git_carried_through_the_forks_rename(fork):
    own = {"old.cu": None, "new.cu": OTHER}
    assert (
        audited(fork, {"old.cu": OTHER}, own, {"old.cu": OTHER + "int one_more_function();\n"})
        == []
    )


def test_reformatted_and_blended_lines_are_not_lost(fork):
    versions = [
        "run(a)\n",
        "run(a, rocm='x')\n",
        "run(a, fast=True)\n",
        'run(\n    a,\n    fast=True,\n    rocm="x",\n)\n',
    ]
    assert [
        each for each in lost(audited(fork, *({"a.py": v} for v in versions))) if each[0] != "note"
    ] == []


def test_what_a_rule_discards_is_never_an_error(fork):
    fork.diverge({"k.cu": PLAIN}, {"k.cu": PORTED}, {"k.cu": PLAIN.replace("lane)", "lane + 1)")})
    config = "rules: [{paths: '*.cu', use: take-upstream, drop_guards: true}]"
    found = fork.merge("--no-headers", config=config)["findings"]
    assert {severity for severity, *_ in lost(found)} == {"note"}


def test_withheld_paths_are_not_lost(fork):
    path = ".github/workflows/ci.yml"
    assert audited(fork, {path: "a: 1\n"}, {"x": ""}, {path: "a: 2\n"}, {path: "a: 1\n"}) == []


ARM = "  check(a);\n  scale(a);\n  {}\n  finish(a);\n  release(a);"


def twins(cuda, hip="launch(a);"):
    arms = guarded(ARM.format(cuda), ARM.format(hip).replace("finish", "done"))
    return {"k.cu": f"void f() {{\n{arms}}}\n"}


def upstream_arm(text):
    return {"k.cu": f"void f() {{\n{ARM.format(text)}\n}}\n"}


def test_upstream_changes_a_cuda_arm(fork):
    merge_by_hand(
        fork,
        upstream_arm("launch(a);"),
        twins("launch(a);"),
        upstream_arm("launch(a, b);"),
        twins("launch(a, b);"),
    )
    found = findings(fork)
    assert places(found) == [("twin-arm", "warning", "k.cu", 9)]
    assert found[0]["evidence"] == ["5: launch(a, b);"]
    fork.write(twins("launch(a, b);", "launch(a, b);"))
    assert places(findings(fork)) == []


def test_a_comment_or_layout_is_no_change_of_an_arm(fork):
    new = "launch( a );  // now"
    assert (
        places(
            audited(
                fork, upstream_arm("launch(a);"), twins("launch(a);"), upstream_arm(new), twins(new)
            )
        )
        == []
    )


def test_a_twin_file(fork):
    text = "int scale(int a) {\n  return a * scale_factor;\n}\n" + GAP
    found = audited(
        fork,
        {"attn/api.cpp": text},
        {"attn_rocm/api.cpp": text + "int b;\n"},
        {"attn/api.cpp": text.replace("a * ", "a / ")},
    )
    assert places(found) == [("twin-arm", "warning", "attn_rocm/api.cpp", 0)]


def test_tests_that_the_merge_turns_off(fork):
    test = "import pytest, torch\n{}def test_fp8():\n    assert True\n"
    skip = "@pytest.mark.skipif(torch.version.hip, reason='later')\n"
    found = audited(
        fork, {"a": ""}, {"b": ""}, {"test_a.py": test.format("")}, {"test_a.py": test.format(skip)}
    )
    assert [(f["check"], f["message"], f["evidence"]) for f in found] == [
        ("disabled", "1 test is newly off on ROCm.", ["test_fp8"])
    ]
