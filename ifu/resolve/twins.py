"""Tell a hunk from its twins: those with the same three texts elsewhere in the file."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import Literal

from ifu.model.conflicts import Segments
from ifu.text.align import Item, anchors, items_of


class Twins:
    def __init__(self, segments: Segments) -> None:
        self._items = items_of(segments)
        hunks = (at for at, part in enumerate(segments) if not isinstance(part, bytes))
        places = (at for at, item in enumerate(self._items) if not isinstance(item, bytes))
        self._places = dict(zip(hunks, places, strict=True))
        # By the identity of an earlier version, which the entry keeps alive.
        self._anchors: dict[int, tuple[Sequence[Item], list[tuple[int, ...]]]] = {}

    def is_same(
        self, index: int, then: Sequence[Item], place: int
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

    def _anchors_in(self, then: Sequence[Item]) -> list[tuple[int, ...]]:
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
