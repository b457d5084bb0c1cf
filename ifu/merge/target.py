"""Whether an IFU branch still merges into its target, which may have moved since."""

from msgspec.structs import replace

from ifu.git.log import bases_of
from ifu.git.merge_tree import merge_commits
from ifu.history.names import target_of
from ifu.model.report import Report
from ifu.session import Session


def against_target(session: Session, report: Report, target_tip: str | None = None) -> Report:
    """Without `target_tip`, the newest that this clone knows of counts. Nothing is fetched."""
    target_tip = target_tip or _known_tip(session, report)
    paths = _conflicts(session, report.commit, target_tip) if target_tip and report.commit else ()
    return replace(report, target_conflicts=paths)


def _known_tip(session: Session, report: Report) -> str | None:
    repo, fork = session.repo, session.config.fork
    target = target_of(report.branch) or report.plan.target or fork.branch
    local, remote = (repo.find(f"refs/{at}/{target}") for at in ("heads", f"remotes/{fork.remote}"))
    is_ahead = local and remote and session.store.is_ancestor(remote, local)
    return local if is_ahead else remote or local


def _conflicts(session: Session, tip: str, target_tip: str) -> tuple[str, ...]:
    store = session.store
    bases = bases_of(store, target_tip, tip)
    if not bases or tip in bases or target_tip in bases:
        return ()
    changes = (change for side in (tip, target_tip) for change in store.diff(bases[0], side))
    store.prefetch_changes(changes)
    merged = merge_commits(store, target_tip, tip)
    # Some conflicts of folders have a message and no stages.
    return tuple(sorted({*merged.stages, *(message.paths[0] for message in merged.messages)}))
