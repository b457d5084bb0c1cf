"""The scan of a hipify step's output, with sed as the fork's own command."""

from pathlib import Path

import pytest

from ifu.config.load import load_preset
from ifu.smoke.hipify import left_in, own_names
from tests.support.smoke import config, smoke, step

GUARDS = load_preset("rocm").guards
SED = "sed s/cudaFree/hipFree/ src/k.cu >src/k.hip"


def left(code):
    data = code.encode()
    return set(left_in(data, data, GUARDS)) - own_names([data], GUARDS)


@pytest.mark.parametrize(
    "code",
    [
        "NAME(x);",
        "return NAME(x);",
        "if (a) b(); else NAME(x);",
        "#define CALL NAME(x)",
        "#pragma unroll\nNAME(x);",
        "const NAME value = 1;",
        "struct NAME* value;",
        "int a = flags & NAME;",
        "bool a = b > NAME;",
        "auto a = cast<int>(NAME);",
        "#ifdef USE_ROCM\nNAME(x);\n#endif",
        "#ifndef USE_ROCM\nvoid NAME(int);\n#endif\nNAME(x);",
    ],
)
def test_a_use_is_found(code):
    for name in ("cudaLaunchKernelExC", "cuMemMap", "CUtensorMap", "CUBLASLT_X", "__nv_fp8_e4m3"):
        assert left(code.replace("NAME", name)) == {name}


@pytest.mark.parametrize(
    "code",
    [
        '// cudaFoo()\nputs("cudaFoo"); /* #include <cudnn.h> */',
        "#ifndef __HIP_PLATFORM_AMD__\n#include <cudnn.h>\ncudaFoo();\n#endif",
        "#if CUDA_VERSION >= 12000\ncudaFoo();\n#endif",
        "#define cudaFoo hipFoo\ncudaFoo();",
        "using cudaFoo = int;\ncudaFoo x;",
        "std::vector<Event> cudaEvents_;\nuse(cudaEvents_);",
        "static int cudaHelper(int *cudaPtr) { return *cudaPtr; }",
        "at::cuda::sync(t.is_cuda(), cu_seqlens, current, cube, p->cudaEvent, CUDA_CHECK);",
    ],
)
def test_what_is_no_leftover(code):
    assert left(code) == set()


def test_a_version_test_hides_a_name_after_hipify_renames_it():
    source = b"#if CUDA_VERSION >= 12000\ncudaFoo();\n#endif\n"
    assert left_in(source.replace(b"CUDA_", b"TORCH_HIP_"), source, GUARDS) == {}


@pytest.fixture
def cuda(fork):
    """The fork had one name that hipify leaves, and upstream adds a header with another."""
    base = {"src/k.cu": '#include "cuda_util.h"\ncudaFree(p);\ncudaOld();\n', "src/cuda_util.h": ""}
    fork.diverge(base, {}, {"src/new.h": "\n#include <cudnn.h>\n"}).merge()
    return fork


def hipify(fork, run=SED, **settings):
    steps = step("hipify", run, hipify={"folders": "src"} | settings), step("build", "ls src/*.hip")
    return smoke(fork, config(*steps))


def test_a_file_that_hipify_did_not_copy_is_scanned_too(cuda):
    done = hipify(cuda)
    assert done.statuses == ["failed", "not run"]
    diagnosis = done.steps["hipify"]["diagnosis"]
    assert (diagnosis["path"], diagnosis["line"]) == ("src/new.h", 2)
    assert diagnosis["classification"] == "regression"
    assert Path(done.steps["hipify"]["log"]).read_text() == (
        "src/k.cu:3: error: hipify left the CUDA name cudaOld\n"
        "src/new.h:2: error: hipify left the CUDA name cudnn.h\n"
    )


def test_names_that_may_stay(cuda):
    assert hipify(cuda, allow=["cudaO*", "cudnn.h"]).statuses == ["passed", "passed"]
    assert hipify(cuda, only_new=True).statuses == ["failed", "not run"]
    done = hipify(cuda, only_new=True, skip="new.h")
    assert "1 CUDA name that the fork already had" in done.steps["hipify"]["reason"]


def test_a_command_that_writes_nothing_fails(cuda):
    assert "did nothing" in hipify(cuda, "true", allow="*").steps["hipify"]["reason"]


@pytest.mark.parametrize("tool", ["torch", "perl"])
def test_a_tool_that_is_not_installed_is_not_run(cuda, tool, tmp_path):
    (tmp_path / "torch.py").touch()
    env = {"PYTHONPATH": str(tmp_path), "PATH": "/usr/bin:/bin"}
    steps = {"name": "hipify", "hipify": {"tool": tool}, "env": env}, step("build", "true")
    done = smoke(cuda, config(*steps))
    assert (done.status, done.statuses) == (0, ["not run", "not run"])
    assert "hipify" in done.steps["hipify"]["reason"]


@pytest.mark.parametrize("preset", ["transformer-engine", "pytorch"])
def test_a_presets_steps_are_not_run_without_their_tools(merged, preset):
    done = smoke(merged, f"extends: {preset}\n")
    assert list(done.steps) == ["hipify", "build", "import", "test"]
    assert (done.status, set(done.statuses)) == (0, {"not run"})
