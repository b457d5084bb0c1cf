"""What `merge` and `report` share, so that one predicts the other."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from ifu.cli import options
from ifu.cli.options import open_session

if TYPE_CHECKING:
    from ifu.merge.merge import MergeOptions
    from ifu.model.plan import Plan
    from ifu.session import Session


_OPTIONS = (
    options.repo,
    options.config,
    options.fork,
    options.upstream,
    options.target,
    click.option("--base", metavar="REF", help="Merge from this base instead of git's."),
    click.option(
        "--until-blocked",
        is_flag=True,
        help="Stop before the first upstream commit from which on a person is needed.",
    ),
    options.fail_on,
    options.no_port,
    options.no_headers,
    options.accept_proposals,
)


def merge_options(command: options.Command) -> options.Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class MergeArguments(NamedTuple):
    repo: Path
    config: Path | None
    fork: str | None
    upstream: str | None
    target: str | None
    base: str | None
    until_blocked: bool
    no_port: bool
    no_headers: bool
    accept_proposals: bool
    branch: str | None = None

    def start(self) -> tuple["Session", "Plan", "MergeOptions"]:
        session = open_session(self.repo, self.config, self.fork, self.target)
        from ifu.history.planning.plan import Request, make_plan

        plan = make_plan(session, Request(self.fork, self.upstream, self.target, self.base))
        from ifu.merge.merge import MergeOptions

        chosen = MergeOptions(
            self.branch, not self.no_headers, self.accept_proposals, not self.no_port
        )
        if self.until_blocked:
            from ifu.merge.until_blocked import until_blocked

            plan = until_blocked(session, plan, chosen)
        return session, plan, chosen
