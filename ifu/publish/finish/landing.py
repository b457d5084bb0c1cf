"""Find the IFU that landed last, and the target's commits just before and after it."""

from ifu.forge.base import Forge
from ifu.forge.body import is_ifus
from ifu.forge.model import Pull
from ifu.git.log import walk
from ifu.history.branch import Branch, read_branch
from ifu.history.planning.ancestry import complete_history
from ifu.history.planning.plan import fetch_branch, fork_remote
from ifu.model.errors import IfuError, UsageError
from ifu.model.value import Value
from ifu.publish.access import published_target
from ifu.publish.choice import ifu_branches
from ifu.session import Session


class Landing(Value, frozen=True):
    branch: Branch
    pre: str
    post: str
    pull: Pull | None


def find_landing(
    session: Session, forge: Forge | None, target: str, name: str | None
) -> Landing | None:
    """The forge knows of squashes; git alone knows of branches that were merged by hand."""
    complete_history(session)
    repo, store = session.repo, session.store
    tip = (
        published_target(session, target)
        if session.fork_remote
        else repo.commit(f"refs/heads/{target}")
    )
    history = store.text("rev-list", "--topo-order", tip).split()
    age = {sha: number for number, sha in enumerate(history)}
    listed = forge.pulls(target, "all") if forge else []
    pulls = {
        pull.branch: pull
        for pull in sorted(listed, key=lambda pull: pull.state == "merged")
        if (pull.branch == name if name else is_ifus(pull.body))
    }
    found = []
    merged = {each: pull for each, pull in pulls.items() if pull.landed_as in age}
    if merged:
        found.append(_by_forge(session, min(merged.values(), key=lambda p: age[p.landed_as])))
    heads = {each: pull.head for each, pull in pulls.items()}
    if name:
        heads[name] = _head(session, name) or heads.get(name, "")
    else:
        heads |= ifu_branches(session, target)
    by_hand = [
        (age[head], each) for each, head in heads.items() if head in age and each not in merged
    ]
    if by_hand:
        number, each = min(by_hand)
        branch = read_branch(session, history[number], each)
        # Unless it is asked for, an IFU from before ifu was adopted is left as it is.
        if name or branch.records or each in pulls:
            post = _joined_at(session, branch.tip, tip)
            found.append(Landing(branch, _before(session, branch, post), post, pulls.get(each)))
    if name and not found:
        raise UsageError(f"{name} has not landed on {target}.", "Merge its pull request first.")
    return min(found, key=lambda landing: age[landing.post], default=None)


def _head(session: Session, name: str) -> str | None:
    repo, remote = session.repo, session.config.fork.remote
    published = fetch_branch(repo, remote, name) if remote in repo.remotes else None
    return published or repo.find(f"refs/heads/{name}")


def _by_forge(session: Session, pull: Pull) -> Landing:
    store = session.store
    if not store.has(pull.head):
        # The branch may be deleted, but the pull request's own ref stays.
        fork_remote(session).fetch(f"refs/pull/{pull.number}/head")
    if not store.has(pull.head):
        raise IfuError(f"The commits of {pull.url} are gone.", "Restore its branch on the forge.")
    branch = read_branch(session, pull.head, pull.branch)
    return Landing(branch, _before(session, branch, pull.landed_as), pull.landed_as, pull)


def _joined_at(session: Session, head: str, tip: str) -> str:
    """The oldest commit on the target's own line that holds `head`."""
    store = session.store
    holders = {head, *store.text("rev-list", "--ancestry-path", f"{head}..{tip}").split()}
    line = store.text("rev-list", "--first-parent", "--reverse", tip).split()
    return next(sha for sha in line if sha in holders)


def _before(session: Session, branch: Branch, post: str) -> str:
    """The target's tip before the landing: a merge, a squash, a rebase or a fast-forward."""
    store = session.store
    if post == branch.tip:
        return branch.plan.fork
    own = {(c.author, c.date, c.subject) for c in walk(store, branch.tip, f"^{branch.plan.fork}")}
    landed = walk(store, "--first-parent", post, f"^{branch.plan.fork}")
    if len(landed[0].parents) == 1:
        # A rebase leaves a copy of each of the branch's commits; a squash leaves none.
        copies = (c for c in landed if (c.author, c.date, c.subject) not in own)
        pre = next((commit.sha for commit in copies), branch.plan.fork)
        if pre != post:
            return pre
    return landed[0].parents[0]
