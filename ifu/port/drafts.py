"""Draft a fix from each remedy, and decide what may become of it. Nothing is verified yet."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ifu.config.rules import fix_rule_for
from ifu.config.settings import Config
from ifu.model.conflicts import State
from ifu.model.findings import Finding
from ifu.model.fixes import Fix, LineEdit, Remedy
from ifu.model.value import Value
from ifu.port.edits import edited, line_edits, overlap, plain_lines
from ifu.port.fingerprints import ChangedLines, changed_lines
from ifu.resolve.assemble import Ids
from ifu.text.markers import find_blocks, holds_markers
from ifu.text.words import squeeze

# Each line of these stands alone, so those outside a file's open conflicts need not wait.
_LINE_BY_LINE = ("rename", "translation", "widening", "substitution")
_MOST_CAUTIOUS_FIRST: tuple[State, ...] = ("open", "proposed", "applied")


class FixDraft(Value, frozen=True):
    """`fix.state` is what the rules would make of it."""

    fix: Fix
    findings: tuple[Finding, ...]
    changes: tuple[ChangedLines, ...] = ()
    is_blocked: bool = False  # not even a person can have it applied
    ends_in_conflict: bool = False  # a person finishes the job, so its finding may stand till then

    @property
    def edits(self) -> list[LineEdit]:
        return [change.edit for change in self.changes]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(edit.path for edit in self.edits))

    def blocked(self, why: str) -> "FixDraft":
        fix = replace(self.fix, state="open", reason=f"{self.fix.reason} {why}")
        return replace(self, fix=fix, is_blocked=True)


class Drafter(NamedTuple):
    config: Config
    read: Callable[[str], bytes | None]  # a file of the audited tree; None if it has none
    why_closed: Callable[[str], str]  # why no fix may touch a path; empty if one may
    refused_marks: Collection[str]  # of the changes that people declined or took back

    def drafts(self, findings: Iterable[Finding], ids: Ids) -> list[FixDraft]:
        """Findings whose remedies make the same edits share one."""
        shared: dict[tuple[LineEdit, ...], list[Finding]] = {}
        for finding in findings:
            if finding.remedy:
                shared.setdefault(finding.remedy.edits, []).append(finding)
        # In the order of their lines, which insertions at one place then keep.
        groups = sorted(shared.values(), key=lambda group: (group[0].path, group[0].line))
        return [draft for group in groups if (draft := self._draft(tuple(group), ids))]

    def _draft(self, findings: tuple[Finding, ...], ids: Ids) -> FixDraft | None:
        remedy = findings[0].remedy
        assert remedy is not None
        closed = next(filter(None, (self.why_closed(edit.path) for edit in remedy.edits)), "")
        whole = list(self._changes(remedy.edits))
        free = [change for change in whole if not self._is_in_conflict(change.edit)]
        if not whole:
            return None
        changes = free if free and remedy.kind in _LINE_BY_LINE else whole
        paths = sorted({change.edit.path for change in changes})
        fix = Fix(
            ids.new(remedy.kind, *map(self._identity, changes)),
            findings[0].path if findings[0].path in paths else paths[0],
            remedy.kind,
            "applied",
            remedy.reason,
            commit=next(filter(None, (finding.commit for finding in findings)), ""),
            findings=tuple(finding.id for finding in findings),
            marks=tuple(sorted({mark for change in changes for mark in change.marks})),
            optional=remedy.is_optional,
        )
        clashes = any(holds_markers(change.edit.text or b"") for change in changes)
        draft = FixDraft(
            fix, findings, tuple(changes), ends_in_conflict=clashes or changes != whole
        )
        if closed:
            return draft.blocked(closed)
        if changes != free:
            return draft.blocked("It waits until the conflict on its lines is settled.")
        return replace(draft, fix=self._governed(draft, remedy))

    def _changes(self, edits: Sequence[LineEdit]) -> Iterator[ChangedLines]:
        """Cut as small as a diff cuts them, however the check did."""
        for path in dict.fromkeys(edit.path for edit in edits):
            old = self.read(path)
            new = edited(old or b"", (edit for edit in edits if edit.path == path))
            yield from changed_lines(path, old, new) if new != old else ()

    def _is_in_conflict(self, edit: LineEdit) -> bool:
        data = self.read(edit.path) or b""
        for block in find_blocks(data) if holds_markers(data) else ():
            first = block.line - 1
            length = len(plain_lines(data[block.start : block.end]))
            if overlap(edit, LineEdit(edit.path, first, first + length, b"")):
                return True
        return False

    def _identity(self, change: ChangedLines) -> bytes:
        """A change's marks and its next line, which tells equal edits in one file apart."""
        following = plain_lines(self.read(change.edit.path) or b"")[change.edit.end :]
        after = next(filter(None, map(squeeze, following)), b"")
        return b" ".join([*(mark.encode() for mark in sorted(change.all_marks)), after])

    def _governed(self, draft: FixDraft, remedy: Remedy) -> Fix:
        fix = replace(draft.fix, reason=f"{remedy.reason} {remedy.doubt}".strip())
        if any(mark in self.refused_marks for change in draft.changes for mark in change.effect):
            reason = f"{fix.reason} Someone declined or reverted it, so it stays out."
            return replace(fix, state="open", reason=reason, declined=True)
        config = self.config
        ruled = (fix_rule_for(config.fixes, config.rules, p, remedy.kind) for p in draft.paths)
        state, rule = min(ruled, key=lambda each: _MOST_CAUTIOUS_FIRST.index(each[0]))
        if state == "applied" and remedy.doubt:
            state = "proposed"
        left = " A rule leaves it to people." if state == "open" else ""
        if fix.optional and not left:
            left = " It is optional, so `--all` leaves it out."
        return replace(fix, state=state, rule=rule, reason=fix.reason + left)


def without_overlaps(drafts: Iterable[FixDraft]) -> list[FixDraft]:
    """The drafts that can be applied together. The first to claim a line has it."""
    kept: list[FixDraft] = []
    claimed: dict[str, list[LineEdit]] = {}
    for draft in drafts:
        if not any(overlap(e, other) for e in draft.edits for other in claimed.get(e.path, ())):
            kept.append(draft)
            for edit in draft.edits:
                claimed.setdefault(edit.path, []).append(edit)
    return kept


def fixed_file(
    path: str, data: bytes, drafts: Iterable[FixDraft], unstamped: bytes | None = None
) -> bytes | None:
    """With `unstamped`, the header that `data` has beyond that text comes off as well."""
    edits = [edit for draft in drafts for edit in draft.edits if edit.path == path]
    undoing = line_edits(path, data, unstamped) if unstamped is not None else ()
    return edited(data, [*edits, *(u for u in undoing if not any(overlap(u, e) for e in edits))])
