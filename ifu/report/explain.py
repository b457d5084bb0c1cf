"""Add to a Report what history and the files say about it. It changes no result."""

from msgspec.structs import replace

from ifu.git.log import walk
from ifu.history.hand_edits import hand_edits
from ifu.merge.candidates import reviewed
from ifu.model.report import Report
from ifu.report.areas import by_area
from ifu.report.contexts import with_applied_contexts, with_contexts
from ifu.report.outcomes import with_outcomes
from ifu.session import Session


def explain(session: Session, report: Report) -> Report:
    """Everything that a page or a pull request shows. What is there already is kept."""
    store, plan = session.store, report.plan
    if report.causes is None:
        shas = {each.commit for each in (*report.audit.findings, *report.audit.waived)}
        shas = (shas | {fix.commit for fix in report.fixes}) - {""}
        found = walk(store, commits=sorted(shas)) if shas else []
        report = replace(report, causes={commit.sha: commit for commit in found})
    if report.scope != "merge" or report.plan.up_to_date:
        return report
    report = with_applied_contexts(session, with_contexts(session, reviewed(session, report)))
    report = with_outcomes(store, report)
    if report.areas is None:
        commits = walk(store, plan.upstream, f"^{plan.already_merged}", changes=True)
        areas = by_area([commit for commit in commits if len(commit.parents) < 2])
        report = replace(report, areas=areas, upstream_commits=len(commits))
    if report.hand_edits is None and report.commit:
        report = replace(report, hand_edits=hand_edits(store, plan, report.commit))
    return report
