"""The part of a large file that a merge can have broken. Parsing all of it can take seconds."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

from ifu.audit.file import File
from ifu.audit.text import Text
from ifu.syntax.check import syntax_error
from ifu.syntax.outline import skeleton
from ifu.syntax.words import words_of

_SMALL_FILE_BYTES = 4000
_BINDS = re.compile(
    rb"\s*(?:import\b.*|from\b.*|(?:async +)?(?:def|class) +\w+|[\w, ]+(?:[=:)]|$))"
)
_YAML_BLOCK = re.compile(rb"\n( *+)(?:(?=- )|[\w-]+:(?= *\n))")


@lru_cache(maxsize=4096)
def focused(file: File) -> Text:
    """The result without the Python functions or YAML blocks that are just as upstream has them.

    Line numbers stay. If that does not parse, it is the whole file.
    """
    text = file.text
    if file.language not in ("python", "yaml") or len(text.data) < _SMALL_FILE_BYTES:
        return text
    if not file.upstream:
        return text
    places = [
        offset
        for edit in file.upstream.edits_to(text)
        for offset in text.offsets[max(edit.new_start - 1, 0) : edit.new_end + 1]
    ]
    if file.language == "python":
        places += [offset for word in (*_unbound(file), b"global") for offset in text.find(word)]
    return around(text, file.path, places)


def around(text: Text, path: str, offsets: list[int]) -> Text:
    """Without the functions or blocks that hold none of these offsets, if that parses."""
    places = sorted(offsets)

    def keep(start: int, end: int) -> bool:
        return bisect_left(places, start) < bisect_left(places, end)

    if text.language == "python":
        small = skeleton(text.data, text.code, text.module.scopes, keep)
    else:
        small = _without_blocks(text.data, keep)
    return text if syntax_error(path, small) else text.with_data(small)


def _unbound(file: File) -> list[bytes]:
    """The names that upstream's version binds at the top level, and the result does not."""
    text, upstream = file.text, file.upstream
    lost = (line for e in upstream.edits_to(text) for line in upstream.lines[e.start : e.end])
    words = words_of(b" ".join(found[0] for line in lost if (found := _BINDS.match(line))))
    outer = [name for name in words if name not in text.module.names()]
    return [name for name in outer if name in upstream.module.names()]


def _without_blocks(data: bytes, keep: Callable[[int, int], bool]) -> bytes:
    """A block is an item of a list, or all that is indented under a key."""
    parts, copied, at = [], 0, 0
    while head := _YAML_BLOCK.search(data, at):
        after = re.compile(rb"\n {0,%d}[^\s#]" % len(head[1])).search(data, head.end())
        at, end = head.end(), after.start() if after else len(data)
        if not keep(head.start(), end + 1):
            parts += [data[copied:at], b"\n" * data.count(b"\n", at, end)]
            copied = at = end
    return b"".join([*parts, data[copied:]])
