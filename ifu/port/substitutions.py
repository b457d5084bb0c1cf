"""Make, in upstream's new lines, an edit that the fork made at every earlier use."""

import re
from collections.abc import Sequence

from ifu.model.fixes import Remedy
from ifu.port.edits import span_edits
from ifu.syntax.source import Source
from ifu.text.lines import indent_of


def substitute(path: str, text: Source, uses: Sequence[re.Match[bytes]], new: bytes) -> Remedy:
    """`new` takes the place of group 1 of each use."""
    changes = {}
    for start, end in (use.span(1) for use in uses):
        indent = indent_of(text.lines[text.line_at(start)]) if new.endswith(b"\n") else b""
        changes[start, end] = new + indent
    reason = "The fork made this edit at every earlier use."
    doubt = "Its reason for that may not hold here."
    return Remedy("substitution", reason, span_edits(path, text.data, changes), doubt)
