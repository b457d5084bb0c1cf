"""The function or class that holds a place in a file."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from ifu.model.value import decode
from ifu.syntax.c_api import Symbol, find_symbols
from ifu.syntax.languages import Language
from ifu.syntax.outline import closing, decorators_start, outline
from ifu.syntax.source import code_only

# Such as `TEST(Suite, Name) {` and `PYBIND11_MODULE(name, m) {`.
_MACRO_BODY = re.compile(rb"^([A-Z][A-Z0-9_]+\([^()\n]*\))\s*\{", re.MULTILINE)


def enclosing(data: bytes, language: Language | None, offsets: Sequence[int]) -> list[str]:
    """For each offset of a line's start, a name such as `Linear.forward`, or nothing."""
    if language not in ("c", "python"):
        return [""] * len(offsets)
    code = code_only(data, language)
    return list(map(decode, (_in_c if language == "c" else _in_python)(code, offsets)))


def _in_python(code: bytes, offsets: Sequence[int]) -> list[bytes]:
    scopes = outline(code)
    starts = [decorators_start(code, scope) for scope in scopes]
    found = []
    for offset in offsets:
        names = []
        scope = scopes[at - 1] if (at := bisect_right(starts, offset)) else None
        while scope:
            names += [scope.name] * (offset < scope.end)
            scope = scope.parent
        found.append(b".".join(reversed(names)))
    return found


def _in_c(code: bytes, offsets: Sequence[int]) -> list[bytes]:
    symbols = [symbol for symbol in find_symbols(code) if symbol.kind in ("function", "type")]
    symbols += (Symbol(m[1], "function", b"", m.start()) for m in _MACRO_BODY.finditer(code))
    symbols.sort(key=lambda symbol: symbol.offset)
    starts = [code.rfind(b"\n", 0, symbol.offset) + 1 for symbol in symbols]
    found = []
    for offset in offsets:
        names: tuple[bytes, ...] = ()
        if at := bisect_right(starts, offset):
            last = symbols[at - 1]
            if offset <= _end(code, last.offset):
                names = (last.owner, last.name)
            elif last.owner:
                # Between two members, or past the class.
                kinds = (
                    s for s in reversed(symbols[:at]) if (s.kind, s.name) == ("type", last.owner)
                )
                owner = next(kinds, None)
                names = (last.owner,) if owner and offset <= _end(code, owner.offset) else ()
        found.append(b"::".join(filter(None, names)))
    return found


def _end(code: bytes, offset: int) -> int:
    """Of the declaration, or of the body, that starts here."""
    brace, stop = code.find(b"{", offset), code.find(b";", offset)
    return closing(code, brace) if brace >= 0 and not 0 <= stop < brace else stop
