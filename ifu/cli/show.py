import click

from ifu.cli import options


@click.command("show")
@click.argument("identity", metavar="ID")
@options.on_branch
@options.output_format
def command(identity: str) -> None:
    """Show one conflict, fix or finding, with all that is needed to answer it.

    With --fork and --upstream it also finds the ids of `ifu report`, before any branch is made.

    \b
    Examples:
      ifu show 3fa9c1
      ifu show 5d41402a --branch dev_IFU_20260528 --format json
    """
    from ifu.cli.opening import open_on_branch
    from ifu.cli.output import emit_part
    from ifu.merge.handoff.lookup import look_up
    from ifu.report.item import ItemPage

    session = open_on_branch()
    page = ItemPage(session, *look_up(session.quiet(), identity, options.shared().branch))
    emit_part(page.lines, page.data)
