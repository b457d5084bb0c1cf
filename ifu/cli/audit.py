from pathlib import Path

import click

from ifu.cli import options
from ifu.cli.options import open_session


@click.command("audit")
@click.argument("revision", metavar="[REV]", required=False)
@options.repo
@options.config
@options.merge_sides
@click.option(
    "--branch",
    metavar="NAME",
    callback=options.branch_name,
    help="As REV, but also found on the fork's remote.",
)
@options.fail_on
@options.no_headers
@options.filters
@click.option(
    "--format",
    "output_format",
    type=click.Choice([*options.FORMATS, "sarif", "github"]),
    default="text",
    help="Of the result. `github` prints workflow annotations.",
)
def command(
    revision: str | None,
    repo: Path,
    config: Path | None,
    fork: str | None,
    upstream: str | None,
    branch: str | None,
    no_headers: bool,
    output_format: str,
) -> int:
    """Check the newest upstream merge at or before REV, with all fixes up to REV.

    With no REV it checks the work tree, uncommitted changes included. It reports only what
    is new against the merge's parents, and exits 1 for an `error`, or as --fail-on says.

    \b
    Examples:
      ifu audit
      ifu audit dev_IFU_20260528 --format sarif
      ifu audit --fork dev --upstream upstream/main
    """
    from ifu.cli.output import emit, filtered, judged
    from ifu.history.branch import open_branch
    from ifu.history.planning.plan import Request
    from ifu.merge.audit_subject import audit_revision

    if revision and branch:
        raise click.UsageError("Give REV or --branch, not both.")
    session = open_session(repo, config, revision or (None if branch else fork), branch)
    if branch:
        revision = open_branch(session, branch).tip
    if no_headers:
        session = session.without_headers()
    report = audit_revision(session, revision, Request(fork, upstream))
    if output_format == "sarif":
        from ifu.report.sarif import sarif

        click.echo(sarif(filtered(session, report).audit))
    elif output_format == "github":
        from ifu.report.annotations import annotations

        click.echo(annotations(filtered(session, report).audit))
    else:
        return emit(session, report, output_format)
    return int(judged(report).needs_person)
