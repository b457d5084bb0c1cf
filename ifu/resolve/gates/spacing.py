"""Spacing that has a meaning. A hunk's keys leave all spacing out, so they can hide an edit.

A hunk may lie in a here-document, a macro or a block scalar, so it is judged in its whole file.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import count

from msgspec.structs import replace

from ifu.model.caching import cached_on_first
from ifu.model.sides import SIDE_NAMES, SideName
from ifu.resolve.context import ConflictedFile, HunkSite
from ifu.syntax.languages import language_of
from ifu.syntax.meaning import mean_the_same
from ifu.syntax.tokens import text_of_tokens
from ifu.text.diff import matching_blocks

# Gives a side's text of a hunk with other spacing.
Respacing = Callable[[HunkSite, SideName], bytes]

# Judging hunk by hunk costs hunks times size. Past this, the rest are doubted.
_MOST_BYTES_READ = 1_500_000


def spacing_doubt(site: HunkSite, side: SideName) -> str:
    """Why that side's edits to the spacing are more than layout, if they are."""
    if keeps_meaning(site, side, _spaced_as_base):
        return ""
    return f"{side.subject} changed spacing that may have a meaning here."


def loses_spacing(site: HunkSite, text: bytes) -> str:
    """A gate for the strategies that go by keys."""
    rewritten = (side for side in SIDE_NAMES if text != site.hunk[side])
    return next(filter(None, (spacing_doubt(site, side) for side in rewritten)), "")


def keeps_meaning(site: HunkSite, side: SideName, respacing: Respacing) -> bool:
    file, text = site.file, respacing(site, side)
    if text == site.hunk[side]:
        return True
    if site.hunk == file.segments[site.index] and _all_keep_meaning(file, side, respacing):
        return True
    if next(_single_checks(file)) * len(file.sides.fork) > _MOST_BYTES_READ:
        return False
    return _are_alike(file, side, {site.index: site.hunk[side]}, {site.index: text})


@cached_on_first
def _all_keep_meaning(file: ConflictedFile, side: SideName, respacing: Respacing) -> bool:
    return _are_alike(file, side, {}, {site.index: respacing(site, side) for site in file.sites})


@cached_on_first
def _single_checks(file: ConflictedFile) -> Iterator[int]:
    return count()


def _are_alike(file: ConflictedFile, side: SideName, *versions: Mapping[int, bytes]) -> bool:
    """Each version is the merged file with these texts for some hunks, and `side` for the rest."""
    own = [part if isinstance(part, bytes) else part[side] for part in file.segments]
    texts = [b"".join(new.get(at, part) for at, part in enumerate(own)) for new in versions]
    if file.new_line_end:
        texts = [text.replace(b"\r\n", b"\n") for text in texts]
    return mean_the_same(language_of(file.path, texts[0]), *texts)


def _spaced_as_base(site: HunkSite, side: SideName) -> bytes:
    """The side's text, with the base's spacing between the tokens that it did not change."""
    if site.keys[side] == site.keys.base:
        return site.hunk.base
    # Python's keys hold its line breaks, and the base's may not fit the side's brackets.
    if site.file.language == "python":
        return site.hunk[side]
    tokens = list(site.tokens[side])
    for old, new, size in matching_blocks(site.keys.base, site.keys[side]):
        gap = tokens[new].gap
        tokens[new : new + size] = site.tokens.base[old : old + size]
        if old or new:
            tokens[new] = replace(tokens[new], gap=gap)
    return text_of_tokens(tokens)
