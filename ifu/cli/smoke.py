from pathlib import Path
from typing import TYPE_CHECKING

import click

from ifu.cli import options
from ifu.config.smoke import RUNNER_TYPES

if TYPE_CHECKING:
    from ifu.model.report import Report
    from ifu.session import Session

_RUNNER_TYPE = click.Choice(RUNNER_TYPES)


@click.command("smoke")
@click.argument("revision", metavar="[REV]", required=False)
@options.on_branch
@click.option("--step", "names", multiple=True, metavar="NAME", help="Only this step. Repeatable.")
@click.option(
    "--on",
    "types",
    multiple=True,
    type=_RUNNER_TYPE,
    help="Only steps on this type of runner. Repeatable.",
)
@click.option(
    "--no-wait", is_flag=True, help="Leave long jobs running. A later call collects them."
)
@click.option(
    "--wait-for",
    multiple=True,
    type=_RUNNER_TYPE,
    help="Like --no-wait, but see jobs on this type of runner through. Repeatable.",
)
@click.option("--again", is_flag=True, help="With those two, repeat a test that is over.")
@click.option(
    "--results",
    type=options.FILE_TO_WRITE,
    metavar="FILE",
    help="Keep the results there as each step ends, for `ifu pr --smoke-results`.",
)
@click.option("--cancel", is_flag=True, help="End the jobs that --no-wait left running.")
@click.option("--bisect", is_flag=True, help="Find the upstream commit behind a regression.")
@options.output_format
def command(
    revision: str | None,
    names: tuple[str, ...],
    types: tuple[str, ...],
    no_wait: bool,
    wait_for: tuple[str, ...],
    again: bool,
    results: Path | None,
    cancel: bool,
    bisect: bool,
) -> int:
    """Hipify, build and test one commit: the IFU branch's tip, or REV.

    The steps under `smoke` in the config run in a throwaway checkout. A step that fails is tried
    again, and then on the fork's base, to tell a regression from an old or a flaky failure.

    \b
    Examples:
      ifu smoke
      ifu smoke --branch dev_IFU_20260528 --no-wait
      ifu smoke --bisect
    """
    from msgspec.structs import replace

    from ifu.cli.opening import open_on_branch
    from ifu.cli.output import emit
    from ifu.model.errors import IfuError, UsageError
    from ifu.model.report import Report
    from ifu.model.smoke import SmokeResult
    from ifu.smoke import run as smoke_run
    from ifu.system.json_files import save_json
    from ifu.text.phrases import count

    branch = options.shared().branch
    if revision and branch:
        raise UsageError("Both REV and --branch name a commit.", "Give one of them.")
    session = open_on_branch()
    only = smoke_run.select(session.config.smoke, names, types)
    report = _subject(session, revision, branch)
    if cancel:
        session.progress(f"Ended {count(smoke_run.cancel(session, report, only), 'job')}.")
        return 0

    def keep(result: SmokeResult) -> None:
        if results:
            save_json(results, {"version": 1, "smoke": result})

    def keep_so_far(result: SmokeResult) -> None:
        # This is what stays after a time-out. A pending step would be started again every hour.
        cut_short = "It had not ended when these results were kept."
        steps = (
            replace(step, reason=cut_short) if step.pending and step.status == "not run" else step
            for step in result.steps
        )
        keep(replace(result, steps=tuple(replace(step, pending=False) for step in steps)))

    # Polling, or asking for the culprit, must not start hours of work afresh.
    again = again or not (no_wait or wait_for or bisect)
    wait_for = wait_for if no_wait or wait_for else RUNNER_TYPES
    chosen = smoke_run.SmokeOptions(wait_for, again, bisect, only, keep_so_far)
    keep(result := smoke_run.smoke(session, report, chosen))
    notes = () if result.steps else ("Nothing was tested: the config has no `smoke.steps`.",)
    shown = Report(report.plan, report.tree, report.branch, report.commit, scope="smoke")
    status = emit(session, replace(shown, smoke=result, notes=notes))
    return IfuError.exit_status if result.fault else status


def _subject(session: "Session", revision: str | None, branch: str | None) -> "Report":
    from ifu.history.branch import NoMerge, open_branch, read_branch
    from ifu.merge.handoff.status import status
    from ifu.model.plan import Plan
    from ifu.model.report import Report

    repo = session.repo
    try:
        if revision:
            return status(session, read_branch(session, repo.commit(revision)))
        return status(session, open_branch(session, branch))
    except NoMerge:
        name = revision or branch or "HEAD"
        local = repo.find(f"refs/heads/{branch}") if branch else None
        tip = local or repo.find(name) or repo.commit(f"{session.config.fork.remote}/{name}")
        return Report(Plan(tip, tip, tip), session.store.tree_of(tip), commit=tip)
