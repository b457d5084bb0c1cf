"""`Source`: one parsed file. Everything that reads a file's structure starts here."""

import ast
import gc
import re
import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, count
from operator import add
from typing import NamedTuple

from tree_sitter import Node, Tree

from ifu.model.caching import cached_on_first, cached_recent
from ifu.syntax import grammars, parsers
from ifu.syntax.languages import Language, language_of
from ifu.syntax.masking import masked, not_code
from ifu.syntax.parsers import ParseError
from ifu.syntax.python.outline import Outline
from ifu.syntax.python.statements import Statement, find_statements, python_pieces
from ifu.text.diff import Edit, edits
from ifu.text.lines import numbered, split_lines
from ifu.text.quoting import shortened, shown
from ifu.text.search import find, holds
from ifu.text.words import WORD_BYTES, words_of

# Each search reads the whole file. Past this many, an index of its words costs less.
_MOST_SEARCHES = 1000


class Span(NamedTuple):
    """Byte offsets. The end is exclusive."""

    start: int
    end: int


class Source:
    """A file's bytes, and what parsing makes of them. Each part is worked out on first use.

    Get one from `of` or `in_language`. Callers share it, so none may change its parts. A function
    of a Source is cached with `cached_on_first`. Lines count from 0.
    """

    def __init__(self, language: Language | None, data: bytes) -> None:
        self.language, self.data = language, data
        self._found: dict[bytes, list[int]] = {}

    @staticmethod
    def of(path: str, data: bytes) -> "Source":
        return _sources(language_of(path, data), data)

    @staticmethod
    def in_language(language: Language | None, data: bytes) -> "Source":
        return _sources(language, data)

    def __bool__(self) -> bool:
        return bool(self.data)

    @cached_property
    def lines(self) -> list[bytes]:
        return self.data.split(b"\n")

    def bare_lines(self) -> Iterator[bytes]:
        return map(bytes.strip, self.data.split(b"\n"))

    @cached_property
    def code(self) -> bytes:
        """Comments become spaces and strings become runs of `"`. Every offset and line stays."""
        return masked(self.data, self.language)

    @cached_property
    def code_lines(self) -> list[bytes]:
        return self.code.split(b"\n")

    def without_end_comment(self, line: int) -> bytes:
        return self.lines[line][: len(self.code_lines[line].rstrip())]

    @cached_property
    def words(self) -> set[bytes]:
        """All words, those of comments and strings too. They serve to rule a file out."""
        return words_of(self.data)

    def has_word(self, word: bytes) -> bool:
        """Like `word in words`. A search costs far less than that set."""
        return next(self.spots(word), None) is not None

    @cached_property
    def offsets(self) -> Sequence[int]:
        return array("q", [0, *map(add, accumulate(map(len, self.lines)), count(1))])

    def line_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    @cached_on_first
    def edits_to(self, other: "Source") -> list[Edit]:
        return edits(self.lines, other.lines)

    def quote(self, lines: Iterable[int]) -> tuple[str, ...]:
        return shortened([f"{line + 1}: {shown(self.lines[line])}" for line in sorted(set(lines))])

    def spots(self, word: bytes, start: int = 0, stop: int = sys.maxsize) -> Iterator[int]:
        """The offsets of a whole word."""
        data = self.data
        at = find(data, word, start, stop) if word else -1
        while at >= 0:
            end = at + len(word)
            runs_on = end < len(data) and data[end] in WORD_BYTES
            if not runs_on and not (at and data[at - 1] in WORD_BYTES):
                yield at
            at = find(data, word, end, stop)

    def find(self, word: bytes) -> list[int]:
        """The offsets of a whole word in code."""
        if len(self._found) >= _MOST_SEARCHES and word in self._offsets_by_word:
            return self._offsets_by_word[word]
        if word not in self._found:
            self._found[word] = [at for at in self.spots(word) if self.code.startswith(word, at)]
        return self._found[word]

    @cached_property
    def _offsets_by_word(self) -> dict[bytes, list[int]]:
        offsets: dict[bytes, list[int]] = {}
        for word in re.finditer(b"[%s]+" % re.escape(bytes(WORD_BYTES)), self.code):
            offsets.setdefault(word[0], []).append(word.start())
        return offsets

    def in_code(self, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        """The matches that start in code. They may run on into a string."""
        return (m for m in pattern.finditer(self.data) if m[0] and self.code[m.start()] == m[0][0])

    @cached_property
    def statements(self) -> list[Statement]:
        return find_statements(self.data) if self.language == "python" else []

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.statements, self.offsets)

    @property
    def tree(self) -> Tree | None:
        """The tree-sitter tree of C, C++, CUDA, HIP, CMake or shell, even of a broken file."""
        return _trees(self.data, self.language) if self.language in grammars.GRAMMARS else None

    @property
    def module(self) -> ast.Module | None:
        """The `ast` of Python, if it parses."""
        return _modules(self.data) if self.language == "python" else None

    @cached_property
    def errors(self) -> tuple[ParseError, ...]:
        """A grammar finds all, and in sound C some that macros cause. Other parsers stop at one."""
        if self.tree:
            return tuple(grammars.errors(self.tree))
        error = parsers.first_error(self.data, self.language)
        return (error,) if error else ()


_sources = cached_recent(4_000_000)(Source)
# A tree takes up to a hundred times the memory of its text, so no Source holds on to its own.
_trees = cached_recent(200_000)(grammars.parse)
_modules = cached_recent(200_000)(parsers.python_module)


def code_only(data: bytes, language: Language | None) -> bytes:
    return Source.in_language(language, data).code


def c_root(text: bytes) -> Node:
    return _trees(text, "c").root_node


def statements(data: bytes) -> list[Statement]:
    return Source.in_language("python", data).statements


def statements_naming(data: bytes, names: Iterable[bytes]) -> list[Statement]:
    """The statements whose code holds one of these texts. Few do, so the file is searched first."""
    if not (present := [name for name in names if holds(data, name)]):
        return []
    lines = (
        line
        for name in present
        for line in accumulate(before.count(b"\n") for before in data.split(name)[:-1])
    )
    listed = Source.in_language("python", data).outline.statements_on(lines)
    return [each for each in listed if any(name in each.code for name in present)]


def lead_at(data: bytes, language: Language | None, line: int) -> bytes:
    """The text before a line, back to the start of the statement, comment or directive it is in."""
    spans, lines = _continued(Source.in_language(language, data))
    at = bisect_left(spans, (line, 0)) - 1
    return b"".join(lines[spans[at][0] : line]) if at >= 0 and line < spans[at][1] else b""


@cached_on_first
def _continued(source: Source) -> tuple[list[tuple[int, int]], list[bytes]]:
    data, language = source.data, source.language
    if language == "python":
        return [(each.start, each.end) for each in statements(data)], split_lines(data)
    spans: list[tuple[int, int]] = []
    directive = rb"|#(?:\\\r?\n|[^\n])*" if language == "c" else b""
    pattern = re.compile(not_code(language).pattern + directive, re.DOTALL)
    for line, found in numbered(pattern, data):
        if inside := found[0].count(b"\n"):
            spans.append((line, line + inside + 1))
    return spans, split_lines(data)


def python_modules(data: bytes) -> Iterator[ast.Module | None]:
    """The trees of a file's pieces. Only that of a file in one piece is kept in the cache."""
    for piece in python_pieces(data):
        if piece is data:
            yield Source.in_language("python", data).module
        else:
            yield parsers.python_module(piece)
            gc.collect()  # pyflakes links nodes to their parents, and ifu seldom collects cycles
