"""What is new in the HIP view: CUDA-only names, and hazards."""

import pytest

from tests.support.audit import GAP, audited, guarded, places

CALL = "void tune() { cudaFuncSetCarveout(0); }"
BASE = {"old.cu": f"{CALL}\n{GAP}", "k.cu": "int k;\n"}
PORT = {"old.cu": guarded(CALL) + GAP}


def arrives(fork, text, path="k.cu", own=None, config=None):
    return audited(fork, BASE, PORT | (own or {}), {path: text}, config=config)


def test_a_name_that_the_fork_always_guarded(fork):
    found = arrives(fork, "int k;\nvoid f() { cudaFuncSetCarveout(1); }\n")
    assert places(found) == [("cuda-only", "error", "k.cu", 2)]
    assert found[0]["commit"] == fork.git("rev-parse", "upstream")
    assert "guarded in old.cu" in found[0]["evidence"]


def test_the_same_call_again_beside_its_guard(fork):
    found = arrives(fork, f"{CALL}\n{GAP}{CALL.replace('tune', 'again')}\n", "old.cu")
    assert places(found) == [("cuda-only", "error", "old.cu", 9)]


@pytest.mark.parametrize(
    "line",
    [
        "#include <cudnn.h>",
        "cudnnHandle_t handle;",
        "static inline cudnnHandle_t handle();",
        "int flags = mode & CUDNN_FLAG;",
        "using namespace cudnn_frontend;",
        "void f() { cusolverMpCreate(0); }",
        "void f(const CUtensorMap &map);",
        "#include <cutlass/gemm/gemm.h>",
    ],
)
def test_families(fork, line):
    assert places(arrives(fork, f"{line}\n", "new.cpp")) == [("cuda-only", "error", "new.cpp", 1)]


def test_a_name_never_seen_is_a_warning(fork):
    found = arrives(fork, "void f() { cudaGetDriverEntryPoint(0); }\n")
    assert places(found) == [("cuda-only", "warning", "k.cu", 1)]


@pytest.mark.parametrize(
    "text",
    [
        '// cudnnCreate\nconst char *name = "cudnnCreate";\n',
        guarded("cudnnHandle_t handle;"),
        "#if CUDA_VERSION >= 12000\nCUtensorMap map;\n#endif\n",
        '#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900\nvoid f() { asm("fence;"); }\n#endif\n',
        "void f(cudaStream_t s) { cudaMemcpyAsync(0, 0, 0, s); __syncthreads(); }\n",
        "#define CUDA_CHECK(x) x\nvoid f() { CUDA_CHECK(1); }\n",
        "enum CUtensorMapSwizzle { kNone };\nCUtensorMapSwizzle swizzle;\n",
        "#ifdef CUDNN_VERSION\nint k;\n#endif\n",
    ],
)
def test_what_hip_never_sees_or_can_build(fork, text):
    assert places(arrives(fork, text)) == []


def test_a_name_that_the_fork_already_builds_elsewhere(fork):
    own = {"other.cu": "void g() { cudaFuncSetCarveout(2); }\n"}
    assert places(arrives(fork, "void f() { cudaFuncSetCarveout(1); }\n", own=own)) == []


@pytest.mark.parametrize("path", ["hipify_custom_map.json", "build_tools/hipify/custom_map.json"])
def test_the_hipify_map(fork, path):
    own = {path: '{"custom_map": {"<cudnn.h>": "<miopen.h>", "cudnnHandle": "miopenHandle"}}'}
    found = arrives(fork, "#include <cudnn.h>\ncudnnHandle_t h;\ncudnnStatus_t s;\n", own=own)
    assert places(found) == [("cuda-only", "error", "k.cu", 3)]


@pytest.mark.parametrize(
    "listing",
    [
        "set(S old.cu)\nif(USE_CUDA)\n  list(APPEND S k.cu)\nendif()\n",
        "set(S old.cu k.cu)\nif(USE_ROCM)\n  list(REMOVE_ITEM S k.cu)\nendif()\n",
        "set(S old.cu k.cu)\nset(cuda_only_sources\n    k.cu)\n",
    ],
)
def test_a_file_that_rocm_does_not_build_and_its_header(fork, listing):
    upstream = {"k.cu": '#include "k.h"\ncudnnHandle_t h;\n', "k.h": "#include <cudnn.h>\n"}
    assert places(audited(fork, BASE, PORT | {"CMakeLists.txt": listing}, upstream)) == []


def test_a_list_may_name_what_hipify_makes_of_a_file(fork):
    listing = "if(USE_CUDA)\n  set(S k.cu)\nelse()\n  set(S k.hip)\nendif()\n"
    found = arrives(fork, "cudnnHandle_t h;\n", own={"CMakeLists.txt": listing})
    assert places(found) == [("cuda-only", "error", "k.cu", 1)]


def test_configured_paths_and_families(fork):
    config = "audit: {cuda_only_paths: paddle/, families: [{name: Magic, names: magic_*}]}"
    upstream = {"paddle/a.cu": "cudnnHandle_t h;\n", "k.cu": "void f() { magic_launch(); }\n"}
    found = audited(fork, BASE, PORT, upstream, config=config)
    assert places(found) == [("cuda-only", "error", "k.cu", 1)]


def test_code_that_only_moved_is_not_news(fork):
    text = "cudnnHandle_t handle;\nfloat most = 448;\n" + GAP
    found = audited(fork, BASE | {"a/x.cu": text}, PORT, {"a/x.cu": None, "b/x.cu": text})
    assert places(found) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import flash_attn\n", [("error", "new.py", 1)]),
        ("from nvidia.dali import fn\n", [("error", "new.py", 1)]),
        ("def f():\n    import flash_attn\n", [("warning", "new.py", 2)]),
        ("import numpy\n", []),
        ("import torch\nif not torch.version.hip:\n    import flash_attn\n", []),
    ],
)
def test_python_imports(fork, text, expected):
    own = {"old.py": "import torch\nif not torch.version.hip:\n    import flash_attn\n"}
    found = audited(fork, BASE, PORT | own, {"new.py": text, "test_new.py": "import new\n"})
    assert places(found, "cuda-only") == expected


def test_a_new_script_that_nothing_imports_breaks_nothing(fork):
    upstream = {"bench.py": "import helper\n", "helper.py": "import cutlass\nMOST = 448.0\n"}
    found = audited(fork, BASE, PORT, upstream)
    assert places(found) == [("cuda-only", "warning", "helper.py", 1)]


def test_an_upstream_with_its_own_rocm_build_answers_for_its_files(fork):
    upstream = {"k.cu": "cudnnHandle_t h;\n", "new.cu": "cudnnHandle_t g;\n"}
    found = audited(fork, BASE | {"docker/Dockerfile.rocm": "FROM scratch\n"}, PORT, upstream)
    assert places(found, "cuda-only") == [("warning", "k.cu", 1), ("note", "new.cu", 1)]


@pytest.mark.parametrize(
    ("path", "line", "name"),
    [
        ("k.cu", "unsigned m = __ballot(p);", "ballot-mask"),
        ("k.cu", "uint32_t m = __ballot_sync(0xffffffff, p);", "ballot-mask"),
        ("k.cu", "constexpr int kWarpSize = 32;", "warp-size"),
        ("k.cu", "#define WARP_SIZE 32", "warp-size"),
        ("k.cu", "constexpr int THREADS_PER_WARP = 32;", "warp-size"),
        ("k.cu", "int lane = threadIdx.x % 32;", "warp-size"),
        ("k.cu", 'asm volatile("mov.u32 %0, %%laneid;" : "=r"(x));', "inline-ptx"),
        ("k.cu", "float most = 448.0f;", "fp8-max"),
        ("k.cu", "int kFp8Max = 448;", "fp8-max"),
        ("k.cu", "bool hopper = prop.major >= 9;", "compute-capability"),
        ("test_t.py", "dtype = torch.float8_e4m3fn", "fp8-format"),
        ("CMakeLists.txt", "target_link_libraries(te CUDA::nvrtc)", "cuda-toolkit"),
        ("test_t.py", "ctypes.CDLL('libcudnn.so')", "cuda-library"),
        ("test_t.py", "MOST = {'forward': 448.0}", "fp8-max"),
        ("test_t.py", "ok = torch.cuda.get_device_capability() >= (9, 0)", "compute-capability"),
    ],
)
def test_hazards(fork, path, line, name):
    found = [f for f in arrives(fork, f"x = 1;\n{line}\n", path) if f["check"] == "hazard"]
    assert [(f["severity"], f["line"], f["message"].split(":")[0]) for f in found] == [
        ("warning", 2, name)
    ]


def test_lookalikes_are_no_hazards(fork):
    upstream = {
        "k.h": 'asm volatile("pause");\nint size = 448;\nbool ok = p.major >= 8;\n',
        "k.cu": "int a = 1448, b = 4480; // 448\nuint64_t m = __ballot(p);\n"
        + guarded("int c = 448;"),
        "test_t.py": "new = sys.version_info.major >= 3\nm = 240 if IS_HIP_EXTENSION else 448\n",
    }
    assert places(audited(fork, BASE, PORT, upstream), "hazard") == []


def test_hazards_from_yaml(fork):
    config = """
    audit:
      hazards:
        - {name: fp8-max, severity: off}
        - {name: flags, pattern: '-gencode', paths: '*.sh', severity: error}
    """
    found = audited(
        fork, BASE, PORT, {"k.cu": "float a = 448.0;\n", "b.sh": "cc -gencode x\n"}, config=config
    )
    assert places(found) == [("hazard", "error", "b.sh", 1)]
