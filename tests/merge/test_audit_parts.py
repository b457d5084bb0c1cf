"""An audit that reuses earlier ones finds what a whole one finds."""

import os
import random

import pytest

from ifu.merge import audit_parts
from tests.support.audit import findings, guarded, merge_by_hand, places

HEADER = "#pragma once\nstruct Link {\n  int %s;\n  float %s;\n};\n"
USE = '#include "link.h"\nfloat own(Link* link) {\n  return %s;\n}\n'
LIST = "add_library(app %s)\nif(NOT USE_ROCM)\n  target_sources(app PRIVATE %s)\nendif()\n"
HELPER = "def helper(%s):\n    return 0\n"
BASE = {
    "link.h": HEADER % ("hopCount", "laneWidth"),
    "CMakeLists.txt": LIST % ("main.cc", "fast.cu"),
    "main.cc": "int main() {\n  return 0;\n}\n",
    "fast.cu": "int fastPath() {\n  return 1;\n}\n",
    "pkg/__init__.py": "from .core import helper\n",
    "pkg/core.py": HELPER % "size",
    "pkg/idle.py": "VALUE = 1\n",
}
FORK = {
    "own.cc": USE % "link->hopCount",
    "CMakeLists.txt": LIST % ("main.cc own.cc", "fast.cu"),
    "user.py": "from pkg import helper\nfrom pkg.idle import VALUE\n\nhelper(size=VALUE)\n",
}
UPSTREAM = {
    "link.h": HEADER % ("hops", "laneRate"),
    "fast.cu": "int fastPath() {\n  return cuMemMap();\n}\nint newPath() {\n  return 2;\n}\n",
    "main.cc": "int main() {\n  return newPath();\n}\n",
    "pkg/core.py": HELPER % "count",
}
# What a person might make of each file, besides a side's version or none.
EDITS = {
    "link.h": [HEADER % ("hopCount", "laneRate")],
    "own.cc": [USE % "link->hopCount * link->laneWidth", guarded(USE % "link->laneWidth")],
    "CMakeLists.txt": [LIST % ("main.cc fast.cu", "own.cc"), LIST % ("own.cc", "main.cc fast.cu")],
    "main.cc": [guarded(UPSTREAM["main.cc"])],
    "hip.cc": ["int newPath() {\n  return 3;\n}\n"],
    "pkg/__init__.py": ["from .other import helper\n", "from .core import *\n"],
    "pkg/core.py": ["from .other import helper\n", "from . import helper\n"],
    "pkg/other.py": [HELPER % "size", "from .core import helper\n"],
    "pkg/idle.py": ["OTHER = 1\n"],
    "user.py": ["from pkg.core import helper\n\nhelper(count=1)\n"],
}


@pytest.fixture
def audit_after(fork, monkeypatch):
    merge_by_hand(fork, BASE, FORK, UPSTREAM)
    findings(fork, "HEAD")

    def run(files):
        fork.commit(files)
        reusing = findings(fork, "HEAD")
        with monkeypatch.context() as patch:
            patch.setenv("IFU_NO_CACHE", "1")
            assert reusing == findings(fork, "HEAD")
        return " ".join(f"{each['path']}: {each['message']}" for each in reusing)

    return run


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits(audit_after, fork, seed):
    chance, seen = random.Random(seed), set()
    for _ in range(15):
        path = chance.choice(sorted(EDITS))
        versions = [*EDITS[path] * 2, *(side.get(path) for side in (BASE, FORK, UPSTREAM))]
        if (text := chance.choice(versions)) or (fork.path / path).exists():
            seen.add(audit_after({path: text}))
    assert len(seen) > 3


def test_a_file_that_shared_one_word_with_a_change_comes_to_share_another(fork):
    base, upstream = (
        {"a.h": text} for text in ("int oldName();  // legacy\n", "int other(int);\n")
    )
    own = {"first.cc": "int first;\n", "own.cc": '#include "a.h"\nint legacy = 0;\n'}
    merge_by_hand(fork, base, own, upstream)
    assert not findings(fork, "HEAD")

    fork.commit({"own.cc": '#include "a.h"\nint legacy = oldName();\n'})

    assert places(findings(fork, "HEAD")) == [("api-drift", "error", "own.cc", 2)]


def test_a_file_that_neither_side_changed_breaks_its_user(audit_after):
    assert "user.py: `VALUE` is no longer" in audit_after({"pkg/idle.py": "OTHER = 1\n"})


def test_a_list_decides_whether_a_source_counts(audit_after):
    assert "own.cc: Upstream removed" not in audit_after(
        {"CMakeLists.txt": EDITS["CMakeLists.txt"][0]}
    )
    assert "own.cc: Upstream removed" in audit_after({"CMakeLists.txt": FORK["CMakeLists.txt"]})


def test_an_edit_repeats_only_the_checks_that_read_it(audit_after, fork, monkeypatch):
    ran, run_check = set(), audit_parts.run_check

    def noting(merged, path, name):
        ran.add((path, name))
        return run_check(merged, path, name)

    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    monkeypatch.setattr(audit_parts, "run_check", noting)
    fork.commit({"own.cc": EDITS["own.cc"][0]})

    findings(fork, "HEAD")

    assert {("own.cc", "syntax"), ("link.h", "api-drift")} <= ran
    assert ("link.h", "syntax") not in ran
    assert not any(path.endswith(".py") for path, _ in ran)

    ran.clear()
    fork.commit({"CMakeLists.txt": "# The same sources.\n" + FORK["CMakeLists.txt"]})
    findings(fork, "HEAD")
    assert ("CMakeLists.txt", "syntax") in ran
    assert ("link.h", "api-drift") not in ran


@pytest.mark.parametrize("path", ["ci/data.d/own.txt", "ci/data.d"], ids=["folder", "file"])
@pytest.mark.parametrize("is_there", [False, True], ids=["comes", "goes"])
def test_what_a_path_in_a_script_leads_to(fork, path, is_there):
    """Both sides removed the folder beside the script, and only upstream the one at the top."""
    base = {"data.d/a.txt": "a\n", "ci/data.d/b.txt": "b\n"}
    own = {"ci/run.sh": "cat data.d\n", "ci/data.d/b.txt": None}
    merge_by_hand(fork, base, own, dict.fromkeys(base), {path: "own\n"} if is_there else None)
    stale = [("error", "ci/run.sh", 1)]
    assert places(findings(fork, "HEAD"), "named-path") == ([] if is_there else stale)

    fork.commit({path: None if is_there else "own\n"})

    assert places(findings(fork, "HEAD"), "named-path") == (stale if is_there else [])


def test_a_path_that_is_not_utf8(audit_after):
    path = os.fsdecode(b"caf\xe9.cc")
    assert audit_after({path: USE % "link->laneWidth"}).count("`laneWidth`") == 1
    assert "`laneWidth`" not in audit_after({path: None})
