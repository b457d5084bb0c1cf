"""Random merges of a program. A result is right if it does not matter which side went first."""

from contextlib import suppress
from itertools import pairwise, product

from ifu.model.sides import Sides
from ifu.syntax.meaning import real_tokens
from ifu.syntax.source import Source
from ifu.text.diff3 import clean_text, merge3
from tests.support.model import edits
from tests.support.model.edits import ClashError
from tests.support.model.program import PATHS, Maker, render
from tests.support.properties import Case, check_against_model


def check(strategy, language, least_share, *, guarded=False, shared=False):
    """With `guarded` the fork adds a guard. With `shared` both sides first make one same edit."""

    def generate(rng):
        while True:
            with suppress(ClashError):
                if case := _case(Maker(rng, language), guarded, shared):
                    return case

    def meaning(text):
        return real_tokens(Source.in_language(language, text.encode()))

    check_against_model(strategy, generate, least_share=least_share, quick=200, meaning=meaning)


def _case(maker, guarded, shared):
    """None unless git finds a conflict."""
    rng, language = maker.rng, maker.language
    base = maker.node("file", "", maker.function())
    both = rng.choices(edits.ANY, k=shared)
    start = _made(base, _edits(maker, base, both))
    fork, upstream = (rng.choices(edits.ANY, k=rng.randint(1 - shared, 2 - shared)) for _ in "12")
    if guarded:
        fork[-1:] = [edits.guard]
    # One move could undo another, and leave no trace in the text.
    if any(sum(kind in edits.MOVES for kind in both + own) > 1 for own in (fork, upstream)):
        return None
    fork, upstream = _edits(maker, start, fork), _edits(maker, start, upstream)
    programs = base, _made(start, fork), _made(start, upstream)
    if _merged_by_git(programs, language) is not None:
        return None
    if _is_unreadable(programs, start, fork, upstream):
        return None
    if any(_git_errs(base, [one], [other], language) for one, other in product(fork, upstream)):
        return None
    texts = (render(program, language) for program in programs)
    return Case(PATHS[language], *texts, _right(start, fork, upstream, language))


def _is_unreadable(programs, start, fork, upstream):
    """The texts do not show an edit of a node that then went, a move past one, nor why both
    sides lack a node."""
    shared = edits.ids_in(start) - edits.ids_in(programs[0])
    for program, made in zip(programs[1:], (fork, upstream), strict=True):
        edited = {edit.touches for edit in made[:-1]} - {None}
        if not edited | shared <= edits.ids_in(program):
            return True
        with suppress(ClashError):
            if len(made) > 1 and _made(start, made[1:]) == program:
                return True
    pairs = product(fork, upstream)
    return any(one.claim == other.claim and edits.GONE in one.claim for one, other in pairs)


def _edits(maker, program, kinds):
    made = []
    for kind in kinds:
        made.append(kind(maker, _made(program, made)))
    return made


def _made(program, made, choices=None):
    program = program.copy()
    for edit, follows in zip(made, choices or [True] * len(made), strict=True):
        edit.make(program, follows)
    return program


def _merged_by_git(programs, language):
    text = clean_text(merge3(Sides(*(render(each, language).encode() for each in programs))))
    return text and text.decode()


def _git_errs(base, fork, upstream, language):
    """What git merges cleanly and wrongly reaches no strategy. It is the audit's to find."""
    with suppress(ClashError):
        text = _merged_by_git((base, _made(base, fork), _made(base, upstream)), language)
        return text is not None and text not in _right(base, fork, upstream, language)
    return False


def _right(base, fork, upstream, language):
    for one, other in product(fork, upstream):
        is_frozen = one.touches in other.freezes or other.touches in one.freezes
        if is_frozen or one.claim == other.claim:
            return set()
    orders = ((fork, upstream), (upstream, fork))
    return set.intersection(*(set(_replayed(base, *order, language)) for order in orders))


def _replayed(base, first, second, language):
    start = _made(base, first)
    dead = _dead_code(start) | _dead_code(_made(base, second))
    for choices in product((True, False), repeat=len(second)):
        with suppress(ClashError):
            merged = _made(start, second, choices)
            if dead or not _dead_code(merged):
                yield render(merged, language)


def _dead_code(program):
    pairs = (pair for node in program.walk() for pair in pairwise(node.kids))
    return {after.id for before, after in pairs if before.kind == "return"}
