"""The scheduled job for one target: the order of its stages."""

from functools import partial

from msgspec.structs import replace

from ifu.assist.asking import MeteredModel, asking
from ifu.assist.run import AssistOptions, assist
from ifu.assist.tasks import smoke_tasks
from ifu.config.smoke import RUNNER_TYPES
from ifu.forge.base import Forge
from ifu.forge.http import ForgeError
from ifu.forge.model import Pull
from ifu.history.branch import read_branch
from ifu.history.planning.plan import Request, make_plan
from ifu.merge.merge import predict
from ifu.model.report import Report
from ifu.model.smoke import SmokeResult
from ifu.publish.choice import confirm_sole
from ifu.publish.due import RunOptions, dry_run_note, find_due, make_branch, wants_smoke
from ifu.publish.publish import publish
from ifu.publish.tips import BranchTips
from ifu.session import Session
from ifu.smoke.run import SmokeOptions, smoke


def run(session: Session, forge: Forge | None, request: Request, options: RunOptions) -> Report:
    """Every stage can be repeated, so the next run ends what an interrupted one began.

    Only a dry run may go without a forge.
    """
    plan = make_plan(session, request)
    if forge is None:
        return dry_run_note(session, plan, None, predict(session, plan, options.merge))
    due = find_due(session, forge, plan, options)
    if isinstance(due, Report):
        return due
    report = make_branch(session, plan, due, options)
    if options.dry_run:
        return dry_run_note(session, plan, due, report)
    pull, report = publish(session, forge, due.tips, due.pull, report)
    if due.pull is None:
        confirm_sole(session, forge, pull, plan)
    tested = partial(_tested, session, forge, due.tips, pull, options)
    if not (options.assist and session.config.assist.unattended):
        return tested(report)

    def answered(model: MeteredModel, before: Report, chosen: AssistOptions) -> Report:
        asked = assist(session, read_branch(session, before.commit, before.branch), model, chosen)
        asked = replace(asked, plan=before.plan, notes=before.notes)
        return publish(session, forge, due.tips, pull, asked)[1]

    with asking(session) as model:
        # Once for what the merge left, and once more for the steps that then fail.
        if not options.refresh:
            report = answered(model, report, AssistOptions())
        # A refresh knows an earlier failure only by its status, which lacks the diagnosis.
        is_news = not options.refresh or (options.smoke and wants_smoke(report, options))
        report = tested(report)
        if is_news and any(smoke_tasks(report.smoke)) and not model.used.fault:
            tip, failed = (
                report.commit,
                AssistOptions(smoke=report.smoke, only_smoke=options.refresh),
            )
            report = answered(model, report, failed)
            if report.commit != tip:
                report = tested(report)
    return report


def _tested(
    session: Session,
    forge: Forge,
    tips: BranchTips,
    pull: Pull,
    options: RunOptions,
    report: Report,
) -> Report:
    if not (options.smoke and wants_smoke(report, options)):
        return report

    def post(result: SmokeResult) -> Report:
        return publish(session, forge, tips, pull, replace(report, smoke=result))[1]

    def post_so_far(result: SmokeResult) -> None:
        try:
            if any(step.status != "not run" for step in result.steps):
                post(result)
        except ForgeError as error:
            session.progress(f"warning: the results so far were not posted. {error.cause}")

    wait_for = RUNNER_TYPES if options.wait else ("local",)
    chosen = SmokeOptions(wait_for, again=options.wait or not options.refresh, on_step=post_so_far)
    return post(smoke(session, report, chosen))
