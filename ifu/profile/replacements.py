"""Names that the fork writes in place of upstream's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ifu.model.value import Value
from ifu.profile.difference import ForkFile
from ifu.text.diff import Edit, matching_blocks

# A header's path is one name.
NAME = re.compile(rb'(?<=include [<"])[\w./+-]+|(?<=include[<"])[\w./+-]+|\w+')


class Replacement(Value, frozen=True):
    old: bytes
    new: bytes
    times: int
    otherwise: int  # how often `old` became something else
    paths: tuple[str, ...]


def replacements_in(files: Iterable[ForkFile]) -> list[Replacement]:
    """For each name, what it most often became. The most frequent come first."""
    became: defaultdict[bytes, Counter[bytes]] = defaultdict(Counter)
    paths: defaultdict[tuple[bytes, bytes], dict[str, None]] = defaultdict(dict)
    for file in files:
        for old, new in swapped_names(file.base_lines, file.fork_lines, file.edits):
            became[old][new] += 1
            paths[old, new][file.path] = None
    found = [
        Replacement(old, new, times, counts.total() - times, tuple(paths[old, new]))
        for old, counts in became.items()
        for new, times in counts.most_common(1)
    ]
    return sorted(found, key=lambda each: (-each.times, each.old))


def swapped_names(
    old: Sequence[bytes], new: Sequence[bytes], changes: Iterable[Edit]
) -> Iterator[tuple[bytes, bytes]]:
    """Each name that stands in another's place, in lines that differ in nothing but names."""
    for change in changes:
        was, now = old[change.start : change.end], new[change.new_start : change.new_end]
        if not was or not now:
            continue
        for at, new_at, size in matching_blocks(list(map(_shape, was)), list(map(_shape, now))):
            for line, new_line in zip(
                was[at : at + size], now[new_at : new_at + size], strict=True
            ):
                pairs = list(zip(NAME.findall(line), NAME.findall(new_line), strict=True))
                yield from (pair for pair in pairs if pair[0] != pair[1] and pair[0][:1] > b"9")


def _shape(line: bytes) -> bytes:
    return b"".join(NAME.sub(b"_", line).split())
