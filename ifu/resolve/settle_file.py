"""Decide the hunks of one file, so that the answers pass verification together."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from ifu.model.conflicts import DecidedFile, DecidedHunk, Decision
from ifu.resolve.context import Answer, File, Site
from ifu.resolve.drafts import Claim, claims, recut
from ifu.resolve.gates import OTHERS_COLLIDE
from ifu.resolve.loss import checked_for_loss
from ifu.resolve.options import Inquiry, Option, candidate, strategies_of
from ifu.resolve.rank import Ranked, rank
from ifu.resolve.strategies.keep_guards import doubt_about
from ifu.resolve.strategies.registry import ON_FILE, ON_HUNK
from ifu.resolve.trial import Trial
from ifu.text.align import items_of

_COMBINING = ("keep-guards", "union", "adjacent", "tokens")
_REWRITING = (*_COMBINING, "header", "same-change", "layout", "adopt-upstream")


def settle_file(file: File) -> DecidedFile:
    """The best candidates of all its hunks, taken together, pass verification."""
    file, answers = _with_drafts(file)
    rule = file.setting.rule
    inquiries = [
        Inquiry(rule, partial(_ask, *pair)) for pair in zip(file.sites, answers, strict=True)
    ]
    decisions = iter(_not_alone(_Search(file, inquiries).decisions()))
    return tuple(
        p if isinstance(p, bytes) else DecidedHunk(p, next(decisions)) for p in file.segments
    )


def _not_alone(decisions: list[Decision]) -> list[Decision]:
    """Whoever must rework nearly all of a file should also see the few hunks that would combine."""
    left = sum(decision.state != "applied" for decision in decisions)
    if left < max(3, 0.7 * len(decisions)):
        return decisions
    return [
        replace(each, state="proposed", reason=f"{each.reason} {OTHERS_COLLIDE}")
        if each.state == "applied" and each.strategy in _COMBINING
        else each
        for each in decisions
    ]


def _ask(site: Site, answers: dict[str, Answer], name: str) -> Answer:
    answer = ON_HUNK[name](site) if name in ON_HUNK else answers.get(name, ())
    if isinstance(answer, str):
        return answer
    if name == "keep-guards":
        answer = [replace(o, doubt=o.doubt or doubt_about(site, o.text)) for o in answer]
    if name in _REWRITING and (end := site.file.new_line_end):
        answer = [replace(o, text=re.sub(rb"\r?\n", end, o.text)) for o in answer]
    return [checked_for_loss(site.hunk, offer) for offer in answer]


def _with_drafts(file: File) -> tuple[File, list[dict[str, Answer]]]:
    """Run the strategies that work on whole files. They may join hunks."""
    made: dict[str, list[Claim]] = {}
    rule = file.setting.rule
    for name in (name for name in strategies_of(rule) if name in ON_FILE):
        if not (drafts := ON_FILE[name](file)):
            continue
        items = items_of(file.segments)
        found = [Claim(0, len(items), drafts)] if isinstance(drafts, str) else claims(items, drafts)
        # A clone that lacks the formatter must find the same hunks among those left for people.
        made[name] = [
            claim
            for claim in found
            if name != "reformat"
            or claim.end - claim.start == 1
            or _needs_nobody(claim, name in rule.use)
        ]
    return recut(file, made) if made else (file, [{} for _ in file.sites])


def _needs_nobody(claim: Claim, is_applied: bool) -> bool:
    return isinstance(claim.answer, str) or (is_applied and not claim.answer[0].doubt)


class _Search:
    def __init__(self, file: File, inquiries: list[Inquiry]) -> None:
        self.sites, self.inquiries, self.trial = file.sites, inquiries, Trial(file)
        self._sides_passing: dict[str, bool] = {}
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
            for side in ("fork", "upstream"):
                yield [
                    option.offer.text if keep_sure and option.is_sure else getattr(site.hunk, side)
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

    def _side_passes(self, side: str) -> bool:
        if side not in self._sides_passing:
            answers = [getattr(site.hunk, side) for site in self.sites]
            self._sides_passing[side] = not self.trial.fault(answers)
        return self._sides_passing[side]

    def _passes(self, option: Option, number: int, answers: list[bytes]) -> bool:
        text = option.offer.text
        problem = self.trial.fault_of_one(answers, number, text)
        for side in ("fork", "upstream") if problem else ():
            # Where git paired unrelated code, a side may fit only with that side of other hunks.
            if text == getattr(self.sites[number].hunk, side) and self._side_passes(side):
                return True
        if problem:
            self.inquiries[number].failed(option, problem)
        return not problem
