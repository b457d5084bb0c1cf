from pathlib import Path

import click

from ifu.cli import options


@click.command("fix")
@click.argument("names", metavar="[ID|PATH]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every proposal but optional ones.")
@click.option("--decline", is_flag=True, help="Record that the named fixes must stay out.")
@click.option("--dry-run", is_flag=True, help="Show the patches, and commit nothing.")
@options.repo
@options.config
@options.merge_sides
@options.branch
@options.no_headers
@click.option("-v", "--verbose", is_flag=True, help="Show each fix's patch.")
@options.fail_on
@options.filters
@options.output_format
def command(
    names: tuple[str, ...],
    everything: bool,
    decline: bool,
    dry_run: bool,
    repo: Path,
    config: Path | None,
    fork: str | None,
    upstream: str | None,
    branch: str | None,
    no_headers: bool,
    verbose: bool,
    output_format: str,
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
    from ifu.cli.output import emit
    from ifu.history.planning.plan import Request
    from ifu.merge.porting.branch import FixRequest, fix
    from ifu.merge.porting.choice import FixChoice

    if decline and (everything or dry_run or not names):
        raise click.UsageError("--decline takes ids or paths, and neither --all nor --dry-run.")
    session = options.open_session(repo, config, None if branch else fork, branch)
    if no_headers:
        session = session.without_headers()
    paths = tuple(options.as_typed(session.repo.work_tree, name).rstrip("/") for name in names)
    choice = FixChoice(by_rules=not names, proposals=everything, names=paths)
    report = fix(session, FixRequest(branch, Request(fork, upstream), choice, decline, dry_run))
    return emit(session, report, output_format, "patches" if verbose or dry_run else "brief")
