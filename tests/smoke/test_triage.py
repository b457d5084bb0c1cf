from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifu.smoke.bisect import narrow
from ifu.smoke.logs import plain_lines
from ifu.smoke.triage.problem import Frame, Problem
from ifu.smoke.triage.read import machine_trouble, read_problems
from ifu.smoke.triage.sources import JobFiles

LOGS = {
    "clang, under pip and ninja": (
        """\
          [3/9] Building HIP object cast.hip.o
          /s/util.h:4:1: warning: unused variable 'error' [-Wunused]
          FAILED: cast.hip.o
          In file included from /s/cast.hip:3:
          In file included from /s/common.h:8:
          \x1b[1m/s/vec.h:12:5: \x1b[31merror: \x1b[0mno matching function for call to 'shuffle'
             12 |     shuffle(x);
          /s/cast.hip:40:3: note: in instantiation of function template 'sum<float>' requested here
          /s/warp.h:2:6: note: candidate function not viable
          /s/vec.h:30:1: error: a later one
          ninja: build stopped: subcommand failed.
          Traceback (most recent call last):
            File "setup.py", line 9, in <module>
          RuntimeError: Error when running CMake
        ERROR: Failed building wheel
        """,
        "no matching function for call to 'shuffle'",
        ["/s/vec.h:12", "/s/cast.hip:40", "/s/common.h:8", "/s/cast.hip:3"],
    ),
    "gcc's includes": (
        """\
        In file included from b.h:2,
                         from a.cpp:1:
        c.h:1:10: fatal error: cudnn.h: No such file or directory
        """,
        "cudnn.h: No such file or directory",
        ["c.h:1", "b.h:2", "a.cpp:1"],
    ),
    "lld": (
        """\
        ld.lld: error: undefined symbol: nvte_gemm(int)
        >>> referenced by gemm_hip.cpp:7
        >>>               gemm_hip.o:(run())
        clang++: error: linker command failed with exit code 1
        """,
        "undefined symbol: nvte_gemm(int)",
        ["gemm_hip.cpp:7"],
    ),
    "ld": ("/usr/bin/ld: cannot find -lcudnn: No such file\n", "cannot find -lcudnn", []),
    "cmake": (
        """\
        CMake Warning at CMakeLists.txt:2 (message):
          Not this.

        CMake Error at cmake/cuda.cmake:5 (find_package):
          Could not find a package configuration file provided by "CUDNN" with any
          of the following names:

            CUDNNConfig.cmake
        Call Stack (most recent call first):
          CMakeLists.txt:9 (include)

        -- Configuring incomplete, errors occurred!
        """,
        'Could not find a package configuration file provided by "CUDNN" with any of the '
        "following names:",
        ["cmake/cuda.cmake:5", "CMakeLists.txt:9"],
    ),
    "an exception and its cause": (
        """\
        Traceback (most recent call last):
          File "load.py", line 3, in load
            ctypes.CDLL(path)
        OSError: libcudnn.so: cannot open shared object file

        The above exception was the direct cause of the following exception:

        Traceback (most recent call last):
          File "init.py", line 8, in <module>
        RuntimeError: loading failed
        """,
        "OSError: libcudnn.so: cannot open shared object file",
        ["load.py:3"],
    ),
    "a fallback that fails": (
        """\
        Traceback (most recent call last):
          File "a.py", line 2, in <module>
        ImportError: expected

        During handling of the above exception, another exception occurred:

        Traceback (most recent call last):
          File "a.py", line 4, in <module>
        NameError: name 'x' is not defined
        """,
        "NameError: name 'x' is not defined",
        ["a.py:4"],
    ),
    "a test that cannot be collected": (
        """\
        ==================================== ERRORS ====================================
        ________________________ ERROR collecting test_ops.py _________________________
        test_ops.py:1: in <module>
            import ops
        E     File "/s/ops.py", line 3
        E       def f(:
        E             ^
        E   SyntaxError: invalid syntax
        =========================== short test summary info ============================
        """,
        "test_ops.py: SyntaxError: invalid syntax",
        ["/s/ops.py:3", "test_ops.py:1"],
    ),
    "pytest's summary alone": (
        "FAILED tests/test_fp8.py::test_max[e4m3] - assert 240 == 448\n",
        "test_max[e4m3]: assert 240 == 448",
        ["tests/test_fp8.py:0"],
    ),
    "unittest": (
        """\
        FAIL: test_add (__main__.TestTorch.test_add)
        ----------------------------------------------------------------------
        Traceback (most recent call last):
          File "test_torch.py", line 5, in test_add
        AssertionError: Tensors differ
        """,
        "test_add (__main__.TestTorch.test_add): AssertionError: Tensors differ",
        ["test_torch.py:5"],
    ),
    "GoogleTest": (
        """\
        [ RUN      ] Cast.Fp8
        /s/test_cast.hip:21: Failure
        Value of: close
          Actual: false
        [  FAILED  ] Cast.Fp8 (3 ms)
        """,
        "Cast.Fp8: Value of: close Actual: false",
        ["/s/test_cast.hip:21"],
    ),
    "a crash": (
        "Memory access fault by GPU node-2\r\nmake: *** [test] Error 134\r\n",
        "Memory access fault by GPU node-2",
        [],
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_the_first_real_error_and_its_chain(name):
    log, headline, chain = LOGS[name]
    first = read_problems(plain_lines(dedent(log)))[0]
    assert first.headline == headline
    assert [f"{frame.path}:{frame.line}" for frame in first.frames] == chain


RETRY = "WARNING: Retrying (Retry(total={}, connect=None)) after: Name or service not known\n"
NO_VERSION = "ERROR: Could not find a version that satisfies the requirement ninja\n"


@pytest.mark.parametrize(
    ("log", "part"),
    [
        ("k.hip:9:1: fatal error: error writing to /tmp/k.s: No space left on device", "disk"),
        ("fatal: unable to access: Could not resolve host: example.invalid", "network"),
        (RETRY.format(0) + NO_VERSION, "package index"),
        ("ERROR: HTTP error 503 while getting ninja.whl", "package index"),
        ("The self-hosted runner: mi300 lost communication with the server.", "runner"),
        (NO_VERSION, ""),
        (RETRY.format(4) + "error: bad option", ""),
        ("Could not resolve host: mirror, using the next\nk.hip:9:1: error: unknown type", ""),
        ("Error: Process completed with exit code 1.", ""),
        ("Error: failed to run script step: command terminated with non-zero exit code: 1", ""),
        ("Executing the custom container implementation failed. Please contact your admin", ""),
        ("srun: error: node: task 0: Exited with exit code 1", ""),
    ],
)
def test_what_counts_as_infrastructure(log, part):
    lines = plain_lines(log)
    evidence = machine_trouble(lines, next(iter(read_problems(lines)), None))
    assert evidence.partition(" failed:")[0].removeprefix("The ") == part


def signature(message, line=1):
    return Problem("other", message, place=Frame("a.cu", line)).signature("test")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("fault at 0x7f3a2c001000", "fault at 0x55d0deadbeef"),
        ("[2026-05-28T10:00:01.123Z] died after 3.2s", "[2026-06-04T23:59:59.900Z] died after 41s"),
        ("Thu May 28 10:00:01 UTC 2026 died", "Fri Jun  5 09:12:44 UTC 2026 died"),
        ("cannot open /tmp/pip-abc_x/k-1f2e.o", "cannot open /tmp/tmp.Zq81/k-aa3b.o"),
        ("in /home/a/work/lib.so", "in /mnt/runner/_temp/lib.so"),
        ("see k.hip:10:4, line 10", "see k.hip:52:9, line 52"),
        ("no kernel image for gfx942:sramecc+", "no kernel image for gfx90a"),
        ("commit 3fa9c1d7 pid 4411", "commit 9b2fed51 pid 87"),
    ],
)
def test_a_signature_ignores_what_is_incidental(one, other):
    assert signature(one) == signature(other, line=70)


def test_a_signature_keeps_names():
    messages = ["unknown type fp8_e4m3", "unknown type fp8_e5m2", "no float16", "no float32"]
    assert len(set(map(signature, messages))) == len(messages)


@pytest.mark.parametrize(
    ("logged", "source"),
    [
        ("/job/src/cast.hip", "src/cast.cu"),
        ("/job/build/../src/api_hip.cpp", "src/api.cpp"),
        ("../../src/hip_driver.cpp", "src/cuda_driver.cpp"),
        ("/job/aten/native/hip/HIPLoops.cuh", "aten/native/cuda/CUDALoops.cuh"),
        ("/job/caffe2/ops/hip/relu.hip", "caffe2/ops/relu.cu"),
        ("/job/src/own.hip", "src/own.hip"),
        ("/opt/venv/lib/site-packages/pkg/ops.py", "python/pkg/ops.py"),
        ("/scratch/site/caffe2/init.py", "caffe2/init.py"),
        ("api_hip.cpp", "src/api.cpp"),
        ("util.h", None),
        ("/usr/include/a/util.h", None),
    ],
)
def test_generated_files_map_back(logged, source):
    paths = "src/cast.cu src/api.cpp src/cuda_driver.cpp aten/native/cuda/CUDALoops.cuh src/own.cu"
    paths += " caffe2/ops/relu.cu src/own.hip python/pkg/ops.py caffe2/init.py a/util.h b/util.h"
    problem = Problem("compiler", "", (Frame(logged, 3),))
    place = JobFiles(paths.split(), lambda path: b"", {}).locate(problem, "/job").place
    assert (place and place.path) == source


def test_lines_map_back_through_what_hipify_adds_and_joins():
    source = b"#include <cuda.h>\r\nk<<<1,\r\n    2>>>();\r\ncudaFree(p);\r\n"
    output = (
        "// Generated\n#include <hip/hip_runtime.h>\nhipLaunchKernelGGL(k, 1, 2);\nhipFree(p);\n"
    )
    sources = JobFiles(["k.cu"], lambda path: source, {"k.hip": output})
    assert [sources.line_in("k.cu", "k.hip", line) for line in (1, 3, 4)] == [1, 3, 4]


@given(st.integers(1, 300), st.data())
def test_bisection_brackets_the_first_bad_commit(count, data):
    first_bad = data.draw(st.integers(0, count))
    skipped = data.draw(st.sets(st.integers(0, count - 1), max_size=8))
    runs = []

    def test(at):
        if at in skipped:
            return "skip"
        runs.append(at)
        return "bad" if at >= first_bad else "good"

    good, bad = narrow(count, test)
    assert good < first_bad <= bad
    assert set(range(good + 1, bad)) <= skipped
    assert len(runs) <= count.bit_length() + len(skipped)
