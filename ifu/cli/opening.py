"""Open the repository and the config that a command's options name."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ifu.cli.options import TYPED_BRANCHES

if TYPE_CHECKING:
    from ifu.session import Session


def open_session(
    repo: Path, config: Path | None, fork: str | None = None, branch: str | None = None
) -> "Session":
    """It closes when the command ends. With no config on disk, `fork` or `branch` supplies it."""
    from ifu.cli.terminal import say
    from ifu.config.settings import Config
    from ifu.git.repo import Repo
    from ifu.history.find_config import config_file, find_config
    from ifu.history.planning.branch_names import with_short_names
    from ifu.session import Session

    opened = Repo(repo)
    context = click.get_current_context()
    context.call_on_close(opened.close)
    hints = context.meta.get("fork_hint"), context.meta.get("upstream_hint")
    session = Session(opened, Config(), say, *hints)

    def login() -> tuple[str, str] | None:
        from ifu.forge.location import git_login

        return git_login(session)

    opened.login = login
    if branch and not fork and config_file(opened, config) is None:
        from ifu.history.planning.plan import branch_anywhere

        fork = branch_anywhere(session, branch)
    session = Session(opened, find_config(opened, config, fork or hints[0]), say, *hints)
    session = with_short_names(session, context.meta.get(TYPED_BRANCHES, []))
    return session


def path_in(work_tree: Path | None, name: str) -> str:
    """A path as typed in the current folder, as the repository knows it."""
    if work_tree and Path(os.path.abspath(name)).is_relative_to(work_tree):
        return os.path.relpath(name, work_tree)
    return os.path.normpath(name)
