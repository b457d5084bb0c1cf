"""What a scheduled run does about a target, given what the forge already has."""

from msgspec.structs import replace

from ifu.forge.base import Forge
from ifu.forge.body import is_ifus
from ifu.forge.model import Pull
from ifu.git.log import walk
from ifu.history.authorship import is_a_persons
from ifu.history.branch import Branch, NoMerge, read_branch
from ifu.history.names import name_for
from ifu.merge.handoff.status import status
from ifu.merge.merge import MergeOptions, merge, predict
from ifu.merge.update import update
from ifu.model.plan import Plan
from ifu.model.report import Report
from ifu.model.value import Value
from ifu.publish.access import published_target, warn_of_workflows
from ifu.publish.choice import earlier_verdict, ifu_pulls, next_branch, sole_open_pull
from ifu.publish.tips import BranchTips
from ifu.session import Session
from ifu.text.phrases import count


class RunOptions(Value, frozen=True):
    dry_run: bool = False
    smoke: bool = True
    wait: bool = True  # for the smoke steps on other machines
    update: bool = False  # also a branch that holds people's work
    refresh: bool = False  # merge nothing
    merge: MergeOptions = MergeOptions()
    assist: bool = True  # if the config allows it


class DueBranch(Value, frozen=True):
    """The branch to work on, as it stands."""

    tips: BranchTips
    pull: Pull | None
    branch: Branch | None
    rejected: frozenset[str] = frozenset()  # the branches of pull requests closed unmerged


def find_due(session: Session, forge: Forge, plan: Plan, options: RunOptions) -> DueBranch | Report:
    """A Report means that there is nothing to do, and says why."""
    pull, closed = None, []
    if sole := sole_open_pull(session, forge, plan, tidy=not options.dry_run):
        pull, tips = sole.pull, sole.tips
    elif plan.up_to_date:
        return _idle(session, plan)
    elif options.refresh:
        return _idle(session, plan, f"{plan.target} has no open IFU pull request to refresh.")
    else:
        closed = ifu_pulls(forge, plan.target, "closed")
        if verdict := earlier_verdict(closed, plan):
            return _idle(session, plan, verdict)
        published_target(session, plan.target)
        tips = next_branch(session, plan, closed)
    tip = tips.newest(keep_automatic=False)
    branch = _unlanded(session, plan, tip, tips.name) if tip else None
    if pull and tip and not (branch and (branch.records or is_ifus(pull.body))):
        note = f"{pull.url} is open, and holds no merge that ifu made, so it was left alone."
        return replace(_idle(session, plan, note), pull_request=pull.url)
    if not options.refresh and not (branch and branch.plan.upstream == plan.upstream):
        warn_of_workflows(session, forge, plan)
    rejected = {each.branch for each in closed if each.state == "closed"} - {tips.name}
    return DueBranch(tips, pull, branch, frozenset(rejected))


def _idle(session: Session, plan: Plan, *notes: str) -> Report:
    tree = session.store.tree_of(plan.fork)
    return Report(plan, tree, notes=notes, scope="merge" if plan.up_to_date else "skipped")


def _unlanded(session: Session, plan: Plan, tip: str, name: str) -> Branch | None:
    try:
        branch = read_branch(session, tip, name)
    except NoMerge:
        return None
    if session.store.is_ancestor(branch.merges[-1].commit, plan.fork):
        return None
    return replace(branch, plan=replace(branch.plan, target=plan.target))


def make_branch(session: Session, plan: Plan, due: DueBranch, options: RunOptions) -> Report:
    """Merge anew, add to the branch, or leave it as it is. A dry run moves no ref."""
    tips, branch = due.tips, due.branch
    session = replace(session, unheeded=due.rejected)
    wanted = replace(options.merge, branch=tips.name)
    if branch:
        # A person's choices for this merge still hold when it is made again.
        accept = wanted.accept_proposals or "accept-proposals" in branch.options
        wanted = replace(wanted.on(branch), accept_proposals=accept)
        if options.refresh or plan.up_to_date or _is_ahead(session, branch, plan):
            return _as_it_is(session, plan, due, options, "")
        in_use = _in_use(session, tips, branch)
        may_add = options.update or session.config.pr.update == "always"
        adding = in_use and (may_add or _is_a_models_alone(session, branch))
        if adding and options.dry_run:
            return _as_it_is(session, plan, due, options, "A real run would merge them in.")
        if in_use and not adding:
            advice = f"{in_use}, so it was left alone. `ifu run --update` merges them in."
            return _as_it_is(session, plan, due, options, advice)
        if not options.dry_run:
            tips.follow(branch.tip)
        if adding:
            return update(session, branch, plan, wanted)
    return predict(session, plan, wanted) if options.dry_run else merge(session, plan, wanted)


def _in_use(session: Session, tips: BranchTips, branch: Branch) -> str:
    """Why the branch may not be replaced."""
    if branch.touched or tips.has_work(branch.tip):
        return "People have committed to it"
    return "It is checked out" if session.repo.checkout_of(branch.name) else ""


def _is_a_models_alone(session: Session, branch: Branch) -> bool:
    """A model's answers are worth keeping, but nobody is at work on them yet."""
    plan, store = branch.plan, session.store
    if not branch.unreviewed or session.repo.checkout_of(branch.name):
        return False
    own = walk(store, branch.tip, f"^{plan.fork}", f"^{plan.upstream}")
    is_reviewed = any(record.reviewed for record in branch.records)
    return not is_reviewed and not any(is_a_persons(store, commit) for commit in own)


def _is_ahead(session: Session, branch: Branch, plan: Plan) -> bool:
    """Whether someone gave it a newer upstream commit than the one that is asked for."""
    held = branch.plan.upstream
    return held != plan.upstream and session.store.is_ancestor(plan.upstream, held)


def _as_it_is(
    session: Session, plan: Plan, due: DueBranch, options: RunOptions, advice: str
) -> Report:
    branch = due.branch
    assert branch is not None
    if not options.dry_run and not session.repo.checkout_of(branch.name):
        due.tips.follow(branch.tip)
    report, store = status(session, branch), session.store
    behind = {
        f"upstream's {plan.source}": store.count(plan.upstream, branch.tip),
        plan.target: store.count(plan.fork, branch.tip),
    }
    notes = []
    if moves := [f"{count(total, 'commit')} of {side}" for side, total in behind.items() if total]:
        notes.append(f"{branch.name} lacks the newest {' and '.join(moves)}. {advice}".strip())
    if plan.up_to_date:
        notes.append(f"{plan.target} already holds upstream's {plan.source}.")
    return report.noted(*notes)


def dry_run_note(session: Session, plan: Plan, due: DueBranch | None, report: Report) -> Report:
    name = due.tips.name if due else name_for(plan.target, session.today)
    action = f"refresh {due.pull.url}" if due and due.pull else f"open a pull request from {name}"
    note = f"Dry run: nothing was pushed, tested or posted. A real run would {action}."
    return report if report.plan.up_to_date else report.noted(note)


def wants_smoke(report: Report, options: RunOptions) -> bool:
    """A full run tries a failed commit again, since the cause may have been outside it."""
    result = report.smoke
    if result is None or result.passed:
        return False
    return not (options.refresh and result.failed) or any(step.pending for step in result.steps)
