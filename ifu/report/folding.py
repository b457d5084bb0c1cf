"""Fit Markdown into a limit by leaving out the least important parts, and never a total."""

from collections.abc import Sequence

from ifu.model.value import Value
from ifu.text.phrases import count

_SAMPLE = 8  # every section shows this many items before any section shows more


class Foldable:
    def __init__(self, *forms: str, size: int = 1) -> None:
        self.forms = forms  # the same thing, from shortest to fullest
        self.size = size  # how many of the section's things it stands for


class Section(Value, frozen=True):
    head: str  # always shown, so it holds the totals
    items: Sequence[Foldable] = ()
    noun: str = "item"
    # When each form gets its turn at the space that is left. The lowest goes first.
    turns: tuple[int, ...] = (0,)
    foot: str = ""


def fold(sections: Sequence[Section], limit: int | None) -> str:
    """At most `limit` characters. If even the heads are too long, the last ones go."""
    whole = _join(sections, None)
    if limit is None or len(whole) <= limit:
        return whole
    shown: list[list[str]] = [[] for _ in sections]
    room = limit - len(_join(sections, shown))
    if room < 0:
        return fold(sections[:-1], limit) if sections else ""
    # A sample may not use up the room of the sections that follow.
    for most, share in ((_SAMPLE, room // (2 * len(sections))), (None, room)):
        turns = [(t, n, form) for n, s in enumerate(sections) for form, t in enumerate(s.turns)]
        for _, number, form in sorted(turns):
            if most is None or form == 0:
                items = sections[number].items[:most]
                room -= _grow(shown[number], items, form, min(room, share))
    return _join(sections, shown)


def _grow(shown: list[str], items: Sequence[Foldable], form: int, room: int) -> int:
    """Show more items, or fuller forms of those that are shown. Returns the room used."""
    used = 0
    if form == 0:
        for item in items[len(shown) :]:
            if used + (cost := len(item.forms[0]) + 1 + (not shown)) > room:
                break
            shown.append(item.forms[0])
            used += cost
        return used
    for number, (text, item) in enumerate(zip(shown, items, strict=False)):
        if form < len(item.forms) and used + (cost := len(item.forms[form]) - len(text)) <= room:
            shown[number] = item.forms[form]
            used += cost
    return used


def _join(sections: Sequence[Section], shown: list[list[str]] | None) -> str:
    blocks = []
    for number, section in enumerate(sections):
        texts = [item.forms[-1] for item in section.items] if shown is None else shown[number]
        hidden = sum(item.size for item in section.items[len(texts) :])
        rest = f"_Not shown here: {count(hidden, section.noun)}._" if hidden else ""
        blocks += [section.head, "\n".join(texts), rest, section.foot]
    return "".join(f"{block}\n\n" for block in blocks if block)[:-1]
