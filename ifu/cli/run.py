from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ifu.cli import options
from ifu.cli.options import open_session
from ifu.cli.saving import save_option
from ifu.model.errors import IfuError, UsageError
from ifu.model.value import Value

if TYPE_CHECKING:
    from ifu.forge.base import Forge
    from ifu.session import Session


class _RunArguments(Value, frozen=True):
    repo: Path
    config: Path | None
    fork: str | None
    upstream: str | None
    target: str | None
    no_port: bool
    no_headers: bool
    accept_proposals: bool
    dry_run: bool
    no_smoke: bool
    no_assist: bool
    no_wait: bool
    update: bool
    refresh: bool
    save: Path | None
    output_format: str


@click.command("run")
@options.repo
@options.config
@options.fork
@options.upstream
@options.target
@options.fail_on
@options.no_port
@options.no_headers
@options.accept_proposals
@click.option("--dry-run", is_flag=True, help="Push, test and post nothing, and make no branch.")
@click.option("--no-smoke", is_flag=True, help="Leave the smoke steps to another job.")
@click.option("--no-assist", is_flag=True, help="Leave the model to another job.")
@click.option("--no-wait", is_flag=True, help="Let a later run collect other machines' builds.")
@click.option("--update", is_flag=True, help="Also add to a branch that people have committed to.")
@click.option("--refresh", is_flag=True, help="Merge nothing: only follow up on people's pushes.")
@save_option
@options.output_format
def command(**given: Any) -> int:
    """The scheduled job: fetch, merge, audit, open a draft pull request, smoke, update it.

    Each target has one open pull request. It is safe to interrupt this, and to run it twice.

    \b
    Examples:
      ifu run --dry-run
      ifu run
      ifu run --target release/2.9 --upstream 'v2.9.*'
    """
    args = _RunArguments(**given)
    if args.update and args.refresh:
        raise click.UsageError("--update merges and --refresh does not. Pass one of them.")
    from ifu.cli.output import emit, judged
    from ifu.cli.saving import save_reports
    from ifu.history.planning.plan import Request, target_branches
    from ifu.merge.merge import MergeOptions
    from ifu.publish.due import RunOptions, wants_smoke
    from ifu.publish.publish import despite_races
    from ifu.publish.run import run

    session = open_session(args.repo, args.config, args.fork, args.target)
    targets = target_branches(session, Request(args.fork, args.upstream, args.target))
    if len(targets) > 1 and (args.fork or args.upstream or args.output_format == "html"):
        raise UsageError(
            f"--fork, --upstream and --format html serve one target, not {len(targets)}.",
            "Pick one with --target. `--save FOLDER` writes a page for each.",
        )
    merging = MergeOptions(None, not args.no_headers, args.accept_proposals, not args.no_port)
    chosen = RunOptions(
        args.dry_run,
        not args.no_smoke,
        not args.no_wait,
        args.update,
        args.refresh,
        merging,
        not args.no_assist,
    )
    reports, worst = [], 0
    with ExitStack() as stack:
        forge = _connect(session, stack, args.dry_run)
        for target in targets:
            request = Request(args.fork, args.upstream, target, published=True)
            try:
                report = despite_races(session, partial(run, session, forge, request, chosen))
            except IfuError as error:
                if len(targets) == 1:
                    raise
                # One target's trouble must not hold up the others.
                session.progress(f"error: {target}: {error.cause}\n{error.next_step}".strip())
                worst = max(worst, error.exit_status)
                continue
            reports.append(judged(report))
            worst = max(worst, emit(session, report, args.output_format, "brief"))
            if report.smoke and report.smoke.fault:
                session.progress(f"error: {report.smoke.fault}")
                worst = IfuError.exit_status
            if report.assist and report.assist.fault:
                session.progress(f"error: {report.assist.fault}")
                worst = IfuError.exit_status
    if args.save:
        untested = [report for report in reports if wants_smoke(report, chosen)]
        save_reports(session, args.save, reports, untested if args.no_smoke else [])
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
