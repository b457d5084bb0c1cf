"""People's answers: each is verified, and becomes a commit on the IFU branch."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ifu.errors import UsageError, did_you_mean
from ifu.git.worktree import advance
from ifu.merge.assemble import apply_patches
from ifu.merge.choices import OPAQUE_KINDS, SIDES, chosen
from ifu.merge.diff3 import merge3
from ifu.merge.locate import projections
from ifu.merge.markers import find_blocks, format_hunk, marker_size
from ifu.merge.model import Candidate, Conflict
from ifu.merge.sides import Entry, Sides, is_binary
from ifu.merge.verify import verify
from ifu.report.model import Report, Settled, Withheld
from ifu.stages.branch import Branch, read_branch
from ifu.stages.commits import record_of, write_commit
from ifu.stages.handoff.ledger import redo_merges
from ifu.stages.handoff.status import audit_branch, survey
from ifu.stages.headers.stamp import restamp
from ifu.stages.merge.edits import apply_entries
from ifu.stages.session import Session


class Rejected(UsageError):
    """The answer did not pass verification, so the conflict still needs a person."""

    exit_status = 1


class Desk:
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
        self._ledger = redo_merges(session, branch)
        self._earlier: list[Branch] = []
        self._look_at(branch)

    def _look_at(self, branch: Branch) -> None:
        self.branch = branch
        self.report, self.marks = survey(self.session, branch, self._ledger)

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
            tree = apply_entries(store, tree, self._entries_now(conflict, candidate, tree))
        patches = [patch for _, candidate in answers for patch in candidate.patches]
        patched = apply_patches(patches, lambda path: store.file(tree, path))
        if patched is None:
            raise Rejected(
                "That candidate also edits code that has changed since the merge.",
                "Take another, or edit by hand.",
            )
        tree = store.write_files(tree, patched)
        self.check(tree, [*contents, *patched])
        settled = {
            c.id: f"took {candidate.strategy.removeprefix('take-')}" for c, candidate in answers
        }
        for item in items:
            if isinstance(item, Withheld):
                tree = self._take_withheld(tree, item, take)
                settled[item.id] = f"took {take}"
        self._answer(tree, settled, items)

    def edit(self, path: str, data: bytes) -> None:
        """A person's own version of a file. Whichever markers are gone count as settled."""
        tree = self.session.store.write_files(self.branch.tip, {path: data})
        self.check(tree, [path])
        gone = self.gone_from(tree, [path])
        self._answer(tree, {conflict.id: "edited" for conflict in gone}, gone, path)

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

    def check(self, tree: str, paths: Iterable[str]) -> None:
        for path in paths:
            result = self.session.store.file(tree, path)
            if result is None or is_binary(result):
                continue
            if reason := verify(path, self._sides(path), result, self.session.config.guards):
                raise Rejected(
                    f"That answer would break {path}. {reason}",
                    "Nothing was committed. Take another, settle related conflicts in one command, "
                    "or edit the file and commit it yourself.",
                )

    def _sides(self, path: str) -> Sides[bytes]:
        store = self.session.store
        base, fork, upstream = self.branch.plan.commits.map(lambda commit: store.file(commit, path))
        if fork is not None and upstream is not None:
            return Sides(base or b"", fork, upstream)
        # One side knows the file by another name.
        data = store.file(self.branch.tip, path) or b""
        return projections(data, find_blocks(data))

    def _entries_now(
        self, conflict: Conflict, candidate: Candidate, tree: str
    ) -> dict[str, Entry | None]:
        """A candidate's entries date from the merge. What has changed since then must stay."""
        if not candidate.entries:
            return {}
        store, merged = self.session.store, self._ledger.known[conflict.id].tree
        then = {path: store.entry(merged, path) for path in candidate.entries}
        moved = {
            then[path]: store.entry(tree, path) for path, e in candidate.entries.items() if not e
        }
        return {
            path: entry and (moved.get(entry) or entry)
            for path, entry in candidate.entries.items()
            if entry != then[path] or conflict.kind in OPAQUE_KINDS or not store.entry(tree, path)
        }

    def _take_withheld(self, tree: str, item: Withheld, take: str) -> str:
        """Upstream's change joins the fork's own edits; a clash becomes an open conflict."""
        if take not in SIDES:
            raise UsageError(
                f"{item.path} is withheld and has no candidates.", "Take fork or upstream."
            )
        if take == "fork":
            return tree
        store, plan = self.session.store, self.branch.plan
        entry = store.entry(plan.upstream, item.path)
        texts = Sides(plan.base, tree, plan.upstream).map(lambda side: store.file(side, item.path))
        if entry and texts.fork and texts.upstream and not is_binary(texts.fork + texts.upstream):
            sides = Sides(texts.base or b"", texts.fork, texts.upstream)
            size = marker_size(sides)
            parts = (p if isinstance(p, bytes) else format_hunk(p, size) for p in merge3(sides))
            entry = Entry(entry.mode, store.write_blob(b"".join(parts)))
        return store.edit_tree(tree, {item.path: entry})

    def commit(
        self,
        tree: str,
        settled: Mapping[str, str],
        items: Iterable[Conflict | Withheld],
        path: str = "",
    ) -> str:
        """The commit for an answer. The branch does not move yet."""
        paths = {item.id: item.path for item in items}
        places = {*paths.values(), path} - {""}
        subject = (
            f"Resolve {min(places) if len(places) == 1 else f'conflicts in {len(places)} files'}"
        )
        if len(ways := set(settled.values())) == 1:
            subject += f": {ways.pop()}"
        body = "\n".join(
            f"{identity} {paths[identity]}: {how}" for identity, how in settled.items()
        )
        record = replace(
            record_of("resolve", tree, self.branch.plan), settled=tuple(settled.items())
        )
        return write_commit(
            self.session, record, [self.branch.tip], subject, body * (len(settled) > 1)
        )

    def _answer(
        self,
        tree: str,
        settled: Mapping[str, str],
        items: Iterable[Conflict | Withheld],
        path: str = "",
    ) -> None:
        commit = self.commit(tree, settled, items, path)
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
