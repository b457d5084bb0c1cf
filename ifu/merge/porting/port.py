"""The port: audit, apply the chosen fixes together, and audit again, until none is left."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from ifu.config.withheld import withheld_test
from ifu.git.patches import patch_of
from ifu.headers.stamp import stamp_tree
from ifu.history.profiles import profile_of
from ifu.merge.auditing import audit
from ifu.merge.marked_tree import with_lines
from ifu.merge.porting.choice import FixChoice
from ifu.merge.porting.recorded import RecordedFixes, clashes, recorded_fixes
from ifu.model.findings import AuditResult, Finding
from ifu.model.fixes import Fix
from ifu.model.objects import FILE, Entry
from ifu.model.report import Report
from ifu.port.drafts import Drafter, FixDraft, fixed_file, without_overlaps
from ifu.port.faults import (
    Round,
    breaking,
    harmful,
    ineffective,
    likeliest_harmful,
    new_errors,
    sources_of,
)
from ifu.resolve.assemble import Ids
from ifu.session import Session

# Only remedies that feed each other would go on for longer.
_MOST_ROUNDS = 12


class AuditMode(NamedTuple):
    is_by_hand: bool = False  # ifu did not make the merge
    lists_markers: bool = False  # open conflicts are findings too


_PLAIN = AuditMode()


class Ported(NamedTuple):
    tree: str  # with the fixes, before headers
    applied: tuple[Fix, ...]
    report: Report  # on the tree after headers


def port(
    session: Session,
    report: Report,
    choice: FixChoice | None,
    stamp_first: bool = False,
    mode: AuditMode = _PLAIN,
) -> Ported:
    """Nothing is committed. With no `choice`, the report gets its audit and no fixes.

    What fixes change gets its headers. With `stamp_first`, so does what the merge changed.
    """
    session.progress("Auditing the result")
    return _Port(session, report, stamp_first, mode).run(choice)


def audited(session: Session, report: Report, mode: AuditMode = _PLAIN) -> Report:
    """The report with the findings on its tree, the fixes so far, and those that are on offer."""
    return port(session, report, FixChoice(), mode=mode).report


class _AuditedTree(NamedTuple):
    plain: str  # the tree before headers
    tree: str
    stamped: tuple[str, ...]
    result: AuditResult

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.result.findings


class _Port:
    def __init__(
        self, session: Session, report: Report, stamp_first: bool, mode: AuditMode
    ) -> None:
        self._session, self._store, self._report = session, session.store, report
        self._stamp_first, self._mode = stamp_first, mode
        self._audited, self._drafted = cache(self._audit), cache(self._draft)
        self._faults: dict[str, str] = {}  # by the id of a fix
        # By what its finding is about, since a fix gets another id when its neighbours change.
        self._harms: dict[tuple[str, ...], str] = {}
        self._recorded = RecordedFixes()

    def run(self, choice: FixChoice | None) -> Ported:
        report, store = self._report, self._store
        last, applied, left = self._audited(report.tree), list[Fix](), list[Fix]()
        if choice:
            if report.commit:
                self._recorded = recorded_fixes(self._session, report.plan, report.commit)
            if choice.names:
                earlier = [(fix, [fix.path]) for fix in self._recorded.standing]
                choice.among([*earlier, *((d.fix, d.paths) for d in self._drafts(last))])
            while (outcome := self._attempt(choice)) is None:
                self._session.progress("Porting again, without the fixes that failed")
            last, applied = outcome
            left = self._offers(last, applied)
        conflicts = with_lines(store, list(report.conflicts), report.tree, last.tree)
        conflicts += clashes(store, report.tree, last.tree) if applied else ()
        report = replace(
            report,
            tree=last.tree,
            conflicts=tuple(sorted(conflicts, key=lambda each: (each.path, each.line))),
            headers=tuple(sorted({*report.headers, *last.stamped})),
            audit=last.result,
            fixes=(*self._recorded.standing, *applied, *left),
        )
        return Ported(last.plain, tuple(applied), report)

    def _audit(self, plain: str) -> _AuditedTree:
        session, report = self._session, self._report
        is_ported = plain != report.tree
        stamps = is_ported or self._stamp_first
        tree, stamped = stamp_tree(session, report.plan, plain) if stamps else (plain, ())
        new_conflicts = clashes(self._store, report.tree, plain)
        marked = frozenset(each.path for each in (*report.open_conflicts, *new_conflicts))
        result = audit(session, report.plan, tree, marked, *self._mode)
        return _AuditedTree(plain, tree, stamped, result)

    def _attempt(self, choice: FixChoice) -> tuple[_AuditedTree, list[Fix]] | None:
        """None if it found a fix at fault, which the next attempt then leaves out."""
        first = now = self._audited(self._report.tree)
        done: list[FixDraft] = []
        applied: list[Fix] = []
        postponed: list[FixDraft] = []
        rounds: list[Round] = []
        trees = [now.plain]
        for _ in range(_MOST_ROUNDS):
            # An overlapped draft has a new id by now, so it is known by its findings.
            due = {finding.about for draft in postponed for finding in draft.findings}
            due |= {error.about for error in new_errors(done, first.findings, now.findings)}
            wanted = [
                draft
                for draft in self._drafts(now, applied)
                if choice.takes(draft)
                or (draft.findings[0].about in due and choice.takes_to_mend(draft))
            ]
            if not (batch := without_overlaps(wanted)):
                break
            postponed = [draft for draft in wanted if draft not in batch]
            if self._fails(self._breaking(now, batch)):
                return None
            tree = self._with_drafts(now, batch)
            if self._harm(batch, self._undoing(batch, trees, tree)):
                return None
            trees.append(tree)
            self._session.progress("Porting, and auditing again")
            before, now = now, self._audited(tree)
            if self._fails(ineffective(batch, before.findings, now.findings)):
                return None
            done += batch
            rounds.append(Round(batch, before.findings, now.findings))
            applied += [replace(self._shown(before, each), state="applied") for each in batch]
        errors = new_errors(done, first.findings, now.findings)
        return None if self._harm(done, likeliest_harmful(rounds, errors)) else (now, applied)

    def _undoing(self, batch: list[FixDraft], earlier: list[str], tree: str) -> dict[str, str]:
        """The drafts that bring their files back to what they were, and so would go on for ever."""

        def files(draft: FixDraft, tree: str) -> list[Entry | None]:
            return [self._store.entry(tree, path) for path in draft.paths]

        return {
            draft.fix.id: "It would undo another fix."
            for draft in batch
            if any(files(draft, each) == files(draft, tree) for each in earlier)
        }

    def _offers(self, now: _AuditedTree, applied: Sequence[Fix]) -> list[Fix]:
        """The fixes that are left. One audit tries all the proposals that fit together."""

        def proposals() -> list[FixDraft]:
            return without_overlaps(d for d in self._drafts(now, applied) if d.fix.state != "open")

        self._fails(self._breaking(now, proposals()))
        if batch := proposals():
            self._session.progress("Verifying the proposed fixes")
            after = self._audited(self._with_drafts(now, batch)).findings
            lasting = [e for e in new_errors(batch, now.findings, after) if not _is_mendable(e)]
            self._fails(ineffective(batch, now.findings, after) | harmful(batch, lasting))
        fixes = (self._shown(now, draft) for draft in self._drafts(now, applied))
        return [replace(f, state="proposed") if f.state == "applied" else f for f in fixes]

    def _fails(self, faults: dict[str, str]) -> bool:
        self._faults |= faults
        return bool(faults)

    def _harm(self, drafts: list[FixDraft], harms: dict[str, str]) -> bool:
        self._harms |= {d.findings[0].about: harms[d.fix.id] for d in drafts if d.fix.id in harms}
        return self._fails(harms)

    def _breaking(self, now: _AuditedTree, batch: list[FixDraft]) -> dict[str, str]:
        if not batch:
            return {}
        guards = profile_of(self._session, self._report.plan).guards
        by_path: dict[str, list[FixDraft]] = {}
        for draft in batch:
            for path in draft.paths:
                by_path.setdefault(path, []).append(draft)

        def key(path: str) -> object:
            read = [(p, self._store.entry(now.tree, p)) for p in sources_of(path, by_path[path])]
            drafts = [(d.fix.id, d.changes, sources_of(path, [d])) for d in by_path[path]]
            return "breaking", guards, read, drafts

        def faults(path: str) -> dict[str, str]:
            return breaking(path, by_path[path], partial(self._store.file, now.tree), guards)

        session = self._session
        found = session.results.each(
            list(by_path), key, dict[str, str], partial(session.spread, faults)
        )
        return {identity: why for in_file in found for identity, why in in_file.items()}

    def _drafts(self, now: _AuditedTree, applied: Sequence[Fix] = ()) -> list[FixDraft]:
        taken = tuple(fix.id for fix in (*self._recorded.standing, *applied))
        drafts = self._drafted(now.plain, taken)
        reasons = (
            self._faults.get(d.fix.id) or self._harms.get(d.findings[0].about) for d in drafts
        )
        return [d.blocked(why) if why else d for d, why in zip(drafts, reasons, strict=True)]

    def _draft(self, plain: str, taken_ids: tuple[str, ...]) -> list[FixDraft]:
        now = self._audited(plain)
        read, closed = partial(self._store.file, now.tree), partial(self._why_closed, now.tree)
        drafter = Drafter(self._session.config, read, closed, self._recorded.refused_marks)
        return drafter.drafts(now.findings, Ids(taken_ids))

    def _why_closed(self, tree: str, path: str) -> str:
        entry = self._store.entry(tree, path)
        if withheld_test(self._session.config)(path):
            return f"{path} is withheld, so ifu does not edit it."
        if entry and self._store.file(tree, path) is None:
            return f"{path} is not a file that ifu can read."
        if any(each.whole and each.path == path for each in self._report.open_conflicts):
            return f"It waits until the conflict over {path} is settled."
        return ""

    def _with_drafts(self, now: _AuditedTree, batch: list[FixDraft]) -> str:
        store = self._store
        entries: dict[str, Entry | None] = {}
        for path in {path for draft in batch for path in draft.paths}:
            data, old = store.file(now.tree, path) or b"", store.entry(now.plain, path)
            unstamped = store.file(now.plain, path) if path in now.stamped else None
            new = fixed_file(path, data, batch, unstamped)
            mode = old.mode if old else FILE
            entries[path] = None if new is None else Entry(mode, store.write_blob(new))
        return store.edit_tree(now.plain, entries)

    def _shown(self, now: _AuditedTree, draft: FixDraft) -> Fix:
        files = ((path, self._store.file(now.tree, path)) for path in draft.paths)
        patches = (patch_of(p, old, fixed_file(p, old or b"", [draft])) for p, old in files)
        return replace(draft.fix, patch=b"".join(patches))


def _is_mendable(error: Finding) -> bool:
    """A further round would mend it, as when a twin's new call needs an alias."""
    return error.remedy is not None and not error.remedy.is_optional
