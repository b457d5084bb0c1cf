"""Candidates are audited, and ranked again after each answer. Their numbers never change."""

import pytest

from tests.support.resolver import settle

BRANCH = "ifu"
PAD = "".join(f"    step_{n}()\n" for n in range(6))
HEAD = "from steps import " + ", ".join(f"step_{n}" for n in range(6)) + "\n\n\n"


def program(first, last):
    return {"a.py": f"{HEAD}def run(x):\n    {first}\n{PAD}    {last}\n"}


@pytest.fixture
def needed(fork):
    """A clean line of the fork's uses a name that only its side of the hunk sets."""
    fork.diverge(
        program("y = x", "return y"),
        program("y = wave = x * 64", "return y + wave"),
        program("y = abs(x) or 1", "return y"),
    )
    return fork


def status(fork):
    return fork.ifu("status", "--branch", BRANCH, "--format", "json").json["conflicts"]


def best(conflict):
    return conflict["candidates"][conflict["best"] - 1]


def test_show_gives_the_findings_that_depend_on_the_answer(needed):
    (conflict,) = needed.merge("--no-headers", "--branch", BRANCH)["conflicts"]
    shown = needed.ifu("show", conflict["id"], "--branch", BRANCH, "--format", "json").json
    adds = {c["strategy"]: [f["message"] for f in c["adds"]] for c in shown["candidates"]}
    assert adds["take-upstream"] == ["`wave` is not defined."]
    assert adds["take-fork"] == best(shown)["adds"] == []
    page = needed.ifu("show", conflict["id"], "--branch", BRANCH).out
    assert "adds error undefined-name" in page


def test_a_candidate_that_adds_an_error_gives_way(fork):
    versions = (
        program("y = x", "return y"),
        program("y = x * 64", "return y"),
        program("y = size = abs(x)", "return y + size"),
    )
    fork.diverge(*versions)
    config = "rules: [{paths: '*', propose: take-fork}]"
    (conflict,) = fork.merge("--no-headers", "--accept-proposals", config=config)["conflicts"]
    first, second = conflict["candidates"]
    assert (conflict["state"], conflict["strategy"]) == ("applied", "take-upstream")
    assert [f["message"] for f in first["clears"]] == [f["message"] for f in second["adds"]] != []


@pytest.mark.parametrize("side", ["fork", "upstream"])
def test_an_answer_ranks_its_neighbours_again_and_keeps_their_numbers(fork, side):
    fork.diverge(*(program(f"y = {n}", f"return {n}") for n in (1, 2, 3)))
    fork.merge("--no-headers", "--branch", BRANCH)
    first, before = status(fork)
    fork.ifu("resolve", "--branch", BRANCH, first["id"], "--take", side)
    (after,) = status(fork)
    assert best(after)["text"] == after["sides"][side]
    assert after["candidates"] == before["candidates"]


def test_a_side_that_drops_a_guard_is_listed_last_and_never_accepted():
    guarded = "#ifdef USE_ROCM\nint wave = 64;\n#else\nint wave = 32;\n#endif\n"
    result = settle(
        "a.cu", "int wave = 32;\n", guarded, "long lanes = 32;\n", use=("take-upstream",)
    )
    last = result.decision.candidates[-1]
    assert (last.strategy, last.must_ask) == ("take-upstream", True)
    assert "guarded ROCm branch" in last.reason
    assert result.accepted.decision.state == "open"


def test_two_candidates_of_one_strategy_say_how_they_differ():
    result = settle("a.py", "", "one()\n", "two()\n", propose=("keep-both",))
    assert result.decision.candidates[1].reason.endswith("1 has `one()`, it has `two()`.")


def added_by(conflict):
    return [[finding["message"] for finding in each["adds"]] for each in conflict["candidates"]]


def test_a_use_of_what_the_file_defines_only_on_cuda_is_shown(fork):
    old = "#ifndef USE_ROCM\nint launch_graph(int x) {{ return x; }}\n#endif\n"
    old += "int run(int x) {{\n  {}\n}}\n"
    base = old.replace("#ifndef USE_ROCM\n", "").replace("#endif\n", "")
    fork.diverge(
        {"a.cu": base.format("return x;")},
        {"a.cu": old.format("return x * 64;")},
        {"a.cu": base.format("return launch_graph(x + 1);")},
    )
    fork.merge("--no-headers", "--branch", BRANCH)
    (conflict,) = status(fork)
    shown = fork.ifu("show", conflict["id"], "--branch", BRANCH, "--format", "json").json
    adds = {c["strategy"]: [f["check"] for f in c["adds"]] for c in shown["candidates"]}
    assert (adds["take-upstream"], adds["take-fork"]) == (["guard-contract"], [])


def test_an_edit_that_follows_a_move_is_audited_where_it_lands(fork):
    setup = "def setup(device):\n    device.reset_peak_memory()\n    device.set_seed(1234)\n"
    setup += "    device.warm_up(32)\n    device.synchronize_all()\n"
    kept, other = (f"{name}_{n} = {n}\n" for name, n in (("kept", 1), ("other", 2)))
    ported = setup.replace("(32)", "(wave_size)")
    fork.diverge(
        {"a.py": kept + PAD.replace("    ", "# ") + setup, "b.py": other},
        {"a.py": "wave_size = 64\n" + kept + PAD.replace("    ", "# ") + ported},
        {"a.py": kept + PAD.replace("    ", "# "), "b.py": other + setup},
    )
    fork.merge("--no-headers", "--branch", BRANCH)
    (conflict,) = status(fork)
    assert conflict["candidates"][0]["strategy"] == "follow-move"
    assert added_by(conflict)[0] == ["In b.py: `wave_size` is not defined."]
    assert best(conflict)["adds"] == []


def test_show_says_which_answers_leave_a_new_source_out_of_the_build(fork):
    listing = "add_library(kernels\n  gemm.cu\n  {})\n".format
    sources = {"gemm.cu": "int gemm();\n", "norm.cu": "int norm();\n"}
    fork.diverge(
        {"CMakeLists.txt": listing("norm.cu"), **sources},
        {"CMakeLists.txt": listing("norm_rocm.cu"), "norm_rocm.cu": "int norm();\n"},
        {"CMakeLists.txt": listing("norm.cu pad.cu"), "pad.cu": "int pad() { return 1; }\n"},
    )
    config = "rules: [{paths: '*', propose: [take-fork, take-upstream]}]"
    (conflict,) = fork.merge("--no-headers", "--branch", BRANCH, config=config)["conflicts"]
    shown = fork.ifu("show", conflict["id"], "--branch", BRANCH, "--format", "json").json
    adds = {c["strategy"]: [f["message"] for f in c["adds"]] for c in shown["candidates"]}
    assert adds["take-upstream"] == []
    assert adds["take-fork"][0].startswith("In pad.cu: This new source is in no build list")
