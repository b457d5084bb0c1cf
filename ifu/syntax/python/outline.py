"""Python's functions and classes, found without a parser: large and broken files are common."""

import re
from functools import cache
from typing import NamedTuple

_HEAD = re.compile(rb"\n([ \t]*+)(?:async +)?(def|class) +(\w+)")
_BRACKET = re.compile(rb"[(\[{]|[)\]}]")


class Scope(NamedTuple):
    """Offsets into the file. `start` is that of the line with `def` or `class`."""

    name: bytes
    is_class: bool
    indent: int
    start: int
    name_end: int
    end: int
    parent: "Scope | None"


def outline(code: bytes) -> list[Scope]:
    """In order. `code` has its comments and strings masked. Functions hide what they hold."""
    code = b"\n" + code
    scopes: list[Scope] = []
    parent, at = None, 0
    while head := _HEAD.search(code, at):
        while parent and parent.end <= head.start():
            parent = parent.parent
        indent, is_class = len(head[1]), head[2] == b"class"
        after = _dedent(indent).search(code, head.end())
        end = after.start() if after else len(code) - 1
        scopes.append(Scope(head[3], is_class, indent, head.start(), head.end() - 1, end, parent))
        parent, at = (scopes[-1], head.end()) if is_class else (parent, end)
    return scopes


@cache
def _dedent(indent: int) -> re.Pattern[bytes]:
    # A closing bracket or the rest of a string may stand further left than its statement.
    return re.compile(rb'\n[ \t]{0,%d}[^\s)\]}"]' % indent)


def closing(code: bytes, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`, or the end."""
    depth = 0
    for found in _BRACKET.finditer(code, opening):
        depth += 1 if found[0] in b"([{" else -1
        if depth == 0:
            return found.start()
    return len(code)


def decorators_start(code: bytes, scope: Scope) -> int:
    """The offset of the first decorator's line, or of the scope's own."""
    start = at = scope.start
    if code.find(b"@", max(code.rfind(b"def ", 0, at), 0), at) < 0:
        return start
    while at > 0:
        at = code.rfind(b"\n", 0, at - 1) + 1
        line = code[at : code.find(b"\n", at)]
        bare = line.lstrip()
        if bare.startswith(b"@") and len(line) - len(bare) == scope.indent:
            start = at
        elif bare and len(line) - len(bare) <= scope.indent and bare[:1] not in b')]}"':
            break
    return start
