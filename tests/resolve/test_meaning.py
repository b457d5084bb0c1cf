"""Edits that fit as text, where one side changed what the other's edit applies to."""

import textwrap

import pytest

from tests.support.resolver import settle

C_BODY = "  prepare(a);\n  launch(a);\n}\n"
C_SPLIT = (
    "void setup(int a) {\n  prepare(a);\n}\n\n@void run(int a) {\n  setup(a);\n  launch(a);\n}\n"
)
PY_BODY = "    prepare(a)\n    launch(a)\n"
PY_SPLIT = "def setup(a):\n    prepare(a)\n\n\ndef run(a):\n    setup(a)\n    launch(a)\n"
C_RUN, PY_RUN = "void run(int a) {\n" + C_BODY, "def run(a):\n" + PY_BODY

WRONG = {
    "ternary": ("a.cu", "n = size(x);\n", "n = amd ? 64 : size(x);\n", "n = size(x) * count;\n"),
    "inside an arm": ("a.cu", "n = f(x);\n", "n = amd ? 64 : f(x);\n", "n = f(x, y);\n"),
    "python ternary": ("a.py", "n = f(x)\n", "n = f(x) if amd else 64\n", "n = 2 * f(x)\n"),
    "ternary over lines": (
        "a.cu",
        "n =\n  f(x,\n    y);\n",
        "n =\n  amd ? 64 : f(x,\n    y);\n",
        "n =\n  f(x,\n    y) * 2;\n",
    ),
    "ternary around a shared edit": (
        "a.cu",
        "n = f(x);\n",
        "n = amd ? 64 : f(y);\n",
        "n = f(y);\n",
    ),
    "f-string": ("a.py", *(f'f"{{{x}}}"\n' for x in ("g(x)", "1 if amd else g(x)", "g(x) * 2"))),
    "which comma": ("a.cu", "run(a, z);\n", "run(a, b, z);\n", "run(c, d, z);\n"),
    "test name": (
        "a.cpp",
        "TEST(Net, Small) {\n" + C_BODY,
        "TEST(Net, Small) {\n  skip_on_amd();\n" + C_BODY,
        "TEST(Net, Large) {\n" + C_BODY,
    ),
    "version and hash": (
        "a.yml",
        *(f"{{at: v{a}, sha: abcdef{b}}}\n" for a, b in (("1.2", 0), ("1.3", 0), ("1.2", 1))),
    ),
    "address, and hash below": (
        "deps.cmake",
        *(
            f"fetch(\n URL https://a.test/x-{a}.tgz\n MD5 abcdef1{b})\n"
            for a, b in ("10", "20", "11")
        ),
    ),
    "repository and tag": (
        "deps.yml",
        *(f"repo: https://a.test/{a}/x\nref: v1.{b}\n" for a, b in ("n0", "r0", "n1")),
    ),
    "lambda and tuple": ("a.py", "n = f(x)\n", "n = lambda: f(x)\n", "n = f(x), 2\n"),
    "operator and tuple": ("a.py", "return f(x)\n", "return not f(x)\n", "return f(x), 2\n"),
    "blank line in a scalar": ("a.yml", *(f"k: |\n  {x}\n  b\n" for x in ("a", "a\n", "c\n"))),
    "too large to read": (
        "a.py",
        *(
            f"n = (\n {a} # {'x' * 40_000}\n {b})\n"
            for a, b in (("a", "+ b"), ("c or a", "+ b"), ("a", "* b"))
        ),
    ),
    "precedence": ("a.py", "n = f(x)\n", "n = pad + f(x)\n", "n = f(x) * count\n"),
    "new operator": ("a.cu", "n = a + f(b);\n", "n = a << f(b);\n", "n = a + f(b) + c;\n"),
    "unwrapped": (
        "a.cu",
        "n = k * f(a * b * c);\n",
        "n = k * a * b * c;\n",
        "n = k * f(a * b + c);\n",
    ),
    "which bracket": ("a.cu", "run(a, b);\n", "run(a, pad(b));\n", "run(a, b, c);\n"),
    "another call": ("a.cu", "sync(a, b);\n", "flush(a, b);\n", "sync(a, b, c);\n"),
    "another call in a new block": (
        "a.cu",
        "load(a);\nsync(a);\n",
        "if (amd) {\n  load(a);\n  sync(a);\n}\n",
        "load(a);\nflush(a);\n",
    ),
    "parameter": ("a.cu", C_RUN, C_RUN.replace("int a", "int a, bool b"), C_SPLIT.replace("@", "")),
    "template argument": (
        "a.cu",
        "template <int N>\n" + C_RUN,
        "template <int N, int Wave>\n" + C_RUN,
        "template <int N>\n" + C_SPLIT.replace("@", "template <int N>\n"),
    ),
    "first statement": ("a.py", PY_RUN, "def run(a):\n    check(a)\n" + PY_BODY, PY_SPLIT),
    "first guard": (
        "a.py",
        PY_RUN,
        "def run(a):\n    if IS_HIP_EXTENSION:\n        return 0\n" + PY_BODY,
        PY_SPLIT,
    ),
    "decorator": ("a.py", PY_RUN, "@traced\n" + PY_RUN, PY_SPLIT),
    "renamed": ("a.py", PY_RUN, "def run(a, b):\n" + PY_BODY, "def run_all(a):\n" + PY_BODY),
    "declaration": (
        "a.h",
        "void run(int a);\n",
        "void run(int a, int b);\n",
        "void run_all(int a);\n",
    ),
    "class": (
        "a.py",
        "class Net(Base):\n    size = 1\n",
        "class Net(Base, Hip):\n    size = 1\n",
        "class NetCore(Base):\n    size = 1\n\n\nclass Net(NetCore):\n    pass\n",
    ),
    "after return": ("a.cu", "  run(a);\n", "  run(a);\n  sync();\n", "  return run(a);\n"),
    "yaml key": ("a.yml", "timeout: 5\n", "timeout: 9\n", "timeout_ms: 5\n"),
    "yaml parent": ("a.yml", "skip:\n- a\n", "skip:\n- b\n", "only:\n- a\n"),
    "json key": ("a.json", '{"skip": true}\n', '{"skip": false}\n', '{"only": true}\n'),
    "toml table": ("a.toml", "[cpu]\njobs = 1\n", "[cpu]\njobs = 2\n", "[gpu]\njobs = 1\n"),
    "keyword": ("a.py", "run(skip=False)\n", "run(skip=True)\n", "run(only=False)\n"),
    "version tuple": ("a.py", "V = (1, 19, 1)\n", "V = (1, 20, 0)\n", "V = (1, 20, 1)\n"),
    "version lines": ("a.py", *(f"MINOR = {a}\nPATCH = {b}\n" for a, b in ("11", "20", "21"))),
    "moved and edited": (
        "a.py",
        "sync(a)\nload(x)\nscale(x)\nstore(x)\n",
        "load(y)\nscale(x)\nstore(x)\n",
        "load(x)\nscale(x)\nstore(x)\nsync(a, b)\n",
    ),
}
RIGHT = {
    "old ternary": ("a.cu", *(f"n = c ? f({a}) : g({b});\n" for a, b in ("ab", "xb", "ay", "xy"))),
    "ternary in another argument": (
        "a.py",
        "run(a, k, b)\n",
        "run(a if amd else 1, k, b)\n",
        "run(a, k, d)\n",
        "run(a if amd else 1, k, d)\n",
    ),
    "entry deleted after a ternary": (
        "a.py",
        "run(\n    a,\n    b,\n)\n",
        "run(\n    1 if amd else a,\n    b,\n)\n",
        "run(\n    a,\n)\n",
        "run(\n    1 if amd else a,\n)\n",
    ),
    "question in a string": (
        "a.cu",
        'log("done", a);\n',
        'log("done?", a);\n',
        'log("done", b);\n',
        'log("done?", b);\n',
    ),
    "lambda as an argument": (
        "a.py",
        *(
            f"run({a}f(x), k{b})\n"
            for a, b in (("", ""), ("lambda: ", ""), ("", ", 2"), ("lambda: ", ", 2"))
        ),
    ),
    "renamed call": ("a.cu", "sync(a);\n", "sync_all(a);\n", "sync(a, b);\n", "sync_all(a, b);\n"),
    "head and body": (
        "a.py",
        PY_RUN,
        PY_RUN.replace("run(a)", "run(a, b)"),
        PY_RUN.replace("prepare(a)", "prepare(a, 1)"),
        "def run(a, b):\n    prepare(a, 1)\n    launch(a)\n",
    ),
    "two keys": ("a.yml", "a: x\nb: x\n", "c: x\nb: x\n", "a: x\nb: y\n", "c: x\nb: y\n"),
}


@pytest.mark.parametrize("way", [1, -1], ids=["as given", "mirrored"])
@pytest.mark.parametrize("case", WRONG)
def test_a_person_decides(case, way):
    path, base, *sides = WRONG[case]
    assert {state for state, _ in settle(path, base, *sides[::way]).states} - {"applied"}


@pytest.mark.parametrize("way", [1, -1], ids=["as given", "mirrored"])
@pytest.mark.parametrize("case", RIGHT)
def test_independent_edits_still_combine(case, way):
    path, base, *sides, merged = RIGHT[case]
    result = settle(path, base, *sides[::way])
    assert (result.decision.state, result.text) == ("applied", merged)


@pytest.mark.parametrize(("call", "state"), [("flush", "proposed"), ("sync_all", "applied")])
@pytest.mark.parametrize("arm", ["%s(stream);\n", "load(a);\n%s(stream);\nstore(a);\n"])
def test_a_guard_follows_a_renamed_call_but_no_other(arm, call, state):
    fork = f"#ifndef USE_ROCM\n{textwrap.indent(arm % 'sync', '  ')}#endif\n"
    assert settle("a.cu", arm % "sync", fork, arm % call).decision.state == state


def test_a_doubt_of_unions_also_holds_among_the_leftovers_of_keep_guards():
    base = '#include "x.h"\n#include "a.h"\n#include "y.h"\n'
    own = base.replace('#include "a', '#include "z.h"  // first\n#include "a')
    fork = f"#ifndef USE_ROCM\n{textwrap.indent(own, '  ')}#endif\n"
    upstream = base.replace('#include "y', '#include "b.h"\n#include "y').replace("a.h", "a2.h")
    decision = settle("a.cu", base, fork, upstream).decision
    assert decision.state == "proposed"
    assert "order matters" in decision.reason
