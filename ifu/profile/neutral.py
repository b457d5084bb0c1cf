"""Code without comments, layout or vendor, so that a copy compares equal to its original."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from ifu.model.value import decode, encode
from ifu.profile.cuda_names import without_vendor
from ifu.syntax.c.api import find_symbols
from ifu.syntax.languages import Language, language_of
from ifu.syntax.masking import not_code
from ifu.syntax.source import Source
from ifu.text.words import squeeze

_IDLE = re.compile(rb"(?:\W|\d|else|endif|break|continue|return|pass|try|default|public|private)*")
_PREAMBLE = re.compile(rb"#include|#pragma|import|from[\w.]+import|using|namespace")
_ROCM = re.compile(r"(?i)rocm|hip(?<![a-z]hip)|(?<![a-z])amd(?!64)")
_ROCM_WORD = re.compile(r"(?i)([_.-]?)(?<![a-z])(?:rocm|hip|amd)(?![a-z])")
_AMD_OR_SEPARATOR = re.compile(rb"(?i)(?<![a-z])amd(?![a-z])|[_.-]")
_DOCSTRINGS = (b'"""', b"'''")


def code_language(path: str) -> Language | None:
    """`api.h.in` has the language of `api.h`."""
    return language_of(path.removesuffix(".in"))


def is_named_for_rocm(path: str) -> bool:
    return bool(_ROCM.search(path))


def named_for(vendor: str, path: str) -> str:
    """The path with another vendor's word in place of ROCm's, or with none."""
    return _ROCM_WORD.sub(vendor and rf"\1{vendor}", path)


def neutral_name(name: str) -> bytes:
    """A name without its vendor: the same for `cuda_blas`, `rocm-blas` and `AmdBlas`."""
    return _AMD_OR_SEPARATOR.sub(b"", without_vendor(encode(name))).lower()


@cache
def neutral_stem(path: str) -> bytes:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    is_folders = stem in ("__init__", "CMakeLists")
    return neutral_name(posixpath.basename(folder) + stem if is_folders else stem)


def says_something(key: bytes) -> bool:
    """Whether a line is more than a `}` or an `else`, which any two texts share."""
    return not _IDLE.fullmatch(key)


def is_preamble(key: bytes) -> bool:
    """An include or an import. Unrelated files share nearly all of theirs."""
    return bool(_PREAMBLE.match(key))


class CodeLine(NamedTuple):
    number: int  # counted from 0
    key: bytes  # what is compared
    code: bytes  # the same with its spaces and brackets


def telling_keys(lines: Iterable[CodeLine]) -> set[bytes]:
    """The keys that two texts share only if one is a copy."""
    return {each.key for each in lines if says_something(each.key) and not is_preamble(each.key)}


class NeutralCode:
    def __init__(self, data: bytes, language: Language | None) -> None:
        self.data, self.language = data, language

    @cached_property
    def uncommented(self) -> bytes:
        return not_code(self.language).sub(_without_comment, self.data)

    @cached_property
    def _by_number(self) -> list[bytes]:
        return self.uncommented.split(b"\n")

    @cached_property
    def lines(self) -> list[CodeLine]:
        """The lines that hold code."""
        return self.within([range(len(self._by_number))])

    def within(self, spans: Iterable[Iterable[int]]) -> list[CodeLine]:
        lines = (CodeLine(n, *_neutral(self._by_number[n])) for span in spans for n in span)
        return [line for line in lines if line.key]

    @cached_property
    def functions(self) -> dict[str, list[range]]:
        """The lines of each function, by its name with its class. Overloads share a name."""
        source, found = Source.in_language(self.language, self.data), dict[str, list[range]]()
        functions = _c_functions(source) if self.language == "c" else _python_functions(source)
        for name, lines in functions:
            found.setdefault(name, []).append(lines)
        return found


@lru_cache(maxsize=1 << 16)
def _neutral(line: bytes) -> tuple[bytes, bytes]:
    """Cached, since the versions of a file share most of their lines."""
    code = without_vendor(line)
    return squeeze(code), code


def _without_comment(found: re.Match[bytes]) -> bytes:
    text = found[0]
    return b"\n" * text.count(b"\n") if text.startswith((b"#", b"/", *_DOCSTRINGS)) else text


def _python_functions(source: Source) -> Iterator[tuple[str, range]]:
    outline = source.outline
    for scope in (each for each in outline.scopes if not each.is_class):
        name = (scope.parent.name + b"." if scope.parent else b"") + scope.name
        yield decode(name), range(outline.head(scope).start, outline.lines_of(scope).stop)


def _c_functions(source: Source) -> Iterator[tuple[str, range]]:
    for each in find_symbols(source):
        if each.kind == "function" and each.has_body:
            name = (each.owner + b"::" if each.owner else b"") + each.name
            first, last = map(source.line_at, (each.offset, each.span.end - 1))
            yield decode(name), range(first, last + 1)


def keys_of(lines: Iterable[CodeLine]) -> list[bytes]:
    return [line.key for line in lines]
