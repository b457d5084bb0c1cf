"""The part of a large Python file that a merge can have broken. Parsing all of it takes seconds."""

import re
from bisect import bisect_left
from functools import lru_cache

from ifu.audit.merged import File
from ifu.audit.text import Text, words_of
from ifu.merge.diff import edits
from ifu.syntax.check import syntax_error
from ifu.syntax.outline import skeleton

SMALL_FILE_BYTES = 4000

_BINDS = re.compile(
    rb"\s*(?:import\b.*|from\b.*|(?:async +)?(?:def|class) +\w+|[\w, ]+(?:[=:)]|$))"
)


@lru_cache(maxsize=4096)
def focused(file: File) -> Text:
    """The result without the functions that are upstream's and use no name that went missing.

    Line numbers stay. If that does not parse, it is the whole file.
    """
    text, upstream = file.text, file.upstream
    if len(text.data) < SMALL_FILE_BYTES or not upstream:
        return text
    places, lost = [], []
    for edit in edits(upstream.lines, text.lines):
        places += text.offsets[max(edit.new_start - 1, 0) : edit.new_end + 1]
        lost += upstream.lines[edit.start : edit.end]
    bound = b" ".join(found[0] for line in lost if (found := _BINDS.match(line)))
    still_bound = text.module.names() if bound else {}
    outer = [name for name in words_of(bound) if name not in still_bound]
    missing = [name for name in outer if name in upstream.module.names()]
    places += [offset for word in (*missing, b"global") for offset in text.find(word)]
    places.sort()

    def keep(start: int, end: int) -> bool:
        return bisect_left(places, start) < bisect_left(places, end)

    small = text.with_data(skeleton(text.data, text.code, text.module.scopes, keep))
    return text if syntax_error(file.path, small.data) else small
