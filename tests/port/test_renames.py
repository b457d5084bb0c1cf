import pytest

from ifu.port.renames import Rename, Rewrite, prove_rename

HOME = Rewrite(b"int width;\n", b"int rate;\nint lanes;\n")


def proof(*uses, home=HOME, gained=(b"rate", b"lanes")):
    return prove_rename(b"width", gained, home, 0, [Rewrite(*each) for each in uses])


def test_the_definition_changed_and_a_reflowed_use_followed():
    assert proof((b"f(a, x.width);\n", b"f(a,\n  x.rate, 1);\n")) == Rename(b"width", b"rate", 1)


def test_uses_that_went_away_prove_nothing():
    assert proof((b"f(x.width);\n", b"g();\n")) is None


@pytest.mark.parametrize(
    ("uses", "doubt"),
    [([], "no use"), ([(b"a.width;\nb.width;\n", b"a.rate;\nb.lanes;\n")], "`lanes`")],
)
def test_a_weak_proof_has_a_doubt(uses, doubt):
    found = proof(*uses)
    assert found.new == b"rate"
    assert doubt in found.doubt


def test_another_definition_in_the_same_place_is_no_successor():
    assert proof(home=Rewrite(b"int width(int a);\n", b"int rate();\n")) is None


def test_a_dotted_successor():
    found = proof((b"a->width + b->width", b"a->net.width + b->net.width"), gained=[b"net.width"])
    assert found == Rename(b"width", b"net.width", 2)


def test_the_remedy_touches_only_the_given_places():
    (edit,) = Rename(b"w", b"rate", 1).remedy("a.c", b"int w;\nw = x.w;\n", [13]).edits
    assert (edit.start, edit.end, edit.text) == (1, 2, b"w = x.rate;\n")
