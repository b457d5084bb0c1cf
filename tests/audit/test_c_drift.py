"""C and C++ that one side changed under the other's feet, and the fix that is written for it."""

import pytest

from tests.support.audit import GAP, audited, guarded, merge_by_hand, places

INCLUDE = '#include "api.h"\n'


def sides(old, new, own, use=("", "")):
    """Upstream changes its header and its own use. The fork has one file of its own."""
    base, upstream = (
        {"api.h": f"{header}\n", "use.cc": f"{INCLUDE}{text}\n"}
        for header, text in zip((old, new), use, strict=True)
    )
    return base, {"rocm.cc": f"{INCLUDE}{own}\n"}, upstream


def fixed(fork, *trees, path="rocm.cc"):
    merge_by_hand(fork, *trees)
    fork.git("branch", "work")
    fork.ifu("fix", "--all", "--no-headers", "--branch", "work")
    return fork.git("show", f"work:{path}").removeprefix(INCLUDE).strip()


def renaming(old, new, header, use):
    return header, header.replace(old, new), (use, use.replace(old, new))


LINK = "struct Link {\n  float width;\n};\nstruct Tile {\n  int width;\n};"
RATE = LINK.replace("float width", "float rate")
FIELD = (LINK, RATE, ("int u(Link* l) { return l->width; }", "int u(Link* l) { return l->rate; }"))
NESTED = (
    "struct Node {\n  int rank;\n};",
    "struct Node {\n  union {\n    struct { int rank; } gpu;\n  };\n};",
    ("int u(Node n) { return n.rank; }", "int u(Node n) { return n.gpu.rank; }"),
)
PATH = "typedef Link* Ref;\nstruct Path { Ref hops[2]; };\n"
PLAN = "template <class T> struct Plan {{\n  Plan(int n{});\n}};"
RUN = "void run(int a{});"
DNN = "struct Dnn {{\n  virtual {} = 0;\n}};"
MI = "struct Mi : Dnn {{\n  {} override {{ return 1; }}\n}};"
SPACES = "namespace a {{\nint x;\n{}}}\nnamespace b {{\n{}}}"


@pytest.mark.parametrize(
    ("change", "own", "expected"),
    [
        (
            FIELD,
            "int f(Link l, Tile t, int width) { return l.width + t.width + width; }",
            "int f(Link l, Tile t, int width) { return l.rate + t.width + width; }",
        ),
        (
            FIELD,
            "struct Wide : Link { int f() { return width; } };",
            "struct Wide : Link { int f() { return rate; } };",
        ),
        (
            FIELD,
            PATH + "int f(Path p) { p.hops[0]->width; }",
            PATH + "int f(Path p) { p.hops[0]->rate; }",
        ),
        (
            (
                "struct A { void* data[2]; };",
                "struct Buffer { void* at; };\nstruct A { Buffer data[2]; };",
                ("int u(A a) { g(a.data[0]); }", "int u(A a) { g(a.data[0].at); }"),
            ),
            "int f(A a, int data) { h(a.data[1], data); }",
            "int f(A a, int data) { h(a.data[1].at, data); }",
        ),
        (NESTED, "int f(Node* n) { return n->rank; }", "int f(Node* n) { return n->gpu.rank; }"),
        (
            renaming("LANES", "WAVE", "#define LANES 32", "int n = LANES;"),
            "#define TWO (LANES * 2)  // LANES",
            "#define TWO (WAVE * 2)  // LANES",
        ),
        (
            renaming("fast", "quick", "namespace fast {\nint f();\n}", "int n = fast::f();"),
            "int m = fast::f();",
            "int m = quick::f();",
        ),
        (
            (SPACES.format("int f();\n", ""), SPACES.format("", "int f();\n"), ("", "")),
            "int m = a::f();",
            "int m = b::f();",
        ),
        (
            renaming("Conv", "Filter", DNN.format("int Conv()"), "int u(Dnn* d) { d->Conv(); }"),
            MI.format("int Conv()"),
            MI.format("int Filter()"),
        ),
        (
            (PLAN.format(", int count"), PLAN.format(""), ("", "")),
            "void f() {\n  Plan<pair<A, B>> p(1, 2);\n  make_unique<Plan<A>>(3, 4);\n}",
            "void f() {\n  Plan<pair<A, B>> p(1);\n  make_unique<Plan<A>>(3);\n}",
        ),
        (
            (
                RUN.format(""),
                RUN.format(", bool sync"),
                ("int n = run(1);", "int n = run(1, false);"),
            ),
            "void f() { run<<<1, 2>>>(g(2, 3)); }",
            "void f() { run<<<1, 2>>>(g(2, 3), false); }",
        ),
        (
            (RUN.format(", int b, int c"), RUN.format(", int c"), ("", "")),
            "void f() { hipLaunchKernelGGL((run<T, 2>), g, b, 0, s, 1, 2, 3); }",
            "void f() { hipLaunchKernelGGL((run<T, 2>), g, b, 0, s, 1, 3); }",
        ),
        (
            ("void run(int m, int n);", "void run(int n, int m);", ("", "")),
            "void f() { run(rows, cols); }",
            "void f() { run(cols, rows); }",
        ),
        (
            (RUN.format(", cudaStream_t s"), RUN.format(", int b, cudaStream_t s = 0"), ("", "")),
            "void run(int mine,\n  hipStream_t s) {}",
            "void run(int mine, int b,\n  hipStream_t s) {}",
        ),
        (
            (DNN.format("int Conv(int n)"), DNN.format("int Conv(long n, int pad)"), ("", "")),
            MI.format("int Conv(int k)"),
            MI.format("int Conv(long k, int pad)"),
        ),
        (
            (DNN.format("bool Conv()"), DNN.format("Status Conv()"), ("", "")),
            MI.format("bool Conv()"),
            MI.format("Status Conv()"),
        ),
        (
            (
                "template <int M, int N> void tile();",
                "template <int M, bool Even, int N> void tile();",
                ("int n = tile<1, 2>();", "int n = tile<1, true, 2>();"),
            ),
            "void f() { tile<8, 16>(); }",
            "void f() { tile<8, true, 16>(); }",
        ),
    ],
)
def test_upstreams_change_reaches_the_fork(fork, change, own, expected):
    old, new, use = change
    assert fixed(fork, *sides(old, new, own, use)) == expected


@pytest.mark.parametrize(
    ("old", "new", "own"),
    [
        (LINK, RATE, "int f(Tile t, Extent e) { return t.width + e.width; }"),
        (RUN.format(""), RUN.format(", int b"), "void run(int a) {}\nvoid run(int a, int b) {}"),
        (RUN.format(""), RUN.format(", int b"), guarded("void f() { run(1); }")),
        (
            "struct A { int n; };",
            "struct Base { int n; };\nstruct A : Base {};",
            "int f(A a) { return a.n; }",
        ),
        (
            "template <int N> void tile(int a);",
            "template <int N, class T> void tile(T a);",
            "void f() { tile<8>(1); }",
        ),
        ("int f(int n);", "using Id = int;\nint f(Id n);", "int f(int n) { return n; }"),
        ("int f();", "typedef int Id;\nId f();", "int f() { return 1; }"),
        ("int old_size();", "", "int old_size() { return 1; }"),
    ],
)
def test_code_that_still_compiles(fork, old, new, own):
    assert places(audited(fork, *sides(old, new, own))) == []


@pytest.mark.parametrize(("new", "expected"), [(", Mode mode", ["warning"]), (", size_t n", [])])
def test_a_parameter_in_anothers_place(fork, new, expected):
    found = audited(fork, *sides(RUN.format(", int b"), RUN.format(new), "int n = run(1, 2);"))
    assert [severity for severity, _, _ in places(found, "api-drift")] == expected


def test_a_namesake_in_a_file_that_never_includes_the_header(fork):
    base, _, upstream = sides(RUN.format(""), RUN.format(", int b"), "")
    own = {"rocm.cc": "#include <lib.h>\nvoid f() { run(1); }\n"}
    assert places(audited(fork, base, own, upstream)) == []


def test_a_file_that_did_not_compile_before_gets_one_warning(fork):
    old, new = "void a(int x);\nvoid b();\nvoid c();", "void a(int x);"
    found = audited(fork, *sides(old, new, "void f() { a(); b(); c(); }"))
    assert places(found) == [("api-drift", "warning", "rocm.cc", 2)]


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (MI.format("int Conv()"), [("error", "rocm.cc", 2)]),
        (MI.format("int Pool() override;\n  int Conv()"), []),
        ("struct Mid : Dnn {};\nstruct Mi : Mid { int Conv(); };", [("error", "rocm.cc", 3)]),
    ],
)
def test_a_new_pure_virtual(fork, own, expected):
    old, new = DNN.format("int Conv()"), DNN.format("int Conv() = 0;\n  virtual int Pool()")
    assert places(audited(fork, *sides(old, new, own)), "api-drift") == expected


def test_upstreams_new_call_to_a_signature_that_the_fork_changed(fork):
    base = {"api.h": RUN.format(""), "a.cc": f"{INCLUDE}void f() {{ run(1); }}\n"}
    own = {"api.h": RUN.format(", int lanes"), "a.cc": f"{INCLUDE}void f() {{ run(1, 64); }}\n"}
    upstream = {"b.cc": f"{INCLUDE}void g() {{ run(2); }}\n"}
    assert fixed(fork, base, own, upstream, path="b.cc") == "void g() { run(2, 64); }"


def test_the_hip_arms_definition_follows_the_calls_that_both_share(fork):
    text = f"{GAP}void run(int a{{}}) {{{{\n{GAP}}}}}\n{{}}{GAP}int n = run(1{{}});\n"
    own = "#ifndef USE_ROCM\n" + text.format("", "#else\nvoid run(int a) {}\n#endif\n", "")
    trees = (
        {"k.cu": each} for each in (text.format("", "", ""), own, text.format(", int b", "", ", 2"))
    )
    assert "#else\nvoid run(int a, int b) {}" in fixed(fork, *trees, path="k.cu")


def test_a_local_that_upstream_renamed(fork):
    text = f"int f() {{\n  int size = 1;\n  use(size);\n{GAP}}}\n"
    own = text.replace("}", "  tune(size, a.size);\n}")
    trees = ({"k.cu": each} for each in (text, own, text.replace("size", "bytes")))
    assert "tune(bytes, a.size);" in fixed(fork, *trees, path="k.cu")


@pytest.mark.parametrize(
    ("old", "new", "written", "expected"),
    [
        ("src/comm.h", "src/device.h", "comm.h", "device.h"),
        ("inc/ops/log.h", "inc/util/log.h", "ops/log.h", "util/log.h"),
        ("src/log.h", "lib/trace.h", "../src/log.h", "../lib/trace.h"),
    ],
)
def test_a_renamed_header(fork, old, new, written, expected):
    own = {"rocm/a.cc": f'#include "{written}"\n'}
    found = fixed(fork, {old: GAP}, own, {old: None, new: GAP}, path="rocm/a.cc")
    assert found == f'#include "{expected}"'


def test_a_declaration_that_moved_to_a_header_out_of_sight(fork):
    base, own, upstream = sides("int size();\nint x;", "int x;", "int n = size();")
    found = fixed(fork, base, own, upstream | {"sizes.h": "int size();\n"})
    assert found == '#include "sizes.h"\nint n = size();'


def both_add(template, own, theirs):
    return ({"a.cc": template % each} for each in (("", ""), (own, ""), ("", theirs)))


SWITCH = f"int f(int c) {{\n  switch (c) {{\n%s{GAP}%s  }}\nfail:\n  return c;\n}}\n"
ENUM = f"enum Codec {{\n  RAW = 0,\n%s{GAP}%s}};\n"
MACROS = f"#define ALGO_TREE 0\n#define ALGO_RING 1\n%s{GAP}%s"
LIBRARY = f"TORCH_LIBRARY(ops, m) {{\n%s{GAP}%s}}\n"


@pytest.mark.parametrize(
    ("template", "own", "theirs", "expected"),
    [
        (SWITCH, "  case A: return 1;\n", "  case A: return 2;\n", ["error"]),
        (SWITCH, "  case A: out: return c;\n", "  case B: end: return c;\n", []),
        (ENUM, "  WAVE,\n", "  TILE = 1,\n", ["error"]),
        (ENUM, "  WAVE,\n", "  TILE,\n", []),
        (MACROS, "#define ALGO_MESH 2\n", "#define ALGO_STAR 2\n", ["error"]),
        (MACROS, "#define WAVES 2\n", "#define STAGES 2\n", []),
        (LIBRARY, '  m.def("gemm(Tensor a) -> ()");\n', '  m.def("gemm() -> ()");\n', ["error"]),
        (LIBRARY, '  m.def("gemm", &one);\n', '  m.def("gemm", &other);\n', []),
        (f"%s{GAP}%s", "#ifdef USE_ROCM\nint f() {}\n#endif\n", "int f() {}\n", ["error"]),
    ],
)
def test_what_both_sides_took(fork, template, own, theirs, expected):
    found = audited(fork, *both_add(template, own, theirs))
    assert [severity for severity, _, _ in places(found, "duplicate")] == expected


def test_a_count_that_both_sides_raised_by_one(fork):
    text = f"#define NUM_ALGOS %d\n{GAP}enum Algo {{\n  TREE,\n{GAP}%s{GAP}%s}};\n"
    trees = (
        {"a.h": text % each} for each in ((1, "", ""), (2, "  MESH,\n", ""), (2, "", "  STAR,\n"))
    )
    (found,) = (each for each in audited(fork, *trees) if each["check"] == "duplicate")
    assert "should be 3" in found["message"]


@pytest.mark.parametrize("line", ["#include <map>\n", "int twice(int n) {\n  return 2 * n;\n}\n"])
def test_a_repeat_is_dropped(fork, line):
    assert fixed(fork, *both_add(f"%s{GAP}%s", line, line), path="a.cc") == (line + GAP).strip()


def test_a_field_that_was_renamed_with_its_struct(fork):
    def rename(text):
        return text.replace("Link", "Edge").replace("laneWidth", "laneRate")

    header, use = "struct Link {\n  int laneWidth;\n};", "int f(Link l) { return l.laneWidth; }"
    trees = sides(header, rename(header), use, (use, rename(use)))
    assert fixed(fork, *trees) == rename(use)


def test_a_namesake_elsewhere_upstream_does_not_hide_a_removal(fork):
    base, own, upstream = sides("int size();\nint x;", "int x;", "int n = size();")
    base["other.cc"] = "static int size() { return 1; }\nint m = size();\n"
    assert places(audited(fork, base, own, upstream), "api-drift") == [("error", "rocm.cc", 2)]


@pytest.mark.parametrize(
    ("before", "inside"), [("", "  int n = 1;\n"), ("  int n;\n", "  n = 1;\n")]
)
def test_a_local_that_only_cudas_arm_gives_a_value(fork, before, inside):
    text = f"int f() {{\n{before}%s{GAP}%s}}\n"
    own = guarded(inside.rstrip())
    trees = ({"k.cu": text % each} for each in ((inside, ""), (own, ""), (inside, "  use(n);\n")))
    assert [each[:2] for each in places(audited(fork, *trees))] == [("guard-contract", "error")]


MODULE = 'int run(int a%s);\nPYBIND11_MODULE(ext, m) {\n  m.def("fwd", &run%s);\n}\n'
OPERATOR = 'TORCH_LIBRARY(ext, m) {\n  m.def("fwd(Tensor(a!) a%s) -> ()"%s);\n}\n'


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        (MODULE, (", int b", ""), [("error", "rocm.py", 2)]),
        (MODULE, (", int b", ', py::arg("a"), py::arg("b") = 1'), []),
        (OPERATOR, (", int b", ""), [("error", "rocm.py", 2)]),
        (OPERATOR, (", *, int[2] b=[1, 2]", ""), []),
    ],
)
def test_the_forks_python_against_upstreams_binding(fork, text, new, expected):
    own = {"rocm.py": "import ext\next.fwd(1)\n"}
    found = audited(fork, {"ext.cpp": text % ("", "")}, own, {"ext.cpp": text % new})
    assert places(found, "api-drift") == expected


def test_upstreams_python_against_the_hip_arms_binding(fork):
    text = MODULE % ("", "") + GAP
    base = {"ext.cpp": GAP + text, "a.py": "import ext\next.fwd(1)\n"}
    own = {"ext.cpp": guarded(GAP + text, text.replace("run", "mine"))}
    upstream = {
        "ext.cpp": GAP + MODULE % (", int b", "") + GAP,
        "a.py": "import ext\next.fwd(1, 2)\n",
    }
    assert places(audited(fork, base, own, upstream), "api-drift") == [("error", "a.py", 2)]


@pytest.mark.parametrize(
    ("own", "expected"),
    [("void run() {}", ["error"]), ("int n = run();", ["warning"]), ("int n = ops::run();", [])],
)
def test_a_function_that_moved_into_a_namespace(fork, own, expected):
    found = audited(fork, *sides("void run();", "namespace ops {\nvoid run();\n}", own))
    assert [severity for severity, _, _ in places(found, "api-drift")] == expected


def test_a_method_hides_a_renamed_function(fork):
    old, new, use = renaming("size", "bytes", "int size();", "int n = size();")
    own = "struct Mine {\n  int size();\n  int f() { return size(); }\n};"
    assert places(audited(fork, *sides(old, new, own, use))) == []


def test_a_rename_that_a_local_would_capture_is_not_applied(fork):
    old, new, use = renaming("limit", "cap", "int limit;", "int n = limit;")
    fork.diverge(*sides(old, new, "int f(int cap) { return limit; }", use))
    assert [each["state"] for each in fork.merge("--no-headers")["fixes"]] == ["proposed"]


def test_a_header_that_kept_its_name_and_left_the_include_path(fork):
    base = {"src/log.h": GAP, "src/a.cc": '#include "log.h"\n'}
    upstream = {"src/log.h": None, "util/log.h": GAP, "src/a.cc": '#include "util/log.h"\n'}
    found = fixed(fork, base, {"src/r.cc": '#include "log.h"\n'}, upstream, path="src/r.cc")
    assert found == '#include "util/log.h"'


def test_a_conflict_over_parameters_that_both_sides_added(fork):
    base, own, upstream = sides(RUN.format(""), RUN.format(", int b"), "int n = run(1, 64);")
    fork.diverge(base, own | {"api.h": RUN.format(", int lanes") + "\n"}, upstream)
    found = fork.merge("--no-headers")["findings"]
    assert places(found, "api-drift") == [("error", "api.h", 2), ("error", "rocm.cc", 2)]
    assert "it adds `b`" in found[-1]["fix"]
