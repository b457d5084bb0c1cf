from hypothesis import example, given, settings
from hypothesis import strategies as st

from ifu.model.sides import Sides
from ifu.text.align import in_parents
from ifu.text.markers import find_blocks, format_hunk, marker_size, sides_of

LOOKALIKES = [
    sign * size + label
    for sign in (b"<", b"|", b"=", b">")
    for size in (6, 7, 8)
    for label in (b"", b" fork", b" upstream", b"x")
]
line = st.builds(
    bytes.__add__,
    st.sampled_from([*LOOKALIKES, b"", b"a", b"\xff"]),
    st.sampled_from([b"\n", b"\r\n"]),
)
text = st.lists(line, max_size=4).map(b"".join)


@settings(max_examples=300)
@given(st.lists(st.tuples(text, st.builds(Sides, text, text, text)), max_size=3), text)
def test_written_markers_are_found_again_whatever_the_text_holds(parts, tail):
    sides = Sides(*(b"".join(c + tuple(h)[i] for c, h in parts) + tail for i in range(3)))
    size = marker_size(sides)
    merged = b"".join(clean + format_hunk(hunk, size) for clean, hunk in parts) + tail

    blocks = find_blocks(merged, size)

    assert [block.hunk for block in blocks] == [hunk for _, hunk in parts]
    assert [block.line for block in blocks] == [merged.count(b"\n", 0, b.start) + 1 for b in blocks]
    assert sides_of(merged, blocks) == sides


@settings(max_examples=300)
@example(b"<<<<<<<\n<<<<<<<< fork\n>>>>>>>\n", b"")
@given(st.lists(line, max_size=20).map(b"".join), st.binary(max_size=3))
def test_any_text_gives_blocks_in_order_and_in_bounds(data, tail):
    edges = [edge for block in find_blocks(data + tail) for edge in (block.start, block.end)]

    assert edges == sorted(edges)
    assert all(0 <= edge <= len(data + tail) for edge in edges)


def test_half_removed_markers_are_still_a_block():
    [block] = find_blocks(b"a\nfork\n=======\nupstream\n>>>>>>> upstream\n")
    assert (block.line, block.hunk) == (3, None)


def test_a_joined_hunk_is_shown_without_the_other_sides_clean_edits():
    parents = Sides(b"top\na\nb\nc\nend\n", b"top\nA\nb\nhip\nc\nend\n", b"TOP\n1\nb\nc\nend\n")
    joined = Sides(b"a\nb\nhip\nc\n", b"A\nb\nhip\nc\n", b"1\nb\nhip\nc\n")
    shown = in_parents((b"TOP\n", joined, b"end\n"), 1, parents)
    assert shown == Sides(b"a\nb\nc\n", joined.fork, b"1\nb\nc\n")
