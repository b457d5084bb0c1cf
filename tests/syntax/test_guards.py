import random
import subprocess

import pytest

from ifu.syntax.check import syntax_error
from ifu.syntax.duplicates import find_duplicates
from ifu.syntax.guards import find_guards, line_sides, open_brackets, view
from ifu.syntax.source import code_only
from ifu.syntax.tokens import tokenize
from ifu.text.lines import split_lines
from tests.support.resolver import preset


def sides(text, language, **options):
    found = line_sides(text.encode(), language, preset().guards, **options)
    return "".join(side[0] for side in found)


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("#ifdef USE_ROCM", "hc"),
        ("  #  ifndef __HIP_PLATFORM_AMD__ // CUDA", "ch"),
        ("#if defined(USE_ROCM) && ROCM_VERSION >= 60000", "hb"),
        ("#if !defined USE_ROCM || defined(FAST)", "bh"),
        ("#if !(defined(USE_ROCM) || defined(__HIP_PLATFORM_HCC__))", "ch"),
        ("#if defined(USE_ROCM) ? A : B", "bb"),
        ("#ifdef USE_ROCM_EXTRAS", "bb"),
        ("#if FAST /* not USE_ROCM */", "bb"),
    ],
)
def test_c_conditions(head, expected):
    assert sides(f"{head}\na\n#else\nb\n#endif\n", "c") == f"b{expected[0]}b{expected[1]}b"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("IS_HIP_EXTENSION", "hc"),
        ("not utils.is_rocm()", "ch"),
        ("torch.version.hip is None", "ch"),
        ("torch.version.hip is not None and fast", "hb"),
        ("fast or not TEST_WITH_ROCM", "bh"),
        ("on_amd", "hc"),
        ("mode == 'IS_HIP_EXTENSION'", "bb"),
    ],
)
def test_python_conditions(condition, expected):
    text = f"on_amd = bool(torch.version.hip)\nif {condition}:\n    a\nelse:\n    b\nc\n"
    assert sides(text, "python") == f"bb{expected[0]}b{expected[1]}b"


def test_rocm_is_the_bare_else_in_cmake():
    assert sides("IF(USE_CUDA)\na()\nelse()\nb()\nendif()\n", "cmake") == "bcbhb"
    assert sides("if(NOT USE_ROCM AND\n  FAST)\na()\nendif()\n", "cmake") == "bbcb"


def test_directives_in_comments_and_strings_are_text():
    text = '/*\n#ifdef USE_ROCM\n*/\nauto s = R"x(\n#ifdef USE_ROCM\n)x";\nint a;\n'
    assert sides(text, "c") == "b" * 7
    assert syntax_error("a.cu", text.encode()) is None


def test_cuda_versions_are_false_on_hip_but_are_not_guards():
    text = "#if __CUDA_ARCH__ >= 800\nnew\n#else\nold\n#endif\n"
    assert sides(text, "c") == "bbbbb"
    assert sides(text, "c", cuda_versions=True) == "bcbbb"
    assert view(text.encode(), "c", preset().guards, "hip") == b"\n\n\nold\n\n"


def test_a_python_view_parses_and_keeps_its_line_numbers():
    text = b'def f():\n    if IS_HIP_EXTENSION:\n        a("""\nx""")\n    else: b\n    c\n'
    cuda, hip = (view(text, "python", preset().guards, side) for side in ("cuda", "hip"))
    assert cuda == b"def f():\n    if IS_HIP_EXTENSION:\n        pass\n\n    else: b\n    c\n"
    assert hip == text.replace(b"else: b", b"else: pass")


def test_line_ends_and_a_bom_change_nothing():
    text = "#ifdef USE_ROCM\na\n#else\nb\n#endif"
    assert sides("\ufeff" + text.replace("\n", "\r\n"), "c") == sides(text, "c") == "bhbcb"


def test_a_guard_may_split_a_pair_of_braces():
    text = b"#ifdef USE_ROCM\nif (a) {\n#else\nif (b) {\n#endif\n}\n#ifdef USE_ROCM\n}\n#endif\n"
    assert open_brackets(text, preset().guards) == [(0, 0), (-1, 0)]


def nested_guards(rng, depth, counter):
    conditions = [
        "#ifdef USE_ROCM",
        "#ifndef USE_ROCM",
        "#if defined(USE_ROCM) && defined(__HIP_PLATFORM_AMD__)",
        "#if !defined(USE_ROCM) || !defined(__HIP_PLATFORM_AMD__)",
        "#if defined(FAST) && defined(USE_ROCM)",
        "#if defined(FAST) || !defined(USE_ROCM)",
        "#ifdef FAST",
    ]
    for _ in range(rng.randint(1, 3)):
        yield f"int line{next(counter)};"
        if depth and rng.random() < 0.7:
            yield rng.choice(conditions)
            yield from nested_guards(rng, depth - 1, counter)
            for head in ("#elif defined(__HIP_PLATFORM_AMD__)", "#else"):
                if rng.random() < 0.5:
                    yield head
                    yield from nested_guards(rng, depth - 1, counter)
            yield "#endif"


@pytest.mark.service
@pytest.mark.parametrize(("side", "flag"), [("cuda", "-U"), ("hip", "-D")])
def test_views_keep_the_code_that_unifdef_keeps(side, flag):
    rng, counter = random.Random(3), iter(range(10**6))
    text = "".join(f"{line}\n" for _ in range(80) for line in nested_guards(rng, 3, counter))
    command = ["unifdef", "-b", f"{flag}USE_ROCM", f"{flag}__HIP_PLATFORM_AMD__"]
    expected = subprocess.run(command, input=text.encode(), capture_output=True).stdout

    def code(data):
        return [line if line.startswith(b"int") else b"" for line in data.split(b"\n")]

    assert code(expected) != code(text.encode())
    assert code(view(text.encode(), "c", preset().guards, side)) == code(expected)


FRAGMENTS = [
    *b"#if #ifdef #ifndef #elif #else #endif defined USE_ROCM USE_CUDA IS_HIP_EXTENSION".split(),
    *b"if elif else else: if( elseif( else() endif() not NOT and AND || && ! == >= 7".split(),
    *b'( ) [ ] { } : , ; = \\ " \' """ \'\'\' /* */ // # R"( [[ ]] def x \xff \0'.split(),
    *(b"\n", b"\n", b"\n", b"\r\n", b"\r", b"\n    ", b"\n\t", b" ", b" ", b"\xef\xbb\xbf"),
]


@pytest.mark.parametrize("path", ["a.cu", "a.py", "CMakeLists.txt"])
def test_the_parsers_take_any_bytes(path):
    language = {"a.cu": "c", "a.py": "python"}.get(path, "cmake")
    rng, guards, with_guards = random.Random(7), preset().guards, 0
    heads = [b"\n#ifdef USE_ROCM\n", b"\nif IS_HIP_EXTENSION:", b"\nif(USE_ROCM)"]
    for _ in range(1500):
        data = b"".join(rng.choices(FRAGMENTS + heads, k=rng.randint(0, 40)))
        count = len(split_lines(data))
        assert len(line_sides(data, language, guards)) == count, data
        for guard in find_guards(data, language, guards):
            with_guards += 1
            assert all(0 <= arm.head <= arm.start <= arm.end <= count for arm in guard.arms), data
        for side in ("cuda", "hip"):
            assert view(data, language, guards, side).count(b"\n") == data.count(b"\n"), data
        assert len(code_only(data, language)) == len(data), data
        assert b"".join(token.gap + token.text for token in tokenize(data, language)) == data
        syntax_error(path, data)
        find_duplicates(path, data)
    assert with_guards > 100


def test_a_condition_of_any_depth_is_no_crash():
    condition = "(" * 5000 + "defined(USE_ROCM)" + ")" * 5000
    assert sides(f"#if {condition}\na\n#endif\n", "c") == "bbb"
