import click

from ifu.cli import options


@click.command("profile")
@options.repo_and_config
@options.sides
@options.target
@click.option("-v", "--verbose", is_flag=True, help="Cut no list short.")
@options.output_format
def command(verbose: bool) -> None:
    """Show how this fork ports, with the evidence.

    ifu reads it from the fork's difference from upstream. Each line names the key in ifu.yaml that
    overrides it.

    \b
    Examples:
      ifu profile
      ifu profile --fork dev --upstream upstream/main --format json
    """
    from ifu.cli.opening import open_session, request
    from ifu.cli.terminal import show_as
    from ifu.history.planning.plan import make_plan
    from ifu.history.profiles import profile_of
    from ifu.profile.facts import facts_of
    from ifu.report.profile import profile_data, profile_text

    given = options.shared()
    session = open_session(given.fork, given.target)
    plan = make_plan(session, request())
    profile = profile_of(session, plan)
    files, facts = len(profile.difference.files), facts_of(profile)
    text = profile_text(plan, files, facts, verbose)
    show_as(text, profile_data(plan, files, facts))
