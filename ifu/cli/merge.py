import click

from ifu.cli import options


@click.command("merge")
@options.merging
@options.branch_option("The IFU branch. Default: <target>_IFU_<YYYYMMDD>.")
@click.option(
    "--update", is_flag=True, help="Add to the existing IFU branch, and keep every resolution."
)
@options.filters
@options.output_format
def command(update: bool) -> int:
    """Merge upstream into a new IFU branch.

    The target branch, the index and the work tree stay as they are. Conflicts that no rule
    settles keep their markers on the branch.

    \b
    Examples:
      ifu merge
      ifu merge --upstream 'v2.*'
      ifu merge --fork dev --upstream upstream/main --until-blocked
      ifu merge --update
    """
    given = options.shared()
    if update and (given.until_blocked or given.base):
        raise click.UsageError("--update cannot be combined with --until-blocked or --base.")
    from ifu.cli.merging import planned_merge
    from ifu.cli.output import emit
    from ifu.merge.merge import merge

    session, plan, chosen = planned_merge()
    if update:
        from ifu.merge import update as updating

        branch = updating.branch_to_update(session, plan.target, chosen.branch)
        report = updating.update(session, branch, plan, chosen)
    else:
        report = merge(session, plan, chosen)
    return emit(session, report, "brief")
