"""Which task comes next, as answers change the branch."""

from collections.abc import Callable, Iterator, Sequence

from ifu.assist.tasks import Task, conflict_tasks, finding_tasks, is_named
from ifu.config.withheld import withheld_test
from ifu.merge.handoff.settle import ResolveSession
from ifu.model.errors import UsageError, did_you_mean
from ifu.model.report import Report

# A task, and the report that it was found in.
FoundTask = tuple[Task, Report]


class Agenda:
    """Each id comes up once."""

    def __init__(
        self,
        resolving: ResolveSession,
        names: Sequence[str],
        admits: Callable[[Task, str], bool],
    ) -> None:
        """`admits` has the last word on each id of a task that is named, or on all if none is."""
        self._resolving, self._names, self._admits = resolving, names, admits
        self._is_withheld, self._seen = withheld_test(resolving.session.config), set[str]()

    def tasks(self, steps: Sequence[Task], ported: Callable[[], Report]) -> Iterator[FoundTask]:
        """`ported` gives the rules their turn, once the conflicts have had theirs."""
        self._check_names(steps)
        yield from self.conflicts()
        report = ported()
        # A fix can leave a conflict in a twin.
        yield from self.conflicts()
        while True:
            if report.commit != self._resolving.branch.tip:
                report = self._resolving.audited()
            left = (*finding_tasks(report, self._names), *steps)
            if (task := next((t for t in left if self._takes(t, t.ids[0])), None)) is None:
                return
            yield task, report

    def steps(self, steps: Sequence[Task]) -> Iterator[FoundTask]:
        self._check_names(steps)
        return ((task, self._resolving.report) for task in steps if self._takes(task, task.ids[0]))

    def conflicts(self) -> Iterator[FoundTask]:
        while True:
            report = self._resolving.report
            files = conflict_tasks(report.open_conflicts)
            taken = ([c for c in task.conflicts if self._takes(task, c.id)] for task in files)
            if (due := next(filter(None, taken), None)) is None:
                return
            yield next(conflict_tasks(due)), report

    def _takes(self, task: Task, identity: str) -> bool:
        if identity in self._seen or self._is_withheld(task.path):
            return False
        self._seen.add(identity)
        is_wanted = not self._names or is_named(identity, task.path, self._names)
        return is_wanted and self._admits(task, identity)

    def _check_names(self, steps: Sequence[Task]) -> None:
        items = self._resolving.audited().items if self._names else []
        known = [*((e.id, e.path) for e in items), *((t.ids[0], t.path) for t in steps)]
        for name in self._names:
            if not any(is_named(*item, [name]) for item in known):
                words = [word for item in known for word in item]
                raise UsageError(
                    f"No conflict, finding or failed step has the id or path `{name}`.",
                    did_you_mean(name, words, "`ifu assist --dry-run` shows the tasks."),
                )
