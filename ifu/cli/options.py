"""Options that several commands share, and the session that they open."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ifu.stages.session import Session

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
target = click.option("--target", metavar="BRANCH", help="The fork's branch to merge into.")
branch = click.option(
    "--branch", metavar="NAME", help="The IFU branch. Default: the checked-out one."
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


def open_session(repo: Path, config: Path | None, fork: str | None = None) -> "Session":
    """It closes when the command ends."""
    from ifu.cli.terminal import say
    from ifu.git.repo import Repo
    from ifu.stages.session import Session, find_config

    opened = Repo(repo)
    click.get_current_context().call_on_close(opened.close)
    session = Session(opened, find_config(opened, config, fork), say)

    def login() -> tuple[str, str] | None:
        from ifu.stages.publish_address import git_login

        return git_login(session)

    opened.login = login
    return session
