"""Fix-ups that port what merged cleanly."""

from ifu.model.value import Value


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

    kind: str
    reason: str
    edits: tuple[LineEdit, ...]
    doubt: str = ""  # why a person must look; with one, it is only ever proposed
