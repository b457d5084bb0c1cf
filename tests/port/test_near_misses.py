"""What looks like a case for a fix, and is none."""

import pytest

from tests.support.audit import GAP
from tests.support.fixes import fix, ported, renamed_field, states

BODY = f"void f() {{ cudaMalloc(p); cudaMemset(p); cudaFree(p); }}\n{GAP}"
PROSE = '// cudaFree is slow.\nvoid g() { cudaFree(p); puts("cudaFree"); }\n'
CUDA_ARM = "#ifndef __HIP_PLATFORM_AMD__\nvoid nv() { cudaFree(p); }\n#endif\n"
NARROW, WIDE = "#if defined(APP_USE_CUDA)\n", "#if defined(APP_USE_CUDA) || defined(APP_USE_HIP)\n"
BLOCKS = "".join(f"{NARROW}int {name};\n#endif\n{GAP}" for name in "ab")
CODE = "".join(f"def step{n}(x):\n    return work{n}(x)\n" for n in range(6))
POOL = {
    "pool.h": "int allocPool(int n);\n",
    "pool.cc": '#include "pool.h"\nint allocPool(int n) { return n; }\n',
}


def hip(text):
    return text.replace("cuda", "hip")


def text(fork, path):
    return fork.show(path).decode()


def checks(report):
    return [each["check"] for each in report["findings"] if each["severity"] != "note"]


@pytest.mark.parametrize("place", ["{old}{new}", "{new}{old}"], ids=["clean", "conflict"])
@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (PROSE, PROSE.replace("cudaFree(", "hipFree(")),
        (CUDA_ARM, CUDA_ARM),
        ("#include <cuda_fp16.h>\n", "#include <hip/hip_fp16.h>\n"),
        ('#include "cuda_fp16.h"\n', '#include "hip/hip_fp16.h"\n'),
        ("struct S { int cudaSuccess; };\nint g() { cudaFree(p); }\n", None),
    ],
)
def test_only_the_code_that_rocm_sees_is_translated(fork, place, new, expected):
    ported(fork, {"a.cu": BODY}, {"a.cu": hip(BODY)}, {"a.cu": place.format(old=BODY, new=new)})
    expected = expected or new.replace("cudaFree", "hipFree")
    assert text(fork, "a.cu") == place.format(old=hip(BODY), new=expected)


def test_comments_and_strings_are_translated_where_the_fork_did_so(fork):
    old, new = PROSE + BODY, PROSE.replace("Free", "Memcpy")
    ported(fork, {"a.cu": old}, {"a.cu": hip(old)}, {"a.cu": old + new})
    assert text(fork, "a.cu") == hip(old + new)


def test_a_new_file_goes_the_way_of_its_neighbours(fork):
    base = {"core/a.cu": BODY * 2, "nvidia/a.cu": BODY}
    new = {"core/sub/b.cu": PROSE, "nvidia/sub/b.cu": PROSE}
    report = ported(fork, base, {"core/a.cu": hip(BODY * 2)}, new)
    assert states(report) == [("translation", "core/sub/b.cu", "applied")]


def test_an_alias_in_a_comment_is_none(fork):
    aliases = "".join(f"#define cuda{n} hip{n}\n" for n in ("Free", "Malloc", "Memset"))
    own = {"hip.h": f"{aliases}/*\n#define cudaMemcpy hipMemcpy\n*/\n"}
    new = "#include <cuda_runtime.h>\nvoid g() { cudaMemcpy(p); }\n"
    ported(fork, {"a.cu": BODY}, own, {"b.cu": new})
    assert "#define cudaMemcpy hipMemcpy\n" in text(fork, "hip.h").partition("/*")[0]


@pytest.mark.parametrize(
    "new",
    [
        f"{NARROW}int f();\n#endif\n\n#if defined(APP_USE_HIP)\nint g();\n#endif\n",
        f"{NARROW}int f();\n#else\n#ifdef APP_USE_HIP\nint g();\n#endif\n#endif\n",
        "#ifdef __HIP_PLATFORM_AMD__\nint g();\n#elif defined(APP_USE_CUDA)\nint f();\n#endif\n",
        f'{NARROW}void f() {{ asm volatile("ld.global.u32 %0, [%1];"); }}\n#endif\n',
        f"{NARROW}#include <cudnn.h>\n#endif\n",
        "#ifndef APP_USE_CUDA\nint f();\n#else\nint f() { cudnnCreate(h); }\n#endif\n",
        "#if defined(APP_USE_CUDA) && CUDA_VERSION >= 12000\nint f();\n#endif\n",
    ],
)
def test_a_condition_that_is_meant_for_cuda_stays_narrow(fork, new):
    plain = f"{GAP}{NARROW}int plain;\n#endif\n"
    own = BLOCKS.replace(NARROW, WIDE)
    report = ported(fork, {"a.h": BLOCKS}, {"a.h": own}, {"a.h": BLOCKS + new + plain})
    assert text(fork, "a.h") == own + new + plain.replace(NARROW, WIDE)
    assert "habit" not in checks(report)


@pytest.mark.parametrize("head", ["static int allocPool(int n)", "int allocPool(int n, int m)"])
def test_a_private_function_keeps_its_name(fork, head):
    base = POOL | {"use.cc": '#include "pool.h"\nint use() { return allocPool(1); }\n'}
    renamed = {path: code.replace("allocPool", "makePool") for path, code in base.items()}
    report = ported(fork, base, {"own.cc": f"{head} {{ return 0; }}\n"}, renamed)
    assert (states(report), checks(report)) == ([], [])


def test_another_function_in_the_same_place_is_no_rename(fork):
    other = {
        path: code.replace("allocPool", "drainQueue").replace("return n", "return flush(n)")
        for path, code in POOL.items()
    }
    own = {"own.cc": '#include "pool.h"\nint own() { return allocPool(1); }\n'}
    report = ported(fork, POOL, own, other)
    assert (states(report), checks(report)) == ([], ["api-drift"])


def test_offsetof_names_a_field_of_its_own_type(fork):
    base, _, upstream = renamed_field()
    own = '#include "link.h"\nint a = offsetof(Link, %s), b = offsetof(Mine, laneWidth);\n'
    ported(fork, base, {"own.cc": own % "laneWidth"}, upstream)
    assert text(fork, "own.cc") == own % "laneRate"


def test_a_place_in_an_image_is_no_path_of_the_repository(fork):
    own = "FROM x\nCOPY %s/run.py /app/old/run.py\n"
    moved = {"old/run.py": None, "new/run.py": "x = 1\n"}
    ported(fork, {"old/run.py": "x = 1\n"}, {"Dockerfile.rocm": own % "old"}, moved)
    assert text(fork, "Dockerfile.rocm") == own % "new"


@pytest.mark.parametrize(
    ("path", "needed", "use"),
    [
        ("a.py", "import os\n", "%s = os.sep\n"),
        ("a.cc", "#include <map>\n", "std::map<int, int> %s;\n"),
        ("a.cc", '#include "log.h"\n', "int %s = logIt(1);\n"),
    ],
)
@pytest.mark.parametrize("is_needed", [True, False])
def test_a_dropped_import_comes_back_if_it_is_needed(fork, path, needed, use, is_needed):
    top = "import sys\n" if path == "a.py" else "#include <vector>\n"
    rest = "".join(f"{'int ' * (path != 'a.py')}pad{n} = 0;\n" for n in range(5))
    own = use % "mine" if is_needed else rest.replace("pad", "mine")
    old = top + needed + use % "theirs" + rest
    base = {path: old, "log.h": "int logIt(int n);\n"}
    report = ported(fork, base, {path: old + own}, {path: top + rest})
    assert text(fork, path) == top + needed * is_needed + rest + own
    assert checks(report) == []


def test_bazel_rules_named_for_each_platform(fork):
    def rule(name, sources):
        listed = "".join(f'        "{each}.cu",\n' for each in sources)
        return f'{name}(\n    name = "{name}",\n    srcs = [\n{listed}    ],\n)\n'

    base = {f"{name}.cu": f"int {name};\n" for name in "abc"}
    base["BUILD"] = rule("cuda_library", "abc")
    own = {"BUILD": base["BUILD"] + rule("rocm_library", "abc")}
    ported(fork, base, own, {"d.cu": "int d;\n", "BUILD": rule("cuda_library", "abcd")})
    assert text(fork, "BUILD") == rule("cuda_library", "abcd") + rule("rocm_library", "abcd")


def test_a_condition_that_the_fork_mostly_leaves_stays_narrow(fork):
    base = dict.fromkeys(("a.h", "b.h", "c.h"), BLOCKS)
    new = {"a.h": f"{BLOCKS}{NARROW}int fresh;\n#endif\n"}
    assert states(ported(fork, base, {"a.h": BLOCKS.replace(NARROW, WIDE)}, new)) == []


@pytest.mark.parametrize(
    ("narrow", "added", "kind"),
    [
        ("APP_CUDA", "APP_HIP", "widening"),
        ("APP_USE_CUBLAS", "APP_USE_HIPBLAS", "widening"),
        ("ON_GREEN", "ON_RED", "substitution"),
    ],
)
def test_an_edit_at_the_end_of_a_line_keeps_the_next_line(fork, narrow, added, kind):
    old = BLOCKS.replace("APP_USE_CUDA", narrow)
    new = f"{old}#if defined({narrow})\nint fresh;\n#endif\n"
    own, expected = (x.replace(f"{narrow})", f"{narrow}) || defined({added})") for x in (old, new))
    assert states(ported(fork, {"a.h": old}, {"a.h": own}, {"a.h": new}))[0][0] == kind
    assert text(fork, "a.h") == expected


def test_a_macro_that_chooses_a_library_is_a_guard(fork):
    own = "#ifndef AMD_GPU\n#include <cudnn.h>\n#else\n#include <miopen/miopen.h>\n#endif\n"
    new = "#ifndef AMD_GPU\nvoid f() { cudnnCreate(h); }\n#endif\n"
    assert checks(ported(fork, {"a.cu": GAP}, {"a.cu": own + GAP}, {"a.cu": GAP + new})) == []


def test_a_requirements_file_follows_the_one_that_it_includes(fork):
    old, own = {"requirements/common.txt": "numpy\n"}, "requirements/rocm.txt"
    moved = {"requirements/common.txt": None, "requirements/base.txt": "numpy\n"}
    ported(fork, old, {own: "-r common.txt\namdsmi\n"}, moved)
    assert text(fork, own) == "-r base.txt\namdsmi\n"


@pytest.mark.parametrize(("ours", "found"), [('"w",', ["duplicate"]), ("", [])])
def test_an_array_that_both_sides_lengthened(fork, ours, found):
    form = f'#define OPS %d\n{GAP}char* names[OPS] = {{\n%s\n"a",\n{GAP}"b",\n%s\n}};\n'
    sides = form % (2, "", ""), form % (3, ours, ""), form % (3, "", '"t",')
    assert checks(ported(fork, *({"ops.h": each} for each in sides))) == found


def test_a_copy_that_goes_with_its_original_is_not_lost(fork):
    def listed(*names):
        return "set(SOURCES\n" + "".join(f"  {name}.cu\n" for name in names) + ")\n"

    end, files = "add_library(x ${SOURCES})\n", {f"{n}.cu": f"int {n};\n" for n in "abcde"}
    own = f"if(USE_CUDA)\n{listed(*'abcde')}else()\n{listed(*'abcd')}endif()\n{end}"
    base = files | {"CMakeLists.txt": listed(*"abcde") + end}
    upstream = {"c.cu": None, "CMakeLists.txt": listed(*"abde") + end}
    assert checks(ported(fork, base, {"CMakeLists.txt": own}, upstream)) == []
    assert text(fork, "CMakeLists.txt") == own.replace("  c.cu\n", "")


@pytest.mark.parametrize("form", ["%s = [\n    %s,\n]\n", "%s = (%s)\n"])
@pytest.mark.parametrize(("own", "expected"), [("abc", "zabcd"), ("abx", "abx"), ("ab", "ab")])
@pytest.mark.parametrize("path", ["cuda.py", "own.py"])
def test_a_list_follows_only_if_it_is_a_whole_copy(fork, form, own, expected, path):
    def listed(name, items):
        comma = ",\n    " if "[" in form else ", "
        return form % (name, comma.join(f"'{each}8'" for each in items))

    def files(original, copy):
        found = {
            "cuda.py": listed("TYPES", original) + CODE,
            "own.py": "".join(f"own{n} = f({n})\n" for n in range(9)),
        }
        return found | {path: found[path] + listed("ROCM_TYPES", copy)}

    old, new = (listed("TYPES", items) + CODE for items in ("abc", "zabcd"))
    assert checks(ported(fork, {"cuda.py": old}, files("abc", own), {"cuda.py": new})) == []
    assert text(fork, path) == files("zabcd", expected)[path]


def test_a_namespace_on_the_first_line(fork):
    header, own = "namespace %s {\nint count();\n}\n", '#include "a.h"\nint n = %s::count();\n'
    ported(fork, {"a.h": header % "te"}, {"own.cc": own % "te"}, {"a.h": header % "te::inner"})
    assert text(fork, "own.cc") == own % "te::inner"


def test_a_word_that_is_lost_where_upstream_wraps_the_line(fork):
    line = "x = launch(alpha, beta, %s, gamma, delta)\n"
    wrapped = "x = launch(\n    alpha,\n    beta,\n    32,\n    gamma,\n    delta,\n    eps,\n)\n"
    fork.diverge({"a.py": line % 32}, {"a.py": line % "WAVE"}, {"a.py": wrapped})
    assert checks(fork.merge("--no-headers")) == []
    fork.git("merge", "-X", "theirs", "-qm", "Merge", "upstream")
    assert "lost-edit" in checks(fork.ifu("audit", "--format", "json").json)


def test_a_folder_names_no_guard(fork):
    own = {"old.cu": "#ifdef __HIP_PLATFORM_AMD__\nint wave;\n#endif\n"}
    ported(fork, {"src/k.cu": GAP}, own, {"src/k.cu": GAP + "void f() {\n  cudnnCreate(0);\n}\n"})
    for name, state in ((".", "proposed"), ("src", "proposed"), ("src/k.cu", "applied")):
        assert states(fix(fork, name)) == [("guard", "src/k.cu", state)]


def test_a_merge_in_progress_must_be_committed_first(fork):
    fork.diverge(*renamed_field()).git("merge", "--no-commit", "upstream")
    assert "A merge is in progress" in fork.ifu("fix", "--all").err


def test_the_original_of_a_twin_is_not_translated(fork):
    old = "".join(f"void go{n}(int n) {{\n  work{n}(n, {n});\n}}\n" for n in range(7))
    new = old + "void g() { cudaFree(p); }\n"
    ported(fork, {"a.cu": BODY, "k.cu": old}, {"a.cu": hip(BODY), "k.hip": old}, {"k.cu": new})
    assert (text(fork, "k.cu"), text(fork, "k.hip")) == (new, hip(new))


def test_an_arm_for_nvcc_is_not_translated(fork):
    new = "#ifdef __CUDACC__\nvoid nv() { cudaFree(p); }\n#endif\n"
    ported(fork, {"a.cu": BODY}, {"a.cu": hip(BODY)}, {"a.cu": BODY + new})
    assert text(fork, "a.cu") == hip(BODY) + new


@pytest.mark.parametrize(
    ("order", "expected"), [(("bca", "xyz"), ("bca", "xyz")), (("xyz", "abc"), ("abc", "xyz"))]
)
def test_a_twin_follows_the_order_of_calls_but_not_of_functions(fork, order, expected):
    def code(*functions):
        bodies = ("".join(f"  step_{c}(p, {c});\n" for c in each) for each in functions)
        return "".join(
            f"void {min(f)}() {{\n{b}}}\n" for f, b in zip(functions, bodies, strict=True)
        )

    old = BODY + code("abc", "xyz")
    report = ported(fork, {"k.cu": old}, {"k.hip": hip(old)}, {"k.cu": BODY + code(*order)})
    assert (text(fork, "k.hip"), checks(report)) == (hip(BODY) + code(*expected), [])


def test_a_cuda_arm_that_the_fork_translated_still_merges(fork):
    old = "#if CUDART_VERSION >= 11030\nvoid g() { cudaFree(p); }\n%s#endif\n" + BODY
    ported(fork, {"a.cu": old % ""}, {"a.cu": hip(old % "")}, {"a.cu": old % "int n;\n"})
    assert text(fork, "a.cu") == hip(old % "int n;\n")


@pytest.mark.parametrize(
    ("fields", "use", "found"),
    [
        ("a n b", "Plan p = {1, 2};", ["api-drift"]),
        ("b a", "auto p = Plan{1};", ["api-drift"]),
        ("a b n", "Plan p = {1, 2};", []),
        ("a n b", "Plan p = {1};", []),
        ("a n b", "Plan p = {.a = 1, .b = 2};", []),
        ("a renamed", "Plan p{1, 2};", []),
    ],
)
def test_a_struct_that_the_fork_fills_by_position(fork, fields, use, found):
    old, new = (
        {"plan.h": "struct Plan {\n" + "".join(f"  int {f};\n" for f in each.split()) + "};\n"}
        for each in ("a b", fields)
    )
    own = {"own.cc": f'#include "plan.h"\n{use}\n'}
    assert checks(fork.diverge(old, own, new).merge("--no-headers")) == found


@pytest.mark.parametrize(("moved", "found"), [(False, ["twin-arm"]), (True, [])])
def test_a_twin_whose_original_is_gone(fork, moved, found):
    old = "".join(f"void go{n}(int n) {{\n  cudaFree(work{n}(n));\n}}\n" for n in range(7))
    upstream = {"k.cu": None} | ({"src/k.cu": old} if moved else {})
    report = fork.diverge({"k.cu": old}, {"k.hip": hip(old)}, upstream).merge("--no-headers")
    assert checks(report) == found
