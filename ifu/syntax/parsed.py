"""`Source`: one parsed file. Everything that reads a file's structure starts here."""

import ast
import gc
from collections import OrderedDict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Tree

from ifu.syntax import grammars, lexers, parsers
from ifu.syntax.languages import Language, language_of
from ifu.syntax.parsers import ParseError
from ifu.syntax.pieces import python_pieces
from ifu.syntax.source import not_code
from ifu.text.lines import BOM, split_lines

# A tree takes up to a hundred times the memory of its text, so the cache is bounded by size.
_MOST_BYTES_CACHED = 1_000_000
_MOST_FILES_CACHED = 64


class Span(NamedTuple):
    """Byte offsets. The end is exclusive."""

    start: int
    end: int


class Source:
    """A file's bytes, and what parsing makes of them. Each part is worked out on first use.

    Get one from `of` or `in_language`. Callers share it, so none may change its trees.
    """

    def __init__(self, language: Language | None, data: bytes) -> None:
        self.language, self.data = language, data

    @staticmethod
    def of(path: str, data: bytes) -> "Source":
        return Source.in_language(language_of(path, data), data)

    @staticmethod
    def in_language(language: Language | None, data: bytes) -> "Source":
        key = (language, data)
        if key in _cache:
            _cache.move_to_end(key)
            return _cache[key]
        size = len(data) + sum(len(text) for _, text in _cache)
        while _cache and (size > _MOST_BYTES_CACHED or len(_cache) >= _MOST_FILES_CACHED):
            size -= len(_cache.popitem(last=False)[1].data)
        return _cache.setdefault(key, Source(language, data))

    @cached_property
    def tree(self) -> Tree | None:
        """The tree-sitter tree of C, C++, CUDA, HIP, CMake or shell, even of a broken file."""
        has_grammar = self.language in grammars.GRAMMARS
        return grammars.parse(self.data, self.language) if has_grammar else None

    @cached_property
    def module(self) -> ast.Module | None:
        """The `ast` of Python, if it parses."""
        return parsers.python_module(self.data) if self.language == "python" else None

    @cached_property
    def errors(self) -> tuple[ParseError, ...]:
        """A grammar finds all, and in sound C some that macros cause. Other parsers stop at one."""
        if self.tree:
            return tuple(grammars.errors(self.tree))
        error = parsers.first_error(self.data, self.language)
        return (error,) if error else ()

    @cached_property
    def comments(self) -> tuple[Span, ...]:
        """In C, Python, CMake and shell, shebangs included. Other languages have none here."""
        if self.language in ("c", "python", "cmake"):
            matches = not_code(self.language).finditer(self.data)
            return tuple(Span(*found.span()) for found in matches if found[0][0] in b"#/")
        nodes = grammars.leaves(self.tree) if self.tree else ()
        return tuple(Span(*node.byte_range) for node in nodes if node.type == "comment")

    @cached_property
    def tokens(self) -> tuple[bytes, ...]:
        """The real tokens, without comments or layout. Without a lexer, each line is one."""
        text = self.data.removeprefix(BOM)
        if self.language == "c":
            return tuple(lexers.c_tokens(text))
        if self.language == "cmake":
            return tuple(lexers.cmake_tokens(text))
        if self.language == "python" and (tokens := lexers.python_tokens(text)) is not None:
            return tuple(tokens)
        if self.language == "shell" and self.tree and not self.errors:
            return tuple(lexers.shell_tokens(self.data, self.tree))
        return tuple(split_lines(text))


def parse_python(data: bytes) -> ast.Module | None:
    return Source.in_language("python", data).module


def python_modules(data: bytes) -> Iterator[ast.Module | None]:
    """The trees of a file's pieces. Only that of a file in one piece is kept in the cache."""
    for piece in python_pieces(data):
        if piece is data:
            yield parse_python(data)
        else:
            yield parsers.python_module(piece)
            gc.collect()  # pyflakes links nodes to their parents, and ifu seldom collects cycles


_cache: OrderedDict[tuple[Language | None, bytes], Source] = OrderedDict()
