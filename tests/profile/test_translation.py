"""How a fork's CUDA names come to work on ROCm, and what it writes in their place."""

import pytest

from ifu.config.guards import GuardSettings
from ifu.profile.substitutions import substitutions_in
from ifu.syntax.guarded import GuardedSource
from tests.support.profiles import profile_of

BODY = "cudaMalloc(p);\ncudaMemset(p);\ncudaFree(p);\n"
IN_PLACE = BODY.replace("cuda", "hip")
ALIASES = "".join(f"#define cuda{n} hip{n}\n" for n in ("Malloc", "Memset", "Free"))


@pytest.mark.parametrize(
    ("edits", "way"),
    [
        ({"a.cu": IN_PLACE}, "in-place"),
        ({"a.cu": IN_PLACE.replace("\n", "\r\n")}, "in-place"),
        ({"a.cu": IN_PLACE, "setup.py": "hipify('.')\n"}, "build"),
        ({"CMakeLists.txt": "# run hipify one day\n"}, "none"),
        ({"hip.h": ALIASES}, "aliases"),
        ({"hip.h": ALIASES.replace("cuda", "cuMem"), "tools/hipify.py": ""}, "build"),
        ({"hip.h": f"{ALIASES}#define cudaSuccess hipSuccess\n", "hipify.py": ""}, "aliases"),
        ({"a.cu": BODY.replace("cuda", "gpu")}, "none"),
        ({"a.cu": BODY.replace("cudaFree", "hipFree")}, "none"),
    ],
)
def test_way(edits, way):
    assert profile_of({"a.cu": BODY}, edits).translation.way == way


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("__nv_bfloat16 x;", "amd_bf16 x;", {b"__nv_bfloat16": b"amd_bf16"}),
        ('#include "cudawrap.h"', '#include "rocmwrap.h"', {b"cudawrap.h": b"rocmwrap.h"}),
        ("// cudaError", "// hipError", {}),
        ("f(nvmlDev);\ng(nvmlDev);", "f(cudaDev);\ng(cudaDev);", {}),
        ("f(CUBLAS_ALGO);\ng(CUBLAS_ALGO);", "f(flags);\ng(flags);", {}),
        ("f(cudaOne);\ng(cudaOne);", "f(hipTwo);\ng(cudaOne);", {}),
        (
            "#if CUDART_VERSION > 1\n#endif\n#if CUDART_VERSION > 2\n#endif",
            "#if HIP_VERSION > 1\n#endif\n#if CUDART_VERSION > 2\n#endif",
            {},
        ),
    ],
)
def test_own_spellings(old, new, expected):
    profile = profile_of({"a.cu": f"{BODY}{old}\n"}, {"a.cu": f"{IN_PLACE}{new}\n"})
    assert profile.translation.own_spellings == expected


def test_a_file_that_the_fork_left_in_cudas_names_is_not_rewritten():
    profile = profile_of({"a.cu": BODY, "nv.cu": BODY, "plain.cu": "int x;\n"}, {"a.cu": IN_PLACE})
    paths = ("a.cu", "nv.cu", "plain.cu", "new.cu")
    assert [profile.translation.rewrites(path) for path in paths] == [True, False, True, True]


def test_the_projects_own_header_is_not_translated():
    translation = profile_of({"a.cu": BODY, "cuda.h": ""}, {"a.cu": IN_PLACE}).translation
    line = b'#include "cuda.h"\n'
    text = GuardedSource(line, "c", GuardSettings())
    assert dict(translation.translated_lines("a.cu", text, [0])) == {0: line.rstrip()}
    assert translation.translated(line) == b'#include "hip/hip_runtime.h"\n'


@pytest.mark.parametrize(("defined", "is_own"), [(3, True), (1, False)])
def test_a_family_is_the_projects_if_it_defines_most_of_it(defined, is_own):
    names = ["ncclOpen", "ncclPush", "ncclClose"]
    base = "".join(f"\nint {n}(int a) {{}}" for n in names[:defined]) + "();".join(
        [*names, ""]
    ).join(("\n ", "\n"))
    assert profile_of({"a.cc": base}, {"a.cc": f"{base}int x;\n"}).is_own_name(b"ncclNew") == is_own


def test_a_substitution_keeps_the_context_that_its_examples_share():
    base = "a = cfg->threads - WARP;\nint x;\nb = cfg->threads - WARP;\nc = 1;\n"
    fork = base.replace(" - WARP", "").replace("c = 1", "c = 2")
    (found,) = substitutions_in(profile_of({"a.cu": base}, {"a.cu": fork}).difference.files["a.cu"])
    parts = (b"".join(part) for part in (found.left, found.old, found.right))
    assert (*parts, found.new, found.times) == (b"=cfg->threads", b"-WARP", b";", b"", 2)
