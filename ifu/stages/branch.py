"""Read an IFU branch back from git: its merges, its two sides, and who has committed to it."""

from ifu.errors import UsageError
from ifu.git.log import walk
from ifu.history.records import Record, read_records
from ifu.merge.plan import Plan
from ifu.stages.session import Session
from ifu.value import Value


class Step(Value, frozen=True):
    """A merge commit on the branch."""

    commit: str
    plan: Plan
    record: Record | None


class Branch(Value, frozen=True):
    name: str  # empty for a commit that was named directly
    tip: str
    plan: Plan  # the newest commits of the fork and of upstream that it holds
    merges: tuple[Step, ...]  # oldest first
    records: tuple[Record, ...]  # oldest first
    touched: bool  # a person has committed to it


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
    store = session.store
    for commit in walk(store, "--first-parent", "--merges", tip):
        fork, upstream = commit.parents[:2]
        record = next(iter(read_records(store.message(commit.sha))), None)
        base = store.merge_bases(fork, upstream)[0]
        plan = Plan(fork, upstream, base, *((record.target, record.source) if record else ()))
        step = Step(commit.sha, plan, record)
        return Branch(name, tip, plan, (step,), (record,) if record else (), tip != commit.sha)
    raise UsageError(f"{name or tip} holds no upstream merge.", "Make one with `ifu merge`.")
