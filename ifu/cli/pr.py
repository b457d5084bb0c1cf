from pathlib import Path

import click

from ifu.cli import options
from ifu.cli.options import open_session
from ifu.cli.saving import save_option


@click.command("pr")
@options.repo
@options.config
@options.side_hints
@options.branch
@click.option(
    "--smoke-results",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Post the output of `ifu smoke --format json`, which must be for the current tip.",
)
@save_option
@options.output_format
def command(
    repo: Path,
    config: Path | None,
    branch: str | None,
    smoke_results: Path | None,
    save: Path | None,
    output_format: str,
) -> int:
    """Push the IFU branch, and open or update its pull request.

    It is a draft until no conflict is open, it merges into its target, the audit finds no error,
    and every smoke step has passed on the branch's tip. The token comes from GITHUB_TOKEN,
    GH_TOKEN or GITEA_TOKEN.

    \b
    Examples:
      ifu resolve && ifu smoke && ifu pr
      ifu pr --branch dev_IFU_20260528 --smoke-results smoke.json
    """
    from ifu.cli.output import emit
    from ifu.cli.saving import save_reports
    from ifu.publish.access import check_access, exclusive, open_forge
    from ifu.publish.branch import publish_branch
    from ifu.publish.publish import despite_races
    from ifu.publish.smoke import read_results

    results = read_results(smoke_results) if smoke_results else None
    session = open_session(repo, config, branch=branch)
    with open_forge(session) as forge, exclusive(session):
        check_access(forge)
        report = despite_races(session, lambda: publish_branch(session, forge, branch, results))
    if save:
        save_reports(session, save, [report], [])
    return emit(session, report, output_format, "brief")
