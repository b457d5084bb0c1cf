from pathlib import Path

import click

from ifu.cli import options


@click.command("show")
@click.argument("identity", metavar="ID")
@options.repo
@options.config
@options.side_hints
@options.branch
@options.output_format
def command(
    identity: str, repo: Path, config: Path | None, branch: str | None, output_format: str
) -> None:
    """Show one conflict, fix or finding, with all that is needed to answer it.

    With --fork and --upstream it also finds the ids of `ifu report`, before any branch is made.

    \b
    Examples:
      ifu show 3fa9c1
      ifu show 5d41402a --branch dev_IFU_20260528 --format json
    """
    from ifu.cli.output import emit_part
    from ifu.merge.handoff.lookup import look_up
    from ifu.report.item import ItemPage

    session = options.open_session(repo, config, branch=branch)
    page = ItemPage(session, *look_up(session.quiet(), identity, branch))
    emit_part(output_format, page.lines, page.data)
