"""The function or class that holds a place in a file."""

from bisect import bisect_right
from collections.abc import Sequence

from ifu.model.value import decode
from ifu.syntax.c.api import find_symbols
from ifu.syntax.languages import Language
from ifu.syntax.python.outline import decorators_start, outline
from ifu.syntax.source import Source


def enclosing(data: bytes, language: Language | None, offsets: Sequence[int]) -> list[str]:
    """For each offset of a line's start, a name such as `Linear.forward`, or nothing."""
    if language not in ("c", "python"):
        return [""] * len(offsets)
    source = Source.in_language(language, data)
    names = _in_c(source, offsets) if language == "c" else _in_python(source.code, offsets)
    return list(map(decode, names))


def _in_python(code: bytes, offsets: Sequence[int]) -> list[bytes]:
    scopes = outline(code)
    starts = [decorators_start(code, scope) for scope in scopes]
    found = []
    for offset in offsets:
        names = []
        scope = scopes[at - 1] if (at := bisect_right(starts, offset)) else None
        while scope:
            if offset < scope.end:
                names.append(scope.name)
            scope = scope.parent
        found.append(b".".join(reversed(names)))
    return found


def _in_c(source: Source, offsets: Sequence[int]) -> list[bytes]:
    holders = [each for each in find_symbols(source) if each.kind in ("function", "block", "type")]
    found = []
    for offset in offsets:
        line_end = source.offsets[source.line_at(offset) + 1]
        around = [each for each in holders if each.offset < line_end and offset < each.span.end]
        found.append(
            b"::".join(filter(None, (around[-1].owner, around[-1].name))) if around else b""
        )
    return found
