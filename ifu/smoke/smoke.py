"""Smoke-test one commit."""

from ifu.model.report import Report
from ifu.model.smoke import SmokeResult
from ifu.session import Session
from ifu.smoke import cache
from ifu.smoke.run import run


def smoke(
    session: Session,
    report: Report,
    wait: bool = True,
    bisect: bool = False,
    only: tuple[str, ...] | None = None,
) -> SmokeResult:
    """Test `report.commit`, or collect the test that an earlier call left running.

    `only` names the steps to run. Such a partial result is not the commit's stored one.
    """
    if not session.config.smoke.steps:
        return SmokeResult(report.commit, ())
    return run(session, report, wait, bisect, only)


def stored_result(session: Session, commit: str) -> SmokeResult | None:
    """The last finished result for exactly this commit and today's settings."""
    folder = cache.run_folder(session.repo.git_dir, commit, session.config.smoke)
    return cache.load(folder / cache.RESULT, SmokeResult)
