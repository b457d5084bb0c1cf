import pytest

from ifu.model.sides import Sides
from ifu.resolve.verify import verify
from ifu.syntax.duplicates import find_duplicates
from ifu.syntax.python import statements as pieces
from ifu.text.diff import edits
from ifu.text.markers import format_hunk
from tests.support.resolver import preset

MACRO = "void f() {\n  UNROLL\n  for (;;) g();\n}\n"
GUARDED = "#ifdef USE_ROCM\nint a = %s\n#else\nint a = %s\n#endif\nint b;\n"


def fault(path, result, fork="\n", upstream="\n\n"):
    sides = Sides("", fork, upstream).map(str.encode)
    return verify(path, sides, result.encode(), preset().guards)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "sound", "broken"),
    [
        ("a.cu", "void f() { k<<<1, 2>>>(a, b); }\n", "void f() { k<<<1, 2>>>(a b); }\n"),
        ("a.h", "#define F(x) \\\n  f(x, #x)\n", "#define F(x) \\\n  f(x #x)\n"),
        ("a.cc", "enum {\n#if A\n#else\n#endif\n a, b };\n", "enum {\n#if A\n#endif\n a b };\n"),
        ("a.cmake", "foreach(a b)\nendforeach()\n", "foreach(a b)\n"),
        ("a.sh", "if a; then\n  b\nfi\n", "if a; then\n  b\n"),
        ("a.py", "from __future__ import annotations\n", "a\nfrom __future__ import annotations\n"),
        ("a.py", "def f():\n    return\n", "def f():\n    pass\nreturn\n"),
        ("a.py", "def f(a):\n  def g(): nonlocal a\n", "def f(b):\n  def g(): nonlocal a\n"),
        ("a.py", "for a in b:\n    continue\n", "if b:\n    continue\n"),
    ],
)
def test_a_new_error_is_a_fault(path, sound, broken, line_end):
    assert fault(path, sound.replace("\n", line_end)) is None
    assert "does not parse" in fault(path, broken.replace("\n", line_end))


def test_each_platform_is_parsed():
    assert "on HIP" in fault("a.cu", GUARDED % ("1", "2;"))
    assert "on CUDA" in fault("a.cu", GUARDED % ("1;", "2"))


@pytest.mark.parametrize("code", ["#ifndef USE_ROCM\nint a;\n#endif\n", "int a;\n", ""])
def test_comments_and_code_that_a_platform_never_sees_are_no_errors(code):
    comment = "/* a\n * b\n */\n"
    assert fault("a.cu", f'{comment}#include "a.h"\n{code}{comment}') is None
    assert fault("a.cu", f"{comment}#ifdef A\n#endif\n{code}") is None


def test_a_conditional_may_cut_a_statement():
    assert fault("a.cu", "int a = f(1,\n#if B\n  2);\n#else\n  3);\n#endif\n") is None


@pytest.mark.parametrize(
    ("path", "old", "sound", "broken"),
    [
        ("a.cu", MACRO, "int z = 1;\nint y;\n", "int z = 1\nint y;\n"),
        ("a.py", "print 1\n", "z = 1\n", "z = = 1\n"),
    ],
)
def test_an_old_error_hides_no_new_one(path, old, sound, broken):
    end = ";" * (path == "a.cu")
    middle = "".join(f"m{n} = 1{end}\n" for n in range(4))
    parents = (old + middle + sound, old + middle)
    assert fault(path, old + middle + "\n" + sound, *parents) is None
    assert "`" + broken.splitlines()[0] + "`" in fault(path, old + middle + broken, *parents)
    assert "does not parse" in fault(path, middle + broken, *parents)


def test_a_fault_that_no_answer_mends_is_found_behind_one_that_an_answer_causes():
    hunk = format_hunk(Sides(b"", b"int a;\n", b"int a = 1\n")).decode()
    assert "int c = 2" in fault("a.cu", hunk + "int b;\nint c = 2\nint d;\n")


def test_a_large_python_file_is_judged_in_pieces_as_it_would_be_whole(monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_LINES", 1)
    text = "import os\n@a\ndef f(): ...\nif b:\n    c\nelse:\n    d\n"
    assert len(list(pieces.python_pieces(text.encode()))) == 3
    assert fault("a.py", text) is None
    assert "__future__ import" in fault("a.py", text + "from __future__ import annotations\n")
    (found,) = find_duplicates("a.py", text.encode() + b"import os\n")
    assert (found.kind, found.name, found.line, found.first) == ("import", "os", 8, 1)


def test_a_large_rewrite_still_matches_the_lines_that_repeat():
    old, new = ([line for n in range(20_000) for line in (f"{s}{n}", "}")] for s in "ab")
    assert len(edits(old, new)) == 20_000
