"""Names that upstream replaced at use after use, and what an open conflict does not hide."""

import pytest

from tests.support.audit import GAP, PY_GAP, audited, places, plain
from tests.support.fixes import ported, states

CALLS = "void %s() {\n  CHECK_BLAS(gemm(1));\n  CHECK_BLAS(gemm(2));\n}\n"
LINKS = "target_link_libraries(%s PRIVATE LoopsToStd)\n"


def text_of(fork, path):
    return fork.show(path).decode()


def replaced(files, old, new):
    return {path: text.replace(old, new) for path, text in files.items()}


@pytest.mark.parametrize(
    ("text", "suffix", "old", "new"),
    [
        (CALLS, "cc", "CHECK_BLAS", "LIB_BLAS_CHECK"),
        ("int %s() { return ir::SelectOp(1); }\n", "cc", "ir::SelectOp", "ir::math::SelectOp"),
        ("#include <ir/Arithmetic.h>\nint %s;\n", "cc", "ir/Arithmetic.h", "ir/Arith.h"),
        ("int %s(Loop l) { return l.getBody(); }\n", "cc", "getBody", "getRegion"),
        (LINKS, "cmake", "LoopsToStd", "LoopsToFlow"),
        ('message("%s ${GEN_FILES}")\n', "cmake", "GEN_FILES", "MADE_FILES"),
    ],
)
def test_a_name_that_upstream_gave_up(fork, text, suffix, old, new):
    base = {f"{name}.{suffix}": text % name for name in ("one", "two")}
    own = {f"own.{suffix}": text % "own"}
    report = ported(fork, base, own, replaced(base, old, new))
    assert [each[:2] for each in states(report)] == [("rename", f"own.{suffix}")]
    assert text_of(fork, f"own.{suffix}") == replaced(own, old, new)[f"own.{suffix}"]


def test_the_forks_own_files_share_one_warning_and_each_has_its_fix(fork):
    base = {f"{name}.cc": CALLS % name for name in ("one", "two")}
    own = {f"own{n}.cc": f"int v{n} = CHECK_BLAS(run{n}());\n" for n in (1, 2)}
    found = audited(fork, base, own, replaced(base, "CHECK_BLAS", "LIB_BLAS_CHECK"))
    assert places(found, "api-drift") == [("warning", "own1.cc", 1), ("note", "own2.cc", 1)]
    assert all(each["patch"] for each in found if each["check"] == "api-drift")


@pytest.mark.parametrize(
    ("more", "own"),
    [
        ({"kept.cc": CALLS % "kept"}, CALLS % "own"),
        ({}, "#define CHECK_BLAS(x) x\n" + CALLS % "own"),
        ({}, "#ifndef USE_ROCM\n" + CALLS % "own" + "#endif\n"),
        ({}, "// CHECK_BLAS\n"),
    ],
    ids=["upstream still uses it", "the fork defines it", "for CUDA", "a comment"],
)
def test_a_name_that_may_stay(fork, more, own):
    base = {"one.cc": CALLS % "one"}
    new = replaced(base, "CHECK_BLAS", "LIB_BLAS_CHECK")
    assert places(audited(fork, base | more, {"own.cc": own}, new), "api-drift") == []


def test_a_change_of_style_is_no_sweep(fork):
    base = {"one.cc": "void f() {\n  g(NULL);\n  h(NULL);\n}\n"}
    own = {"own.cc": "void own() { g(NULL); }\n"}
    assert places(audited(fork, base, own, replaced(base, "NULL", "nullptr"))) == []


USER = "from lib.util import is_fast\n\n\ndef %s():\n    return is_fast() or not is_fast()\n"
PORTED = USER.replace("util import is_fast", "device import device").replace("is_", "device.is_")
LIBRARY = {
    "lib/__init__.py": "",
    "lib/util.py": "SIZE = 1\n\n\ndef is_fast():\n    return True\n",
    "lib/device.py": "device = object()\n",
    "lib/one.py": USER % "one",
}
TO_A_METHOD = {"lib/util.py": "SIZE = 1\n", "lib/one.py": PORTED % "one"}


def test_a_function_that_became_a_method(fork):
    ported(fork, LIBRARY, {"lib/own.py": USER % "own"}, TO_A_METHOD)
    assert text_of(fork, "lib/own.py") == PORTED % "own"


def test_the_same_in_a_shared_file(fork):
    base = LIBRARY | {"lib/one.py": USER % "one" + PY_GAP}
    own = {"lib/one.py": base["lib/one.py"] + "FAST = is_fast()\n"}
    ported(fork, base, own, TO_A_METHOD | {"lib/one.py": PORTED % "one" + PY_GAP})
    assert text_of(fork, "lib/one.py").endswith("FAST = device.is_fast()\n")


def test_a_renamed_parameter(fork):
    base = {"a.py": "def f(arch):\n    print(arch, 1)\n    print(arch, 2)\n" + PY_GAP}
    own = {"a.py": base["a.py"] + "    return arch\n"}
    ported(fork, base, own, replaced(base, "arch", "target"))
    assert text_of(fork, "a.py").endswith("    return target\n")


@pytest.mark.parametrize(
    ("theirs", "expected"), [("SIZE = 3", [("error", "a.py")]), ("import os", [])]
)
def test_a_name_that_neither_side_of_an_open_conflict_defines(fork, theirs, expected):
    text = "%s" + PY_GAP + "%s\n" + PY_GAP + "%s"
    fork.diverge(
        {"a.py": text % ("import os\n", "SIZE = 1", "")},
        {"a.py": text % ("import os\n", "SIZE = 2", "HOME = os.sep\n")},
        {"a.py": text % ("", theirs, "")},
    )
    found = fork.merge("--no-headers", "--no-port")["findings"]
    assert [each[:2] for each in places(found, "undefined-name")] == expected


def test_a_doubled_field_and_function(fork):
    above = "".join(f"def f{n}():\n    return {n}\n\n\n" for n in range(3))
    text = above + "class A:\n    a: int\n%s" + PY_GAP + "    z: int\n%s"
    added = "    b: int\n\n    def f(self):\n        return 1\n\n"
    sides = (text % ("", ""), text % (added, ""), text % ("", added))
    ported(fork, *({"a.py": each} for each in sides))
    assert text_of(fork, "a.py").split() == sides[1].split()


def test_an_edit_of_a_build_file_that_upstream_split(fork):
    part = """
        find_package(fast_blas REQUIRED)
        find_package(fast_solver REQUIRED)
        set(DEVICE_LIBS fast_blas fast_solver%s)
        add_library(device_provider ${DEVICE_SOURCES})
        target_link_libraries(device_provider ${DEVICE_LIBS})
        """
    old, own = (plain({"": part % each})[""] for each in ("", " fast_fft"))
    top = "".join(f"set(OPTION_{n} {n})\n" for n in range(20))
    upstream = {"all.cmake": top + "include(device.cmake)\n", "device.cmake": old}
    ported(fork, {"all.cmake": top + old}, {"all.cmake": top + own}, upstream)
    assert text_of(fork, "device.cmake") == own


def test_a_macro_in_a_file_added_after_the_merge_is_no_syntax_error(fork):
    added = {"new.cu": "void f() {\n  DISPATCH(t, run<T>(a);)\n  g();\n}\n"}
    found = audited(fork, {"a.cc": GAP}, {"b.cc": GAP}, {"c.cc": GAP}, added)
    assert places(found, "syntax") == []


def test_a_name_that_the_fork_replaced_at_every_use(fork):
    base = {f"{n}.cc": f"int {n}(Tile t) {{\n  return t.getOldWidth();\n}}\n" for n in ("a", "b")}
    new = {"c.cc": "bool c(Tile t) {\n  return t.getOldWidth() > 1;\n}\n"}
    ported(fork, base, replaced(base, "getOldWidth", "getWidth"), new)
    assert "t.getWidth() > 1" in text_of(fork, "c.cc")


@pytest.mark.parametrize(
    ("parameters", "theirs", "call", "expected"),
    [
        ("a, c=0", "1", "1, beams=2, c=3", "1, c=3"),
        ("a, c", "1, 2", "1,\n      2,\n      3", "1,\n      3"),
        ("a, size, beams, c=0", "1, 2, 3", "1, 2", "1, size, 2"),
        ("a, beams, mode, c=0", "1, 2, None", "1, beams=2", "1, beams=2, mode=None"),
        ("a, beams, mode, c=0", "1, 2, pick()", "1, 2", "1, 2"),
        ("a, c=0", "1", "1, beams=2,  # why\n      c=3", "1, beams=2,  # why\n      c=3"),
    ],
)
def test_a_call_follows_new_parameters(fork, parameters, theirs, call, expected):
    library = "def run(%s):\n    pass\n\n\nrun(%s)\n"
    own = "from lib import run\n\n\ndef own(size):\n    run(%s)\n"
    base = {"lib.py": library % ("a, beams, c=0", "1, 2")}
    ported(fork, base, {"own.py": own % call}, {"lib.py": library % (parameters, theirs)})
    assert text_of(fork, "own.py") == own % expected


def test_an_open_conflict_hides_no_removed_function(fork):
    util = LIBRARY["lib/util.py"].replace("True", "True\n\n\nOWN = 1")
    ported(fork, LIBRARY, {"lib/util.py": util, "lib/own.py": USER % "own"}, TO_A_METHOD)
    assert "<<<<<<<" in text_of(fork, "lib/util.py")
    assert text_of(fork, "lib/own.py") == PORTED % "own"


def test_a_module_that_is_reached_through_its_package(fork):
    code = "def sin(x):\n    return x\n"
    base = {"lib/__init__.py": "from . import device\n", "lib/device.py": code}
    new = {"lib/__init__.py": "from . import math\n", "lib/device.py": None, "lib/math.py": code}
    ported(fork, base, {"own.py": "import lib\n\nlib.device.sin(1)\n"}, new)
    assert text_of(fork, "own.py").endswith("lib.math.sin(1)\n")


@pytest.mark.parametrize(
    ("own", "expected"), [("pass", [("error", "a.py", 11)]), ("self.path = None", [])]
)
def test_upstreams_new_use_of_an_attribute_that_the_fork_removed(fork, own, expected):
    text = "class A:\n    def __init__(self):\n        print()\n        %s\n" + PY_GAP
    use = "    def key(self):\n        return self.path\n"
    base = text % "self.path = 1"
    found = audited(fork, {"a.py": base}, {"a.py": text % own}, {"a.py": base + use})
    assert places(found, "api-drift") == expected
