"""Compare what the rules decide with what people committed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, get_args

from msgspec.structs import replace

from ifu.model.conflicts import Candidate, DecidedFile, DecidedHunk, Decision, PathConflict
from ifu.model.objects import Entry
from ifu.model.sides import FORK, UPSTREAM, SideName
from ifu.model.value import Value, decode
from ifu.profile.notices import is_notice, without_years
from ifu.syntax.languages import language_of
from ifu.syntax.source import lead_at
from ifu.syntax.tokens import keys, tokenize
from ifu.text.align import LineOrHunk, is_clean, items_of, stretches
from ifu.text.lines import split_lines
from ifu.text.markers import holds_markers

Agreement = Literal["matched", "differed", "left"]

ModelVerdict = Literal["", "matched", "differed", "unanswered"]  # empty if it was not asked

_TAKEN_SIDES = {"take-fork": FORK, "take-upstream": UPSTREAM}


class ReplayedConflict(Value, frozen=True):
    """One conflict of a past merge."""

    merge: str
    path: str
    rule: str
    strategy: str
    verdict: Agreement
    matching: tuple[str, ...]  # the strategies whose candidate equals what people committed
    best_matches: bool
    # Only where it differed: the place in the committed file, and the two texts.
    line: int = 0
    applied: str = ""
    committed: str = ""
    model: ModelVerdict = ""


class DraftedMerge(Value, frozen=True):
    """A past merge, after a model has answered what the rules left."""

    tree: str = ""
    asked: frozenset[str] = frozenset()  # paths
    unsettled: frozenset[str] = frozenset()  # the paths of open conflicts that have no markers


COLUMNS = ("matched", "differed", "left", "best_matched")

Table = dict[str, Counter[str]]

_GROUPINGS: dict[str, Callable[[ReplayedConflict], str]] = {
    "merge": lambda outcome: outcome.merge[:9],
    "rule": lambda outcome: outcome.rule,
    "strategy": lambda outcome: outcome.strategy,
    "path": lambda outcome: outcome.path,
}


def _outcome(
    merge: str, path: str, decision: Decision, fits: list[bool], more: list[str]
) -> ReplayedConflict:
    best = any(fits[:1])
    verdict: Agreement = (
        "left" if decision.state != "applied" else "matched" if best else "differed"
    )
    names = [each.strategy for each, fit in zip(decision.candidates, fits, strict=True) if fit]
    matching = tuple(dict.fromkeys(names + more))
    return ReplayedConflict(merge, path, decision.rule, decision.strategy, verdict, matching, best)


def score_path(
    merge: str, whole: PathConflict, decision: Decision, committed: Callable[[str], Entry | None]
) -> ReplayedConflict:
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


def score_file(
    merge: str, path: str, decided: DecidedFile, committed: bytes, drafted: bytes | None = None
) -> Iterator[ReplayedConflict]:
    """`drafted` is the file as a model left it."""
    by_model = {} if drafted is None else dict(_model_verdicts(path, decided, committed, drafted))
    for parts, (wanted,), start in _with_answers(decided, committed):
        if not holds_markers(wanted):
            lead = lead_at(committed, language_of(path), start)
            hunks = (part for part in parts if isinstance(part, DecidedHunk))
            scored = _score_stretch(merge, path, parts, wanted, lead, start + 1)
            for hunk, outcome in zip(hunks, scored, strict=True):
                yield replace(outcome, model=by_model.get(id(hunk), ""))


def _with_answers(
    decided: DecidedFile, *versions: bytes
) -> Iterator[tuple[list[bytes | DecidedHunk], list[bytes], int]]:
    """Hunks, each version's text in their place, and its first line in the first version.

    Hunks with no unique line between them come together.
    """
    hunks = iter(part for part in decided if isinstance(part, DecidedHunk))
    items = items_of(tuple(p if isinstance(p, bytes) else p.sides for p in decided))
    lines = list(map(split_lines, versions))
    bare: list[LineOrHunk] = [_bare(item) if isinstance(item, bytes) else item for item in items]
    for start, end, spans in stretches(bare, [list(map(_bare, each)) for each in lines]):
        if not is_clean(items[start:end]):
            parts = [item if isinstance(item, bytes) else next(hunks) for item in items[start:end]]
            texts = [b"".join(each[span]) for each, span in zip(lines, spans, strict=True)]
            yield parts, texts, spans[0].start


def _model_verdicts(
    path: str, decided: DecidedFile, committed: bytes, drafted: bytes
) -> Iterator[tuple[int, ModelVerdict]]:
    """By the `id` of each hunk that the rules left, since two can be equal."""
    language = language_of(path)
    for parts, texts, start in _with_answers(decided, committed, drafted):
        lead = lead_at(committed, language, start)
        wanted, given = (keys(tokenize(_without_years(text), language, lead)) for text in texts)
        verdict = model_verdict(not holds_markers(texts[1]), given == wanted)
        left = (p for p in parts if isinstance(p, DecidedHunk) and p.decision.state != "applied")
        yield from ((id(hunk), verdict) for hunk in left)


def model_verdict(is_answered: bool, is_same: bool) -> ModelVerdict:
    return "unanswered" if not is_answered else "matched" if is_same else "differed"


def model_counts(outcomes: Sequence[ReplayedConflict]) -> dict[str, int]:
    """Of the conflicts that the model was asked about, with the rules' score on just those."""
    asked = [outcome for outcome in outcomes if outcome.model]
    verdicts = {name: sum(o.model == name for o in asked) for name in get_args(ModelVerdict)[1:]}
    return {"asked": len(asked), **verdicts, "best_matched": sum(o.best_matches for o in asked)}


def _without_years(text: bytes) -> bytes:
    """People bring copyright years up to date while they merge."""
    return b"".join(
        without_years(line).replace(b"-present", b"") if is_notice(line) else line
        for line in split_lines(text)
    )


def _bare(line: bytes) -> bytes:
    return b"".join(_without_years(line).split())


def _score_stretch(
    merge: str, path: str, parts: list[bytes | DecidedHunk], wanted: bytes, lead: bytes, line: int
) -> Iterator[ReplayedConflict]:
    language = language_of(path)
    target = keys(tokenize(_without_years(wanted), language, lead))

    def text_of(choose: Callable[[DecidedHunk], bytes]) -> bytes:
        return b"".join(part if isinstance(part, bytes) else choose(part) for part in parts)

    def fits(choose: Callable[[DecidedHunk], bytes]) -> bool:
        return keys(tokenize(_without_years(text_of(choose)), language, lead)) == target

    def best(hunk: DecidedHunk) -> bytes:
        return next((each.text for each in hunk.decision.candidates), hunk.sides.fork)

    def fits_here(hunk: DecidedHunk, candidate: Candidate) -> bool:
        return fits(lambda each: candidate.text if each is hunk else best(each))

    def fits_side(side: SideName) -> bool:
        return fits(lambda h: best(h) if h.decision.state == "applied" else h.sides[side])

    sides = [name for name, side in _TAKEN_SIDES.items() if fits_side(side)]
    for hunk in (part for part in parts if isinstance(part, DecidedHunk)):
        declined = {each.strategy for each in hunk.decision.declined}
        found = [fits_here(hunk, each) for each in hunk.decision.candidates]
        outcome = _outcome(
            merge, path, hunk.decision, found, [s for s in sides if s not in declined]
        )
        if outcome.verdict == "differed":
            outcome = replace(
                outcome, line=line, applied=decode(text_of(best)), committed=decode(wanted)
            )
        yield outcome


def counted(outcomes: Sequence[ReplayedConflict]) -> Counter[str]:
    counts: Counter[str] = Counter(dict.fromkeys(COLUMNS, 0))
    counts.update(outcome.verdict for outcome in outcomes)
    counts[COLUMNS[-1]] = sum(o.best_matches for o in outcomes if o.verdict == "left")
    return counts


def tables(outcomes: Sequence[ReplayedConflict]) -> dict[str, Table]:
    """Merges stay in order. Other rows come worst first."""
    found = {}
    for title, key in _GROUPINGS.items():
        groups: dict[str, list[ReplayedConflict]] = {}
        for outcome in outcomes:
            groups.setdefault(key(outcome), []).append(outcome)
        rows = [(name, counted(group)) for name, group in groups.items()]
        if title != "merge":
            rows.sort(key=lambda row: (-row[1]["differed"], -row[1]["left"], row[0]))
        found[title] = dict(rows)
    return found
