"""Results for a whole file, and how they are cut into offers for its hunks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifu.model.conflicts import Declined
from ifu.resolve.context import Answer, ConflictedFile, Draft, DraftDoubt, Offer
from ifu.resolve.inquiry import settle_leftover
from ifu.text.align import LineOrHunk, Stretch, as_hunk, is_clean, items_of, stretches
from ifu.text.diff import squeezed
from ifu.text.diff3 import joined
from ifu.text.lines import split_lines

UNSETTLED = "The two sides' edits collide even so."


class _DraftedSpan(NamedTuple):
    """What a strategy has to say about `items[start:end]`."""

    start: int
    end: int
    answer: Answer


def draft_of(file: ConflictedFile, reason: str = "") -> Draft:
    """The file with each hunk settled. Where that fails, the fork's lines hold the place."""
    lines: list[bytes] = []
    notes = []
    sites = iter(file.sites)
    for part in file.segments:
        start = len(lines)
        if isinstance(part, bytes):
            lines += split_lines(part)
            continue
        offer = settle_leftover(next(sites)) or Offer(part.fork, "", UNSETTLED)
        lines += split_lines(offer.text)
        if offer.doubt:
            notes.append(DraftDoubt(start, len(lines), offer.doubt))
    return Draft(lines, reason, notes, lossless=True)


def with_drafts(file: ConflictedFile) -> tuple[ConflictedFile, list[dict[str, Answer]]]:
    """Run the strategies that work on whole files. They may join hunks."""
    made: dict[str, list[_DraftedSpan]] = {}
    for strategy in file.context.named:
        if not (strategy.on_file and (drafts := strategy.on_file(file))):
            continue
        items = items_of(file.segments)
        found = (
            [_DraftedSpan(0, len(items), drafts)]
            if isinstance(drafts, Declined)
            else _claims(items, drafts)
        )
        # A clone that lacks the formatter must find the same hunks among those left for people.
        made[strategy.name] = [
            claim
            for claim in found
            if strategy.runs != "formatter"
            or claim.end - claim.start == 1
            or _needs_nobody(claim, strategy in file.context.used)
        ]
    return _recut(file, made) if made else (file, [{} for _ in file.sites])


def _needs_nobody(claim: _DraftedSpan, is_applied: bool) -> bool:
    return isinstance(claim.answer, Declined) or (is_applied and not claim.answer[0].doubt)


def _claims(items: list[LineOrHunk], drafts: Sequence[Draft]) -> Iterator[_DraftedSpan]:
    found = list(stretches(items, [draft.lines for draft in drafts]))
    for start, end, spans in _joined(found, _ties(found, items, drafts[0])):
        if is_clean(items[start:end]):
            continue
        offers: dict[bytes, Offer] = {}
        for draft, span in zip(drafts, spans, strict=True):
            doubts = [n.doubt for n in draft.notes if n.start <= span.stop and span.start <= n.end]
            if UNSETTLED not in doubts:
                text, doubt = b"".join(draft.lines[span]), next(iter(doubts), "")
                offers.setdefault(text, Offer(text, draft.reason, doubt, draft.lossless))
        yield _DraftedSpan(start, end, list(offers.values()) or Declined(UNSETTLED))


def _ties(found: list[Stretch], items: list[LineOrHunk], draft: Draft) -> list[tuple[int, int]]:
    """Runs of stretches that stand or fall together. The draft does not speak for the others."""
    runs = [(number, number) for number in range(len(found))] if draft.units is None else []
    starts, stops = [s.spans[0].start for s in found], [s.spans[0].stop for s in found]
    for start, end in draft.units or ():
        runs.append((bisect_left(stops, start), bisect_right(starts, end) - 1))
    # Where git paired unrelated code, the draft makes a hunk's edit in lines that git left alone.
    origins: dict[bytes, int] = {}
    for number, (start, end, _) in enumerate(found):
        base, _, upstream = as_hunk(items[start:end]).map(split_lines)
        origins |= dict.fromkeys(_difference(base, upstream), number)
    for number, (start, end, spans) in enumerate(found):
        if is_clean(items[start:end]):
            old = split_lines(as_hunk(items[start:end]).base)
            for line in _difference(old, draft.lines[spans[0]]) & origins.keys():
                runs.append((min(number, origins[line]), max(number, origins[line])))
    return sorted(run for run in runs if run[0] <= run[1])


def _difference(old: list[bytes], new: list[bytes]) -> set[bytes]:
    old, new = squeezed(old), squeezed(new)
    changed = set(old) ^ set(new) if b"".join(old) != b"".join(new) else set()
    return {line for line in changed if len(line) > 3}


def _joined(found: list[Stretch], runs: list[tuple[int, int]]) -> Iterator[Stretch]:
    merged: list[tuple[int, int]] = []
    for first, last in runs:
        if merged and first <= merged[-1][1]:
            first, last = merged[-1][0], max(last, merged.pop()[1])
        merged.append((first, last))
    for first, last in merged:
        pairs = zip(found[first].spans, found[last].spans, strict=True)
        yield Stretch(
            found[first].start, found[last].end, [slice(a.start, b.stop) for a, b in pairs]
        )


def _recut(
    file: ConflictedFile, made: dict[str, list[_DraftedSpan]]
) -> tuple[ConflictedFile, list[dict[str, Answer]]]:
    """The file with each claim as one hunk, and for each hunk the strategies' answers.

    A claim that would swallow part of an earlier strategy's is dropped.
    """
    items = items_of(file.segments)
    answers: dict[tuple[int, int], dict[str, Answer]] = {}
    owner: dict[int, tuple[int, int]] = {}
    for name, found in made.items():
        for start, end, answer in found:
            places = range(start, end)
            is_free = all(owner.get(at, (start, end)) == (start, end) for at in places)
            if is_free and not isinstance(answer, Declined):
                owner |= dict.fromkeys(places, (start, end))
                answers.setdefault((start, end), {})[name] = answer
    parts: list[LineOrHunk] = []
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
            for span in spans if isinstance(answer, Declined) else ():
                if start < span[1] and span[0] < end:
                    answers.setdefault(span, {}).setdefault(name, answer)
    cut = ConflictedFile(file.path, file.sides, joined(parts), file.context)
    return cut, [answers.get(span, {}) for span in spans]
