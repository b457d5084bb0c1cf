"""Add aliases for upstream's new CUDA names to the fork's alias header."""

import re
from collections.abc import Mapping

from rapidfuzz.distance import Prefix

from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import line_edits
from ifu.profile.aliases import aliases_in
from ifu.profile.cuda_names import hipified
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import listed

_DEFINE = re.compile(rb"([ \t]*#[ \t]*define[ \t]+)(\w+)([ \t]+)\w+[ \t]*")


def add_aliases(
    headers: Mapping[str, GuardedSource], spellings: Mapping[bytes, bytes]
) -> Remedy | None:
    """Each new alias goes beside the one that is most like it, in that one's form."""
    lines = {path: list(text.lines) for path, text in headers.items()}
    places = [
        (path, number, found)
        for path, text in headers.items()
        for number, line in enumerate(text.code_lines)
        if (found := _DEFINE.fullmatch(line)) and aliases_in(line) and text.on_hip(number)
    ]
    if not places:
        return None
    for name, spelling in sorted(spellings.items()):
        path, number, like = max(places, key=lambda p: _fit(name, headers[p[0]], p[1], p[2][2]))
        gap = b" " * max(1, len(like[2] + like[3]) - len(name)) if len(like[3]) > 1 else like[3]
        alias, old = like[1] + name + gap + spelling, headers[path].lines[number]
        placed = lines[path][number]
        lines[path][number] = (
            placed.replace(old, alias + b"\n" + old) if name < like[2] else placed + b"\n" + alias
        )
    edits = (line_edits(path, text.data, b"\n".join(lines[path])) for path, text in headers.items())
    guessed = [decode(new) for name, new in spellings.items() if new != hipified(name)]
    doubt = f"HIP may not have {listed(guessed)}." if guessed else ""
    reason = f"The fork's alias header gets {listed(sorted(map(decode, spellings)))}."
    return Remedy("alias", reason, sum(edits, ()), doubt)


def _fit(name: bytes, header: GuardedSource, line: int, other: bytes) -> tuple[object, ...]:
    """In a sorted header, the best is the alias just before the name, or else just after it."""
    is_before = other < name
    nearness = other if is_before else bytes(255 - byte for byte in other)
    return not header.is_optional(line), Prefix.similarity(name, other), is_before, nearness
