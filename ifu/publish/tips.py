"""An IFU branch has a local and a remote copy. Choose between them, and lose nobody's commit."""

from urllib.parse import quote

from ifu.git.log import walk
from ifu.git.worktree import advance
from ifu.history.authorship import is_automatic
from ifu.history.branch import recorded_branch
from ifu.history.names import PUBLISHED
from ifu.history.planning.plan import fetch_branch, fork_remote
from ifu.model.errors import UsageError
from ifu.model.objects import Commit
from ifu.model.value import encode
from ifu.session import Session
from ifu.text.phrases import short


class BranchTips:
    def __init__(self, session: Session, name: str, target_tip: str) -> None:
        self._session, self.name, self._target_tip = session, name, target_tip
        repo, self._remote_name = session.repo, session.config.fork.remote
        self._mark = f"{PUBLISHED}{quote(encode(name), safe='')}"
        # What the remote once had. A person may have taken commits off it on purpose.
        marks = repo.refs(self._mark, f"refs/remotes/{self._remote_name}/{name}")
        self._once_published = list(marks.values())
        self.local = repo.find(f"refs/heads/{name}")
        self.remote = fetch_branch(repo, self._remote_name, name)

    def _only_in(self, tip: str, *others: str) -> list[Commit]:
        branch = recorded_branch(self._session, tip, self.name)
        known = [self._target_tip, *others, *([branch.plan.upstream] if branch else [])]
        return walk(self._session.store, tip, *(f"^{commit}" for commit in known))

    def has_work(self, tip: str, *others: str) -> bool:
        """Whether `tip` holds a person's commit that the target, upstream and `others` lack."""
        return not all(is_automatic(self._session.store, c) for c in self._only_in(tip, *others))

    def newest(self, keep_automatic: bool) -> str | None:
        """The tip to go on from. `keep_automatic` values ifu's own unpushed commits too."""
        local, remote, store = self.local, self.remote, self._session.store
        if local is None or remote is None or local == remote:
            return local or remote
        published = (remote, *self._once_published)
        if not self.has_work(local, *published) and (
            not keep_automatic
            or not self._only_in(local, *published)
            or self._is_redundant(local, remote)
        ):
            return remote
        if store.is_ancestor(remote, local) or not self.has_work(remote, local):
            return local
        raise UsageError(
            f"{self.name} has commits here that {self._remote_name} lacks, and people have pushed "
            "others to it.",
            f"On that branch, {self._way_to_join(local, remote)}. Then run the command again.",
        )

    def _way_to_join(self, local: str, remote: str) -> str:
        ours = recorded_branch(self._session, local, self.name)
        if ours is None or self._session.store.is_ancestor(ours.merges[0].commit, remote):
            return f"join them with `git pull --no-rebase {self._remote_name} {self.name}`"
        merge = short(ours.merges[-1].commit)
        return (
            "yours sit on another merge of upstream. "
            f"Move them over with `git rebase --onto {short(remote)} {merge}`"
        )

    def _is_redundant(self, local: str, remote: str) -> bool:
        """Whether the local branch only repeats, on this machine, the remote's own merge."""
        store = self._session.store
        ours, theirs = (recorded_branch(self._session, tip, self.name) for tip in (local, remote))
        if ours is None or theirs is None or ours.plan.commits != theirs.merges[0].plan.commits:
            return False
        return theirs.touched or store.tree_of(local) == store.tree_of(remote)

    def follow(self, tip: str) -> None:
        """Move the local branch, and its checkout, to this tip."""
        repo, local = self._session.repo, self.local
        if local is None:
            repo.move_ref(f"refs/heads/{self.name}", tip, None)
        elif local != tip:
            self._session.progress(f"Moving the local {self.name} to {self._remote_name}'s tip")
            if self.has_work(local, tip):
                kept = f"refs/ifu/replaced/{local}"
                repo.git("update-ref", kept, local)
                self._session.progress(f"Its commits that were taken off the remote stay at {kept}")
            advance(repo, self.name, local, tip)
        self.local = tip
        if tip == self.remote:
            repo.git("update-ref", self._mark, tip)

    def push(self, tip: str) -> None:
        """Raises Overtaken if the remote's copy has moved since it was read."""
        if tip == self.remote:
            return
        if self.remote and self.has_work(self.remote, tip):
            raise UsageError(
                f"{self._remote_name}'s {self.name} holds people's commits that a push would drop.",
                "Rename or delete that branch, and run the command again.",
            )
        self._session.progress(f"Pushing {self.name}")
        fork_remote(self._session).push({f"refs/heads/{self.name}": (self.remote, tip)})
        self.remote = tip
        self._session.repo.git("update-ref", self._mark, tip)

    def is_current(self) -> bool:
        ref = f"refs/heads/{self.name}"
        return fork_remote(self._session).refs(ref).get(ref) == self.remote
