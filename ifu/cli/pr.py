from pathlib import Path

import click

from ifu.cli import options


@click.command("pr")
@options.on_branch
@click.option(
    "--smoke-results",
    type=options.FILE_TO_READ,
    metavar="FILE",
    help="Post the output of `ifu smoke --format json`, which must be for the current tip.",
)
@options.save
@options.output_format
def command(smoke_results: Path | None, save: Path | None) -> int:
    """Push the IFU branch, and open or update its pull request.

    It is a draft until no conflict is open, it merges into its target, the audit finds no error,
    and every smoke step has passed on the branch's tip. The token comes from GITHUB_TOKEN,
    GH_TOKEN or GITEA_TOKEN.

    \b
    Examples:
      ifu resolve && ifu smoke && ifu pr
      ifu pr --branch dev_IFU_20260528 --smoke-results smoke.json
    """
    from ifu.cli.opening import open_on_branch
    from ifu.cli.output import emit
    from ifu.publish.access import check_access, exclusive, open_forge
    from ifu.publish.branch import publish_branch
    from ifu.publish.publish import despite_races
    from ifu.smoke.results import read_results

    results = read_results(smoke_results) if smoke_results else None
    session, branch = open_on_branch(), options.shared().branch
    with open_forge(session) as forge, exclusive(session):
        check_access(forge)
        report = despite_races(session, lambda: publish_branch(session, forge, branch, results))
    if save:
        from ifu.cli.saving import save_reports

        save_reports(session, save, [report], [])
    return emit(session, report, "brief")
