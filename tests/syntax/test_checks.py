import pytest

from ifu.config.guards import GuardSettings
from ifu.syntax.check import grammar_errors, syntax_error
from ifu.syntax.duplicates import find_duplicates, new_duplicates
from ifu.syntax.tokens import keys, tokenize


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.py", "a = 1\n  b = 2\n", 2),
        ("a.yaml", "a: 1\nb: [\n", 3),
        ("a.json", '{"a": 1\n"b": 2}', 2),
        ("a.toml", "a = 1\na = 2\n", 2),
        ("a.cu", "a\n#ifdef X\n", 2),
        ("a.h", "#if X\n#else\n#else\n#endif\n", 3),
        ("CMakeLists.txt", "a()\nendif()\n", 2),
    ],
)
def test_errors_have_a_line(path, text, line):
    assert syntax_error(path, text.encode())[0] == line


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("a.py", b"# caf\xe9\r\na = 1"),
        ("a.py", b"\xef\xbb\xbfa = '\\d'\n"),
        ("a.json", b'\xef\xbb\xbf{"a": 1}'),
        ("a.yaml", b"a: !ENV b\n---\nc: 1\n"),
        ("a.md", b"#if (\n"),
    ],
)
def test_files_as_people_save_them_parse(path, data):
    assert syntax_error(path, data) is None


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "from a import b\nfrom c import d as b\n", [("import", "b")]),
        ("a.py", "try:\n    import a\nexcept E:\n    import a\n", []),
        ("a.py", "class A:\n    def f(s): ...\n    def f(s): ...\n", [("definition", "f")]),
        ("a.py", "@property\ndef f(): ...\n@f.setter\ndef f(): ...\n", []),
        ("a.py", "@skip(1)\n@skip(2)\n@skip(1)\ndef f(): ...\n", [("decorator", "skip(1)")]),
        ("a.py", "f(g(a=1, a=2), {'k': 1, 'k': 2})\n", [("argument", "a"), ("key", "'k'")]),
        ("a.cu", "#include <a>\n#include <a>\n", [("import", "<a>")]),
        ("a.cu", "#if A\n#define N 1\n#else\n#define N 2\n#endif\n", []),
        ("a.cu", "void f(int a) {}\nvoid f(int a) {}\n", [("definition", "void f(int a)")]),
        ("a.cu", "void f() {\n  int n = 1;\n  { int n; }\n  long n;\n}\n", [("declaration", "n")]),
        ("a.yaml", "a: {b: 1}\nc: {b: a}\na: 2\n", [("key", "a")]),
    ],
)
def test_duplicates(path, text, expected):
    assert sorted(each[:2] for each in find_duplicates(path, text.encode())) == expected


def test_a_duplicate_that_a_parent_has_is_not_new():
    twice, thrice = b"import a\n" * 2, b"import a\n" * 3
    assert new_duplicates("a.py", twice, [b"", twice]) == []
    assert new_duplicates("a.py", thrice, [b"", twice])


@pytest.mark.parametrize(
    ("language", "one", "other", "is_layout"),
    [
        ("python", "f(a, b)\n", "f(\n    a,\n    b,\n)\n", True),
        ("python", "x = 'a'\n", '\nx="a"\r\n', True),
        ("python", "x = (a,)\n", "x = (a)\n", False),
        ("python", "x[a,]\n", "x[a]\n", False),
        ("python", "if a:\n    b\n    c\n", "if a:\n    b\nc\n", False),
        ("python", "x = 'a b'\n", "x = 'a  b'\n", False),
        ("c", "int *p = f(a,\n  b);\n", "int* p=f(a, b);\n", True),
        ("c", "#define F(a) a\n", "#define F (a) a\n", False),
        ("c", "#define A\nb\n", "#define A b\n", False),
        ("c", "// a\nb();\n", "// a b();\n", False),
        ("c", "f('a');\n", 'f("a");\n', False),
        ("cmake", "f(${A}/b)\n", "f(${A} /b)\n", False),
        (None, "all:\n\tmake\n", "all:\n    make\n", False),
    ],
)
def test_what_counts_as_layout(language, one, other, is_layout):
    found = [keys(tokenize(text.encode(), language)) for text in (one, other)]
    assert (found[0] == found[1]) == is_layout


@pytest.mark.parametrize(
    "code",
    [
        '#define CHECK(c) \\\n  fail("Check failed: " #c, # c "!");',
        '#define BOTH(a, b) \\\n  fail(#a #b, "Of " \\\n  #a #b, "#a", #a);',
        "#define NAME(c) \\\n  auto name_ ## c = L ## #c;",
        "#define SKIP(c) \\\n  if (c == '#') skip();",
        "void f() { extern __shared__ __align__(sizeof(float)) char data[]; }",
        "struct __align__(8) Pair { int a, b; };",
        "__global__ void __cluster_dims__(2, 1, 1) kernel() { run(); }",
        "int __attribute__((aligned(8))) a;",
    ],
)
def test_sound_macros_and_attributes_have_no_grammar_error_and_hide_none(code):
    def errors(text):
        return grammar_errors("a.cu", text.encode(), GuardSettings(), "cuda")

    assert not errors(code)
    assert errors(code.replace(";", " 1 1;"))


@pytest.mark.parametrize("arguments", ["x #x", "#x x", "x # x, y", "1 #x"])
def test_a_comma_lost_beside_a_stringized_name_is_a_grammar_error(arguments):
    macro = f"#define F(x) \\\n  f({arguments})\n"
    assert grammar_errors("a.cu", macro.encode(), GuardSettings(), "cuda")
