"""People's answers: each is verified, and becomes a commit on the IFU branch."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ifu.git.worktree import advance
from ifu.history.branch import Branch, read_branch
from ifu.history.commits import record_of, write_commit
from ifu.history.records import Record
from ifu.history.targets import check_writable
from ifu.merge.combine import apply_entries
from ifu.merge.handoff.answers import Rejected, check, entries_now, with_withheld
from ifu.merge.handoff.redo import redo_merges
from ifu.merge.handoff.status import about_to_audit, audit_branch, survey
from ifu.merge.porting.branch import decline, port_branch
from ifu.merge.porting.choice import FixChoice
from ifu.merge.porting.port import port
from ifu.model.conflicts import Candidate, Conflict
from ifu.model.errors import UsageError, did_you_mean
from ifu.model.fixes import Fix
from ifu.model.report import Report, Settled, Withheld
from ifu.resolve.assemble import apply_patches
from ifu.resolve.choices import TYPED, chosen, typed
from ifu.resolve.groups import ConflictGroup, carried, groups_of
from ifu.session import Session
from ifu.text.markers import find_blocks, holds_markers

ChosenAnswer = tuple[Conflict, Candidate]


class ResolveSession:
    """An IFU branch while someone settles it. A dry run commits only to the scratch store."""

    def __init__(self, session: Session, branch: Branch, is_dry_run: bool = False) -> None:
        check_writable(session, branch.name, branch.plan.target)
        self.session, self._is_dry_run = session, is_dry_run
        self._redone = redo_merges(session, branch)
        self._earlier: list[Branch] = []
        self._look_at(branch)

    def _look_at(self, branch: Branch) -> None:
        self.branch = branch
        self.report, self.marks = survey(self.session, branch, self._redone)
        self.groups = groups_of(self.report.open_conflicts)

    def select(self, names: Iterable[str]) -> list[Conflict | Withheld]:
        """What these ids, paths or groups name, among the things that are still open."""
        items: list[Conflict | Withheld] = [*self.report.open_conflicts, *self.report.withheld]
        selected: dict[str, Conflict | Withheld] = {}
        for name in names:
            found = {item.id: item for item in items if name in (item.id, item.path)}
            found |= {c.id: c for g in self.groups.values() if g.id == name for c in g.conflicts}
            if not found:
                if any(name in (each.id, each.path) for each in self.report.unreviewed):
                    raise UsageError(
                        f"A model has answered `{name}`.", "Pass --accept or --undo for it."
                    )
                done: list[Settled | Conflict] = [*self.report.settled, *self.report.conflicts]
                if any(name in (item.id, item.path) for item in done):
                    raise UsageError(
                        f"`{name}` is already settled.", "`ifu status` lists the rest."
                    )
                raise UsageError(
                    f"No open conflict has the id or path `{name}`.",
                    did_you_mean(
                        name,
                        [word for item in items for word in (item.id, item.path)],
                        "`ifu status` lists them.",
                    ),
                )
            selected |= found
        return list(selected.values())

    def take(
        self, items: list[Conflict | Withheld], take: str, in_group: bool = False
    ) -> list[str]:
        """Take a side or a candidate. Returns the ids in their groups that it does not fit."""
        answers = [(c, chosen(c, take)) for c in items if isinstance(c, Conflict)]
        answers, unfit = self._with_groups(answers) if in_group else (answers, [])
        tree, settled = self.tried(answers), _settled(answers)
        for item in items:
            if isinstance(item, Withheld):
                tree = with_withheld(self.session.store, tree, item, take)
                settled.append(Settled(item.id, item.path, f"took {take}"))
        self._land(tree, settled)
        return unfit

    def write(self, conflict: Conflict, text: bytes, in_group: bool = False) -> list[str]:
        """Like `take`, with a text in place of the hunk's markers."""
        answers = [(conflict, typed(conflict, text))]
        answers, unfit = self._with_groups(answers) if in_group else (answers, [])
        self.answer(answers)
        return unfit

    def answer(self, answers: Sequence[ChosenAnswer]) -> None:
        """Verify these together, and make one commit of them."""
        self._land(self.tried(answers), _settled(answers))

    def tried(self, answers: Sequence[ChosenAnswer]) -> str:
        """The tree with these answers. Nothing is committed. Raises Rejected with the reason."""
        tree, paths = self.with_answers(answers)
        check(self.session, self.branch, tree, paths)
        return tree

    def with_answers(self, answers: Sequence[ChosenAnswer]) -> tuple[str, list[str]]:
        """The tree, not verified yet, and the files whose text has changed."""
        store, tree = self.session.store, self.branch.tip
        contents: dict[str, bytes] = {}
        # From the end of each file, so that earlier offsets hold.
        for conflict, candidate in sorted(answers, key=lambda pair: -pair[0].line):
            if block := self.marks.get(conflict.id):
                if holds_markers(candidate.text) and not any(map(holds_markers, block.hunk or ())):
                    raise Rejected(
                        f"The answer to {conflict.id} still holds conflict markers.",
                        "Nothing was committed. Give only the lines that replace the whole block.",
                    )
                data = contents.get(conflict.path) or store.file(tree, conflict.path) or b""
                contents[conflict.path] = data[: block.start] + candidate.text + data[block.end :]
        tree = store.write_files(tree, contents)
        for conflict, candidate in answers:
            if known := self._redone.known.get(conflict.id):
                tree = apply_entries(store, tree, entries_now(store, known, candidate, tree))
        patches = [patch for _, candidate in answers for patch in candidate.patches]
        patched = apply_patches(patches, lambda path: store.file(tree, path))
        if patched is None:
            raise Rejected(
                "That candidate also edits code that has changed since the merge.",
                "Take another, or edit by hand.",
            )
        return store.write_files(tree, patched), [*contents, *patched]

    def _with_groups(self, answers: list[ChosenAnswer]) -> tuple[list[ChosenAnswer], list[str]]:
        found, wanted = {answer[0].id: answer for answer in answers}, list[Conflict]()
        for answer in answers:
            if group := self.groups.get(answer[0].id):
                wanted += group.conflicts
                found = {c.id: (c, a) for c, a in self.alike(answer, group)} | found
        return list(found.values()), sorted({c.id for c in wanted} - found.keys())

    def alike(self, answer: ChosenAnswer, group: ConflictGroup | None = None) -> list[ChosenAnswer]:
        """The same answer for what is open of a group or, without one, of the answer's file."""
        ids = {each.id for each in group.conflicts} if group else set()
        left = self.report.open_conflicts
        others = (
            c for c in left if (c.id in ids if group else c.path == answer[0].path and c.hunk)
        )
        pairs = ((each, carried(*answer, each, group.side if group else None)) for each in others)
        return [(each, candidate) for each, candidate in pairs if candidate]

    def edit(self, path: str, data: bytes) -> ChosenAnswer | None:
        """A person's own version of a file. Whichever markers are gone count as settled.

        If only one block was replaced, that is returned as an answer.
        """
        old = self.session.store.file(self.branch.tip, path) or b""
        tree = self.session.store.write_files(self.branch.tip, {path: data})
        check(self.session, self.branch, tree, [path])
        gone, marks = self.gone_from(tree, [path]), self.marks
        self._land(tree, [Settled(c.id, c.path, TYPED) for c in gone], [path])
        for conflict in gone:
            head, tail = old[: marks[conflict.id].start], old[marks[conflict.id].end :]
            text = data.removeprefix(head).removesuffix(tail)
            if conflict.hunk and head + text + tail == data:
                return conflict, Candidate(TYPED, "", text)
        return None

    def gone_from(self, tree: str, paths: Iterable[str]) -> list[Conflict]:
        """The open hunks of these files that no longer have their markers in `tree`."""
        gone = []
        for path in paths:
            hunks = [
                block.hunk for block in find_blocks(self.session.store.file(tree, path) or b"")
            ]
            for conflict in self.report.open_conflicts:
                if conflict.path == path and (block := self.marks.get(conflict.id)):
                    if block.hunk in hunks:
                        hunks.remove(block.hunk)
                    else:
                        gone.append(conflict)
        return gone

    def commit(self, tree: str, settled: Sequence[Settled], edited: Iterable[str] = ()) -> str:
        """The commit for an answer. The branch does not move yet."""
        words = _subject_and_body(settled, edited)
        return write_commit(self.session, self._record(tree, settled), [self.branch.tip], *words)

    def _record(self, tree: str, settled: Sequence[Settled]) -> Record:
        record = record_of("resolve", tree, self.branch.plan)
        return replace(record, settled=tuple((each.id, each.how) for each in settled))

    def _land(self, tree: str, settled: Sequence[Settled], edited: Iterable[str] = ()) -> None:
        self.land(self._record(tree, settled), *_subject_and_body(settled, edited))

    def land(self, record: Record, subject: str, body: str = "") -> None:
        """Commit the record's tree, which the caller has verified."""
        branch = self.branch
        if self._is_dry_run:
            tip = self.session.store.stand_in(record.tree, branch.tip)
            self._look_at(replace(branch, tip=tip, records=(*branch.records, record)))
        else:
            commit = write_commit(self.session, record, [branch.tip], subject, body)
            advance(self.session.repo, branch.name, branch.tip, commit)
            self.moved_to(commit)

    def moved_to(self, commit: str) -> None:
        self._earlier.append(self.branch)
        self._look_at(read_branch(self.session, commit, self.branch.name))

    def undo(self) -> bool:
        """Take back the newest answer of this session. Its commit stays in the reflog."""
        if not self._earlier:
            return False
        advance(self.session.repo, self.branch.name, self.branch.tip, self._earlier[-1].tip)
        self._look_at(self._earlier.pop())
        return True

    def audited(self) -> Report:
        return audit_branch(self.session, self.branch, self.report)

    def finish(self, stamp: bool = True) -> Report:
        """The fixes that the answers have made possible, then headers and the audit."""
        if not stamp:
            return self.audited()
        is_ported = bool(self.branch.merges[0].record) and "no-port" not in self.branch.options
        return self._port(FixChoice(by_rules=is_ported))

    def answer_fixes(self, report: Report, accepted: list[Fix], declined: list[Fix]) -> Report:
        """`report` is the finished one, which proposed them."""
        if declined:
            self.moved_to(decline(self.session, report, declined))
        if not accepted:
            return self.audited()
        return self._port(FixChoice(names=tuple(fix.id for fix in accepted)))

    def _port(self, choice: FixChoice) -> Report:
        branch = self.branch
        if self._is_dry_run:
            session, report = about_to_audit(self.session, branch, self.report)
            return port(session, report, choice, stamp_first=True).report
        report = port_branch(self.session, branch, self.report, choice)
        if report.commit != branch.tip:
            advance(self.session.repo, branch.name, branch.tip, report.commit)
            self._look_at(read_branch(self.session, report.commit, branch.name))
        return report


def _settled(answers: Iterable[ChosenAnswer]) -> list[Settled]:
    def how(strategy: str) -> str:
        return strategy if strategy == TYPED else f"took {strategy.removeprefix('take-')}"

    return [Settled(each.id, each.path, how(candidate.strategy)) for each, candidate in answers]


def _subject_and_body(settled: Sequence[Settled], edited: Iterable[str]) -> tuple[str, str]:
    paths, ways = {*edited, *(each.path for each in settled)}, {each.how for each in settled}
    subject = f"Resolve {min(paths) if len(paths) == 1 else f'conflicts in {len(paths)} files'}"
    subject += f": {min(ways)}" if len(ways) == 1 else ""
    body = "\n".join(f"{each.id} {each.path}: {each.how}" for each in settled if settled[1:])
    return subject, body
