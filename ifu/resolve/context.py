"""A strategy: what it is given, what it gives back, and the record that holds its traits."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from ifu.config.guards import GuardSettings
from ifu.config.rules import Rule, StrategyName
from ifu.model.conflicts import Declined, Hunk, Patch, PathConflict, Segments
from ifu.model.objects import Entry
from ifu.model.sides import FORK, SIDE_NAMES, UPSTREAM, SideName, Sides
from ifu.model.value import Value
from ifu.profile.profile import Profile
from ifu.resolve.history import Commands, History
from ifu.resolve.methods.token_merge import MergedTokens, merge_tokens
from ifu.syntax.guards import Side, line_sides
from ifu.syntax.languages import language_of
from ifu.syntax.source import code_only, lead_at
from ifu.syntax.tokens import Token, keys, tokenize
from ifu.text.align import arms_of, as_hunk
from ifu.text.diff import Edit, edits, place_in, squeezed
from ifu.text.diff3 import merge3
from ifu.text.lines import line_end, split_lines
from ifu.text.words import names_in, word_list

MOST_TOKENIZED_BYTES = 40_000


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
    merged_from: Hunk | None = None  # the sides that it must do justice to, if not the hunk's own

    @property
    def written(self) -> bytes:
        """All that it writes: in the hunk's place, and away from it."""
        return b"\n".join([self.text, *(patch.new for patch in self.patches), b""])


class DraftDoubt(NamedTuple):
    """A doubt about some lines of a draft. UNSETTLED means that they are no result at all."""

    start: int
    end: int
    doubt: str


class Draft(Value, frozen=True):
    lines: list[bytes]
    reason: str
    notes: Sequence[DraftDoubt] = ()
    # The stretches of lines that it speaks for, each as a whole. Default: each hunk by itself.
    units: Sequence[tuple[int, int]] | None = None
    lossless: bool = False


Offers = Sequence[Offer]  # best first; none where the strategy is not for such a conflict
Answer = Offers | Declined
Drafts = Sequence[Draft] | Declined
# Says why a person must see this text for the hunk first, or nothing.
Gate = Callable[["HunkSite", bytes], str]


class Strategy(Value, frozen=True):
    name: StrategyName
    on_hunk: Callable[["HunkSite"], Answer] | None = None
    on_file: Callable[["ConflictedFile"], Drafts] | None = None
    on_path: Callable[["PathSite"], Answer] | None = None
    gates: tuple[Gate, ...] = ()  # every offer for a hunk goes through them
    points: int = 0  # towards the rank of its offers
    is_local: bool = False  # it needs no history, so it also settles other strategies' leftovers
    rewrites: bool = False  # it writes lines, so it follows a side's change of line ends
    combines: bool = False  # it is not applied in a file that a person must rework anyway
    knows_code: bool = False  # its doubt also holds back the strategies that only fit text
    only_fits_text: bool = False
    is_blunt: bool = False  # its offer is a guess, unless the rule or evidence backs it
    takes: SideName | None = None  # such a strategy is asked whatever the rule says
    runs: Literal["formatter", "generator", "resolver"] | None = None


class RuleContext(Value, frozen=True):
    """The rule for one path, and all that its strategies may consult."""

    rule: Rule
    strategies: Mapping[str, Strategy]
    profile: Profile
    history: History
    commands: Commands

    @property
    def used(self) -> list[Strategy]:
        """The strategies that the rule applies."""
        return self._before_manual(self.rule.use)

    @property
    def named(self) -> list[Strategy]:
        """The strategies that the rule applies or proposes, in order."""
        return list(dict.fromkeys((*self.used, *self._before_manual(self.rule.propose))))

    def _before_manual(self, names: Sequence[str]) -> list[Strategy]:
        return [self.strategies[name] for name in takewhile(lambda n: n != "manual", names)]


class ConflictedFile:
    """A file in the middle of a merge."""

    def __init__(
        self, path: str, sides: Sides[bytes], segments: Segments, context: RuleContext
    ) -> None:
        self.path, self.sides, self.segments, self.context = path, sides, segments, context
        self.language = language_of(path, sides.upstream or sides.fork)

    @property
    def guards(self) -> GuardSettings:
        return self.context.profile.guards

    @cached_property
    def sites(self) -> list["HunkSite"]:
        found, line = [], Sides(0, 0, 0)
        for index, part in enumerate(self.segments):
            if not isinstance(part, bytes):
                found.append(HunkSite(self, index, part, line))
            line = Sides(
                *(n + arm.count(b"\n") for n, arm in zip(line, arms_of(part), strict=True))
            )
        return found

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

    def remerged(self, sides: Sides[bytes]) -> "ConflictedFile":
        """The same file, merged from other versions."""
        return ConflictedFile(self.path, sides, merge3(sides), self.context)

    @cached_property
    def fork_sides(self) -> list[Side]:
        """Which platforms see each line of `completed.fork`."""
        return line_sides(self.completed.fork, self.language, self.guards)

    @cached_property
    def own_edits(self) -> dict[SideName, list[Edit]]:
        """From `completed` to each side's own file: the other side's clean edits, undone."""
        return {
            side: edits(split_lines(self.completed[side]), self.lines[side]) for side in SIDE_NAMES
        }


class HunkSite:
    """One hunk in its file."""

    def __init__(self, file: ConflictedFile, index: int, hunk: Hunk, line: Sides[int]) -> None:
        self.file, self.index, self.hunk = file, index, hunk
        self.line = line  # where it starts in `file.completed`, from 0

    def with_hunk(self, hunk: Hunk) -> "HunkSite":
        """Another hunk at the same place."""
        return HunkSite(self.file, self.index, hunk, self.line)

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
        """The hunk's lines in that side's own file."""
        start = self.line[side]
        return place_in(self.file.own_edits[side], start, start + len(self.lines[side]))

    def code(self, text: bytes) -> bytes:
        """A text in the hunk's place, with its comments and strings masked."""
        return code_only(self.lead + text, self.file.language)[len(self.lead) :]

    def code_names(self, text: bytes) -> set[bytes]:
        return names_in(self.code(text))

    def tokenize(self, text: bytes) -> list[Token]:
        return self.tokenize_whole(text, self.lead)

    def tokenize_whole(self, text: bytes, lead: bytes = b"") -> list[Token]:
        """For a text that starts where a statement does, or else after `lead`."""
        if len(text) > MOST_TOKENIZED_BYTES:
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
            side: [line for line in self.lines[side] if b"".join(line.split()) not in old]
            for side in SIDE_NAMES
        }

    @cached_property
    def by_tokens(self) -> MergedTokens | None:
        return merge_tokens(self.tokens, self.tokenize)


class PathSite(Value, frozen=True):
    """A conflict that has no markers, for the strategies that settle those."""

    conflict: PathConflict
    context: RuleContext

    @property
    def contents(self) -> Sides[bytes]:
        return self.conflict.entries.map(self.context.history.content)

    @property
    def deleter(self) -> SideName | None:
        """The side that deleted a file which the other changed or renamed."""
        if self.conflict.kind not in ("modify/delete", "rename/delete"):
            return None
        return UPSTREAM if self.conflict.entries.fork else FORK

    def take(self, side: SideName, reason: str, doubt: str = "") -> Offer:
        return Offer(self.contents[side], reason, doubt, entries=self.conflict.taking(side))
