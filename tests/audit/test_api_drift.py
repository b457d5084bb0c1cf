import pytest

from tests.support.audit import GAP, PY_GAP, audited, places

OLD = "void attend(const Tensor *q,\n            size_t heads,\n            cudaStream_t stream)"
NEW = OLD.replace("heads,", "heads, int window,")


def c_drift(fork, old, new, own):
    return audited(
        fork,
        {"api.h": f"{old}\n"},
        {"rocm/impl.cpp": f'#include "api.h"\n{own}\n'},
        {"api.h": f"{new}\n"},
    )


@pytest.mark.parametrize(
    ("old", "new", "own", "fix"),
    [
        (f"{OLD};", f"{NEW};", OLD.replace("cuda", "hip") + " {}", "it adds `window`"),
        (f"{OLD};", f"{NEW};", "void f() { attend(q, pick<1, 2>(a, b), 0); }", "it adds `window`"),
        ("int f(int n);", "int f(size_t n);", "int f(int n) { return n; }", "types"),
        (
            "void run(int a, int b = 1);",
            "void run(int a, int b);",
            "void g() { run(1); }",
            "defaults",
        ),
        ("#define CHECK(x) x", "#define CHECK(x, why) x", "void f() { CHECK(1); }", "`why`"),
        (
            "int sm_count();",
            "int multiprocessor_count();",
            "int n = sm_count();",
            "`multiprocessor_count`",
        ),
        (
            "struct Shape { int rows; };",
            "struct Shape { int height; };",
            "int f(Shape s) { return s.rows; }",
            "`height`",
        ),
        (
            "class Plan { void run(int a); };",
            "class Plan { void run(int a, int b); };",
            "void Plan::run(int a) {}",
            "`b`",
        ),
        (
            "class Plan { void run(int a); };",
            "class Plan { void run(); };",
            "void f(Plan p) { p.run(1); }",
            "drops `a`",
        ),
        ("class Workspace {};", "class Scratch {};", "Workspace w;", "`Scratch`"),
        (
            "enum Mask { kCausal, kNone };",
            "enum Mask { kCausalTop, kNone };",
            "int m = kCausal;",
            "`kCausalTop`",
        ),
    ],
)
def test_c(fork, old, new, own, fix):
    found = c_drift(fork, old, new, own)
    assert places(found) == [("api-drift", "error", "rocm/impl.cpp", 2)]
    assert fix in found[0]["fix"]


@pytest.mark.parametrize(
    ("new", "own"),
    [
        (f"{NEW};", NEW + " {}"),
        (OLD.replace("heads", "count").replace("\n", " ") + ";", OLD + " {}"),
        (OLD.replace(" stream", " stream, int w = 0") + ";", "void f() { attend(q, 1, 0); }"),
        (f"{OLD};\n{NEW};", "void f() { attend(q, 1, 0); }"),
        (f"{NEW};", "// attend(q, 1, 0);"),
    ],
)
def test_c_that_still_fits(fork, new, own):
    assert places(c_drift(fork, f"{OLD};", new, own)) == []


def test_a_declaration_that_moved_to_another_header(fork):
    found = audited(
        fork,
        {"a.h": f"{OLD};\n"},
        {"r.cpp": "void f() { attend(q, 1, 0); }\n"},
        {"a.h": '#include "b.h"\n', "b.h": f"{OLD};\n"},
    )
    assert places(found) == []


def test_a_header_that_moved(fork):
    text = f"{OLD};\n{GAP}"
    found = audited(
        fork,
        {"inc/log.h": text},
        {"r.cpp": '#include "inc/log.h"\n'},
        {"inc/log.h": None, "util/log.h": text},
    )
    assert places(found) == [("api-drift", "error", "r.cpp", 1)]
    assert "util/log.h" in found[0]["fix"]


def test_the_forks_definition_of_a_renamed_function(fork):
    base = {"api.h": "int pick_backend(int a);\n", "use.cpp": "int b = pick_backend(1);\n"}
    upstream = {path: text.replace("pick", "select") for path, text in base.items()}
    found = audited(fork, base, {"r.cpp": "int pick_backend(int a) { return a; }\n"}, upstream)
    assert places(found) == [("api-drift", "error", "r.cpp", 1)]


def test_a_binding_that_upstream_renamed(fork):
    text = 'PYBIND11_MODULE(ext, m) {{ m.def("{}", &f); }}\n'
    found = audited(
        fork,
        {"ext.cpp": text.format("te_gemm")},
        {"r.py": "import ext\next.te_gemm()\n"},
        {"ext.cpp": text.format("generic_gemm")},
    )
    assert places(found) == [("api-drift", "error", "r.py", 2)]
    assert "generic_gemm" in found[0]["fix"]


def test_the_commit_is_the_one_that_changed_the_signature(fork):
    fork.diverge({"api.h": f"{OLD};\n"}, {"r.cpp": OLD + " {}\n"}, {"api.h": f"{OLD};\nint a;\n"})
    culprit = fork.commit({"api.h": f"{NEW};\nint a;\n"}, on="upstream")
    fork.commit({"api.h": f"{NEW};\nint a, b;\n"}, on="upstream")
    assert [f["commit"] for f in fork.merge("--no-headers")["findings"]] == [culprit]


def test_the_commit_is_not_one_that_upstreams_merge_threw_away(fork):
    fork.diverge({"api.h": f"{OLD};\n"}, {"r.cpp": OLD + " {}\n"}, {})
    fork.git("branch", "side", "upstream")
    culprit = fork.commit({"api.h": f"{NEW};\n"}, on="upstream")
    fork.commit({"api.h": "// Nothing is declared here.\n"}, on="side")
    fork.git("checkout", "-q", "upstream")
    fork.git("merge", "-q", "-s", "ours", "-m", "Merge side", "side")
    fork.git("checkout", "-q", "dev")
    assert [f["commit"] for f in fork.merge("--no-headers")["findings"]] == [culprit]


LIBRARY = """\
LIMIT = 4


def scale(tensor, factor=1):
    return tensor


class Layer:
    def __init__(self, size):
        self.weight_cache = size

    def forward(self, x):
        return x
"""
SUBCLASS = "from pkg.core import Layer\nclass Rocm(Layer):\n    def {}:\n        return {}\n"


def python_drift(fork, change, own, more=None):
    base = {"pkg/__init__.py": "from .core import *\n", "pkg/core.py": LIBRARY}
    return audited(
        fork, base, {"pkg/rocm.py": own}, {"pkg/core.py": LIBRARY.replace(*change)} | (more or {})
    )


@pytest.mark.parametrize(
    ("change", "own", "line", "fix"),
    [
        (("scale", "rescale"), "from .core import scale\nscale(1)\n", 1, "`rescale`"),
        (("scale", "apply_gain"), "import pkg.core\npkg.core.scale(1)\n", 2, "`apply_gain`"),
        (("scale", "rescale"), "import pkg as p\np.scale(1)\n", 2, "`rescale`"),
        (("LIMIT", "MAX_SIZE"), "from pkg import core\nprint(core.LIMIT)\n", 2, "`MAX_SIZE`"),
        (("Layer", "Block"), "from pkg.core import (\n    Layer,\n)\n", 2, "`Block`"),
        (("scale", "rescale"), "from .core import *\nscale(1)\n", 2, "`rescale`"),
        (("factor", "gain"), "from .core import scale\nscale(1, factor='a')\n", 2, "gain"),
        (("tensor, ", "tensor, dim, "), "from .core import scale\nscale(\n    1,\n)\n", 2, "dim"),
        (("self, size", "self, size, dtype"), "from .core import Layer\nLayer(1)\n", 2, "dtype"),
        (
            ("self, size", "self, size, dtype"),
            SUBCLASS.format("__init__(self)", "super().__init__(1)"),
            4,
            "dtype",
        ),
        (("weight_cache", "cache"), SUBCLASS.format("f(self)", "self.weight_cache"), 4, "`cache`"),
        (("self, x", "self, x, mask"), SUBCLASS.format("forward(self, x)", "x"), 3, "mask"),
        (
            ("forward", "run"),
            "from .core import Layer\ndef f(a: Layer):\n    a.forward(1)\n",
            3,
            "`run`",
        ),
        (
            ("self, x", "self, x, y"),
            "from .core import Layer\na = Layer(1)\na.forward(1)\n",
            3,
            "y",
        ),
        (("forward", "run"), "from .core import Layer\nLayer(1).forward(1)\n", 2, "`run`"),
    ],
)
def test_python(fork, change, own, line, fix):
    found = python_drift(fork, change, own)
    assert places(found) == [("api-drift", "error", "pkg/rocm.py", line)]
    assert all(fix in f["fix"] and f["commit"] == fork.git("rev-parse", "upstream") for f in found)


def test_an_override_of_a_renamed_method(fork):
    found = python_drift(fork, ("forward", "run"), SUBCLASS.format("forward(self, x)", "x"))
    assert places(found) == [("api-drift", "warning", "pkg/rocm.py", 3)]


@pytest.mark.parametrize(
    ("change", "use"),
    [(("weight_cache", "cache"), "weight_cache"), (("self, x", "self, x, mask"), "forward(1)")],
)
def test_a_member_of_an_object_whose_class_is_not_written(fork, change, use):
    found = python_drift(fork, change, f"def f(layer):\n    return layer.{use}\n")
    assert places(found) == [("api-drift", "warning", "pkg/rocm.py", 2)]


@pytest.mark.parametrize(
    ("change", "own"),
    [
        (("factor=1", "factor=1, dim=0"), "from .core import scale\nscale(1, 2)\n"),
        (("factor=1", "**options"), "from .core import scale\nscale(1, factor=2)\n"),
        (("tensor, ", "tensor, dim, "), "from .core import scale\nscale(*range(2))\n"),
        (("scale", "rescale"), "from math import scale\nscale(1)\n"),
        (("scale", "rescale"), "from .core import never_there\n"),
        (
            ("scale", "rescale"),
            "try:\n    from .core import scale\nexcept ImportError:\n    scale = None\n",
        ),
    ],
)
def test_python_that_still_fits_or_never_did(fork, change, own):
    assert places(python_drift(fork, change, own)) == []


@pytest.mark.parametrize(
    ("left", "expected"), [("", ["It moved to pkg/ops.py."]), ("from .ops import scale\n", [])]
)
def test_a_function_that_moved(fork, left, expected):
    function = "def scale(tensor, factor=1):\n    return tensor\n"
    found = python_drift(
        fork, (function, left), "from .core import scale\n", {"pkg/ops.py": function}
    )
    assert [f["fix"] for f in found] == expected


@pytest.mark.parametrize(
    "own", ["from pkg.core import scale\n", "import pkg.core\n", "from pkg import core\n"]
)
def test_a_module_that_moved(fork, own):
    upstream = {"pkg/core.py": None, "pkg/engine.py": LIBRARY}
    found = audited(
        fork, {"pkg/__init__.py": "", "pkg/core.py": LIBRARY}, {"tools/r.py": own}, upstream
    )
    assert places(found) == [("api-drift", "error", "tools/r.py", 1)]
    assert "pkg/engine.py" in found[0]["fix"]


def test_the_forks_call_in_a_shared_file(fork):
    text = LIBRARY + PY_GAP
    found = audited(
        fork,
        {"a.py": text},
        {"a.py": text + "scale(1, factor=2)\n"},
        {"a.py": text.replace("factor", "gain")},
    )
    assert places(found) == [("api-drift", "error", "a.py", 19)]


def test_a_changed_method_after_a_one_line_one(fork):
    source = "class Layer:\n    def size(self): ...\n    def forward(self, {}):\n        pass\n"
    own = {"rocm.py": "def f(layer):\n    return layer.forward(1)\n"}
    found = audited(fork, {"core.py": source.format("x")}, own, {"core.py": source.format("x, y")})
    assert places(found) == [("api-drift", "warning", "rocm.py", 2)]
