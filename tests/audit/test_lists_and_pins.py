"""Build lists, test lists, submodules, pinned versions and headers."""

import pytest

from tests.support.audit import GAP, PY_GAP, audited, findings, merge_by_hand, places
from tests.support.fork import Fork, Submodule

CUDA_LIST = "set(SOURCES\n    src/a.cu\n    src/b.cu{})\n" + PY_GAP
SOURCES = {
    "CMakeLists.txt": CUDA_LIST.format(""),
    "src/a.cu": "int a;\n",
    "src/b.cu": "int b;\n" + GAP,
}


def split_list(cuda="", hip="src/a.cu src/b.cu"):
    arms = f"{CUDA_LIST.format(cuda)}else()\nset(SOURCES {hip})\n"
    return {"CMakeLists.txt": f"if(USE_CUDA)\n{arms}endif()\n"}


NEW_SOURCE = {"CMakeLists.txt": CUDA_LIST.format("\n    src/c.cu"), "src/c.cu": "int c;\n"}


@pytest.mark.parametrize(
    ("resolution", "expected"),
    [
        (split_list("\n    src/c.cu"), [("warning", "src/c.cu", 0)]),
        (split_list(), [("warning", "src/c.cu", 0)]),
        (split_list("\n    src/c.cu", "src/a.cu src/b.cu src/c.cu"), []),
        (split_list("\n    src/c.cu", "src/*.cu"), []),
    ],
)
def test_a_new_source(fork, resolution, expected):
    assert (
        places(audited(fork, SOURCES, split_list(), NEW_SOURCE, resolution), "sources") == expected
    )


def test_a_new_source_in_a_new_folder(fork):
    found = audited(fork, SOURCES, split_list(), {"moe/permute/c.cu": "int c;\n"})
    assert places(found, "sources") == [("warning", "moe/permute/c.cu", 0)]


def test_a_new_source_that_is_only_included(fork):
    found = audited(
        fork, SOURCES, split_list(), {"src/c.cu": "int c;\n", "src/a.cu": '#include "c.cu"\n'}
    )
    assert places(found) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("rocm/CMakeLists.txt", "add_library(r ../src/b.cu)\n"),
        ("setup_rocm.py", "SOURCES = ['src/b.cu']\n"),
    ],
)
def test_a_listed_source_is_gone(fork, path, text):
    upstream = {
        "src/b.cu": None,
        "src/d.cu": SOURCES["src/b.cu"],
        "CMakeLists.txt": CUDA_LIST.format("").replace("b.cu", "d.cu"),
    }
    found = audited(fork, SOURCES, {path: text}, upstream)
    assert ("sources", "error", path, 1) in places(found)
    assert "src/d.cu" in found[0]["fix"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pytest tests/test_a.py\n", [("warning", "tests/test_new.py", 0)]),
        ("run test_a.py\n", [("warning", "tests/test_new.py", 0)]),
        ("pytest tests/test_a.py\n# test_new.py needs cuDNN\n", []),
        ("pytest tests\n", []),
    ],
)
def test_a_new_test_and_rocms_ci_list(fork, script, expected):
    found = audited(
        fork,
        {"tests/test_a.py": "a = 1\n"},
        {"ci/run.sh": script},
        {"tests/test_new.py": "b = 1\n"},
    )
    assert places(found, "sources") == expected


def test_a_listed_test_is_gone(fork):
    found = audited(
        fork,
        {"tests/test_a.py": "a = 1\n"},
        {"ci/run.sh": "pytest tests/test_a.py\n"},
        {"tests/test_a.py": None},
    )
    assert places(found) == [("sources", "error", "ci/run.sh", 1)]


def pin(number):
    return {"lib": Submodule(str(number) * 40)} if number else {}


@pytest.mark.parametrize(
    ("own", "theirs", "result", "expected"),
    [
        (0, 3, 3, []),
        (4, 0, 4, []),
        (0, 3, 5, []),
        (0, 3, 2, [("error", "stale")]),
        (4, 0, 2, [("error", "backwards")]),
        (0, 0, 1, [("error", "backwards")]),
        (0, 1, 1, [("warning", "backwards")]),
        (4, 3, 4, [("warning", "was kept")]),
        (4, 3, 3, [("warning", "replaced")]),
    ],
)
def test_submodule_pins(fork, own, theirs, result, expected):
    fork.commit({".gitmodules": '[submodule "lib"]\n\tpath = lib\n\turl = ../lib\n'} | pin(1))
    found = audited(fork, pin(2), {"a": ""} | pin(own), {"b": ""} | pin(theirs), pin(result))
    assert [f["severity"] for f in found] == [severity for severity, _ in expected]
    assert all(words in f["message"] for f, (_, words) in zip(found, expected, strict=True))


def test_the_submodules_own_history_gives_the_order(fork, tmp_path):
    library = Fork(tmp_path / "library")
    first, second, third = ({"lib": Submodule(library.commit({"a": text}))} for text in "123")
    section = {".gitmodules": '[submodule "lib"]\n\tpath = lib\n\turl = ../library\n'}
    merge_by_hand(fork, section | first, third, second, second)
    assert places(findings(fork, "HEAD")) == [("submodule", "warning", "lib", 0)]
    fork.git("clone", "-q", "--bare", str(library.path), ".git/modules/lib")
    assert places(findings(fork, "HEAD")) == [("submodule", "error", "lib", 0)]


def test_a_submodule_that_lost_its_section(fork):
    section = '[submodule "lib"]\n\tpath = lib\n\turl = ../lib\n'
    found = audited(
        fork, {"a": ""}, {"b": ""}, {".gitmodules": section} | pin(1), {".gitmodules": ""}
    )
    assert places(found, "submodule") == [("error", "lib", 0)]


def test_a_version_that_changed_and_a_companion_that_did_not(fork):
    found = audited(
        fork,
        {"requirements.txt": "torch==2.1\nnumpy>=1.2\n"},
        {"requirements-rocm.txt": "torch==2.1\nnumpy>=1.0\n"},
        {"requirements.txt": "torch==2.2\nnumpy>=1.3\n"},
    )
    assert places(found, "pins") == [
        ("warning", "requirements-rocm.txt", 1),
        ("note", "requirements.txt", 1),
    ]
    assert found[1]["evidence"] == ["numpy: >=1.2 -> >=1.3", "torch: ==2.1 -> ==2.2"]


@pytest.mark.parametrize(
    ("follower", "config"),
    [
        ("pins/triton-rocm.txt", None),
        ("amd.pin", "audit: {companions: [{pin: pins/triton.txt, follower: amd.pin}]}"),
    ],
)
def test_a_pin_file_that_did_not_follow(fork, follower, config):
    found = audited(
        fork,
        {"pins/triton.txt": "aaa\n"},
        {follower: "bbb\n"},
        {"pins/triton.txt": "ccc\n"},
        config=config,
    )
    assert places(found) == [("pins", "warning", follower, 0)]


def test_headers(fork):
    marked = "# This file was modified for portability to AMDGPU\n"
    base = {"a.py": PY_GAP, "b.py": "b = 1\n"}
    merge_by_hand(
        fork,
        base,
        {"a.py": "a = 1\n" + PY_GAP, "b.py": marked + "b = 2\n"},
        {"a.py": PY_GAP + "c = 1\n"},
    )
    assert places(fork.ifu("audit", "--format", "json").json["findings"]) == [
        ("header", "warning", "a.py", 1)
    ]
    assert findings(fork) == []
    assert (
        fork.ifu("audit", "--format", "json", config="headers: {enabled: no}").json["findings"]
        == []
    )


def test_a_pin_file_in_upstreams_own_folder_for_rocm(fork):
    pin, follower = "ci/rocm/triton.txt", "ci/rocm/triton-rocm.txt"
    found = audited(fork, {pin: "aaa\n"}, {follower: "bbb\n"}, {pin: "ccc\n"})
    assert places(found) == [("pins", "warning", follower, 0)]
