"""Answer the strategies' questions about history and other files, each at most once."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

from ifu.config.withheld import withheld_test
from ifu.git.checkout import pin_contains
from ifu.merge.evidence.attempts import Attempts
from ifu.merge.evidence.moves import DestinationSearch, small_file
from ifu.merge.evidence.resolutions import PastResolutions
from ifu.merge.evidence.versions import Versions
from ifu.model.conflicts import PathConflict, TextConflict
from ifu.model.objects import Entry
from ifu.model.plan import Plan
from ifu.model.sides import SideName
from ifu.resolve.history import FileVersion, Habits, PathStep, Resolution
from ifu.session import Session

_FEWEST_SHARED = 8


class GitHistory:
    def __init__(
        self,
        session: Session,
        plan: Plan,
        tree: str,
        texts: list[TextConflict],
        paths: list[PathConflict],
    ) -> None:
        self._session, self._store, self._plan = session, session.store, plan
        self._tree = tree
        self._files = {file.path: file for file in texts}
        self._versions = Versions(self._store, plan, [*self._files, *(each.path for each in paths)])
        self._submodules = [each.path for each in paths if each.kind == "submodule"]
        self._past = PastResolutions(self._store, plan, self._versions, list(self._files))
        self._attempts = Attempts(session.repo, plan, session.unheeded)
        self._moves = DestinationSearch(self._store, plan, withheld_test(session.config))
        self._attempted = cache(self._read_attempts)
        self._confirmed = cache(self._past.confirmed)
        self._wholes = {name for each in paths for name in (*each.as_fork, *each.as_upstream)}
        self._steps = cache(self._versions.steps)
        self._clean_parts = cache(self._join_clean_parts)

    def read_history(self) -> None:
        """What nearly every hunk will ask for."""
        if self._files:
            self.habits(next(iter(self._files)))

    @cached_property
    def _resolutions(self) -> dict[str, list[Resolution]]:
        paths = self._past.paths
        found = self._session.spread(self._past.of, paths, fewest=_FEWEST_SHARED)
        return dict(zip(paths, found, strict=True))

    def versions(self, path: str, side: SideName) -> list[FileVersion]:
        return self._versions.of(path, side)

    def steps(self, path: str, side: SideName) -> list[PathStep]:
        return self._steps(path, side)

    def older_pins(self, path: str) -> dict[Entry, str]:
        return self._older_pins[path]

    @cached_property
    def _older_pins(self) -> dict[str, dict[Entry, str]]:
        return self._versions.before_base(self._submodules)

    def pin_contains(self, path: str, newer: str, older: str) -> bool | None:
        return pin_contains(self._session.repo, path, newer, older)

    def resolutions(self, path: str) -> list[Resolution]:
        return self._resolutions.get(path, [])

    def attempted(self, path: str) -> list[Resolution]:
        return self._attempted(path)

    def _read_attempts(self, path: str) -> list[Resolution]:
        return list(map(self._within_reach, self._attempts.of(path)))

    def confirmed(self, path: str, merge: str) -> list[Resolution]:
        return list(map(self._within_reach, self._confirmed(path, merge)))

    def _within_reach(self, answer: Resolution) -> Resolution:
        """A patch would not last in a withheld file, or in one that may yet be deleted."""
        for patch in answer.patches:
            if patch.path in self._wholes or withheld_test(self._session.config)(patch.path):
                return answer._replace(patches=()).in_part(answer.commit, patch.path)
        return answer

    def habits(self, path: str) -> Habits:
        earlier = self.resolutions(path)
        last = Counter(each.outcome for each in earlier if each.commit == earlier[0].commit)
        return Habits(last, self._all_habits)

    @cached_property
    def _all_habits(self) -> Counter[str]:
        return Counter(each.outcome for path in self._files for each in self.resolutions(path))

    def destinations(self, path: str, probes: Sequence[bytes]) -> dict[str, bytes]:
        found = {}
        for name in self._moves.destinations(path, probes):
            if name in self._files:
                found[name] = self._clean_parts(name)
            elif name != path and (data := self.content(self._store.entry(self._tree, name))):
                found[name] = data
        return found

    def _join_clean_parts(self, path: str) -> bytes:
        """The clean text, and for each hunk a line that matches nothing, so no patch crosses it."""
        return b"\0\n".join(p for p in self._files[path].segments if isinstance(p, bytes))

    def content(self, entry: Entry | None) -> bytes:
        return small_file(self._store, entry)
