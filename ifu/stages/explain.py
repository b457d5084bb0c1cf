"""Add to a Report what history and the files say about it. It changes no result."""

from collections.abc import Callable

from msgspec.structs import replace

from ifu.config.forge import ForgeKind, PullRequestSettings
from ifu.errors import UsageError
from ifu.forge.address import locate
from ifu.git.log import walk
from ifu.git.store import Store
from ifu.history.attribution import History
from ifu.history.hand_edits import hand_edits
from ifu.merge.model import Conflict, PathConflict
from ifu.merge.plan import Plan
from ifu.merge.sides import MAX_FILE_BYTES, Commit, Entry, is_binary
from ifu.report.areas import by_area
from ifu.report.links import Links, safe_url
from ifu.report.model import Context, Report
from ifu.report.owners import GITEA_LOCATION, LOCATIONS, owners_by_path
from ifu.report.patches import patch
from ifu.report.summary import by_path
from ifu.report.surroundings import View, surroundings, views
from ifu.stages.session import Session
from ifu.value import encode


def explain(session: Session, report: Report) -> Report:
    """Everything that a page or a pull request shows. What is there already is kept."""
    if report.scope != "merge" or report.plan.up_to_date:
        return report
    store, plan = session.store, report.plan
    report = with_contexts(session, report)
    if report.areas is None:
        commits = walk(store, plan.upstream, f"^{plan.base}", changes=True)
        areas = by_area([commit for commit in commits if len(commit.parents) < 2])
        total = report.upstream_commits or len(commits)
        report = replace(report, areas=areas, upstream_commits=total)
    if report.hand_edits is None and report.commit:
        report = replace(report, hand_edits=hand_edits(store, plan, report.commit))
    return report


def with_contexts(session: Session, report: Report) -> Report:
    """The context of each conflict that is left. It walks each side's history once."""
    contexts = dict(report.contexts or {})
    files = by_path(c for c in report.open_conflicts if c.id not in contexts)
    if not files:
        return replace(report, contexts=contexts)
    store, plan = session.store, report.plan
    fork, upstream = (_Side(store, plan, tip, files) for tip in (plan.fork, plan.upstream))
    owners = _owners(session, plan.fork)
    for path, conflicts in files.items():
        if marked := [conflict for conflict in conflicts if conflict.whole is None]:
            sides = views(store.file(report.tree, path) or b"", marked)
            for conflict, context, in_fork, in_upstream in zip(
                marked,
                surroundings(path, sides, session.config.guards),
                fork.behind(path, sides.fork),
                upstream.behind(path, sides.upstream),
                strict=True,
            ):
                contexts[conflict.id] = replace(
                    context, owners=owners(path), fork_commits=in_fork, upstream_commits=in_upstream
                )
        for conflict in conflicts:
            if whole := conflict.whole:
                base, *entries = whole.entries
                contexts[conflict.id] = Context(
                    owners=owners(path),
                    fork_commits=fork.touching(whole),
                    upstream_commits=upstream.touching(whole),
                    patches=(_patch(store, base, entries[0]), _patch(store, base, entries[1])),
                )
    return replace(report, contexts=contexts)


class _Side:
    """One side's history of the conflicted files, under the names that it has for them."""

    def __init__(
        self, store: Store, plan: Plan, tip: str, files: dict[str, list[Conflict]]
    ) -> None:
        former = _former_names(store, plan, files)
        wholes = [c.whole for conflicts in files.values() for c in conflicts if c.whole]
        paths = {*files, *(path for whole in wholes for path in _paths(whole))}
        self._history = History(store, plan.base, tip, paths, former)

    def behind(self, path: str, view: View) -> list[tuple[Commit, ...]]:
        # Neither side changed the lines beside a hunk. With them, a deletion has a place too.
        spans = [range(max(0, span.start - 1), span.stop + 1) for span in view.spans]
        return list(map(tuple, self._history.behind(path, spans, view.text)))

    def touching(self, whole: PathConflict) -> tuple[Commit, ...]:
        commits = (commit for path in _paths(whole) for commit in self._history.touching(path))
        return tuple(sorted(dict.fromkeys(commits), key=lambda commit: commit.date, reverse=True))


def _paths(whole: PathConflict) -> list[str]:
    return list(dict.fromkeys((whole.path, *whole.as_fork, *whole.as_upstream)))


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
    return encode("".join(f"{line}\n" for line in patch(before, after)))


def _owners(session: Session, fork: str) -> Callable[[str], tuple[str, ...]]:
    """From the fork's commit: upstream's file names upstream's people."""
    for location in LOCATIONS:
        if (content := session.store.file(fork, location)) is not None:
            return owners_by_path(content, gitea=location == GITEA_LOCATION)
    return lambda path: ()


def find_links(session: Session) -> Links:
    """From the config and the remotes. Nothing is asked of the network."""
    config, remotes = session.config, session.repo.remotes
    location = config.upstream.url or "upstream"
    forge, fork = _page(config.pr, remotes.get(config.fork.remote, ""))
    return Links(forge, fork, _page(PullRequestSettings(), remotes.get(location, location))[1])


def _page(settings: PullRequestSettings, remote_url: str) -> tuple[ForgeKind, str]:
    try:
        address = locate(settings, remote_url)
    except UsageError:
        return "github", ""
    return address.forge, safe_url(f"{address.site}/{address.repo}")
