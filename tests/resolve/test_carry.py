"""The fork's edits, made again where their code went."""

import pytest

from ifu.resolve.methods.carry import HOLE, Destination, ForkEdits
from ifu.syntax.source import Source

C = "check_shape(rows);\nlaunch_tiles(rows, 32);\nstore_tiles(rows, out);\n"
GUARDED = C.replace("launch", "#ifndef USE_ROCM\nlaunch").replace("store", "#endif\nstore")
PY = "check_shape(rows)\nlaunch_tiles(rows)\n\nsync_tiles(rows)\nstore_tiles(rows, out)\n"
PY_GUARDED = PY.replace("launch", "if not HIP:\n    launch").replace("sync", "    sync")


def carried(path, base, fork, there):
    edits = ForkEdits(path, *(Source.of(path, text.encode()) for text in (base, fork)))
    file = Destination("new", there.encode())
    found = [edits.carry(edit, [file]) for edit in edits]
    return b"\n".join(file.edited(filter(None, found))).decode()


def indented(text):
    return "".join(
        line if line[0] in "#\n" else f"    {line}" for line in text.splitlines(keepends=True)
    )


@pytest.mark.parametrize(
    "move",
    [
        pytest.param(lambda text: "first()\n" + text + "last()\n", id="plain"),
        pytest.param(indented, id="indented"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(lambda text: text.removesuffix("\n"), id="no final newline"),
        pytest.param(lambda text: text.replace("tiles(rows, 3", "all(rows, 3"), id="edited"),
    ],
)
@pytest.mark.parametrize(
    ("path", "base", "fork"),
    [
        ("a.cu", C, GUARDED),
        ("a.cu", C, C.replace("32", "3 + 61")),
        ("a.cu", C, C.replace("store", "wait_for_wave();\nstore")),
        ("a.py", PY, PY_GUARDED),
    ],
)
def test_an_edit_is_made_once_in_the_style_of_its_new_place(move, path, base, fork):
    assert carried(path, base, fork, move(base)) == move(fork)
    assert carried(path, base, fork, move(fork)) == move(fork)


@pytest.mark.parametrize(
    ("path", "base", "fork", "there"),
    [
        ("a.py", PY, PY_GUARDED, PY.replace("\n\n", "\nwait(rows)\n")),
        ("a.cu", C, GUARDED.replace("#endif", "#else\nlaunch_waves(rows);\n#endif"), GUARDED),
    ],
    ids=["a block with a new line in it", "a guard that is there already"],
)
def test_a_guard_is_never_half_made_or_doubled(path, base, fork, there):
    assert carried(path, base, fork, there) == there


def test_a_word_follows_into_a_wrapped_line():
    there = C.replace("(rows, 32)", "(rows,\n             32, stream)")
    result = carried("a.cu", C, C.replace("32", "64"), there)
    assert result.split() == there.replace("32", "64").split()


@pytest.mark.parametrize(
    ("fork", "there"),
    [
        pytest.param(C.replace("32", "64"), C.replace("32", "16"), id="a clash"),
        pytest.param(GUARDED, C.replace("store", HOLE.decode() + "\nstore"), id="half a guard"),
        pytest.param(C.replace("32", "64"), "check_shape(rows);\nother();\n", id="other code"),
    ],
)
def test_what_does_not_fit_is_not_written(fork, there):
    assert carried("a.cu", C, fork, there) == there
