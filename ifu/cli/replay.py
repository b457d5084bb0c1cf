from functools import partial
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
@click.option("--assist", is_flag=True, help="Also score the configured model on what is left.")
@options.output_format
def command(
    repo: Path,
    config: Path | None,
    fork: str | None,
    upstream: str | None,
    last: int,
    assist: bool,
    output_format: str,
) -> int:
    """Score today's rules on the fork's past merges.

    Redoes each upstream merge from its two parents, and compares every conflict with what the
    maintainers committed. Changes nothing.

    \b
    Examples:
      ifu replay
      ifu replay --fork dev --upstream upstream/main --last 5
      ifu replay --config trial.yaml --format json
      ifu replay --assist --last 3
    """
    import msgspec

    from ifu.cli.terminal import say, show
    from ifu.merge.replay import score
    from ifu.merge.replay.replay import replay
    from ifu.model.errors import IfuError
    from ifu.report.data import plain
    from ifu.report.escape import for_script
    from ifu.report.replay import headline, model_headline, render

    session, used = open_session(repo, config, fork), None
    if assist:
        from ifu.assist.asking import asking, require_model
        from ifu.assist.replay import drafted_merge

        require_model(session.config.assist)
        with asking(session, is_blind=True) as model:
            result = replay(session, fork, upstream, last, partial(drafted_merge, session, model))
        used = model.used
    else:
        result = replay(session, fork, upstream, last)
    if output_format == "json":
        tables = {f"by_{title}": table for title, table in score.tables(result.outcomes).items()}
        totals = {"merges": result.merges, "total": score.counted(result.outcomes), **tables}
        totals |= {"assist": plain(used) | score.model_counts(result.outcomes)} if used else {}
        conflicts = list(map(msgspec.structs.asdict, result.outcomes))
        click.echo(
            for_script({"version": 1, **totals, "conflicts": conflicts, "notes": result.notes})
        )
    else:
        notes = [*result.notes, headline(result.outcomes, result.merges)]
        notes += [model_headline(result.outcomes, used)] if used else []
        show(render(result.outcomes, notes, output_format))
    if used and used.fault:
        say(f"error: {used.fault}")
        return IfuError.exit_status
    return 0
