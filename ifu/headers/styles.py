"""How each kind of file writes a comment."""

import posixpath
import re

from ifu.value import Value


class Style(Value, frozen=True):
    line: tuple[bytes, ...] = ()  # what starts a line comment; new lines use the first
    block: tuple[tuple[bytes, bytes], ...] = ()  # what opens and closes a block
    indented: bool = False  # indented lines continue a comment, as in reStructuredText

    def comment(self, text: bytes) -> bytes:
        if self.line:
            return self.line[0] + b" " + text
        return b" ".join((self.block[0][0], text, self.block[0][1]))


_HASH = Style((b"#",))
_SLASH_STAR = ((b"/*", b"*/"),)

_BY_SUFFIX = {
    suffix: style
    for style, suffixes in (
        (Style((b"//",), _SLASH_STAR), "c cc cpp cxx h hh hpp hxx cu cuh hip inc inl ipp tpp cl"),
        (Style((b"//",), _SLASH_STAR), "mm metal td mlir proto java js go rs groovy"),
        (Style((b"#",), ((b'"""', b'"""'), (b"'''", b"'''"))), "py pyi pyx pxd"),
        (Style((b"#",), ((b"#[[", b"]]"),)), "cmake"),
        (_HASH, "sh bash zsh yml yaml toml cfg mk bzl bazel pl rb dockerfile"),
        (Style((), _SLASH_STAR), "css"),
        (Style((), ((b"<!--", b"-->"),)), "html xml"),
        (Style((b"..",), indented=True), "rst"),
    )
    for suffix in suffixes.split()
}
_HASH_NAMES = re.compile(
    r"(GNUm|M)akefile.*|Dockerfile.*|Doxyfile|BUILD|WORKSPACE|MANIFEST|\.?pylintrc"
    r"|(requirements|constraints).*\.txt"
)
_NO_ROOM = {"html": rb"---\r?\n", "rst": rb"(\r?\n)*[ \t]+\S"}
_NO_COMMENTS = ("json", "md", "ipynb", "patch", "diff")


def style_of(path: str, data: bytes) -> Style | None:
    name = posixpath.basename(path).removesuffix(".in")
    suffix = name.rpartition(".")[2].lower() if "." in name else ""
    if suffix in _NO_COMMENTS:
        return None
    # Front matter must be first, and a comment would swallow an indented block below it.
    if re.match(_NO_ROOM.get(suffix, rb"(?!)"), data):
        return None
    if name == "CMakeLists.txt":
        suffix = "cmake"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    # A file of an unknown kind can still show how it writes comments.
    shows_hash = re.match(rb"#!.*(sh|python|perl|ruby)|(#.*\n)*# +Copyright ", data)
    return _HASH if _HASH_NAMES.fullmatch(name) or shows_hash else None
