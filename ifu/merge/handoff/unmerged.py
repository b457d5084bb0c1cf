"""Hand what is left to an editor or to `git mergetool`, and take the answers back."""

from pathlib import Path

from msgspec.structs import replace

from ifu.git import worktree
from ifu.git.repo import Repo
from ifu.history.commits import record_of
from ifu.history.records import commit_message
from ifu.merge.handoff.answers import check
from ifu.merge.handoff.settle import ResolveSession
from ifu.model.conflicts import Conflict
from ifu.model.errors import UsageError
from ifu.model.objects import FOLDER, Entry
from ifu.model.report import Settled
from ifu.model.sides import Sides
from ifu.resolve.choices import OPAQUE_KINDS, TYPED
from ifu.text.markers import sides_of


def prepare(resolving: ResolveSession, folder: Path) -> int:
    """Give each open path unmerged index entries in a checkout of the branch. Returns how many."""
    repo, store, branch = resolving.session.repo, resolving.session.store, resolving.branch
    folder = folder.resolve()
    current = repo.checkout_of(branch.name)
    if current is None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UsageError(
                f"{folder} is neither empty nor a checkout of {branch.name}.",
                f"Name a new folder, or run `git switch {branch.name}` there first.",
            )
        worktree.advance(repo, branch.name, branch.tip, branch.tip)
        worktree.add_worktree(repo, folder, branch.name)
    elif not (folder.is_dir() and folder.is_relative_to(current.resolve())):
        raise UsageError(
            f"{branch.name} is checked out in {current}.", f"Pass --worktree {current}."
        )
    checkout = Repo(current or folder)
    if worktree.staged_changes(checkout):
        raise UsageError(
            f"{folder} has staged changes.", "Run `ifu resolve --continue`, or commit them."
        )
    stages = _stages(resolving)
    versions = {entry for entries in stages.values() for entry in entries if entry}
    repo.keep(store.edit_tree(branch.tip, {f"{e.oid}-{e.mode}": e for e in versions}))
    # `git commit` refuses while a path is unmerged, so its message can settle them all.
    wholes = (c for c in resolving.report.open_conflicts if c.whole)
    settled = tuple((c.id, TYPED) for c in wholes if _index_path(resolving, c) in stages)
    record = replace(record_of("resolve", "", branch.plan), settled=settled)
    if stages:
        worktree.mark_unmerged(checkout, stages, commit_message("Resolve conflicts", "", record))
    return len(stages)


def _stages(resolving: ResolveSession) -> dict[str, Sides[Entry | None]]:
    """A file's three versions differ only in its open hunks, so a merge tool shows only those."""
    store, tip = resolving.session.store, resolving.branch.tip
    stages: dict[str, Sides[Entry | None]] = {}
    for conflict in resolving.report.open_conflicts:
        if conflict.whole and (path := _index_path(resolving, conflict)):
            stages.setdefault(path, _whole_stages(resolving, conflict, path))
    for path in {c.path for c in resolving.report.open_conflicts if c.hunk}:
        blocks = [
            resolving.marks[c.id]
            for c in resolving.report.open_conflicts
            if c.path == path and c.hunk
        ]
        entry = store.entry(tip, path)
        assert entry is not None
        texts = sides_of(store.file(tip, path) or b"", blocks)
        stages[path] = Sides(*(Entry(entry.mode, store.write_blob(text)) for text in texts))
    return stages


def _index_path(resolving: ResolveSession, conflict: Conflict) -> str:
    """The index has no entry for a folder, so the file that git moved aside stands for both."""
    assert conflict.whole is not None
    store = resolving.session.store
    paths = [conflict.path, *conflict.whole.as_fork, *conflict.whole.as_upstream]
    entries = ((path, store.entry(resolving.branch.tip, path)) for path in paths)
    return next((path for path, entry in entries if entry and entry.mode != FOLDER), "")


def _whole_stages(resolving: ResolveSession, conflict: Conflict, path: str) -> Sides[Entry | None]:
    """What the path holds if each side is taken."""
    whole, now = conflict.whole, resolving.session.store.entry(resolving.branch.tip, path)
    assert whole is not None and now is not None
    base, *present = whole.entries
    if whole.kind in OPAQUE_KINDS:
        return whole.entries
    if whole.kind == "mode":
        return Sides(base, *(entry and Entry(entry.mode, now.oid) for entry in present))
    if whole.kind == "modify/delete":
        return Sides(base, *(entry and now for entry in present))
    # A file that git moved aside is gone from its path with either answer, but is one side's.
    is_forks = path.endswith("~fork") or whole.as_fork.get(path, now) is not None
    return Sides(base, now, None) if is_forks else Sides(base, None, now)


def collect(resolving: ResolveSession) -> bool:
    """Commit what has been staged. Returns whether every unmerged path is done."""
    repo, branch = resolving.session.repo, resolving.branch
    folder = repo.checkout_of(branch.name)
    if folder is None:
        raise UsageError(
            f"{branch.name} is not checked out.", "Start with `ifu resolve --worktree DIR`."
        )
    checkout = Repo(folder)
    staged, resolved = worktree.staged_changes(checkout), worktree.resolved_paths(checkout)
    tree = resolving.session.store.edit_tree(branch.tip, staged)
    check(resolving.session, branch, tree, staged)
    answered = resolving.gone_from(tree, staged)
    answered += [
        c
        for c in resolving.report.open_conflicts
        if c.whole and _index_path(resolving, c) in resolved
    ]
    if not staged and not answered:
        raise UsageError("Nothing is staged.", "Mark each settled file with `git add` or `git rm`.")
    commit = resolving.commit(tree, [Settled(c.id, c.path, TYPED) for c in answered], staged)
    repo.move_ref(f"refs/heads/{branch.name}", commit, branch.tip)
    resolving.moved_to(commit)
    if worktree.unmerged_paths(checkout):
        return False
    worktree.end_unmerged(checkout)
    return True
