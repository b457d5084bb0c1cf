"""A file's header: the lines that must stay on top, and the comments before its first code."""

import re
from typing import NamedTuple

from ifu.model.value import Value
from ifu.syntax.languages import FileKind, kind_of
from ifu.syntax.meaning import real_tokens
from ifu.syntax.source import Source
from ifu.text.lines import BOM, bom_of, indent_of, line_end, split_lines
from ifu.text.markers import opens_conflict

_INNER_LEAD = re.compile(rb"[ \t]*(?:(?:[*#]+(?![/}])|-(?= ))[ \t]*)?")
_LINE_LEAD = re.compile(rb"\s*[#/.!;%-]*[ \t]*")
_FRAME = b" \t\r\n#/*=-"
# In reStructuredText, directives and labels start like comments.
_RST_MARKUP = re.compile(rb"\.\.(\S| [_|\[]| \S+::)")
_CONTINUED = re.compile(rb"\\\r?\n.*")
_FIRST_LINE = re.compile(rb"#!|#(compdef|autoload)|## *template:|@charset")
_MODE_OR_CODING = re.compile(rb".*-\*-.*-\*-|[ \t]*#.*coding[:=][ \t]*[-\w.]+")
_VIM_MODE = re.compile(rb"\s*(#|//|/?\*|<!--|\.\.).*(?<!\S)(vim?|ex): ?\w")
_VIM_LINES = 5  # as far as Vim looks
# Each counts only while nothing but its like stands above it.
_LEADING = re.compile(
    rb"(?i)\s*#\s*(syntax|escape|check)\s*=|%(YAML|TAG) |# *@package |#cloud-config"
    rb"|\W+SPDX-License-Identifier:"
)
_DECLARATION_START = re.compile(rb"(?i)\s*<(\?xml|!doctype html)")
_DECLARATIONS = re.compile(rb"(?i)(\s*<(\?xml[^>]*|!doctype[^>\[]*)>)+[ \t\r]*(?=\n|\Z)")
_DECLARATION_LINES = 20
# These count anywhere in the first comments, so a line may join a notice that is above them.
_FILE_WIDE = re.compile(
    rb"#(SBATCH|PBS|BSUB|\$) |// ?(go:build|\+build) |# *shellcheck "
    rb"|\W+(RUN|REQUIRES|UNSUPPORTED|XFAIL|DEFINE|SPDX-License-Identifier):"
    rb"|# *(cython|distutils|mypy|ruff|flake8|pyright|frozen_string_literal|yaml-language-server):"
)


class CommentStyle(Value, frozen=True):
    line: tuple[bytes, ...] = ()  # what starts a line comment; new lines use the first
    block: tuple[tuple[bytes, bytes], ...] = ()  # what opens and closes a block
    indented: bool = False  # indented lines continue a comment, as in reStructuredText
    spaced: bool = False  # a blank line must part a new comment from what follows
    # Only the file's own copyright comment shows that a comment is safe, and only at that place.
    borrowed: bool = False


SLASH_STAR = (b"/*", b"*/")
_HASH = CommentStyle((b"#",))
_SLASHES = CommentStyle((b"//",), (SLASH_STAR,))
_MARKUP = CommentStyle((), ((b"<!--", b"-->"),))

_BY_KIND: dict[FileKind | None, CommentStyle] = {
    "c": _SLASHES,
    "java": _SLASHES,
    "go": CommentStyle((b"//",), (SLASH_STAR,), spaced=True),
    "mlir": CommentStyle((b"//",)),
    "cmake": CommentStyle((b"#",), ((b"#[[", b"]]"), (b"#[=[", b"]=]"), (b"#[==[", b"]==]"))),
    "css": CommentStyle((), (SLASH_STAR,)),
    "html": _MARKUP,
    "xml": _MARKUP,
    "markdown": _MARKUP,
    "rst": CommentStyle((b"..",), indented=True, spaced=True),
    # A licence holds no code, so each of its lines is as good as a comment.
    "licence": CommentStyle((b"",)),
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


class CommentLine(NamedTuple):
    """One line of a comment."""

    at: int  # its line, counted from 0
    text: bytes  # without the comment's signs
    # What another line of the same comment starts with. None on a line that opens a block.
    lead: bytes | None
    closer: bytes = b""  # of the block that the line is in
    is_open: bool = False  # that block goes on below


class Header:
    def __init__(self, kind: FileKind | None, style: CommentStyle, data: bytes) -> None:
        self.kind, self.style, self.data = kind, style, data
        self.lines = split_lines(data.removeprefix(BOM))
        self._pinned = pinned(kind, self.lines)
        self.top = self._pinned[-1] + 1 if self._pinned else 0  # nothing may go above this line
        self.comments: dict[int, CommentLine] = {}
        self.end = self._scan()  # the first line of code

    @staticmethod
    def of(path: str, data: bytes) -> "Header":
        kind = kind_of(path, data)
        return Header(kind, style_of(kind, data), data)

    def with_lines(self, lines: list[bytes]) -> "Header":
        return Header(self.kind, self.style, bom_of(self.data) + b"".join(lines))

    def _scan(self) -> int:
        last: CommentLine | None = None
        for index, line in enumerate(self.lines):
            if opens_conflict(line):
                return index
            if comment := self._comment(index, last):
                self.comments[index] = last = comment
                continue
            is_filler = line.strip() in (b"", b"#pragma once") or index < self.top
            if not is_filler or (last and last.is_open):
                return index
        return len(self.lines)

    def _comment(self, index: int, last: CommentLine | None) -> CommentLine | None:
        line, style = self.lines[index], self.style
        text = line.strip()
        if last and last.is_open:
            lead = _lead(_INNER_LEAD, line)
            return _in_block(index, line, lead, last.closer)
        for opener, closer in style.block:
            if text.startswith(opener):
                return _in_block(index, text[len(opener) :], None, closer)
        if style.indented and last and text and line[:1].isspace():
            # After an empty comment and a blank line, indented text is a quotation.
            is_quoted = self.lines[last.at].strip() == b".." and last.at < index - 1
            return None if is_quoted else CommentLine(index, text, indent_of(line))
        if text and text.startswith(style.line):
            lead = _lead(_LINE_LEAD, line)
            is_markup = style.indented and _RST_MARKUP.match(text)
            return None if is_markup else CommentLine(index, line[len(lead) :].strip(_FRAME), lead)
        return None

    @property
    def meets_conflict(self) -> bool:
        return self.end < len(self.lines) and opens_conflict(self.lines[self.end])

    @property
    def first_free(self) -> int:
        """Where a line goes that has no other notice to stand beside."""
        directives = [at + 1 for at in self.comments if _FILE_WIDE.match(self.lines[at])]
        return max([self.top, *directives])

    def written(self, texts: list[bytes], at: int, like: CommentLine | None) -> list[bytes] | None:
        """The texts as comment lines for position `at`, or None if no comment is safe there."""
        style, end = self.style, line_end(b"".join(self.lines[:50]))
        above, below = self.comments.get(at - 1), self.comments.get(at)
        if self._pinned is None or (style.borrowed and not like):
            return None
        if above and above.is_open:
            if above.closer == b"-->" and any(b"--" in text for text in texts):
                return None
            inner = (c.lead for c in (like, above, below) if c and c.text and c.lead is not None)
            lead = next(inner, b" * " if above.closer == b"*/" else b"  ")
            return [lead + text + end for text in texts]
        if like and like.lead is not None and not like.closer:
            return [like.lead + text + end for text in texts]
        if style.borrowed:
            return None
        if style.line and not (like and like.closer == SLASH_STAR[1]):
            lines = [b"%s %s%s" % (style.line[0], text, end) for text in texts]
        elif style.block and not any(b"--" in text for text in texts):
            lines = [b"%s %s %s%s" % (style.block[0][0], t, style.block[0][1], end) for t in texts]
        else:
            return None
        follows = b"".join(self.lines[at : at + 1])
        # An indented block below a new reStructuredText comment would become part of it.
        if style.indented and b"".join(self.lines[self.end : self.end + 1])[:1] in (b" ", b"\t"):
            return None
        return [*lines, end] if style.spaced and follows.strip() else lines

    def differs_only_in_comments(self, other: "Header") -> bool:
        """Same directives, same bytes from the first code on, and same real tokens before it."""
        return self._meaning() == other._meaning()

    def _meaning(self) -> tuple[object, ...]:
        head = self.lines[: self.end]
        code = [line.strip() for at, line in enumerate(head) if at not in self.comments]
        directives = [(at, self.lines[at].rstrip()) for at in self._pinned or ()]
        tokens: tuple[bytes, ...] = ()
        if self.kind in ("c", "python", "cmake", "shell"):
            # The name at the end shows whether the code would start inside of a comment.
            tokens = real_tokens(Source(self.kind, b"".join(head).rstrip() + b"\nname\n"))
        continued = _CONTINUED.findall(b"".join(self.lines[: self.end + 1]))
        return directives, list(filter(None, code)), continued, tokens, self.lines[self.end :]


def _lead(pattern: re.Pattern[bytes], line: bytes) -> bytes:
    found = pattern.match(line)
    return found[0] if found else b""


def _in_block(index: int, line: bytes, lead: bytes | None, closer: bytes) -> CommentLine | None:
    """None if code follows the block's end on the same line."""
    text, closes, rest = line.partition(closer)
    if rest.strip():
        return None
    return CommentLine(index, text.strip(_FRAME), lead, closer, not closes)


def pinned(kind: FileKind | None, lines: list[bytes]) -> list[int] | None:
    """The lines that lose their meaning if they move down. None if code shares such a line."""
    if kind in ("html", "xml", "css", "markdown") and lines and lines[0].rstrip() == b"---":
        end = next((at for at in range(1, len(lines)) if lines[at].rstrip() == b"---"), None)
        return None if end is None else list(range(end + 1))
    top = b"".join(lines[:_DECLARATION_LINES])
    if _DECLARATION_START.match(top):
        declared = _DECLARATIONS.match(top)
        return list(range(declared[0].count(b"\n") + 1)) if declared else None
    found = {0} if _FIRST_LINE.match(top) else set()
    for at, line in enumerate(lines[:_VIM_LINES]):
        # Below code, a mode or coding line is an ordinary comment.
        if re.match(rb"\s*[\w\"'{]", line):
            break
        if _VIM_MODE.match(line) or (at < 2 and _MODE_OR_CODING.match(line)):
            found.add(at)
    at = 0
    while at < len(lines) and (at in found or _LEADING.match(lines[at])):
        found.add(at)
        at += 1
    return sorted(found)


def style_of(kind: FileKind | None, data: bytes) -> CommentStyle:
    if kind in ("json", "data"):
        return CommentStyle()
    if kind in _BY_KIND:
        return _BY_KIND[kind]
    shown = _SHOWN_SIGN.search(data[:_TOP_BYTES].removeprefix(BOM))
    return CommentStyle((shown[1],) if shown else (), _BORROWED_BLOCKS, borrowed=True)
