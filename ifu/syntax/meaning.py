"""Whether two versions of a file differ in layout alone, by its language's real tokens or tree.

This checks what was merged by the pieces of `tokens.py`, so it cuts the text by itself. A grammar's
leaves will not do for C: they take `<< <` for `<<<`, and a macro's body for one token.
"""

import ast
import io
import json
import re
import tokenize
import tomllib
from collections.abc import Callable, Iterator

from tree_sitter import Tree

from ifu.model.caching import cached_on_first
from ifu.model.value import decode, encode
from ifu.syntax import parsers
from ifu.syntax.grammars import leaves
from ifu.syntax.languages import Language
from ifu.syntax.masking import not_code
from ifu.syntax.python.statements import python_pieces
from ifu.syntax.source import Source
from ifu.syntax.tokens import LINE_END
from ifu.text.lines import BOM, split_lines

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


def mean_the_same(language: Language | None, one: bytes, other: bytes) -> bool:
    """Comments are not compared. In a language that ifu cannot read, every byte counts."""
    return one == other or _meaning(language, one) == _meaning(language, other)


def _meaning(language: Language | None, data: bytes) -> object:
    try:
        tree = _TREES[language](data) if language in _TREES else None
    except (ValueError, RecursionError):
        tree = None
    return real_tokens(Source.in_language(language, data)) if tree is None else tree


def _python(data: bytes) -> list[str] | None:
    dumps = []
    for piece in python_pieces(data):
        if (module := parsers.python_module(piece)) is None:
            return None
        # A later piece starts with a `pass` of its own.
        dumps += [_dump(each) for each in module.body if not isinstance(each, ast.Pass)]
    return dumps


def _dump(statement: ast.stmt) -> str:
    """Formatters indent docstrings anew, so the edges of their lines do not count."""
    for node in ast.walk(statement):
        match node:
            case ast.Expr(value=ast.Constant(value=str(text)) as docstring):
                docstring.value = [line.strip() for line in text.strip().splitlines()]  # type: ignore[assignment]
            case ast.Constant():
                node.kind = None  # the prefix `u`
    return ast.dump(statement)


def _c(data: bytes) -> list[bytes]:
    """The compiler joins neighbouring strings, and formatters cut long ones."""
    tokens: list[bytes] = []
    for token in real_tokens(Source.in_language("c", data)):
        # An escape at the cut could run on into the next string.
        if tokens and _is_string(token) and _is_string(tokens[-1]) and not _is_open(tokens[-1]):
            tokens[-1] = tokens[-1][:-1] + token[1:]
        else:
            tokens.append(token)
    return tokens


def _is_string(token: bytes) -> bool:
    return len(token) > 1 and token[0] == token[-1] == ord('"')


def _is_open(string: bytes) -> bool:
    _, backslash, escape = string[:-1].rpartition(b"\\")
    return bool(backslash) and escape[:1] in b"x01234567" and escape.isalnum()


def _yaml(data: bytes) -> list[object] | None:
    events = parsers.parse_yaml(data)
    if not isinstance(events, list):
        return None
    fields = ("anchor", "tag", "implicit", "value")
    return [(type(each), *(getattr(each, name, None) for name in fields)) for each in events]


def _json(data: bytes) -> str:
    return repr(json.loads(decode(data.removeprefix(BOM))))


def _toml(data: bytes) -> str:
    return repr(tomllib.loads(decode(data.removeprefix(BOM))))


_TREES: dict[Language | None, Callable[[bytes], object]] = {
    "python": _python,
    "c": _c,
    "yaml": _yaml,
    "json": _json,
    "toml": _toml,
}


@cached_on_first
def real_tokens(source: Source) -> tuple[bytes, ...]:
    """As the language's own tools cut them, without comments or layout. Else each line is one."""
    language, text = source.language, source.data.removeprefix(BOM)
    if language == "c":
        return tuple(_c_tokens(text))
    if language == "cmake":
        return tuple(_cmake_tokens(text))
    if language == "python" and (tokens := _python_tokens(text)) is not None:
        return tuple(tokens)
    if language == "shell" and source.tree and not source.errors:
        return tuple(_shell_tokens(source.data, source.tree))
    return tuple(split_lines(text))


def _c_tokens(data: bytes) -> Iterator[bytes]:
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


def _cmake_tokens(data: bytes) -> Iterator[bytes]:
    depth, last = 0, LINE_END
    for found in _CMAKE_TOKEN.finditer(data + LINE_END):
        text = found[0]
        depth += (text == b"(") - (text == b")")
        if not found["comment"] and (text != LINE_END or (not depth and last != LINE_END)):
            yield (last := text)


def _python_tokens(data: bytes) -> list[bytes] | None:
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


def _shell_tokens(data: bytes, tree: Tree) -> Iterator[bytes]:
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
