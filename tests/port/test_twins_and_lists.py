"""Carrying upstream's edit into a twin, an entry into a list, and a wrapper to a new source."""

import pytest

from ifu.model.sides import Sides
from ifu.port.lists import Entry, neighbour_for, with_entry, with_entry_moved
from ifu.port.twins import carried, carried_into
from ifu.port.wrappers import example_for, wrapper_path, wrapper_text
from ifu.profile.neutral import NeutralCode
from ifu.profile.twins import Twin
from ifu.profile.wrappers import Wrapper

OLD = b"void f() {\n  cudaMalloc(n);\n  cuInit(0);\n  cudaFree(p);\n}\n"


def hip(text):
    return text.replace(b"cuda", b"hip")


def test_an_edit_is_carried_past_the_twins_own():
    new = OLD.replace(b"  cudaFree", b"  cudaSync();\n  cudaFree")
    tuned = lambda text: hip(text).replace(b"(n)", b"(2 * n)").replace(b"cuInit", b"hipInit")  # noqa: E731
    assert carried(OLD, new, tuned(OLD), hip) == (tuned(new),)


def test_a_line_that_the_twin_spelt_its_own_way_is_no_clash():
    twin = hip(OLD).replace(b"cuInit", b"hipInit")
    assert carried(OLD, OLD.replace(b"  cuInit(0);\n", b""), twin, hip) == (
        twin.replace(b"  hipInit(0);\n", b""),
    )


def test_a_clash_stays_a_conflict():
    _, hunk, _ = carried(OLD, OLD.replace(b"(n)", b"(m)"), hip(OLD).replace(b"(n)", b"(2)"), hip)
    assert hunk == Sides(*(b"  hipMalloc(%s);\n" % each for each in (b"n", b"2", b"m")))


def test_a_partial_twin_takes_only_its_functions():
    other = b"void g() {\n  a();\n}\n"
    new = OLD.replace(b"(p)", b"(q)")
    twin = Twin("t.cpp", "a.cu", False, (("f", "f"),), "", True)
    texts = (other + OLD, other.replace(b"a()", b"b()") + new, hip(OLD) + b"int own;\n")
    found = carried_into(twin, *(NeutralCode(text, "c") for text in texts), hip)
    assert found == (hip(new) + b"int own;\n",)


@pytest.mark.parametrize(
    ("list_path", "written", "text", "expected"),
    [
        ("CMakeLists.txt", "src/a.cu", "set(S\n  {})\n", "set(S\n  src/a.cu\n  src/b.cu)\n"),
        (
            "CMakeLists.txt",
            "${D}/a.hip",
            "\r\nset(S {})\r\n",
            "\r\nset(S ${D}/a.hip ${D}/b.hip)\r\n",
        ),
        ("setup.py", "src/a.cu", "S = [\n  '{}',\n]", "S = [\n  'src/a.cu',\n  'src/b.cu',\n]"),
        ("t/Makefile", "../src/a.cu", "S = \\\n  {}", "S = \\\n  ../src/a.cu \\\n  ../src/b.cu"),
    ],
)
def test_an_entry_is_written_like_its_neighbour(list_path, written, text, expected):
    after = Entry("src/a.cu", list_path, 1, written)
    assert with_entry(text.format(written).encode(), "src/b.cu", after) == expected.encode()


def test_a_test_gets_a_command_of_its_own():
    after = Entry("t/test_a.py", "ci.sh", 0, "t/test_a.py")
    assert (
        with_entry(b"run t/test_a.py -x\n", "t/test_b.py", after)
        == b"run t/test_a.py -x\nrun t/test_b.py -x\n"
    )


def test_an_entry_follows_its_file():
    entry = Entry("src/old/a.cu", "CMakeLists.txt", 0, "src/old/a.cu")
    assert with_entry_moved(b'set(S "src/old/a.cu")\n', entry, "src/a.cu") == b'set(S "src/a.cu")\n'


def test_the_neighbour_is_upstreams_or_the_nearest():
    entries = [Entry(path, "L", n, path) for n, path in enumerate(["a/m.cu", "a/c.cu", "b/a.cu"])]
    assert neighbour_for("a/d.cu", entries).path == "a/c.cu"
    assert neighbour_for("a/d.cu", entries, ["a/m.cu", "nv.cu", "a/d.cu"]).path == "a/m.cu"


def test_a_wrapper_after_its_neighbours():
    wrappers = [Wrapper(f"hip/{n}.hip", f"src/{n}.cu", "") for n in "ab"]
    example = example_for("src/new.cu", wrappers, ["src/a.cu", "src/b.cu", "src/c.cu"])
    assert wrapper_path("src/new.cu", example) == "hip/new.hip"
    assert (
        wrapper_text("src/new.cu", example, b'#include "../src/a.cu"\n')
        == b'#include "../src/new.cu"\n'
    )
    assert example_for("src/new.cu", wrappers, [f"src/{n}.cu" for n in "abcd"]) is None
