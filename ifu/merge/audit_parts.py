"""Run only those parts of the audit that a change can affect.

Checks share what they work out, so nobody can tell what one check depends on. But each language
gets its own view of the merge, which shares nothing with the others and notes the files that it is
asked about. Its hits hold for as long as those files stay the same, whatever the checks do.
"""

from collections.abc import Callable, Container
from functools import cache
from typing import Any, cast

from ifu.audit.file import MergedFile
from ifu.audit.run import Checked, Task, run_task, tasks_of
from ifu.audit.trees import TreeName, TreeReader
from ifu.audit.view import AuditedMerge
from ifu.model.objects import Change
from ifu.model.value import Value
from ifu.session import Session

_EVERYTHING = ""  # in place of a path
_KEPT_RUNS = 6  # trial trees must not push out the branch's own
# Their answers follow from the parents, and from the result's shape.
_SHAPE_ONLY = (
    "pin_contains",
    "entry",
    "folder",
    "files",
    "prefetch",
    "is_withheld",
    "earlier_pins",
    "upstreams_versions",
    "entry_when_added",
)


class _SavedAudit(Value, frozen=True):
    seen: dict[str, str]  # by path: the state that it was in
    checked: list[Checked]


class _NotingReader:
    """A TreeReader, and the set of marked paths, that notes which files were asked about."""

    def __init__(self, merged: AuditedMerge, blended: dict[str, list[str]]) -> None:
        self._trees, self._marked, self._blended = merged.trees, merged.marked, blended
        self.seen: set[str] = set()

    def __contains__(self, path: Any) -> bool:
        self.seen.add(path)
        return path in self._marked

    def is_discarded(self, path: str) -> bool:
        self.seen.add(path)
        return self._trees.is_discarded(path)

    def read(self, oid: str) -> bytes | None:
        self.seen.update(self._blended.get(oid, ()))
        return self._trees.read(oid)

    def changes(self, old: TreeName, new: TreeName, renames: bool = False) -> list[Change]:
        if renames and "result" in (old, new):
            self.seen.add(_EVERYTHING)
        return self._trees.changes(old, new, renames)

    def __getattr__(self, name: str) -> Any:
        if name not in _SHAPE_ONLY:
            self.seen.add(_EVERYTHING)
        return getattr(self._trees, name)


def checked_in_parts(
    session: Session,
    merged: AuditedMerge,
    keys: tuple[object, object],
    new_view: Callable[[TreeReader, Container[str]], AuditedMerge],
) -> list[Checked]:
    """`keys` stand for all but the result, and for all that `merged` can say of the result."""
    blended = _blended(merged)
    tasks = tasks_of(merged)
    parts = set(map(_part_of, tasks))

    def state(path: str) -> str:
        if path == _EVERYTHING:
            return repr(keys[1])
        trees = merged.trees
        return repr((trees.entry("result", path), path in merged.marked, trees.is_discarded(path)))

    @cache
    def view_of(part: str) -> tuple[AuditedMerge, set[str]]:
        reader = _NotingReader(merged, blended)
        return new_view(cast(TreeReader, reader), reader), reader.seen

    def check(task: Task) -> tuple[Checked, set[str]]:
        view, seen = view_of(_part_of(task))
        return run_task(view, view.file(task.path) if isinstance(task, MergedFile) else task), seen

    results, key = session.results, ("audit part", keys[0], _shape(merged, blended))
    earlier: dict[str, list[_SavedAudit]] = {
        p: results.load((key, p), list[_SavedAudit]) or [] for p in parts
    }
    runs = {
        part: run
        for part in parts
        for run in earlier[part]
        if all(state(path) == then for path, then in run.seen.items())
    }
    due = [task for task in tasks if _part_of(task) not in runs]
    done = list(zip(due, session.spread(check, due), strict=True))
    for part in parts - runs.keys():
        found = [result for task, result in done if _part_of(task) == part]
        paths = set[str]().union(*{id(seen): seen for _, seen in found}.values())
        runs[part] = _SavedAudit({path: state(path) for path in paths}, [each for each, _ in found])
        results.save((key, part), list[_SavedAudit], [runs[part], *earlier[part]][:_KEPT_RUNS])
    in_order = {part: iter(run.checked) for part, run in runs.items()}
    return [next(in_order[_part_of(task)]) for task in tasks]


def _part_of(task: Task) -> str:
    language = task.language if isinstance(task, MergedFile) else None
    return language if language in ("c", "python") else "other"


def _blended(merged: AuditedMerge) -> dict[str, list[str]]:
    """The paths of each of the result's files that no parent has, by its blob."""
    sides = (*merged.by_fork.values(), *merged.by_upstream.values())
    inherited = {entry.oid for change in sides for entry in (change.old, change.new) if entry}
    found: dict[str, list[str]] = {}
    for path, _, entry, _ in merged.trees.changes("upstream", "result"):
        if entry and entry.is_file and entry.oid not in inherited:
            found.setdefault(entry.oid, []).append(path)
    return found


def _shape(merged: AuditedMerge, blended: dict[str, list[str]]) -> list[object]:
    """All of the result that can be known without reading a blended file."""
    return [
        (path, entry and (entry.mode, blended.get(entry.oid, entry.oid)))
        for path, _, entry, _ in merged.trees.changes("upstream", "result")
    ]
