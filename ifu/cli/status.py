from pathlib import Path

import click

from ifu.cli import options
from ifu.cli.options import open_session


@click.command("status")
@options.repo
@options.config
@options.side_hints
@options.branch
@options.filters
@options.fail_on
@options.verbose
@options.output_format
def command(
    repo: Path, config: Path | None, branch: str | None, verbose: bool, output_format: str
) -> int:
    """List what is still open on an IFU branch.

    It reads the branch's commits, so any clone gives the same answer. Uncommitted edits do not
    count.

    \b
    Examples:
      ifu status
      ifu status --branch dev_IFU_20260528 --format json
    """
    from ifu.cli.output import emit
    from ifu.history.branch import open_branch
    from ifu.merge.handoff.status import status

    session = open_session(repo, config, branch=branch)
    report = status(session, open_branch(session, branch))
    return emit(session, report, output_format, "full" if verbose else "normal")
