"""Names that the fork writes in place of upstream's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ifu.model.value import Value
from ifu.profile.difference import ForkFile
from ifu.syntax.source import Source
from ifu.text.diff import Edit, matching_blocks

# A header's path is one name. So is `struct cudaX`, since HIP has many structs only as typedefs.
NAME = re.compile(rb'(?:(?<=include [<"])|(?<=include[<"]))[\w./+-]+|(?:struct (?=cuda|hip))?\w+')
STRUCT = b"struct "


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
        edits = [e for e in file.edits if e.start < e.end and e.new_start < e.new_end]
        lines = [_code_lines(text) if edits else [] for text in (file.base, file.fork)]
        for old, new in swapped_names(lines[0], lines[1], edits):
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
        was, now = old[change.old], new[change.new]
        for at, new_at, size in matching_blocks(list(map(_shape, was)), list(map(_shape, now))):
            names = (NAME.findall(b"\n".join(each[:size])) for each in (was[at:], now[new_at:]))
            for name, new_name in zip(*names, strict=True):
                if name.startswith(STRUCT) and not new_name.startswith(STRUCT):
                    yield name, new_name
                name, new_name = name.removeprefix(STRUCT), new_name.removeprefix(STRUCT)
                if name != new_name and name[:1] > b"9":
                    yield name, new_name


def _code_lines(text: bytes) -> list[bytes]:
    """The lines without comments and strings, but with the names of included files."""
    source = Source.in_language("c", text)
    lines = enumerate(source.code_lines)
    return [source.without_end_comment(at) if b"include" in code else code for at, code in lines]


def _shape(line: bytes) -> bytes:
    return b"".join(NAME.sub(b"_", line).replace(b'"', b"").split())
