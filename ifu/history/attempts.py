"""What people have already settled on IFU branches that have not landed."""

from functools import cached_property

from ifu.git.log import walk
from ifu.git.repo import Repo
from ifu.history.records import read_records
from ifu.history.resolutions import resolutions_in
from ifu.merge.context import Resolution
from ifu.merge.markers import find_blocks
from ifu.merge.model import Hunk
from ifu.merge.plan import Plan

MOST_ATTEMPTS = 8


class Attempts:
    def __init__(self, repo: Repo, plan: Plan) -> None:
        self._repo, self._plan = repo, plan

    @cached_property
    def _merges(self) -> list[tuple[str, str]]:
        """Each merge of ifu's that left conflicts, and the tip of its branch. Newest first."""
        plan, store = self._plan, self._repo.store
        refs = self._repo.refs("refs/heads", "refs/remotes/*/**/*_IFU_*") if plan.target else {}
        if not (tips := set(refs.values()) - {plan.fork, plan.upstream}):
            return []
        options = ("--first-parent", "--date-order")
        newest_tip: dict[str, str] = {}
        found = []
        for commit in walk(store, *options, *sorted(tips), f"^{plan.fork}", f"^{plan.upstream}"):
            tip = newest_tip.get(commit.sha, commit.sha)
            newest_tip.setdefault(commit.parents[0] if commit.parents else "", tip)
            if len(commit.parents) == 2 and tip != commit.sha:
                records = read_records(store.message(commit.sha))
                if any(record.left and record.target == plan.target for record in records):
                    found.append((commit.sha, tip))
        return found[:MOST_ATTEMPTS]

    def of(self, path: str) -> list[Resolution]:
        found: list[Resolution] = []
        for merge, tip in self._merges:
            marked, result = (self._repo.store.file(commit, path) for commit in (merge, tip))
            if not marked or result in (None, marked):
                continue
            segments: list[bytes | Hunk] = []
            at = 0
            for block in find_blocks(marked):
                if block.hunk:
                    segments += [marked[at : block.start], block.hunk]
                    at = block.end
            found += resolutions_in(tip, (*segments, marked[at:]), result or b"")
        return found
