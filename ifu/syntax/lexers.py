"""Tokens as each language's own tools cut them. Two texts with equal tokens mean the same.

A grammar's leaves will not do for C: they take `<< <` for `<<<`, and a macro's body for one token.
"""

import io
import re
import tokenize
from collections.abc import Iterator

from tree_sitter import Tree

from ifu.model.value import decode, encode
from ifu.syntax.grammars import leaves
from ifu.syntax.masking import not_code

LINE_END = b"\n"  # a token only where it ends a directive, a statement or a command

_C_TOKEN = re.compile(
    rb"(?P<space>(?:[ \t\f\v\r]++(?:\\\r?\n)*|\\\r?\n(?=\s))++)|(?P<newline>\n)"
    rb"|(?P<comment>(?=//|/\*)(?:%(not_code)s))"
    rb'|(?:u8|[uUL])?R"(?P<mark>[^ ()\\\n"]{0,16})\(.*?(?:\)(?P=mark)"\w*|\Z)'
    rb"""|(?:u8|[uUL])?(?:"(?:[^"\\\n]|\\\r?.)*+"|'(?:[^'\\\n]|\\.)++')\w*"""
    rb"|\.?\d(?:[eEpP][-+]|'\w|[\w.])*+|[\w$\x80-\xff]++"
    rb"|<<<|>>>|<=>|<<=|>>=|->\*?|\.\.\.|\.\*|::|\#\#|<<|>>|\+\+|--|&&|\|\||[-+*/%%&|^<>=!]=|."
    % {b"not_code": not_code("c").pattern},
    re.DOTALL,
)
_HEADER_NAME = re.compile(rb"<[^>\n]*>")
# Pieces that touch are one argument, as in `-DNAME="a b"` and `$(NAME)`.
_CMAKE_TOKEN = re.compile(
    rb"(?P<comment>#\[(?P<fence>=*)\[.*?(?:\](?P=fence)\]|\Z)|#[^\n]*)"
    rb"|\[(?P<mark>=*)\[.*?\](?P=mark)\]"
    rb'|(?:\$\(\w*\)|[^\s()#"\\]|\\.|"(?:[^"\\]|\\.)*+")++|\S|\n',
    re.DOTALL,
)


def c_tokens(data: bytes) -> Iterator[bytes]:
    directive: list[bytes] = []
    starts_line, at = True, 0
    while found := _C_TOKEN.match(data, at):
        text, at = found[0], found.end()
        if found["newline"]:
            if directive:
                yield LINE_END
            directive, starts_line = [], True
        elif not (found["space"] or found["comment"]):
            if directive[1:] == [b"include"] and (name := _HEADER_NAME.match(data, found.start())):
                text, at = name[0], name.end()
            elif directive[1:] == [b"define"] and data.startswith(b"(", at):
                text, at = text + b"(", at + 1  # with a space between, the macro takes no arguments
            if starts_line and text == b"#":
                yield LINE_END
                directive = [text]
            elif 0 < len(directive) < 3:
                directive.append(text)
            starts_line = False
            yield text
    if directive:
        yield LINE_END


def cmake_tokens(data: bytes) -> Iterator[bytes]:
    depth, last = 0, LINE_END
    for found in _CMAKE_TOKEN.finditer(data + LINE_END):
        text = found[0]
        depth += (text == b"(") - (text == b")")
        if not found["comment"] and (text != LINE_END or (not depth and last != LINE_END)):
            yield (last := text)


def python_tokens(data: bytes) -> list[bytes] | None:
    """None if Python's tokenizer refuses it. A change of depth is the token INDENT or DEDENT."""
    marks = {tokenize.NEWLINE: LINE_END, tokenize.INDENT: b" INDENT", tokenize.DEDENT: b" DEDENT"}
    try:
        return [
            marks.get(token.type) or encode(token.string)
            for token in tokenize.generate_tokens(io.StringIO(decode(data), None).readline)
            if token.type not in (tokenize.COMMENT, tokenize.NL, tokenize.ENDMARKER)
        ]
    except (tokenize.TokenError, SyntaxError, UnicodeError):
        return None


def shell_tokens(data: bytes, tree: Tree) -> Iterator[bytes]:
    """The space between words is a token, since `a= b` is not `a=b`. So is a command's end."""
    gap, at, has_begun = b"", 0, False
    for leaf in leaves(tree):
        gap, at = gap + data[at : leaf.start_byte], leaf.end_byte
        if leaf.type == "comment":
            continue
        around = tree.root_node.descendant_for_byte_range(max(leaf.start_byte - 1, 0), at)
        is_literal = around and around.type in ("string", "heredoc_body", "expansion")
        is_literal = is_literal or leaf.type in ("heredoc_body", "heredoc_end")
        if gap and has_begun:
            yield gap if is_literal else _shell_gap(gap)
        gap, has_begun = b"", True
        yield data[leaf.start_byte : at]
        # The grammar lets a line with a space after the word end a here-document. No shell does.
        if leaf.type == "heredoc_end" and data.startswith((b" ", b"\t"), at):
            yield b" "
    if rest := (gap + data[at:]).strip():
        yield rest


def _shell_gap(gap: bytes) -> bytes:
    joined = gap.replace(b"\\\n", b"")
    if joined.strip(b" \t\r\n"):
        return gap  # text that the grammar hides, such as an escaped space
    return LINE_END if LINE_END in joined else b" " if joined else gap
