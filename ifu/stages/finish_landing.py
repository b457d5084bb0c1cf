"""Find the IFU that landed last, and the target's commits just before and after it."""

from ifu.errors import IfuError, UsageError
from ifu.forge.base import Forge
from ifu.forge.body import is_ifus
from ifu.forge.model import Pull
from ifu.git.log import walk
from ifu.stages.branch import Branch, read_branch, recorded_branch
from ifu.stages.plan import fetch_branch
from ifu.stages.publish_access import fork_remote
from ifu.stages.publish_choice import ifu_branches
from ifu.stages.session import Session
from ifu.value import Value


class Landing(Value, frozen=True):
    branch: Branch
    pre: str
    post: str
    pull: Pull | None


def find_landing(
    session: Session, forge: Forge | None, target: str, name: str | None
) -> Landing | None:
    """The forge knows of squashes; git alone knows of branches that were merged by hand."""
    repo, store, remote = session.repo, session.store, session.config.fork.remote
    tip = fetch_branch(repo, remote, target) if remote in repo.remotes else repo.commit(target)
    if tip is None:
        raise UsageError(f"{remote} has no branch `{target}`.", "Check `fork.branch` or --target.")
    line = {
        sha: age for age, sha in enumerate(store.text("rev-list", "--first-parent", tip).split())
    }
    pulls = forge.pulls(target, "all") if forge else []
    pulls = [pull for pull in pulls if (pull.branch == name if name else is_ifus(pull.body))]
    merged = [pull for pull in pulls if pull.landed_as in line]
    found = []
    if newest := min(merged, key=lambda pull: line[pull.landed_as], default=None):
        found.append(_by_forge(session, newest))
    known = {pull.branch for pull in merged}
    heads = {name: _head(session, name)} if name else ifu_branches(session, target)
    for each, head in sorted(heads.items(), reverse=True):
        if head and each not in known and store.is_ancestor(head, tip):
            branch = (
                read_branch(session, head, each) if name else recorded_branch(session, head, each)
            )
            if branch and (name or branch.plan.target == target):
                pull = next((pull for pull in reversed(pulls) if pull.branch == each), None)
                found.append(_by_ancestry(session, branch, tip, line, pull))
                break
    if name and not found:
        raise UsageError(f"{name} has not landed on {target}.", "Merge its pull request first.")
    return min(found, key=lambda landing: line[landing.post], default=None)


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


def _by_ancestry(
    session: Session, branch: Branch, tip: str, line: dict[str, int], pull: Pull | None
) -> Landing:
    later = session.store.text("rev-list", "--ancestry-path", f"{branch.tip}..{tip}").split()
    post = max((sha for sha in (branch.tip, *later) if sha in line), key=line.__getitem__)
    return Landing(branch, _before(session, branch, post), post, pull)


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
