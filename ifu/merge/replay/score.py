"""Compare what the rules decide with what people committed."""

from collections.abc import Callable, Iterator
from typing import Literal

from ifu.model.conflicts import Candidate, DecidedFile, DecidedHunk, Decision, PathConflict
from ifu.model.objects import Entry
from ifu.model.value import Value
from ifu.syntax.languages import language_of
from ifu.syntax.source import lead_at
from ifu.syntax.tokens import keys, tokenize
from ifu.text.align import Item, is_clean, items_of, stretches
from ifu.text.lines import split_lines
from ifu.text.markers import holds_markers

Verdict = Literal["matched", "differed", "left"]

_TWINS = {"take-fork": "fork", "take-upstream": "upstream"}


class Outcome(Value, frozen=True):
    """One conflict of a past merge."""

    merge: str
    path: str
    rule: str
    strategy: str
    verdict: Verdict
    matching: tuple[str, ...]  # the strategies whose candidate equals what people committed
    best_matches: bool


def _outcome(
    merge: str, path: str, decision: Decision, fits: list[bool], more: list[str]
) -> Outcome:
    best = any(fits[:1])
    verdict: Verdict = "left" if decision.state != "applied" else "matched" if best else "differed"
    names = [each.strategy for each, fit in zip(decision.candidates, fits, strict=True) if fit]
    matching = tuple(dict.fromkeys(names + more))
    return Outcome(merge, path, decision.rule, decision.strategy, verdict, matching, best)


def score_path(
    merge: str, whole: PathConflict, decision: Decision, committed: Callable[[str], Entry | None]
) -> Outcome:
    def fits(entries: dict[str, Entry | None] | None) -> bool:
        found = ((entry, committed(path)) for path, entry in (entries or {}).items())
        # People edit a file that they keep, so only its being there counts.
        is_exact = whole.kind in ("binary", "symlink", "submodule")
        return all(a == b if is_exact else (a and a.mode) == (b and b.mode) for a, b in found)

    declined = {each.strategy for each in decision.declined}
    sides = {"take-fork": whole.as_fork, "take-upstream": whole.as_upstream}
    more = [name for name, entries in sides.items() if name not in declined and fits(entries)]
    return _outcome(
        merge, whole.path, decision, [fits(c.entries) for c in decision.candidates], more
    )


def score_file(merge: str, path: str, decided: DecidedFile, committed: bytes) -> Iterator[Outcome]:
    """Hunks with no unique line between them are compared together. Layout does not count."""
    hunks = iter(part for part in decided if isinstance(part, DecidedHunk))
    items = items_of(tuple(p if isinstance(p, bytes) else p.sides for p in decided))
    lines = split_lines(committed)
    bare: list[Item] = [b"".join(i.split()) if isinstance(i, bytes) else i for i in items]
    for start, end, (span,) in stretches(bare, [[b"".join(line.split()) for line in lines]]):
        if is_clean(items[start:end]):
            continue
        parts = [item if isinstance(item, bytes) else next(hunks) for item in items[start:end]]
        wanted = b"".join(lines[span])
        if not holds_markers(wanted):
            lead = lead_at(committed, language_of(path), span.start)
            yield from _score_stretch(merge, path, parts, wanted, lead)


def _score_stretch(
    merge: str, path: str, parts: list[bytes | DecidedHunk], wanted: bytes, lead: bytes
) -> Iterator[Outcome]:
    language = language_of(path)
    target = keys(tokenize(wanted, language, lead))

    def fits(choose: Callable[[DecidedHunk], bytes]) -> bool:
        text = b"".join(part if isinstance(part, bytes) else choose(part) for part in parts)
        return keys(tokenize(text, language, lead)) == target

    def best(hunk: DecidedHunk) -> bytes:
        return next((each.text for each in hunk.decision.candidates), hunk.sides.fork)

    def fits_here(hunk: DecidedHunk, candidate: Candidate) -> bool:
        return fits(lambda each: candidate.text if each is hunk else best(each))

    def fits_side(side: str) -> bool:
        return fits(lambda h: best(h) if h.decision.state == "applied" else getattr(h.sides, side))

    sides = [name for name, side in _TWINS.items() if fits_side(side)]
    for hunk in (part for part in parts if isinstance(part, DecidedHunk)):
        declined = {each.strategy for each in hunk.decision.declined}
        found = [fits_here(hunk, each) for each in hunk.decision.candidates]
        yield _outcome(merge, path, hunk.decision, found, [s for s in sides if s not in declined])
