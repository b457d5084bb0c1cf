from pathlib import Path

import click

from ifu.cli import options
from ifu.cli.options import open_session


@click.command("profile")
@options.repo
@options.config
@options.fork
@options.upstream
@options.target
@click.option("-v", "--verbose", is_flag=True, help="Cut no list short.")
@options.output_format
def command(
    repo: Path,
    config: Path | None,
    fork: str | None,
    upstream: str | None,
    target: str | None,
    verbose: bool,
    output_format: str,
) -> None:
    """Show how this fork ports, with the evidence.

    ifu reads it from the fork's difference from upstream. Each line names the key in ifu.yaml that
    overrides it.

    \b
    Examples:
      ifu profile
      ifu profile --fork dev --upstream upstream/main --format json
    """
    from ifu.cli.terminal import show_as
    from ifu.history.planning.plan import Request, make_plan
    from ifu.history.profiles import profile_of
    from ifu.profile.facts import facts_of
    from ifu.report.profile import profile_data, profile_text

    session = open_session(repo, config, fork, target)
    plan = make_plan(session, Request(fork, upstream, target))
    profile = profile_of(session, plan)
    files, facts = len(profile.difference.files), facts_of(profile)
    text = profile_text(plan, files, facts, verbose)
    show_as(output_format, text, profile_data(plan, files, facts))
