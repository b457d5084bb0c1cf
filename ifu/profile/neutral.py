"""Code without comments, layout or vendor, so that a copy compares equal to its original."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from ifu.model.value import decode
from ifu.profile.cuda_names import without_vendor
from ifu.syntax.c_api import find_symbols
from ifu.syntax.languages import Language, language_of
from ifu.syntax.masking import not_code
from ifu.syntax.outline import outline
from ifu.syntax.source import Source, code_only
from ifu.text.words import squeeze

_IDLE = re.compile(rb"(?:\W|\d|else|endif|break|continue|return|pass|try|default|public|private)*")
_PREAMBLE = re.compile(rb"#include|#pragma|import|from[\w.]+import|using|namespace")
_DOCSTRINGS = (b'"""', b"'''")


def code_language(path: str) -> Language | None:
    """`api.h.in` has the language of `api.h`."""
    return language_of(path.removesuffix(".in"))


def says_something(key: bytes) -> bool:
    """Unlike `}` or `else`, which any two texts share."""
    return not _IDLE.fullmatch(key)


def is_preamble(key: bytes) -> bool:
    """An include or an import. Unrelated files share nearly all of theirs."""
    return bool(_PREAMBLE.match(key))


class Line(NamedTuple):
    number: int  # counted from 0
    key: bytes  # what is compared
    code: bytes  # the same with its spaces and brackets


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
    def lines(self) -> list[Line]:
        """Those that hold code."""
        return self.within([range(len(self._by_number))])

    def within(self, spans: Iterable[Iterable[int]]) -> list[Line]:
        lines = (Line(n, *_neutral(self._by_number[n])) for span in spans for n in span)
        return [line for line in lines if line.key]

    @cached_property
    def functions(self) -> dict[str, list[range]]:
        """The lines of each function, by its name with its class. Overloads share a name."""
        code, found = code_only(self.data, self.language), dict[str, list[range]]()
        line = counted = 0
        for name, start, end in _functions(code, self.language):
            line, counted = line + code.count(b"\n", counted, start), start
            last = line + code.count(b"\n", start, end)
            found.setdefault(decode(name), []).append(range(line, last + 1))
        return found


@lru_cache(maxsize=1 << 16)
def _neutral(line: bytes) -> tuple[bytes, bytes]:
    """Cached, since the versions of a file share most of their lines."""
    code = without_vendor(line)
    return squeeze(code), code


def _without_comment(found: re.Match[bytes]) -> bytes:
    text = found[0]
    return b"\n" * text.count(b"\n") if text.startswith((b"#", b"/", *_DOCSTRINGS)) else text


def _functions(code: bytes, language: Language | None) -> Iterable[tuple[bytes, int, int]]:
    if language == "python":
        for scope in outline(code):
            if not scope.is_class:
                owner = scope.parent.name + b"." if scope.parent else b""
                yield owner + scope.name, scope.start, scope.end - 1
    elif language == "c":
        for each in find_symbols(Source.in_language("c", code)):
            if each.kind == "function" and each.has_body:
                yield (
                    (each.owner + b"::" if each.owner else b"") + each.name,
                    each.offset,
                    each.span.end - 1,
                )
