"""Fix-ups that port what merged cleanly."""

from typing import Literal

from ifu.model.conflicts import State
from ifu.model.value import Value

FixKind = Literal[
    "twin",
    "translation",
    "rename",
    "signature",
    "import",
    "widening",
    "alias",
    "wrapper",
    "list",
    "substitution",
    "follow-move",
    "restore",
    "duplicate",
    "guard",
]


class LineEdit(Value, frozen=True):
    """Replaces lines `start` to `end` of a file in the audited tree, counted as in a slice.

    `text` has plain line feeds; the file's own line ends are put back when it is applied. An edit
    of a path that does not exist creates it, and a `text` of None deletes the file.
    """

    path: str
    start: int
    end: int
    text: bytes | None


class Remedy(Value, frozen=True):
    """What a check would write to clear its hit. It becomes a Fix once it is verified."""

    kind: FixKind
    reason: str
    edits: tuple[LineEdit, ...]
    doubt: str = ""  # why a person must look; with one, it is only ever proposed
    original: str = ""  # the file that it copies from. What no grammar reads there is no fault
    is_optional: bool = False  # more likely unwanted than not, so a person must name it


class Fix(Value, frozen=True):
    """A remedy, and what became of it. An open one failed verification, or was told to stay out."""

    id: str
    path: str  # its patch may reach further files
    kind: FixKind
    state: State
    reason: str
    patch: bytes = b""
    commit: str = ""  # the upstream commit behind it
    rule: str = ""  # where the rule was written
    findings: tuple[str, ...] = ()  # the ids of those that it clears
    marks: tuple[str, ...] = ()  # by which its lines are known again; see `port.fingerprints`
    declined: bool = False  # or reverted
    optional: bool = False  # `--all` leaves it out
