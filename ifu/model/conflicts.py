"""Conflicts as git leaves them, and what was decided about each."""

from typing import Literal

from msgspec.structs import replace

from ifu.model.objects import Entry
from ifu.model.sides import FORK, SideName, Sides
from ifu.model.value import Value

State = Literal["applied", "proposed", "open"]
ConflictKind = Literal[
    "text",
    "add/add",
    "modify/delete",  # either way round; the entries say which
    "rename/delete",
    "rename/rename",
    "directory-rename",
    "file/folder",
    "type",
    "mode",
    "symlink",
    "binary",
    "submodule",
]

Hunk = Sides[bytes]
# A file in order: text that merged, and hunks that did not.
Segments = tuple[bytes | Hunk, ...]


class TextConflict(Value, frozen=True):
    """A file in which git's merge has hunks."""

    path: str
    kind: ConflictKind
    sides: Sides[bytes]  # the whole file; an add/add has an empty base
    segments: Segments


class PathConflict(Value, frozen=True):
    """A conflict that markers cannot show."""

    path: str
    kind: ConflictKind
    cause: str
    entries: Sides[Entry | None]
    # What taking each side changes in git's merged tree. None removes a path.
    as_fork: dict[str, Entry | None]
    as_upstream: dict[str, Entry | None]

    def taking(self, side: SideName) -> dict[str, Entry | None]:
        return self.as_fork if side == FORK else self.as_upstream


class Patch(Value, frozen=True):
    """An edit away from the hunk. `old` must occur exactly once in the merged file at `path`."""

    path: str
    old: bytes
    new: bytes


class Dropped(Value, frozen=True):
    """One side's work that a candidate discards."""

    side: SideName
    lines: tuple[bytes, ...]


class CandidateFinding(Value, frozen=True):
    """What the audit says of a file with some answers to a hunk, and not with others."""

    check: str
    severity: str
    message: str


class Candidate(Value, frozen=True):
    """One verified way to settle a conflict."""

    strategy: str
    reason: str
    text: bytes = b""  # replaces a hunk
    entries: dict[str, Entry | None] | None = None  # settles a PathConflict
    patches: tuple[Patch, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    must_ask: bool = False  # not even --accept-proposals takes it
    points: int = 0  # what it was ranked by
    # None until it has been audited.
    adds: tuple[CandidateFinding, ...] | None = None
    clears: tuple[CandidateFinding, ...] | None = None


class Declined(Value, frozen=True):
    """Why a strategy has no answer."""

    reason: str
    strategy: str = ""  # the resolver fills it in


class Decision(Value, frozen=True):
    """Candidates keep the order that the merge ranked them in, since people take them by number.

    An applied decision has applied its first.
    """

    state: State
    strategy: str
    reason: str
    rule: str = ""  # where the rule was written
    candidates: tuple[Candidate, ...] = ()
    declined: tuple[Declined, ...] = ()
    accepted: bool = False  # by --accept-proposals
    best: int = 0  # the candidate that ranks first now, after the audit and other answers

    def preferring(self, best: int, why: str) -> "Decision":
        if best == self.best:
            return self
        strategy, reason = self.candidates[best].strategy, f"{why} {self.candidates[best].reason}"
        return replace(self, best=best, strategy=strategy, reason=reason)


class DecidedHunk(Value, frozen=True):
    sides: Hunk
    decision: Decision


# A whole-file strategy may cut the file differently from git.
DecidedFile = tuple[bytes | DecidedHunk, ...]


class Decisions(Value, frozen=True):
    """One answer for each TextConflict and each PathConflict, in their order."""

    files: tuple[DecidedFile, ...]
    paths: tuple[Decision, ...]
    notes: tuple[str, ...] = ()


class Conflict(Value, frozen=True):
    """One hunk, or one path with no markers, as the report shows it."""

    id: str
    path: str
    line: int  # in the tree that the report describes; 0 where there are no markers
    kind: ConflictKind
    decision: Decision
    hunk: Hunk | None = None
    whole: PathConflict | None = None
    # A hunk that joins several of git's also holds, in every arm, the clean edits between them.
    parents: Hunk | None = None

    @property
    def sides(self) -> Hunk | None:
        """The hunk as the three commits have it. Show this; the markers hold `hunk`."""
        return self.parents or self.hunk

    @property
    def needs_person(self) -> bool:
        return self.decision.state != "applied"


class Message(Value, frozen=True):
    kind: str
    paths: tuple[str, ...]
    text: str


class GitMerge(Value, frozen=True):
    tree: str
    stages: dict[str, Sides[Entry | None]]
    messages: tuple[Message, ...]
