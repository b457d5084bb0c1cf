"""Which words of a changed line changed, and where each line of a candidate comes from."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from ifu.model.conflicts import Hunk
from ifu.report.patches import lines_of
from ifu.text.diff import edits

# A line in pieces. Those at odd places changed.
Pieces = list[str]
WordOrigin = Literal["", "fork", "upstream", "new"]

_WORD = re.compile(r"\w+|[^\S\n]+|.|\n")
_MOST_WORDS = 4000
_LEAST_IN_COMMON = 0.35  # below this, the lines were rewritten and marks would only be noise


def changed_words(old: Sequence[str], new: Sequence[str]) -> tuple[list[Pieces], list[Pieces]]:
    """Across line ends, so that a rewrapped call shows only what else changed."""
    unmarked = [[line] for line in old], [[line] for line in new]
    if not old or not new:
        return unmarked
    before, after = _WORD.findall("\n".join(old)), _WORD.findall("\n".join(new))
    if max(len(before), len(after)) > _MOST_WORDS:
        return unmarked
    gone, come = [False] * len(before), [False] * len(after)
    for start, end, new_start, new_end in edits(before, after):
        gone[start:end] = [True] * (end - start)
        come[new_start:new_end] = [True] * (new_end - new_start)
    kept = _ink([word for word, changed in zip(before, gone, strict=True) if not changed])
    if kept < _LEAST_IN_COMMON * min(_ink(before), _ink(after)):
        return unmarked
    return _pieces(before, gone), _pieces(after, come)


def _ink(words: list[str]) -> int:
    return len("".join("".join(words).split()))


def _pieces(words: list[str], changed: list[bool]) -> list[Pieces]:
    lines = [[""]]
    for word, is_changed in zip(words, changed, strict=True):
        line = lines[-1]
        if word == "\n":
            lines.append([""])
        elif is_changed == (len(line) % 2 == 0):
            line[-1] += word
        elif is_changed and len(line) > 1 and line[-1].isspace():
            # One mark over two changed words reads better than two.
            line[-2:] = [line[-2] + line[-1] + word]
        else:
            line.append(word)
    return list(map(_tidy, lines))


def _tidy(line: Pieces) -> Pieces:
    """A line that is nearly all new gets no marks, and a mark starts after the indentation."""
    if _ink(line[::2]) < _LEAST_IN_COMMON * _ink(line) / 2:
        return ["".join(line)]
    if len(line) > 1 and not line[0] and (words := line[1].lstrip()):
        return [line[1].removesuffix(words), words, *line[2:]]
    return line


def marked_patch(patch: Sequence[str]) -> Iterator[tuple[str, Pieces]]:
    """Each line's sign, and the rest of it in pieces."""
    for is_edit, run in groupby(patch, key=lambda line: line[:1] in ("-", "+")):
        lines = list(run)
        if not is_edit:
            yield from ((line[0], [line[2 if line[0] == "@" else 1 :]]) for line in lines)
            continue
        sides = changed_words(*([line[1:] for line in lines if line[0] == s] for s in "-+"))
        for sign, side in zip("-+", sides, strict=True):
            yield from ((sign, pieces) for pieces in side)


def origins(lines: Sequence[str], hunk: Hunk) -> list[WordOrigin]:
    """The side that has each line, whatever its indentation. Empty if both do."""
    fork, upstream = ({x.strip() for x in lines_of(side)} for side in (hunk.fork, hunk.upstream))

    def origin(line: str) -> WordOrigin:
        if not line or (line in fork and line in upstream):
            return ""
        return "fork" if line in fork else "upstream" if line in upstream else "new"

    return [origin(line.strip()) for line in lines]
