"""Tell a fix by the lines that it changes, wherever they have moved and whatever surrounds them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha1
from typing import NamedTuple

from ifu.model.fixes import LineEdit
from ifu.model.value import encode
from ifu.port.edits import line_edits, plain_lines
from ifu.text.words import names_in, squeeze

# Many fixes share such a line, so it tells none of them.
_COMMONPLACE = re.compile(rb"\W*(else|endif)?\W*|[<|>]{7,}\w+")


class ChangedLines(NamedTuple):
    """One edit, and the telling lines that it removes and adds."""

    edit: LineEdit
    removed: list[bytes]
    added: list[bytes]

    @property
    def marks(self) -> set[str]:
        """Enough to know the edit again: its longest line on each side."""
        sides = ((b"-", self.removed), (b"+", self.added))
        return {self._mark(sign, max(lines, key=len)) for sign, lines in sides if lines}

    @property
    def effect(self) -> set[str]:
        """A mark for each line that it adds or, if it only removes, for each of those."""
        sign, lines = (b"+", self.added) if self.added else (b"-", self.removed)
        return {self._mark(sign, line) for line in lines}

    @property
    def all_marks(self) -> set[str]:
        return self.effect | {self._mark(b"-", line) for line in self.removed}

    @property
    def names(self) -> set[bytes]:
        """The names that come or go."""
        return names_in(b"".join(self.removed)) ^ names_in(b"".join(self.added))

    def _mark(self, sign: bytes, line: bytes) -> str:
        seed = encode(self.edit.path) + sign + squeeze(line)
        return sha1(seed, usedforsecurity=False).hexdigest()[:8]


def changed_lines(path: str, old: bytes | None, new: bytes | None) -> list[ChangedLines]:
    """The edits from `old` to `new`. None stands for a file that does not exist."""
    lines = plain_lines(old or b"")
    if new is None:
        return [ChangedLines(LineEdit(path, 0, len(lines), None), [b"the file"], [])]
    found = []
    for edit in line_edits(path, old or b"", new):
        removed, added = lines[edit.start : edit.end], plain_lines(edit.text or b"")
        telling = _telling(removed), _telling(added)
        found.append(ChangedLines(edit, *(telling if any(telling) else (removed, added))))
    return found


def _telling(lines: Iterable[bytes]) -> list[bytes]:
    return [line for line in lines if not _COMMONPLACE.fullmatch(squeeze(line))]


def taken_back(
    changes: Iterable[ChangedLines], fixed: bytes | None, today: bytes | None
) -> Iterator[str]:
    """The part of their effect that the file has lost since the changes made it `fixed`."""
    then, now = (Counter(map(squeeze, plain_lines(text or b""))) for text in (fixed, today))
    gone, back = then - now, now - then
    for edit, removed, added in changes:
        if edit.text is None:
            removed = removed if today is not None else []
        else:
            removed = [] if added else [line for line in removed if squeeze(line) in back]
        yield from ChangedLines(edit, removed, [x for x in added if squeeze(x) in gone]).effect
