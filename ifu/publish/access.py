"""Reach the forge, and learn before any work is done what it will not allow."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from ifu.forge.address import forge_address, known_address
from ifu.forge.base import Forge
from ifu.forge.gitea import Gitea
from ifu.forge.github import GitHub
from ifu.forge.http import Api
from ifu.git.log import walk
from ifu.history.planning.plan import fetch_branch, fork_remote
from ifu.model.errors import IfuError, UsageError
from ifu.model.plan import Plan
from ifu.session import Session
from ifu.system.lock import holding


@contextmanager
def open_forge(session: Session) -> Iterator[Forge]:
    fork_remote(session)
    address = forge_address(session)
    with closing(Api(address, session.progress)) as api:
        yield GitHub(api) if address.forge == "github" else Gitea(api)


def has_forge(session: Session) -> bool:
    """False for a fork that lives in plain git, with nothing in the config that needs more."""
    config = session.config
    return bool(config.pr.forge or config.pr.api or config.finish.issues or known_address(session))


def published_target(session: Session, target: str) -> str:
    remote = session.config.fork.remote
    if tip := fetch_branch(session.repo, remote, target):
        return tip
    raise UsageError(
        f"{remote} has no branch `{target}`.", "Push it, or correct `fork.branch` or --target."
    )


def exclusive(session: Session) -> AbstractContextManager[None]:
    """One publisher at a time in a clone."""
    message = "Waiting for another ifu in this clone to end"
    return holding(session.repo.git_dir / "ifu.lock", lambda: session.progress(message))


def check_access(forge: Forge) -> None:
    address = forge.api.address
    if forge.policy.archived:
        raise IfuError(f"{address.repo} is archived.", "Unarchive it, or correct `pr.repo`.")
    if forge.policy.may_push is False:
        raise IfuError(
            f"The token may read {address.repo}, but not write to it.",
            "Use one with the `repo` scope (classic), or with write access to contents, "
            "pull requests and commit statuses.",
        )


def landing_notes(forge: Forge) -> tuple[str, ...]:
    if forge.policy.merge_commits is not False:
        return ()
    return (
        f"{forge.api.address.repo} forbids merge commits. Allow them in its settings before this "
        "lands: a squash or a rebase drops upstream's history.",
    )


def warn_of_workflows(session: Session, forge: Forge, plan: Plan) -> None:
    """Withholding does not help: upstream's own commits are pushed too, and GitHub reads them."""
    allowed = forge.policy.may_push_workflows
    over_http = session.repo.remotes[session.config.fork.remote].startswith("http")
    if allowed or not over_http:
        return
    if walk(session.store, "-1", plan.upstream, f"^{plan.fork}", paths=[".github/workflows"]):
        lack = (
            "from this token: it lacks the `workflow` scope."
            if allowed is False
            else "unless the token has the `workflows: write` permission."
        )
        session.progress(
            "warning: upstream's commits change .github/workflows, which GitHub may refuse to "
            f"take {lack}"
        )
