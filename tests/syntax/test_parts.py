"""A file that is read in parts gives what the whole would."""

import pytest

from ifu.config.guards import GuardSettings
from ifu.syntax.c.api import find_symbols
from ifu.syntax.c.bodies import find_bodies
from ifu.syntax.c.uses import locals_at
from ifu.syntax.check import grammar_errors, syntax_error
from ifu.syntax.duplicates import find_duplicates
from ifu.syntax.source import Source


@pytest.mark.parametrize(
    ("code", "bodies"),
    [
        ("int f() { if (a) { b(); } }\nint g() {}", ["{ if (a) { b(); } }", "{}"]),
        ("namespace n { struct S { int f() const\n{ return 1; } }; }", ["{ return 1; }"]),
        ("typedef struct __align__(16) { int a; } Pack;", []),
        ('auto text = "f() { a; }";', []),
        ("void f() { if (a) { b(); }", ["{ b(); }"]),
    ],
)
def test_bodies_are_the_outermost_blocks_of_code(code, bodies):
    assert [code[start:end] for start, end in find_bodies(code.encode())] == bodies


def test_a_grammar_error_keeps_its_line_among_sound_bodies():
    sound = b"int f() {\n  return 1;\n}\n"
    text = sound + b"int g() {\n  int a = 1\n  return a;\n}\n" + sound + b"int b = 2\nint c;\n"
    errors = grammar_errors("a.cu", text, GuardSettings(), "hip")
    assert [error.line for error in errors] == [5, 11]


def test_repeats_are_found_in_a_body_and_across_bodies_but_equal_bodies_do_not_clash():
    body = b"{\n  int a;\n  int a;\n}\n"
    text = b"void f() " + body + b"void g() " + body + b"void f() {\n  int a;\n}\n"
    found = [(each.name, each.first, each.line) for each in find_duplicates("a.cu", text)]
    assert found == [("a", 2, 3), ("a", 6, 7), ("void f()", 1, 9)]


def test_symbols_and_locals_have_their_offsets_in_the_file():
    text = b"int f() { return 1; }\nint g() { { long n = 2; use(n); } use(n); }\n"
    source = Source.of("a.cu", text)
    assert [each.offset for each in find_symbols(source)] == [4, text.index(b"g()")]
    (inner,) = locals_at(source, b"n", text.index(b"n);"))
    assert (inner.offset, inner.type) == (text.index(b"n = 2"), b"long")
    assert not locals_at(source, b"n", text.rindex(b"n);"))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('a = """\n\ndef no code\n"""\n\ndef f():\n    pass\n', None),
        ("@first\n\n@second\ndef f():\n    pass\n", None),
        ("def f():\n    pass\n\ndef g():\n    pass\nreturn\n", 6),
        ("a = 1\n\ndef f():\n    pass\nglobal a\n", 5),
        ("a = 1\n\ndef f():\n    pass\nfrom __future__ import annotations\n", 5),
    ],
)
def test_python_is_valid_only_if_the_whole_file_is(text, line):
    error = syntax_error("a.py", text.encode())
    assert (error and error.line) == line


def test_python_repeats_are_found_in_and_across_definitions():
    one = b"def f():\n    import os\n    return {1: 1, 1: 2}\n\n"
    found = [(each.name, each.first, each.line) for each in find_duplicates("a.py", one * 2)]
    assert found == [("1", 3, 3), ("f", 1, 5), ("1", 7, 7)]
