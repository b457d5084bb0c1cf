"""Signs for or against one kind of answer to a hunk. Each has a reason that a person can check."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ifu.model.caching import cached_on_first
from ifu.model.sides import FORK, SIDE_NAMES, UPSTREAM, SideName, Sides
from ifu.model.value import decode
from ifu.profile.neutral import is_named_for_rocm
from ifu.resolve.context import ConflictedFile, HunkSite
from ifu.resolve.gates.combining import coined, shared_names
from ifu.resolve.history import HABIT
from ifu.text.diff import distance, similarity, squeezed
from ifu.text.words import names_in

# One side's text, the two edits merged, or the two texts one after the other.
Shape = SideName | Literal["mix", "both"]


class HunkFacts:
    def __init__(self, site: HunkSite) -> None:
        self.site, self.file = site, site.file
        self.habits = self.file.context.history.habits(self.file.path)
        self.size = {side: distance(site.keys.base, site.keys[side]) for side in SIDE_NAMES}
        self._common = (sum(self.size.values()) - distance(site.keys.fork, site.keys.upstream)) / 2

    def dwarfs(self, side: SideName) -> bool:
        return self.size[side] > max(30, 9 * self.size[side.other])

    def is_shared(self, side: SideName) -> bool:
        """The other side made nearly all of this side's edit too."""
        return self._common > 0.9 * self.size[side]

    def is_light(self, side: SideName) -> bool:
        return similarity(self.site.keys.base, self.site.keys[side]) > 0.85

    def new_names(self, side: SideName) -> set[bytes]:
        return coined(names_in(self.site.hunk[side]) - self.file.names.base)

    def own_names(self, side: SideName) -> set[bytes]:
        return self.new_names(side) - self.file.names[side.other]

    def uses_removed(self, side: SideName) -> bool:
        used = self.site.code_names(b"".join(self.site.added[side]))
        return bool(used & self.file.names.base - self.file.names[side.other])

    def wrote_more(self, side: SideName) -> bool:
        new = _new_lines(self.file)
        return new[side] > 2 * new[side.other]

    @property
    def only_fork_names_rocm(self) -> bool:
        own, theirs = b"".join(self.site.added[FORK]), self.site.hunk.upstream
        return is_named_for_rocm(decode(own)) and not is_named_for_rocm(decode(theirs))

    @property
    def add_same_name(self) -> bool:
        base, fork, upstream = map(set, self.site.keys)
        return bool(coined(fork & upstream - base))

    @property
    def are_unrelated_additions(self) -> bool:
        site = self.site
        return (
            not squeezed(site.lines.base)
            and similarity(site.keys.fork[:-1], site.keys.upstream[:-1]) <= 0.6
            and all(self.new_names(side) == self.own_names(side) for side in SIDE_NAMES)
        )


@cached_on_first
def _new_lines(file: ConflictedFile) -> Sides[int]:
    lines = file.lines.map(lambda each: set(map(bytes.strip, each)))
    return lines.map(lambda each: len(each - lines.base))


class Sign(NamedTuple):
    shape: Shape
    points: int
    says: str
    holds: Callable[[HunkFacts], object]
    suffices: bool = False  # it makes a proposal of what would be a guess


SIGNS = (
    Sign(
        FORK,
        8,
        "In earlier merges of these files the fork nearly always kept its own side.",
        lambda f: f.habits.as_a_rule(FORK) >= HABIT,
        suffices=True,
    ),
    Sign(
        FORK,
        11,
        "The fork kept its own side when this file last conflicted.",
        lambda f: f.habits.last_time(FORK) >= HABIT,
        suffices=True,
    ),
    Sign(
        FORK,
        6,
        "Upstream's lines use a name that the fork has removed.",
        lambda f: f.uses_removed(UPSTREAM),
    ),
    Sign(FORK, 5, "The fork has most of upstream's edit.", lambda f: f.is_shared(UPSTREAM)),
    Sign(FORK, 4, "Upstream's edit is tiny beside the fork's.", lambda f: f.dwarfs(FORK)),
    Sign(FORK, 7, "The fork's file has drifted far.", lambda f: len(f.file.sites) > 7),
    Sign(
        FORK,
        6,
        "The fork wrote far more new lines in this file than upstream.",
        lambda f: f.wrote_more(FORK),
    ),
    Sign(
        FORK,
        -4,
        "The fork did not just keep its side when this file last conflicted.",
        lambda f: f.habits.last_time("mix") > 0.5,
    ),
    Sign(
        FORK,
        4,
        "Nothing would catch a bad fit in this kind of file.",
        lambda f: f.file.language is None,
    ),
    Sign(
        UPSTREAM,
        1,
        "The fork took upstream's side when this file last conflicted.",
        lambda f: f.habits.last_time(UPSTREAM) >= HABIT,
        suffices=True,
    ),
    Sign(
        UPSTREAM,
        5,
        "In earlier merges of these files the fork mostly took upstream's side.",
        lambda f: f.habits.as_a_rule(UPSTREAM) > 0.5,
    ),
    Sign(
        UPSTREAM,
        3,
        "Upstream has taken up some of the fork's work on this file.",
        lambda f: shared_names(f.file)[1] > 0.1,
    ),
    Sign(UPSTREAM, 1, "Upstream has most of the fork's edit.", lambda f: f.is_shared(FORK)),
    Sign(UPSTREAM, 5, "The fork's edit is tiny beside upstream's.", lambda f: f.dwarfs(UPSTREAM)),
    Sign(
        UPSTREAM,
        4,
        "Upstream wrote far more new lines in this file than the fork.",
        lambda f: f.wrote_more(UPSTREAM),
    ),
    Sign(
        UPSTREAM,
        4,
        "The fork's lines name nothing that upstream lacks.",
        lambda f: not f.own_names(FORK),
    ),
    Sign(
        UPSTREAM,
        -2,
        "The fork's lines are about ROCm, and upstream's are not.",
        lambda f: f.only_fork_names_rocm,
    ),
    Sign(
        "mix",
        2,
        "The fork combined the two sides when this file last conflicted.",
        lambda f: f.habits.last_time("mix") > 0.5,
    ),
    Sign(
        "mix",
        5,
        "In earlier merges of these files the fork mostly combined the sides.",
        lambda f: f.habits.as_a_rule("mix") > 0.6,
    ),
    Sign("mix", 4, "The fork left most of these lines alone.", lambda f: f.is_light(FORK)),
    Sign("mix", 4, "Upstream left most of these lines alone.", lambda f: f.is_light(UPSTREAM)),
    Sign(
        "mix",
        -8,
        "Both sides bring in the same name, so these are two versions of one change.",
        lambda f: f.add_same_name,
    ),
    Sign(
        "both",
        18,
        "Each side only added lines here, and they share no new name.",
        lambda f: f.are_unrelated_additions,
        suffices=True,
    ),
)
