"""Signs that speak for one kind of answer to a hunk, or against it."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

from ifu.model.caching import cached_on_first
from ifu.model.sides import FORK, SIDE_NAMES, UPSTREAM, SideName, Sides
from ifu.resolve import gates
from ifu.resolve.context import ConflictedFile, HunkSite
from ifu.resolve.history import Habits
from ifu.resolve.order import moved_away
from ifu.text.diff import distance, similarity, squeezed
from ifu.text.moves import telling
from ifu.text.words import names_in, squeezed_lines

# One side's text, the two edits merged, or the two texts one after the other.
Shape = SideName | Literal["merged", "both"]

_MANY_LINES = 20


class _FileFacts(NamedTuple):
    added: dict[SideName, int]
    removed: dict[SideName, float]  # as a share of the base, if that is many lines
    also_in_other: dict[SideName, float]  # the share of its new lines that the other side has too
    lines: Sides[set[bytes]]


@cached_on_first
def _file_facts(file: ConflictedFile) -> _FileFacts:
    lines = file.lines.map(lambda each: set(map(bytes.strip, each)))
    facts = _FileFacts({}, {}, {}, lines)
    for side in SIDE_NAMES:
        added, removed = lines[side] - lines.base, lines.base - lines[side]
        facts.added[side] = len(added)
        facts.removed[side] = len(removed) / len(lines.base) if len(removed) > _MANY_LINES else 0
        facts.also_in_other[side] = len(added & lines[side.other]) / (len(added) or 1)
    return facts


class Facts:
    """Measures of one hunk and its file."""

    def __init__(self, site: HunkSite) -> None:
        self.site, self.file = site, _file_facts(site.file)
        base, fork, upstream = site.keys
        self.size: dict[SideName, int] = {
            FORK: distance(base, fork),
            UPSTREAM: distance(base, upstream),
        }
        self._common = (sum(self.size.values()) - distance(fork, upstream)) / 2
        self.is_insertion = not squeezed(site.lines.base)

    @cached_property
    def _habits(self) -> Habits:
        return self.site.file.context.history.habits(self.site.file.path)

    def habit(self, scope: Literal["last", "around"], outcome: str) -> float:
        counts = getattr(self._habits, scope)
        # Across files, one earlier hunk is not yet a habit.
        return float(counts[outcome] / (counts.total() + (scope == "around") or 1))

    def dwarfs(self, side: SideName) -> bool:
        return self.size[side] > max(30, 9 * self.size[side.other])

    def shared(self, side: SideName) -> float:
        """How much of this side's edit the other side made too."""
        return self._common / (self.size[side] or 1)

    def unchanged(self, side: SideName) -> float:
        return similarity(self.site.keys.base, self.site.keys[side])

    def new_names(self, side: SideName) -> set[bytes]:
        return gates.coined(names_in(self.site.hunk[side]) - self.site.file.names.base)

    def own_names(self, side: SideName) -> set[bytes]:
        """Those that the other side has nowhere in the file."""
        return self.new_names(side).difference(self.site.file.names[side.other])

    def uses_removed(self, side: SideName) -> bool:
        names = self.site.file.names
        used = gates.code_names(self.site, b"".join(self.site.added[side]))
        return bool(used & names.base - names[side.other])

    def moved(self, side: SideName) -> bool:
        base, own = map(squeezed_lines, (self.site.hunk.base, self.site.hunk[side]))
        gone = telling(base).difference(own)
        return 2 * len(gone & moved_away(self.site, side)) > len(gone)


class Sign(NamedTuple):
    shape: Shape
    points: int
    holds: Callable[[Facts], object]
    says: str = ""  # for the person who chooses; only signs in favour are shown
    suffices: bool = False  # it makes a proposal of what would be a guess


SIGNS = (
    Sign(
        FORK,
        7,
        lambda f: f.habit("around", "fork") > 0.74,
        "In earlier merges of these files the fork nearly always kept its own side.",
        suffices=True,
    ),
    Sign(
        FORK,
        5,
        lambda f: f.habit("last", "fork") > 0.74,
        "The fork kept its own side when this file last conflicted.",
        suffices=True,
    ),
    Sign(FORK, 3, lambda f: f.dwarfs(FORK), "Upstream's edit is tiny beside the fork's."),
    Sign(FORK, 5, lambda f: len(f.site.file.sites) > 7, "The fork's file has drifted far."),
    Sign(FORK, 5, lambda f: f.shared(UPSTREAM) > 0.9, "The fork has most of upstream's edit."),
    Sign(
        FORK,
        5,
        lambda f: f.uses_removed(UPSTREAM),
        "Upstream's lines use a name that the fork has removed.",
    ),
    Sign(FORK, 4, lambda f: f.site.file.language is None),
    Sign(FORK, 3, lambda f: f.moved(FORK), "The fork moved these lines."),
    Sign(FORK, 2, lambda f: f.file.removed[UPSTREAM] > 0.3),
    Sign(
        FORK,
        2,
        lambda f: f.own_names(FORK) & f.site.file.clean_names,
        "The rest of the file uses a name from the fork's lines.",
    ),
    Sign(
        UPSTREAM,
        3,
        lambda f: gates.shared_names(f.site.file)[1] > 0.1,
        "Upstream has taken up some of the fork's work on this file.",
    ),
    Sign(UPSTREAM, 2, lambda f: gates.shared_names(f.site.file)[1] > 0.6),
    Sign(UPSTREAM, 3, lambda f: f.dwarfs(UPSTREAM), "The fork's edit is tiny beside upstream's."),
    Sign(UPSTREAM, 3, lambda f: f.file.removed[UPSTREAM] > 0.1, "Upstream reworked this file."),
    Sign(UPSTREAM, 2, lambda f: f.shared(FORK) > 0.9, "Upstream has most of the fork's edit."),
    Sign(UPSTREAM, 2, lambda f: not f.own_names(FORK)),
    Sign(UPSTREAM, 2, lambda f: f.own_names(UPSTREAM)),
    Sign(
        UPSTREAM,
        1,
        lambda f: f.habit("last", "upstream") > 0.74,
        "The fork took upstream's side when this file last conflicted.",
        suffices=True,
    ),
    Sign(UPSTREAM, -3, lambda f: f.habit("last", "fork") > 0.3),
    Sign(UPSTREAM, -3, lambda f: f.unchanged(UPSTREAM) > 0.85),
    Sign(UPSTREAM, -3, lambda f: f.file.added[FORK] > 150),
    Sign("merged", 4, lambda f: f.size[FORK] <= 5),
    Sign(
        "merged",
        3,
        lambda f: f.habit("last", "mix") > 0.5,
        "The fork combined the two sides when this file last conflicted.",
    ),
    Sign("merged", -4, lambda f: gates.colliding_share(f.site.file) > 0.6),
    Sign("merged", -4, lambda f: f.shared(UPSTREAM) > 0.6),
    Sign("merged", -3, lambda f: gates.shared_names(f.site.file)[0]),
    Sign("both", 14, lambda f: f.is_insertion, "Each side only added lines here.", suffices=True),
    Sign("both", -5, lambda f: f.file.also_in_other[FORK] > 0.1),
    Sign("both", -5, lambda f: f.new_names(FORK) - f.own_names(FORK)),
    Sign("both", -4, lambda f: f.new_names(UPSTREAM) - f.own_names(UPSTREAM)),
)
