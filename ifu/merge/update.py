"""Merge the moved target, or a newer upstream, into an IFU branch that holds people's work."""

from msgspec.structs import replace

from ifu.git.worktree import advance
from ifu.history.branch import Branch, read_branch, recorded_branch
from ifu.history.commits import record_of, write_commit
from ifu.history.records import Record
from ifu.history.targets import check_writable
from ifu.merge.handoff.status import status
from ifu.merge.merge import MergeOptions, merge_subject
from ifu.merge.porting.branch import port_branch
from ifu.merge.reopen import combine_update
from ifu.model.errors import UsageError
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.session import Session
from ifu.text.phrases import short


def branch_to_update(session: Session, target: str, name: str | None) -> Branch:
    """The named branch, else the checked-out IFU branch, else the target's newest."""
    repo, remote = session.repo, f"refs/remotes/{session.config.fork.remote}/"
    pattern = name or f"{target}_IFU_*"
    tips = {
        ref.removeprefix(prefix): tip
        for prefix in (remote, "refs/heads/")
        for ref, tip in repo.refs(prefix + pattern).items()
    }
    names = sorted(tips, reverse=True)
    if not name and (current := repo.current_branch()) and current != target:
        tips[current] = repo.commit("HEAD")
        names.insert(0, current)
    for found in names:
        branch = recorded_branch(session, tips[found], found)
        if branch and (name or branch.plan.target == target):
            return branch
    raise UsageError(
        f"There is no IFU branch {name or f'of {target}'} to update.",
        "Fetch it, name it with --branch, or merge without --update.",
    )


def update(session: Session, branch: Branch, plan: Plan, options: MergeOptions) -> Report:
    """Commits are only ever added, so every resolution stays."""
    store = session.store
    if store.is_ancestor(branch.merges[0].commit, plan.fork):
        raise UsageError(f"{branch.name} has already landed.", "Merge without --update.")
    check_writable(session, branch.name, plan.target)
    if plan.chosen_base and plan.base != branch.plan.base:
        raise UsageError(
            f"An earlier IFU was reverted or squashed on {plan.target} after {branch.name} began, "
            "and an update would merge that wrongly.",
            "Start a new branch with `ifu merge --branch NAME`. It offers the answers again.",
        )
    options = options.on(branch)
    tip, whole = branch.tip, branch.plan
    if not store.is_ancestor(plan.fork, tip):
        session.progress(f"Merging {plan.target} into {branch.name}")
        whole = replace(whole, fork=plan.fork)
        tip = _step(session, branch.plan, tip, record_of("catch-up", "", whole), options)
    if not store.is_ancestor(plan.upstream, tip):
        session.progress(f"Merging upstream's {plan.source} into {branch.name}")
        before, whole = whole, replace(whole, upstream=plan.upstream, source=plan.source)
        tip = _step(session, before, tip, record_of("merge", "", whole), options)
    if tip == branch.tip:
        report, note = status(session, branch), f"{branch.name} is already up to date."
        return replace(report, notes=(*report.notes, *plan.notes, note))
    merged = read_branch(session, tip, branch.name)
    report = port_branch(session, merged, status(session, merged, with_audit=False), options.fixes)
    advance(session.repo, branch.name, branch.tip, report.commit)
    return replace(report, notes=(*report.notes, *plan.notes))


def _step(session: Session, whole: Plan, tip: str, record: Record, options: MergeOptions) -> str:
    catch_up = record.kind == "catch-up"
    incoming = record.fork if catch_up else record.upstream
    bases = session.store.merge_bases(tip, incoming)
    if not bases:
        raise UsageError(f"{short(incoming)} shares no history with the branch.", "Check the refs.")
    sides = (incoming, tip) if catch_up else (tip, incoming)
    plan = Plan(*sides, bases[0], record.target, record.source)
    report = combine_update(session, plan, whole, catch_up, options.accept_proposals)
    record = replace(
        record,
        tree=report.tree,
        base=plan.base,
        options=("update", *options.recorded(plan)),
        left=tuple(conflict.id for conflict in report.open_conflicts),
    )
    subject = f"Merge {plan.target} at {short(incoming)} into its IFU branch"
    return write_commit(
        session, record, (tip, incoming), subject if catch_up else merge_subject(plan)
    )
