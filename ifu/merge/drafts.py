"""Results for a whole file, and how they are cut into offers for its hunks."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ifu.merge.align import Item, Stretch, as_hunk, is_clean, items_of, stretches
from ifu.merge.context import Answer, File, Offer, Site
from ifu.merge.diff3 import joined
from ifu.syntax.source import split_lines
from ifu.value import Value

UNSETTLED = "The two sides' edits collide even so."


class Note(NamedTuple):
    """A doubt about some lines of a draft. UNSETTLED means that they are no result at all."""

    start: int
    end: int
    doubt: str


class Draft(Value, frozen=True):
    lines: list[bytes]
    reason: str
    notes: Sequence[Note] = ()
    # The stretches of lines that it speaks for, each as a whole. Default: each hunk by itself.
    units: Sequence[tuple[int, int]] | None = None
    lossless: bool = False


class Claim(NamedTuple):
    """What a strategy has to say about `items[start:end]`."""

    start: int
    end: int
    answer: Answer


def draft_of(file: File, settle: Callable[[Site], Offer | None], reason: str) -> Draft:
    """The file with each hunk settled. Where that fails, the fork's lines hold the place."""
    lines: list[bytes] = []
    notes = []
    sites = iter(file.sites)
    for part in file.segments:
        start = len(lines)
        if isinstance(part, bytes):
            lines += split_lines(part)
            continue
        offer = settle(next(sites)) or Offer(part.fork, "", UNSETTLED)
        lines += split_lines(offer.text)
        if offer.doubt:
            notes.append(Note(start, len(lines), offer.doubt))
    return Draft(lines, reason, notes, lossless=True)


def claims(items: list[Item], drafts: Sequence[Draft]) -> Iterator[Claim]:
    found = list(stretches(items, [draft.lines for draft in drafts]))
    for start, end, spans in _by_unit(found, drafts[0].units):
        if is_clean(items[start:end]):
            continue
        offers: dict[bytes, Offer] = {}
        for draft, span in zip(drafts, spans, strict=True):
            doubts = [n.doubt for n in draft.notes if n.start <= span.stop and span.start <= n.end]
            if UNSETTLED not in doubts:
                text, doubt = b"".join(draft.lines[span]), next(iter(doubts), "")
                offers.setdefault(text, Offer(text, draft.reason, doubt, draft.lossless))
        yield Claim(start, end, list(offers.values()) or UNSETTLED)


def _by_unit(found: list[Stretch], units: Sequence[tuple[int, int]] | None) -> list[Stretch]:
    """Join the stretches that touch one unit, and leave out those that touch none."""
    if units is None:
        return found
    result: list[Stretch] = []
    last: set[tuple[int, int]] = set()
    for stretch in found:
        span = stretch.spans[0]
        touched = {unit for unit in units if unit[0] <= span.stop and span.start <= unit[1]}
        if touched & last:
            before = result.pop()
            spans = [
                slice(a.start, b.stop) for a, b in zip(before.spans, stretch.spans, strict=True)
            ]
            stretch = Stretch(before.start, stretch.end, spans)
        if touched:
            result.append(stretch)
        last = touched
    return result


def recut(file: File, made: dict[str, list[Claim]]) -> tuple[File, list[dict[str, Answer]]]:
    """The file with each claim as one hunk, and for each hunk the strategies' answers.

    A claim that would swallow part of an earlier strategy's is dropped.
    """
    items = items_of(file.segments)
    answers: dict[tuple[int, int], dict[str, Answer]] = {}
    owner: dict[int, tuple[int, int]] = {}
    for name, found in made.items():
        for start, end, answer in found:
            places = range(start, end)
            if not isinstance(answer, str) and {owner.get(at) for at in places} <= {
                None,
                (start, end),
            }:
                owner |= dict.fromkeys(places, (start, end))
                answers.setdefault((start, end), {})[name] = answer
    parts: list[Item] = []
    spans = []
    for at, item in enumerate(items):
        start, end = owner.get(at, (at, at + 1))
        if isinstance(item, bytes) and at not in owner:
            parts.append(item)
        elif at == start:
            parts.append(as_hunk(items[start:end]))
            spans.append((start, end))
    for name, found in made.items():
        for start, end, answer in found:
            for span in spans if isinstance(answer, str) else ():
                if start < span[1] and span[0] < end:
                    answers.setdefault(span, {}).setdefault(name, answer)
    cut = File(file.path, file.sides, joined(parts), file.setting)
    return cut, [answers.get(span, {}) for span in spans]
