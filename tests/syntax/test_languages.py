import pytest

from ifu.syntax.languages import kind_of, language_of

MAKE = b"CC = cc\nall:\n\techo $(CC)\n"
C = b"#include <a.h>\nint x;\n"


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("src/a.hip", "c"),
        ("table.inc", "c"),
        ("CMakeLists.txt", "cmake"),
        ("tools/gen_dockerfile.py", "python"),
        ("makefile.py", "python"),
        ("makefile_test.cc", "c"),
        ("Makefile.hip", None),
        ("makefile.cu", None),
        ("Makefile-rocm.inc", None),
        ("make.inc", None),
        ("docker/Dockerfile.rocm.py", None),
        ("config.h.in", None),
        ("kernel.cu.j2", None),
    ],
)
def test_by_name_alone(path, language):
    assert language_of(path) == language


@pytest.mark.parametrize(
    ("path", "data", "kind"),
    [
        ("Makefile.hip", MAKE, "make"),
        ("rocm.Makefile.hip", MAKE, "make"),
        ("flags.inc", MAKE, "make"),
        ("flags.inc", MAKE.replace(b"\n", b"\r\n"), "make"),
        ("table.inc", C, "c"),
        ("table.inc", b"x = 1;\r\n", "c"),
        ("macros.inc", b"; registers\n.macro load\n", None),
        ("Makefile.cpp", C, "c"),
        ("Dockerfile.py", b"import os\n", "python"),
        ("rocm.dockerfile.py", b"FROM x\n", "docker"),
        ("gen_makefile.py", b"CC = 'cc'\n", "python"),
        ("view.m", b"#import <a.h>\n", "c"),
        ("plot.m", b"% Plots.\nx = 1;\n", None),
        ("start.s", b"mov r0, r1\n", None),
        ("ubuntu-Dockerfile", b"FROM x\n", "docker"),
        ("Dockerfile.md", b"# How to\n", "markdown"),
        ("run", b"#!/usr/bin/env python3\n", "python"),
        ("run.sh", b"#!/usr/bin/python3.11 -u\n", "python"),
        ("run", b"\xef\xbb\xbf#!/bin/bash\r\n", "shell"),
        ("run", b"#!/opt/shared/bin/lua\n", None),
        ("run.sh.in", b"@SHEBANG@\necho\n", "template"),
        ("requirements-dev.in", b"numpy\n", "settings"),
        ("config.h.in", b"#cmakedefine X\n", "c"),
        ("cm.yaml", b"{{- if .Values.on -}}\na: 1\n", "template"),
        ("cm.yaml", b"a: 1\nname: {{ .Release.Name }}\n", "template"),
        ("ci.yml", b"name: ${{ matrix.os }}\n", "yaml"),
        ("kernel.cu", b"/* A */\n{%- if dense %}\n", "template"),
        ("chat.py", b'T = """\n{%- if x %}\n"""\n', "python"),
    ],
)
def test_by_name_and_text(path, data, kind):
    assert kind_of(path, data) == kind
