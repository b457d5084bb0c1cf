import click

from ifu.cli import options


@click.command("fix")
@click.argument("names", metavar="[ID|PATH]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every proposal but optional ones.")
@click.option("--decline", is_flag=True, help="Record that the named fixes must stay out.")
@click.option("--dry-run", is_flag=True, help="Show the patches, and commit nothing.")
@options.repo_and_config
@options.merged_sides
@options.branch
@options.no_headers
@click.option("-v", "--verbose", is_flag=True, help="Show each fix's patch.")
@options.fail_on
@options.filters
@options.output_format
def command(
    names: tuple[str, ...], everything: bool, decline: bool, dry_run: bool, verbose: bool
) -> int:
    """Commit the fixes that port a merge to ROCm.

    It works on an IFU branch, and on a merge made by hand. With no ID, PATH or --all, it commits
    only what the rules apply, and lists the proposals.

    \b
    Examples:
      ifu fix --all --dry-run
      ifu fix 3fa9c1 csrc/ops.hip
      ifu fix 7be204 --decline
      ifu fix --all --branch my-merge --fork dev --upstream upstream/main
    """
    from ifu.cli.opening import ids_and_paths, open_session, request
    from ifu.cli.output import emit
    from ifu.merge.porting.branch import FixRequest, fix
    from ifu.merge.porting.choice import FixChoice

    if decline and (everything or dry_run or not names):
        raise click.UsageError("--decline takes ids or paths, and neither --all nor --dry-run.")
    given = options.shared()
    session = open_session(None if given.branch else given.fork, given.branch)
    if given.no_headers:
        session = session.without_headers()
    paths = tuple(name.rstrip("/") for name in ids_and_paths(session, names))
    choice = FixChoice(by_rules=not names, proposals=everything, names=paths)
    report = fix(session, FixRequest(given.branch, request(), choice, decline, dry_run))
    return emit(session, report, "patches" if verbose or dry_run else "brief")
