"""Edits of the fork's whose code upstream moved, wrapped or split."""

import pytest

from tests.support.audit import PY_GAP, audited, findings, guarded, merge_by_hand, places

OTHER = "".join(f"int unrelated_function_{n}() {{ return {n}; }}\n" for n in range(12))
BODY = "  check_shape(rows);\n  {}\n  store_tiles(rows, out);\n  release_tiles(out);\n"


def function(line="launch_tiles(rows, 32);"):
    return "void run(int rows) {\n" + BODY.format(line) + "}\n"


def warnings(found):
    serious = (f for f in found if f["check"] == "lost-edit" and f["severity"] != "note")
    return [(f["path"], f["message"]) for f in serious]


@pytest.mark.parametrize("resolution", [None, {"a.cu": OTHER}], ids=["open", "settled"])
def test_an_edit_is_missed_where_its_code_went(fork, resolution):
    own = {"a.cu": OTHER + function("launch_tiles(rows, WAVE);")}
    theirs = {"a.cu": OTHER, "b.cu": function()}
    found = audited(fork, {"a.cu": OTHER + function()}, own, theirs, resolution)
    message = "Upstream moved this code here from a.cu, and 1 edit of the fork's did not follow."
    assert warnings(found) == [("b.cu", f"{message} The fork wrote `WAVE` in it.")]


def test_code_that_upstream_only_copied_strands_nothing(fork):
    own = {"a.cu": function("launch_tiles(rows, 64);")}
    theirs = {"a.cu": function().replace("check_shape", "check_all"), "b.cu": function()}
    assert [p for p, _ in warnings(audited(fork, {"a.cu": function()}, own, theirs, theirs))] == [
        "a.cu"
    ]


@pytest.mark.parametrize(
    ("kept", "is_lost"), [("    rocm=True,\n", True), ("    rocm=True,\n    wave=64,\n", False)]
)
def test_one_word_of_an_edit_in_a_line_that_upstream_wrapped(fork, kept, is_lost):
    wrapped = "launch(\n    rows,\n    columns,\n    fast=1,\n{})\n"
    versions = [
        "launch(rows, columns)\n",
        "launch(rows, columns, rocm=True, wave=64)\n",
        wrapped.format(""),
        wrapped.format(kept),
    ]
    assert bool(warnings(audited(fork, *({"a.py": text} for text in versions)))) == is_lost


def test_an_unclosed_guard_is_one_error(fork):
    base = function() + OTHER
    own = function(guarded("launch_tiles(rows, 32);")) + OTHER
    theirs = base.replace("release_tiles(out);", "sync_tiles(out);")
    broken = own.replace("#endif\n", "").replace("release_tiles(out);", "sync_tiles(out);")
    merge_by_hand(fork, *({"a.cu": text} for text in (base, own, theirs, broken)))
    assert [check for check, level, *_ in places(findings(fork)) if level == "error"] == ["syntax"]


@pytest.mark.parametrize(
    ("path", "base", "own", "theirs", "result"),
    [
        pytest.param(
            "a.py", "a = 1\n", "a = 1\nb = 2\n", "a = 1\n", "a = 1\nc = 3\n", id="by hand"
        ),
        pytest.param("a.md", "One\n", "Build for ROCm\n", "Two\n", "Two\n", id="prose"),
        pytest.param(
            "a.cu",
            "int x = tile_count(rows, 32);\n",
            "int x = tile_count(rows, 64);\n",
            "using Plan = int;\n",
            "using Plan = int;\n",
            id="an edit of code that is gone",
        ),
    ],
)
def test_what_needs_nothing_restored_is_a_note(fork, path, base, own, theirs, result):
    found = audited(fork, {path: base}, {path: own}, {path: theirs, "x": "1"}, {path: result})
    assert [severity for severity, *_ in places(found, "lost-edit")] == ["note"]


@pytest.mark.parametrize(
    ("is_removed_everywhere", "severity"), [(True, "note"), (False, "warning")]
)
def test_a_feature_that_a_person_took_out_everywhere(fork, is_removed_everywhere, severity):
    text = "size = {}\n{}" + 2 * PY_GAP + "{}middle()\n{}"
    kept, use = "a_1 = 1\nb_1 = 2\nc_1 = 3\n", "share(ranks_per_gpu)\n"
    versions = [
        (1, "", "", ""),
        (1, "ranks_per_gpu = 8\n", use, kept),
        (2, "", "", ""),
        (2, "", "" if is_removed_everywhere else use, kept),
    ]
    found = audited(fork, *({"a.py": text.format(*each)} for each in versions))
    assert [level for level, *_ in places(found, "lost-edit")] == [severity]
