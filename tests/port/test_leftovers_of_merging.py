"""What a merge doubled, dropped or silenced, and the fixes that `--all` takes or leaves."""

import pytest

from ifu.port.duplicates import without_repeat
from ifu.syntax.duplicates import find_duplicates
from ifu.syntax.source import Source
from tests.support.audit import GAP, PY_GAP, audited, findings, merge_by_hand, places
from tests.support.fixes import fix, ported, states


def fixed(repo, path):
    repo.ifu("fix", "--all", "--no-headers", "--branch", "dev")
    return repo.show(path, "dev").decode()


def doubled(path, own, theirs):
    gap = GAP if path.endswith(".cc") else PY_GAP
    return {path: gap}, {path: own + gap}, {path: gap + theirs}


LIBRARY = 'TORCH_LIBRARY_FRAGMENT(app, m) {\n  m.def("%s(Tensor t) -> ()");\n%s}\n'


@pytest.mark.parametrize(
    ("path", "own", "theirs"),
    [
        ("a.cc", "int f(int n) {\n  return n;\n}\n", "int f(int n) {\n  return n + 1;\n}\n"),
        ("a.py", "@slow\ndef test_f():\n    f(1)\n", "def test_f():\n    f(2)\n"),
        ("a.py", "from old import Mode\n", "from new import Mode\n"),
        ("a.cc", LIBRARY % ("pad", ""), LIBRARY % ("pad", '  ON_CPU("pad", pad);\n')),
    ],
)
def test_of_two_copies_that_differ_upstreams_stays(fork, path, own, theirs):
    trees = doubled(path, own, theirs)
    merge_by_hand(fork, *trees)
    assert fixed(fork, path) == trees[2][path]
    assert places(findings(fork, "dev")) == []


def test_a_copy_that_was_ported_is_not_dropped(fork):
    own = "int f(int n) {\n  return hipWarp(n);\n}\n"
    merge_by_hand(fork, *doubled("a.cc", own, "int f(int n) {\n  return n;\n}\n"))
    assert own in fixed(fork, "a.cc")


def test_two_fragments_of_one_library_are_no_duplicate(fork):
    assert (
        places(audited(fork, *doubled("a.cc", LIBRARY % ("pad", ""), LIBRARY % ("cut", "")))) == []
    )


def test_a_doubled_cmake_block(fork):
    block = "if(USE_ROCM)\n  include(Hip)\nendif()\n"
    merge_by_hand(fork, *doubled("CMakeLists.txt", block, block))
    assert fixed(fork, "CMakeLists.txt").count("include(Hip)") == 1


def test_a_duplicate_beside_an_open_conflict(fork):
    text, function = f"int n = %d;\n{GAP}%s{GAP}%s", "int f() {\n  return 1;\n}\n"
    sides = (text % each for each in ((0, "", ""), (1, function, ""), (2, "", function)))
    report = ported(fork, *({"a.cc": each} for each in sides))
    assert states(report) == [("duplicate", "a.cc", "applied")]


def test_a_dropped_definition_that_is_still_imported(fork):
    old = "import os\n"
    own = f'{old}ON_ROCM = os.getenv("ROCM")\n{PY_GAP}def skip():\n    return ON_ROCM\n'
    ours = {"utils.py": own, "test_a.py": "from utils import skip\n"}
    merge_by_hand(fork, {"utils.py": old + PY_GAP}, ours, {"b.py": ""}, {"utils.py": old + PY_GAP})
    assert places(findings(fork)) == [("lost-edit", "error", "utils.py", 0)]
    assert fixed(fork, "utils.py") == own


@pytest.mark.parametrize(
    ("user", "use", "path"),
    [("a.py", "from ops import ALL\n", "ops/__init__.py"), ("a.cc", '#include "ops.h"\n', "ops.h")],
)
def test_a_dropped_new_file_that_is_still_used(fork, user, use, path):
    theirs = {user: use, path: "ALL = 1;\n", "spare.py": "x = 1\n"}
    merge_by_hand(fork, {user: "\n"}, {"own.txt": "x\n"}, theirs, {path: None, "spare.py": None})
    assert [
        (f["severity"], f["path"])
        for f in findings(fork)
        if f["fix_id"] and f["check"] == "lost-edit"
    ] == [("error", path)]
    assert fixed(fork, path) == theirs[path]


def test_the_forks_code_inside_a_string(fork):
    text = f"def paths():\n%s    return []\n{PY_GAP}%s"
    own = "    add(rocm_home)\n"
    sides = [{"a.py": text % each} for each in (("", ""), (own, ""), ("", "x = 1\n"))]
    found = audited(fork, *sides, {"a.py": text % (f'    """\n{own}    """\n', "x = 1\n")})
    assert places(found) == [("lost-edit", "warning", "a.py", 3)]


@pytest.mark.parametrize(("picked", "severity"), [("launch(grid)", "note"), ("other()", "warning")])
def test_a_cherry_pick_that_upstream_has_superseded(fork, picked, severity):
    text = "void f() {\n%s}\n"
    own, new = text % "  launch(grid);\n", {"a.cc": text % "  run_all_streams(1, 2);\n"}
    fork.diverge({"a.cc": text % ""}, {"a.cc": own}, {"a.cc": text % f"  {picked};\n"})
    fork.git("checkout", "-q", "upstream")
    fork.commit(new, "Move on")
    fork.git("checkout", "-q", "dev")
    fork.git("merge", "--no-commit", "upstream", check=False)
    fork.commit(new, "Merge upstream")
    assert places(findings(fork), "lost-edit") == [(severity, "a.cc", 2)]


def test_a_copied_list_of_requirements(fork):
    base, own = {"requirements.txt": "tqdm\n"}, {"requirements-rocm.txt": "# ROCm\ntqdm\n"}
    ported(fork, base, own, {"requirements.txt": "ninja>=1\ntqdm\nnvidia-ml-py\n"})
    assert fork.show("requirements-rocm.txt") == b"# ROCm\ntqdm\nninja>=1\n"


def steps(*names):
    return "void run(int n) {\n" + "".join(f"  {name}_step(n);\n" for name in names) + "}\n"


def test_a_tools_copy_is_fixed_only_by_name(fork):
    base, new = {"ops.cc": steps(*"abcd")}, steps(*"abcde")
    report = ported(fork, base, {"tools/ops.cc": base["ops.cc"]}, {"ops.cc": new})
    assert [(f["state"], f["optional"]) for f in report["fixes"]] == [("proposed", True)]
    fix(fork, "tools/ops.cc")
    assert fork.show("tools/ops.cc").decode() == new


@pytest.mark.parametrize(("twin", "state"), [("abcd", "proposed"), ("abcde", "applied")])
def test_a_twin_that_sat_out_earlier_updates_is_fixed_only_by_name(fork, twin, state):
    old = steps(*"abcd")
    earlier = {"ops.cu": steps(*"abcde")}
    merge_by_hand(fork, {"ops.cu": old}, {"ops.hip": old}, earlier, {"ops.hip": steps(*twin)})
    fork.git("checkout", "-q", "upstream")
    fork.commit({"ops.cu": steps(*"azbcde")}, "More")
    fork.git("checkout", "-q", "dev")
    fork.merge("--no-headers")
    assert states(fix(fork, "--all")) == [("twin", "ops.hip", state)]


def test_the_forks_own_file_went_with_its_folder(fork):
    base = {"old/a.cc": steps(*"abcd")}
    own, moved = steps(*"wxyz"), {"old/a.cc": None, "new/a.cc": base["old/a.cc"]}
    result = {"old/own.cc": None, "new/own.cc": "// moved\n" + own}
    assert places(audited(fork, base, {"old/own.cc": own}, moved, result), "lost-edit") == []


def test_an_old_guard_that_upstreams_files_use_too(fork):
    old = "#ifdef __HIP_PLATFORM_HCC__\nint %s;\n#endif\n"
    base, own = {"a.cu": old % "a"}, {"own.txt": "x\n"}
    assert places(audited(fork, base, own, {"b.cu": old % "b"})) == []


def test_one_more_imported_name_is_no_habit(fork):
    line = "from common import run%s\n"
    base = {"common.py": "run = skip = 1\n"} | dict.fromkeys(("a.py", "b.py"), line % "")
    own = dict.fromkeys(("a.py", "b.py"), line % ", skip")
    assert places(audited(fork, base, own, {"c.py": line % ""})) == []


def test_the_only_call_of_upstreams_new_function_is_dropped(fork):
    text = f"%s{GAP}void run() {{\n%s}}\n{GAP}%s"
    new = "void densify(int n) {\n  fill(n);\n  sort(n);\n}\n"
    parts = [("", "", ""), ("", "", "int own;\n"), (new, "  densify(4);\n", "")]
    sides = [{"a.cc": text % each} for each in (*parts, (new, "", "int own;\n"))]
    assert [each[0] for each in places(audited(fork, *sides), "lost-edit")] == ["warning"]


def test_a_copied_list_gets_a_requirement_for_each_python(fork):
    lines = 'numpy<2; python_version < "3.9"\nnumpy>=2; python_version >= "3.9"\n'
    base, own = {"requirements.txt": "tqdm\n"}, {"requirements-rocm.txt": "# ROCm\ntqdm\n"}
    ported(fork, base, own, {"requirements.txt": "tqdm\n" + lines})
    assert fork.show("requirements-rocm.txt").decode() == "# ROCm\ntqdm\n" + lines


LOOP = "def last(items):\n    for item in items:\n        use(item)\n%sreturn item\n"


@pytest.mark.parametrize(
    ("path", "one", "other", "is_sure"),
    [
        ("a.py", LOOP % "    ", LOOP % "        ", False),
        ("a.py", "def f(a):\n    return (a)\n", "def f(a):\n    return (a,)\n", False),
        ("a.py", "def f():\n    return 'a b'\n", "def f():\n    return 'ab'\n", False),
        (
            "a.cc",
            "int f(int n) { return (n + 1) * 2; }\n",
            "int f(int n) { return n + 1 * 2; }\n",
            False,
        ),
        (
            "a.py",
            "def f(a):\n    return g('a')\n",
            'def f(a):\n    return g(\n        "a",\n    )\n',
            True,
        ),
        ("a.cc", "int f(int n) { return n+1; }\n", "int f(int n) {\n  return n + 1;\n}\n", True),
    ],
)
def test_a_second_copy_goes_unseen_only_if_it_means_the_same(path, one, other, is_sure):
    source = Source.of(path, (one + other).encode())
    (duplicate,) = find_duplicates(path, source.data)
    remedy = without_repeat(path, source, Source.of(path, other.encode()), duplicate)
    assert (remedy.doubt == "") == is_sure
