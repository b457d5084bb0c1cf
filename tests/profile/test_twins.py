"""Twins and wrappers are paired by what they hold."""

import pytest

from ifu.config.profile import DeniedTwins, TwinPair, TwinSettings
from ifu.profile.twins import find_twins
from ifu.profile.wrappers import find_wrappers
from tests.support.profiles import difference


def function(name, vendor="cuda"):
    body = "".join(f"  {name}_step{n}(queue);\n" for n in range(9))
    return f"void {name}(int queue) {{\n{body}  {vendor}Free({name}_data);\n}}\n"


def pairs(base, fork, originals=None, **settings):
    found = find_twins(difference(base, fork), TwinSettings(**settings), originals)
    return [(twin.path, twin.original, twin.is_whole) for twin in found]


@pytest.mark.parametrize(
    ("original", "twin"),
    [
        ("ops.cu", "ops.hip"),
        ("ops.cuh", "ops.hiph"),
        ("cuda/cuda_blas.cc", "rocm/rocm_blas.cc"),
        ("src/api.h.in", "tools/api.h"),
    ],
)
def test_a_copy_whatever_its_suffix_or_folder(original, twin):
    assert pairs({original: function("a")}, {twin: function("a", "hip")}) == [
        (twin, original, True)
    ]


def test_a_copy_under_another_name_is_found_among_the_given_files():
    base, fork = {"a.cu": function("a")}, {"other.hip": function("a", "hip")}
    assert pairs(base, fork, ["a.cu"]) == [("other.hip", "a.cu", True)]


def test_functions_from_several_files():
    base = {f"{n}.cc": "".join(function(n + k) for k in "xyz") for n in "ab"}
    fork = {"tool.cpp": function("ax") + function("by") + function("own")}
    found = find_twins(difference(base, fork), TwinSettings(), base)
    assert [(twin.original, twin.functions, twin.is_whole) for twin in found] == [
        ("a.cc", (("ax", "ax"),), False),
        ("b.cc", (("by", "by"),), False),
    ]


def test_a_python_back_end_with_other_bodies():
    backend = "class {}:\n    def run(self):\n        return {}()\n"
    base, fork = (
        {"cuda_be.py": backend.format("Nv", "a")},
        {"rocm_be.py": backend.format("Mi", "b")},
    )
    [twin] = find_twins(difference(base, fork), TwinSettings())
    assert twin.functions == (("Mi.run", "Nv.run"),)


def test_a_licence_and_includes_make_no_twin():
    head = "".join(f"// Licence, line {n}\n#include <header{n}.h>\n" for n in range(20))
    assert pairs({"a/x.cc": head + function("a")}, {"b/x.cc": head + function("b")}) == []


def test_overrides():
    base, fork = {"a.cu": function("a")}, {"a.hip": function("a"), "z.hip": function("z")}
    found = pairs(base, fork, add=(TwinPair("z.hip", "a.cu"),), deny=(DeniedTwins("a.*"),))
    assert found == [("z.hip", "a.cu", True)]


def test_a_wrapper_only_includes():
    fork = {
        "hip/a.hip": '// For ROCm\n#define X 1\n#include "../a.cu"\n',
        "b.hip": '#include "a.cu"\nint b;\n',
    }
    found = find_wrappers(difference({"a.cu": function("a")}, fork))
    assert [(each.path, each.source) for each in found] == [("hip/a.hip", "a.cu")]
