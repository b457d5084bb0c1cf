"""Decide the hunks of one file, so that the answers pass verification together."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ifu.model.conflicts import DecidedFile, DecidedHunk, Decision, Declined
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.resolve.context import Answer, ConflictedFile, HunkSite, RuleContext
from ifu.resolve.drafts import Claim, claims, recut
from ifu.resolve.gates import OTHERS_COLLIDE
from ifu.resolve.inquiry import Inquiry, Option, ask_about_hunk, candidate
from ifu.resolve.rank import Ranked, rank
from ifu.resolve.trial import Trial
from ifu.text.align import items_of


def settle_file(file: ConflictedFile) -> DecidedFile:
    """The best candidates of all its hunks, taken together, pass verification."""
    file, answers = _with_drafts(file)
    inquiries = list(map(_inquiry, file.sites, answers))
    decisions = iter(_not_alone(_Search(file, inquiries).decisions(), file.context))
    return tuple(
        p if isinstance(p, bytes) else DecidedHunk(p, next(decisions)) for p in file.segments
    )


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


def _with_drafts(file: ConflictedFile) -> tuple[ConflictedFile, list[dict[str, Answer]]]:
    """Run the strategies that work on whole files. They may join hunks."""
    made: dict[str, list[Claim]] = {}
    for strategy in file.context.named:
        if not (strategy.on_file and (drafts := strategy.on_file(file))):
            continue
        items = items_of(file.segments)
        found = (
            [Claim(0, len(items), drafts)]
            if isinstance(drafts, Declined)
            else claims(items, drafts)
        )
        # A clone that lacks the formatter must find the same hunks among those left for people.
        made[strategy.name] = [
            claim
            for claim in found
            if strategy.runs != "formatter"
            or claim.end - claim.start == 1
            or _needs_nobody(claim, strategy in file.context.used)
        ]
    return recut(file, made) if made else (file, [{} for _ in file.sites])


def _needs_nobody(claim: Claim, is_applied: bool) -> bool:
    return isinstance(claim.answer, Declined) or (is_applied and not claim.answer[0].doubt)


class _Search:
    def __init__(self, file: ConflictedFile, inquiries: list[Inquiry]) -> None:
        self.sites, self.inquiries, self.trial = file.sites, inquiries, Trial(file)
        self._sides_passing: dict[SideName, bool] = {}
        self._ranked: dict[int, list[Ranked]] = {}

    def ranked(self, number: int) -> list[Ranked]:
        if number not in self._ranked:
            self._ranked[number] = rank(self.sites[number], self.inquiries[number].everything())
        return self._ranked[number]

    def preferred(self, number: int) -> Iterator[Option]:
        yield from self.inquiries[number].sure()
        yield from (each.option for each in self.ranked(number) if not each.option.is_sure)

    def decisions(self) -> list[Decision]:
        answers = self._answers()
        return [self._decision(number, answers) for number in range(len(self.sites))]

    def _answers(self) -> list[bytes] | None:
        """The most preferred answers that pass together, as far as a greedy search finds them."""
        best = [next(self.preferred(number)) for number in range(len(self.sites))]
        wanted = [option.offer.text for option in best]
        if not self.trial.fault(wanted):
            return wanted
        for start in self._fallbacks(best):
            if not self.trial.fault(start):
                quick = self._improved(start, wanted, quickly=True)
                return (
                    self._improved(start, wanted, quickly=False)
                    if self.trial.fault(quick)
                    else quick
                )
        for inquiry, option in zip(self.inquiries, best, strict=True):
            inquiry.failed(option, self.trial.fault(wanted) or "")
        return None

    def _fallbacks(self, best: Sequence[Option]) -> Iterator[list[bytes]]:
        for keep_sure in (True, False):
            for side in SIDE_NAMES:
                yield [
                    option.offer.text if keep_sure and option.is_sure else site.hunk[side]
                    for site, option in zip(self.sites, best, strict=True)
                ]

    def _improved(self, start: list[bytes], wanted: list[bytes], quickly: bool) -> list[bytes]:
        answers = list(start)
        for number in range(len(answers)):
            for option in self.preferred(number):
                if self.trial.is_spent:
                    return answers
                changed = [*answers[:number], option.offer.text, *answers[number + 1 :]]
                if quickly:
                    problem = self.trial.fault_of_one(answers, number, option.offer.text)
                else:
                    problem = self.trial.fault(changed)
                # One hunk may open what the next one closes.
                if problem and option.offer.text == wanted[number] and number + 1 < len(answers):
                    changed[number + 1] = wanted[number + 1]
                    if wanted[number + 1] != answers[number + 1] and not self.trial.fault(changed):
                        problem = None
                if not problem:
                    answers = changed
                    break
                self.inquiries[number].failed(option, problem)
        return answers

    def _decision(self, number: int, answers: list[bytes] | None) -> Decision:
        inquiry, hunk = self.inquiries[number], self.sites[number].hunk
        if answers is None:
            return inquiry.decision([], "open", is_usable=False)
        if sure := next((o for o in inquiry.sure() if o.offer.text == answers[number]), None):
            return inquiry.decision([candidate(sure, hunk)], "applied", is_usable=True)
        ranked = sorted(self.ranked(number), key=lambda r: r.option.offer.text != answers[number])
        verified = [each for each in ranked if self._passes(each.option, number, answers)]
        candidates = [candidate(each.option, hunk, each.evidence) for each in verified]
        fits = bool(verified) and verified[0].option.offer.text == answers[number]
        is_backed = fits and verified[0].is_backed
        return inquiry.decision(candidates, "proposed" if is_backed else "open", is_usable=fits)

    def _side_passes(self, side: SideName) -> bool:
        if side not in self._sides_passing:
            answers = [site.hunk[side] for site in self.sites]
            self._sides_passing[side] = not self.trial.fault(answers)
        return self._sides_passing[side]

    def _passes(self, option: Option, number: int, answers: list[bytes]) -> bool:
        text = option.offer.text
        problem = self.trial.fault_of_one(answers, number, text)
        for side in SIDE_NAMES if problem else ():
            # Where git paired unrelated code, a side may fit only with that side of other hunks.
            if text == self.sites[number].hunk[side] and self._side_passes(side):
                return True
        if problem:
            self.inquiries[number].failed(option, problem)
        return not problem
