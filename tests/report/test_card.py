"""One conflict on one screen."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rich.cells import cell_len
from rich.console import Console

from ifu.model.conflicts import Candidate
from ifu.model.sides import Sides
from ifu.report.card import Card
from ifu.report.highlight import changed_words
from ifu.report.patches import patch
from tests.support.reports import conflict, context, report_of


def screen(card, width=80):
    console = Console(width=width, color_system=None)
    with console.capture() as captured:
        console.print(card)
    return captured.get().splitlines()


def long_conflict():
    base, fork, upstream = (
        "".join(f"{side} {n} {'宽' * (n % 50)}\n" for n in range(60)).encode() for side in "bfu"
    )
    made = conflict(state="proposed", path="deep/" * 40 + "kernel.cu")
    decision = replace(
        made.decision, candidates=(Candidate("keep-both", "Both.", fork + upstream),)
    )
    return replace(made, hunk=Sides(base, fork, upstream), decision=decision)


def test_it_shows_context_patches_and_the_chosen_candidate():
    text = "\n".join(screen(Card(conflict(state="proposed"), context(), 40, selected=1)))
    for expected in (
        "src/kernel.cu:10  000001 proposed",
        "in launch_kernel, at #ifdef USE_ROCM · owner @amd/kernels",
        "Port the launch (Porter, 2026-05-01)",
        "+ launch(grid, wave);",
        " 1 keep-guards ▸2 take-upstream",
        "U launch(grid, block, stream);",
        "header: It is no header.",
    ):
        assert expected in text


@pytest.mark.parametrize(("width", "height"), [(80, 22), (40, 12), (200, 50), (20, 3)])
def test_it_fits(width, height):
    lines = screen(Card(long_conflict(), context(), height), width)
    assert len(lines) == height
    assert max(map(cell_len, lines)) <= width


def test_scrolling_reaches_the_last_line_of_every_pane():
    card = Card(long_conflict(), context(), 24)
    assert "more lines" in "\n".join(screen(card))
    end = "\n".join(screen(Card(long_conflict(), context(), 24, scroll=card.most_scroll)))
    assert all(last in end for last in ("+ f 59", "+ u 59", "U u 59"))
    assert "↓" not in end


def test_a_conflict_without_markers_shows_its_entries():
    assert "+ no file" in screen(Card(report_of("a.bin").conflicts[2], context(), 24))


def test_only_the_changed_words_are_marked():
    old, new = changed_words(["f(a, b);"], ["f(a, other, b);"])
    assert (old, new) == ([["f(a, b);"]], [["f(a, ", "other, ", "b);"]])
    assert changed_words(["alpha beta"], ["gamma(delta)"]) == ([["alpha beta"]], [["gamma(delta)"]])


code = st.lists(st.text("ab (),\t\r", max_size=12), max_size=5)


@given(code, code)
def test_marking_loses_no_text(old, new):
    marked = changed_words(old, new)
    assert [["".join(pieces) for pieces in side] for side in marked] == [old, new]


def test_a_patch_shortens_what_is_unchanged_and_names_what_is_invisible():
    old = b"".join(b"%d\n" % number for number in range(20))
    assert patch(old, old.replace(b"\n9\n", b"\nx\n")) == [
        "@@",
        " 7",
        " 8",
        "-9",
        "+x",
        " 10",
        " 11",
        "@@",
    ]
    assert patch(b"a\n", b"a\r\n") == ["@@ only line ends differ"]
