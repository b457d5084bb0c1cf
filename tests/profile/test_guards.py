"""The guards and widened conditions that a fork's difference shows."""

import pytest

from ifu.config.guards import GuardNames, GuardSettings
from ifu.syntax.guarded import GuardedSource
from tests.support.profiles import profile_of


def learned(path, text):
    guards = profile_of({}, {path: text}).learned_guards
    return [(each.name, each.meaning) for each in guards if each.is_sure]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.h", "#ifdef APP_USE_HIP\n#endif\n", [("APP_USE_HIP", "hip")]),
        ("a.h", "#ifdef USE_HIP_GRAPHS\n#endif\n", []),
        ("a.h", "#ifdef SKIP_ROCM\n#endif\n", []),
        (
            "a.h",
            "#ifdef RED\n#include <hip/hip_runtime.h>\n#else\n#include <cuda.h>\n#endif\n",
            [("RED", "hip")],
        ),
        (
            "a.h",
            "#if BUILD_CUDA\n#elif BUILD_HIP\n#endif\n",
            [("BUILD_CUDA", "cuda"), ("BUILD_HIP", "hip")],
        ),
        ("a.py", "size = 64 if ON_ROCM else 32\n", [("ON_ROCM", "hip")]),
        ("a.py", "assert not using_rocm(), 'no'\n", [("using_rocm", "hip")]),
        (
            "a.py",
            "@pytest.mark.skipif(HAS_ROCM, reason='no')\ndef test(): ...\n",
            [("HAS_ROCM", "hip")],
        ),
        ("a.py", "def is_cuda():\n    return torch.version.hip is None\n", [("is_cuda", "cuda")]),
        (
            "a.py",
            "no_amd = pytest.mark.skipif(torch.version.hip, reason='')\n",
            [("no_amd", "skip")],
        ),
        ("a.py", "if x.is_cuda or is_rocm():\n    pass\n", []),
    ],
)
def test_learned(path, text, expected):
    assert learned(path, text) == expected


def off_rocm(text):
    guards = GuardSettings(python=GuardNames(("ON_ROCM",), ("is_cuda",)), skips=("no_amd",))
    source = GuardedSource(text.encode(), "python", guards)
    return [not source.on_hip(n) for n, line in enumerate(source.lines) if b"work" in line]


@pytest.mark.parametrize(
    ("text", "is_off"),
    [
        ("if is_cuda():\n    work()\n", True),
        ("if plat.is_cuda():\n    work()\n", True),
        ("if tensor.is_cuda:\n    work()\n", False),
        ("def f(t):\n    assert t.is_cuda\n    work()\n", False),
        ("work(tensor.is_cuda)\n", False),
        ("def f():\n    assert is_cuda()\n    work()\n", True),
        ("def f():\n    if ON_ROCM:\n        return\n    work()\n", True),
        ("x = None if ON_ROCM else work()\n", True),
        ("@marks.no_amd\ndef test():\n    work()\n", True),
        ("@no_amd_yet\ndef test():\n    work()\n", False),
        ("@unittest.skipUnless(is_cuda(), 'no')\ndef test():\n    work()\n", True),
        ("@unittest.skipUnless(ON_ROCM, 'no')\ndef test():\n    work()\n", False),
        ("pytestmark = pytest.mark.skipif(ON_ROCM, reason='')\ndef test():\n    work()\n", True),
        ("pytestmark = pytest.mark.skipif(ON_ROCM, reason='')\nimport work\n", False),
    ],
)
def test_what_rocm_never_reaches(text, is_off):
    assert off_rocm(text) == [is_off]


@pytest.mark.parametrize(
    ("wide", "narrow", "is_habit"), [(3, 1, True), (1, 0, False), (2, 2, False)]
)
def test_a_widening_is_a_habit_if_the_fork_mostly_makes_it(wide, narrow, is_habit):
    text = "#if defined(APP_CUDA_ON) || defined(USE_ROCM)\n#endif\n" * wide
    (found,) = profile_of({}, {"a.h": text + "#ifdef APP_CUDA_ON\n#endif\n" * narrow}).widenings
    assert (found.narrow, found.written, found.example) == (
        "APP_CUDA_ON",
        "defined(USE_ROCM)",
        "a.h:1",
    )
    assert found.is_habit == is_habit
