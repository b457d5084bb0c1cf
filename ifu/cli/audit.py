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
    from msgspec.structs import replace

    from ifu.cli.opening import open_session, request
    from ifu.cli.output import emit, filtered
    from ifu.history.branch import open_branch
    from ifu.history.targets import branch_named
    from ifu.merge.audit_subject import audit_revision

    given = options.shared()
    if revision and given.branch:
        raise click.UsageError("Give REV or --branch, not both.")
    session = open_session(revision or (None if given.branch else given.fork), given.branch)
    name = branch_named(session.repo, revision) if revision else ""
    if given.branch:
        branch = open_branch(session, given.branch)
        name, revision = branch.name, branch.tip
    if given.no_headers:
        session = session.without_headers()
    # The commands that the report suggests must reach this branch, and not the checked-out one.
    report = replace(audit_revision(session, revision, request()), branch=name)
    if given.output_format not in ("sarif", "github"):
        return emit(session, report)
    from ifu.report.code_scanning import annotations, sarif

    report = filtered(session, report)
    click.echo((sarif if given.output_format == "sarif" else annotations)(report.audit))
    return int(report.needs_person)
