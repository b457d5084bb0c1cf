"""A name that upstream replaced with one other at use after use, whoever defines the two."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ifu.model.caching import cached_on_first
from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import Offsets, span_edits
from ifu.syntax.languages import Language
from ifu.syntax.source import Source
from ifu.text.diff import Edit, edits
from ifu.text.phrases import count

# A name with all that qualifies it. An included header's path is one name.
NAMES: dict[Language | None, re.Pattern[bytes]] = {
    "c": re.compile(rb'(?<=include [<"])[\w./+-]++|\w++(?:::\w++)*+'),
    "cmake": re.compile(rb"\w++(?:::\w++)*+"),
    "python": re.compile(rb"\w++(?:\.\w++)*+"),
}
_IMPORT = re.compile(rb"\s*(?:from|import)\s")


class Sweep(NamedTuple):
    old: bytes
    new: bytes
    paths: tuple[str, ...]  # one for each use that took the new name

    @property
    def reason(self) -> str:
        uses = count(len(self.paths), "use")
        return f"Upstream replaced `{decode(self.old)}` with `{decode(self.new)}` at {uses}."

    @property
    def doubt(self) -> str:
        return "Only upstream's uses show that the two do the same."

    def changes(self, offsets: Iterable[int]) -> dict[Offsets, bytes]:
        return {(at, at + len(self.old)): self.new for at in offsets}

    def remedy(self, path: str, data: bytes, changes: dict[Offsets, bytes]) -> Remedy:
        return Remedy("rename", self.reason, span_edits(path, data, changes), self.doubt)


def code_line(text: Source, line: int) -> bytes:
    """Without comments. Of strings it keeps a header's path, and CMake's, which hold names."""
    code = text.code_lines[line]
    if text.language == "cmake" or (text.language == "c" and b"include" in code):
        return text.without_end_comment(line)
    return b"" if text.language == "python" and _IMPORT.match(code) else code


def offsets_of(text: Source, name: bytes, lines: Iterable[int]) -> list[int]:
    return [
        text.offsets[line] + found.start()
        for line in lines
        if name in text.lines[line]
        for found in NAMES[text.language].finditer(code_line(text, line))
        if found[0] == name
    ]


def prove_sweep(name: bytes, files: Iterable[tuple[str, Source, Source]]) -> Sweep | None:
    """From upstream's files, before and after. Most of the rewritten uses must agree."""
    became = [(each, path) for path, old, new in files for each in _successors(name, old, new)]
    for new, times in Counter(each for each, _ in became if each).most_common(1):
        if times > 1 and 2 * times > len(became):
            return Sweep(name, new, tuple(path for each, path in became if each == new))
    return None


def _successors(name: bytes, old: Source, new: Source) -> Iterator[bytes]:
    """For each use whose statement lives on, the one name in its place, or nothing."""
    for hunk in old.edits_to(new):
        if any(name in line for line in old.lines[hunk.old]):
            yield from (now for was, now in _replaced_tokens(old, new, hunk) if was == name)


@cached_on_first
def _replaced_tokens(old: Source, new: Source, hunk: Edit) -> list[tuple[bytes, bytes]]:
    token = re.compile(NAMES[old.language].pattern + rb"|\S")
    was, now = (
        [each for line in lines for each in token.findall(code_line(text, line))]
        for text, lines in ((old, hunk.removed), (new, hunk.added))
    )
    found = []
    for edit in edits(was, now):
        if len(edit.removed) == 1 and edit.added:
            is_name = len(edit.added) == 1 and re.match(rb"[A-Za-z_]", now[edit.new_start])
            found.append((was[edit.start], now[edit.new_start] if is_name else b""))
    return found
