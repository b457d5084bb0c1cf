import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ifu.config.load import load_preset
from ifu.headers.plan import Stamp, stamped

STAMP = Stamp(load_preset("rocm").headers, 2026)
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
    once = stamped(path, data, upstream, how)
    assert stamped(path, once, upstream, how) == once
    return once


# Each is the stamped file. Without the lines that start with `+`, it is the input.
STYLES = {
    "block.cu": "/*****\n+ * <MARK>\n+ * <AMD>\n * <NV>\n *\n * See LICENSE\n *****/\nint x;\n",
    "bare-block.h": "/*\n+<MARK>\n+<AMD>\n<NV>\n*/\nint x;\n",
    "opening.cpp": "+/* <MARK> */\n+/* <AMD> */\n/* <NV>\n */\nint x;\n",
    "slashes.cuh": "+// <MARK>\n+// <AMD>\n// <NV>\nint x;\n",
    "once.h": "#pragma once\n\n+// <MARK>\n+// <AMD>\n// <NV>\nint x;\n",
    "hash.py": "+# <MARK>\n+# <AMD>\n# <NV>\n#\n# See LICENSE\nx = 1\n",
    "docstring.py": '"""\n+<MARK>\n+<AMD>\n<NV>\n"""\nx = 1\n',
    "CMakeLists.txt": "+# <MARK>\n+# <AMD>\n# <NV>\nproject(x)\n",
    "page.rst": "..\n+    <MARK>\n+    <AMD>\n    <NV>\n\n    See LICENSE\n\nTitle\n=====\n",
    "label.rst": "+.. <MARK>\n+.. <AMD>\n+\n.. _top:\n\nTitle\n=====\n",
    "other.py": "+# <MARK>\n+# <AMD>\n# Copyright 2023 The JAX Authors.\nx = 1\n",
    "spdx.py": "+# <MARK>\n+# <AMD>\n# SPDX-License-Identifier: MIT\nx = 1\n",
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


def test_a_reversed_order_is_mended():
    result = stamp("a.py", text("# <NV>\n# <AMD>\n# <MARK>\nx = 1\n"))
    assert result == text("# <MARK>\n# <AMD>\n# <NV>\nx = 1\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("2024", "2024-2026"),
        ("2022-2024", "2022-2026"),
        ("2022 - 24", "2022 - 2026"),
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
    assert stamp("a.py", old, how=Stamp(STAMP.settings, 2026, touched=False)) == old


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
        ("page.html", b"---\nlayout: a\n---\n"),
        ("quote.rst", b"  A quotation.\n"),
    ],
)
def test_files_that_a_comment_on_top_would_break(path, data):
    assert stamp(path, data) == stamp(path, data, None) == data


def test_a_header_that_is_in_conflict_waits():
    data = text("# <NV>\n<<<<<<< fork\n# <AMD>\n||||||| base\n=======\n# x\n>>>>>>> upstream\n")
    assert stamp("a.py", data) == data


PIECES = ["# <NV>", "# <AMD>", "# <MARK>", "#!/bin/sh", "# coding: utf-8", "", "x = 1", "# note"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.booleans(), st.sampled_from(["", "\n"]))
def test_only_the_headers_lines_ever_change(pieces, shared, end):
    before = text("\n".join(pieces) + end)

    after = stamp("a.py", before, b"y = 2\n" if shared else None)

    def others(data):
        return [x for x in data.splitlines() if x not in (text("# <AMD>"), text("# <MARK>"))]

    assert others(after) == others(before)
    assert ast.dump(ast.parse(after)) == ast.dump(ast.parse(before))
    assert after.startswith(b"#!") or not before.startswith(b"#!")
