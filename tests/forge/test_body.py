from hypothesis import given
from hypothesis import strategies as st

from ifu.forge.body import field, rewritten, with_fields

LIMIT = 5000


def rewrite(body, text):
    return rewritten(body, lambda room: text[:room], LIMIT)


def test_lines_that_people_put_inside_ifus_part_move_below_it():
    body = rewrite("", "# Open\n- [ ] a.cu\n- [ ] b.cu\n- [ ] c.cu")
    body = body.replace("[ ] a.cu", "[x] a.cu").replace("b.cu", "b.cu (Ada has this)\nBy Friday.")
    part, _, below = rewrite(body, "# Open\n- [ ] a.cu\n- [ ] d.cu").partition("<!-- ifu:end")
    assert "- [x] a.cu\n- [ ] d.cu\n" in part
    assert below.endswith("-->\n\n- [ ] b.cu (Ada has this)\nBy Friday.")


def test_a_body_that_the_browser_saved_with_crlf_is_not_rewritten():
    body = rewrite("Mine", "one\n\ntwo").replace("\n", "\r\n")
    assert rewrite(body, "one\n\ntwo") == body


def test_ifus_part_shrinks_for_peoples_text_and_never_the_reverse():
    mine, long = "😀" * 1000, "".join(f"{number}\n" for number in range(9999))
    body = rewrite(mine, long)
    assert body.endswith(mine)
    assert LIMIT / 2 < len(body.encode("utf-16-le")) // 2 <= LIMIT
    assert rewrite("x" * (LIMIT - 10), long) == "x" * (LIMIT - 10)


@given(st.lists(st.tuples(st.integers(0, 20), st.booleans()), max_size=6))
def test_wherever_people_write_and_whatever_they_delete_their_text_stays(edits):
    lines = rewrite("", "one\n\ntwo\nthree").split("\n")
    for number, (at, deletes) in enumerate(edits):
        at %= len(lines)
        lines[at : at + (deletes and "person" not in lines[at])] = [f"person {number}"]
    body = rewrite("\n".join(lines), "four")
    assert all(body.count(f"person {number}") == 1 for number in range(len(edits)))
    assert body.count("<!-- ifu:begin") == body.count("<!-- ifu:end") == 1
    assert rewrite(body, "four") == body


def test_fields_are_set_in_place_or_added():
    body = with_fields("Text\r\nrocm_base: old\r\nMore", {"rocm_base": "a", "upstream_main": "b"})
    assert body.startswith("Text\r\nrocm_base: a\r\nMore")
    assert field(body, "upstream_main") == "b"
