"""What one build file says, in terms that all build systems share."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache  # noqa: TID251 (of a glob alone)
from typing import NamedTuple

from ifu.profile.builds.switches import BOTH, HIP, NEITHER, Platforms
from ifu.syntax.c.api import HEADERS

SOURCES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip")
CODE = (*SOURCES, *HEADERS, ".hiph")
# Stands for a part of a path that only running the build would tell.
UNKNOWN = "\0"
_WILDCARD = re.compile(f"[*?{UNKNOWN}]")
_MOST_ITEMS = 5000
_CUDA_ONLY = re.compile(r"(?i)cuda_only")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", UNKNOWN: ".*"}


class Removal(NamedTuple):
    regex: str  # searched for in the path
    on: Platforms


class ListEntry(NamedTuple):
    """One entry of a list, on its way from where it is written to where it is compiled."""

    text: str  # a path or a glob
    list_path: str
    line: int  # counted from 0
    written: str
    on: Platforms = BOTH
    removals: tuple[Removal, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.list_path}:{self.line + 1}"

    @property
    def is_exact(self) -> bool:
        """Whether the entry's folder is known."""
        return UNKNOWN not in self.text

    @property
    def is_literal(self) -> bool:
        """Whether the entry spells out the name of one file."""
        return not _WILDCARD.search(posixpath.basename(self.text))

    def names(self, path: str) -> bool:
        # The fixed start and end rule out most paths, which spares compiling the glob.
        start, end = _fixed_ends(self.text)
        may_match = path.startswith(start) and path.endswith(end)
        return may_match and bool(_compiled(self.text).search(path))

    def platforms_for(self, path: str) -> Platforms:
        return self.on.difference(*(r.on for r in self.removals if re.search(r.regex, path)))


class BuildListing(NamedTuple):
    """Paths count from the repository's root."""

    items: tuple[ListEntry, ...] = ()
    subfolders: tuple[ListEntry, ...] = ()  # those with a build file of their own


def regex_of(glob: str) -> str:
    """Unknown folders may also be none, so that `${ROOT}/a.cu` names the a.cu at the top."""
    parts = re.split(rf"(\*\*/?|[*?{UNKNOWN}])", glob.replace(f"{UNKNOWN}/", "**/"))
    return f"^{''.join(_WILDCARDS.get(part) or re.escape(part) for part in parts)}$"


@cache
def _fixed_ends(glob: str) -> tuple[str, str]:
    fixed = _WILDCARD.split(glob)
    return fixed[0], fixed[-1].lstrip("/")


@cache
def _compiled(glob: str) -> re.Pattern[str]:
    return re.compile(regex_of(glob))


def located(folder: str, text: str) -> str:
    """From the root. A leading slash is the root, and what precedes an unknown part is moot."""
    text = posixpath.join(folder, text) if folder == UNKNOWN else text
    above, slash, name = text.rpartition("/")
    if UNKNOWN in above:
        rest = posixpath.normpath(text[above.rindex(UNKNOWN) :].partition("/")[2])
        return f"{UNKNOWN}/{rest.replace('../', '')}"
    if not slash and name.startswith(UNKNOWN):
        return posixpath.join(folder, name)
    return posixpath.normpath(posixpath.join("/", folder, text)).lstrip("/")


def only_on(platforms: Platforms, items: Iterable[ListEntry]) -> list[ListEntry]:
    return [i if i.on <= platforms else i._replace(on=i.on & platforms) for i in items]


def without(items: Iterable[ListEntry], regexes: Iterable[str], on: Platforms) -> list[ListEntry]:
    removals = tuple(Removal(regex, on) for regex in regexes)
    return [item._replace(removals=item.removals + removals) for item in items]


class VariableFlow:
    """Follows items through a build file's variables, to learn which platforms use each."""

    def __init__(self) -> None:
        self.variables: dict[str, list[ListEntry]] = {}
        self._used: dict[ListEntry, None] = {}

    def assign(self, name: str, items: list[ListEntry], on: Platforms, replaces: bool) -> None:
        """Under a condition that the platform does not decide, both values stay possible."""
        kept = self.variables.get(name, [])
        if replaces:
            kept = [item._replace(on=left) for item in kept if (left := item.on - on)]
        self.variables[name] = list(dict.fromkeys([*kept, *only_on(on, items)]))[:_MOST_ITEMS]

    def use(self, items: Iterable[ListEntry], on: Platforms) -> None:
        self._used |= dict.fromkeys(only_on(on, (i for i in items if i.text.endswith(CODE))))

    def discard(self, items: Iterable[ListEntry]) -> None:
        """These were only named to be left out."""
        self.use(items, NEITHER)

    def result(self) -> list[ListEntry]:
        """What nothing here uses may be used by another build file, so it counts as it stands."""
        places = {item[1:4] for item in self._used}
        held = (item for items in self.variables.values() for item in items)
        left = (item for item in held if item[1:4] not in places and item.text.endswith(CODE))
        set_apart = (items for name, items in self.variables.items() if _CUDA_ONLY.search(name))
        regexes = [
            regex_of(located(UNKNOWN, item.text))
            for items in set_apart
            for item in items
            if item.text.endswith(CODE)
        ]
        return without(dict.fromkeys([*self._used, *left]), regexes, HIP)
