"""What a person needs to know about each conflict: its place, its owners and its commits."""

from collections.abc import Callable

from msgspec.structs import replace

from ifu.config.settings import bare_config
from ifu.git.store import Store
from ifu.history.attribution import PathHistory, UpstreamHistory
from ifu.history.profiles import profile_of
from ifu.model.conflicts import Conflict
from ifu.model.objects import MAX_FILE_BYTES, Commit, Entry, is_binary
from ifu.model.plan import Plan
from ifu.model.report import Context, Report
from ifu.model.sides import Sides
from ifu.model.value import encode
from ifu.report.owners import GITEA_LOCATION, LOCATIONS, owners_by_path
from ifu.report.patches import patch, text_of
from ifu.report.summary import by_path
from ifu.report.surroundings import OneSidedFile, surroundings, views
from ifu.session import Session
from ifu.system.disk_cache import fingerprint
from ifu.text.lines import split_lines

Commits = tuple[Commit, ...]


def with_contexts(session: Session, report: Report, only: str = "") -> Report:
    """The context of each conflict that is left, or `only` of one file's."""
    contexts = dict(report.contexts or {})
    files = by_path(
        c for c in report.open_conflicts if c.id not in contexts and only in ("", c.path)
    )
    every = by_path(report.conflicts)
    merge = fingerprint(report.plan.commits, bare_config(session.config))

    def key(path: str) -> object:
        conflicts = [(c.id, c.line, c.needs_person, c.hunk, c.whole) for c in every[path]]
        asked = [conflict.id for conflict in files[path]]
        return "contexts", merge, path, session.store.entry(report.tree, path), conflicts, asked

    def read(paths: list[str]) -> list[dict[str, Context]]:
        return _read_contexts(session, report, {path: files[path] for path in paths})

    for in_file in session.results.each(list(files), key, dict[str, Context], read):
        contexts |= in_file
    return replace(report, contexts=contexts)


def _read_contexts(
    session: Session, report: Report, files: dict[str, list[Conflict]]
) -> list[dict[str, Context]]:
    store, plan, every = session.store, report.plan, by_path(report.conflicts)
    former = _former_names(store, plan, files)
    paths = {path for left in files.values() for conflict in left for path in _paths(conflict)}
    fork = PathHistory(store, plan.base, plan.fork, paths, former)
    upstream = UpstreamHistory(store, plan.base, plan.upstream, paths, former)
    owners = _owners(session, plan.fork)

    def explained(path: str) -> dict[str, Context]:
        left, applied = files[path], {}
        found = [
            (c, Context(patches=_patches(store, c)), _touching(fork, c), _touching(upstream, c))
            for c in left
            if c.whole
        ]
        if marked := [conflict for conflict in left if conflict.hunk]:
            places, sides = _in_file(session, report, path, every[path])
            applied = {c.id: places[c.id] for c in every[path] if c.hunk and not c.needs_person}
            found += zip(
                marked,
                (places[conflict.id] for conflict in marked),
                _behind(fork, sides, sides.fork, marked),
                _behind(upstream, sides, sides.upstream, marked),
                strict=True,
            )
        return applied | {
            c.id: replace(context, owners=owners(path), fork_commits=ours, upstream_commits=theirs)
            for c, context, ours, theirs in found
        }

    fork.load()
    upstream.load()
    return session.spread(explained, list(files))


def with_applied_contexts(session: Session, report: Report, only: str = "") -> Report:
    """The page marks guards in what the rules resolved too. That takes no history."""
    contexts = dict(report.contexts or {})
    for path, conflicts in by_path(report.conflicts).items():
        if only in ("", path) and any(
            conflict.hunk and conflict.id not in contexts for conflict in conflicts
        ):
            found = _in_file(session, report, path, conflicts)[0]
            contexts |= {c.id: found[c.id] for c in conflicts if c.hunk and not c.needs_person}
    return replace(report, contexts=contexts)


def _in_file(
    session: Session, report: Report, path: str, conflicts: list[Conflict]
) -> tuple[dict[str, Context], Sides[OneSidedFile]]:
    sides = views(session.store.file(report.tree, path) or b"", [c for c in conflicts if c.hunk])
    return surroundings(path, sides, profile_of(session, report.plan).guards), sides


def _behind(
    history: PathHistory, sides: Sides[OneSidedFile], side: OneSidedFile, left: list[Conflict]
) -> list[Commits]:
    path = left[0].path
    # Neither side changed the lines beside a hunk. With them, a deletion has a place too.
    spans = [range(max(0, side.spans[c.id].start - 1), side.spans[c.id].stop + 1) for c in left]
    found = history.behind(path, spans, side.text)
    for commits, conflict in zip(found, left, strict=True):
        # Where code was moved or rewritten, the diffs lose track. Its longest line is still there.
        before, after = (set(split_lines(view.arms[conflict.id])) for view in (sides.base, side))
        if not commits and (changed := before ^ after):
            commits += history.changing(path, max(sorted(changed), key=len))
    return list(map(tuple, found))


def _touching(history: PathHistory, conflict: Conflict) -> Commits:
    commits = dict.fromkeys(
        commit for path in _paths(conflict) for commit in history.touching(path)
    )
    return tuple(sorted(commits, key=lambda commit: commit.date, reverse=True))


def _paths(conflict: Conflict) -> list[str]:
    whole = conflict.whole
    return [conflict.path, *((*whole.as_fork, *whole.as_upstream) if whole else ())]


def _former_names(store: Store, plan: Plan, files: dict[str, list[Conflict]]) -> dict[str, str]:
    """Finding renames is slow, so it is done only for a side that has a conflicted new name."""
    new = [
        path
        for path, conflicts in files.items()
        if conflicts[0].kind != "add/add" and store.entry(plan.base, path) is None
    ]
    return {
        change.path: change.old_path
        for tip in (plan.fork, plan.upstream)
        if any(store.entry(tip, path) for path in new)
        for change in store.diff(plan.base, tip, renames=True)
        if change.path != change.old_path
    }


def _patches(store: Store, conflict: Conflict) -> tuple[bytes, bytes]:
    base, fork, upstream = conflict.whole.entries if conflict.whole else (None, None, None)
    return _patch(store, base, fork), _patch(store, base, upstream)


def _patch(store: Store, old: Entry | None, new: Entry | None) -> bytes:
    """Empty unless both are text. That a side deleted a file says more than its lines would."""
    if new is None or not new.is_file:
        return b""
    before = store.read(old.oid) if old and old.is_file else b""
    after = store.read(new.oid)
    if before is None or after is None:
        return b""
    if any(is_binary(data) or len(data) > MAX_FILE_BYTES for data in (before, after)):
        return b""
    return encode(text_of(patch(before, after)))


def _owners(session: Session, fork: str) -> Callable[[str], tuple[str, ...]]:
    """From the fork's commit: upstream's file names upstream's people."""
    for location in LOCATIONS:
        if (content := session.store.file(fork, location)) is not None:
            return owners_by_path(content, gitea=location == GITEA_LOCATION)
    return lambda path: ()
