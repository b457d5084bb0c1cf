"""What a strategy is given, and what it gives back."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from ifu.config.rules import Rule
from ifu.config.settings import Config
from ifu.model.conflicts import Hunk, Patch, PathConflict, Segments
from ifu.model.objects import Entry
from ifu.model.sides import SIDE_NAMES, SideName, Sides, side_of
from ifu.model.value import Value
from ifu.profile.profile import Profile
from ifu.resolve.token_merge import Merged, Tiebreak, merge_tokens
from ifu.resolve.twins import Twins
from ifu.syntax.guards import Side, line_sides
from ifu.syntax.languages import language_of
from ifu.syntax.source import lead_at
from ifu.syntax.tokens import Token, keys, tokenize
from ifu.text.align import Item, as_hunk
from ifu.text.diff import Edit, edits, place_in, squeezed
from ifu.text.diff3 import merge3
from ifu.text.lines import split_lines
from ifu.text.markers import line_end
from ifu.text.words import names_in, word_list

OTHER: dict[SideName, SideName] = {"fork": "upstream", "upstream": "fork"}
TITLE: dict[SideName, str] = {"fork": "The fork", "upstream": "Upstream"}

_MOST_TOKENIZED_BYTES = 40_000


class Offer(Value, frozen=True):
    """A strategy's result, not yet verified."""

    text: bytes
    reason: str
    doubt: str = ""  # why a person must see it first
    lossless: bool = False  # every edit is in it, though lines were rewritten to hold them
    patches: tuple[Patch, ...] = ()
    entries: dict[str, Entry | None] | None = None
    points: int = 0  # for evidence that only the strategy has; see `rank`
    must_ask: bool = False  # not even --accept-proposals takes it


# Offers, best first, or the reason for declining.
Answer = Sequence[Offer] | str


class Version(NamedTuple):
    commit: str
    data: bytes


class Step(NamedTuple):
    """A commit that changed what one path holds, or that joined two histories of it."""

    commit: str
    entry: Entry | None
    parents: tuple[str, ...]  # the steps before it, or commits that both sides share


class Resolution(NamedTuple):
    """How people settled a hunk before."""

    commit: str
    hunk: Hunk
    text: bytes
    items: Sequence[Item] = ()  # the file before the answer
    place: int = 0  # of the hunk, among those
    patches: tuple[Patch, ...] = ()  # the answer's edits away from the hunk
    doubt: str = ""
    is_partial: bool = False  # it may need edits that `patches` lacks
    may_be_rejected: bool = False  # only the forge knows whether its pull request was closed

    def in_part(self, commit: str, path: str) -> "Resolution":
        doubt = f"It may need what {commit[:9]} changed in {path}."
        return self._replace(doubt=doubt, is_partial=True)

    @property
    def outcome(self) -> str:
        return side_of(self.hunk, self.text) or "mix"


class Habits(NamedTuple):
    """How many earlier hunks ended as `fork`, as `upstream` or as a `mix`."""

    last: Counter[str]  # when this file last conflicted
    around: Counter[str]  # in all files that now conflict


class Surroundings(Protocol):
    """All that lies outside the file. Each answer is worked out when it is first asked for."""

    def versions(self, path: str, side: SideName) -> list[Version]:
        """The file as that side's own commits left it, newest first."""

    def steps(self, path: str, side: SideName) -> list[Step]:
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

    def reformatted(self, path: str) -> Sides[bytes] | str:
        """The sides, with base and fork formatted, or why that failed."""

    def command_result(self, path: str, strategy: str) -> bytes | str:
        """The file as the rule's command left it, or why that failed."""


class File:
    """A file in the middle of a merge."""

    def __init__(
        self, path: str, sides: Sides[bytes], segments: Segments, setting: "Setting"
    ) -> None:
        self.path, self.sides, self.segments, self.setting = path, sides, segments, setting
        self.language = language_of(path, sides.upstream or sides.fork)

    @cached_property
    def sites(self) -> list["Site"]:
        found, line = [], Sides(0, 0, 0)
        for index, part in enumerate(self.segments):
            if not isinstance(part, bytes):
                found.append(Site(self, index, part, line))
            arms = Sides(part, part, part) if isinstance(part, bytes) else part
            line = Sides(*(at + arm.count(b"\n") for at, arm in zip(line, arms, strict=True)))
        return found

    @cached_property
    def twins(self) -> Twins:
        return Twins(self.segments)

    @cached_property
    def completed(self) -> Sides[bytes]:
        """The merged file, with every hunk taken from one side."""
        return as_hunk(self.segments)

    @cached_property
    def clean(self) -> bytes:
        return b"".join(part for part in self.segments if isinstance(part, bytes))

    @cached_property
    def names(self) -> Sides[set[bytes]]:
        return self.sides.map(names_in)

    @cached_property
    def lines(self) -> Sides[list[bytes]]:
        return self.sides.map(split_lines)

    @cached_property
    def clean_names(self) -> set[bytes]:
        return names_in(self.clean)

    @cached_property
    def new_line_end(self) -> bytes:
        """What one side converted the file's line ends to, if either did."""
        base, *sides = self.sides.map(line_end)
        return next((end for end in sides if end != base and b"\n" in self.sides.base), b"")

    def remerged(self, sides: Sides[bytes]) -> "File":
        """The same file, merged from other versions."""
        return File(self.path, sides, merge3(sides), self.setting)

    @cached_property
    def fork_sides(self) -> list[Side]:
        """Which platforms see each line of `completed.fork`."""
        return line_sides(self.completed.fork, self.language, self.setting.profile.guards)

    @cached_property
    def own_edits(self) -> dict[SideName, list[Edit]]:
        """From `completed` to each side's own file: the other side's clean edits, undone."""
        return {
            side: edits(split_lines(getattr(self.completed, side)), getattr(self.lines, side))
            for side in SIDE_NAMES
        }


class Setting(Value, frozen=True):
    config: Config
    profile: Profile
    rule: Rule
    outside: Surroundings


class Site:
    """One hunk in its file."""

    def __init__(self, file: File, index: int, hunk: Hunk, line: Sides[int]) -> None:
        self.file, self.index, self.hunk = file, index, hunk
        self.line = line  # where it starts in `file.completed`, from 0

    def with_hunk(self, hunk: Hunk) -> "Site":
        """Another hunk at the same place."""
        return Site(self.file, self.index, hunk, self.line)

    def _clean(self, index: int) -> bytes:
        part = self.file.segments[index] if 0 <= index < len(self.file.segments) else b""
        return part if isinstance(part, bytes) else b""

    @property
    def before(self) -> bytes:
        return self._clean(self.index - 1)

    @property
    def after(self) -> bytes:
        return self._clean(self.index + 1)

    @cached_property
    def lines(self) -> Sides[list[bytes]]:
        return self.hunk.map(split_lines)

    @cached_property
    def worded(self) -> Sides[set[tuple[bytes, ...]]]:
        """Each line as its words."""
        return self.lines.map(lambda arm: {tuple(word_list(line)) for line in arm})

    @cached_property
    def lead(self) -> bytes:
        """The start of the statement or comment that the hunk begins inside of."""
        return lead_at(self.file.completed.upstream, self.file.language, self.line.upstream)

    def span(self, side: SideName) -> tuple[int, int]:
        """Its lines in that side's own file."""
        start = getattr(self.line, side)
        return place_in(self.file.own_edits[side], start, start + len(getattr(self.lines, side)))

    def tokenize(self, text: bytes) -> list[Token]:
        return self.tokenize_whole(text, self.lead)

    def tokenize_whole(self, text: bytes, lead: bytes = b"") -> list[Token]:
        """For a text that starts where a statement does, or else after `lead`."""
        if len(text) > _MOST_TOKENIZED_BYTES:
            whole_lines = (Token(line, b"", line) for line in split_lines(text))
            return [*whole_lines, Token(b"", b"", b"")]
        return tokenize(text, self.file.language, lead)

    @cached_property
    def tokens(self) -> Sides[list[Token]]:
        return self.hunk.map(self.tokenize)

    @cached_property
    def keys(self) -> Sides[list[bytes]]:
        return self.tokens.map(keys)

    @cached_property
    def added(self) -> dict[SideName, list[bytes]]:
        """The lines that each side wrote. Lines that it only moved or indented do not count."""
        old = set(squeezed(self.lines.base)) | {b""}
        return {
            side: [line for line in getattr(self.lines, side) if b"".join(line.split()) not in old]
            for side in SIDE_NAMES
        }

    @cached_property
    def by_tokens(self) -> Merged | None:
        return self.merge_tokens()

    def merge_tokens(self, tiebreak: Tiebreak = lambda region: None) -> Merged | None:
        """Reading the result again proves that its layout joins or splits no tokens."""
        merged = merge_tokens(self.tokens, tiebreak)
        return merged if merged and keys(self.tokenize(merged.text)) == merged.keys else None


class Whole(Value, frozen=True):
    """A conflict that has no markers, for the strategies that settle those."""

    conflict: PathConflict
    setting: Setting

    @property
    def contents(self) -> Sides[bytes]:
        return self.conflict.entries.map(self.setting.outside.content)

    @property
    def deleter(self) -> SideName | None:
        """The side that deleted a file which the other changed or renamed."""
        if self.conflict.kind not in ("modify/delete", "rename/delete"):
            return None
        return "upstream" if self.conflict.entries.fork else "fork"

    def take(self, side: SideName, reason: str, doubt: str = "") -> Offer:
        entries = self.conflict.as_fork if side == "fork" else self.conflict.as_upstream
        return Offer(getattr(self.contents, side), reason, doubt, entries=entries)
