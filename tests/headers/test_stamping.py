import pytest

from ifu.config.load import load_preset
from ifu.headers.plan import Stamp, stamped
from ifu.profile.header_habit import HeaderHabit
from ifu.syntax.meaning import real_tokens
from ifu.syntax.source import Source

STAMP = Stamp(load_preset("rocm").headers, HeaderHabit(), 2026)
WORDS = {
    "MARK": "This file was modified for portability to AMDGPU",
    "AMD": "Copyright (c) 2026, Advanced Micro Devices, Inc. All rights reserved.",
    "NV": "Copyright (c) 2022-2025, NVIDIA CORPORATION & AFFILIATES. All rights reserved.",
}


def text(template):
    for word, line in WORDS.items():
        template = template.replace(f"<{word}>", line)
    return template.encode()


def stamp(path, data, upstream=b"another body\n", how=STAMP):
    once = stamped(path, data, upstream, how).data
    assert stamped(path, once, upstream, how).data == once
    return once


# Each is the stamped file. Without the lines that start with `+`, it is the input.
STYLES = {
    "block.cu": "/*****\n+ * <MARK>\n+ * <AMD>\n * <NV>\n *\n * See LICENSE\n *****/\nint x;\n",
    "bare-block.h": "/*\n+<MARK>\n+<AMD>\n<NV>\n*/\nint x;\n",
    "opening.cpp": "+/* <MARK> */\n+/* <AMD> */\n/* <NV>\n */\nint x;\n",
    "slashes.cuh": "+// <MARK>\n+// <AMD>\n// <NV>\nint x;\n",
    "once.h": "#pragma once\n\n+// <MARK>\n+// <AMD>\n// <NV>\nint x;\n",
    "hash.py": "+# <MARK>\n+# <AMD>\n# <NV>\n#\n# See LICENSE\nx = 1\n",
    "docstring.py": '+# <MARK>\n+# <AMD>\n"""\n<NV>\n"""\nx = 1\n',
    "CMakeLists.txt": "+# <MARK>\n+# <AMD>\n# <NV>\nproject(x)\n",
    "page.rst": "..\n+    <MARK>\n+    <AMD>\n    <NV>\n\n    See LICENSE\n\nTitle\n=====\n",
    "label.rst": "+.. <MARK>\n+.. <AMD>\n+\n.. _top:\n\nTitle\n=====\n",
    "other.py": "+# <MARK>\n+# <AMD>\n# Copyright 2023 The JAX Authors.\nx = 1\n",
    "spdx.py": "# SPDX-License-Identifier: MIT\n+# <MARK>\n+# <AMD>\nx = 1\n",
    "spdx2.py": "# SPDX: MIT\n+# <MARK>\n+# <AMD>\n# SPDX-FileCopyrightText: X\nx\n",
    "licence.c": "+// <MARK>\n+// <AMD>\n/*\n * This\n * copyright notice stays.\n */\nint x;\n",
    "none.cu": "+// <MARK>\n+// <AMD>\n#include <x>\n// <NV>\n",
    "script": "#!/bin/bash\n+# <MARK>\n+# <AMD>\necho\n",
    "coding.py": "#!/usr/bin/env python\n# coding: latin-1\n+# <MARK>\n+# <AMD>\nx = 1\n",
    "coding2.py": "# <NV>\n# coding: latin-1\n+# <MARK>\n+# <AMD>\nx = 1\n",
    "Dockerfile.rocm": "# syntax=docker/dockerfile:1\n+# <MARK>\n+# <AMD>\nFROM x\n",
    "a.xml": '<?xml version="1.0"\n ?>\n+<!-- <MARK> -->\n+<!-- <AMD> -->\n<a/>\n',
    "a.css": "+/* <MARK> */\n+/* <AMD> */\na {}\n",
    "config.h.in": "+// <MARK>\n+// <AMD>\n#define X @X@\n",
    "Makefile.hip": "+# <MARK>\n+# <AMD>\nCC = cc\n",
    "flags.inc": "+# <MARK>\n+# <AMD>\nCC := cc\n",
    "table.inc": "+// <MARK>\n+// <AMD>\nint x;\n",
    "Dockerfile.rocm.py": "# escape=`\n# check=skip=all\n+# <MARK>\n+# <AMD>\nFROM x\n",
    "shown.s": "+; <MARK>\n+; <AMD>\n; <NV>\nmov a, b\n",
    "shown.m": "+% <MARK>\n+% <AMD>\n% <NV>\nx = 1;\n",
    "helm.yaml": "{{- /*\n+<MARK>\n+<AMD>\n<NV>\n*/ -}}\na: 1\n",
    "kernel.cu.j2": "/*\n+ * <MARK>\n+ * <AMD>\n * <NV>\n */\n{%- if a %}\n",
    "version.yaml": "%YAML 1.2\n+# <MARK>\n+# <AMD>\n---\na: 1\n",
    "cloud.yaml": "## template: jinja\n#cloud-config\n+# <MARK>\n+# <AMD>\na: 1\n",
    "job.sh": "#!/bin/bash\n#SBATCH -N 1\n\n#SBATCH -t 5\n+# <MARK>\n+# <AMD>\nsrun a\n",
    "vim.py": "#!/usr/bin/python\n# A tool.\n# vim: set ts=4:\n+# <MARK>\n+# <AMD>\nx = 1\n",
    "emacs.h": "/* -*- C++ -*-\n+ * <MARK>\n+ * <AMD>\n * A list.\n */\nint x;\n",
    "build.go": "//go:build linux\n+// <MARK>\n+// <AMD>\n\npackage a\n",
    "doc.go": "+// <MARK>\n+// <AMD>\n+\n// Package a adds.\npackage a\n",
    "fast.pyx": "# cython: language_level=3\n+# <MARK>\n+# <AMD>\nx = 1\n",
    "lit.mlir": "// RUN: opt %s \\\n// RUN:  | FileCheck %s\n+// <MARK>\n+// <AMD>\nmodule {}\n",
    "page.html": "---\nlayout: a\n---\n+<!-- <MARK> -->\n+<!-- <AMD> -->\n<p>\n",
    "future.py": '+# <MARK>\n+# <AMD>\n"""Doc."""\nfrom __future__ import annotations\n',
    "in-docstring.py": '"""<AMD>"""\nx = 1\n',
    "marker-missing.py": "+# <MARK>\n# <AMD>\n# <NV>\nx = 1\n",
    "amd-missing.py": "# <MARK>\n+# <AMD>\n# <NV>\nx = 1\n",
    "marker-alone.py": "# <MARK>\n+# <AMD>\nx = 1\n",
    "reworded.rst": "..\n  This file was modified to add portability.\n\n  <AMD>\n\n  <NV>\n\nA\n",
}
SAVED_AS = {
    "plain": lambda data: data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "Latin-1 and no final newline": lambda data: data + b"\xe9",
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("path", STYLES)
def test_each_style(path, saved):
    lines = STYLES[path].splitlines(keepends=True)
    before = text("".join(line for line in lines if not line.startswith("+")))
    after = text("".join(line.removeprefix("+") for line in lines))

    assert stamp(path, SAVED_AS[saved](before)) == SAVED_AS[saved](after)


def test_the_forks_lines_are_never_reordered():
    data = text("# <NV>\n# <AMD>\n# <MARK>\nx = 1\n")
    assert stamp("a.py", data) == data


@pytest.mark.parametrize(
    "line",
    [
        "Copyright (c) 2024{} Advanced Micro Devices, Inc.; (c) 2019 Tri Dao",
        "Copyright (c) 2019 Tri Dao, (c) 2024{} Advanced Micro Devices, Inc.",
        "Copyright 2019 Tri Dao, 2024{} AMD",
        "Copyright (c) 2024{} Advanced Micro Devices, Inc., 2019 Tri Dao",
        "Copyright Advanced Micro Devices, Inc. 2024{}",
        "Copyright (c) 2024{}, Advanced Micro Devices, Inc., All rights reserved.",
        "Copyright Advanced Micro Devices, Inc., 2019 Tri Dao",
        "Copyright 2019 Tri Dao and Advanced Micro Devices, Inc.",
        "Copyright 2019 Advanced Micro Devices, Inc. and Tri Dao",
        "Copyright 2019 Advanced Micro Devices, Inc., Tri Dao",
    ],
)
def test_no_other_holders_year_grows(line):
    before, after = (text(f"# <MARK>\n# {line.format(end)}\nx = 1\n") for end in ("", "-2026"))
    assert stamp("a.py", before) == after


@pytest.mark.parametrize(
    ("path", "data", "reason"),
    [
        ("cm.yaml", b"{{- if .Values.on -}}\napiVersion: v1\n", "template"),
        ("config.json.j2", b'{"a": {{ a }}}\n', "template"),
        ("run.sh.in", b"@SHEBANG@\necho\n", "template"),
        ("start.s", b"mov r0, r1\n", "cannot tell"),
        ("plot.m", b"x = 1\n", "cannot tell"),
        ("continued.c", b"// RUN: a \\\nint hidden;\n", "more than comments"),
    ],
)
def test_where_a_comment_is_unsafe_it_says_so(path, data, reason):
    result = stamped(path, data, b"old\n", STAMP)
    assert result.data == data
    assert reason in result.refusal


@pytest.mark.parametrize("marker", ["a\nb", "a */ b", "a \\"])
@pytest.mark.parametrize("data", ["/*\n * <NV>\n */\nint x;\n", "// <NV>\nint x;\n"])
def test_wording_never_escapes_its_comment(marker, data):
    how = Stamp(STAMP.settings, HeaderHabit(marker=marker, marker_first=False, below=True), 2026)
    result = stamped("a.c", text(data), b"old\n", how)
    assert real_tokens(Source("c", result.data)) == real_tokens(Source("c", text(data)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("2024", "2024-2026"),
        ("2022-2024", "2022-2026"),
        ("2022 - 24", "2022 - 26"),
        ("2021, 2023", "2021, 2023-2026"),
        ("2026", "2026"),
        ("2022-present", "2022-present"),
    ],
)
def test_amds_years_grow_only_when_the_file_is_touched(before, after):
    old, new = (
        text("# <MARK>\n# <AMD>\n# <NV>\nx = 1\n").replace(b"2026", years.encode())
        for years in (before, after)
    )
    assert stamp("a.py", old) == new
    assert stamp("a.py", old, how=Stamp(STAMP.settings, STAMP.habit, 2026, touched=False)) == old


def test_a_fork_only_file_gets_amds_line_unless_it_is_a_third_partys():
    assert stamp("a.py", b"x = 1\n", None) == text("# <AMD>\nx = 1\n")
    theirs = b"# Copyright 2020 Google LLC\nx = 1\n"
    assert stamp("a.py", theirs, None) == theirs


def test_a_body_equal_to_upstreams_gets_nothing():
    ours = text("# <NV>\nx = 1\n")
    assert stamp("a.py", ours, ours.replace(b"2025", b"2026")) == ours


@pytest.mark.parametrize("path", ["a.json", "a.md", "a.ipynb", "third_party/a.py", "LICENSE"])
def test_skipped_files(path):
    assert stamp(path, b"x\n") == b"x\n"


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("model.xml", b"version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 1\n"),
        ("one-line.xml", b'<?xml version="1.0"?><a>\ntext</a>\n'),
        ("quote.rst", b"  A quotation.\n"),
    ],
)
def test_files_that_a_comment_on_top_would_break(path, data):
    assert stamp(path, data) == stamp(path, data, None) == data


def test_a_header_that_is_in_conflict_waits():
    data = text("# <NV>\n<<<<<<< fork\n# <AMD>\n||||||| base\n=======\n# x\n>>>>>>> upstream\n")
    assert stamp("a.py", data) == data
