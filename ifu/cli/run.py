from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ifu.cli import options
from ifu.model.errors import IfuError, UsageError

if TYPE_CHECKING:
    from ifu.forge.base import Forge
    from ifu.session import Session


@click.command("run")
@options.repo_and_config
@options.sides
@options.target
@options.merge_stages
@click.option("--dry-run", is_flag=True, help="Push, test and post nothing, and make no branch.")
@click.option("--no-smoke", is_flag=True, help="Leave the smoke steps to another job.")
@click.option("--no-assist", is_flag=True, help="Leave the model to another job.")
@click.option("--no-wait", is_flag=True, help="Let a later run collect other machines' builds.")
@click.option("--update", is_flag=True, help="Also add to a branch that people have committed to.")
@click.option("--refresh", is_flag=True, help="Merge nothing: only follow up on people's pushes.")
@options.save
@options.output_format
def command(
    dry_run: bool,
    no_smoke: bool,
    no_assist: bool,
    no_wait: bool,
    update: bool,
    refresh: bool,
    save: Path | None,
) -> int:
    """The scheduled job: fetch, merge, audit, open a draft pull request, smoke, update it.

    Each target has one open pull request. It is safe to interrupt this, and to run it twice.

    \b
    Examples:
      ifu run --dry-run
      ifu run
      ifu run --target release/2.9 --upstream 'v2.9.*'
    """
    if update and refresh:
        raise click.UsageError("--update merges and --refresh does not. Pass one of them.")
    from ifu.cli.merging import merge_options
    from ifu.cli.opening import open_session, request
    from ifu.cli.output import emit, judged
    from ifu.cli.terminal import fault_status
    from ifu.history.planning.plan import Request, target_branches
    from ifu.publish.due import RunOptions, wants_smoke
    from ifu.publish.publish import despite_races
    from ifu.publish.run import run

    given = options.shared()
    session = open_session(given.fork, given.target)
    targets = target_branches(session, request())
    if len(targets) > 1 and (given.fork or given.upstream or given.output_format == "html"):
        raise UsageError(
            f"--fork, --upstream and --format html serve one target, not {len(targets)}.",
            "Pick one with --target. `--save FOLDER` writes a page for each.",
        )
    chosen = RunOptions(
        dry_run, not no_smoke, not no_wait, update, refresh, merge_options(), not no_assist
    )
    reports, worst = [], 0
    with ExitStack() as stack:
        forge = _connect(session, stack, dry_run)
        for target in targets:
            asked = Request(given.fork, given.upstream, target, published=True)
            try:
                report = despite_races(session, partial(run, session, forge, asked, chosen))
            except IfuError as error:
                if len(targets) == 1:
                    raise
                # One target's trouble must not hold up the others.
                session.progress(f"error: {target}: {error.cause}\n{error.next_step}".strip())
                worst = max(worst, error.exit_status)
                continue
            reports.append(judged(report))
            worst = max(worst, emit(session, report, "brief"))
            faults = (stage.fault for stage in (report.smoke, report.assist) if stage)
            worst = max([worst, *map(fault_status, faults)])
    if save:
        from ifu.cli.saving import save_reports

        untested = [report for report in reports if wants_smoke(report, chosen)]
        save_reports(session, save, reports, untested if no_smoke else [])
    return worst


def _connect(session: "Session", stack: ExitStack, dry_run: bool) -> "Forge | None":
    from ifu.publish.access import check_access, exclusive, landing_notes, open_forge

    try:
        forge = stack.enter_context(open_forge(session))
    except UsageError as error:
        if not dry_run:
            raise
        session.progress(f"{error.cause} The dry run goes on as if no pull request were open.")
        return None
    if not dry_run:
        stack.enter_context(exclusive(session))
        check_access(forge)
    for note in landing_notes(forge):
        session.progress(f"warning: {note}")
    return forge
