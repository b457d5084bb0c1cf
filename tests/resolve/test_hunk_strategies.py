import pytest

from tests.support.resolver import settle

NVIDIA = "# Copyright (c) 2022-{}, NVIDIA CORPORATION. All rights reserved.\n"
MARKER = "# This file was modified for portability to AMDGPU\n"
AMD = "# Copyright (c) 2024, Advanced Micro Devices, Inc. All rights reserved.\n"
BODY = "\nx = 1\n"


@pytest.mark.parametrize("rest", [NVIDIA.format(2023), NVIDIA.format(2025), ""])
def test_header_keeps_the_forks_lines_above_upstreams(rest):
    base, upstream = NVIDIA.format(2023) + BODY, NVIDIA.format(2024) + BODY
    result = settle("a.py", base, MARKER + AMD + rest + BODY, upstream)
    assert (result.states, result.text) == ([("applied", "header")], MARKER + AMD + upstream)


def test_header_knows_an_older_wording_with_blank_lines():
    own = f"  This file was modified to include AMDGPU support.\n\n {AMD[1:]}\n"
    base, upstream = (f" {NVIDIA.format(year)[1:]}" for year in (2023, 2024))
    result = settle("README.rst", *(f"..\n{side}" for side in (base, own + base, upstream)))
    assert (result.states, result.text) == ([("applied", "header")], f"..\n{own}{upstream}")


def test_header_declines_when_the_fork_changed_more():
    base = NVIDIA.format(2023) + "import a\n"
    result = settle(
        "a.py", base, AMD + base.replace(" a", " b"), NVIDIA.format(2024) + "import c\n"
    )
    assert "more than its copyright lines" in result.declined["header"]


def test_python_indentation_is_never_layout():
    base = "if a:\n    b()\nc(1)\n"
    result = settle(
        "a.py", base, "if a:\n    b()\n    c(1)\n", "if a:\n    b()\nc(2)\n", use=("layout",)
    )
    assert result.decision.state == "open"


def test_spaces_in_a_string_that_starts_above_the_hunk_are_not_layout():
    base = 'x = """\nfirst\na b\n"""\n'
    result = settle(
        "a.py", base, base.replace("a b", "a  b"), base.replace("a b", "a c"), use=("layout",)
    )
    assert result.decision.state == "open"


@pytest.mark.parametrize(
    ("path", "base", "fork", "upstream", "expected"),
    [
        (
            "a.py",
            "from m import a, b\n",
            "from m import a, b, f\n",
            "from m import a, u\n",
            "from m import a, f, u\n",
        ),
        (
            "a.py",
            "from m import (\n    a,\n)\n",
            "from m import (\n    a,\n    f,\n)\n",
            "from m import (\n    a,\n    c,\n)\n",
            "from m import (\n    a,\n    c,\n    f,\n)\n",
        ),
        (
            "a.py",
            "",
            "import os\nimport re\n",
            "import io\nimport os\n",
            "import io\nimport os\nimport re\n",
        ),
        (
            "a.cu",
            "#include <a>\n",
            "#include <a>\n#include <f>\n",
            "#include <b>\n",
            "#include <b>\n#include <f>\n",
        ),
        (
            "CMakeLists.txt",
            "add_library(x\n  a.cu\n)\n",
            "add_library(x\n  a.cu\n  f.hip\n)\n",
            "add_library(x\n  a.cu\n  u.cu\n)\n",
            "add_library(x\n  a.cu\n  f.hip\n  u.cu\n)\n",
        ),
        ("requirements.txt", "a==1\nb==1\n", "a==2\nb==1\n", "a==1\nb==3\nc\n", "a==2\nb==3\nc\n"),
        (".gitignore", "a\r\n", "a\r\nf\r\nu\r\n", "a\r\nu\r\nv", "a\r\nf\r\nu\r\nv"),
        (".gitignore", "a\r\n", "a\r\nf", "a\r\nu\r\n", "a\r\nf\r\nu\r\n"),
        (
            ".gitmodules",
            '[submodule "a"]\n\tpath = a\n',
            '[submodule "a"]\n\tpath = a\n[submodule "f"]\n\tpath = f\n',
            '[submodule "a"]\n\tpath = a\n[submodule "u"]\n\tpath = u\n',
            "".join(f'[submodule "{name}"]\n\tpath = {name}\n' for name in "afu"),
        ),
    ],
)
def test_union(path, base, fork, upstream, expected):
    result = settle(path, base, fork, upstream)
    assert (result.states, result.text) == ([("applied", "union")], expected)


def test_a_pin_changed_on_both_sides_is_a_conflict():
    result = settle(
        "requirements.txt", "Flash_Attn>=1,<3\n", "Flash_Attn>=2,<3\n", "Flash_Attn>=1,<4\n"
    )
    assert result.decision.state != "applied"
    assert result.declined["union"] == "Both sides changed the entry for `flash-attn`."


@pytest.mark.parametrize(
    ("path", "template"),
    [("a.py", "f(\n    a,\n{})\n"), ("a.h", "enum E {{\n  a,\n{}}};\n")],
)
def test_arguments_and_enum_members_are_no_union(path, template):
    result = settle(path, *(template.format(extra) for extra in ("", "  f,\n", "  u,\n")))
    assert result.decision.state == "proposed"
    assert "union" not in {candidate.strategy for candidate in result.decision.candidates}


def test_union_does_not_drop_an_import_that_is_still_used():
    use = "\n\n\nrun()\n"
    result = settle(
        "a.py", "import os" + use, "import os\nimport re" + use + "os.x\n", "import io" + use
    )
    assert result.decision.state != "applied"


@pytest.mark.parametrize(
    ("base", "fork", "upstream", "doubt"),
    [
        ("n = size(a)\nuse(a)\n", "n = size(a)\nuse(a, n)\n", "m = size(a)\nuse(a)\n", "`n`"),
        ("a(1)\nb(1)\n", "a(1)\nb(2)\n", "a(1, cudnn_handle)\nb(1)\n", "cudnn_handle"),
        ("a(1)\nb(1)\n", "a(1)\nb(1, fp8_scale)\n", "a(1, fp8_scale)\nb(1)\n", "twice"),
        ("a(1, 2, 3)\nb(1)\n", "a(1, 2, 3)\nc(1)\nb(1)\n", "b(1)\n", "rewrote"),
    ],
)
def test_adjacent_is_gated(base, fork, upstream, doubt):
    result = settle("a.py", base, fork, upstream, use=("adjacent",))
    assert result.states == [("proposed", "adjacent")]
    assert doubt in result.decision.reason


def test_adopt_upstream_uses_one_order_at_the_definition_and_the_call():
    text = "def f(a{0}):\n    pass\n\n\ndef g():\n    f(1{1})\n"
    sides = [text.format(*pair) for pair in [("", ""), (", amd", ", 2"), (", new", ", 3")]]
    result = settle("a.py", *sides)
    assert result.states == [("proposed", "adopt-upstream")] * 2
    assert result.accepted.text == text.format(", amd, new", ", 2, 3")


def test_adopt_upstream_carries_a_new_name_into_the_forks_line():
    base = "def f(old_scale):\n    a = run(x, old_scale)\n    return a\n"
    fork = base.replace("    return", "    log(old_scale)\n    return")
    result = settle("a.py", base, fork, base.replace("old_", "new_"))
    assert result.decision.state == "proposed"
    assert result.accepted.text == fork.replace("old_", "new_")


GUARDED = ("a();\n", "#ifdef USE_ROCM\nhip();\n#else\na();\n#endif\n", "b(1, 2);\n")


def test_take_upstream_spares_a_guarded_branch_unless_the_rule_says_so():
    spared = settle("a.cu", *GUARDED, use=("take-upstream",))
    assert "applied" not in dict(spared.accepted.states)
    assert "drop_guards" in spared.declined["take-upstream"]
    taken = settle("a.cu", *GUARDED, use=("take-upstream",), drop_guards=True)
    assert taken.text == "b(1, 2);\n"
    assert b"hip();\n" in taken.decision.candidates[0].dropped[0].lines


def test_a_strategy_that_discards_lines_lists_them():
    (dropped,) = (
        settle("a.txt", "a\n", "f\n", "u\n", use=("take-fork",)).decision.candidates[0].dropped
    )
    assert (dropped.side, dropped.lines) == ("upstream", (b"u\n",))


def test_manual_is_never_accepted_and_ends_its_list():
    result = settle("a.txt", "a\n", "f\n", "u\n", use=("manual", "take-fork"))
    assert result.accepted.states == [("open", "manual")]
    assert sorted(result.candidates) == ["f\n", "u\n"]


def test_a_clash_of_meaning_is_open_but_has_a_best_guess():
    result = settle("a.py", "x = 1\n", "x = 2\n", "x = 3\n")
    assert result.decision.state == "open"
    assert "--accept-proposals" in result.accepted.decision.reason


def test_a_rule_that_proposes_one_side_puts_it_first():
    result = settle("a.py", "x = 1\n", "x = 2\n", "x = 3\n", propose=("take-fork",))
    assert (result.states, result.accepted.text) == ([("proposed", "take-fork")], "x = 2\n")


def test_a_candidate_that_drops_a_definition_in_use_comes_last():
    base, use = "def old():\n    pass\n", "\n\nx = 1\n"
    fork = base + "def rocm_path():\n    pass\n" + use + "rocm_path()\n"
    last = settle("a.py", base + use, fork, "import new_thing\n" + use).decision.candidates[-1]
    assert last.strategy == "take-upstream"
    assert "`rocm_path`, which is still used" in last.reason


def test_an_assignment_to_copyright_is_no_header():
    holders = ("2023, NVIDIA", "2023, Advanced Micro Devices, Inc.", "2024, NVIDIA")
    result = settle("conf.py", *(f'copyright = "{each}"\n' for each in holders), use=("header",))
    assert result.decision.state == "open"


def test_header_lines_go_below_a_new_shebang():
    base, shebang = NVIDIA.format(2023), "#!/usr/bin/env python\n"
    result = settle("a.py", base, AMD + base, shebang + NVIDIA.format(2024))
    assert result.text == shebang + AMD + NVIDIA.format(2024)


def test_header_declines_a_new_style_of_comment():
    base = "/*\n * Copyright NVIDIA\n */\n"
    fork = base.replace(" * C", AMD.replace("#", " *") + " * C")
    assert "applied" not in dict(settle("a.cu", base, fork, "// Copyright NVIDIA\n").states)


@pytest.mark.parametrize(
    ("path", "upstream"),
    [("a.cu", "#ifndef USE_ROCM\nsync();\n#endif\n"), ("a.py", "if cuda:\n    sync();\n")],
)
def test_the_same_line_under_a_condition_is_not_the_same_change(path, upstream):
    assert (
        settle(path, "a();\n", "a();\nsync();\n", "a();\n" + upstream).decision.state != "applied"
    )


def test_union_moves_the_bracket_to_the_last_source():
    text = "set(SOURCES\n  a.cu{})\n".format
    result = settle("CMakeLists.txt", text(""), text("\n  f.hip"), text("\n  u.cu"))
    assert (result.states, result.text) == ([("applied", "union")], text("\n  f.hip\n  u.cu"))


@pytest.mark.parametrize(
    ("base", "fork", "upstream"),
    [
        ("if (x) {\n  a(1, 2);\n}\n", "if (x) {\n  a(1, 2);\n  b();\n}\n", "if (x)\n  a(1, 2);\n"),
        ('f("a", "b",\n);\n', 'f("a", "b",\n"r"\n);\n', 'f("a", "b"\n);\n'),
        ("f(a, b, c);\n", "f(a, stream, b, c);\n", "f(a, b, c, stream);\n"),
        (
            "int n = size(a, b);\nrun(n);\n}\nint n;\n",
            "int n = size(a, b);\n#ifdef USE_ROCM\npad(n);\n#endif\nrun(n);\n}\nint n;\n",
            "int m = size(a, b);\nrun(m);\n}\nint n;\n",
        ),
        (
            "set_stream(h);\nmid();\nend();\n",
            "#ifndef USE_ROCM\nset_stream(h);\n#endif\nmid();\nend();\n",
            "other(h);\nmid();\nend();\nset_stream(h);\n",
        ),
    ],
)
def test_edits_that_fit_only_as_text_are_not_applied(base, fork, upstream):
    assert "applied" not in dict(settle("a.cu", base, fork, upstream).states)


@pytest.mark.parametrize(
    ("path", "base", "fork", "upstream"),
    [
        ("a.cu", "// warp is 32\n", "// warp is 64\n", "// warp is 16\n"),
        ("requirements.txt", "-r common.txt\n", "-r rocm.txt\n", "-r base.txt\n"),
        ("a.cmake", "set(S\n  nv.cu\n)\n", "set(S\n)\n", "set(S\n  dir/nv.cu\n)\n"),
        ("a.py", "import nv\n", "import amd as nv\n", "from n import nv\n"),
        ("a.py", 'f("CUDA", 11, 0)\n', 'f("ROCm", 6, 0)\n', 'f("CUDA", 11, 8)\n'),
        ("a.cu", "f(a > 1);\n", "f(!amd && a > 1);\n", "f(a > 1 || b);\n"),
        ("a.yaml", "a:\n  b: 1\n", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nd:\n  c: 2\n"),
        (
            "a.py",
            "def f():\n    a()\n",
            "def f():\n    a()\n    sync()\n",
            "def f():\n    a()\n\ndef g():\n    sync()\n",
        ),
        (
            "a.cu",
            "/*\n * Copyright NVIDIA\n */\nint a;\n",
            f"/*\n *{MARKER[1:]} * Copyright NVIDIA\n */\nint a;\n",
            "// SPDX-License-Identifier: MIT\nint a;\n",
        ),
    ],
)
def test_two_answers_to_one_question_are_not_combined(path, base, fork, upstream):
    assert "applied" not in dict(settle(path, base, fork, upstream).states)


def test_header_lines_go_below_a_new_coding_line():
    base, coding = NVIDIA.format(2023), "# -*- coding: latin-1 -*-\n"
    assert settle("a.py", base, MARKER + AMD + base, coding).text == coding + MARKER + AMD


def test_one_clash_does_not_hold_back_the_other_hunk():
    text = "from m import a{}\n\nkeep = 1\n\nx = {}\n".format
    result = settle("a.py", text("", 1), text(", f", 2), text(", u", 3))
    assert [state for state, _ in result.states] == ["applied", "open"]


@pytest.mark.parametrize(
    ("path", "base", "fork", "upstream"),
    [
        ("a.md", "one\nthree\n", "one  \nthree\n", "one\nfour\n"),
        ("a.yaml", "s: |\n  a\n  b\n", "s: |\n  a\n\n  b\n", "s: |\n  a\n  c\n"),
    ],
)
def test_spacing_that_has_a_meaning_is_not_layout(path, base, fork, upstream):
    assert settle(path, base, fork, upstream, use=("layout",)).decision.state == "open"


def test_converted_line_ends_survive_an_edit_by_the_other_side():
    assert settle("a.cu", "a;\nb;\n", "a;\r\nb;\r\n", "a;\nc;\n").text == "a;\r\nc;\r\n"


def test_a_cpp_default_is_not_put_before_a_plain_parameter_unseen():
    sides = (f"void t(int c{extra});\n" for extra in ("", ", bool r = false", ", int w"))
    assert settle("a.cu", *sides, use=("adopt-upstream",)).decision.state == "proposed"


@pytest.mark.parametrize(
    ("own", "is_applied"),
    [
        ("run('a', 2)  # for wide waves\n", True),
        ("run('b', 2)  # for wide waves\n", False),
        ("run('a', 2)  # noqa: E501\n", False),
        ("run('a', 2)  # Copyright AMD\n", False),
        ("run('a')  # for wide waves\n", False),
    ],
)
def test_same_code_with_other_comments_is_the_same_change(own, is_applied):
    theirs = "run('a', 2)  # two passes\n"
    result = settle("a.py", "run('a')  # one pass\n", own, theirs)
    assert (result.states == [("applied", "same-change")]) == is_applied
    assert not is_applied or result.text == theirs
