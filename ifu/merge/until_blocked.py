"""The longest run of upstream commits that merges with no need of a person."""

from msgspec.structs import replace

from ifu.git.log import walk
from ifu.history.planning.plan import up_to
from ifu.merge.combine import combine
from ifu.merge.merge import MergeOptions, predict
from ifu.model.objects import Commit
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.session import Session


def until_blocked(session: Session, plan: Plan, options: MergeOptions) -> Plan:
    """The plan, cut short. It is up to date if upstream's next commit is the blocker.

    Bisection would miss a later commit that clears an earlier conflict. So the search goes back
    from the newest commit, and skips those at which a conflicted file is still the same.
    """
    commits = walk(
        session.store,
        *("--first-parent", "--reverse", plan.upstream),
        f"^{plan.already_merged}",
        changes=True,
    )
    quiet = session.quiet()
    taken, blocked = len(commits), None
    while taken:
        session.progress(f"Trying {taken:,} of {len(commits):,} upstream commits")
        report = _attempt(quiet, up_to(session, plan, commits[taken - 1].sha), options)
        if not report.needs_person:
            break
        taken, blocked = _before_blockers(commits[:taken], report), report
    if blocked is None:
        return plan
    short = (
        up_to(session, plan, commits[taken - 1].sha) if taken else replace(plan, upstream=plan.base)
    )
    blocker = commits[taken]
    paths = ", ".join(
        _blocking_paths(_attempt(quiet, up_to(session, plan, blocker.sha), options))[:5]
    )
    note = (
        f"Stopped after {taken:,} of {len(commits):,} upstream commits. The next needs a person "
        f"in {paths}: {blocker.sha} {blocker.subject}"
    )
    return replace(short, blocked_by=blocker.sha).noted(note)


def _attempt(session: Session, plan: Plan, options: MergeOptions) -> Report:
    report = combine(session, plan, options.accept_proposals)
    return report if report.needs_person else predict(session, plan, options)


def _blocking_paths(report: Report) -> list[str]:
    errors = [finding.path for finding in report.audit.findings if finding.severity == "error"]
    return sorted({*(conflict.path for conflict in report.open_conflicts), *errors})


def _before_blockers(commits: list[Commit], report: Report) -> int:
    """How many commits come before the earliest one that this report's trouble depends on."""
    last = {change.path: i for i, commit in enumerate(commits) for change in commit.changes}
    index = {commit.sha: i for i, commit in enumerate(commits)}
    newest = len(commits) - 1
    causes = [last.get(conflict.path, newest) for conflict in report.open_conflicts]
    for finding in report.audit.findings:
        if finding.severity == "error":
            causes.append(index.get(finding.commit, last.get(finding.path, newest)))
    return min(causes)
