"""A file's syntax errors, as each platform's tools would meet them."""

import re
from collections.abc import Iterator

from ifu.config.guards import GuardSettings
from ifu.model.caching import cached_on_first, cached_recent
from ifu.syntax.branches import find_chains
from ifu.syntax.c.bodies import find_bodies
from ifu.syntax.grammars import GRAMMARS, parse
from ifu.syntax.guards import Platform, view
from ifu.syntax.languages import language_of
from ifu.syntax.masking import bracket_steps, not_code
from ifu.syntax.parsers import ParseError
from ifu.syntax.python.newer import as_older
from ifu.syntax.source import Source, code_only, statements
from ifu.text.lines import plain_text, split_lines

# Each one costs a compilation of the whole file.
_MOST_PYTHON_ERRORS = 10
# The grammar knows these only between statements.
_PLAIN_DIRECTIVE = re.compile(rb"\n[ \t]*#(?![ \t]*(?:if|el|endif))(?:[^\n\\]++|\\\n?)*+")
_LONG_MACRO = re.compile(rb"\n[ \t]*#[ \t]*define[ \t]+\w+(\([^)]*\))?((?:[^\n]*\\\n)+[^\n]*)")
_PASTE = re.compile(rb"[ \t]*##[ \t]*")
_STRINGIZE = re.compile(rb"#[ \t]*(\w+)")
_STRINGIZE_BEFORE_STRING = re.compile(rb'#[ \t]*\w+(?=\s*["#])')
_STRINGIZE_AFTER_STRING = re.compile(rb'("\s*)#[ \t]*\w+')
# The compilers take one in more places than the grammar does. CUDA has short names for some.
_ATTRIBUTE = re.compile(
    rb"__(?:attribute|align|builtin_align|cluster_dims|maxnreg)__ *"
    rb"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)"
)


def syntax_error(path: str, data: bytes) -> ParseError | None:
    """The first error that is certain: of a language's own parser, or in C or CMake's `if`s."""
    source = Source.of(path, data)
    if source.language not in GRAMMARS:
        return next(iter(source.errors), None)
    error = find_chains(data, source.language).error
    return error and ParseError(error[0] + 1, error[1])


def certain_errors(path: str, data: bytes) -> Iterator[ParseError]:
    """Like `syntax_error`. In Python it allows for later versions, and reads on past an error."""
    error = syntax_error(path, data)
    if error and language_of(path) == "python":
        yield from _python_errors(as_older(data))
    elif error:
        yield error


def _python_errors(data: bytes) -> Iterator[ParseError]:
    """A statement that has an error gives way to a sound one, and the file is compiled again."""
    for left in reversed(range(_MOST_PYTHON_ERRORS)):
        if not (errors := Source.in_language("python", data).errors):
            return
        line, message, _ = errors[0]
        broken = next((each for each in statements(data) if each.start < line <= each.end), None)
        if not (broken and left) or broken.code in (b"pass", b"if 1:"):
            yield errors[0]
            return
        yield ParseError(line, message, broken.end)
        lines = split_lines(data)
        sound = b"if 1:" if broken.code.endswith(b":") else b"pass"
        stand_in = (
            lines[broken.start][: broken.indent] + sound + b"\n" * (broken.end - broken.start)
        )
        data = b"".join([*lines[: broken.start], stand_in, *lines[broken.end :]])


@cached_recent(6_000_000)
def grammar_errors(
    path: str, data: bytes, guards: GuardSettings, platform: Platform
) -> tuple[ParseError, ...]:
    """What tree-sitter cannot read. Macros cause some, so only a new one tells of a fault."""
    language = language_of(path, data)
    if language not in GRAMMARS:
        return ()
    if language == "c":
        texts = _code_and_macros(data, guards, platform)
        return tuple(error for text in texts for error in Source.in_language("c", text).errors)
    return Source.in_language(language, plain_text(data) + b"\n").errors


def is_due_to_conditionals(
    error: ParseError, path: str, data: bytes, guards: GuardSettings, platform: Platform
) -> bool:
    """An `#if` may cut a statement in two. The error then goes when one arm of each is taken."""
    if language_of(path, data) != "c":
        return False
    text, _ = _code_and_macros(data, guards, platform)
    if error not in Source.in_language("c", text).errors:
        return False
    lines = split_lines(text)
    for chain in find_chains(text, "c").chains:
        first = chain.branches[0]
        arm = next((each for each in chain.branches if each.head < error.line <= each.end), first)
        for start, end in ((first.head, arm.start), (arm.end, chain.end)):
            lines[start:end] = [b"\n"] * (end - start)
    return not any(
        each.line <= (error.last_line or 0) and error.line <= (each.last_line or 0)
        for each in Source.in_language("c", b"".join(lines)).errors
    )


def _code_and_macros(data: bytes, guards: GuardSettings, platform: Platform) -> tuple[bytes, bytes]:
    """C as one platform sees it, and apart from that its long macros. Line numbers stay."""
    return _apart(Source.in_language("c", view(plain_text(data), "c", guards, platform)))


@cached_on_first
def _apart(seen: Source) -> tuple[bytes, bytes]:
    text = _ATTRIBUTE.sub(b"", not_code("c").sub(_without_comment, b"\n%s\n" % seen.data))
    code = _PLAIN_DIRECTIVE.sub(lambda found: b"\n" * found[0].count(b"\n"), text)
    # The grammar refuses a line continuation after the last token, as a comment may leave.
    code = _without_sound_bodies(code[1:].rstrip(b" \t\n\\") + b"\n")
    return code, _without_sound_bodies(b"".join(_macros_as_functions(text))[1:])


def _without_sound_bodies(code: bytes) -> bytes:
    parts, at = list[bytes](), 0
    for start, end in find_bodies(code):
        if _is_sound(code[start:end]):
            parts += code[at : start + 1], b"\n" * code.count(b"\n", start, end)
            at = end - 1
    return b"".join([*parts, code[at:]])


@cached_recent(6_000_000)
def _is_sound(body: bytes) -> bool:
    return not parse(b"void f() " + body, "c").root_node.has_error


def _macros_as_functions(text: bytes) -> Iterator[bytes]:
    """The grammar takes a macro's body for one token, and CUDA code keeps whole launches there."""
    at = 0
    for macro in _LONG_MACRO.finditer(text):
        body = _PASTE.sub(b"", macro[2]).replace(b"\\\n", b"\n")
        body = _STRINGIZE_AFTER_STRING.sub(rb'\1""', _STRINGIZE_BEFORE_STRING.sub(b'""', body))
        # A lone `#x` becomes a name: the grammar takes a string after any name, comma or not.
        body = _STRINGIZE.sub(rb"\1", body)
        if not sum(bracket_steps(code_only(body, "c"))):
            yield b"\n" * text.count(b"\n", at, macro.start(2)) + b"void macro() {%s;}" % body
            at = macro.end()


def _without_comment(found: re.Match[bytes]) -> bytes:
    return b" " + b"\\\n" * found[0].count(b"\n") if found[0].startswith(b"/") else found[0]
