"""Python names that both parents defined or never used."""

from collections.abc import Iterator

from pyflakes import messages
from pyflakes.checker import Checker

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import encode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.source import python_modules


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.is_blended or file.language != "python" or not file.is_settled:
        return
    names = _undefined(file.text, file.path)
    for parent in (file.fork, file.upstream):
        if any(parent.has_word(encode(name)) for name in names):
            known = _undefined(parent, file.path)
            names = {name: lines for name, lines in names.items() if name not in known}
    for name, lines in names.items():
        removed = file.base.has_word(encode(name)) and not file.upstream.has_word(encode(name))
        yield Hit(
            "error",
            file.path,
            lines[0] + 1,
            name,
            f"`{name}` is not defined.",
            "Restore its import or definition, or use the name that replaced it.",
            file.text.quote(lines),
            Cause(file.path, text=encode(name)) if removed else None,
        )


def _undefined(text: GuardedSource, path: str) -> dict[str, list[int]]:
    """A very large file is read in pieces. A name that any of them binds at the top is defined."""
    found: dict[str, list[int]] = {}
    bound: list[set[str]] = []
    for tree in python_modules(text.data):
        try:
            checker = tree and Checker(tree, path, withDoctest=False)
        except RecursionError:
            return {}
        if not checker:
            return {}
        for message in sorted(checker.messages, key=lambda message: message.lineno):
            if isinstance(message, messages.UndefinedName | messages.UndefinedLocal):
                found.setdefault(message.message_args[0], []).append(message.lineno - 1)
        top = checker.deadScopes[-1]
        bound.append({*top, "*"} if top.importStarred else set(top))
    elsewhere = set().union(*bound) if len(bound) > 1 else set()
    return {name: lines for name, lines in found.items() if not {name, "*"} & elsewhere}
