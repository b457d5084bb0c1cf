"""Decide the hunks of one file, so that the answers pass verification together."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import product

from msgspec.structs import replace

from ifu.model.caching import cached_on_first
from ifu.model.conflicts import DecidedFile, DecidedHunk, Decision, State, TextConflict
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.resolve.context import Answer, ConflictedFile, HunkSite, Offer, RuleContext
from ifu.resolve.gates.combining import OTHERS_COLLIDE
from ifu.resolve.inquiry import Inquiry, Option, ask_about_hunk, candidate, told_apart
from ifu.resolve.methods.drafts import with_drafts
from ifu.resolve.rank import Ranked, in_step, rank
from ifu.resolve.signs import Shape
from ifu.resolve.verify import fault, verify
from ifu.text.lines import BOM, line_end
from ifu.text.markers import format_hunk, marker_size

_Answers = tuple[bytes, ...]  # one text for each hunk

# Trying each candidate of each hunk costs hunks times size. Past this, only whole files are tried.
_MOST_BYTES_TRIED = 5_000_000


def settle_file(conflict: TextConflict, context: RuleContext) -> DecidedFile:
    """The best candidates of all its hunks, taken together, pass verification.

    A BOM or a missing final newline that all sides of a hunk share is hidden from the strategies.
    """
    first, last = conflict.segments[0], conflict.segments[-1]
    if not isinstance(first, bytes) and all(arm.startswith(BOM) for arm in first):
        decided = settle_file(_edited(conflict, 0, lambda text: text.removeprefix(BOM)), context)
        return _restored(decided, 0, lambda text: BOM + text)
    if not isinstance(last, bytes) and all(arm and not arm.endswith(b"\n") for arm in last):
        end = line_end(conflict.sides.upstream)
        decided = settle_file(_edited(conflict, -1, lambda text: text + end), context)
        return _restored(decided, -1, lambda text: text.removesuffix(end))
    file, answers = with_drafts(
        ConflictedFile(conflict.path, conflict.sides, conflict.segments, context)
    )
    inquiries = list(map(_inquiry, file.sites, answers))
    decisions = iter(_Search(file, inquiries).decisions())
    return tuple(
        p if isinstance(p, bytes) else DecidedHunk(p, next(decisions)) for p in file.segments
    )


def _edited(file: TextConflict, at: int, edit: Callable[[bytes], bytes]) -> TextConflict:
    segments = list(file.segments)
    hunk = segments[at]
    assert not isinstance(hunk, bytes)
    segments[at] = hunk.map(edit)
    return replace(file, sides=file.sides.map(edit), segments=tuple(segments))


def _restored(decided: DecidedFile, at: int, edit: Callable[[bytes], bytes]) -> DecidedFile:
    parts = list(decided)
    if isinstance(part := parts[at], bytes):
        parts[at] = edit(part)
    else:
        candidates = tuple(replace(each, text=edit(each.text)) for each in part.decision.candidates)
        parts[at] = DecidedHunk(part.sides.map(edit), replace(part.decision, candidates=candidates))
    return tuple(parts)


def _inquiry(site: HunkSite, drafted: dict[str, Answer]) -> Inquiry:
    return Inquiry(site.file.context, lambda s: ask_about_hunk(site, s, drafted.get(s.name, ())))


def _not_alone(decisions: list[Decision], context: RuleContext) -> list[Decision]:
    """Whoever must rework nearly all of a file should also see the few hunks that would combine."""
    left = sum(decision.state != "applied" for decision in decisions)
    if left < max(3, 0.7 * len(decisions)):
        return decisions
    return [
        replace(each, state="proposed", reason=f"{each.reason} {OTHERS_COLLIDE}")
        if each.state == "applied" and context.strategies[each.strategy].combines
        else each
        for each in decisions
    ]


class _Search:
    """Finds answers to a file's hunks that pass verification together."""

    def __init__(self, file: ConflictedFile, inquiries: list[Inquiry]) -> None:
        self._file, self._inquiries = file, inquiries
        self._numbers = range(len(inquiries))
        self._tried = 0

    def decisions(self) -> list[Decision]:
        """The most preferred answers that pass, as far as a greedy search finds them."""
        best = [next(self._preferred(number)) for number in self._numbers]
        wanted = tuple(option.offer.text for option in best)
        start = next((each for each in self._starts(best, wanted) if not self._fault(each)), None)
        if start is None:
            for inquiry, option in zip(self._inquiries, best, strict=True):
                inquiry.failed(option, self._fault(wanted) or "")
            found = [each.decision([], "open", is_usable=False) for each in self._inquiries]
        else:
            answers = self._improved(start, wanted)
            found = [self._decision(number, answers) for number in self._numbers]
        found = _not_alone(found, self._file.context)
        return [self._with_both_sides(number, found) for number in self._numbers]

    @cached_on_first
    def _ranked_alone(self, number: int) -> list[Ranked]:
        return rank(self._file.sites[number], self._inquiries[number].everything())

    @cached_property
    def _firsts(self) -> Counter[Shape]:
        unsure = (n for n in self._numbers if not next(self._inquiries[n].sure(), None))
        return Counter(each.shape for n in unsure for each in self._ranked_alone(n)[:1])

    def _ranked(self, number: int) -> list[Ranked]:
        return in_step(self._ranked_alone(number), self._firsts)

    def _preferred(self, number: int) -> Iterator[Option]:
        yield from self._inquiries[number].sure()
        yield from (each.option for each in self._ranked(number) if not each.option.is_sure)

    @property
    def _is_spent(self) -> bool:
        return self._tried > _MOST_BYTES_TRIED and self._file.language is not None

    def _filled(self, answers: Iterable[bytes]) -> bytes:
        remaining = iter(answers)
        text = b"".join(p if isinstance(p, bytes) else next(remaining) for p in self._file.segments)
        self._tried += len(text)
        return text

    @cached_on_first
    def _fault(self, answers: _Answers) -> str | None:
        return fault(self._file.path, self._file.sides, self._filled(answers), self._file.guards)

    def _all_of(self, side: SideName) -> _Answers:
        return tuple(site.hunk[side] for site in self._file.sites)

    def _starts(self, best: list[Option], wanted: _Answers) -> Iterator[_Answers]:
        yield wanted
        for side in SIDE_NAMES:
            pairs = zip(best, self._all_of(side), strict=True)
            yield tuple(option.offer.text if option.is_sure else own for option, own in pairs)
        yield from map(self._all_of, SIDE_NAMES)
        # What merged cleanly may need one side here and the other there.
        for start in (wanted, *map(self._all_of, SIDE_NAMES)):
            for number, side in product(self._numbers, SIDE_NAMES):
                if not self._is_spent:
                    yield _with(start, number, self._file.sites[number].hunk[side])

    def _improved(self, answers: _Answers, wanted: _Answers) -> _Answers:
        for number in self._numbers:
            for option in self._preferred(number):
                if self._is_spent:
                    return answers
                changed = _with(answers, number, option.offer.text)
                problem = self._fault(changed)
                # One hunk may open what the next one closes.
                if problem and option.offer.text == wanted[number] and number + 1 < len(wanted):
                    changed = _with(changed, number + 1, wanted[number + 1])
                if not self._fault(changed):
                    answers = changed
                    break
                self._inquiries[number].failed(option, problem or "")
        return answers

    def _decision(self, number: int, answers: _Answers) -> Decision:
        inquiry, hunk = self._inquiries[number], self._file.sites[number].hunk
        if sure := next((o for o in inquiry.sure() if o.offer.text == answers[number]), None):
            return inquiry.decision([candidate(sure, hunk)], "applied", is_usable=True)
        ranked = sorted(self._ranked(number), key=lambda r: r.option.offer.text != answers[number])
        verified = [each for each in ranked if self._passes(each.option, number, answers)]
        candidates = [
            replace(candidate(each.option, hunk, each.evidence), points=each.points)
            for each in verified
        ]
        fits = bool(verified) and verified[0].option.offer.text == answers[number]
        state: State = "proposed" if fits and verified[0].is_backed else "open"
        return inquiry.decision(told_apart(candidates), state, is_usable=fits)

    def _passes(self, option: Option, number: int, answers: _Answers) -> bool:
        text, hunk = option.offer.text, self._file.sites[number].hunk
        if text == answers[number]:
            return True
        if len(answers) > 1 and self._is_spent:
            problem: str | None = "The file has too many hunks to try every candidate."
        elif not (problem := self._fault(_with(answers, number, text))):
            return True
        # Where git paired unrelated code, a side may fit only with that side of other hunks.
        if any(text == hunk[side] and not self._fault(self._all_of(side)) for side in SIDE_NAMES):
            return True
        self._inquiries[number].failed(option, problem or "")
        return False

    def _with_both_sides(self, number: int, decisions: list[Decision]) -> Decision:
        """A person may take any side that the answers to other hunks can make fit."""
        decision, hunk = decisions[number], self._file.sites[number].hunk
        for side in SIDE_NAMES if decision.state != "applied" else ():
            is_listed = any(each.text.split() == hunk[side].split() for each in decision.candidates)
            if not is_listed and self._may_fit(number, side, decisions):
                last = self._inquiries[number].left_out(side, Offer(hunk[side], ""), hunk)
                decision = replace(decision, candidates=(*decision.candidates, last))
        return decision

    def _may_fit(self, number: int, side: SideName, decisions: list[Decision]) -> bool:
        file = self._file
        if not self._fault(self._all_of(side)):
            return True
        if self._is_spent:
            return False
        size = marker_size(file.sides)
        texts = tuple(
            each.candidates[0].text if each.state == "applied" else format_hunk(site.hunk, size)
            for site, each in zip(file.sites, decisions, strict=True)
        )
        marked = self._filled(_with(texts, number, file.sites[number].hunk[side]))
        return not verify(file.path, file.sides, marked, file.guards)


def _with(answers: _Answers, number: int, text: bytes) -> _Answers:
    return (*answers[:number], text, *answers[number + 1 :])
