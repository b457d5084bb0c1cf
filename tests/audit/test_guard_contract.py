import pytest

from tests.support.audit import GAP, PY_GAP, audited, guarded, places


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("int plan_size(int n);", "int n = plan_size(1);"),
        ("inline int plan_size(int n) { return n; }", "int n = plan_size(1);"),
        ("#define TRACE(x) x", "void f() { TRACE(1); }"),
        ("struct Plan { int n; };", "Plan plan;"),
        ("enum Backend { kFused, kFlash };", "int b = kFlash;"),
        ("constexpr int kStreams = 4;", "int s = kStreams;"),
    ],
)
def test_c_name_of_cuda_alone_is_used_in_another_file(fork, definition, use):
    found = audited(
        fork,
        {"a.h": f"{definition}\n"},
        {"a.h": guarded(definition)},
        {"b.cu": f'#include "a.h"\n{use}\n'},
    )
    assert places(found) == [("guard-contract", "error", "b.cu", 2)]


@pytest.mark.parametrize(
    "own",
    [
        {"a.h": guarded("int plan_size(int n);", "int plan_size(long n);")},
        {"a.h": guarded("int plan_size(int n);"), "rocm.h": "int plan_size(int n);\n"},
    ],
)
def test_hip_has_a_definition_of_its_own(fork, own):
    found = audited(
        fork, {"a.h": "int plan_size(int n);\n"}, own, {"b.cu": "int n = plan_size(1);\n"}
    )
    assert places(found) == []


def test_a_definition_lands_inside_the_forks_guard(fork):
    body = f"int first();\n{GAP}{{}}{GAP}int last();"
    found = audited(
        fork,
        {"a.h": body.format("") + "\n"},
        {"a.h": guarded(body.format(""))},
        {"a.h": body.format("int fresh();\n") + "\n", "b.cu": "int n = fresh();\n"},
    )
    assert places(found) == [("guard-contract", "error", "b.cu", 1)]
    assert places(found, "disabled") == [("note", "a.h", 8)]


def test_a_function_whose_only_body_is_in_a_source_that_rocm_leaves_out(fork):
    listing = "set(S main.cu)\nif(USE_CUDA)\n  list(APPEND S attn/cuda.cu)\nendif()\n"
    found = audited(
        fork,
        {"main.cu": "", "attn/cuda.cu": "", "api.h": ""},
        {"CMakeLists.txt": listing},
        {
            "api.h": "int segments();\n",
            "attn/cuda.cu": "int segments() { return 1; }\n",
            "main.cu": "int n = segments();\n",
        },
    )
    assert places(found) == [("guard-contract", "error", "main.cu", 1)]


BINDINGS = 'PYBIND11_MODULE(ext, m) {{\nm.def("gemm", &gemm);\n{}}}\n'
BOUND = '  m.def("cudnn_version", &version);'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import ext as tex\nV = tex.cudnn_version()\n", [("error", "a.py", 2)]),
        ("from ext import cudnn_version\n", [("error", "a.py", 1)]),
        ("import ext\ndef f():\n    return ext.cudnn_version()\n", [("error", "a.py", 3)]),
        (
            "import ext\ndef f(x):\n    if x:\n        return ext.cudnn_version()\n",
            [("warning", "a.py", 4)],
        ),
        ("import ext\nV = ext.gemm()\n", []),
        ("import ext\nV = 0 if IS_HIP_EXTENSION else ext.cudnn_version()\n", []),
        (
            "import ext\ndef f():\n if IS_HIP_EXTENSION:\n  return\n ext.cudnn_version()\n",
            [],
        ),
        (
            "import ext\ndef f():\n assert not IS_HIP_EXTENSION, 'no'\n ext.cudnn_version()\n",
            [],
        ),
        (
            "import ext\n@skipif(IS_HIP_EXTENSION, reason='')\ndef f():\n ext.cudnn_version()\n",
            [],
        ),
    ],
)
def test_pybind_names_used_from_python(fork, text, expected):
    base, own = ({"pybind.cpp": BINDINGS.format(each)} for each in (BOUND + "\n", guarded(BOUND)))
    assert places(audited(fork, base, own, {"a.py": text}), "guard-contract") == expected


@pytest.mark.parametrize(
    ("upstream", "expected"),
    [
        ({"pkg/b.py": "from .a import VERSION\n"}, [("error", "pkg/b.py", 1)]),
        ({"pkg/b.py": "from pkg import a\nprint(a.VERSION)\n"}, [("error", "pkg/b.py", 2)]),
        (
            {"pkg/a.py": f"VERSION = 2\n{PY_GAP}def f():\n    return VERSION\n"},
            [("error", "pkg/a.py", 10)],
        ),
        ({"pkg/b.py": "VERSION = 3\nprint(VERSION)\n"}, []),
    ],
)
def test_python_name_of_cuda_alone(fork, upstream, expected):
    base = {"pkg/__init__.py": "", "pkg/a.py": f"VERSION = 2\n{PY_GAP}"}
    own = {"pkg/a.py": f"import torch\nif not torch.version.hip:\n    VERSION = 2\n{PY_GAP}"}
    assert places(audited(fork, base, own, upstream), "guard-contract") == expected


def test_a_key_that_only_cudas_table_has(fork):
    own = "if IS_HIP_EXTENSION:\n    BACKENDS = {'CK': 1}\nelse:\n    BACKENDS = {'FP8': 1}\n"
    upstream = {"b.py": "from a import BACKENDS\nB = BACKENDS['FP8']\n"}
    found = audited(fork, {"a.py": "BACKENDS = {'FP8': 1}\n"}, {"a.py": own}, upstream)
    assert places(found) == [("guard-contract", "error", "b.py", 2)]


def with_guard(fork, existing, macro, config=None):
    own = {f"torch/{n}.cu": f"#ifdef {existing}\nint a{n};\n#endif\n" for n in range(3)}
    fix = {"torch/k.cu": f"int k;\n#ifdef {macro}\nint b;\n#endif\n"}
    return places(
        audited(fork, {"a": ""}, own, {"torch/k.cu": "int k;\n"}, fix, config), "guard-contract"
    )


@pytest.mark.parametrize(
    ("existing", "macro", "expected"),
    [
        ("__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__", [("error", "torch/k.cu", 2)]),
        ("__HIP_PLATFORM_HCC__", "__HIP_PLATFORM_HCC__", []),
        ("USE_ROCM", "__HIP_PLATFORM_AMD__", [("warning", "torch/k.cu", 2)]),
        ("USE_ROCM", "USE_ROCM", []),
    ],
)
def test_retired_and_foreign_guard_macros(fork, existing, macro, expected):
    assert with_guard(fork, existing, macro) == expected


def test_a_folders_macro_from_the_config(fork):
    config = "audit: {guard_folders: [{paths: torch/, macros: __HIP_PLATFORM_AMD__}]}"
    assert with_guard(fork, "USE_ROCM", "USE_ROCM", config) == [("error", "torch/k.cu", 2)]
