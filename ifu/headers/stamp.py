"""Stamp the files of a tree, and commit the result."""

from collections.abc import Collection

from msgspec.structs import replace

from ifu.config.withheld import withheld_test
from ifu.git.worktree import advance
from ifu.headers.plan import MissingHeaders, Stamp, stamped
from ifu.history.branch import Branch
from ifu.history.commits import record_of, write_commit
from ifu.history.profiles import profile_of
from ifu.model.plan import Plan
from ifu.profile.header_habit import can_have_header
from ifu.profile.profile import Profile
from ifu.session import Session


def missing_headers(
    session: Session,
    profile: Profile,
    upstream: str,
    tree: str,
    touched: Collection[str],
    everywhere: bool = False,
) -> MissingHeaders:
    """The headers that the touched files lack, or with `everywhere` all files."""
    store, settings = session.store, session.config.headers
    changes = [
        change
        for change in store.diff(upstream, tree)
        if change.new and change.new.is_file and (everywhere or change.path in touched)
        if can_have_header(change.path, settings)
    ]
    store.prefetch_changes(changes)
    missing = MissingHeaders({}, {})
    for path, old, new, _ in changes:
        data = (new and store.read(new.oid)) or b""
        upstreams = (store.read(old.oid) or b"") if old and old.is_file else None
        stamp = Stamp(settings, profile.headers, session.today.year, path in touched)
        result, refusal = stamped(path, data, upstreams, stamp)
        if refusal:
            missing.refusals[path] = refusal
        elif result != data:
            missing.contents[path] = result
    return missing


def touched_paths(session: Session, before: str, tree: str) -> set[str]:
    """The changed paths, but not withheld ones, which differ only because they lag behind."""
    withheld = withheld_test(session.config)
    return {change.path for change in session.store.diff(before, tree) if not withheld(change.path)}


def stamp_tree(session: Session, plan: Plan, tree: str) -> tuple[str, tuple[str, ...]]:
    """The tree with headers on what the merge touched, and the paths that got one."""
    if not session.config.headers.enabled:
        return tree, ()
    touched = touched_paths(session, plan.fork, tree)
    contents = missing_headers(
        session, profile_of(session, plan), plan.upstream, tree, touched
    ).contents
    return session.store.write_files(tree, contents), tuple(contents)


def commit_headers(session: Session, plan: Plan, parent: str, tree: str) -> str:
    record = record_of("headers", tree, plan)
    return write_commit(session, record, [parent], "Update AMD copyright headers")


def restamp(session: Session, branch: Branch) -> Branch:
    """After people's fixes: one more commit on the local branch, if a header is missing."""
    if "no-headers" in branch.options:
        return branch
    tree, paths = stamp_tree(session, branch.plan, branch.tip)
    if not paths:
        return branch
    commit = commit_headers(session, branch.plan, branch.tip, tree)
    advance(session.repo, branch.name, branch.tip, commit)
    return replace(branch, tip=commit, stamps=(*branch.stamps, commit))
