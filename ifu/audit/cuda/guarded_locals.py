"""A local variable that only a CUDA arm declares or sets, and that the code after the arm uses."""

import re
from collections.abc import Iterator

from ifu.audit.cuda.definitions import CudaDefinition
from ifu.audit.file import MergedFile
from ifu.syntax.c.uses import access_at, declared_at, function_at, locals_at
from ifu.syntax.guarded import GuardedSource

_MAYBE_DECLARED = re.compile(rb"\b(\w++)(?=\s*[=;,(\[\]{])")
_SCALAR = re.compile(rb"(?:unsigned )?(?:u?int\w*|size_t|long|float|double|bool)")


def new_uses_of_locals(file: MergedFile) -> dict[CudaDefinition, list[int]]:
    found = list(_escaping(file.path, file.text))
    parents = (file.fork, file.upstream) if found else ()
    # If a parent built that way, a member or a global has the same name.
    known = {each.name for parent in parents for each, _ in _escaping(file.path, parent)}
    return {each: lines for each, lines in found if each.name not in known}


def _escaping(path: str, text: GuardedSource) -> Iterator[tuple[CudaDefinition, list[int]]]:
    for arm in (arm for guard in text.guards for arm in guard.arms if arm.side == "cuda"):
        start, end = text.offsets[arm.start], text.offsets[arm.end]
        function = function_at(text, start)
        for found in _MAYBE_DECLARED.finditer(text.code, start, end) if function else ():
            name = found[1]
            at = found.start(1)
            uses = _undeclared(text, name, at, end) or _unset(text, name, at, end)
            if uses and not text.declarations(name):
                definition = CudaDefinition(name, b"", "c", path, text.line_at(at))
                yield definition, sorted(set(map(text.line_at, uses)))


def _on_hip(text: GuardedSource, name: bytes, start: int, end: int) -> list[int]:
    inside = (at for at in text.find(name) if start <= at < end)
    return [at for at in inside if text.on_hip(text.line_at(at)) and not access_at(text, at)]


def _undeclared(text: GuardedSource, name: bytes, at: int, arm_end: int) -> list[int]:
    return [
        use
        for local in declared_at(text, at)
        for use in _on_hip(text, name, arm_end, local.scope.end)
        if all(text.side_at(each.offset) == "cuda" for each in locals_at(text, name, use))
    ]


def _unset(text: GuardedSource, name: bytes, at: int, arm_end: int) -> list[int]:
    """The first use on HIP of a number without an initial value, if that use reads it."""
    assigns = re.compile(rb"%s\s*=(?!=)" % name)
    if not assigns.match(text.code, at) or access_at(text, at):
        return []
    for local in locals_at(text, name, at)[-1:]:
        if _SCALAR.fullmatch(local.type) and text.code.startswith(b"%s;" % name, local.offset):
            first = _on_hip(text, name, local.offset + 1, local.scope.end)[:1]
            reads = (use for use in first if not assigns.match(text.code, use))
            return [use for use in reads if use >= arm_end and text.code[use - 1] != ord("&")]
    return []
