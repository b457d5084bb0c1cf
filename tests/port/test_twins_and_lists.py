"""Carrying upstream's edit into a twin, an entry into a list, and a wrapper to a new source."""

import pytest

from ifu.port.edits import edited
from ifu.port.lags import BeforeAfter, lags
from ifu.port.lists import added_entry, moved_entry, neighbour_for, removed_entry
from ifu.port.twins import Excerpt, carried, translator, twin_remedy
from ifu.port.wrappers import counterpart_path, example_for, wrapper_at, wrapper_text
from ifu.profile.builds.listing import ListEntry
from ifu.profile.neutral import NeutralCode
from ifu.profile.wrappers import Wrapper
from ifu.text.markers import sides_of
from tests.support.profiles import profile_of

OLD = b"void f() {\n  cudaMalloc(n);\n  fill(n);\n  cuInit(0);\n  run(n);\n  cudaFree(p);\n}\n"


def hip(text):
    return text.replace(b"cuda", b"hip").replace(b"cuInit", b"hipInit")


def ported(old, new, twin, language="c"):
    """The twin's new text, and the doubt about it."""
    a, b, c = codes = [NeutralCode(text, language) for text in (old, new, twin)]
    behind = lags(BeforeAfter(a.lines, b.lines), BeforeAfter(c.lines, c.lines), False)
    translate = translator(profile_of({}, {}).translation, old, twin)
    remedy = twin_remedy("t", twin, carried(*map(Excerpt.whole, codes), behind, translate), "")
    return remedy and (edited(twin, remedy.edits), remedy.doubt)


@pytest.mark.parametrize("spelt", [hip, bytes], ids=["HIP's names", "CUDA's names"])
def test_an_edit_is_carried_in_the_twins_spelling(spelt):
    new = OLD.replace(b"  cudaFree", b"  cudaDeviceSynchronize();\n  cudaFree")
    twin, expected = (spelt(each).replace(b"Malloc(n)", b"Malloc(2 * n)") for each in (OLD, new))
    assert ported(OLD, new, twin) == (expected, "")


def test_the_twins_own_name_for_something_is_used_in_new_lines():
    old = OLD + b"void g() {\n  run(m);\n}\n"
    new = old.replace(b"  fill", b"  run(0);\n  fill")
    twin, expected = (hip(each).replace(b"run", b"launch") for each in (old, new))
    assert ported(old, new, twin) == (expected, "")


def test_a_missing_final_newline_stays_missing():
    new = OLD + b"int more;\n"
    assert ported(OLD, new, hip(OLD).rstrip())[0] == hip(new).rstrip()


def test_edits_of_different_words_in_a_line_are_merged_with_a_doubt():
    old, new, twin = (
        OLD.replace(b"fill(n)", each) for each in (b"fill(a, b)", b"fill(a, c)", b"fill(d, b)")
    )
    text, doubt = ported(old, new, twin)
    assert text == OLD.replace(b"fill(n)", b"fill(d, c)")
    assert doubt


def test_a_clash_becomes_a_conflict():
    new = OLD.replace(b"cudaMalloc(n);\n  fill(n)", b"cudaMalloc(m);\n  fill(m)")
    twin = hip(OLD).replace(b"Malloc(n)", b"Malloc(2)")
    text, doubt = ported(OLD, new, twin)
    assert tuple(sides_of(text)) == (hip(OLD), twin, hip(new))
    assert "1 conflict" in doubt


def test_a_comment_that_clashes_is_left_alone():
    old, new, twin = (b"// %s\n" % word + OLD for word in (b"one", b"two", b"own"))
    assert ported(old, new, twin) is None


def test_code_of_its_own_takes_no_edit():
    assert ported(OLD, OLD + b"int more;\n", b"void f() {\n  a();\n  b();\n  c();\n}\n") is None


def entry(text, list_path, written, path="src/a.cu"):
    return ListEntry(path, list_path, text[: text.index(written)].count("\n"), written)


def changed(change, text, *arguments):
    return edited(text.encode(), change(text.encode().split(b"\n"), *arguments)).decode()


@pytest.mark.parametrize(
    ("list_path", "written", "before", "after"),
    [
        ("CMakeLists.txt", "src/a.cu", "set(S\n  {a})\n", "set(S\n  {a}\n  {b})\n"),
        ("CMakeLists.txt", "src/a.cu", "set(S\n  {a} # x\n)\n", "set(S\n  {a} # x\n  {b}\n)\n"),
        ("CMakeLists.txt", "${D}/a.hip", "set(S {a})\n", "set(S {a} {b})\n"),
        ("setup.py", "src/a.cu", "S = [\n  '{a}',\n]", "S = [\n  '{a}',\n  '{b}',\n]"),
        ("setup.py", "src/a.cu", "S = ['{a}']", "S = ['{a}', '{b}']"),
        ("t/Makefile", "../src/a.cu", "S = \\\n  {a}\n", "S = \\\n  {a} \\\n  {b}\n"),
    ],
)
def test_an_entry_is_written_like_its_neighbour(list_path, written, before, after):
    names = {"a": written, "b": written.replace("a.", "b.")}
    before, after = before.format(**names), after.format(**names)
    assert changed(added_entry, before, "src/b.cu", entry(before, list_path, written)) == after
    less = changed(removed_entry, after, entry(after, list_path, names["b"], "src/b.cu"))
    assert less.replace("\\", "").split() in (
        before.replace("\\", "").split(),
        before.replace(")", " )").split(),
    )


@pytest.mark.parametrize(
    ("list_path", "path", "line"),
    [
        ("ci.sh", "t/test_{}.py", "run t/test_{0}.py --log test_{0}.xml\n"),
        ("CMakeLists.txt", "t/{}.cu", "add_executable({0} t/{0}.cu)\n"),
    ],
)
def test_a_file_with_a_command_of_its_own(list_path, path, line):
    one, two = line.format("one"), line.format("two")
    after = entry(one, list_path, path.format("one"), path.format("one"))
    assert changed(added_entry, one, path.format("two"), after) == one + two


def test_an_entry_follows_its_file():
    text = 'set(S "src/old/a.cu")\n'
    old = entry(text, "CMakeLists.txt", "src/old/a.cu", "src/old/a.cu")
    assert changed(moved_entry, text, old, "src/a.cu") == 'set(S "src/a.cu")\n'


def test_the_neighbour_is_upstreams_or_the_nearest():
    entries = [ListEntry(p, "L", n, p) for n, p in enumerate(["a/m.cu", "a/c.cu", "b/a.cu"])]
    assert neighbour_for("a/d.cu", entries).text == "a/c.cu"
    assert neighbour_for("a/d.cu", entries, ["a/m.cu", "nv.cu", "a/d.cu"]).text == "a/m.cu"


@pytest.mark.parametrize(
    ("written", "source", "path", "expected"),
    [
        ("../src/{}.cu", "src/new.cu", "hip/new.hip", "../src/new.cu"),
        ("../src/{}.cu", "src/sub/new.cu", "hip/sub/new.hip", "../../src/sub/new.cu"),
        ("src/{}.cu", "src/sub/new.cu", "hip/sub/new.hip", "src/sub/new.cu"),
    ],
)
def test_a_wrapper_after_its_neighbours(written, source, path, expected):
    wrappers = [Wrapper(f"hip/{n}.hip", f"src/{n}.cu", written.format(n)) for n in "ab"]
    example = example_for(source, wrappers, ["src/a.cu", "src/b.cu", "src/c.cu"])
    wrapper = wrapper_at(counterpart_path(example, source), example, source)
    text = wrapper_text(wrapper, example, f'#include "{example.written}"\n'.encode())
    assert (wrapper.path, text.decode()) == (path, f'#include "{expected}"\n')
    assert example_for(source, wrappers, [f"src/{n}.cu" for n in "abcd"]) is None
