"""What upstream's new code lacks of the fork's way of porting."""

import pytest

from tests.support.audit import GAP, PY_GAP, audited, places

BODY = f"void f() {{ cudaMalloc(p); cudaMemset(p); cudaFree(p); }}\n{GAP}"
NEW = "void g() { cudaEventCreate(e); }\n"
HIP_ARM = "#ifdef USE_ROCM\n#include <hip/hip_runtime.h>\n#endif\n"
ALIASES = "".join(f"#define cuda{n} hip{n}\n" for n in ("Free", "Malloc", "Memset"))
IN_PLACE = {"a.cu": BODY.replace("cuda", "hip")}


@pytest.mark.parametrize(
    ("port", "why"),
    [
        (IN_PLACE, "in place"),
        ({"hip.h": ALIASES}, "hip.h has no alias"),
        ({"hip.h": ALIASES + "#define cudaEventCreate hipEventCreate\n"}, None),
        ({"setup.py": "hipify('.')\n"}, None),
        # The calls that were there show that something translates them.
        ({"a.cu": HIP_ARM + BODY}, None),
    ],
)
def test_a_new_call_that_hipify_would_translate(fork, port, why):
    found = audited(fork, {"a.cu": BODY}, port, {"a.cu": BODY + NEW})
    assert places(found) == [("cuda-only", "error", "a.cu", 7)] * bool(why)
    assert not why or why in found[0]["message"]


def test_nothing_translates_it(fork):
    found = audited(fork, {"a.c": GAP}, {"a.c": HIP_ARM + GAP}, {"a.c": GAP + NEW})
    assert places(found) == [("cuda-only", "error", "a.c", 9)]


def test_the_configs_portable_names(fork):
    config = "audit: {portable: cudaEvent*}"
    assert (
        places(audited(fork, {"a.cu": BODY}, IN_PLACE, {"a.cu": BODY + NEW}, config=config)) == []
    )


def test_a_missing_alias_is_certain_though_upstream_builds_for_rocm(fork):
    base = {"a.cu": BODY, "vendors/hip.h": ALIASES, "Dockerfile.rocm": "FROM scratch\n"}
    found = audited(fork, base, {"x.txt": ""}, {"a.cu": BODY + NEW})
    assert places(found) == [("cuda-only", "error", "a.cu", 7)]


@pytest.mark.parametrize(
    ("header", "inside", "expected"),
    [
        ("cudnn_shapes.h", "int rank;\n", []),
        ("cudnn_utils.h", "#include <cudnn.h>\n", ["warning"]),
        ("cuda_runtime.h", "int rank;\n", ["warning"]),
    ],
)
def test_a_header_of_the_projects_own(fork, header, inside, expected):
    base = {f"u/{header}": inside, "u/a.cu": GAP}
    found = audited(
        fork, base, {"setup.py": "hipify('.')\n"}, {"u/a.cu": f'{GAP}#include "{header}"\n'}
    )
    assert [severity for severity, *_ in places(found, "cuda-only")] == expected


def test_the_cuda_version_is_none(fork):
    failing = {
        "major = torch.version.cuda.split('.')[0]": "error",
        "v = torch.version.cuda\nnew = Version(v) > one": "error",
        "def f():\n    return torch.version.cuda >= '12'": "warning",
        "if torch.cuda.is_available():\n    n = float(torch.version.cuda)": "warning",
    }
    sound = [
        "print(torch.version.cuda, torch.version.cuda == '12.1')",
        "n = torch.version.cuda and int(torch.version.cuda[:2])",
        "n = 0 if torch.version.hip else torch.version.cuda[:2]",
        "v = torch.version.cuda\nif v is not None:\n    n = v[:2]",
        "def f():\n    v = torch.version.cuda\n    if not v:\n        return\n    return v[:2]",
        "try:\n    n = torch.version.cuda[:2]\nexcept TypeError:\n    n = 0",
    ]
    base = {f"m{n}.py": f"import torch\n{PY_GAP}" for n in range(len(failing) + len(sound))}
    new = {
        path: f"{base[path]}{text}\n" for path, text in zip(base, [*failing, *sound], strict=True)
    }
    found = places(audited(fork, base, {"x.txt": ""}, new), "cuda-only")
    assert {path: severity for severity, path, _ in found} == dict(
        zip(base, failing.values(), strict=False)
    )


def test_inline_ptx_in_a_source_that_rocm_builds_is_an_error(fork):
    base = {"CMakeLists.txt": "add_library(k k.cu)\n", "k.cu": GAP}
    new = {"k.cu": GAP + 'void f() { asm volatile("bar.sync 1;"); }\n'}
    assert places(audited(fork, base, {"x.txt": ""}, new)) == [("hazard", "error", "k.cu", 6)]


@pytest.mark.parametrize(
    ("new", "is_found"),
    [
        ("#ifdef APP_USE_CUDA\nint c;\n#endif\n", True),
        ("#if !defined(APP_USE_CUDA) && FAST\nint c;\n#endif\n", True),
        ("#ifdef APP_USE_CUDA\nint c;\n#elif defined(USE_ROCM)\nint d;\n#endif\n", False),
        ("#if defined(APP_USE_CUDA) && !defined(USE_ROCM)\nint c;\n#endif\n", False),
    ],
)
def test_a_condition_that_the_fork_widens(fork, new, is_found):
    base = "".join(f"#if defined(APP_USE_CUDA)\nint {n};\n#endif\n{GAP}" for n in "ab")
    port = base.replace("CUDA)", "CUDA) || defined(USE_ROCM)")
    found = audited(fork, {"a.h": base}, {"a.h": port}, {"a.h": base + new})
    assert places(found, "habit") == [("warning", "a.h", 17)] * is_found


def kernels(*names):
    return "".join(
        f"__device__ void {n}() {{\n  int {n}_size = limit - WARP;\n}}\n{GAP}" for n in names
    )


@pytest.mark.parametrize(
    ("old", "new", "times", "is_found"),
    [
        ("limit - WARP", "limit", 3, True),
        ("__device__", "__attribute__((noinline))\n__device__", 3, True),
        ("void ", "void BOUNDED ", 3, True),
        ("limit - WARP", "limit", 2, False),
    ],
)
def test_an_edit_that_the_fork_made_at_every_use(fork, old, new, times, is_found):
    base = kernels("aa", "bb", "cc")
    found = audited(
        fork, {"a.h": base}, {"a.h": base.replace(old, new, times)}, {"a.h": base + kernels("dd")}
    )
    assert len(places(found, "habit")) == is_found


@pytest.mark.parametrize(("left", "is_found"), [({}, True), ({"c.h": kernels("cc")}, False)])
def test_it_holds_for_a_new_file_only_if_no_file_was_left(fork, left, is_found):
    base = {"a.h": kernels("aa"), "b.h": kernels("bb")}
    port = {path: text.replace(" - WARP", "") for path, text in base.items()}
    found = audited(fork, base | left, port, {"d.h": kernels("dd")})
    assert places(found, "habit") == [("warning", "d.h", 2)] * is_found
