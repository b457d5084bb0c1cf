"""Read an IFU branch back from git: its merges, its two sides, and who has committed to it."""

import re

from msgspec.structs import replace

from ifu.errors import UsageError
from ifu.git.log import search, walk
from ifu.history.records import Record, read_records
from ifu.merge.plan import Plan
from ifu.merge.sides import Commit
from ifu.stages.plan.ancestry import complete_history
from ifu.stages.plan.upstream import upstream_commit, upstream_remote
from ifu.stages.session import Session
from ifu.value import Value

_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40})", re.MULTILINE)


class NoMerge(UsageError):
    pass


class Step(Value, frozen=True):
    """A merge commit. In a catch-up, the target is the fork and the IFU branch is upstream."""

    commit: str
    plan: Plan
    record: Record | None


class Branch(Value, frozen=True):
    name: str  # empty for a commit that was named directly
    tip: str
    plan: Plan  # the newest commits of the fork and of upstream that it holds
    merges: tuple[Step, ...]  # the first merge, then ifu's updates
    records: tuple[Record, ...]  # oldest first
    touched: bool  # a person has committed to it
    stamps: tuple[str, ...] = ()  # ifu's commits of headers
    by_hand: tuple[str, ...] = ()  # people's own commits, merges aside

    @property
    def options(self) -> tuple[str, ...]:
        record = self.merges[-1].record
        return record.options if record else ()


def open_branch(session: Session, name: str | None = None) -> Branch:
    """The named IFU branch, local or on the fork's remote; by default the checked-out one."""
    repo = session.repo
    name = name or repo.current_branch()
    if name is None:
        return read_branch(session, repo.commit("HEAD"))
    remote = session.config.fork.remote
    short = name.removeprefix(f"{remote}/")
    for found, ref in ((name, f"refs/heads/{name}"), (short, f"refs/remotes/{remote}/{short}")):
        if tip := repo.find(ref):
            return read_branch(session, tip, found)
    raise UsageError(f"There is no branch `{name}`.", "Fetch it, or make one with `ifu merge`.")


def read_branch(session: Session, tip: str, name: str = "") -> Branch:
    """The newest upstream merge at or before `tip`, with all that followed it."""
    if session.repo.shallow:
        complete_history(session)
    first = _recorded_start(session, tip) or _unrecorded_start(session, tip)
    if first is None:
        raise NoMerge(
            f"{name or tip[:10]} holds no upstream merge.",
            "Check out an IFU branch, name one with --branch, or make one with `ifu merge`.",
        )
    return _follow(session, first, tip, name)


def recorded_branch(session: Session, tip: str, name: str) -> Branch | None:
    """Like `read_branch`, but only for a merge that ifu made. It needs no network."""
    first = _recorded_start(session, tip)
    return _follow(session, first, tip, name) if first else None


def upstream_merges(session: Session, tip: str, upstream: str | None = None) -> list[Step]:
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
        return [step for commit in recorded if (step := _recorded_step(session, commit))]
    steps = (_step(session, *merge) for merge in _merges_of(session, tip, upstream))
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


def _step(session: Session, commit: str, fork: str, upstream: str) -> Step | None:
    bases = session.store.merge_bases(fork, upstream)
    target = session.config.fork.branch
    return Step(commit, Plan(fork, upstream, bases[0], target), None) if bases else None


def is_automatic(session: Session, commit: Commit) -> bool:
    """Whether it holds no person's work: ifu wrote it, unasked, and nobody has amended it."""
    record = _own_record(session, commit)
    if record is None or record.kind == "resolve":
        return False
    return record.tree == session.store.tree_of(commit.sha)


def _own_record(session: Session, commit: Commit) -> Record | None:
    """Not one that a squash, a cherry-pick or the forge's merge commit quotes."""
    records = read_records(session.store.message(commit.sha))
    if len(records) != 1:
        return None
    record = records[0]
    merged = {"merge": (record.upstream,), "catch-up": (record.fork,)}.get(record.kind, ())
    return record if commit.parents[1:] == merged else None


def _recorded_step(session: Session, commit: Commit) -> Step | None:
    if (record := _own_record(session, commit)) is None:
        return None
    fork, upstream = commit.parents[::-1] if record.kind == "catch-up" else commit.parents
    chosen = "chosen-base" in record.options
    plan = Plan(fork, upstream, record.base, record.target, record.source, chosen)
    return Step(commit.sha, plan, record)


def _recorded_start(session: Session, tip: str) -> Step | None:
    skipped = 0
    # One at a time: git stops at the first match, and the whole history can be long.
    while found := search(
        session.store, "^Ifu-Kind: merge", "--merges", "-1", f"--skip={skipped}", tip
    ):
        step = _recorded_step(session, found[0])
        if step and step.record and "update" not in step.record.options:
            return step
        skipped += 1
    return None


def _unrecorded_start(session: Session, tip: str) -> Step | None:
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
    steps = (_step(session, *merge) for merge in merges)
    return next((step for step in steps if step and not step.plan.up_to_date), None)


def _follow(session: Session, first: Step, tip: str, name: str) -> Branch:
    store = session.store
    later = walk(store, "--ancestry-path", "--topo-order", "--reverse", f"{first.commit}..{tip}")
    inside = {first.commit, *(commit.sha for commit in later)}
    unlanded = {first.commit}
    plan, merges, stamps, by_hand = first.plan, [first], [], []
    records = {first.commit: [first.record] if first.record else []}
    reverts: dict[str, str] = {}
    touched = not first.record or first.record.tree != store.tree_of(first.commit)
    for commit in later:
        if commit.parents[0] in unlanded:
            unlanded.add(commit.sha)
        record = _own_record(session, commit)
        records[commit.sha] = [record] if record else _quoted_answers(session, commit)
        reverts |= dict.fromkeys(_REVERTS.findall(store.message(commit.sha)), commit.sha)
        touched |= not is_automatic(session, commit)
        if not record and len(commit.parents) == 1:
            by_hand.append(commit.sha)
        if record and record.kind == "headers":
            stamps.append(commit.sha)
        if record and len(commit.parents) == 2 and (step := _recorded_step(session, commit)):
            merges.append(step)
            plan = replace(plan, fork=record.fork, upstream=record.upstream, source=record.source)
            continue
        for parent in set(commit.parents) - inside:
            if store.is_ancestor(plan.fork, parent):
                plan = replace(plan, fork=parent)
            elif store.is_ancestor(plan.upstream, parent):
                own = next(other for other in commit.parents if other != parent)
                if commit.sha not in unlanded and (step := _step(session, commit.sha, own, parent)):
                    return _follow(session, step, tip, name)
                plan = replace(plan, upstream=parent)
    standing = _standing(records, reverts)
    return Branch(name, tip, plan, tuple(merges), standing, touched, tuple(stamps), tuple(by_hand))


def _quoted_answers(session: Session, commit: Commit) -> list[Record]:
    """People's answers still count after they squash their commits into one."""
    return [r for r in read_records(session.store.message(commit.sha)) if r.kind == "resolve"]


def _standing(records: dict[str, list[Record]], reverts: dict[str, str]) -> tuple[Record, ...]:
    """Without the answers that `git revert` took back."""

    def is_reverted(commit: str) -> bool:
        return commit in reverts and not is_reverted(reverts[commit])

    return tuple(
        record
        for commit, in_commit in records.items()
        for record in in_commit
        if record.kind != "resolve" or not is_reverted(commit)
    )
