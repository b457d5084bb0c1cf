"""Twins, copies, wrappers and lists that did not follow, and files that ROCm does not build."""

import pytest

from tests.support.audit import GAP, PY_GAP, audited, findings, guarded, merge_by_hand, places

OPS = "void run(int n) {\n  cudaMalloc(n);\n  fill(n);\n  launch(n);\n  cudaFree(n);\n}\n"
SCALED = OPS.replace("  cudaFree", "  update_scale_inverse(n);\n  cudaFree")


def hip(text):
    return text.replace("cuda", "hip")


@pytest.mark.parametrize(
    ("port", "clears"),
    [
        (hip(SCALED), True),
        (hip(OPS).replace("  hipFree", "  scale[n] = 1 / scale[n];\n  hipFree"), True),
        (hip(OPS).replace("  fill", "  rocm_update_inverse_scale(n);\n  fill"), True),
        (hip(OPS).replace("Malloc(n)", "Malloc(2 * n)"), False),
        (hip(OPS).replace("  hipFree", "  // update_scale_inverse(n);\n  hipFree"), False),
    ],
    ids=["as upstream", "in place", "under another name", "another edit", "a comment"],
)
def test_new_behaviour_stands_until_it_is_ported(fork, port, clears):
    [found] = audited(fork, {"ops.cu": OPS}, {"ops.hip": hip(OPS)}, {"ops.cu": SCALED})
    assert (found["check"], found["severity"], found["path"]) == ("twin-arm", "warning", "ops.hip")
    assert found["evidence"] == ["ops.cu:5: update_scale_inverse(n);"]
    fork.write({"ops.hip": port})
    assert [f["id"] for f in findings(fork) if f["check"] == "twin-arm"] == (
        [] if clears else [found["id"]]
    )


def test_an_arm_whose_body_is_another_implementation_in_its_own_file(fork):
    def arms(text):
        return {"gemm.cu": guarded(text.rstrip(), '#include "lt.hip"')}

    own = "void run(int n) {\n  other_library(n);\n}\n"
    ported = arms(OPS) | {"lt.hip": own}
    [found] = audited(fork, {"gemm.cu": OPS}, ported, {"gemm.cu": SCALED}, arms(SCALED))
    assert (found["severity"], found["path"]) == ("warning", "gemm.cu")
    assert "lt.hip" in found["message"]
    assert "`update_scale_inverse`" in found["message"]
    fork.write({"lt.hip": own.replace("}", "  update_scale_inverse(n);\n}")})
    assert places(findings(fork)) == []


@pytest.mark.parametrize(("changed", "expected"), [("fill", 1), ("other", 0)])
def test_a_copied_function(fork, changed, expected):
    text = OPS + "void rest() {\n" + "".join(f"  other{n}();\n" for n in range(20)) + "}\n"
    upstream = {"init.cc": text.replace(changed, "renewed", 1)}
    found = audited(fork, {"init.cc": text}, {"tool/utils.cpp": OPS}, upstream)
    assert places(found) == [("twin-arm", "warning", "tool/utils.cpp", 3)] * expected


def test_a_twin_that_upstream_keeps_and_forgot(fork):
    base = {"ops.cu": OPS, "ops.hip": hip(OPS)}
    found = audited(fork, base, {"notes": ""}, {"ops.cu": SCALED})
    assert places(found) == [("twin-arm", "warning", "ops.hip", 0)]


@pytest.mark.parametrize(
    ("old", "new", "own"),
    [
        (
            "mask[peer] |= (1<<channel);\n",
            "mask[peer] |= (1UL<<channel);\n",
            "mask[peer + ranks * NET_INDEX_BASE] |= (1<<channel);\n",
        ),
        ('use(name="ext_cuda");\n', 'use(name="ext_2_cuda");\n', 'use(1, name="ext_cuda");\n'),
        (
            "ADD(f, TREE)\nADD(f, RING)\n",
            "ADD(f, TREE)\nADD(f, RING)\nADD(f, STAR)\n",
            "OWN(TREE)\nOWN(RING)\n",
        ),
    ],
)
def test_a_copied_line_or_list(fork, old, new, own):
    found = audited(fork, {"a.cc": old + GAP}, {"a.cc": old + GAP + own}, {"a.cc": new + GAP})
    assert [(f["check"], f["severity"]) for f in found] == [("twin-arm", "warning")]
    assert found[0]["id"].startswith("3cdeb21b-")  # as stored waivers have it
    fork.write(
        {"a.cc": new + GAP + own.replace("1<<", "1UL<<").replace("ext_", "ext_2_") + "OWN(STAR);\n"}
    )
    assert places(findings(fork)) == []


def test_a_call_is_no_copy_of_its_functions_head(fork):
    old = "def scale_rows(rows, width):\n    return rows\n" + PY_GAP
    new, own = old.replace("width", "width, *more"), "scale_rows(rows, width)\n"
    start = "rows = width = 1\n"
    trees = ({"a.py": start + text} for text in (old, old + own, new))
    assert places(audited(fork, *trees)) == []


def test_wrappers(fork):
    base = {f"{name}.cu": f"int {name};\n" for name in "abc"}
    wrappers = {f"{name}.hip": f'#include "{name}.cu"\n' for name in "abc"}
    found = audited(fork, base, wrappers, {"c.cu": None, "d.cu": "void fresh() {}\n"})
    assert places(found, "sources") == [("error", "c.hip", 1), ("warning", "d.cu", 0)]
    fork.write({"c.hip": None, "d.hip": '#include "d.cu"\n'})
    assert places(findings(fork), "sources") == []


def test_a_listed_file_that_the_merge_moved_keeps_its_entry(fork):
    base = {f"old/{name}.cc": f"int {name};\n" for name in "ab"}
    own = {"old/own.cc": "int own;\n", "CMakeLists.txt": "add_library(x old/own.cc)\n"}
    upstream = dict.fromkeys(base) | {
        path.replace("old", "new"): text for path, text in base.items()
    }
    moved = {"old/own.cc": None, "new/own.cc": "int own;\n"}
    [found] = [f for f in audited(fork, base, own, upstream, moved) if f["check"] == "sources"]
    assert (found["severity"], found["fix"]) == ("error", "Write `new/own.cc`.")


def test_a_tools_list_lacks_what_its_sources_now_call(fork):
    own = {"tool/Makefile": "all: ../src/a.cc\n\thipcc $^\n"}
    upstream = {
        "src/a.cc": "int a() { return parse(); }\n",
        "src/xml.cc": "int parse() {\n  return 1;\n}\n",
    }
    [found] = audited(fork, {"src/a.cc": "int a();\n"}, own, upstream)
    assert (found["path"], found["fix"]) == ("tool/Makefile", "Add `../src/xml.cc`.")


def test_a_list_of_every_header(fork):
    own = {"CMakeLists.txt": "add_library(x inc/a.h inc/b.h)\n"}
    found = audited(
        fork, {"inc/a.h": "int a;\n", "inc/b.h": "int b;\n"}, own, {"inc/c.h": "int c;\n"}
    )
    assert places(found) == [("sources", "warning", "inc/c.h", 0)]


@pytest.mark.parametrize("more", [{}, {"Dockerfile.rocm": "FROM scratch\n"}])
def test_a_binding_to_a_source_that_only_cuda_compiles(fork, more):
    lists = "add_library(x bind.cpp)\nif(USE_CUDA)\ntarget_sources(x PRIVATE nv.cu{})\nendif()\n"
    base = more | {"CMakeLists.txt": lists.format(""), "bind.cpp": "int a;\n", "nv.cu": "int b;\n"}
    upstream = {
        "CMakeLists.txt": lists.format(" pack.cu"),
        "pack.cu": "void pack_rows() {\n}\n",
        "bind.cpp": 'void bind() {\n  m.impl("pack", &pack_rows);\n}\n',
    }
    found = audited(fork, base, {"notes": ""}, upstream)
    assert places(found, "guard-contract") == [("error", "bind.cpp", 2)]


@pytest.mark.parametrize(("user", "expected"), [("x = 1\n", "warning"), ("import old\n", "note")])
def test_a_file_that_upstream_deleted(fork, user, expected):
    own = {"old.py": "a = 2\n", "own.py": user}
    found = audited(fork, {"old.py": "a = 1\n"}, own, {"old.py": None}, own)
    assert places(found, "sources") == [(expected, "old.py", 0)]


@pytest.mark.parametrize(
    ("table", "use", "expected"),
    [
        ("Kinds = {{'{}': 1}}", "if x:\n        return Kinds['FAST']", "error"),
        ("Kinds = {{'{}': 1}}", "if 'FAST' in Kinds:\n        return Kinds['FAST']", "warning"),
        ("class Kinds(Enum):\n        {} = 1", "if x:\n        return Kinds.FAST", "error"),
    ],
)
def test_a_member_that_only_cudas_table_has(fork, table, use, expected):
    head = "from enum import Enum\nimport torch\n"
    arms = f"if torch.version.hip:\n    {table.format('SLOW')}\nelse:\n    {table.format('FAST')}\n"
    base = {"kinds.py": head + table.format("FAST") + "\n", "use.py": "from kinds import Kinds\n"}
    upstream = {"use.py": f"from kinds import Kinds\ndef f(x):\n    {use}\n"}
    found = audited(fork, base, {"kinds.py": head + arms}, upstream)
    assert places(found, "guard-contract") == [(expected, "use.py", 4)]


@pytest.mark.parametrize(("entry", "expected"), [("own.cc", 1), ("\n# own.cc\n", 0)])
def test_drift_counts_only_in_what_rocm_builds(fork, entry, expected):
    own = {"own.cc": '#include "api.h"\n', "CMakeLists.txt": f"add_library(x {entry})\n"}
    found = audited(fork, {"api.h": "int a;\n"}, own, {"api.h": None})
    assert len(places(found)) == expected


def test_a_header_that_the_forks_script_writes(fork):
    own = {"own.cc": '#include "params.inc"\n', "jit.py": 'write(out / "params.inc")\n'}
    assert places(audited(fork, {"params.inc": "int a;\n"}, own, {"params.inc": None})) == []


def test_a_template_is_not_read_as_c(fork):
    arms = "{% if a %}\nint size = 1;\n{% endif %}\n"
    base = {"k.cu": "{% set n = 1 %}\n" + GAP}
    found = audited(
        fork,
        base,
        {"k.cu": arms + base["k.cu"]},
        {"k.cu": base["k.cu"] + "{% if b %}\nvoid f() {\n{% else %}\nvoid g() {\n{% endif %}\n}\n"},
    )
    assert places(found) == []


def test_tests_outside_the_forks_testpaths_do_not_run(fork):
    own = {"pytest.ini": "[pytest]\ntestpaths = tests/rocm\n"}
    upstream = {f"tests/{name}/test_a.py": "import pynvml\n" for name in ("rocm", "nv")}
    merge_by_hand(fork, {"a.py": PY_GAP}, own, upstream)
    assert places(findings(fork), "cuda-only") == [("error", "tests/rocm/test_a.py", 1)]


def test_a_twin_with_its_own_version_of_the_line(fork):
    twin = hip(OPS).replace("launch(n)", "launch(n, 64)")
    upstream = {"ops.cu": OPS.replace("launch(n)", "launch(n + 1)")}
    found = audited(fork, {"ops.cu": OPS}, {"ops.hip": twin}, upstream)
    assert places(found) == [("twin-arm", "warning", "ops.hip", 0)]


def test_a_like_message_is_no_copy(fork):
    line = 'log("Disabling {} as {} does not support this");\n'.format
    old, new, own = line("A", "it"), line("A", "version 2"), line("B", "it")
    found = audited(fork, {"a.cc": old + GAP}, {"a.cc": old + GAP + own}, {"a.cc": new + GAP})
    assert places(found, "twin-arm") == []


@pytest.mark.parametrize(("call", "expected"), [("return pad(1);", "error"), ("", "warning")])
def test_an_unlisted_source_is_an_error_if_rocm_calls_it(fork, call, expected):
    own = {"CMakeLists.txt": "add_library(x a.cc)\n"}
    upstream = {
        "a.cc": f"int pad(int n);\nint a() {{\n  {call}\n}}\n",
        "pad.cc": "int pad(int n) {\n  return n;\n}\n",
    }
    found = audited(fork, {"a.cc": "int a();\n"}, own, upstream)
    assert places(found, "sources") == [(expected, "pad.cc", 0)]


@pytest.mark.parametrize(
    ("gone", "new", "kept"),
    [
        ("p/x.py", "p/x/__init__.py", "p/x.py"),
        ("p/x/__init__.py", "p/x.py", "p/x/__init__.py"),
        ("p/x/__init__.py", "p/x.py", "p/x/rocm.py"),
    ],
)
def test_a_module_and_a_package_of_one_name(fork, gone, new, kept):
    own = {kept: "a = 2\n"}
    found = audited(fork, {gone: "a = 1\n"}, own, {gone: None, new: "def b():\n    pass\n"}, own)
    assert places(found, "sources") == [("error", kept, 0)]


def test_modules_that_only_unchosen_scripts_import(fork):
    init = "import torch\nif not torch.version.hip:\n    from . import nv\n"
    base = {"p/__init__.py": "from . import nv\n", "p/nv.py": ""}
    own = {"pytest.ini": "[pytest]\ntestpaths = tests/rocm\n", "p/__init__.py": init}
    upstream = {
        "benchmarks/bench.py": "import pynvml\nimport p.one\n",
        "p/one.py": "import pynvml\nimport p.two\n",
        "p/two.py": "import pynvml\nimport p.one\n",
        "p/public.py": "import pynvml\n",
    }
    assert places(audited(fork, base, own, upstream), "cuda-only") == [
        ("warning", "p/public.py", 1)
    ]


@pytest.mark.parametrize(("name", "expected"), [("ops_rocm", "warning"), ("old_ops", "note")])
def test_a_python_twin_counts_unless_it_is_a_spare(fork, name, expected):
    text = "def run(n):\n" + "".join(f"    step{n}(n)\n" for n in range(10))
    base = {"p/__init__.py": "", "p/ops.py": text}
    upstream = {"p/ops.py": text.replace("step4(n)", "step4(n, 1)")}
    found = audited(fork, base, {f"p/{name}.py": text}, upstream)
    assert places(found, "twin-arm") == [(expected, f"p/{name}.py", 0)]


@pytest.mark.parametrize(("body", "expected"), [("other(x)", 1), ("self.forward_cuda(x)", 0)])
def test_a_function_for_rocm_beside_upstreams(fork, body, expected):
    text = (
        "class Op:\n    def forward_cuda(self, x):\n        x = scale(x)\n        return run(x)\n"
    )
    own = f"    def forward_hip(self, x):\n        return {body}\n"
    new = text.replace("        return", "        x = clamp(x)\n        return")
    base, ported, upstream = (
        {"op.py": each} for each in (text + PY_GAP, text + PY_GAP + own, new + PY_GAP)
    )
    found = [f for f in audited(fork, base, ported, upstream) if f["check"] == "twin-arm"]
    assert [f["message"] for f in found] == [
        "This twin of `Op.forward_cuda` lacks 1 of upstream's edits. New there: `clamp`."
    ] * expected


def test_a_new_file_among_twinned_ones(fork):
    upstream = {"k/new.cu": "void fresh() {\n  cudaFree(0);\n}\n"}
    found = audited(fork, {"k/ops.cu": OPS}, {"k/ops.hip": hip(OPS)}, upstream)
    [fix] = [f["fix"] for f in found if f["check"] == "sources"]
    assert fix.startswith("Add k/new.hip,")
    fork.write({"k/new.hip": hip(upstream["k/new.cu"])})
    assert places(findings(fork), "sources") == []


def test_a_configured_original_that_is_no_file(fork):
    config = "profile: {twins: {add: [{twin: z.hip, original: src/gem.cu}]}}"
    sides = {"src/gemm.cu": "int a;\n"}, {"z.hip": "int z;\n"}, {"src/gemm.cu": "int b;\n"}
    (found,) = audited(fork, *sides, config=config)
    assert (found["severity"], found["path"]) == ("warning", "z.hip")
    assert found["fix"] == "Did you mean `src/gemm.cu`?"
