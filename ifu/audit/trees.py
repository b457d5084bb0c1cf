"""What the audit needs from git."""

from collections.abc import Collection, Iterable
from typing import Literal, Protocol

from ifu.headers.plan import MissingHeaders
from ifu.model.objects import Change, Entry

ParentName = Literal["fork", "upstream"]
TreeName = Literal["base", ParentName, "result"]


class TreeReader(Protocol):
    """Read-only access to the two parents, their base and the result.

    It notes each read of the result, and each answer that depends on the rules.
    """

    def changes(self, old: TreeName, new: TreeName, renames: bool = False) -> list[Change]: ...

    def base_entry(self, path: str) -> Entry | None:
        """None for a folder, as in a `Change`: a change inside one is no change of its path."""

    def folder(self, version: TreeName, path: str) -> Collection[str]:
        """The names in it. Empty if it is no folder."""

    def paths(self, version: TreeName) -> Collection[str]:
        """Every file. The cost follows the repository's size, so this is for confirming a hit."""

    def files(self, parent: ParentName) -> dict[str, Entry]: ...

    def prefetch(self, entries: Iterable[Entry | None]) -> None: ...

    def read(self, oid: str) -> bytes | None: ...

    def earlier_pins(self, version: ParentName, path: str) -> list[str]:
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
