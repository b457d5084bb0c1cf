"""Translations, aliases, widenings, substitutions and guards, from the merge to the branch."""

import pytest

from tests.support.audit import GAP
from tests.support.fixes import fix, states

BODY = f"void f() {{ cudaMalloc(p); cudaMemset(p); cudaFree(p); }}\n{GAP}"
NEW = "// It frees the host's.\nvoid g() { cudaFreeHost(p); }"
ALIASES = "".join(f"#define cuda{n} hip{n}\n" for n in ("Free", "Malloc", "Memset"))


def in_hip(text):
    return text.replace("cudaFreeHost", "hipHostFree").replace("cuda", "hip")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_new_lines_are_translated_in_place(fork, end):
    sides = (BODY, in_hip(BODY), BODY + NEW)
    report = fork.diverge(*({"a.cu": text.replace("\n", end).encode()} for text in sides)).merge(
        "--no-headers"
    )
    assert states(report) == [("translation", "a.cu", "applied")]
    assert fork.show("a.cu").decode() == in_hip(BODY + NEW).replace("\n", end)


def test_a_guessed_spelling_is_only_proposed(fork):
    new = "void g() { cudaFreeLater(p); }\n"
    report = fork.diverge({"a.cu": BODY}, {"a.cu": in_hip(BODY)}, {"a.cu": BODY + new}).merge(
        "--no-headers"
    )
    assert states(report) == [("translation", "a.cu", "proposed")]


def test_two_files_that_need_one_alias(fork):
    report = fork.diverge(
        {"a.cu": BODY}, {"hip.h": ALIASES}, {"a.cu": BODY + NEW, "b.cu": NEW}
    ).merge("--no-headers", config="fixes: [{paths: '*', use: alias}]")
    alias = "#define cudaFreeHost hipHostFree\n"
    assert fork.show("hip.h").decode() == ALIASES.replace("hipFree\n", f"hipFree\n{alias}")
    assert [each for each in report["findings"] if each["check"] == "cuda-only"] == []


def test_a_condition_is_widened(fork):
    def blocks(names, test):
        return "".join(f"{test}\nint {name};\n#endif\n{GAP}" for name in names)

    narrow, wide = "#ifdef APP_USE_CUDA", "#if defined(APP_USE_CUDA) || defined(APP_USE_HIP)"
    sides = blocks("ab", narrow), blocks("ab", wide), blocks("abc", narrow)
    fork.diverge(*({"a.h": text} for text in sides)).merge("--no-headers")
    fix(fork, "--all")
    assert fork.show("a.h").decode() == blocks("abc", wide)


def test_substitutions_are_proposed(fork):
    def kernels(names):
        return "".join(
            f"  __device__ void {n}() {{\n    use({n}, size - WARP);\n  }}\n{GAP}" for n in names
        )

    def port(text):
        return text.replace(" - WARP", "").replace(
            "  __device__", "  __attribute__((noinline))\n  __device__"
        )

    sides = kernels("ab"), port(kernels("ab")), kernels("abc")
    report = fork.diverge(*({"a.h": text} for text in sides)).merge("--no-headers")
    assert states(report) == [("substitution", "a.h", "proposed")] * 2
    fix(fork, "--all")
    assert fork.show("a.h").decode() == port(kernels("abc"))


def test_a_guard_is_only_proposed(fork):
    own = {"old.cu": "#ifdef __HIP_PLATFORM_AMD__\nint wave;\n#endif\n"}
    fork.diverge({"k.cu": GAP}, own, {"k.cu": GAP + "void f() {\n  cudnnCreate(0);\n}\n"})
    report = fork.merge("--no-headers")
    assert states(report) == [("guard", "k.cu", "proposed")]
    fix(fork, report["fixes"][0]["id"])
    assert b"#ifndef __HIP_PLATFORM_AMD__\n  cudnnCreate(0);\n#endif\n" in fork.show("k.cu")
