"""Leave out the functions that have nothing to do with an edit, so that checking it is quick."""

import re
from collections.abc import Callable

from rapidfuzz.distance import Postfix, Prefix

from ifu.syntax.check import syntax_error
from ifu.syntax.languages import Language, language_of
from ifu.text.words import names_in

_PYTHON_FUNCTION = re.compile(
    rb"\n( *+)(?:@.*\n\1)*(?:async )?def (\w+)\(.*"
    rb"(?:\n(?:\1[ \t)].*|[ \t]*#.*|[ \t\r]*(?=\n)))*+(?=\n *\S)"
)
_C_BODY = re.compile(rb"\{\r?(?:\n(?:[ \t#].*|\r?(?=\n)))++\n\}")


def without_functions(
    text: bytes,
    language: Language | None,
    keep: set[bytes],
    may_go: Callable[[bytes], bool] = lambda function: True,
) -> bytes:
    """Names in `keep` stay defined. It goes by indentation, so the excerpt may fail to parse."""
    if language == "c":
        return _C_BODY.sub(lambda f: b"{}" if _is_closed(f[0]) and may_go(f[0]) else f[0], text)
    if language != "python":
        return text
    last: tuple[int, bytes] | None = None

    def stub(found: re.Match[bytes]) -> bytes:
        nonlocal last
        function = found[0]
        is_cut_short = function.count(b'"""') % 2 or function.count(b"'''") % 2
        if is_cut_short or b"nonlocal" in function or not may_go(function):
            return function
        follows_stub, last = last == (found.start(), found[1]), (found.end(), found[1])
        if found[2] in keep:
            return function[: found.end(2) - found.start()] + b"(): pass"
        return b"" if follows_stub else b"\n%sdef _(): pass" % found[1]

    return _PYTHON_FUNCTION.sub(stub, text)


def _is_closed(body: bytes) -> bool:
    pairs = ((b"{", b"}"), (b"(", b")"), (b"/*", b"*/"))
    if any(body.count(opener) != body.count(closer) for opener, closer in pairs):
        return False
    words = b" ".join(re.findall(rb"#[ \t]*(if|el|endif)", body))
    return not words or bool(re.fullmatch(rb"(?:if (?:el )*endif ?)+", words))


def edited_parts(path: str, old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Both without the functions that they share, if what is left of `old` parses."""
    was, now = old.split(b"\n"), new.split(b"\n")
    head = Prefix.similarity(was, now)
    tail = Postfix.similarity(was[head:], now[head:])
    # A copied or moved function brings no new line, so all names in the edited span stay.
    keep = names_in(b" ".join(was[head : len(was) - tail] + now[head : len(now) - tail]))
    language = language_of(path)
    shared = _functions(old, language) & _functions(new, language)
    before, after = (without_functions(t, language, keep, shared.__contains__) for t in (old, new))
    return (old, new) if syntax_error(path, before) else (before, after)


def _functions(text: bytes, language: Language | None) -> set[bytes]:
    return {found[0] for found in (_C_BODY if language == "c" else _PYTHON_FUNCTION).finditer(text)}
