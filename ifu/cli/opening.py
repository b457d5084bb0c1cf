"""The repository, the config and the commits that the shared options name."""

import os
from collections.abc import Iterable

import click

from ifu.cli.options import path_in, shared
from ifu.cli.terminal import say
from ifu.config.settings import Config
from ifu.git.repo import Repo
from ifu.history.find_config import config_file, find_config
from ifu.history.planning.branch_names import with_short_names
from ifu.history.planning.plan import Request, branch_anywhere
from ifu.session import Session
from ifu.system.environment import name_model_keys


def open_repo() -> Repo:
    """It closes when the command ends."""
    repo = Repo(shared().repo)
    click.get_current_context().call_on_close(repo.close)
    return repo


def open_session(fork: str | None = None, branch: str | None = None) -> Session:
    """With no config on disk, the commit of `fork`, or else of `branch`, supplies it."""
    given, repo = shared(), open_repo()
    hints = given.fork_hint, given.upstream_hint
    session = Session(repo, Config(), say, *hints)

    def login() -> tuple[str, str] | None:
        from ifu.forge.address import git_login

        return git_login(session)

    repo.login = login
    if branch and not fork and config_file(repo, given.config) is None:
        fork = branch_anywhere(session, branch)
    session = Session(repo, find_config(repo, given.config, fork or given.fork_hint), say, *hints)
    name_model_keys(session.config.assist.key_variables)
    session = with_short_names(session, given.typed_branches)
    return session


def open_on_branch() -> Session:
    """For a command that works on the IFU branch, whose own config counts."""
    return open_session(branch=shared().branch)


def request() -> Request:
    given = shared()
    return Request(given.fork, given.upstream, given.target, given.base)


def ids_and_paths(session: Session, names: Iterable[str]) -> tuple[str, ...]:
    """A path may be typed from the current folder, or pasted from a report."""
    return tuple(
        path_in(session.repo.work_tree, name)
        if os.path.lexists(name) or name.startswith(("./", "../"))
        else name
        for name in names
    )
