"""What the audit needs from git."""

from collections.abc import Iterable
from typing import Literal, Protocol

from ifu.headers.plan import MissingHeaders
from ifu.model.objects import Change, Entry

ParentName = Literal["fork", "upstream"]
TreeName = Literal["base", ParentName, "result"]


class TreeReader(Protocol):
    """Read-only access to the two parents, their base and the result."""

    def changes(self, old: TreeName, new: TreeName, renames: bool = False) -> list[Change]: ...

    def entry(self, version: TreeName, path: str) -> Entry | None: ...

    def folder(self, version: TreeName, path: str) -> dict[str, Entry]:
        """What it holds, by name. Empty if it is no folder."""

    def files(self, version: TreeName) -> dict[str, Entry]:
        """Every file. The cost follows the repository's size, so this is for confirming a hit."""

    def prefetch(self, entries: Iterable[Entry | None]) -> None: ...

    def read(self, oid: str) -> bytes | None: ...

    def earlier_pins(self, version: TreeName, path: str) -> list[str]:
        """Each commit that a submodule was pinned to in that side's history, newest first."""

    def upstreams_versions(self, path: str) -> list[Entry]:
        """Each that upstream's commits since the base gave the file."""

    def entry_when_added(self, path: str, added: str) -> Entry | None:
        """What `path` was in the commit in which the fork added its own file `added`."""

    def pin_contains(self, path: str, newer: str, older: str) -> bool | None:
        """By the submodule's own history. None if the clone lacks it."""

    def is_withheld(self, path: str) -> bool: ...

    def is_discarded(self, path: str) -> bool:
        """Whether its rule may throw a side's edits away. The audit's config holds no rules."""

    def missing_headers(self, touched: set[str], extend_years: bool) -> MissingHeaders:
        """What `ifu headers` would make of these paths."""
