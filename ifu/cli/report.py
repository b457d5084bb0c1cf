from typing import Any

import click

from ifu.cli import options
from ifu.cli.merging import MergeArguments, merge_options


@click.command("report")
@merge_options
@options.filters
@options.verbose
@options.output_format
def command(output_format: str, verbose: bool, **given: Any) -> int:
    """Dry run: show what `merge` would do.

    It changes no branch, tag, index or work tree.

    \b
    Examples:
      ifu report
      ifu report --fork dev --upstream upstream/main -v
      ifu report --format html > report.html
    """
    session, plan, chosen = MergeArguments(**given).start()
    from ifu.cli.output import emit
    from ifu.merge.merge import predict

    report = predict(session, plan, chosen)
    return emit(session, report, output_format, "full" if verbose else "normal")
