from pathlib import Path

import click

from ifu.cli import options
from ifu.cli.options import open_session
from ifu.cli.replay import last


@click.command("learn")
@options.repo
@options.config
@options.fork
@options.upstream
@last
@click.option(
    "--agreement",
    type=click.IntRange(50, 100),
    default=90,
    show_default=True,
    metavar="PERCENT",
    help="How often a rule must match what the maintainers did.",
)
@options.output_format
def command(
    repo: Path,
    config: Path | None,
    fork: str | None,
    upstream: str | None,
    last: int,
    agreement: int,
    output_format: str,
) -> None:
    """Suggest rules from the fork's past merges.

    Prints YAML for ifu.yaml, with the evidence for each rule in a comment. Changes nothing.

    \b
    Examples:
      ifu learn
      ifu learn --agreement 100 --last 50
    """
    import msgspec

    from ifu.cli.terminal import say, show_as
    from ifu.merge.replay.learn import suggest
    from ifu.merge.replay.replay import replay
    from ifu.report.replay import as_yaml, headline

    session = open_session(repo, config, fork)
    result = replay(session, fork, upstream, last)
    suggestions = suggest(result.outcomes, session.config.rules, agreement / 100)
    say("\n".join([*result.notes, headline(result.outcomes, result.merges)]))
    text = as_yaml(suggestions) if suggestions else "# This history supports no further rule."
    show_as(output_format, text, {"rules": list(map(msgspec.structs.asdict, suggestions))})
