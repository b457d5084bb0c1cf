"""Whatever `translate` applies is upstream's text in HIP's names, with the fork's own edits."""

from tests.support.properties import Case, check_against_model
from tests.support.resolver import settle

CALLS = {
    "cudaMalloc": "hipMalloc",
    "cudaFreeHost": "hipHostFree",
    "cudaMemset": "hipMemset",
    "cudaSetDevice": "hipSetDevice",
    "step": "step",
}


def text(statements, in_hip):
    lines = (
        f"  {CALLS[call] if in_hip else call}({', '.join(rest)});\n" for call, *rest in statements
    )
    return f"void run() {{\n{''.join(lines)}}}\n"


def generate(rng):
    base = [[rng.choice(list(CALLS)), f"arg{n}"] for n in range(12)]
    fork, upstream, right, clashes = [], [], [], False
    for n, statement in enumerate(base):
        own = [*statement, "wide"] if rng.random() < 0.08 else statement
        edit = rng.choice(["keep"] * 5 + ["change", "delete", "add"])
        new = [rng.choice(list(CALLS)), f"new{n}"]
        theirs = {"keep": [statement], "change": [new], "delete": [], "add": [statement, new]}[edit]
        clashes |= own != statement and edit in ("change", "delete")
        fork.append(own)
        upstream += theirs
        right += [own if each is statement else each for each in theirs]
    texts = text(base, False), text(fork, True), text(upstream, False)
    return Case("k.cu", *texts, [] if clashes else [text(right, True)])


def in_hip(text):
    """What merges cleanly is for the port to translate."""
    for cuda, hip in CALLS.items():
        text = text.replace(cuda, hip)
    return text


def test_applied_results_are_the_models():
    check_against_model(
        "translate", generate, least_share=0.4, quick=120, meaning=in_hip, use=("translate",)
    )


HEAD = "void a() { cudaMalloc(p); cudaFree(p); }\n\n\n"


def settled(base, fork, upstream, path="k.cu"):
    return settle(path, HEAD + base, HEAD.replace("cuda", "hip") + fork, HEAD + upstream)


def test_a_struct_that_hip_has_as_a_typedef():
    old, new = "struct cudaLaunchParams *p;\n", "struct cudaLaunchParams *all;\n"
    assert settled(old, "hipLaunchParams *p;\n", new).text.endswith("\nhipLaunchParams *all;\n")


def test_line_ends_survive():
    sides = (
        HEAD + "cudaFree(a);\n",
        HEAD.replace("cuda", "hip") + "hipFree(a);\n",
        HEAD + "cudaFree(b);\n",
    )
    result = settle("k.cu", *(side.replace("\n", "\r\n") for side in sides))
    assert result.text.endswith("\r\nhipFree(b);\r\n")


def test_a_name_of_unknown_spelling_is_only_proposed():
    result = settled("cudaFree(a);\n", "hipFree(a);\n", "cudaFreeLater(a);\n")
    assert result.decision.state != "applied"
    assert any("`cudaFreeLater`" in each.reason for each in result.decision.candidates)


def test_a_line_that_the_fork_edited_is_not_brought_back_by_a_move():
    gap = "int x;\nint y;\nint z;\n"
    result = settled(
        f"launch(grid, 32);\n{gap}cudaFree(a);\n",
        f"launch(grid, 64);\n{gap}hipFree(a);\n",
        f"launch(grid, 32);\n{gap}cudaFree(b);\nlaunch(grid, 32);\n",
    )
    assert result.decision.state != "applied"


def test_a_cuda_arm_keeps_cudas_names():
    fork = "#ifdef USE_ROCM\nhipFree(a);\n#else\ncudaFree(a);\n#endif\n"
    result = settled("cudaFree(a);\n", fork, "cudaFree(b);\n")
    assert "#else\ncudaFree(b);\n#endif" in result.accepted.text
