"""A local variable that only a CUDA arm declares, and that the code after the arm uses."""

import re
from collections.abc import Iterator

from ifu.audit.definitions import Definition
from ifu.audit.file import MergedFile
from ifu.syntax.c_uses import access_at, declared_at, function_at, locals_at
from ifu.syntax.guarded import GuardedSource

_MAYBE_DECLARED = re.compile(rb"[\w>*&,\[][ \t*&]*?\b(\w++)\s*[=;,(\[\]{]")


def new_uses_of_locals(file: MergedFile) -> dict[Definition, list[int]]:
    found = list(_escaping(file.path, file.text))
    parents = (file.fork, file.upstream) if found else ()
    # If a parent built that way, a member or a global has the same name.
    known = {each.name for parent in parents for each, _ in _escaping(file.path, parent)}
    return {each: lines for each, lines in found if each.name not in known}


def _escaping(path: str, text: GuardedSource) -> Iterator[tuple[Definition, list[int]]]:
    for arm in (arm for guard in text.guards for arm in guard.arms if arm.side == "cuda"):
        start, end = text.offsets[arm.start], text.offsets[arm.end]
        function = function_at(text, start)
        for found in _MAYBE_DECLARED.finditer(text.code, start, end) if function else ():
            name = found[1]
            uses = [
                use
                for local in declared_at(text, found.start(1))
                for use in text.find(name)
                if end <= use < local.scope.end
                and text.on_hip(text.line_at(use))
                and not access_at(text, use)
                and all(text.side_at(each.offset) == "cuda" for each in locals_at(text, name, use))
            ]
            if uses and not text.declarations(name):
                definition = Definition(name, b"", "c", path, text.line_at(found.start(1)))
                yield definition, sorted(set(map(text.line_at, uses)))
