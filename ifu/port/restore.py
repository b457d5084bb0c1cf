"""Put back what one side added and the merge left out."""

from collections.abc import Iterable, Mapping

from ifu.model.fixes import LineEdit, Remedy
from ifu.syntax.source import Source
from ifu.text.words import words_of

_DOUBT = "Someone may have left it out on purpose."


def restore_file(path: str, data: bytes) -> Remedy:
    return Remedy("restore", "The file is still used.", (LineEdit(path, 0, 0, data),), _DOUBT)


def restore_definitions(
    path: str, side: Source, result: Source, lost: Mapping[bytes, int], wanted: Iterable[bytes]
) -> Remedy | None:
    """`lost` has the line of each name in `side`. Those that the `wanted` need come back too."""
    names, edits = list(wanted), dict[int, LineEdit]()
    for name in names:
        run = next((e for e in side.edits_to(result) if e.start <= lost[name] < e.end), None)
        if not run or b"".join(result.lines[run.new_start : run.new_end]).strip():
            return None  # other code has taken its place
        text = b"\n".join(side.lines[run.start : run.end])
        edits[run.start] = LineEdit(path, run.new_start, run.new_end, text + b"\n")
        names += sorted(words_of(text).intersection(lost).difference(names))
    return Remedy("restore", "The definition is still used.", tuple(edits.values()), _DOUBT)
