"""One side's change reached the other as a patch, and that side has moved on since."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ifu.merge import gates
from ifu.merge.context import OTHER, Answer, File, Offer, Site, Whole
from ifu.merge.diff import Edit, distance, edits, place_in, squeezed
from ifu.merge.sides import SideName, Sides
from ifu.merge.strategies.leftovers import settle_leftover
from ifu.syntax.search import holds
from ifu.syntax.source import split_lines
from ifu.syntax.tokens import keys
from ifu.syntax.words import names_in, word_list

_PROVEN_BASE = 10
_NEARLY, _FEW_WORDS = 0.75, 4


class _Earlier(NamedTuple):
    """What one side had at the hunk's place in one of its commits."""

    commit: str
    text: bytes
    keys: list[bytes]


def on_hunk(site: Site) -> Answer:
    offers = [*_from_history(site, "upstream"), *_from_history(site, "fork")]
    if not offers and (offer := _same_work(site)):
        offers = [offer]
    return offers or "Neither side's history holds the other's change."


def on_path(whole: Whole) -> Answer:
    conflict = whole.conflict
    if conflict.kind not in ("binary", "symlink", "modify/delete") or not conflict.entries.fork:
        return ()
    if commit := whole.setting.outside.entries(conflict.path, "upstream").get(
        conflict.entries.fork
    ):
        reason = f"Upstream had the fork's version in {commit[:9]}, and has moved on since."
        return [whole.take("upstream", reason)]
    return "Upstream never had the fork's version."


def _from_history(site: Site, side: SideName) -> Iterator[Offer]:
    """`side` is the one whose history may hold the other's change."""
    theirs = getattr(site.keys, OTHER[side])
    closest = min(_earlier(site, side), key=lambda e: distance(e.keys, theirs), default=None)
    if closest is None:
        return
    commit, left = closest.commit[:9], distance(closest.keys, theirs)
    if left == 0 and side == "upstream":
        reason = f"Upstream had the fork's text in {commit}, and has moved on since."
        base, fork, upstream = site.keys
        undone = distance(base, fork) > 2 * distance(base, upstream)
        yield Offer(site.hunk.upstream, reason, "Upstream has undone most of it." * undone)
    elif left == 0:
        reason = f"The fork had upstream's text in {commit}, and has moved on since."
        doubt = "Upstream may have turned the later change down."
        yield Offer(site.hunk.fork, reason, doubt, points=_PROVEN_BASE)
    elif 2 * left < distance(site.keys.base, theirs):
        closer = site.with_hunk(Sides(closest.text, site.hunk.fork, site.hunk.upstream))
        if offer := settle_leftover(closer):
            reason = f"Merged against the text of {commit}, which is closer to both sides."
            # A cherry-pick holds all of the commit's edit, so the commit lies on the way to it.
            detour = (
                distance(site.keys.base, closest.keys) + left - distance(site.keys.base, theirs)
            )
            doubt = "The closer base was found by its text."
            yield Offer(offer.text, reason, doubt, points=_PROVEN_BASE * (detour == 0))


def _earlier(site: Site, side: SideName) -> Iterator[_Earlier]:
    seen = {site.hunk.base, getattr(site.hunk, side)}
    theirs = word_list(getattr(site.hunk, OTHER[side]))
    # Words are far cheaper than tokens, and rule out a text that is no closer than the base.
    furthest = _NEARLY * distance(word_list(site.hunk.base), theirs) + _FEW_WORDS
    for commit, lines, changes in _versions(site.file, side):
        start, end = place_in(changes, *site.span(side))
        if (text := b"".join(lines[start:end])) in seen:
            continue
        seen.add(text)
        if distance(word_list(text), theirs) > furthest:
            continue
        if (found := keys(site.tokenize(text))) != getattr(site.keys, side):
            yield _Earlier(commit, text, found)


@lru_cache(maxsize=4)
def _versions(file: File, side: SideName) -> list[tuple[str, list[bytes], list[Edit]]]:
    """Only those with a line or a name that the other side wrote in some hunk."""
    wanted = {line.strip() for site in file.sites for line in site.added[OTHER[side]]}
    if side == "upstream":
        wanted |= {name for name in names_in(b" ".join(wanted)) - file.names.base if len(name) > 5}
    found = []
    for commit, data in reversed(file.setting.outside.versions(file.path, side)):
        if data != getattr(file.sides, side) and any(holds(data, line) for line in wanted):
            lines = split_lines(data)
            found.append((commit, lines, edits(getattr(file.lines, side), lines)))
    return found


def _same_work(site: Site) -> Offer | None:
    """Upstream took the fork's work in another form: it has the names that the fork brought in."""
    shared, share = gates.shared_names(site.file)
    if share < 0.5 or not squeezed(site.lines.fork + site.lines.base):
        return None
    reason = f"Upstream now has most of what the fork added, such as `{shared[0].decode()}`."
    return Offer(site.hunk.upstream, reason, "Upstream's form differs from the fork's.")
