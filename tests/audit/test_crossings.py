"""Statements that upstream moved across the edge of a guard of the fork's."""

import pytest

from tests.support.audit import audited

LINES = {"[": "#ifndef USE_ROCM\n", "]": "#endif\n"}


def source(names):
    body = "".join(LINES.get(name, f"  do_{name}(x);\n") for name in names)
    return {"k.cu": f"void f(int x) {{\n{body}}}\n"}


def crossed(found):
    hits = (f for f in found if "moved this statement" in f["message"])
    return [(f["severity"], f["evidence"][0].split()[1], f["message"].split()[4]) for f in hits]


@pytest.mark.parametrize(
    ("own", "theirs", "names", "way"),
    [
        ("[ab]cde", "adbce", "d", "into"),
        ("a[bcd]e", "abdec", "c", "out"),
        ("[abcd]e", "adebc", "bc", "out"),
        ("[abcd]e", "acbde", "", ""),
    ],
)
def test_a_clean_merge_changes_what_hip_runs(fork, own, theirs, names, way):
    found = audited(fork, source("abcde"), source(own), source(theirs))
    assert crossed(found) == [("error", f"do_{name}(x);", way) for name in names]


@pytest.mark.parametrize("resolution", ["[a]d[b]ce", "[a]d[bc]e", "ad[b]ce"])
def test_a_persons_own_change_to_a_guard_is_no_crossing(fork, resolution):
    versions = map(source, ("abcde", "[ab]cde", "adbce", resolution))
    assert crossed(audited(fork, *versions)) == []
