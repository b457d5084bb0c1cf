"""Correct code that looks wrong: ROCm never reaches it, or it only shares a name."""

import pytest

from ifu.syntax.check import syntax_error
from ifu.syntax.python.newer import as_older
from tests.support.audit import GAP, PY_GAP, audited, guarded, places

OTHER = {"other.txt": "other\n"}


def severities(found):
    return [severity for _, severity, _, _ in places(found)]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("#ifdef __NVCC__", []),
        ("#if CUDNN_VERSION >= 8900", []),
        ("#if 0", []),
        ("#if 1\n#else", []),
        ("#if __has_include(<cudnn.h>)", ["warning"]),
        ("#ifdef WITH_DNN", ["warning"]),
        ("#ifndef WITH_DNN\n#else", ["warning"]),
        ("#ifndef K_H\n#define K_H", ["error"]),
        ("#ifdef __cplusplus", ["error"]),
        ("#if 0\n#else", ["error"]),
    ],
)
def test_arms_that_are_off_on_hip(fork, head, expected):
    new = {"k.cu": f"{head}\ncudnnHandle_t handle;\n#endif\n"}
    assert severities(audited(fork, {"k.cu": "int k;\n"}, OTHER, new)) == expected


def test_a_header_that_only_an_option_includes(fork):
    base = {"k.cu": '#ifdef WITH_DNN\n#include "d.h"\n#endif\n', "d.h": "int d;\n"}
    assert severities(audited(fork, base, OTHER, {"d.h": "cudnnHandle_t h;\n"})) == ["warning"]


def test_names_that_every_hipify_translates(fork):
    body = (
        "#include <cuda_runtime.h>\n"
        "void f(cudaStream_t s, cublasHandle_t h) { cudaMalloc(0); cudaDeviceGetAttribute(0); }"
    )
    found = audited(fork, {"a.cu": f"{body}\n"}, {"a.cu": guarded(body)}, {"b.cu": f"{body}\n"})
    assert places(found) == []


@pytest.mark.parametrize(
    ("hip_arm", "expected"),
    [
        ("", []),
        ("else()\nadd_library(r dnn/d.cu)\n", ["error"]),
        ("else()\nadd_subdirectory(dnn_hipified)\n", ["error"]),
    ],
)
def test_a_subdirectory_that_only_cuda_adds(fork, hip_arm, expected):
    add = "add_subdirectory(dnn)\n"
    base = {"CMakeLists.txt": add, "dnn/CMakeLists.txt": "add_library(d d.cu)\n", "dnn/d.cu": "\n"}
    port = {"CMakeLists.txt": f"if(NOT USE_ROCM)\n{add}{hip_arm}endif()\n"}
    assert severities(audited(fork, base, port, {"dnn/d.cu": "cudnnHandle_t h;\n"})) == expected


@pytest.mark.parametrize(
    ("also", "expected"), [("", []), ("import p.dnn.graph\n", ["error"])], ids=["alone", "shared"]
)
def test_a_package_that_only_cuda_imports(fork, also, expected):
    base = {
        "p/__init__.py": "from . import dnn\n",
        "p/dnn/__init__.py": "from .graph import x\n",
        "p/dnn/graph.py": "x = 1\n",
        "main.py": also,
    }
    port = {"p/__init__.py": "import torch\nif not torch.version.hip:\n    from . import dnn\n"}
    found = audited(fork, base, port, {"p/dnn/graph.py": "import cudnn\nx = 1\n"})
    assert severities(found) == expected


def drift(fork, old, new, own):
    return severities(audited(fork, {"a.h": old}, {"r.cpp": own}, {"a.h": new}))


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("void r() { ck::attend(1); }", []),
        ("void r(Ck k) { k.attend(1); }", []),
        ("namespace ck { void attend(int a) {} }", []),
        ("void r(Callback attend) { attend(1); }", []),
        ("#if 0\nvoid r() { attend(1); }\n#endif", []),
        ("void r() { te::attend(1); }", ["error"]),
        ("namespace t = te;\nvoid r() { t::attend(1); }", ["error"]),
        ("int r(int n) { return n * attend(1); }", ["error"]),
    ],
)
@pytest.mark.parametrize("new", ["int attend(int a, int b);", "int other();"])
def test_c_that_only_shares_a_name(fork, own, new, expected):
    old, new = (f"namespace te {{\n{each}\n}}\n" for each in ("int attend(int a);", new))
    assert drift(fork, old, new, f"{own}\n") == expected


@pytest.mark.parametrize(
    ("kind", "expected"), [("A", ["error"]), ("auto", ["warning"]), ("ck::B", [])]
)
def test_a_field_is_judged_by_its_objects_type(fork, kind, expected):
    old, new = (f"struct A {{\n  int {name};\n}};\n" for name in ("num_elems", "n"))
    assert drift(fork, old, new, f"int r({kind} b) {{ return b.num_elems; }}\n") == expected


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("def f(x, fast=None):\n    fast()", []),
        ("def f(pairs):\n    for _, fast in pairs:\n        fast()", []),
        ("if torch.version.cuda:\n    fast()", []),
        ("def f():\n    if torch.version.cuda is None:\n        return\n    fast()", []),
        ("def f():\n    print(\n        fast=fast,\n    )", ["error"]),
    ],
)
def test_python_that_only_shares_a_guarded_name(fork, use, expected):
    base = f"import torch\nfrom x import fast\n{PY_GAP}"
    port = base.replace("from", "if not torch.version.hip:\n    from")
    found = audited(fork, {"a.py": base}, {"a.py": port}, {"a.py": f"{base}{use}\n"})
    assert severities(found) == expected


@pytest.mark.parametrize(
    ("module", "package", "expected"),
    [("ext", "yaml", []), ("TORCH_EXTENSION_NAME", "numpy", []), ("ext", "ext", ["error"])],
)
def test_a_binding_is_not_another_packages(fork, module, package, expected):
    binds = '  m.def("version", &version);'
    base, port = (f"PYBIND11_MODULE({module}, m) {{\n{x}\n}}\n" for x in (binds, guarded(binds)))
    new = {"a.py": f"import {package}\n{package}.version()\n"}
    assert severities(audited(fork, {"e.cpp": base}, {"e.cpp": port}, new)) == expected


@pytest.mark.parametrize(
    ("new", "own", "expected"),
    [
        ("def f(a, b): ...", "from a import f\ndef g(f):\n    f(1)", []),
        ("x = 1", "import a\nif hasattr(a, 'f'):\n    a.f(1)", []),
        ("def __getattr__(name): ...", "import a\na.f(1)", ["warning"]),
    ],
)
def test_python_drift_that_is_none(fork, new, own, expected):
    found = audited(fork, {"a.py": "def f(a): ...\n"}, {"r.py": f"{own}\n"}, {"a.py": f"{new}\n"})
    assert severities(found) == expected


@pytest.mark.parametrize(
    "source",
    [
        b"type X[T] = list[T]\n",
        b"def f[\n    T: (int, str),\n](x: T): ...\nclass C[T](B): ...\n",
        b"x = t'{a}'\n",
        b"try: ...\nexcept OSError, KeyError: ...\n",
    ],
)
def test_newer_python_parses(source):
    assert syntax_error("a.py", as_older(source)) is None
    assert syntax_error("a.py", as_older(source + b"x = = 1\n"))[0] == source.count(b"\n") + 1


@pytest.mark.parametrize(
    ("fix", "expected"),
    [("type X = int", []), ("old = f\ndef f(): return old()", ["warning"])],
)
def test_fixes_that_are_no_slips(fork, fix, expected):
    base = "def f(): ...\n"
    found = audited(fork, {"a.py": base}, OTHER, {"u.cu": GAP}, {"a.py": f"{base}{fix}\n"})
    assert severities(found) == expected
