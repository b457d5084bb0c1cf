"""One open IFU pull request for each target: find it, or choose the branch of the next."""

from itertools import count

from ifu.forge.base import LONGEST_BODY, Forge
from ifu.forge.body import field, is_ifus, rewritten
from ifu.forge.model import Pull
from ifu.git.remote import Overtaken
from ifu.history.branch import recorded_branch
from ifu.history.names import name_for, target_of
from ifu.history.planning.plan import fork_remote
from ifu.model.plan import Plan
from ifu.model.value import Value
from ifu.publish.tips import BranchTips
from ifu.session import Session
from ifu.text.phrases import short


class OpenPull(Value, frozen=True):
    """An open pull request, and its branch."""

    pull: Pull
    tips: BranchTips

    def has_work(self) -> bool:
        tip = self.tips.remote
        return not is_ifus(self.pull.body) or bool(tip and self.tips.has_work(tip))


def ifu_branches(session: Session, target: str) -> dict[str, str]:
    """The target's IFU branches with their tips, the remote's copy before the local."""
    repo, pattern = session.repo, f"refs/heads/{target}_IFU_*"
    refs = repo.refs(pattern)
    if remote := session.fork_remote:
        refs |= remote.refs(pattern)
    tips = {ref.removeprefix("refs/heads/"): tip for ref, tip in refs.items()}
    return {name: tip for name, tip in tips.items() if target_of(name) == target}


def ifu_pulls(forge: Forge, target: str, state: str) -> list[Pull]:
    """The target's IFU pull requests, oldest first."""
    pulls = forge.pulls(target, state)
    return [pull for pull in pulls if is_ifus(pull.body) or target_of(pull.branch) == target]


def sole_open_pull(session: Session, forge: Forge, plan: Plan, tidy: bool) -> OpenPull | None:
    """`tidy` closes those that two runs at once left over, or that landed unseen by the forge."""
    live = []
    for pull in ifu_pulls(forge, plan.target, "open"):
        tips = BranchTips(session, pull.branch, plan.fork)
        tip = tips.remote
        if not (tip and is_ifus(pull.body) and session.store.is_ancestor(tip, plan.fork)):
            live.append(OpenPull(pull, tips))
        elif tidy:
            session.progress(f"Closing {pull.url}: {plan.target} already holds its commits")
            forge.edit_pull(pull, state="closed")
    if len(live) < 2:
        return next(iter(live), None)
    with_work = [candidate for candidate in live if candidate.has_work()]
    kept = (with_work or live)[0]
    for candidate in live:
        repeats = candidate not in with_work or candidate.pull.branch == kept.pull.branch
        if tidy and candidate is not kept and repeats:
            _supersede(session, forge, candidate, kept.pull)
    return kept


def confirm_sole(session: Session, forge: Forge, opened: Pull, plan: Plan) -> None:
    """Another run may have opened one in the same moment."""
    if len(ifu_pulls(forge, plan.target, "open")) > 1:
        kept = sole_open_pull(session, forge, plan, tidy=True)
        if kept and kept.pull.number != opened.number:
            raise Overtaken(f"Another run opened {kept.pull.url} first.", "Run the command again.")


def _supersede(session: Session, forge: Forge, candidate: OpenPull, kept: Pull) -> None:
    pull, tip = candidate.pull, candidate.tips.remote
    session.progress(f"Closing {pull.url}, which repeats {kept.url}")
    # Without its upstream commit in the body, it does not pass for one that people rejected.
    body = rewritten(pull.body, lambda room: f"Superseded by #{kept.number}.", LONGEST_BODY)
    forge.edit_pull(pull, body=body, state="closed")
    if tip and pull.branch != kept.branch:
        fork_remote(session).push({f"refs/heads/{pull.branch}": (tip, None)})


def earlier_verdict(closed: list[Pull], plan: Plan) -> str:
    """Why this upstream commit is not offered again, if it was offered before."""
    for pull in reversed(closed):
        if field(pull.body, "upstream_main") == plan.upstream:
            fate = "was closed" if pull.state == "closed" else f"landed, but {plan.target} lacks it"
            return (
                f"The pull request for upstream's {short(plan.upstream)} {fate}: {pull.url}. "
                "The next one opens when upstream moves. To open one now, run "
                "`ifu merge --branch NAME` and `ifu pr --branch NAME`."
            )
    return ""


def next_branch(session: Session, plan: Plan, closed: list[Pull]) -> BranchTips:
    """The branch that an interrupted run left with no pull request, or else a free name."""
    existing = set(ifu_branches(session, plan.target))
    used = {pull.branch for pull in closed}
    today = name_for(plan.target, session.today)
    # One that is older than a closed pull request was left on purpose.
    newest_used = max((name for name in used if target_of(name) == plan.target), default="")
    for name in sorted((name for name in existing if name > newest_used), reverse=True):
        tips = BranchTips(session, name, plan.fork)
        tip = tips.remote or tips.local
        branch = tip and recorded_branch(session, tip, name)
        if not branch or session.store.is_ancestor(branch.plan.upstream, plan.base):
            continue
        # What a person has not pushed since an earlier day is not a run's to publish.
        if tips.remote or name == today or not tips.has_work(branch.tip):
            return tips
    names = (f"{today}_{number}" if number > 1 else today for number in count(1))
    free = next(name for name in names if name not in used | existing)
    return BranchTips(session, free, plan.fork)
