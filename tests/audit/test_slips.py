"""Slips made while resolving: markers, syntax, duplicates, undefined names and tuples."""

import pytest

from tests.support.audit import GAP, PY_GAP, audited, places

FILLER = "".join(f"def filler_{n}(value):\n    return value + {n}\n\n\n" for n in range(150))


def resolved(fork, path, text, base="a = 1\n", own="a = 2\n", theirs="a = 3\n"):
    return audited(fork, {path: base}, {path: own}, {path: theirs}, {path: text})


@pytest.mark.parametrize("path", ["notes.txt", "a.py", "k.cu", "Makefile", "index.rst"])
def test_markers_in_any_text_file_are_one_error_and_no_more(fork, path):
    found = audited(fork, {path: "a = 1\n"}, {path: "a = 2\n"}, {path: "a = 3\n"})
    assert places(found) == [("markers", "error", path, 1)]


@pytest.mark.parametrize("left", [">>>>>>> upstream", "=======", "||||||| base"])
def test_one_forgotten_marker(fork, left):
    found = resolved(fork, "a.py", f"a = 2\n{left}\na = 3\n")
    assert places(found) == [("markers", "error", "a.py", 2)]


def test_underlines_and_a_parents_markers_are_no_alarm(fork):
    sample = "<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\n"
    found = audited(
        fork,
        {"a.rst": PY_GAP, "b.py": PY_GAP},
        {"a.rst": sample + PY_GAP, "b.py": "x = 1\n" + PY_GAP},
        {
            "a.rst": PY_GAP + "Install\n=======\nUsage\n>>>>>>>\n",
            "b.py": PY_GAP + '"""\nExample\n=======\n"""\n',
        },
    )
    assert places(found) == []


@pytest.mark.parametrize(
    ("path", "good", "bad", "line"),
    [
        ("a.py", "a = {}\n", "a = 2\n  b = 3\n", 2),
        ("a.yaml", "a: {}\n", "a: 2\n  b: [\n", 2),
        ("a.json", "[{}]\n", "[2,\n3,]\n", 2),
        ("a.toml", "a = {}\n", "a = 2\na = 3\n", 2),
        ("a.cu", "int a = {};\n", "int a = 2;\n#ifndef USE_ROCM\n", 2),
        ("CMakeLists.txt", "set(a {})\n", "set(a 2)\nendif()\n", 2),
    ],
)
def test_syntax(fork, path, good, bad, line):
    found = resolved(fork, path, bad, *map(good.format, "123"))
    assert places(found, "syntax") == [("error", path, line)]


@pytest.mark.parametrize(
    ("above", "severity"),
    [("int z;\n", "error"), ("void f() { UNROLL for (;;) g(); }\n", "warning")],
)
def test_a_lost_comma_in_c_is_certain_if_the_parents_parse(fork, above, severity):
    parents = (f"{above}\nint a = h(b, {n});\n" for n in "123")
    found = resolved(fork, "a.cu", f"{above}\nint a = h(b 3);\n", *parents)
    assert places(found, "syntax") == [(severity, "a.cu", 3)]


def test_a_file_that_never_parsed_is_not_news(fork):
    found = resolved(fork, "old.py", "print 4\n", "print 1\n", "print 2\n", "print 3\n")
    assert places(found, "syntax") == []


def test_a_slip_deep_in_a_large_file(fork):
    broken = FILLER.replace("value + 70\n", "(value + 70\n").replace("+ 9\n", "- 9\n")
    found = resolved(
        fork,
        "a.py",
        broken,
        FILLER,
        FILLER.replace("+ 70\n", "* 70\n"),
        FILLER.replace("+ 9\n", "- 9\n"),
    )
    assert places(found, "syntax") == [("error", "a.py", 282)]


def test_a_doubled_key_deep_in_large_yaml(fork):
    base = "".join(
        f"- name: item{n}\n  size: 1\n  kind: a\n  note: b\n  last: c\n" for n in range(200)
    )
    own = base.replace("item70\n", "item70\n  gpu: amd\n")
    theirs = base.replace("- name: item71\n", "  gpu: any\n- name: item71\n")
    found = audited(fork, {"a.yaml": base}, {"a.yaml": own}, {"a.yaml": theirs})
    assert places(found) == [("duplicate", "warning", "a.yaml", 357)]


@pytest.mark.parametrize(
    ("path", "added", "middle", "severity"),
    [
        ("a.py", "import os\n", PY_GAP, "warning"),
        ("a.py", "def helper():\n    return 1\n", PY_GAP, "error"),
        ("a.py", "def helper():\n    return 1\n", FILLER, "error"),
        ("a.h", "void helper(int a);\n", GAP, "warning"),
        ("a.cu", "int helper(int a) { return a; }\n", GAP, "error"),
        ("a.cu", "constexpr int kSize = 4;\n", GAP, "error"),
    ],
)
def test_both_sides_added_the_same_thing(fork, path, added, middle, severity):
    found = audited(fork, {path: middle}, {path: added + middle}, {path: middle + added})
    assert places(found) == [("duplicate", severity, path, (added + middle).count("\n") + 1)]


def test_doubled_decorator(fork):
    head = "from functools import cache\n"
    versions = [
        f"{head}{mark}def f():\n    return {n}\n"
        for mark, n in (("", 1), ("@cache\n", 1), ("@cache\n", 2))
    ]
    found = resolved(fork, "a.py", versions[2].replace("@cache\n", "@cache\n@cache\n"), *versions)
    assert places(found) == [("duplicate", "warning", "a.py", 3)]


@pytest.mark.parametrize("middle", [PY_GAP, FILLER])
@pytest.mark.parametrize("remover", ["fork", "upstream"])
def test_one_side_removes_an_import_that_the_other_starts_to_use(fork, middle, remover):
    base = {"a.py": "import os\n" + middle}
    sides = [
        {"a.py": middle},
        {"a.py": "import os\n" + middle + "def home():\n    return os.sep\n"},
    ]
    found = audited(fork, base, *(sides if remover == "fork" else sides[::-1]))
    assert places(found) == [("undefined-name", "error", "a.py", middle.count("\n") + 2)]


def test_a_name_that_a_parent_left_undefined_is_not_news(fork):
    found = audited(
        fork, {"a.py": PY_GAP}, {"a.py": "print(injected)\n" + PY_GAP}, {"a.py": PY_GAP + "a = 1\n"}
    )
    assert places(found) == []


AUTOGRAD = """
class Attention:
    def forward(ctx, q, k, extra):
        ctx.save_for_backward({})
        # 1
        # 2

    def backward(ctx):
        # 3
        {} = ctx.saved_tensors
"""


@pytest.mark.parametrize(
    "targets", ["q, k, v", "(\n            q,\n            k,\n            v,\n        )"]
)
def test_saved_tensors(fork, targets):
    base, own, theirs = (
        AUTOGRAD.format(*each)
        for each in (("q, k", "q, k"), ("q, k, extra", "q, k, e"), ("q, k, q", targets))
    )
    found = resolved(fork, "a.py", AUTOGRAD.format("q, k, q, extra", targets), base, own, theirs)
    assert [f["message"] for f in found if f["check"] == "tuple-length"] == [
        "`ctx.saved_tensors` gives 4 values, but 3 are unpacked."
    ]


@pytest.mark.parametrize(
    ("imported", "call"),
    [("from pkg.shapes import shape", "shape"), ("from . import shapes", "shapes.shape")],
)
def test_upstream_returns_more_than_the_fork_unpacks(fork, imported, call):
    found = audited(
        fork,
        {"pkg/__init__.py": "", "pkg/shapes.py": "def shape():\n    return 1, 2\n"},
        {"pkg/rocm.py": f"{imported}\ndef area():\n    rows, columns = {call}()\n"},
        {"pkg/shapes.py": "def shape():\n    return 1, 2, 3\n"},
    )
    assert places(found) == [("tuple-length", "error", "pkg/rocm.py", 3)]


def test_the_fork_returns_more_than_upstreams_new_caller_unpacks(fork):
    text = "def shape():\n    return 1, 2{}\n" + PY_GAP
    found = audited(
        fork,
        {"a.py": text.format("")},
        {"a.py": text.format(", 3")},
        {"a.py": text.format("") + "a, b = shape()\n"},
    )
    assert places(found) == [("tuple-length", "error", "a.py", 8)]


def test_an_attribute_packed_in_one_method_and_unpacked_in_another(fork):
    text = "class A:\n    def put(self):\n        self.state = (1, 2{})\n" + PY_GAP
    reader = "    def get(self):\n        a, b = self.state\n"
    found = audited(
        fork,
        {"a.py": text.format("")},
        {"a.py": text.format("") + reader},
        {"a.py": text.format(", 3")},
    )
    assert places(found) == [("tuple-length", "error", "a.py", 10)]


def test_lengths_that_vary_are_left_alone(fork):
    text = "def shape(flat):\n    if flat:\n        return 1, 2\n    return 1, 2{}\n" + PY_GAP
    found = audited(
        fork,
        {"a.py": text.format("")},
        {"a.py": text.format("") + "a, b = shape(True)\n"},
        {"a.py": text.format(", 3")},
    )
    assert places(found) == []


@pytest.mark.parametrize("remover", ["fork", "upstream"])
def test_a_lost_import_in_a_function_that_one_parent_has_word_for_word(fork, remover):
    functions = "".join(f"def f{n}():\n    return {n} + 1000000000\n\n\n" for n in range(200))
    base = f"try:\n    import os\nfinally:\n    pass\n\n\n{functions}"
    sides = [base.replace("import os", "pass"), base.replace("return 99 +", "return os.x +")]
    own, theirs = sides if remover == "fork" else sides[::-1]
    found = audited(fork, {"a.py": base}, {"a.py": own}, {"a.py": theirs})
    assert places(found) == [("undefined-name", "error", "a.py", 404)]
