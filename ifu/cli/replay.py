from pathlib import Path

import click

from ifu.cli import options
from ifu.cli.options import open_session

last = click.option(
    "--last",
    type=click.IntRange(min=1),
    default=30,
    show_default=True,
    metavar="N",
    help="How many of the newest merges to redo.",
)


@click.command("replay")
@options.repo
@options.config
@options.fork
@options.upstream
@last
@options.output_format
def command(
    repo: Path,
    config: Path | None,
    fork: str | None,
    upstream: str | None,
    last: int,
    output_format: str,
) -> None:
    """Score today's rules on the fork's past merges.

    Redoes each upstream merge from its two parents, and compares every conflict with what the
    maintainers committed. Changes nothing.

    \b
    Examples:
      ifu replay
      ifu replay --fork dev --upstream upstream/main --last 5
      ifu replay --config trial.yaml --format json
    """
    import msgspec

    from ifu.cli.terminal import show
    from ifu.merge.replay import score
    from ifu.merge.replay.replay import replay
    from ifu.report.escape import for_script
    from ifu.report.replay import headline, render

    result = replay(open_session(repo, config, fork), fork, upstream, last)
    if output_format == "json":
        tables = {f"by_{title}": table for title, table in score.tables(result.outcomes).items()}
        totals = {"merges": result.merges, "total": score.counted(result.outcomes), **tables}
        conflicts = list(map(msgspec.structs.asdict, result.outcomes))
        click.echo(
            for_script({"version": 1, **totals, "conflicts": conflicts, "notes": result.notes})
        )
    else:
        notes = [*result.notes, headline(result.outcomes, result.merges)]
        show(render(result.outcomes, notes, output_format))
