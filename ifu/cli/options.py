"""Options that several commands share, and the repository and config that they name."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ifu.git.names import short_branch

Command = TypeVar("Command", bound=Callable[..., Any])


FAIL_ON = "fail_on"
TYPED_BRANCHES = "typed_branches"
FILTERS = "filters"


def branch_name(
    context: click.Context, parameter: click.Parameter, value: str | None
) -> str | None:
    """The command gets the short name. The session learns how it was typed."""
    if value is None:
        return None
    if not short_branch(value):
        raise click.BadParameter("it names no branch.")
    context.meta.setdefault(TYPED_BRANCHES, []).append(value)
    return short_branch(value)


def _hint(context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    context.meta[f"{parameter.name}_hint"] = value


def merge_sides(command: Command) -> Command:
    """--fork and --upstream for a command that checks or mends a merge that is made."""
    for side, text in (("upstream", "What was merged"), ("fork", "The fork before the merge")):
        option = click.option(f"--{side}", metavar="REF", help=f"{text}. Default: from history.")
        command = option(command)
    return command


def side_hints(command: Command) -> Command:
    """--fork and --upstream for a command that reads a merge. They go straight to the session."""
    for side, owner in (("upstream", "upstream's"), ("fork", "the fork's")):
        text = f"A ref of {owner}, to tell the sides of a merge that ifu did not make."
        command = click.option(
            f"--{side}", metavar="REF", expose_value=False, callback=_hint, help=text
        )(command)
    return command


def _narrowing(context: click.Context, parameter: click.Parameter, value: tuple[str, ...]) -> None:
    context.meta.setdefault(FILTERS, {})[parameter.name] = value


def filters(command: Command) -> Command:
    """--path, --state and --severity. They go straight to the output."""
    for flag, name, kind, text in (
        (
            "--severity",
            "severities",
            click.Choice(("error", "warning", "note")),
            "List only such findings.",
        ),
        (
            "--state",
            "states",
            click.Choice(("open", "proposed", "applied")),
            "List only such conflicts and fixes.",
        ),
        ("--path", "paths", click.STRING, "List only what is in this file, folder or pattern."),
    ):
        command = click.option(
            flag,
            name,
            type=kind,
            multiple=True,
            expose_value=False,
            callback=_narrowing,
            help=f"{text} Repeatable.",
        )(command)
    return command


repo = click.option(
    "--repo",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    default=".",
    metavar="PATH",
    help="The fork's repository, bare or not.",
)
config = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The config. Default: ifu.yaml in the work tree or the fork's commit.",
)
fork = click.option("--fork", metavar="REF", help="The fork's commit. Default: the target's tip.")
upstream = click.option(
    "--upstream", metavar="REF", help="Upstream's branch, tag, commit or tag pattern."
)
target = click.option(
    "--target", metavar="BRANCH", callback=branch_name, help="The fork's branch to merge into."
)
branch = click.option(
    "--branch",
    metavar="NAME",
    callback=branch_name,
    help="The IFU branch. Default: the checked-out one.",
)
fail_on = click.option(
    "--fail-on",
    type=click.Choice(["error", "warning"]),
    default="error",
    expose_value=False,
    callback=lambda context, parameter, value: context.meta.update({FAIL_ON: value}),
    help="The least severe finding that needs a person, and so exits 1.",
)
no_port = click.option("--no-port", is_flag=True, help="Write and propose no fixes.")
no_headers = click.option("--no-headers", is_flag=True, help="Add no copyright headers.")
accept_proposals = click.option(
    "--accept-proposals", is_flag=True, help="Take the best candidate of each proposal."
)
verbose = click.option(
    "-v", "--verbose", is_flag=True, help="Show each conflict's patches and candidates."
)

FORMATS = ("text", "json", "markdown", "html")
output_format = click.option(
    "--format", "output_format", type=click.Choice(FORMATS), default="text", help="Of the result."
)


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
    from ifu.system.environment import name_model_keys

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
    name_model_keys(session.config.assist.key_variables)
    session = with_short_names(session, context.meta.get(TYPED_BRANCHES, []))
    return session


def path_in(work_tree: Path | None, name: str) -> str:
    """A path as typed in the current folder, as the repository knows it."""
    if work_tree and Path(os.path.abspath(name)).is_relative_to(work_tree):
        return os.path.relpath(name, work_tree)
    return os.path.normpath(name)


def as_typed(work_tree: Path | None, name: str) -> str:
    """An id, or a path that was typed from the current folder or pasted from a report."""
    is_here = os.path.lexists(name) or name.startswith(("./", "../"))
    return path_in(work_tree, name) if is_here else name
