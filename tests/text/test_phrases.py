from ifu.text.phrases import at_most, some_of


def test_a_list_says_how_much_it_leaves_out():
    names = [str(number) for number in range(1202)]
    assert (some_of(names[:2], 2), some_of(names, 2)) == ("0, 1", "0, 1 and 1,200 more")
    assert at_most(names[:2], 2) == ["0", "1"]
    assert at_most(names[:3], 2, "... ", "line") == ["0", "1", "... and 1 more line"]
