"""The user's checkouts and their indexes. ifu never writes over the user's own changes."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from ifu.git import raw
from ifu.git.process import run_git, user_environment
from ifu.git.repo import Repo
from ifu.git.switch import switch
from ifu.model.errors import UsageError
from ifu.model.objects import Entry
from ifu.model.sides import Sides
from ifu.model.value import encode
from ifu.system.files import replace_file
from ifu.system.lock import holding


def snapshot(repo: Repo) -> str:
    """The work tree as a tree in the scratch store, new files included. The index is untouched."""
    assert repo.work_tree is not None
    index = repo.store.path / "snapshot-index"
    real = repo.private_file("index")
    if real.exists():
        # With its times, so that git hashes only the files that changed.
        shutil.copy2(real, index)
    env = user_environment() | {
        "GIT_INDEX_FILE": str(index),
        "GIT_OBJECT_DIRECTORY": str(repo.store.path / "objects"),
    }
    run_git(repo.work_tree, ["-c", "core.splitIndex=false", "add", "--all"], env)
    return run_git(repo.work_tree, ["write-tree", "--missing-ok"], env).stdout.decode().strip()


def advance(repo: Repo, branch: str, old: str, new: str) -> None:
    """Move a branch from `old`, and its checkout with it. Both move, or neither does."""
    ref = f"refs/heads/{branch}"
    with holding(repo.git_dir / "ifu/advance.lock"), ExitStack() as undo:
        current = repo.find(ref)
        if current not in (None, old):
            raise UsageError(f"{branch} moved while ifu was working.", "Run the command again.")
        if folder := repo.checkout_of(branch):
            checkout = Repo(folder)
            if unmerged_paths(checkout):
                raise UsageError(
                    f"{folder} has unmerged paths.",
                    "Settle them and run `ifu resolve --continue`, or leave them with `git reset`.",
                )
            switch(checkout, old, new, repo.store.diff(old, new), undo)
        repo.move_ref(ref, new, current)
        undo.pop_all()


def add_worktree(repo: Repo, folder: Path, branch: str) -> None:
    # Forced, because git still counts a work tree whose folder was deleted.
    repo.git("worktree", "add", "--quiet", "--force", "--", str(folder), branch)


def unmerged_paths(checkout: Repo) -> set[str]:
    return _listed(checkout, "--unmerged")


def resolved_paths(checkout: Repo) -> set[str]:
    """Paths that were unmerged until `git add` or `git rm`. A `git reset` does not count."""
    if not _draft_message(checkout).exists():
        return set()
    return _listed(checkout, "--resolve-undo") - unmerged_paths(checkout)


def _draft_message(checkout: Repo) -> Path:
    """`git commit` starts from this file, and `git reset` removes it."""
    return checkout.private_file("MERGE_MSG")


def end_unmerged(checkout: Repo) -> None:
    _draft_message(checkout).unlink(missing_ok=True)


def _listed(checkout: Repo, which: str) -> set[str]:
    records = checkout.git("ls-files", "-z", which).split("\0")
    return {record.partition("\t")[2] for record in records if record}


def staged_changes(checkout: Repo) -> dict[str, Entry | None]:
    listing = checkout.git("diff-index", "--cached", "-z", "--diff-filter=u", "HEAD", "--")
    return {change.path: change.new for change in raw.parse_changes(encode(listing))}


def mark_unmerged(checkout: Repo, stages: Mapping[str, Sides[Entry | None]], message: str) -> None:
    records = []
    for path, entries in stages.items():
        records.append(f"0 {'0' * 40}\t{path}\0")
        records += [f"{e.mode:o} {e.oid} {n}\t{path}\0" for n, e in enumerate(entries, 1) if e]
    checkout.git("update-index", "-z", "--index-info", stdin=encode("".join(records)))
    checkout.git("update-index", "--clear-resolve-undo")
    replace_file(_draft_message(checkout), encode(message))
