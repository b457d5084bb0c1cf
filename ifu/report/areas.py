"""Group commits by the folder that each changes most."""

from collections import Counter
from collections.abc import Sequence

from ifu.merge.sides import Commit
from ifu.report.model import Area
from ifu.report.summary import group

_TOP = "(top level)"
# A folder with more than this share of the commits, and this many, is split into its folders.
_LARGEST_SHARE, _FEW = 0.25, 12
# A commit that changes code and its tests belongs with the code.
_SUPPORTING = frozenset(("test", "tests", "qa", "docs", "doc", "examples", "benchmarks"))


def by_area(commits: Sequence[Commit]) -> tuple[Area, ...]:
    """The largest area comes first."""
    largest = max(_FEW, _LARGEST_SHARE * len(commits))
    areas = []
    pending = [("", commits)]
    while pending:
        parent, inside = pending.pop()
        for folder, members in _split(parent, inside).items():
            if folder != parent and len(members) > largest:
                pending.append((folder, members))
            else:
                bare = tuple(commit._replace(changes=()) for commit in members)
                areas.append(Area(folder or _TOP, bare))
    return tuple(sorted(areas, key=lambda area: (-len(area.commits), area.folder)))


def _split(parent: str, commits: Sequence[Commit]) -> dict[str, list[Commit]]:
    def main_folder(commit: Commit) -> str:
        paths = (c.path.removeprefix(parent) for c in commit.changes if c.path.startswith(parent))
        names = Counter(path.partition("/")[0] if "/" in path else "" for path in paths)
        best = max(names, key=lambda n: (bool(n) and n not in _SUPPORTING, names[n]), default="")
        return f"{parent}{best}/" if best else parent

    return group(commits, main_folder)
