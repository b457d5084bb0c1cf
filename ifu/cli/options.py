"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ifu.git.names import short_branch

Command = TypeVar("Command", bound=Callable[..., Any])


TYPED_BRANCHES = "typed_branches"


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


def side_hints(command: Command) -> Command:
    """--fork and --upstream for a command that reads a merge. They go straight to the session."""
    for side, owner in (("upstream", "upstream's"), ("fork", "the fork's")):
        text = f"A ref of {owner}, to tell the sides of a merge that ifu did not make."
        command = click.option(
            f"--{side}", metavar="REF", expose_value=False, callback=_hint, help=text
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
