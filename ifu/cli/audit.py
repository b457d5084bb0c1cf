import click

from ifu.cli import options


@click.command("audit")
@click.argument("revision", metavar="[REV]", required=False)
@options.repo_and_config
@options.merged_sides
@options.branch_option("As REV, but also found on the fork's remote.")
@options.fail_on
@options.no_headers
@options.filters
@options.format_option(
    "sarif", "github", text="Of the result. `github` prints workflow annotations."
)
def command(revision: str | None) -> int:
    """Check the newest upstream merge at or before REV, with all fixes up to REV.

    With no REV it checks the work tree, uncommitted changes included. It reports only what
    is new against the merge's parents, and exits 1 for an `error`, or as --fail-on says.

    \b
    Examples:
      ifu audit
      ifu audit dev_IFU_20260528 --format sarif
      ifu audit --fork dev --upstream upstream/main
    """
    from ifu.cli.opening import open_session, request
    from ifu.cli.output import as_asked, emit
    from ifu.history.branch import open_branch
    from ifu.merge.audit_subject import audit_revision

    given = options.shared()
    if revision and given.branch:
        raise click.UsageError("Give REV or --branch, not both.")
    session = open_session(revision or (None if given.branch else given.fork), given.branch)
    if given.branch:
        revision = open_branch(session, given.branch).tip
    if given.no_headers:
        session = session.without_headers()
    report = audit_revision(session, revision, request())
    if given.output_format not in ("sarif", "github"):
        return emit(session, report)
    from ifu.report.code_scanning import annotations, sarif

    report = as_asked(session, report)
    click.echo((sarif if given.output_format == "sarif" else annotations)(report.audit))
    return int(report.needs_person)
