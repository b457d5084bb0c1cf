import random

import pytest

from ifu.model.sides import Sides
from ifu.text import diff
from ifu.text.diff3 import clean_text, merge3


@pytest.mark.parametrize("most_pairs", [0, 10_000])
def test_edits_turn_the_old_into_the_new(most_pairs, monkeypatch):
    monkeypatch.setattr(diff, "_MOST_PAIRS", most_pairs)
    rng = random.Random(1)
    for _ in range(3000):
        old, new = (rng.choices("abcdef"[: rng.randint(2, 6)], k=rng.randint(0, 9)) for _ in "ab")
        patched = list(old)
        for edit in reversed(diff.edits(old, new)):
            patched[edit.start : edit.end] = new[edit.new_start : edit.new_end]
        assert patched == new


def test_neighbouring_edits_conflict_as_in_git_unless_asked():
    sides = Sides(b"a\nb\nc\n", b"A\nb\nc\n", b"a\nB\nc\n")
    assert merge3(sides) == (Sides(b"a\nb\n", b"A\nb\n", b"a\nB\n"), b"c\n")
    assert clean_text(merge3(sides, touching=False)) == b"A\nB\nc\n"


def test_two_insertions_at_one_place_always_conflict():
    assert clean_text(merge3(Sides(b"a\n", b"a\nf\n", b"a\nu\n"), touching=False)) is None


@pytest.mark.parametrize(("line", "now"), [(1, 3), (2, 4), (3, 4), (4, 5), (5, 6)])
def test_a_line_is_found_after_edits(line, now):
    assert diff.line_after(diff.edits("abcde", "xyaZde"), line) == now
