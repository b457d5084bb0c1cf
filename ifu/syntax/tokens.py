"""Cut a hunk into the tokens that are merged, down to the words of comments, and their layout."""

import re
from functools import cache
from itertools import chain, repeat

from msgspec.structs import replace

from ifu.model.value import Value
from ifu.syntax.languages import Language
from ifu.syntax.masking import not_code
from ifu.text.lines import BOM, bom_of

LINE_END = b"\n"  # a token only where it ends a directive, a statement or a command
INDENT = b"\t"  # starts the key of a statement's indentation, where that has meaning

_WORD = rb"[\w\x80-\xff]+"
# Half of one version and half of another make a third, so each of these is one token.
_NUMBER = rb"\.?\d(?:[eEpP][-+]\d|[\w.]|'(?=[\da-fA-F]))*"  # 1.5e-3f, .5, 1'000
_VERSION = (
    rb"[A-Za-z_]*+\d\w*+(?:[-.+~!]\w+|[:/]\d\w*| \d\d:\d\d|\.\*)+"  # v1.2, 12.4.1-devel, 2024-01-05
)
_TEXT_WORD = _VERSION + b"|" + _WORD  # outside code, where `-` and `.` are no operators
_OPERATOR = rb"\*\*=?|//=?|<<=?|>>=|->|::|\+\+|--|&&|\|\||[-+*/%&|^<>=!:]=|\\\r?\n|\S"
_IN_STRING = re.compile(rb"%s|\r\n|." % _TEXT_WORD, re.DOTALL)
_IN_COMMENT = re.compile(rb"(\s*)(%s|\S)" % _TEXT_WORD)
_BARE_LINE_END = re.compile(rb"(?<!\\)(?<!\\\r)\n")
OPENERS, CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
# A token that starts with none of these is plain code.
_SPECIAL = frozenset(b"\\/#\"'()[]{}")
_LINE_FEED = ord("\n")
_PLAIN_GAPS = frozenset((b"", b" "))
_CONTINUATIONS = frozenset((b"\\\n", b"\\\r\n"))
_BEFORE_TUPLE = frozenset(b"in return yield and or not if else is assert for".split())


class Token(Value, frozen=True, gc=False):
    key: bytes  # equal for tokens that mean the same
    gap: bytes  # the layout before it
    text: bytes


def keys(tokens: list[Token]) -> list[bytes]:
    return [token.key for token in tokens]


def text_of_tokens(tokens: list[Token]) -> bytes:
    return b"".join(token.gap + token.text for token in tokens)


def tokenize(text: bytes, language: Language | None, lead: bytes = b"") -> list[Token]:
    """Gaps and texts add up to `text`. The last token has an empty key, and holds the last gap.

    `lead` is what comes before `text` in the same statement or comment.
    """
    source = lead + text
    lexer = _Lexer(language) if language in ("c", "python", "cmake") else None
    tokens = lexer.run(source) if lexer else _plain(source)
    at = index = 0
    while at + (size := len(tokens[index].gap) + len(tokens[index].text)) <= len(lead):
        if index == len(tokens) - 1 or at == len(lead):
            break
        at, index = at + size, index + 1
    first = tokens[index]
    return [replace(first, gap=first.gap[len(lead) - at :]), *tokens[index + 1 :]]


@cache
def _pattern(language: Language) -> re.Pattern[bytes]:
    """A gap and a token. The last token is empty."""
    # A path or a variable is one word to CMake, and a space would make it two.
    rest = rb'[^\s()"#\\]+|\S' if language == "cmake" else b"|".join((_NUMBER, _WORD, _OPERATOR))
    return re.compile(rb"(\s*+)(%s|%s|\Z)" % (not_code(language).pattern, rest), re.DOTALL)


def _plain(source: bytes) -> list[Token]:
    """For other languages, only blank lines and spaces at a line's end are layout."""
    tokens, at = [], 0
    for line in re.finditer(rb"(?m)^([^\n]*\S)([^\S\n]*\n?)", source):
        for piece in re.findall(rb"%s|[ \t]+|." % _TEXT_WORD, line[1], re.DOTALL):
            tokens.append(Token(piece, source[at : line.start()], piece))
            at = line.end()
        tokens.append(Token(LINE_END, b"", line[2]))
    return [*tokens, Token(b"", source[at:], b"")]


class _Lexer:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.tokens: list[Token] = []
        self.line_matters = False  # the next line end closes a statement, directive or comment
        self.in_statement = False
        # For each open bracket: whether a comma before its end would change nothing.
        self.brackets: list[bool] = []

    def run(self, source: bytes) -> list[Token]:
        tokens, is_python = self.tokens, self.language == "python"
        comment_signs = (b"//", b"/*") if self.language == "c" else b"#"
        skipped = bom_of(source)
        for found in _pattern(self.language).findall(source, len(skipped)):
            gap, text = skipped + found[0], found[1]
            if not text:
                break
            is_plain = text[0] not in _SPECIAL and gap in _PLAIN_GAPS
            if is_plain and (not is_python or (self.in_statement and tokens[-1].key != b",")):
                tokens.append(Token(text, gap, text))
                continue
            skipped = gap + text if text in _CONTINUATIONS else b""
            if skipped:
                continue
            if _LINE_FEED in gap:
                gap = self._end_line(gap)
            if text.startswith(comment_signs):
                self._comment(gap, text)
            else:
                self._code(gap, text)
        gap = self._end_line(gap)
        if self.in_statement and b"\n" not in gap and not self.brackets:
            self.tokens.append(Token(LINE_END, b"", b""))
        return [*self.tokens, Token(b"", gap, b"")]

    def _end_line(self, gap: bytes) -> bytes:
        ends_statement = self.in_statement and not self.brackets
        if (self.line_matters or ends_statement) and (found := _BARE_LINE_END.search(gap)):
            self.tokens.append(Token(LINE_END, b"", gap[: found.end()]))
            self.line_matters = False
            self.in_statement &= not ends_statement
            return gap[found.end() :]
        return gap

    def _comment(self, gap: bytes, text: bytes) -> None:
        (_, sign), *words = _IN_COMMENT.findall(text)
        self.tokens.append(Token(sign, gap, sign))
        self.tokens += [Token(word, space, word) for space, word in words]
        last = self.tokens[-1]
        self.tokens[-1] = replace(last, text=last.text + text[len(text.rstrip()) :])
        self.line_matters |= not text.startswith(b"/*")

    def _code(self, gap: bytes, text: bytes) -> None:
        if self.language == "python":
            gap = self._python(gap, text)
        elif text == b"#":
            self.line_matters = True
        elif text == b"(" and not gap and keys(self.tokens[-3:-1]) == [b"#", b"define"]:
            self.tokens.append(Token(b"macro(", gap, text))
            return
        if text[0] not in b"\"'" or len(text) == 1:
            self.tokens.append(Token(text, gap, text))
            return
        pieces = _IN_STRING.findall(text)
        quotes = 3 if text[:3] in (b'"""', b"'''") else 1
        meant = [b"\n" if piece == b"\r\n" else piece for piece in pieces]
        if self.language == "python" and text[0] == ord("'"):
            for edge in (slice(quotes), slice(-quotes, None)):
                meant[edge] = [b'"' if piece == b"'" else piece for piece in meant[edge]]
        self.tokens += map(Token, meant, chain([gap], repeat(b"")), pieces)

    def _python(self, gap: bytes, text: bytes) -> bytes:
        """Returns what is left of the gap."""
        if not self.in_statement:
            self.in_statement = True
            blank, newline, indent = gap.rpartition(b"\n")
            self.tokens.append(Token(INDENT + indent.removeprefix(BOM), blank + newline, indent))
            gap = b""
        last = self.tokens[-1]
        if text in OPENERS:
            follows_value = last.key[-1:].isalnum() or last.key[-1:] in b"_)]"
            is_call = follows_value and last.key not in _BEFORE_TUPLE
            # `(a,)` and `x[a,]` are tuples.
            self.brackets.append(text == b"{" or is_call == (text == b"("))
        elif text in CLOSERS and self.brackets:
            if self.brackets.pop() and last.key == b",":
                self.tokens.pop()
                return last.gap + last.text + gap
        elif last.key == b"," and self.brackets:
            self.brackets[-1] = True
        return gap
