"""Find the fork's merges of upstream in its history: by ifu's records, or else by ancestry."""

from ifu.git.log import search, walk
from ifu.history.authorship import own_record
from ifu.history.planning.upstream import upstream_commit, upstream_remote
from ifu.history.records import Record
from ifu.model.errors import UsageError
from ifu.model.objects import Commit
from ifu.model.plan import Plan
from ifu.model.value import Value
from ifu.session import Session


class MergeStep(Value, frozen=True):
    """A merge commit. In a catch-up, the target is the fork and the IFU branch is upstream."""

    commit: str
    plan: Plan
    record: Record | None


def upstream_merges(session: Session, tip: str, upstream: str | None = None) -> list[MergeStep]:
    """The fork's merges of upstream, newest first. `upstream` is a commit of upstream's."""
    store = session.store
    if upstream is None and upstream_remote(session):
        upstream = upstream_commit(session, session.config.fork.branch)[0]
    if upstream is None:
        recorded = search(store, "^Ifu-Kind: merge", "--merges", tip)
        if not recorded:
            raise UsageError(
                "ifu cannot tell which merges are upstream's.",
                "Set `upstream.url` in ifu.yaml, or pass --upstream REF.",
            )
        return [step for commit in recorded if (step := recorded_step(session, commit))]
    steps = (step_of(session, *merge) for merge in _merges_of(session, tip, upstream))
    return [step for step in steps if step and not step.plan.up_to_date]


def _merges_of(session: Session, tip: str, upstream: str) -> list[tuple[str, str, str]]:
    """Each merge that has one parent of upstream's: the commit, the fork's side, upstream's."""
    commits = walk(session.store, "--topo-order", tip, f"^{upstream}")
    own = {commit.sha for commit in commits}
    merges = []
    for commit in commits:
        if len(commit.parents) == 2 and len(own.intersection(commit.parents)) == 1:
            fork, merged = sorted(commit.parents, key=lambda parent: parent not in own)
            merges.append((commit.sha, fork, merged))
    return merges


def step_of(session: Session, commit: str, fork: str, upstream: str) -> MergeStep | None:
    bases = session.store.merge_bases(fork, upstream)
    target = session.config.fork.branch
    return MergeStep(commit, Plan(fork, upstream, bases[0], target), None) if bases else None


def recorded_step(session: Session, commit: Commit) -> MergeStep | None:
    if (record := own_record(session.store, commit)) is None:
        return None
    fork, upstream = commit.parents[::-1] if record.kind == "catch-up" else commit.parents
    chosen = "chosen-base" in record.options
    plan = Plan(fork, upstream, record.base, record.target, record.source, chosen)
    return MergeStep(commit.sha, plan, record)


def recorded_start(session: Session, tip: str) -> MergeStep | None:
    skipped = 0
    # One at a time: git stops at the first match, and the whole history can be long.
    while found := search(
        session.store, "^Ifu-Kind: merge", "--merges", "-1", f"--skip={skipped}", tip
    ):
        step = recorded_step(session, found[0])
        if step and step.record and "update" not in step.record.options:
            return step
        skipped += 1
    return None


def unrecorded_start(session: Session, tip: str) -> MergeStep | None:
    store, hint = session.store, session.upstream_hint
    if hint or upstream_remote(session):
        upstream = upstream_commit(session, session.config.fork.branch, hint, offline=True)[0]
        merges = _merges_of(session, tip, upstream)
    else:
        fork = session.fork_hint and session.repo.commit(session.fork_hint)
        merges = []
        for commit in walk(store, "--first-parent", "--merges", "-1", tip):
            first, second = commit.parents[:2]
            swapped = (
                fork and store.is_ancestor(second, fork) and not store.is_ancestor(first, fork)
            )
            merges.append((commit.sha, second, first) if swapped else (commit.sha, first, second))
    steps = (step_of(session, *merge) for merge in merges)
    return next((step for step in steps if step and not step.plan.up_to_date), None)
