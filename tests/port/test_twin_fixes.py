"""Twins, wrappers and lists, from the merge to the committed fix."""

from tests.support.audit import GAP, findings, guarded, merge_by_hand
from tests.support.fixes import fix, ported, states

OPS = "void run(int n) {\n  cudaMalloc(n);\n  fill(n);\n  launch(n);\n  cudaFree(n);\n}\n"
SYNCED = OPS.replace("  cudaFree", "  cudaDeviceSynchronize();\n  cudaFree")


def hip(text):
    return text.replace("cuda", "hip")


def shown(repo, path):
    return repo.show(path).decode()


def test_a_twin_keeps_its_line_ends_and_is_fixed_once(fork):
    twin, expected = (hip(each).replace("\n", "\r\n").encode() for each in (OPS, SYNCED))
    ported(fork, {"ops.cu": OPS}, {"ops.hip": twin}, {"ops.cu": SYNCED})
    assert shown(fork, "ops.hip") == expected.decode()
    assert fix(fork, "--all")["findings"] == []
    assert shown(fork, "ops.hip") == expected.decode()


def test_what_no_grammar_reads_in_the_original_is_no_fault_of_the_twin(fork):
    old = OPS + "MAKE(float, 1)\n"
    new = old + "MAKE(half, 2)\nMAKE(char, 3)\n"
    ported(fork, {"ops.cu": old}, {"ops.hip": hip(old)}, {"ops.cu": new})
    assert shown(fork, "ops.hip") == hip(new)


def test_a_clash_is_an_open_conflict_in_the_twin(fork):
    twin = hip(OPS).replace("launch(n)", "launch(64)")
    upstream = {"ops.cu": OPS.replace("launch(n)", "launch(blocks)")}
    report = ported(fork, {"ops.cu": OPS}, {"ops.hip": twin}, upstream)
    assert report["needs_person"]
    assert "<<<<<<< fork\n  launch(64);\n||||||| base" in shown(fork, "ops.hip")


def test_a_python_arm_takes_the_edit_at_its_own_depth(fork):
    body = "    a = load(x)\n    b = scale(a)\n    c = shift(b)\n    return store(c)\n"
    new = body.replace("    c =", "    check(b)\n    c =")

    def arms(cuda, rocm):
        cuda, rocm = (each.replace("    ", "        ") for each in (cuda, rocm))
        rocm = rocm.replace("load", "read")
        return f"from m import *\ndef f(x):\n    if is_hip():\n{rocm}    else:\n{cuda}"

    head = "from m import *\ndef f(x):\n"
    texts = (head + body, arms(body, body), head + new, arms(new, body))
    merge_by_hand(fork, *({"a.py": each} for each in texts))
    fork.ifu("fix", "--all", "--no-headers")
    assert fork.show("a.py", "HEAD").decode() == arms(new, new)


def test_a_c_arm(fork):
    own = {"a.cu": guarded(OPS.rstrip(), hip(OPS).replace("fill", "wave_fill").rstrip())}
    ported(fork, {"a.cu": OPS}, own, {"a.cu": SYNCED})
    expected = guarded(SYNCED.rstrip(), hip(SYNCED).replace("fill", "wave_fill").rstrip())
    assert shown(fork, "a.cu") == expected


def test_arms_in_two_guards_in_a_row(fork):
    def arms(text):
        return f"#ifndef USE_ROCM\n{text}#endif\n\n#ifdef USE_ROCM\n{hip(text)}#endif\n"

    ported(fork, {"a.cu": OPS}, {"a.cu": arms(OPS)}, {"a.cu": SYNCED})
    assert shown(fork, "a.cu") == arms(SYNCED)


def test_a_copied_list_gets_the_new_member(fork):
    old = "#define ALL(f) \\\n  ADD(f, TREE) \\\n  ADD(f, RING)\n"
    new = old.replace("RING)", "RING) \\\n  ADD(f, STAR)")
    own = "#define OWN(f) \\\n  NAME(TREE), \\\n  NAME(RING)\n"
    ported(fork, {"a.h": old + GAP}, {"a.h": old + GAP + own}, {"a.h": new + GAP})
    assert shown(fork, "a.h") == new + GAP + own.replace("RING)", "RING), \\\n  NAME(STAR)")


def test_wrappers_come_and_go_with_their_entries(fork):
    base = {f"{name}.cu": f"int {name};\n" for name in "abc"}
    own = {f"hip/{name}.hip": f'#include "../{name}.cu"\n' for name in "abc"}
    listed = "add_library(x\n  hip/a.hip\n  hip/{}.hip\n  hip/{}.hip\n)\n".format
    upstream = {"b.cu": None, "d.cu": "void fresh() {}\n"}
    report = ported(fork, base, own | {"CMakeLists.txt": listed("b", "c")}, upstream)
    assert {(kind, state) for kind, _, state in states(report)} == {("wrapper", "applied")}
    assert shown(fork, "hip/d.hip") == '#include "../d.cu"\n'
    assert shown(fork, "CMakeLists.txt") == listed("c", "d")


def test_a_new_file_gets_a_twin(fork):
    new = "void fresh() {\n  cudaFree(0);\n}\n"
    ported(fork, {"k/ops.cu": OPS}, {"k/ops.hip": hip(OPS)}, {"k/new.cu": new})
    assert shown(fork, "k/new.hip") == hip(new)


def test_a_test_list_follows(fork):
    base = {f"t/test_{name}.py": f"def test_{name}():\n    assert {name!r}\n" for name in "abc"}
    own = {"ci.sh": "".join(f"pytest t/test_{name}.py\n" for name in "abc")}
    moved = {"t/test_a.py": None, "u/test_a.py": base["t/test_a.py"]}
    ported(fork, base, own, moved | {"t/test_b.py": None, "t/test_d.py": "import os\n"})
    assert shown(fork, "ci.sh").split()[1::2] == ["u/test_a.py", "t/test_c.py", "t/test_d.py"]


def test_a_build_file_that_another_has_replaced(fork):
    lists = "add_library(x a.cu)\n"
    own = {"Makefile": "all:\n\thipcc a.cu\n"}
    resolution = own | {"CMakeLists.txt": lists + "if(USE_ROCM)\n  enable_language(HIP)\nendif()\n"}
    base = {"Makefile": "all:\n\tnvcc a.cu\n", "a.cu": "int a;\n"}
    merge_by_hand(fork, base, own, {"Makefile": None, "CMakeLists.txt": lists}, resolution)
    assert [f["path"] for f in findings(fork) if f["check"] == "sources"] == ["Makefile"]
    fork.ifu("fix", "--all", "--no-headers")
    assert "Makefile" not in fork.paths("HEAD")


def test_a_borrowed_function_gets_no_conflict(fork):
    text = OPS + "void rest() {\n" + "".join(f"  other{n}();\n" for n in range(20)) + "}\n"
    own = {"tool/utils.cpp": OPS.replace("launch(n)", "launch(64)")}
    upstream = {"init.cc": text.replace("launch(n)", "launch(blocks)")}
    report = ported(fork, {"init.cc": text}, own, upstream)
    assert [f["path"] for f in report["findings"] if f["check"] == "twin-arm"] == list(own)
    assert states(report) == []
