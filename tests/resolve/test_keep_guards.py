import textwrap

import pytest

from tests.support.audit import guarded
from tests.support.resolver import settle

APPLIED = [("applied", "keep-guards")]


def test_an_edit_next_to_a_guard_stays_on_its_side():
    base = "void f() {\n  setup(a);\n  launch(a);\n  finish(a);\n}\n"
    fork = base.replace("  launch(a);\n", "#ifndef USE_ROCM\n  launch(a);\n#endif\n")

    def edited(text):
        return text.replace("setup(a)", "setup(a, 1)").replace("launch(a)", "launch(a, 2)")

    result = settle("k.cu", base, fork, edited(base))
    assert (result.states, result.text) == (APPLIED, edited(fork))


PYTHON = '''\
def run(x):
    plan = make_plan(x)
    note = """first
second"""
    plan.start(note)
    return plan


def other():
    pass
'''


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("width", ["  ", "    "])
def test_python_is_dedented_merged_and_indented_again(width, end):
    def guarded(text):
        head, body = text.split("\n", 1)
        body, tail = body.split("    return plan\n")
        lines = [(width + line if line[0] == " " else line) for line in body.splitlines(True)]
        arm = f"    if IS_HIP_EXTENSION:\n    {width}return None\n    else:\n"
        return f"{head}\n{arm}{''.join(lines)}    return plan\n{tail}"

    upstream = PYTHON.replace("first\n", "first\nbetween\n").replace("(x)\n", "(x)\n    check()\n")
    upstream = upstream.replace("pass", "return 1")
    texts = (text.replace("\n", end) for text in (PYTHON, guarded(PYTHON), upstream))
    result = settle("run.py", *texts)
    assert set(result.states) == set(APPLIED)
    assert result.text == guarded(upstream).replace("\n", end)


def test_lines_after_a_python_guard_are_not_indented_with_it():
    base = "def f(a):\n    one(a)\n    two(a)\n    three(a)\n"
    fork = base.replace("    one(a)\n", "    if not IS_HIP_EXTENSION:\n        one(a)\n")
    upstream = base.replace("one(a)", "one(a, 1)").replace("two(a)", "two(a, 2)")
    expected = fork.replace("one(a)", "one(a, 1)").replace("two(a)", "two(a, 2)")
    assert settle("a.py", base, fork, upstream).text == expected


def test_a_cmake_edit_reaches_an_arm_that_lies_outside_the_hunk():
    link = "target_link_libraries(tests PUBLIC CUDA::cudart GTest::main)\n"
    hip = "target_link_libraries(tests PUBLIC hip::host hip::device)\n"
    base = f"project(x)\n{link}set(A 1)\nset(B 2)\ninstall(tests)\n"
    fork = base.replace(
        f"{link}set(A 1)\n", f"if(USE_CUDA)\n  {link}set(A 1)\nelse()\n  {hip}endif()\n"
    )
    upstream = base.replace("GTest::main", "GTest::main CUDA::nvrtc")
    result = settle("CMakeLists.txt", base, fork, upstream)
    assert result.decision.strategy == "keep-guards"
    assert result.accepted.text == fork.replace("GTest::main", "GTest::main CUDA::nvrtc")


EDGE_BASE = "void f() {\n  first();\n  tensor_cores();\n  last();\n}\n"
EDGE_FORK = EDGE_BASE.replace(
    "  tensor_cores();\n", "#ifndef USE_ROCM\n  tensor_cores();\n#endif\n"
)


@pytest.mark.parametrize(("call", "inside_first"), [("log_it", False), ("cudnnCreate", True)])
def test_at_an_edge_both_places_are_proposed(call, inside_first):
    line = f"  {call}();\n"
    result = settle("k.cu", EDGE_BASE, EDGE_FORK, EDGE_BASE.replace("  last", line + "  last"))
    places = [f"#endif\n{line}", f"{line}#endif\n"]
    assert result.states == [("proposed", "keep-guards")]
    assert result.candidates[:2] == (places[::-1] if inside_first else places)


def test_a_copy_in_the_hip_arm_is_offered_the_same_edit():
    base = "void f() {\n  cudaMemsetAsync(out, 0, size);\n}\n"
    hip = "#ifdef USE_ROCM\n  hipMemsetAsync(out, 0, size);\n#else\n"
    fork = base.replace("  cuda", hip + "  cuda").replace("}", "#endif\n}")
    result = settle("k.cu", base, fork, base.replace("size)", "size, stream)"))
    assert result.states == [("proposed", "keep-guards")]
    counts = [text.count(", stream)") for text in result.candidates[:2]]
    assert sorted(counts) == [1, 2]


def test_a_hip_arm_that_uses_what_upstream_removed_is_not_applied():
    body = "  auto where = locate(op);\n  emit_shift(where, op, width, flags, mode);\n"
    base = f"void f() {{\n{body}}}\nint where;\n"
    hip = "#ifdef USE_ROCM\n  amd::lower(where);\n#else\n"
    fork = base.replace(body, f"{hip}{body}#endif\n")
    upstream = base.replace(
        body, "  auto at = locate(op);\n  emit_shift(at, op, width, flags, mode);\n"
    )
    decision = settle("k.cu", base, fork, upstream).decision
    assert decision.state == "proposed"
    assert "`where`" in decision.reason


def test_an_emptied_arm_is_never_applied():
    result = settle("k.cu", EDGE_BASE, EDGE_FORK, EDGE_BASE.replace("  tensor_cores();\n", ""))
    assert "applied" not in dict(result.states)


def test_guard_names_and_polarity_come_from_config(fork):
    base = "int a = 1;\nint b = 2;\nint c = 3;\n"
    guarded = base.replace("int b = 2;\n", "#ifdef WITH_NV\nint b = 2;\n#endif\n")
    fork.diverge({"k.h": base}, {"k.h": guarded}, {"k.h": base.replace("2", "20")})
    report = fork.merge("--no-headers", config="guards: {c: {cuda: WITH_NV}}")
    assert [(c["state"], c["strategy"]) for c in report["conflicts"]] == APPLIED
    assert fork.show("k.h").decode() == guarded.replace("2", "20")


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("#ifndef USE_ROCM\n", '#else\n  NVTE_ERROR("no");\n#endif\n'),
        ("#if !defined(USE_ROCM) && CUDA_VERSION >= 12000\n", "#endif\n"),
        ("#if defined(USE_ROCM) || defined(SLOW)\n  fallback();\n#else\n", "#endif\n"),
    ],
)
def test_short_arms_and_compound_tests(head, tail):
    fork = EDGE_BASE.replace("  tensor_cores();\n", f"{head}  tensor_cores();\n{tail}")
    result = settle("k.cu", EDGE_BASE, fork, EDGE_BASE.replace("cores()", "cores(flags)"))
    assert (result.states, result.text) == (APPLIED, fork.replace("cores()", "cores(flags)"))


def body(names):
    return "".join(f"  do_{name}(x);\n" for name in names)


@pytest.mark.parametrize("order", ["bacd", "acbd", "acdb", "cabd", "bcad", "badc"])
def test_a_reordering_never_changes_what_hip_runs(order):
    fork = f"{body('a')}#ifndef USE_ROCM\n{body('b')}#endif\n{body('cd')}"
    result = settle("k.cu", body("abcd"), fork, body(order))
    is_applied = all(state == "applied" for state, _ in result.states)
    assert not is_applied or f"USE_ROCM\n{body('b')}#endif" in result.text


@pytest.mark.parametrize(("inside", "order"), [(3, "abecd"), (4, "abdec")])
def test_a_crossing_in_lines_that_merge_cleanly_holds_back_the_guards_hunk(inside, order):
    fork = f"#ifndef USE_ROCM\n{body('abcde'[:inside])}#endif\n{body('abcde'[inside:])}"
    decision = settle("k.cu", body("abcde"), fork, body(order).replace("a(x)", "a(x, 1)")).decision
    assert decision.state != "applied"
    assert "across the guard's edge" in decision.candidates[0].reason


def test_a_statement_that_moves_far_out_of_its_guard_is_not_applied():
    rest = "".join(f"    step{n}(x)\n" for n in range(60))
    fork = "def f(x):\n    if not IS_HIP_EXTENSION:\n        a(x)\n        b(x)\n" + rest
    base, upstream = (f"def f(x):\n    a(x)\n{each}" for each in (f"    b(x)\n{rest}", rest))
    assert settle("a.py", base, fork, upstream).states == APPLIED
    assert settle("a.py", base, fork, f"{upstream}    b(x)\n").decision.state != "applied"


def test_an_edit_is_not_applied_to_one_of_two_cuda_arms():
    line = "  tensor_cores();\n"
    arms = f"#ifdef USE_ROCM\n  amd();\n#elif CUDA_VERSION > 11\n{line}#else\n{line}#endif\n"
    upstream = EDGE_BASE.replace("cores()", "cores(flags)")
    result = settle("k.cu", EDGE_BASE, EDGE_BASE.replace(line, arms), upstream)
    assert "applied" not in dict(result.states)


def test_a_docstring_follows_the_indentation_that_the_fork_gave_it():
    base = 'def f(x):\n    """Doc.\n\n    More.\n    """\n    return g(x)\n'
    upstream = base.replace("More.", "More text.")

    def guarded(text):
        return "if not IS_HIP_EXTENSION:\n" + textwrap.indent(text, "    ")

    assert settle("a.py", base, guarded(base), upstream).text == guarded(upstream)


def test_a_guard_that_tests_a_renamed_parameter_is_not_applied():
    base = "def h(x): pass\ndef f(x):\n    go(x)\n"
    fork = base.replace("    go", "    if not IS_HIP_EXTENSION and x.ok:\n        go")
    upstream = base.replace("f(x)", "f(y)").replace("go(x)", "go(y)")
    assert settle("a.py", base, fork, upstream).decision.state != "applied"


STORE = "  store(stream, out);\n"


@pytest.mark.parametrize(
    ("hip", "theirs", "doubt"),
    [
        ("", "  store(out, stream);\n  check(out);\n", "guard's edge"),
        ("", "  check(stream);\n  store(out, stream);\n", "guard's edge"),
        ("  hip_store();\n", f"  if (ready) {{\n  {STORE}  }}\n", "new block"),
        ("", f"  if (ready) {{\n  {STORE}    count();\n  }}\n", "new block"),
    ],
)
def test_what_upstream_adds_around_an_edit_is_not_kept_from_hip_unseen(hip, theirs, doubt):
    sides = (STORE, guarded(STORE.rstrip(), hip.rstrip()), theirs)
    result = settle("a.cu", *(f"void f() {{\n  first();\n{side}  last();\n}}\n" for side in sides))
    [offer, *_] = [each for each in result.decision.candidates if each.strategy == "keep-guards"]
    assert result.decision.state != "applied"
    assert doubt in offer.reason


def test_a_python_guard_that_holds_only_pass_is_emptied():
    base = "def f(x):\n    if x:\n        pack(x)\n    one()\n    two()\n"
    fork = base.replace("pack(x)", "if not IS_HIP_EXTENSION:\n            pack(x)")
    upstream = base.replace("pack(x)", "pass") + "    return pack(x)\n"
    assert settle("a.py", base, fork, upstream).decision.state != "applied"
