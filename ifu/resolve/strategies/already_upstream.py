"""One side's change reached the other as a patch, and that side has moved on since."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ifu.model.caching import cached_on_first
from ifu.model.conflicts import Declined
from ifu.model.objects import Entry
from ifu.model.sides import FORK, UPSTREAM, SideName, Sides
from ifu.resolve.context import Answer, ConflictedFile, HunkSite, Offer, PathSite, Strategy
from ifu.resolve.gates import combining
from ifu.resolve.inquiry import settle_leftover
from ifu.resolve.methods.reverts import goes_towards, mostly_undoes, undoes, upstream_reverted
from ifu.syntax.guards import guard_names_in
from ifu.syntax.tokens import keys
from ifu.text.diff import Edit, distance, edits, place_in, squeezed
from ifu.text.lines import indent_of, split_lines
from ifu.text.phrases import short
from ifu.text.search import holds
from ifu.text.words import names_in, word_list

_PROVEN_BASE = 4  # points
_NEARLY, _FEW_WORDS = 0.75, 4
_TAKEN_BACK = "The fork had some of upstream's later change in {}, and took it back."


class _EarlierText(NamedTuple):
    """What one side had at the hunk's place in one of its commits."""

    commit: str
    text: bytes
    keys: list[bytes]


def on_hunk(site: HunkSite) -> Answer:
    offers = [*_from_history(site, UPSTREAM), *_from_history(site, FORK)]
    if not offers and (offer := _same_work(site)):
        offers = [offer]
    return offers or Declined("Neither side's history holds the other's change.")


def on_path(whole: PathSite) -> Answer:
    conflict, history = whole.conflict, whole.context.history
    base, fork, _ = conflict.entries
    if conflict.kind not in ("binary", "symlink", "modify/delete") or not fork:
        return ()
    steps = history.steps(conflict.path, UPSTREAM)
    if (first := next((n for n, step in enumerate(steps) if step.entry == fork), None)) is None:
        return Declined("Upstream never had the fork's version.")
    earlier, later = ({step.entry for step in part} for part in (steps[:first], steps[first:]))
    old, own, _ = whole.contents.map(split_lines)

    def is_revert(before: Entry | None, after: Entry | None) -> bool:
        if after == base or after in earlier:
            return True
        # Deleting a file that was there before the fork's change undoes nothing in particular.
        lines = (split_lines(history.content(entry)) for entry in (before, after))
        return bool(after) and conflict.kind == "modify/delete" and undoes(old, own, *lines)

    doubt = upstream_reverted(steps, lambda entry: entry == fork, is_revert)
    for step in history.steps(conflict.path, FORK):
        if step.entry in later - {base, fork}:
            doubt = doubt or _TAKEN_BACK.format(short(step.commit))
    reason = (
        f"Upstream had the fork's version in {short(steps[first].commit)}, and has moved on since."
    )
    return [whole.take(UPSTREAM, reason, doubt)]


def _from_history(site: HunkSite, side: SideName) -> Iterator[Offer]:
    """`side` is the one whose history may hold the other's change."""
    theirs = site.keys[side.other]
    closest = min(_earlier(site, side), key=lambda e: distance(e.keys, theirs), default=None)
    if closest is None:
        return
    commit, left = short(closest.commit), distance(closest.keys, theirs)
    if left == 0 and side == UPSTREAM:
        reason = f"Upstream had the fork's text in {commit}, and has moved on since."
        doubt = _reindented(site, closest.text) or _reverted(site) or _taken_back(site)
        yield Offer(site.hunk.upstream, reason, doubt or _loses_guard(site), points=_PROVEN_BASE)
    elif left == 0:
        reason = f"The fork had upstream's text in {commit}, and has moved on since."
        doubt = "Upstream may have turned the later change down."
        yield Offer(site.hunk.fork, reason, doubt)
    elif 2 * left < distance(site.keys.base, theirs):
        closer = site.with_hunk(Sides(closest.text, site.hunk.fork, site.hunk.upstream))
        if offer := settle_leftover(closer):
            reason = f"Merged against the text of {commit}, which is closer to both sides."
            # A cherry-pick holds all of the commit's edit, so the commit lies on the way to it.
            detour = (
                distance(site.keys.base, closest.keys) + left - distance(site.keys.base, theirs)
            )
            doubt = "The closer base was found by its text."
            yield Offer(offer.text, reason, doubt, points=_PROVEN_BASE if detour == 0 else 0)


def _reindented(site: HunkSite, picked: bytes) -> str:
    """Indentation is no token in C or CMake, but the fork may have a block around these lines."""
    own, theirs = (
        min((indent_of(line) for line in split_lines(text) if line.strip()), default=b"")
        for text in (site.hunk.fork, picked)
    )
    return "The fork indents these lines in its own way." if own != theirs else ""


def _reverted(site: HunkSite) -> str:
    """What the fork wrote, it needs in every part. What it only copied is upstream's to rework."""
    base, fork, _ = site.keys
    is_copy = _first_had(site, UPSTREAM) < _first_had(site, FORK) < inf

    def is_revert(before: Entry | None, after: Entry | None) -> bool:
        old, new = (_keys_in(site, UPSTREAM, entry) for entry in (before, after))
        return undoes(base, fork, old, new) and (not is_copy or mostly_undoes(base, fork, old, new))

    steps = site.file.context.history.steps(site.file.path, UPSTREAM)
    return upstream_reverted(steps, lambda e: _keys_in(site, UPSTREAM, e) == fork, is_revert)


def _first_had(site: HunkSite, side: SideName) -> float:
    """When that side first committed the fork's text."""
    steps = site.file.context.history.steps(site.file.path, side)
    times = (s.time for s in steps if _keys_in(site, side, s.entry) == site.keys.fork)
    return min(times, default=inf)


def _taken_back(site: HunkSite) -> str:
    """The fork had some of what upstream did next, and went back."""
    base, fork, upstream = site.keys
    for step in site.file.context.history.steps(site.file.path, FORK):
        had = _keys_in(site, FORK, step.entry)
        # A draft lies on the way from the base, and may lack what upstream replaced later.
        if step.entry and goes_towards(fork, had, upstream, but_not=base):
            return _TAKEN_BACK.format(short(step.commit))
    return ""


def _loses_guard(site: HunkSite) -> str:
    """One commit can both revert a check for ROCm and put something else in its place."""
    file, guards = site.file, site.file.guards
    base, fork, upstream = (len(guard_names_in(arm, file.language, guards)) for arm in site.hunk)
    if fork > max(base, upstream):
        return "Upstream no longer has the fork's check for ROCm here."
    return ""


@cached_on_first
def _keys_in(site: HunkSite, side: SideName, entry: Entry | None) -> list[bytes]:
    """What another version of that side's file has at the hunk's place."""
    lines, changes = _compared(site.file, side, entry)
    start, end = place_in(changes, *site.span(side))
    return keys(site.tokenize(b"".join(lines[start:end])))


@cached_on_first
def _compared(
    file: ConflictedFile, side: SideName, entry: Entry | None
) -> tuple[list[bytes], list[Edit]]:
    lines = split_lines(file.context.history.content(entry))
    return lines, edits(file.lines[side], lines)


def _earlier(site: HunkSite, side: SideName) -> Iterator[_EarlierText]:
    seen = {site.hunk.base, site.hunk[side]}
    theirs = word_list(site.hunk[side.other])
    # Words are far cheaper than tokens, and rule out a text that is no closer than the base.
    furthest = _NEARLY * distance(word_list(site.hunk.base), theirs) + _FEW_WORDS
    for commit, lines, changes in _versions(site.file, side):
        start, end = place_in(changes, *site.span(side))
        if (text := b"".join(lines[start:end])) in seen:
            continue
        seen.add(text)
        if distance(word_list(text), theirs) > furthest:
            continue
        if (found := keys(site.tokenize(text))) != site.keys[side]:
            yield _EarlierText(commit, text, found)


@cached_on_first
def _versions(file: ConflictedFile, side: SideName) -> list[tuple[str, list[bytes], list[Edit]]]:
    """Only those with a line or a name that the other side wrote in some hunk."""
    wanted = {line.strip() for site in file.sites for line in site.added[side.other]}
    if side == UPSTREAM:
        wanted |= {name for name in names_in(b" ".join(wanted)) - file.names.base if len(name) > 5}
    found = []
    for commit, data in reversed(file.context.history.versions(file.path, side)):
        if data != file.sides[side] and any(holds(data, line) for line in wanted):
            lines = split_lines(data)
            found.append((commit, lines, edits(file.lines[side], lines)))
    return found


def _same_work(site: HunkSite) -> Offer | None:
    """Upstream took the fork's work in another form: it has the names that the fork brought in."""
    shared, share = combining.shared_names(site.file)
    if share < 0.5 or not squeezed(site.lines.fork + site.lines.base):
        return None
    reason = f"Upstream now has most of what the fork added, such as `{shared[0].decode()}`."
    return Offer(site.hunk.upstream, reason, "Upstream's form differs from the fork's.")


STRATEGY = Strategy("already-upstream", on_hunk, on_path=on_path, points=4)
