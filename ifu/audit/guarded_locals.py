"""A local variable that only a CUDA arm declares, and that the code after the arm uses."""

import re
from collections.abc import Iterator

from ifu.audit.c_names import VARIABLE_TYPE, function_start, is_accessed, local_declarations
from ifu.audit.definitions import Definition
from ifu.audit.file import MergedFile
from ifu.syntax.guarded import GuardedSource

_VARIABLE = re.compile(rb"[ \t]*+%s(\w+)\s*(?:=(?!=)|[;(\[{])" % VARIABLE_TYPE)
_BRACE = re.compile(rb"[{}]")


def new_uses_of_locals(file: MergedFile) -> dict[Definition, list[int]]:
    found = list(_escaping(file.path, file.text))
    parents = (file.fork, file.upstream) if found else ()
    # If a parent built that way, a member or a global has the same name.
    known = {each.name for parent in parents for each, _ in _escaping(file.path, parent)}
    return {each: lines for each, lines in found if each.name not in known}


def _escaping(path: str, text: GuardedSource) -> Iterator[tuple[Definition, list[int]]]:
    for arm in (arm for guard in text.guards for arm in guard.arms if arm.side == "cuda"):
        for line in range(arm.start, arm.end):
            if not (found := _VARIABLE.match(text.code_lines[line])):
                continue
            name, at = found[1], text.offsets[line] + found.start(1)
            uses = [
                use
                for use in text.spots(name, text.offsets[arm.end], _block_end(text.code, at))
                if text.code.startswith(name, use)
                and text.on_hip(text.line_at(use))
                and not is_accessed(text, use)
            ]
            if not uses or text.declarations(name) or function_start(text, at) is None:
                continue
            if all(
                text.side_at(each) == "cuda" for each in local_declarations(text, name, uses[0])
            ):
                yield Definition(name, b"", "c", path, line), sorted(set(map(text.line_at, uses)))


def _block_end(code: bytes, at: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(code, at):
        depth += 1 if brace[0] == b"{" else -1
        if depth < 0:
            return brace.start()
    return at
