import click

from ifu.cli import options


@click.command("learn")
@options.repo_and_config
@options.sides
@options.last
@click.option(
    "--agreement",
    type=click.IntRange(50, 100),
    default=90,
    show_default=True,
    metavar="PERCENT",
    help="How often a rule must match what the maintainers did.",
)
@options.output_format
def command(last: int, agreement: int) -> None:
    """Suggest rules from the fork's past merges.

    Prints YAML for ifu.yaml, with the evidence for each rule in a comment. Changes nothing.

    \b
    Examples:
      ifu learn
      ifu learn --agreement 100 --last 50
    """
    import msgspec

    from ifu.cli.opening import open_session
    from ifu.cli.terminal import say, show_as
    from ifu.merge.replay.learn import suggest
    from ifu.merge.replay.replay import replay
    from ifu.report.replay import as_yaml, headline

    given = options.shared()
    session = open_session(given.fork)
    result = replay(session, given.fork, given.upstream, last)
    suggestions = suggest(result.outcomes, session.config.rules, agreement / 100)
    say("\n".join([*result.notes, headline(result)]))
    text = as_yaml(suggestions) if suggestions else "# This history supports no further rule."
    show_as(text, {"rules": list(map(msgspec.structs.asdict, suggestions))})
