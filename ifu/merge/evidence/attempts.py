"""What people have already settled on IFU branches that have not landed."""

from collections.abc import Collection, Iterator
from functools import cached_property
from urllib.parse import unquote

from ifu.git.log import walk
from ifu.git.repo import Repo
from ifu.history.authorship import own_record
from ifu.history.names import PUBLISHED
from ifu.merge.evidence.work import PeoplesWork
from ifu.model.plan import Plan
from ifu.model.value import decode
from ifu.resolve.answered import AnswerReading
from ifu.resolve.history import Resolution
from ifu.text.phrases import short

MOST_ATTEMPTS = 8

_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"


class Attempts:
    def __init__(self, repo: Repo, plan: Plan, unheeded: Collection[str]) -> None:
        """Nothing is read from the branches named in `unheeded`, nor from copies of them."""
        self._repo, self._plan, self._unheeded = repo, plan, unheeded

    @cached_property
    def _refs(self) -> dict[str, str]:
        return self._repo.refs(_LOCAL, _REMOTE, PUBLISHED) if self._plan.target else {}

    @cached_property
    def branches(self) -> list[PeoplesWork]:
        """Newest first."""
        plan, store, refs = self._plan, self._repo.store, self._refs.items()
        known = {plan.fork, plan.upstream}
        known |= {tip for ref, tip in refs if _branch_of(ref) in self._unheeded}
        tips = {
            tip
            for ref, tip in refs
            if ref.startswith(_LOCAL) or (ref.startswith(_REMOTE) and "_IFU_" in ref)
        }
        if not (tips := tips - known):
            return []
        newest_tip: dict[str, str] = {}
        found = []
        span = (*sorted(tips), *(f"^{commit}" for commit in sorted(known)))
        for commit in walk(store, "--first-parent", "--date-order", *span):
            tip = newest_tip.get(commit.sha, commit.sha)
            newest_tip.setdefault(commit.parents[0] if commit.parents else "", tip)
            record = len(commit.parents) == 2 and tip != commit.sha and own_record(store, commit)
            if record and record.target == plan.target and "update" not in record.options:
                found.append(PeoplesWork(store, commit.sha, tip))
        return found[:MOST_ATTEMPTS]

    @cached_property
    def _published(self) -> set[str]:
        """The merges that have been on a remote, as far as this clone can tell."""
        # A branch keeps this setting after the remote's copy is deleted and pruned.
        settings = self._repo.attempt(
            "config", "--name-only", "--get-regexp", r"^branch\..*\.merge$"
        )
        tracking = {
            _LOCAL + key.removeprefix("branch.").removesuffix(".merge")
            for key in decode(settings.stdout).split("\n")
        }
        return {
            work.merge
            for work in self.branches
            for ref in self._repo.refs(f"--contains={work.merge}")
            if ref in tracking or ref.startswith((_REMOTE, PUBLISHED))
        }

    @property
    def state(self) -> list[tuple[str, str, bool]]:
        """All that the answers depend on."""
        return [(work.merge, work.tip, work.merge in self._published) for work in self.branches]

    def of(self, path: str) -> list[Resolution]:
        branches = [work for work in self.branches if work.touches(path)]
        return [answer for work in branches for answer in self._judged(work, branches, path)]

    def _judged(
        self, work: PeoplesWork, branches: list[PeoplesWork], path: str
    ) -> Iterator[Resolution]:
        is_published = work.merge in self._published
        for answers in work.answers(path):
            items = answers[0].items
            rivals = {each.tip: each.at_tip(path, items) for each in branches if each is not work}
            for answer in answers:
                rival = next(
                    (tip for tip, theirs in rivals.items() if _differs(theirs, answer)), ""
                )
                doubt = answer.doubt or (rival and f"{short(rival)} has another answer.")
                yield answer._replace(doubt=doubt, may_be_rejected=is_published)


def _differs(reading: AnswerReading, answer: Resolution) -> bool:
    """People may have corrected the answer on a branch that ifu had carried it to."""
    is_rewritten = any(stray.start <= answer.place < stray.end for stray in reading.strays)
    return is_rewritten or reading.answers.get(answer.place, answer.text) != answer.text


def _branch_of(ref: str) -> str:
    if ref.startswith(PUBLISHED):
        return unquote(ref.removeprefix(PUBLISHED))
    return ref.split("/", 3 if ref.startswith(_REMOTE) else 2)[-1]
