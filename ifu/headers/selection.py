"""`ifu headers` on its own: choose the files, then commit or edit them."""

import os
from pathlib import Path

from msgspec.structs import replace

from ifu.git.worktree import advance, snapshot
from ifu.headers.plan import Stamp, stamped
from ifu.headers.stamp import commit_headers, missing_headers, touched_paths
from ifu.history.branch import Branch, NoMerge, open_branch, read_branch
from ifu.history.planning.upstream import upstream_commit, upstream_remote
from ifu.history.profiles import profile_of
from ifu.history.targets import is_target
from ifu.model.errors import UsageError
from ifu.model.plan import Plan
from ifu.model.value import Value, encode
from ifu.session import Session
from ifu.system.files import replace_file


class HeaderSelection(Value, frozen=True):
    files: tuple[Path, ...]
    everywhere: bool
    fork: str | None
    upstream: str | None
    branch: str | None


class HeaderOutcome(Value, frozen=True):
    paths: tuple[str, ...]
    refusals: dict[str, str]  # why each file that should have a header was left as it is
    commit: str = ""


def stamp_selection(session: Session, selection: HeaderSelection, write: bool) -> HeaderOutcome:
    if not session.config.headers.enabled:
        return HeaderOutcome((), {})
    repo, store = session.repo, session.store
    named = selection.branch or (selection.fork if repo.work_tree is None else None)
    in_work_tree = repo.work_tree is not None and named in (None, repo.current_branch())
    branch = _branch(session, selection, named)
    tip = (
        branch.tip
        if branch
        else repo.commit(f"refs/heads/{named}" if selection.branch else named or "HEAD")
    )
    tree = snapshot(repo) if in_work_tree else store.tree_of(tip)
    upstream = _merged_upstream(session, selection, branch, tip)
    if selection.files:
        touched = _paths_under(session, selection.files, upstream, tree)
    else:
        before = branch.plan.fork if branch else repo.commit(selection.fork or tip)
        touched = touched_paths(session, before, tree)
    everywhere = selection.everywhere or not (branch or selection.files or touched)
    if branch and not selection.upstream and (_is_open(session, branch) or not selection.files):
        profile = profile_of(session, branch.plan)
    else:
        profile = profile_of(session, Plan(tip, upstream, upstream))
    contents, refusals = missing_headers(session, profile, upstream, tree, touched, everywhere)
    paths = tuple(contents)
    if not write or not contents:
        return HeaderOutcome(paths, refusals)
    hinted = replace(session, fork_hint=selection.fork)
    if (
        branch
        and _is_open(session, branch)
        and not is_target(hinted, branch.name, branch.plan.target)
        and not selection.files
        and tree == store.tree_of(tip)
    ):
        commit = commit_headers(session, branch.plan, tip, store.write_files(tree, contents))
        advance(repo, branch.name, tip, commit)
        return HeaderOutcome(paths, refusals, commit)
    if repo.work_tree is None or not in_work_tree:
        raise UsageError(
            f"{named or 'HEAD'} is not an open IFU branch, so ifu will not commit to it.",
            "Check it out and run `ifu headers` there, or pass --check.",
        )
    for path in paths:
        # The file on disk, which may have other line ends than the blob.
        file = repo.work_tree / os.fsdecode(encode(path))
        stamp = Stamp(session.config.headers, profile.headers, session.today.year, path in touched)
        replace_file(file, stamped(path, file.read_bytes(), store.file(upstream, path), stamp).data)
    return HeaderOutcome(paths, refusals)


def _is_open(session: Session, branch: Branch) -> bool:
    """After an IFU has landed, every branch that is cut from the target holds its records."""
    target, remote = branch.plan.target, session.config.fork.remote
    tips = session.repo.refs(f"refs/heads/{target}", f"refs/remotes/{remote}/{target}").values()
    landed = any(session.store.is_ancestor(branch.merges[0].commit, tip) for tip in tips)
    return bool(branch.name and branch.records) and not landed


def _branch(session: Session, selection: HeaderSelection, named: str | None) -> Branch | None:
    try:
        if named and not selection.branch:
            return read_branch(session, session.repo.commit(named))
        return open_branch(session, named)
    except NoMerge:
        return None


def _merged_upstream(
    session: Session, selection: HeaderSelection, branch: Branch | None, tip: str
) -> str:
    """The newest upstream commit that the fork holds: the one that its files are compared with."""
    if branch and not selection.upstream:
        return branch.plan.upstream
    if not selection.upstream and upstream_remote(session) is None:
        raise UsageError(
            "ifu cannot tell which files are upstream's.",
            "Set `upstream.url` in ifu.yaml, or pass --upstream REF.",
        )
    target = session.config.fork.branch
    upstream = upstream_commit(session, target, selection.upstream, offline=True)[0]
    return next(iter(session.store.merge_bases(tip, upstream)), upstream)


def _paths_under(session: Session, files: tuple[Path, ...], upstream: str, tree: str) -> set[str]:
    root = session.repo.work_tree
    named = {file.resolve() for file in files if not file.is_symlink()}
    if root is None or not all(file.is_relative_to(root) for file in named):
        raise UsageError("A named file is outside the work tree.", "Check --repo and the paths.")
    changed = (change.path for change in session.store.diff(upstream, tree))
    return {path for path in changed if not named.isdisjoint((root / path, *(root / path).parents))}
