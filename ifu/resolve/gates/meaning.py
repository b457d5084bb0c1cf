"""Reasons to doubt that one side's edit still means the same once the other's is made too."""

import re
from collections.abc import Iterator

from ifu.model.caching import cached_on_first
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.model.value import decode
from ifu.resolve.context import MOST_TOKENIZED_BYTES, HunkSite
from ifu.resolve.gates.overlay import Overlay, TokenChange, overlay_of
from ifu.syntax.expressions import OPERATORS, Expression, depth_change
from ifu.syntax.source import Source
from ifu.syntax.tokens import CLOSERS, LINE_END, OPENERS
from ifu.text.lines import indent_of, split_lines
from ifu.text.words import are_related

_NAME = re.compile(rb"[A-Za-z_]")
_JUMP = re.compile(rb"(?m)^[ \t]*(?:return|raise|throw|break|continue|goto|exit)\b")


def is_too_large(site: HunkSite, text: bytes) -> str:
    if overlay_of(site, text).size > MOST_TOKENIZED_BYTES:
        return "The hunk is too large to check that the two edits mean the same together."
    return ""


def enters_ternary(site: HunkSite, text: bytes) -> str:
    """An edit of the value as a whole would now hold for one arm only."""
    merged = overlay_of(site, text)
    for side in SIDE_NAMES:
        brought = _places(merged.brought[side])
        for each in merged.expressions:
            is_new = not brought.isdisjoint(_ternary_marks(merged, each))
            if is_new and any(_is_part_of(change, each) for change in merged.made_by(side.other)):
                return (
                    f"{side.subject} added a ternary, and the other edit would reach one arm only."
                )
    return ""


def _is_part_of(change: TokenChange, expression: Expression) -> bool:
    """Whether a change is in the expression. The deletion of a whole entry beside it is not."""
    is_beside = change.start == change.end and change.start in (expression.start, expression.end)
    return change.lies_in(expression.start, expression.end) and not (
        is_beside and _is_whole(change.old)
    )


def _ternary_marks(merged: Overlay, expression: Expression) -> list[int]:
    if merged.language == "python":
        return [at for at in expression.own[1:] if merged.code[at] in (b"if", b"else")]
    marks = [at for at in expression.own if merged.code[at] in (b"?", b":")]
    return marks if any(merged.code[at] == b"?" for at in marks) else []


def regroups(site: HunkSite, text: bytes) -> str:
    """Precedence, and neither side, would decide which of two new operators applies to what."""
    merged = overlay_of(site, text)
    fork, upstream = (set(_regrouped(merged, side)) for side in SIDE_NAMES)
    return "Both sides changed the operators of one expression." if fork & upstream else ""


def _regrouped(merged: Overlay, side: SideName) -> Iterator[int]:
    """The expressions, by their start, to which a side added an operator or took one from."""
    changes = merged.brought[side]
    places = {at for at in _places(changes) if merged.code[at] in OPERATORS}
    for change in changes:
        if not OPERATORS.isdisjoint(change.old) and not _is_whole(change.old):
            places |= {change.start - 1, change.end}
    return (each.start for each in merged.expressions if not places.isdisjoint(each.own))


def _is_whole(keys: list[bytes]) -> bool:
    """A statement or an entry takes its own operators with it."""
    is_separated = b";" in keys or LINE_END in keys or b"," in (keys[0], keys[-1])
    return is_separated and not depth_change(keys)


def _places(changes: list[TokenChange]) -> set[int]:
    return {at for change in changes for at in range(change.start, change.end)}


def edits_replaced_call(site: HunkSite, text: bytes) -> str:
    """New arguments or a new condition for one call say nothing about another call."""
    merged = overlay_of(site, text)
    for side in SIDE_NAMES:
        theirs = merged.brought[side.other]
        blocks = list(_new_blocks(merged, theirs))
        for at in _replaced_calls(merged, side):
            end = _closing(merged.code, at + 1)
            is_conditional = any(start <= at < stop for start, stop in blocks)
            if is_conditional or any(c.lies_in(at + 2, end) for c in theirs):
                name = decode(merged.keys[at])
                return f"{side.subject} now calls `{name}`, and the other edit was to another call."
    return ""


def _new_blocks(merged: Overlay, changes: list[TokenChange]) -> Iterator[tuple[int, int]]:
    """From each `if` that these changes brought, up to the end that they brought for it."""
    new = sorted(_places(changes))
    ends = [at for at in new if merged.code[at].lower() in (b"}", b"endif")]
    for at in (at for at in new if merged.code[at].lower() == b"if"):
        yield at, next((end for end in ends if end > at), len(merged.code))


def _replaced_calls(merged: Overlay, side: SideName) -> Iterator[int]:
    """Where a side put the name of a function in place of unrelated words."""
    for change in merged.brought[side]:
        old = b" ".join(change.old)
        for at in range(change.start, change.end) if old else ():
            is_call = merged.code[at + 1 : at + 2] == [b"("] and _NAME.match(merged.code[at])
            if is_call and not are_related(old, merged.code[at]):
                yield at


def _closing(code: list[bytes], opening: int) -> int:
    depth = 0
    for at in range(opening, len(code)):
        depth += (code[at] in OPENERS) - (code[at] in CLOSERS)
        if not depth:
            return at
    return len(code)


def follows_jump(site: HunkSite, text: bytes) -> str:
    """A line that ran on its own side would stand right after the other side's `return`."""
    if not _JUMP.search(site.lead + text):
        return ""
    texts = (site.lead + text + site.after, site.file.sides.fork, site.file.sides.upstream)
    result, *parents = (Source.in_language(site.file.language, each) for each in texts)
    if (found := _after_jumps(result)) and found.difference(*map(_after_jumps, parents)):
        return "One side's line would follow the other's `return` or the like, and never run."
    return ""


@cached_on_first
def _after_jumps(source: Source) -> set[bytes]:
    """The next line after each jump, if it is indented like the jump."""
    found, level = set(), None
    for line in filter(bytes.strip, split_lines(source.code)):
        indent = len(indent_of(line))
        if level is not None and indent <= level and line.lstrip()[:1] not in b"#)]":
            found |= {line.strip()} if indent == level else set()
            level = None
        if level is None and _JUMP.match(line):
            level = indent
    return found
