"""People's answers: each is verified, and becomes a commit on the IFU branch."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ifu.git.worktree import advance
from ifu.headers.stamp import restamp
from ifu.history.branch import Branch, read_branch
from ifu.history.commits import record_of, write_commit
from ifu.merge.edits import apply_entries
from ifu.merge.handoff.answers import Rejected, check, entries_now, with_withheld
from ifu.merge.handoff.redo import redo_merges
from ifu.merge.handoff.status import audit_branch, survey
from ifu.model.conflicts import Conflict
from ifu.model.errors import UsageError, did_you_mean
from ifu.model.report import Report, Settled, Withheld
from ifu.resolve.assemble import apply_patches
from ifu.resolve.choices import chosen
from ifu.session import Session
from ifu.text.markers import find_blocks


class ResolveSession:
    """An IFU branch while someone settles it. The merges are done again only once."""

    def __init__(self, session: Session, branch: Branch) -> None:
        if not branch.name:
            raise UsageError(
                "No branch is checked out.", "Switch to the IFU branch, or pass --branch."
            )
        if branch.name == branch.plan.target:
            raise UsageError(
                f"{branch.name} is the target, which ifu never changes.",
                "Switch to the IFU branch, or pass --branch.",
            )
        self.session = session
        self._redone = redo_merges(session, branch)
        self._earlier: list[Branch] = []
        self._look_at(branch)

    def _look_at(self, branch: Branch) -> None:
        self.branch = branch
        self.report, self.marks = survey(self.session, branch, self._redone)

    def select(self, names: Iterable[str]) -> list[Conflict | Withheld]:
        """What these ids or paths name, among the things that are still open."""
        items: list[Conflict | Withheld] = [*self.report.open_conflicts, *self.report.withheld]
        selected: dict[str, Conflict | Withheld] = {}
        for name in names:
            found = {item.id: item for item in items if name in (item.id, item.path)}
            if not found:
                done: list[Settled | Conflict] = [*self.report.settled, *self.report.conflicts]
                if any(name in (item.id, item.path) for item in done):
                    raise UsageError(
                        f"`{name}` is already settled.", "`ifu status` lists the rest."
                    )
                hint = did_you_mean(name, [word for item in items for word in (item.id, item.path)])
                raise UsageError(
                    f"No open conflict has the id or path `{name}`.",
                    hint if hint.startswith("Did") else "`ifu status` lists them.",
                )
            selected |= found
        return list(selected.values())

    def take(self, items: list[Conflict | Withheld], take: str) -> None:
        store, tree = self.session.store, self.branch.tip
        answers = [(c, chosen(c, take)) for c in items if isinstance(c, Conflict)]
        contents: dict[str, bytes] = {}
        # From the end of each file, so that earlier offsets hold.
        for conflict, candidate in sorted(answers, key=lambda pair: -pair[0].line):
            if block := self.marks.get(conflict.id):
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
        tree = store.write_files(tree, patched)
        check(self.session, self.branch, tree, [*contents, *patched])
        settled = [
            Settled(conflict.id, conflict.path, f"took {candidate.strategy.removeprefix('take-')}")
            for conflict, candidate in answers
        ]
        for item in items:
            if isinstance(item, Withheld):
                tree = with_withheld(store, tree, item, take)
                settled.append(Settled(item.id, item.path, f"took {take}"))
        self._land(self.commit(tree, settled))

    def edit(self, path: str, data: bytes) -> None:
        """A person's own version of a file. Whichever markers are gone count as settled."""
        tree = self.session.store.write_files(self.branch.tip, {path: data})
        check(self.session, self.branch, tree, [path])
        gone = [Settled(c.id, c.path, "edited") for c in self.gone_from(tree, [path])]
        self._land(self.commit(tree, gone, [path]))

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
        paths, ways = {*edited, *(each.path for each in settled)}, {each.how for each in settled}
        subject = f"Resolve {min(paths) if len(paths) == 1 else f'conflicts in {len(paths)} files'}"
        subject += f": {min(ways)}" if len(ways) == 1 else ""
        body = "\n".join(f"{each.id} {each.path}: {each.how}" for each in settled if settled[1:])
        record = record_of("resolve", tree, self.branch.plan)
        record = replace(record, settled=tuple((each.id, each.how) for each in settled))
        return write_commit(self.session, record, [self.branch.tip], subject, body)

    def _land(self, commit: str) -> None:
        advance(self.session.repo, self.branch.name, self.branch.tip, commit)
        self.moved_to(commit)

    def moved_to(self, commit: str) -> None:
        self._earlier.append(self.branch)
        self._look_at(read_branch(self.session, commit, self.branch.name))

    def undo(self) -> bool:
        """Take back the newest answer of this sitting. Its commit stays in the reflog."""
        if not self._earlier:
            return False
        advance(self.session.repo, self.branch.name, self.branch.tip, self._earlier[-1].tip)
        self._look_at(self._earlier.pop())
        return True

    def finish(self, stamp: bool = True) -> Report:
        """Headers and the audit, once more."""
        if stamp:
            self._look_at(restamp(self.session, self.branch))
        return audit_branch(self.session, self.branch, self.report)
