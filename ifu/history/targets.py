"""The fork's own branches, which IFUs land on. ifu never commits to one."""

import re

from ifu.git.repo import Repo
from ifu.history.names import target_of
from ifu.model.errors import UsageError
from ifu.session import Session


def branch_named(repo: Repo, ref: str) -> str:
    """The branch that a ref stands for, here or on a remote. Empty for a tag or a commit."""
    found = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", repo.full_name(ref))
    return found[1] if found else ""


def is_target(session: Session, name: str, planned: str) -> bool:
    """By the config, by --fork, or as the `planned` target of the merge at hand.

    If none of them names a target, the default branch of the fork's remote is taken for it.
    """
    config, repo = session.config, session.repo

    def meant_by(ref: str | None) -> str:
        branch = branch_named(repo, ref) if ref else ""
        return target_of(branch) or branch

    configured = (config.fork.branch, *(each.branch for each in config.targets))
    named = {planned, meant_by(session.fork_hint), *configured} - {""}
    return name in (named or {meant_by(f"refs/remotes/{config.fork.remote}/HEAD")})


def check_writable(session: Session, name: str, planned: str) -> None:
    if not name:
        raise UsageError("No branch is checked out.", "Switch to the IFU branch, or pass --branch.")
    if is_target(session, name, planned):
        raise UsageError(
            f"{name} is the target, which ifu never changes.",
            "Keep the merge on a branch of its own. Switch to that, or name it with --branch.",
        )
