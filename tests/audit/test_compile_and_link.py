"""What a compiler, a linker or a first call would refuse after a clean merge."""

import pytest

from tests.support.audit import GAP, audited, guarded, places

PLAN = "void plan_cache(int a) {}"
OTHER = {"other.txt": "other\n"}


@pytest.mark.parametrize("has_twin", [False, True])
def test_declared_for_both_but_defined_on_cuda(fork, has_twin):
    base = {"a.h": "void plan_cache(int a);\n", "a.cu": f"{PLAN}\n"}
    port = {"a.cu": guarded(PLAN)} | ({"r.hip": f"{PLAN}\n"} if has_twin else {})
    found = audited(fork, base, port, {"b.cu": "void b() { plan_cache(1); }\n"})
    assert places(found) == ([] if has_twin else [("guard-contract", "error", "b.cu", 1)])


@pytest.mark.parametrize(
    ("hip", "use", "is_broken"),
    [
        (None, "run(sm);", True),
        ("  int sm = 0;", "run(sm);", False),
        (None, "run(device.sm);", False),
        (None, "for (int sm = 0; sm < 2; ++sm) run(sm);", False),
        (None, "}\nvoid g(int sm) { run(sm);", False),
    ],
)
def test_a_local_variable_of_a_cuda_arm(fork, hip, use, is_broken):
    def source(declaration, last):
        return {"a.cu": f"void f() {{\n{declaration}{GAP}  {last}\n}}\n"}

    local = "  const int sm = arch();"
    base, new = (source(f"{local}\n", last) for last in ("run();", use))
    found = audited(fork, base, source(guarded(local, hip), "run();"), new)
    assert places(found, "guard-contract") == [("error", "a.cu", 10)] * is_broken


@pytest.mark.parametrize(("owner", "is_broken"), [("Plan", True), ("lib::Other", False)])
def test_a_guarded_field(fork, owner, is_broken):
    field = "  int sm_margin;"
    base, port = ({"a.h": f"struct Plan {{\n{x}\n}};\n"} for x in (field, guarded(field)))
    found = audited(fork, base, port, {"b.cu": f"int b({owner} p) {{ return p.sm_margin; }}\n"})
    assert places(found) == [("guard-contract", "error", "b.cu", 1)] * is_broken


@pytest.mark.parametrize(
    ("path", "fix", "expected"),
    [
        ("a.cu", guarded("void f() {") + "}\n", ("syntax", "error", "a.cu", 0)),
        ("a.py", "if 1:\n    return\n", ("syntax", "error", "a.py", 2)),
        ("a.cu", "#ifdef __HIP_PLATFORM_AMD_\n#endif\n", ("guard-contract", "warning", "a.cu", 1)),
        ("a.cu", "#define FULL_MASK 0xffffffff\n", ("hazard", "warning", "a.cu", 1)),
    ],
)
def test_slips(fork, path, fix, expected):
    assert places(audited(fork, {path: "\n"}, OTHER, {"u.txt": "u\n"}, {path: fix})) == [expected]


@pytest.mark.parametrize(
    ("old", "new", "call", "severity"),
    [
        ("class f:\n    margin: int", "class f:\n    slack: int", "f(margin=2)", "error"),
        ("def f(a, b=1): ...", "def f(a, eps=0, b=1): ...", "f(1, 2)", "warning"),
    ],
)
def test_arguments_that_lost_their_place(fork, old, new, call, severity):
    own = {"r.py": f"from a import f\n{call}\n"}
    found = audited(fork, {"a.py": f"{old}\n"}, own, {"a.py": f"{new}\n"})
    assert places(found) == [("api-drift", severity, "r.py", 2)]
