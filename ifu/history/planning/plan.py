"""Find the fork's commit, upstream's, and the base between them."""

from msgspec.structs import replace

from ifu.git.log import bases_of
from ifu.git.names import check_one_meaning
from ifu.git.remote import Remote
from ifu.git.repo import Repo
from ifu.history.names import target_of
from ifu.history.planning.ancestry import with_base
from ifu.history.planning.branch_names import check_branch
from ifu.history.planning.upstream import upstream_commit, upstream_remote
from ifu.history.targets import branch_named
from ifu.model.errors import UsageError, did_you_mean
from ifu.model.plan import Plan
from ifu.model.value import Value
from ifu.session import Session


class Request(Value, frozen=True):
    """What the command line says. The config supplies the rest."""

    fork: str | None = None
    upstream: str | None = None
    target: str | None = None
    base: str | None = None
    published: bool = False  # start from the remote's branch even if the local one is ahead


def target_branches(session: Session, request: Request) -> list[str]:
    """The fork's branches that this request covers."""
    config, repo = session.config, session.repo
    if request.target:
        return [request.target]
    if request.fork and (branch := branch_named(repo, request.fork)):
        return [branch]
    if config.targets:
        return [target.branch for target in config.targets]
    if default := config.fork.branch or repo.current_branch():
        return [target_of(default) or default]
    if request.fork:
        return ["fork"]
    raise UsageError("No branch is checked out.", "Set `fork.branch`, or pass --target BRANCH.")


def make_plan(session: Session, request: Request) -> Plan:
    target, *others = target_branches(session, request)
    if others:
        choices = ", ".join([target, *others])
        raise UsageError(f"The config has several targets: {choices}.", "Pick one with --target.")
    notes: tuple[str, ...] = ()
    if request.fork:
        fork = session.repo.commit(request.fork)
    else:
        fork, notes = _fork_commit(session, target, request.published)
    upstream, source = upstream_commit(session, target, request.upstream, bool(request.fork))
    if request.base:
        return Plan(fork, upstream, session.repo.commit(request.base), target, source, True, notes)
    plan = with_base(session, Plan(fork, upstream, "", target, source, notes=notes))
    named = request.upstream if request.fork and plan.up_to_date else None
    if named and session.repo.find(named) and upstream_remote(session):
        note = (
            "With both --fork and --upstream, only this clone's refs are read; nothing is fetched."
        )
        return plan.noted(note)
    return plan


def _fork_commit(session: Session, target: str, published: bool) -> tuple[str, tuple[str, ...]]:
    repo, name = session.repo, session.config.fork.remote
    check_branch(session, target)
    local = repo.find(f"refs/heads/{target}")
    remote = None
    if name != "origin" and name not in repo.remotes:
        raise UsageError(
            f"`fork.remote` is `{name}`, but this clone has no such remote.",
            did_you_mean(name, list(repo.remotes)) or "Add it, or pass --fork.",
        )
    if name in repo.remotes:
        session.progress(f"Fetching {target} from {name}")
        remote = fetch_branch(repo, name, target, target in session.short_names)
    if remote is None:
        if local is None:
            known = [ref.removeprefix("refs/heads/") for ref in repo.refs("refs/heads")]
            raise UsageError(f"The fork has no branch `{target}`.", did_you_mean(target, known))
        return local, ()
    if local is None or repo.store.is_ancestor(local, remote):
        return remote, ()
    if not published and repo.store.is_ancestor(remote, local):
        return local, (f"The local {target} is ahead of {name}'s, and was used.",)
    return remote, (f"The local {target} has commits that {name} lacks. They were left out.",)


def branch_anywhere(session: Session, name: str) -> str | None:
    """A branch's commit, from this clone or else from the fork's remote."""
    repo, remote = session.repo, session.config.fork.remote
    for ref in (f"refs/heads/{name}", f"refs/remotes/{remote}/{name}", name):
        if sha := repo.find(ref):
            return sha
    for sha in repo.refs(f"refs/remotes/*/{name}").values():
        return sha
    return fetch_branch(repo, remote, name) if remote in repo.remotes else None


def fetch_branch(repo: Repo, remote_name: str, branch: str, or_tag: bool = False) -> str | None:
    """The commit of a branch on the fork's remote, or None if it has no such branch.

    `or_tag` says that the user could have meant a tag of that name.
    """
    remote, ref = Remote(repo, remote_name), f"refs/heads/{branch}"
    refs = remote.refs(ref, *([f"refs/tags/{branch}"] if or_tag else []))
    check_one_meaning(branch, refs, f"on {remote_name}")
    sha = refs.get(ref)
    if sha and not repo.store.has(sha):
        remote.fetch(ref)
    return sha


def up_to(session: Session, plan: Plan, upstream: str) -> Plan:
    """The plan for one of upstream's earlier commits."""
    bases = [] if plan.chosen_base else bases_of(session.store, plan.fork, upstream)
    return replace(plan, upstream=upstream, base=next(iter(bases), plan.base))


def fork_remote(session: Session) -> Remote:
    if remote := session.fork_remote:
        return remote
    name = session.config.fork.remote
    raise UsageError(
        f"The repository has no remote `{name}` to push to.",
        f"Add it with `git remote add {name} URL`, or set `fork.remote`.",
    )
