import click

from ifu.cli import options


@click.command("status")
@options.on_branch
@options.filters
@options.fail_on
@options.verbose
@options.output_format
def command(verbose: bool) -> int:
    """List what is still open on an IFU branch.

    It reads the branch's commits, so any clone gives the same answer. Uncommitted edits do not
    count.

    \b
    Examples:
      ifu status
      ifu status --branch dev_IFU_20260528 --format json
    """
    from ifu.cli.opening import open_on_branch
    from ifu.cli.output import emit
    from ifu.history.branch import open_branch
    from ifu.merge.handoff.status import status

    session = open_on_branch()
    report = status(session, open_branch(session, options.shared().branch))
    return emit(session, report, "full" if verbose else "normal")
