"""What ROCm builds, by each build system."""

import pytest

from ifu.config.guards import GuardNames, GuardSettings
from ifu.config.profile import BuildSettings
from ifu.profile.builds.tree import ForkTree
from ifu.profile.builds.verdicts import Builds
from tests.support.profiles import difference

GUARDS = GuardSettings(
    GuardNames(("USE_ROCM",)),
    GuardNames(("torch.version.hip",)),
    GuardNames(("USE_ROCM",), ("USE_CUDA",)),
)
SOURCES = {"src/both.cu": "int both;\n", "src/nv.cu": "int nv;\n"}


def builds(fork, base=SOURCES, **settings):
    return Builds(ForkTree(difference(base, fork)), GUARDS, BuildSettings(**settings))


def states(found, *paths):
    return [found.verdict(path).state for path in paths or SOURCES]


CMAKE = [
    "set(S src/both.cu)\nif(USE_CUDA)\nlist(APPEND S src/nv.cu)\nendif()\nadd_library(x ${S})",
    """set(NV src/nv.cu)
    set(AMD src/both.cu)
    if(BUILD_CUDA)
      add_library(x ${NV} ${AMD})
    elseif(BUILD_HIP)
      add_library(x ${AMD})
    endif()""",
    """if(${GPU} STREQUAL "CUDA")
      add_library(x src/nv.cu src/both.cu)
    elseif(GPU STREQUAL "HIP")
      add_library(x src/both.cu)
    endif()""",
    """file(GLOB S ${CMAKE_CURRENT_SOURCE_DIR}/src/*.cu)
    if(USE_ROCM)
      list(REMOVE_ITEM S ${CMAKE_CURRENT_SOURCE_DIR}/src/nv.cu)
    endif()
    add_library(x ${S})""",
    """file(GLOB_RECURSE S *.cu)
    if(NOT USE_CUDA)
      list(FILTER S EXCLUDE REGEX ".*/nv\\\\.cu$")
    endif()
    add_library(x ${S})""",
    "set(D src)\nadd_library(x ${D}/both.cu)\n"
    "if(USE_ROCM)\nreturn()\nendif()\nadd_library(y ${D}/nv.cu)",
    "set(S src/both.cu src/nv.cu)\nif(USE_ROCM)\nset(S src/both.hip)\nendif()\nadd_library(x ${S})",
    "add_library(x src/both.cu\n#  src/nv.cu\n)",
    "foreach(n both)\nadd_library(${n} src/${n}.cu)\n"
    "endforeach()\nif(USE_CUDA)\nadd_library(y src/nv.cu)\nendif()",
]
SETUP = [
    "S = ['src/both.cu']\nif not torch.version.hip:\n    S.append('src/nv.cu')\nsetup(sources=S)",
    "S = glob.glob(os.path.join(here, 'src', '*.cu'))\n"
    "if IS_ROCM:\n    S.remove('src/nv.cu')\nsetup(S)",
    "D = Path('src')\nsetup([D / 'both.cu'] + ([] if IS_ROCM else [D / 'nv.cu']))",
    "S = ['src/both.cu', 'src/nv.cu']\nif IS_ROCM:\n"
    "    S = [s for s in S if s not in ['src/nv.cu']]\nsetup(S)",
    "def sources():\n    if IS_ROCM:\n        return ['src/both.cu']\n    return ['src/nv.cu']",
    "S = [f'src/{n}.cu' for n in ['both']]\nif not USE_ROCM:\n    S += ['src/nv.cu']\nsetup(S)",
]
MAKE = [
    "S = src/both.cu\nifneq ($(USE_ROCM),1)\nS += src/nv.cu\nendif\nall: $(S)\n\t$(CXX) $^\n",
    "D := src\ncuda:\n\t$(NVCC) $(D)/nv.cu $(D)/both.cu\nhip:\n\t$(HIPCC) \\\n\t  $(D)/both.cu\n",
    "S = $(wildcard src/*.cu)\nifdef USE_HIP\n"
    "S := $(filter-out src/nv.cu,$(S))\nendif\nall: $(S)\n",
    "ifeq ($(USE_HIP),1)\nS = src/both.cu\nelse\nS = src/nv.cu\nendif\nall: $(S)\n",
]
BAZEL = [
    "cc_library(srcs = ['both.cu'] + if_cuda(['nv.cu']))",
    "cc_library(srcs = if_rocm_is_configured(['both.cu'], ['nv.cu']))",
    "cc_library(srcs = ['both.cu'])\ncc_library(srcs = ['nv.cu'], tags = ['cuda-only'])",
    "cc_library(srcs = select({'//c:cuda': ['nv.cu'], '//conditions:default': ['both.cu']}))",
    "cc_library(srcs = glob(['*.cu'], exclude = ['nv.cu']))",
]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        *(("CMakeLists.txt", text) for text in CMAKE),
        *(("setup.py", text) for text in SETUP),
        *(("Makefile", text) for text in MAKE),
        *(("src/BUILD", text) for text in BAZEL),
    ],
)
def test_a_source_for_both_and_one_for_cuda(path, text):
    assert states(builds({path: text + "\n"})) == ["built", "not built"]


@pytest.mark.parametrize("path", ["CMakeLists.txt", "setup.py", "Makefile", "BUILD"])
@pytest.mark.parametrize("text", ["", "endif\nelse\nif(\n(((", "if(A)\n" * 500, "x = " + "[" * 300])
def test_a_broken_list_says_nothing(path, text):
    assert states(builds({path: text})) == ["unknown", "unknown"]


@pytest.mark.parametrize(
    "text",
    [
        "if(WITH_CUDA)\nadd_library(x src/nv.cu)\nendif()\n",
        "if(USE_ROCM)\nset(USE_CUDA ON)\nendif()\n"
        "if(USE_CUDA)\nadd_library(x src/nv.cu)\nendif()\n",
        "set(S src/nv.cu)\nif(OTHER)\nset(S src/both.cu)\nendif()\nadd_library(x ${S})\n",
        "set(S src/nv.cu)\nlist(REMOVE_ITEM S src/nv.cu)\nadd_library(x ${S} src/nv.cu)\n",
    ],
)
def test_what_does_not_keep_a_source_from_rocm(text):
    assert states(builds({"CMakeLists.txt": text}), "src/nv.cu") == ["built"]


def test_included_lists_and_subdirectories():
    found = builds(
        {
            "CMakeLists.txt": "include(cmake/s.cmake)\n"
            "if(USE_CUDA)\nadd_subdirectory(dnn)\nendif()\n",
            "cmake/s.cmake": "add_library(x src/both.cu)\n",
        },
        SOURCES | {"dnn/CMakeLists.txt": "add_library(d d.cu)\n", "dnn/d.cu": "int d;\n"},
    )
    assert states(found, "src/both.cu", "dnn/d.cu") == ["built", "not built"]
    assert found.verdict("src/both.cu").evidence == "cmake/s.cmake:1 gives it to ROCm"


def test_upstreams_makefile_is_no_evidence_when_rocm_uses_cmake():
    base = SOURCES | {"src/Makefile": "all: both.cu nv.cu\n"}
    found = builds({"CMakeLists.txt": "find_package(hip)\nadd_library(x src/both.cu)\n"}, base)
    assert states(found) == ["built", "unknown"]
    assert found.is_passed_over("src/nv.cu")


def test_a_bazel_glob_stops_at_the_next_package():
    lists = {"BUILD": "cc_library(srcs = glob(['**/*.cu']))\n", "src/BUILD": BAZEL[0]}
    assert states(builds(lists)) == ["built", "not built"]


def test_headers_follow_what_includes_them():
    base = {
        "src/both.cu": '#include "a.h"\n#ifndef USE_ROCM\n#include "c.h"\n#endif\n',
        "src/nv.cu": '#include "b.h"\n',
        "src/a.h": '// #include "b.h"\n',
        "src/b.h": '#include "d.h"\n',
        "src/c.h": "int c;\n",
        "src/d.h": '#include "b.h"\n',
    }
    found = builds({"CMakeLists.txt": CMAKE[0]}, base)
    assert states(found, "src/a.h", "src/b.h", "src/c.h", "src/d.h") == [
        "built",
        *["not built"] * 3,
    ]


def test_a_folder_that_the_fork_replaced():
    base = {"cuda/a.cu": "int a;\n", "cuda/b.cu": "int b;\n"}
    found = builds({"rocm/a.hip": "int a;\n"}, base)
    assert (found.verdict("cuda/b.cu").state, found.verdict("cuda/b.cu").is_sure) == (
        "not built",
        False,
    )
    shared = builds({"rocm/a.hip": "int a;\n", "cuda/a.cu": "int ported;\n"}, base)
    assert states(shared, "cuda/b.cu") == ["unknown"]


def test_overrides():
    found = builds({"CMakeLists.txt": CMAKE[0]}, built=("nv.cu",), not_built=("src/",))
    assert states(found) == ["not built", "built"]
    found = builds({}, generated=("both.*",), templates=("nv.*",))
    assert found.generated("src/both.cu")
    assert found.template("src/nv.cu")


def test_templates_and_generated_files():
    found = builds(
        {
            "k.cu": "{% for t in types %}\nint a;\n{% endfor %}\n",
            "asm.cu": 'int a[1][1] = {{ b }};\nasm("mov {%0, %1};");\n',
            "config.h.in": "#define A @A@\n",
            "table.h": "// Generated by make_table.py\n",
            "ops.hip": "// !!! This is a file automatically generated by hipify!!!\n",
            "jit.py": 'write(gen_dir / "params.inc")\n',
        }
    )
    assert list(filter(found.template, found.tree.own_files())) == ["config.h.in", "k.cu"]
    assert list(filter(found.generated, found.tree.own_files())) == ["table.h"]
    assert found.generated("config.h") == "config.h.in makes it"
    assert found.generated("src/params.inc") == "jit.py makes it"
    assert not found.generated("other.inc")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CMakeLists.txt", "if(APP_CUDA)\nf({a} {nv})\nendif()\nif(APP_HIP)\nf({a})\nendif()"),
        ("CMakeLists.txt", "if(CUDA_FOUND)\nf({a} {nv})\nelseif(HIP_FOUND)\nf({a})\nendif()"),
        ("CMakeLists.txt", "add_library(x {a} $<$<BOOL:${{USE_CUDA}}>:{nv}>)"),
        ("CMakeLists.txt", "add_library(x {a} $<$<NOT:$<BOOL:${{USE_ROCM}}>>:{nv}>)"),
        ("setup.py", "s = glob('src/*.cu')\nif IS_ROCM:\n  s = [x for x in s if 'nv' not in x]"),
        ("setup.py", "s = ['{a}']\nif not os.getenv('USE_ROCM'):\n  s += ['{nv}']"),
        ("setup.py", "s = ['{a}']\nif os.environ.get('USE_ROCM', '0') != '1':\n  s += ['{nv}']"),
        ("setup.py", "s = ['{a}']\nif int(os.getenv('BUILD_HIP', 0)) == 0:\n  s += ['{nv}']"),
        ("setup.py", "s = ['{a}']\nif os.environ['TARGET'] != 'rocm':\n  s += ['{nv}']"),
        ("setup.py", "f([x for x in glob('src/*.cu') if not x.endswith('nv.cu')])"),
        ("Makefile", "O = src/both.o\nifndef USE_HIP\nO += src/nv.o\nendif\nx: $(O)\n\tld $^\n"),
    ],
)
def test_more_ways_to_keep_a_source_from_rocm(path, text):
    found = builds({path: text.format(a="src/both.cu", nv="src/nv.cu")})
    assert states(found) == ["built", "not built"]
