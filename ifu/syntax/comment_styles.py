"""How each kind of file writes a comment."""

import re

from ifu.model.value import Value
from ifu.syntax.languages import Kind
from ifu.text.lines import BOM


class Style(Value, frozen=True):
    line: tuple[bytes, ...] = ()  # what starts a line comment; new lines use the first
    block: tuple[tuple[bytes, bytes], ...] = ()  # what opens and closes a block
    indented: bool = False  # indented lines continue a comment, as in reStructuredText
    spaced: bool = False  # a blank line must part a new comment from what follows
    # Only the file's own copyright comment shows that a comment is safe, and only at that place.
    borrowed: bool = False


SLASH_STAR = (b"/*", b"*/")
_HASH = Style((b"#",))
_SLASHES = Style((b"//",), (SLASH_STAR,))
_MARKUP = Style((), ((b"<!--", b"-->"),))

_BY_KIND: dict[Kind | None, Style] = {
    "c": _SLASHES,
    "java": _SLASHES,
    "go": Style((b"//",), (SLASH_STAR,), spaced=True),
    "mlir": Style((b"//",)),
    "cmake": Style((b"#",), ((b"#[[", b"]]"), (b"#[=[", b"]=]"), (b"#[==[", b"]==]"))),
    "css": Style((), (SLASH_STAR,)),
    "html": _MARKUP,
    "xml": _MARKUP,
    "markdown": _MARKUP,
    "rst": Style((b"..",), indented=True, spaced=True),
    # A licence holds no code, so each of its lines is as good as a comment.
    "licence": Style((b"",)),
    "python": _HASH,
    "cython": _HASH,
    "starlark": _HASH,
    "shell": _HASH,
    "perl": _HASH,
    "ruby": _HASH,
    "yaml": _HASH,
    "toml": _HASH,
    "settings": _HASH,
    "make": _HASH,
    "docker": _HASH,
}
_BORROWED_BLOCKS = (SLASH_STAR, (b"{{/*", b"*/"), (b"{{- /*", b"*/"), (b"{#", b"#}"))
_SHOWN_SIGN = re.compile(rb"(?im)^(#|//|;|%|!|--)\1* +(?:\w+ )?(?:SPDX-File)?Copyright")
_TOP_BYTES = 2000


def style_of(kind: Kind | None, data: bytes) -> Style:
    if kind in ("json", "data"):
        return Style()
    if kind in _BY_KIND:
        return _BY_KIND[kind]
    shown = _SHOWN_SIGN.search(data[:_TOP_BYTES].removeprefix(BOM))
    return Style((shown[1],) if shown else (), _BORROWED_BLOCKS, borrowed=True)
