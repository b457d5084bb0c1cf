"""Lists that look alike to a diff, though their order or their entries do not allow a union."""

import pytest

from tests.support.resolver import settle

INCLUDES = "#include <a.h>\n{}\nint x;\n"


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("path", "frame", "one", "other"),
    [
        ("a.cmake", "target_link_libraries(x\n{})\n", "  libf.a\n", "  libu.a\n"),
        ("a.cmake", "include_directories(\n{})\n", "  cuda-12.1\n", "  rocm-6.2\n"),
        ("a.cmake", "set(FLAGS\n{})\n", "  -ffp.on\n", "  -ffp.off\n"),
        ("a.cmake", "set(GEN_ARGS\n{})\n", "  in.h\n", "  out.h\n"),
        ("a.cmake", "set(RUN python\n{})\n", "  f.py\n", "  u.py\n"),
        ("a.cmake", "kernel(SOURCES a.cu MAIN\n{})\n", "  f.cu\n", "  u.cu\n"),
        ("a.cmake", "add_library(x\n{})\n", "  hip/norm.hip\n", "  norm.cu\n"),
        ("requirements.txt", "{}torch\n", "--index-url https://f\n", "-i https://u\n"),
        ("requirements.txt", "{}torch\n", "--no-binary :all:\n", "--only-binary :all:\n"),
        ("requirements.txt", "a\n{}", "My_Lib[rocm]==1\n", "my.lib==2; os_name=='nt'\n"),
        ("requirements.txt", "a\n{}", "git+https://x/triton.git@rocm\n", "triton==3\n"),
        ("requirements.txt", "a==1 \\\n{}", "  --hash=f\n", "b\n"),
        ("a.py", "{}", "import ops.rocm\n", "from cuda import ops\n"),
        ("a.py", "{}", "from rocm import *\n", "from cuda import norm\n"),
        ("a.py", "{}", "import patch_hip  # noqa: F401\n", "import torch\n"),
        ("a.py", "{}", "import hip  # must come before torch\n", "import torch\n"),
        ("a.py", "{}import os\n", "# Copyright AMD\nimport f\n", "#!/bin/python\nimport u\n"),
        ("a.cu", INCLUDES, '#include "ops.inc"\n', "#include <u.h>\n"),
        ("a.cu", INCLUDES, "#include <f.h>  // keep last\n", "#include <u.h>\n"),
        (
            "a.cu",
            "#define STB_IMPLEMENTATION\n{}#include <a.h>\n",
            "#include <f>\n",
            "#include <u>\n",
        ),
        ("a.cu", "#include <a.h>\n{}#undef min\n", "#include <f>\n", "#include <u>\n"),
        ("a.cu", "{}#include <z.h>\n", "#include <Python.h>\n", "#include <Api.h>\n"),
        (".gitignore", "a\n{}", "!keep.bin\n", "*.bin\n"),
        ("CODEOWNERS", "* @all\n{}", "/src/hip/ @amd\n", "/src/ @nv\n"),
        ("ci.yml", "steps:\n  - build\n{}", "  - test\n", "  - clean\n"),
    ],
)
def test_two_additions_that_need_a_person(path, frame, one, other, mirrored):
    sides = ("", other, one) if mirrored else ("", one, other)
    assert settle(path, *map(frame.format, sides)).decision.state != "applied"


@pytest.mark.parametrize(
    "frame",
    [
        "set(KERNELS\n  a.cu\n{})\n",
        "if(X)\n  list(APPEND SRCS\n{})\nendif()\n",
        "target_sources(x PRIVATE\n{})\n",
        "define_extension(x LANGUAGE HIP SOURCES\n{}  WITH_SOABI)\n",
    ],
)
def test_sources_are_joined_where_cmake_takes_a_set(frame):
    result = settle("a.cmake", *map(frame.format, ("", "  f.hip\n", "  u.cu\n")))
    assert result.text == frame.format("  f.hip\n  u.cu\n")


def test_positional_arguments_keep_their_places():
    text = "configure_file(\n  {}\n  {}\n)\n".format
    result = settle("a.cmake", text("a.h", "b.h"), text("a.h", "hip/b.h"), text("in/a.h", "b.h"))
    assert result.accepted.text == text("in/a.h", "hip/b.h")


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    "top",
    [
        "from __future__ import annotations\n\n",
        "# SPDX-License-Identifier: MIT\n\n",
        "#!/usr/bin/env python\n# coding: latin-1\n",
        "\ufeff",
    ],
)
def test_nothing_goes_above_what_must_stay_at_the_top(top, mirrored):
    sides = ("import amdsmi\nfrom m import a, f\n", f"{top}from m import a, u\n")
    result = settle("a.py", "from m import a\n", *(sides[::-1] if mirrored else sides))
    assert result.text == f"{top}import amdsmi\nfrom m import a, f, u\n"


def test_an_include_guard_is_no_macro_for_the_includes():
    text = "#ifndef A_H\n#define A_H\n#include <a>\n{}#endif\n".format
    result = settle("a.h", *map(text, ("", "#include <f>\n", "#include <u>\n")))
    assert result.text == text("#include <f>\n#include <u>\n")


@pytest.mark.parametrize(
    ("base", "fork", "upstream", "doubt"),
    [
        (
            "import a\nimport b\n",
            "import b\nimport a\n",
            "import a\nimport u\nimport b\n",
            "follow",
        ),
        (
            "import a\n\nx = 1\n",
            "import f\nimport a\n\nx = 1\n",
            "import u\nimport a\n\nx = 1\nf = 2\n",
            "`f`",
        ),
        ("from nv import a\n", "import f\n", "from nv import a, u\n", "extends"),
        (
            "from m import (\n    a,\n    b,\n)\n\nx = 1\n",
            "from m import (\n    a,\n    b,\n    f,\n)\n\nx = b\n",
            "from m import (\n    a,\n    u,\n)\n\nx = 1\n",
            "`b`, which is still used",
        ),
        (
            "import a.b\n\nx = 1\n",
            "import a.b\nimport f\n\nx = a.b.c\n",
            "import a.u\n\nx = 1\n",
            "`a.b`, which is still used",
        ),
        (
            "__all__ = [\n]\n\nx = 1\nold = 2\n",
            '__all__ = [\n    "old",\n]\n\nx = 1\nold = 2\n',
            '__all__ = [\n    "x",\n]\n\nx = 1\n',
            "`old`",
        ),
    ],
)
def test_imports_that_do_not_fit_the_rest(base, fork, upstream, doubt):
    decision = settle("a.py", base, fork, upstream, use=("union",)).decisions[0]
    assert decision.state != "applied"
    assert any(doubt in each.reason for each in decision.candidates if each.strategy == "union")


@pytest.mark.parametrize(
    ("path", "line"),
    [("a.cu", '#include "{}.h"\n'), ("a.py", "import {}\n"), (".gitignore", "{}\n")],
)
def test_an_entry_that_one_side_replaced_is_not_the_same_change_as_its_move(path, line):
    sides = ("alpha kilo delta", "alpha echo delta", "alpha echo delta kilo")
    result = settle(path, *("".join(map(line.format, side.split())) for side in sides))
    assert ("applied", "same-change") not in result.states
