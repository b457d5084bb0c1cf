"""Turn a file's new text into the edits of a remedy."""

from ifu.model.fixes import LineEdit
from ifu.text.diff import edits
from ifu.text.lines import BOM, split_lines


def line_edits(path: str, old: bytes, new: bytes) -> tuple[LineEdit, ...]:
    before, after = (
        split_lines(text.removeprefix(BOM).replace(b"\r\n", b"\n")) for text in (old, new)
    )
    return tuple(
        LineEdit(path, each.start, each.end, b"".join(after[each.new_start : each.new_end]))
        for each in edits(before, after)
    )
