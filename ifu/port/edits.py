"""A remedy's edits: make them from a file's new text, and apply them to its bytes."""

from collections.abc import Iterable

from ifu.model.fixes import LineEdit
from ifu.text.diff import edits
from ifu.text.lines import BOM, bom_of, line_end, plain_text, split_lines


def plain_lines(text: bytes) -> list[bytes]:
    """The lines that a LineEdit counts: no BOM, and a bare line feed after each."""
    return split_lines(_ended(plain_text(text), b"\n"))


def _ended(text: bytes, end: bytes) -> bytes:
    return text + end if text and not text.endswith(b"\n") else text


def line_edits(path: str, old: bytes, new: bytes) -> tuple[LineEdit, ...]:
    before, after = plain_lines(old), plain_lines(new)
    return tuple(
        LineEdit(path, each.start, each.end, b"".join(after[each.new]))
        for each in edits(before, after)
    )


def overlap(one: LineEdit, other: LineEdit) -> bool:
    """Equal edits count once, and insertions at one place follow each other, so neither overlap."""
    if one.path != other.path or one == other:
        return False
    return None in (one.text, other.text) or (one.start < other.end and other.start < one.end)


def edited(data: bytes, changes: Iterable[LineEdit]) -> bytes | None:
    """None if they delete the file. Its BOM, line ends and lack of a final one all stay."""
    body, end = data.removeprefix(BOM), line_end(data)
    lines, pieces, at = split_lines(_ended(body, end)), [], 0
    for change in sorted(dict.fromkeys(changes), key=lambda each: (each.start, each.end)):
        if change.text is None:
            return None
        pieces += lines[at : change.start]
        pieces += [line[:-1] + end for line in plain_lines(change.text)]
        at = change.end
    result = b"".join([*pieces, *lines[at:]])
    if body and not body.endswith(b"\n"):
        result = result.removesuffix(b"\n").removesuffix(b"\r")
    return bom_of(data) + result


Offsets = tuple[int, int]


def spliced(data: bytes, changes: dict[Offsets, bytes]) -> bytes:
    """`data` with each span of bytes replaced. The spans must not overlap."""
    for (start, end), text in sorted(changes.items(), reverse=True):
        data = data[:start] + text + data[end:]
    return data


def span_edits(path: str, data: bytes, changes: dict[Offsets, bytes]) -> tuple[LineEdit, ...]:
    """The edits of lines that replace these spans of bytes."""
    return line_edits(path, data, spliced(data, changes))
