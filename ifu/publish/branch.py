"""`ifu pr`: publish the branch that a person names."""

from msgspec.structs import replace

from ifu.forge.base import Forge
from ifu.forge.body import field
from ifu.headers.stamp import restamp
from ifu.history.branch import Branch, open_branch, read_branch
from ifu.history.names import target_of
from ifu.history.planning.plan import fetch_branch
from ifu.history.targets import is_target
from ifu.merge.handoff.status import status
from ifu.model.errors import UsageError
from ifu.model.report import Report
from ifu.model.smoke import SmokeResult
from ifu.publish.access import published_target, warn_of_workflows
from ifu.publish.choice import ifu_pulls
from ifu.publish.publish import publish
from ifu.publish.tips import BranchTips
from ifu.session import Session
from ifu.smoke.results import check_results


def publish_branch(
    session: Session, forge: Forge, name: str | None, results: SmokeResult | None
) -> Report:
    branch = _named_branch(session, name)
    target = _target(session, branch)
    target_tip = published_target(session, target)
    if session.store.is_ancestor(branch.merges[-1].commit, target_tip):
        raise UsageError(
            f"The upstream merge in {branch.name} has already landed on {target}.",
            "Run `ifu finish`, or make the next one with `ifu merge`.",
        )
    pull = next((pull for pull in forge.pulls(target, "open") if pull.branch == branch.name), None)
    if pull is None:
        if refusal := _why_not_open(forge, branch, target):
            report = status(session, branch)
            return report.noted(refusal)
        warn_of_workflows(session, forge, branch.plan)
    tips = BranchTips(session, branch.name, target_tip)
    tip = tips.newest(keep_automatic=True) or branch.tip
    if tip != branch.tip:
        branch = read_branch(session, tip, branch.name)
    branch = replace(branch, plan=replace(branch.plan, target=target))
    if results:
        check_results(session, results, branch.name, tip)
    else:
        tips.follow(tip)
        branch = restamp(session, branch)
    report = replace(status(session, branch), smoke=results)
    return publish(session, forge, tips, pull, report)[1]


def _named_branch(session: Session, name: str | None) -> Branch:
    repo = session.repo
    if name and not repo.find(f"refs/heads/{name}"):
        remote = session.config.fork.remote
        name = name.removeprefix(f"{remote}/")
        repo.check_branch_name(name)
        if tip := fetch_branch(repo, remote, name):
            return read_branch(session, tip, name)
    branch = open_branch(session, name)
    if not branch.name:
        raise UsageError("No branch is checked out.", "Name the IFU branch with --branch.")
    return branch


def _target(session: Session, branch: Branch) -> str:
    config = session.config
    record = branch.merges[0].record
    target = target_of(branch.name) or (record and record.target) or config.fork.branch
    if is_target(session, branch.name, target):
        raise UsageError(
            f"{branch.name} is a target, which ifu never pushes.",
            "Check out the IFU branch, or name it with --branch.",
        )
    if not target:
        raise UsageError(f"ifu cannot tell where {branch.name} should land.", "Set `fork.branch`.")
    return target


def _why_not_open(forge: Forge, branch: Branch, target: str) -> str:
    if others := ifu_pulls(forge, target, "open"):
        raise UsageError(
            f"{target} already has an open IFU pull request, from {others[0].branch}: "
            f"{others[0].url}",
            "Work on that branch, or close that pull request first.",
        )
    for pull in forge.pulls(target, "closed"):
        if (pull.branch, field(pull.body, "upstream_main")) == (branch.name, branch.plan.upstream):
            return (
                f"Nothing was pushed, because this branch's pull request was {pull.state}: "
                f"{pull.url}. Reopen it there, or give the branch another name."
            )
    return ""
