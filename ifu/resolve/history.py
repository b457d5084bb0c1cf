"""What a strategy may ask of the two sides' history, and of the rule's commands."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ifu.model.conflicts import Declined, Hunk, Patch
from ifu.model.objects import Entry
from ifu.model.sides import SideName, Sides, side_of
from ifu.text.align import LineOrHunk
from ifu.text.phrases import short

# An outcome stands for the fork's will once it outnumbers all the others three to one.
HABIT = 3 / 4


class FileVersion(NamedTuple):
    commit: str
    data: bytes


class PathStep(NamedTuple):
    """A commit that changed what one path holds, or that joined two histories of it."""

    commit: str
    entry: Entry | None
    parents: tuple[str, ...]  # the steps before it, or commits that both sides share
    time: int = 0  # when it was committed


class Resolution(NamedTuple):
    """How people settled a hunk before."""

    commit: str
    hunk: Hunk
    text: bytes
    items: Sequence[LineOrHunk] = ()  # the file before the answer
    place: int = 0  # of the hunk, among those
    patches: tuple[Patch, ...] = ()  # the answer's edits away from the hunk
    doubt: str = ""
    is_partial: bool = False  # it may need edits that `patches` lacks
    may_be_rejected: bool = False  # only the forge knows whether its pull request was closed

    def in_part(self, commit: str, path: str) -> "Resolution":
        doubt = f"It may need what {short(commit)} changed in {path}."
        return self._replace(doubt=doubt, is_partial=True)

    @property
    def outcome(self) -> str:
        return side_of(self.hunk, self.text) or "mix"


class Habits(NamedTuple):
    """How many earlier hunks ended as `fork`, as `upstream` or as a `mix`."""

    last: Counter[str]  # when this file last conflicted
    around: Counter[str]  # in all files that now conflict

    def last_time(self, outcome: str) -> float:
        return self.last[outcome] / (self.last.total() or 1)

    def as_a_rule(self, outcome: str) -> float:
        """Across files, one earlier hunk is not yet a habit."""
        return self.around[outcome] / (self.around.total() + 1)


class History(Protocol):
    """What git knows beyond the file. Each answer is worked out when it is first asked for."""

    def versions(self, path: str, side: SideName) -> list[FileVersion]:
        """The file as that side's own commits left it, newest first."""

    def steps(self, path: str, side: SideName) -> list[PathStep]:
        """How that side's own commits brought the path to what it is. Parents come first."""

    def older_pins(self, path: str) -> dict[Entry, str]:
        """A submodule's pins up to the base, newest first, and the commits that made them."""

    def pin_contains(self, path: str, newer: str, older: str) -> bool | None:
        """By the submodule's own history; None if this clone lacks it."""

    def resolutions(self, path: str) -> list[Resolution]:
        """From the fork's earlier merges, newest first. A quick estimate: see `confirmed`."""

    def confirmed(self, path: str, merge: str) -> list[Resolution]:
        """The answers that a person certainly gave in that merge, and has not taken back."""

    def habits(self, path: str) -> Habits: ...

    def attempted(self, path: str) -> list[Resolution]:
        """From IFU branches that have not landed."""

    def destinations(self, path: str, probes: Sequence[bytes]) -> dict[str, bytes]:
        """The merged files to which upstream added some of these lines."""

    def content(self, entry: Entry | None) -> bytes: ...


class Commands(Protocol):
    def reformatted(self, path: str) -> Sides[bytes] | Declined | None:
        """The sides, with base and fork formatted. None if no formatter is for this file."""

    def generated(self, path: str) -> bytes | Declined:
        """The file as the rule's command rebuilt it in the merged tree."""

    def resolved(self, path: str) -> bytes | Declined:
        """The file as the rule's command merged it from its three sides."""
