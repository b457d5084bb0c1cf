import pytest

from ifu.syntax.meaning import real_tokens
from ifu.syntax.source import Source

SAME = [
    ("a.cu", b"k<<<a,b>>>(x); // go\n", b"k <<<a,\n  b>>> ( x ) /* go */ ;"),
    ("a.c", b"#define F(x) x + 1\n", b"#  define F(x) \\\n  x+1 // one\n"),
    ("a.c", b"#include <a/b.h>\nint a;\n", b"\xef\xbb\xbf// c\r\n#include<a/b.h>\r\nint a;"),
    ("a.py", b"if a:\n  f(1,2)\n", b"# c\nif a :\n\n    f(1,\n 2)  # c"),
    ("a.cmake", b"set(A b)\n", b"# c\n\nset (A #[[c]]\n  b)"),
    ("a.sh", b"a -b c\nd\n", b"#!/bin/sh\n# c\na  -b \\\n  c # c\n\n  d"),
]
DIFFERENT = [
    ("a.cu", b"k<<<a, b>>>(x);", b"k<< <a, b>> >(x);"),
    ("a.c", b"#define F(x) x\n", b"#define F (x) x\n"),
    ("a.c", b"a = - -b;", b"a = --b;"),
    ("a.c", b'a = L"b";', b'a = L "b";'),
    ("a.c", b"a = 1e+5;", b"a = 1e +5;"),
    ("a.c", b"#define A \\\n 1\n", b"#define A \\ \n 1\n"),
    ("a.c", b"#include <a b.h>\n", b"#include <a  b.h>\n"),
    ("a.c", b"#if A\nb\n#endif\n", b"#if A b\n#endif\n"),
    ("a.c", b'a = R"(b\n c)";', b'a = R"(b\nc)";'),
    ("a.py", b"a = r'b'\n", b"a = r 'b'\n"),
    ("a.py", b"a = 1 + \\\n 2\n", b"a = 1 + \\ \n 2\n"),
    ("a.py", b"if a:\n b\n c\n", b"if a:\n b\nc\n"),
    ("a.cmake", b'set(A -DB="c")\n', b'set(A -DB= "c")\n'),
    ("a.sh", b"a \\\n b\n", b"a \\ \n b\n"),
    ("a.sh", b"a=b\n", b"a= b\n"),
    ("a.sh", b'a "$b $c"\n', b'a "$b  $c"\n'),
    ("a.sh", b'a "$b\n$c"\n', b'a "$b\n\n$c"\n'),
    ("a.sh", b"cat <<E\n a\nE\n", b"cat <<E\na\nE\n"),
    ("a.sh", b"cat <<E\n$a $b\nE\n", b"cat <<E\n$a  $b\nE\n"),
    ("a.sh", b"cat <<E\n# a\n$b\nE\n", b"cat <<E\n# c\n$b\nE\n"),
    ("notes", b"a\n", b"a \n"),
]


@pytest.mark.parametrize(("path", "one", "other"), SAME)
def test_layout_and_comments_are_no_tokens(path, one, other):
    assert real_tokens(Source.of(path, one)) == real_tokens(Source.of(path, other))


@pytest.mark.parametrize(("path", "one", "other"), DIFFERENT)
def test_spacing_that_has_a_meaning_changes_the_tokens(path, one, other):
    assert real_tokens(Source.of(path, one)) != real_tokens(Source.of(path, other))


@pytest.mark.parametrize(
    ("path", "sound", "broken"),
    [
        ("a.cu", b"\nint a;\nint b;\n", b"\nint a = 1\nint b;\n"),
        ("a.py", b"\na = 1\n", b"\na = = 1\n"),
        ("a.cmake", b"\nset(A)\n", b"\nset(A))\n"),
        ("a.sh", b"\nif a; then b; fi\n", b"\nif a; then b;\n"),
    ],
)
def test_errors(path, sound, broken):
    assert not Source.of(path, sound).errors
    assert Source.of(path, broken).errors[0].line == 2


def test_equal_content_is_parsed_once_until_a_large_file_takes_its_place():
    first = Source.of("a.py", b"a = 1\n")
    assert Source.of("b.py", b"a = 1\n") is first
    Source.of("large.txt", b"a" * 5_000_000)
    assert Source.of("a.py", b"a = 1\n") is not first
