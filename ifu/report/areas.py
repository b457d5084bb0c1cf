"""Group commits and paths by folder, as deep as it takes to tell them apart."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ifu.model.objects import Commit
from ifu.model.report import Area

T = TypeVar("T")
_TOP = "(top level)"
# A folder with more than this share of the items, and this many, is split into its folders.
_LARGEST_SHARE, _FEW = 0.25, 12
# A commit that changes code and its tests belongs with the code.
_SUPPORTING = frozenset(("", "test", "tests", "qa", "docs", "doc", "examples", "benchmarks"))


def by_area(commits: Sequence[Commit]) -> tuple[Area, ...]:
    """Each commit is in the folder that it changes most. The largest area comes first."""
    groups = _by_folder(commits, lambda commit: (change.path for change in commit.changes))
    return tuple(
        Area(folder, tuple(commit._replace(changes=()) for commit in members))
        for folder, members in groups
    )


def folders_of(paths: Sequence[str]) -> dict[str, str]:
    groups = _by_folder(paths, lambda path: (path,))
    return {path: folder for folder, members in groups for path in members}


def _by_folder(
    items: Sequence[T], paths_of: Callable[[T], Iterable[str]]
) -> list[tuple[str, list[T]]]:
    largest = max(_FEW, _LARGEST_SHARE * len(items))
    groups = []
    pending = [("", items)]
    while pending:
        parent, inside = pending.pop()
        split: dict[str, list[T]] = {}
        for item in inside:
            split.setdefault(_main_folder(parent, paths_of(item)), []).append(item)
        for folder, members in split.items():
            if folder != parent and len(members) > largest:
                pending.append((folder, members))
            else:
                groups.append((folder or _TOP, members))
    return sorted(groups, key=lambda pair: (-len(pair[1]), pair[0]))


def _main_folder(parent: str, paths: Iterable[str]) -> str:
    below = (path.removeprefix(parent) for path in paths if path.startswith(parent))
    names = Counter(path.partition("/")[0] if "/" in path else "" for path in below)
    best = max(names, key=lambda name: (name not in _SUPPORTING, names[name]), default="")
    return f"{parent}{best}/" if best else parent
