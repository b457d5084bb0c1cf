"""Wrappers: the fork's files that only include an upstream source, for ROCm's build to find."""

import posixpath
from collections.abc import Iterator

from ifu.model.value import Value, decode
from ifu.profile.builds.listing import SOURCES
from ifu.profile.difference import Difference, ForkFile
from ifu.profile.neutral import NeutralCode
from ifu.syntax.c.api import INCLUDE
from ifu.text.paths import folders_above


class Wrapper(Value, frozen=True):
    path: str
    source: str
    written: str  # in its include


def find_wrappers(difference: Difference) -> tuple[Wrapper, ...]:
    added = (f for f in difference.files.values() if f.is_added and f.path.endswith(SOURCES))
    return tuple(wrapper for file in added for wrapper in _wrapped(difference, file))


def _wrapped(difference: Difference, file: ForkFile) -> Iterator[Wrapper]:
    named = [each for each in map(decode, INCLUDE.findall(file.fork)) if each.endswith(SOURCES)]
    if len(named) != 1:
        return
    lines = NeutralCode(file.fork, "c").lines
    if all(line.key.startswith(b"#") for line in lines):
        places = (posixpath.normpath(posixpath.join(f, named[0])) for f in folders_above(file.path))
        if source := next((each for each in places if difference.entry("base", each)), None):
            yield Wrapper(file.path, source, named[0])
