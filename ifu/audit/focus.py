"""The part of a large file that a merge can have broken. Parsing all of it can take seconds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache

from ifu.audit.file import MergedFile
from ifu.syntax.check import syntax_error
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.outline import skeleton
from ifu.text.search import holds
from ifu.text.words import words_of

_SMALL_FILE_BYTES = 4000
_BINDS = re.compile(
    rb"\s*(?:import\b.*|from\b.*|(?:async +)?(?:def|class) +\w+|[\w, ]+(?:[=:)]|$))"
)
_YAML_BLOCK = re.compile(rb"\n( *+)(?:(?=- )|[\w-]+:(?= *\n))")


@lru_cache(maxsize=4096)
def focused(file: MergedFile) -> GuardedSource:
    """The result without the Python functions or YAML blocks that are just as a parent has them.

    Line numbers stay. If that does not parse, it is the whole file.
    """
    text = file.text
    if file.language not in ("python", "yaml") or len(text.data) < _SMALL_FILE_BYTES:
        return text
    if not file.upstream:
        return text
    is_edited = _holds_any(
        offset
        for edit in file.upstream.edits_to(text)
        for offset in text.offsets[max(edit.new_start - 1, 0) : edit.new_end + 1]
    )
    if file.language == "yaml":
        return _keeping(text, file.path, is_edited)
    words = {b"global", *_unbound(text, file.upstream), *_unbound(text, file.fork)}
    is_at_risk = _holds_any(offset for word in words for offset in text.find(word))

    def keep(start: int, end: int) -> bool:
        is_new = is_edited(start, end) and not _is_whole_in(file.fork, text, start, end)
        return is_new or is_at_risk(start, end)

    return _keeping(text, file.path, keep)


def _is_whole_in(parent: GuardedSource, text: GuardedSource, start: int, end: int) -> bool:
    """With the lines on both sides, since a function can also have been cut short."""
    before = text.data.rfind(b"\n", 0, len(text.data[:start].rstrip())) + 1
    after = text.data.find(b"\n", end + 1)
    return holds(parent.data, text.data[before : after if after >= 0 else None])


def around(text: GuardedSource, path: str, offsets: Iterable[int]) -> GuardedSource:
    """Without the functions that hold none of these offsets, if that parses."""
    return _keeping(text, path, _holds_any(offsets))


def _holds_any(offsets: Iterable[int]) -> Callable[[int, int], bool]:
    places = sorted(offsets)
    return lambda start, end: bisect_left(places, start) < bisect_left(places, end)


def _keeping(text: GuardedSource, path: str, keep: Callable[[int, int], bool]) -> GuardedSource:
    if text.language == "python":
        small = skeleton(text.data, text.code, text.python.scopes, keep)
    else:
        small = _without_blocks(text.data, keep)
    return text if syntax_error(path, small) else text.with_data(small)


def _unbound(text: GuardedSource, parent: GuardedSource) -> list[bytes]:
    """The names that a parent may bind at the top level, and the result does not."""
    lost = (
        found[0]
        for edit in parent.edits_to(text)
        for line in range(edit.start, edit.end)
        if (found := _BINDS.match(parent.lines[line])) and not _is_in_a_scope(parent, line)
    )
    return [name for name in words_of(b" ".join(lost)) if name not in text.python.names()]


def _is_in_a_scope(text: GuardedSource, line: int) -> bool:
    """By indentation alone, so a string at the margin can make it say no."""
    margin = _margins(text)
    head = margin[at - 1] if (at := bisect_right(margin, line)) else line
    return head != line and text.lines[head].startswith((b"def ", b"async def ", b"class "))


@lru_cache(maxsize=2)
def _margins(text: GuardedSource) -> list[int]:
    return [at for at, line in enumerate(text.lines) if line[:1] not in b" \t)#"]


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
