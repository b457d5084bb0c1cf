"""Find the fork's commit, upstream's, and the base between them."""

import re
from fnmatch import fnmatchcase

from ifu.errors import IfuError, UsageError, did_you_mean
from ifu.git.remote import Remote
from ifu.git.repo import Repo
from ifu.merge.plan import Plan
from ifu.stages.ancestry import with_base
from ifu.stages.session import Session
from ifu.value import Value

_PRERELEASE = re.compile(r"(?i)[-._]?(rc|alpha|beta|dev|pre|a|b)(?=[-._]?\d*$)")
_HEX = re.compile(r"[0-9a-f]{7,40}")


class Request(Value, frozen=True):
    """What the command line says. The config supplies the rest."""

    fork: str | None = None
    upstream: str | None = None
    target: str | None = None
    published: bool = False  # start from the remote's branch even if the local one is ahead


def target_branches(session: Session, request: Request) -> list[str]:
    """The fork's branches that this request covers."""
    config, repo = session.config, session.repo
    if request.target:
        return [request.target]
    if request.fork and (branch := _branch_named(repo, request.fork)):
        return [branch]
    if config.targets:
        return [target.branch for target in config.targets]
    if default := config.fork.branch or repo.current_branch():
        return [re.sub(r"_IFU_\d{8}$", "", default)]
    if request.fork:
        return ["fork"]
    raise UsageError("No branch is checked out.", "Set `fork.branch`, or pass --target BRANCH.")


def _branch_named(repo: Repo, ref: str) -> str:
    full = repo.attempt("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", ref)
    found = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)\n", full.stdout.decode())
    return found[1] if found else ""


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
    configured = {each.branch: each.upstream for each in session.config.targets}
    wanted = request.upstream or configured.get(target, session.config.upstream.ref)
    upstream, source = _upstream_commit(session, request, wanted)
    return with_base(session, Plan(fork, upstream, "", target, source, notes=notes))


def _fork_commit(session: Session, target: str, published: bool) -> tuple[str, tuple[str, ...]]:
    repo, name = session.repo, session.config.fork.remote
    local = repo.find(f"refs/heads/{target}")
    remote = None
    if name in repo.remotes:
        session.progress(f"Fetching {target} from {name}")
        remote = fetch_branch(repo, name, target)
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


def fetch_branch(repo: Repo, remote_name: str, branch: str) -> str | None:
    """The commit of a branch on the fork's remote, or None if it has no such branch."""
    remote, ref = Remote(repo, remote_name), f"refs/heads/{branch}"
    sha = remote.refs(ref).get(ref)
    if sha and not repo.store.has(sha):
        remote.fetch(ref)
    return sha


def upstream_remote(session: Session) -> Remote | None:
    location = session.config.upstream.url or ("upstream" in session.repo.remotes and "upstream")
    return Remote(session.repo, location) if location else None


def _upstream_commit(session: Session, request: Request, wanted: str) -> tuple[str, str]:
    """The commit, and the name that it was found under."""
    repo = session.repo
    local = repo.find(wanted) if request.upstream or _HEX.fullmatch(wanted) else None
    # With --upstream alone, `main` means upstream's main and not the fork's.
    if local and (request.fork or not repo.find(f"refs/heads/{wanted}")):
        return local, wanted
    remote = upstream_remote(session)
    if remote is None:
        if not request.upstream:
            raise UsageError(
                "No upstream is configured.", "Run `ifu init`, or pass --fork and --upstream."
            )
        tags = [ref.removeprefix("refs/tags/") for ref in repo.refs("refs/tags")]
        wanted = newest_tag(wanted, tags) or wanted
        return repo.commit(wanted), wanted
    session.progress(f"Fetching {wanted} from upstream")
    if fetched := _fetch_upstream(remote, wanted):
        return fetched
    if local:
        return local, wanted
    names = [ref.split("/", 2)[2] for ref in remote.refs("refs/heads/*", "refs/tags/*[!}]")]
    hint = did_you_mean(wanted, names)
    raise UsageError(
        f"Upstream has no branch, tag or commit `{wanted}`.",
        hint if hint.startswith("Did") else "Check `upstream.ref`.",
    )


def _fetch_upstream(remote: Remote, wanted: str) -> tuple[str, str] | None:
    refs = remote.refs("HEAD", "refs/heads/*", "refs/tags/*", wanted)
    tags = [
        r.removeprefix("refs/tags/") for r in refs if r.startswith("refs/tags/") and "^" not in r
    ]
    wanted = newest_tag(wanted, tags) or wanted
    repo = remote.repo
    for ref in (wanted, f"refs/heads/{wanted}", f"refs/tags/{wanted}"):
        if ref in refs:
            sha = refs.get(f"{ref}^{{}}", refs[ref])
            kept = _kept_ref(wanted)
            if repo.find(kept) != sha:
                remote.fetch(f"+{ref}:{kept}")
            return repo.commit(kept), wanted
    if not _HEX.fullmatch(wanted):
        return None
    # A server gives out no commit by a short name, and not always by its full one.
    remote.fetch("+refs/heads/*:refs/ifu/heads/*", "+refs/tags/*:refs/ifu/tags/*")
    if repo.find(wanted) is None and len(wanted) == 40:
        try:
            remote.fetch(f"+{wanted}:{_kept_ref(wanted)}")
        except IfuError:
            return None
    return (found, wanted) if (found := repo.find(wanted)) else None


def _kept_ref(name: str) -> str:
    """Flat, so that `release` and `release/1.0` do not collide."""
    return f"refs/ifu/upstream/{name.replace('/', '%2F')}"


def newest_tag(pattern: str, tags: list[str]) -> str | None:
    """The highest version that matches. A release candidate counts only if no release does."""
    if not re.search(r"[*?\[]", pattern):
        return None

    def version(tag: str) -> tuple[bool, list[int], str]:
        return not _PRERELEASE.search(tag), [int(n) for n in re.findall(r"\d+", tag)], tag

    return max((tag for tag in tags if fnmatchcase(tag, pattern)), key=version, default=None)
