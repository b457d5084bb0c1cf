import click

from ifu.cli import options


@click.command("report")
@options.merging
@options.filters
@options.verbose
@options.output_format
def command(verbose: bool) -> int:
    """Dry run: show what `merge` would do.

    It changes no branch, tag, index or work tree.

    \b
    Examples:
      ifu report
      ifu report --fork dev --upstream upstream/main -v
      ifu report --format html > report.html
    """
    from ifu.cli.merging import planned_merge
    from ifu.cli.output import emit
    from ifu.merge.merge import predict

    session, plan, chosen = planned_merge()
    report = predict(session, plan, chosen)
    return emit(session, report, "full" if verbose else "normal")
