"""Read an IFU branch back from git: its merges, its two sides, and who has committed to it."""

from msgspec.structs import replace

from ifu.git.log import walk
from ifu.history.authorship import is_amended, is_automatic, own_record, reverted_by
from ifu.history.past_merges import (
    MergeStep,
    recorded_start,
    recorded_step,
    step_of,
    unrecorded_start,
)
from ifu.history.planning.ancestry import complete_history
from ifu.history.records import ANSWER_KINDS, Record, read_records
from ifu.history.reviews import Reviews, reviews_in
from ifu.model.assist import Unreviewed
from ifu.model.errors import UsageError
from ifu.model.objects import Commit
from ifu.model.plan import Plan
from ifu.model.value import Value
from ifu.session import Session
from ifu.text.phrases import short


class NoMerge(UsageError):
    pass


class Branch(Value, frozen=True):
    name: str  # empty for a commit that was named directly
    tip: str
    plan: Plan  # the newest commits of the fork and of upstream that it holds
    merges: tuple[MergeStep, ...]  # the first merge, then ifu's updates
    records: tuple[Record, ...]  # oldest first
    touched: bool  # a person or a model has committed to it
    stamps: tuple[str, ...] = ()  # ifu's commits of headers
    by_hand: tuple[str, ...] = ()  # people's own commits, merges aside
    unreviewed: tuple[Unreviewed, ...] = ()
    undone: frozenset[str] = frozenset()  # the ids for which people took a model's answer back

    @property
    def options(self) -> tuple[str, ...]:
        record = self.merges[-1].record
        return record.options if record else ()


def open_branch(session: Session, name: str | None = None) -> Branch:
    name, tip = branch_tip(session, name)
    return read_branch(session, tip, name)


def branch_tip(session: Session, name: str | None) -> tuple[str, str]:
    """The name and tip of a branch, local or on the fork's remote; by default, of HEAD."""
    repo = session.repo
    name = name or repo.current_branch()
    if name is None:
        return "", repo.commit("HEAD")
    remote = session.config.fork.remote
    bare = name.removeprefix(f"{remote}/")
    for found, ref in ((name, f"refs/heads/{name}"), (bare, f"refs/remotes/{remote}/{bare}")):
        if tip := repo.find(ref):
            return found, tip
    raise UsageError(f"There is no branch `{name}`.", "Fetch it, or make one with `ifu merge`.")


def read_branch(session: Session, tip: str, name: str = "") -> Branch:
    """The newest upstream merge at or before `tip`, with all that followed it."""
    if session.repo.shallow:
        complete_history(session)
    first = recorded_start(session, tip) or unrecorded_start(session, tip)
    if first is None:
        raise NoMerge(
            f"{name or short(tip)} holds no upstream merge.",
            "Check out an IFU branch, name one with --branch, or make one with `ifu merge`.",
        )
    return _follow(session, first, tip, name)


def recorded_branch(session: Session, tip: str, name: str) -> Branch | None:
    """Like `read_branch`, but only for a merge that ifu made. It needs no network."""
    first = recorded_start(session, tip)
    return _follow(session, first, tip, name) if first else None


def _follow(session: Session, first: MergeStep, tip: str, name: str) -> Branch:
    store = session.store
    later = walk(store, "--ancestry-path", "--topo-order", "--reverse", f"{first.commit}..{tip}")
    inside = {first.commit, *(commit.sha for commit in later)}
    unlanded = {first.commit}
    plan, merges, stamps, by_hand = first.plan, [first], [], []
    records = {first.commit: [first.record] if first.record else []}
    reverts: dict[str, str] = {}
    touched = not first.record or is_amended(store, first.commit, first.record)
    for commit in later:
        if commit.parents[0] in unlanded:
            unlanded.add(commit.sha)
        record = own_record(store, commit)
        records[commit.sha] = [record] if record else _quoted_answers(session, commit)
        reverts |= dict.fromkeys(reverted_by(store.message(commit.sha)), commit.sha)
        touched |= not is_automatic(store, commit)
        if not record and len(commit.parents) == 1:
            by_hand.append(commit.sha)
        if record and record.kind == "headers":
            stamps.append(commit.sha)
        if record and len(commit.parents) == 2 and (step := recorded_step(session, commit)):
            merges.append(step)
            plan = replace(plan, fork=record.fork, upstream=record.upstream, source=record.source)
            continue
        for parent in set(commit.parents) - inside:
            if store.is_ancestor(plan.fork, parent):
                plan = replace(plan, fork=parent)
            elif store.is_ancestor(plan.upstream, parent):
                own = next(other for other in commit.parents if other != parent)
                if commit.sha not in unlanded and (
                    step := step_of(session, commit.sha, own, parent)
                ):
                    return _follow(session, step, tip, name)
                plan = replace(plan, upstream=parent)
    standing, unreviewed, undone = _standing(records, reverts)
    commits = tuple(stamps), tuple(by_hand)
    return Branch(name, tip, plan, tuple(merges), standing, touched, *commits, unreviewed, undone)


def _quoted_answers(session: Session, commit: Commit) -> list[Record]:
    """People's answers still count after they squash their commits into one."""
    return [r for r in read_records(session.store.message(commit.sha)) if r.kind in ANSWER_KINDS]


def _standing(records: dict[str, list[Record]], reverts: dict[str, str]) -> Reviews:
    """Without the answers that `git revert` took back."""

    def is_reverted(commit: str) -> bool:
        return commit in reverts and not is_reverted(reverts[commit])

    every = [(commit, record) for commit, in_commit in records.items() for record in in_commit]
    found = reviews_in((c, r) for c, r in every if r.kind not in ANSWER_KINDS or not is_reverted(c))
    reverted = {i for c, r in every if r.answer and is_reverted(c) for i, _ in r.answer.items}
    return found._replace(undone=found.undone | reverted)
