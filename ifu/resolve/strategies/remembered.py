"""Settle a hunk the way people settled it before."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

from ifu.model.caching import cached_on_first
from ifu.model.conflicts import Declined
from ifu.model.sides import Sides
from ifu.resolve.context import Answer, ConflictedFile, HunkSite, Offer, Strategy
from ifu.resolve.history import Resolution
from ifu.text.align import LineOrHunk, anchors, items_of
from ifu.text.diff3 import clean_text, merge3
from ifu.text.phrases import short

_PEOPLES_OWN = 20  # points: an answer that people gave outranks any guess
# Last, so that the other candidates have the same numbers in every clone.
_PERHAPS_REJECTED = -1000


def on_hunk(site: HunkSite) -> Answer:
    history, path = site.file.context.history, site.file.path
    # The newest answer decides: a doubt about it is not lifted by an older one.
    for offer_from in (_repeated, _brought_up_to_date):
        merges = (
            each.commit for each in history.resolutions(path) if each.hunk.fork == site.hunk.fork
        )
        landed = (
            each for merge in dict.fromkeys(merges) for each in history.confirmed(path, merge)
        )
        for earlier in chain(history.attempted(path), landed):
            if offer := offer_from(site, earlier):
                return [offer]
    return Declined("No earlier merge had this conflict.")


def _repeated(site: HunkSite, earlier: Resolution) -> Offer | None:
    if earlier.hunk != site.hunk:
        return None
    is_same = _lookalikes(site.file).is_same(site.index, earlier.items, earlier.place)
    if is_same == "no":
        return None
    doubt = "" if is_same == "yes" else "It may have been at another place in the file."
    reason = f"The same conflict was settled this way in {short(earlier.commit)}."
    return _offer(earlier, earlier.text, reason, doubt)


def _brought_up_to_date(site: HunkSite, earlier: Resolution) -> Offer | None:
    old, now, commit = earlier.hunk, site.hunk, short(earlier.commit)
    if old == now or old.fork != now.fork or len(now.fork.split()) + len(now.base.split()) < 4:
        return None
    if old.base == now.base and old.base.strip():
        text = clean_text(merge3(Sides(old.upstream, earlier.text, now.upstream)))
        reason = f"As settled in {commit}, plus what upstream has changed since."
        doubt = "Upstream has changed it since."
        return None if text is None else _offer(earlier, text, reason, doubt)
    if earlier.text == now.fork and old.upstream == now.base:
        reason = f"The fork kept these lines against upstream's change in {commit}."
        # These lines stay as they are, so they lack no edit that came with that answer.
        kept = earlier._replace(doubt="", is_partial=False) if earlier.is_partial else earlier
        return _offer(kept, now.fork, reason, "Upstream has changed them again.", points=0)
    return None


def _offer(
    earlier: Resolution, text: bytes, reason: str, doubt: str, points: int = _PEOPLES_OWN
) -> Offer:
    doubts = [doubt, earlier.doubt]
    if earlier.may_be_rejected:
        doubts.append("That branch was pushed, and its pull request may have been closed.")
        points = _PERHAPS_REJECTED
    must_ask = earlier.is_partial or earlier.may_be_rejected
    doubt = " ".join(filter(None, doubts))
    return Offer(text, reason, doubt, patches=earlier.patches, points=points, must_ask=must_ask)


class _Lookalikes:
    """Tells a hunk from those with the same three texts elsewhere in the file."""

    def __init__(self, file: ConflictedFile) -> None:
        segments = file.segments
        self._items = items_of(segments)
        hunks = (at for at, part in enumerate(segments) if not isinstance(part, bytes))
        places = (at for at, item in enumerate(self._items) if not isinstance(item, bytes))
        self._places = dict(zip(hunks, places, strict=True))
        # By the identity of an earlier version, which the entry keeps alive.
        self._anchors: dict[int, tuple[Sequence[LineOrHunk], list[tuple[int, ...]]]] = {}

    def is_same(
        self, index: int, then: Sequence[LineOrHunk], place: int
    ) -> Literal["yes", "no", "maybe"]:
        """Whether the hunk `segments[index]` is the one at `place` of an earlier version.

        It must stand between the same unique lines, alone of its kind, with the same neighbours.
        """
        now, at = self._items, self._places[index]
        rows = self._anchors_in(then)
        past = bisect(rows, (at,))
        (start, then_start), (end, then_end) = rows[past - 1 : past + 1]
        if not then_start < place < then_end:
            return "no"
        gaps = (now[start + 1 : end], then[then_start + 1 : then_end])
        has_same_neighbours = all(
            0 <= place + step < len(then) and then[place + step] == now[at + step]
            for way in (-1, 1)
            for step in self._steps_to_neighbour(at, way)
        )
        is_alone = all(gap.count(now[at]) == 1 for gap in gaps)
        return "yes" if has_same_neighbours and is_alone else "maybe"

    def _anchors_in(self, then: Sequence[LineOrHunk]) -> list[tuple[int, ...]]:
        if id(then) not in self._anchors:
            ends = (len(self._items), len(then))
            self._anchors[id(then)] = then, [(-1, -1), *anchors(self._items, [then]), ends]
        return self._anchors[id(then)][1]

    def _steps_to_neighbour(self, at: int, way: int) -> Iterator[int]:
        """Up to the nearest line that is not blank."""
        for place in range(at + way, len(self._items) if way > 0 else -1, way):
            line = self._items[place]
            if not isinstance(line, bytes):
                return
            yield place - at
            if line.strip():
                return


_lookalikes = cached_on_first(_Lookalikes)


STRATEGY = Strategy("remembered", on_hunk)
