"""Python methods and attributes of objects whose class the fork's code does not spell out.

Only the name links such a use to a definition, so the whole tree must agree, and it is a warning.
"""

from collections.abc import Iterator

from ifu.audit.file import File
from ifu.audit.model import Cause, Hit
from ifu.audit.successors import advice, python_successor
from ifu.audit.text import Text, words_of
from ifu.audit.view import View
from ifu.syntax.python_api import Signature, parse_call
from ifu.value import decode

# For each name, the files and offsets where the fork's own lines use it after a dot.
Uses = dict[bytes, list[tuple[File, int]]]


def member_drift(merged: View, uses: Uses, imported: set[str]) -> Iterator[Hit]:
    """`imported` are the modules that the fork's files import from."""
    for path, change in merged.by_upstream.items() if uses else ():
        home = merged.file(path)
        if home.language != "python" or not (change.old and change.new):
            continue
        if merged.upstream_is_ported and path not in imported:
            continue
        old, new = home.base, home.upstream
        for name in sorted(words_of(old.data) & uses.keys()):
            if name not in new.words:
                yield from _removed(merged, home, name, uses[name])
            elif _heads(old, name) != _heads(new, name):
                yield from _resigned(merged, home, name, uses[name])


def _heads(text: Text, name: bytes) -> list[bytes]:
    """The text of each definition's parameters, cut roughly."""
    return [rest.partition(b":\n")[0] for rest in text.data.split(b"def %s(" % name)[1:]]


def _removed(merged: View, home: File, name: bytes, uses: list[tuple[File, int]]) -> Iterator[Hit]:
    module = home.base.module
    if not any(name in module.names(scope) for scope in module.scopes if scope.is_class):
        return
    is_own = any(
        name in file.text.module.names(scope)
        for file in merged.by_own_word("python")[name]
        for scope in file.text.module.scopes
        if scope.is_class
    )
    if is_own or any(merged.search("upstream", "python", name)):
        return
    message = f"Upstream removed `{decode(name)}` from {home.path}, and the fork may still use it."
    fix = advice(python_successor(name, home.base, home.upstream))
    yield from _hits(name, uses, message, fix, Cause(home.path, name))


def _methods(text: Text, name: bytes) -> list[Signature | None]:
    scopes = (s for s in text.module.scopes if s.name == name and s.parent and not s.is_class)
    return [text.module.signature(scope) for scope in scopes]


def _resigned(merged: View, home: File, name: bytes, uses: list[tuple[File, int]]) -> Iterator[Hit]:
    old, new = _methods(home.base, name), _methods(home.upstream, name)
    for file, offset in uses:
        code, opening = file.text.code, offset + len(name)
        call = parse_call(code, opening) if code.startswith(b"(", opening) else None
        if not call or not any(each and not each.refusal_of(call) for each in old):
            continue
        refusals = [each.refusal_of(call) if each else "" for each in new]
        if not refusals or not all(refusals):
            continue
        paths = merged.search("result", "python", b"def %s(" % name)
        others = (each for path in paths for each in _methods(merged.file(path).text, name))
        if all(each and each.refusal_of(call) for each in others):
            message = (
                f"Upstream changed the parameters of `{decode(name)}` in {home.path}, and this "
                f"call may no longer fit: {refusals[0]}."
            )
            fix = "Follow the new signature."
            yield from _hits(name, [(file, offset)], message, fix, Cause(home.path))


def _hits(
    name: bytes, uses: list[tuple[File, int]], message: str, fix: str, cause: Cause
) -> Iterator[Hit]:
    for file in dict.fromkeys(file for file, _ in uses):
        lines = [file.text.line_at(offset) for user, offset in uses if user is file]
        quoted = file.text.quote(lines)
        yield Hit("warning", file.path, lines[0] + 1, decode(name), message, fix, quoted, cause)
