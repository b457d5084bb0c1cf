"""Merge upstream's edit of an original into its twin, three-way, in the twin's own spelling."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ifu.model.conflicts import Hunk
from ifu.model.fixes import Remedy
from ifu.model.sides import Sides
from ifu.model.value import decode
from ifu.port.edits import line_edits
from ifu.port.lags import Lag
from ifu.profile.cuda_names import hipified, is_cuda_name, without_vendor
from ifu.profile.neutral import NeutralCode, telling_keys
from ifu.profile.replacements import NAME, swapped_names
from ifu.profile.translation import Translation
from ifu.text.diff import edits
from ifu.text.diff3 import Region, regions
from ifu.text.lines import indent_of, join_lines, split_lines
from ifu.text.markers import format_hunk, marker_size
from ifu.text.phrases import count
from ifu.text.words import words_of

Translate = Callable[[bytes], bytes]

# A string is one word, or prose would be merged.
WORD = re.compile(rb"""\s*(?:"[^"]*"|'[^']*'|\w+|\S)""")
_HIP_NAME = re.compile(rb"hip[A-Z/]")


class Excerpt(NamedTuple):
    """A whole file, a function or an arm."""

    code: NeutralCode
    span: range

    @staticmethod
    def whole(code: NeutralCode) -> "Excerpt":
        return Excerpt(code, range(code.data.removesuffix(b"\n").count(b"\n") + 1))

    @property
    def lines(self) -> list[bytes]:
        return self.code.data.split(b"\n")[self.span.start : self.span.stop]

    @property
    def indent(self) -> bytes:
        first = self.code.within([self.span])[:1]
        return indent_of(self.lines[first[0].number - self.span.start]) if first else b""


class TwinEdit(NamedTuple):
    """What replaces some lines of the twin."""

    start: int
    end: int
    text: bytes | Hunk
    is_close: bool  # to an edit of the twin's own


def translator(translation: Translation, original: bytes, twin: bytes) -> Translate:
    """Writes the original's names as the twin does. A twin that keeps CUDA's goes on doing so."""
    old, own, kept = original.split(b"\n"), twin.split(b"\n"), set(NAME.findall(twin))
    swaps = Counter(swapped_names(old, own, edits(old, own)))
    habits = {
        was: now
        for (was, now), times in reversed(swaps.most_common())
        if was not in kept
        and (times > 1 or is_cuda_name(was) or without_vendor(was) == without_vendor(now))
    }
    lead = sum(map(bool, map(_HIP_NAME.match, kept))) - sum(map(bool, map(hipified, kept)))
    if lead > 0 or (not lead and translation.way not in ("build", "aliases")):
        return lambda text: translation.translated(text, habits)
    return lambda text: NAME.sub(lambda name: habits.get(name[0], name[0]), text)


def carried(
    old: Excerpt, new: Excerpt, twin: Excerpt, behind: Sequence[Lag], translate: Translate
) -> Iterator[TwinEdit]:
    """The edit from `old` to `new`. Where it clashes, only what the twin is `behind` on counts.

    A twin that does the same job in code of its own has no place for it.
    """
    theirs, ours = (telling_keys(each.code.within([each.span])) for each in (old, twin))
    if 2 * len(theirs & ours) < min(len(theirs), len(ours)):
        return
    base, upstream = (
        _indented(translate(b"\n".join(each.lines)).split(b"\n"), each.indent, twin.indent)
        for each in (old, new)
    )
    lines = Sides(base, twin.lines, upstream)
    keys = lines.map(lambda each: [_key(line, twin.code.language == "python") for line in each])
    touching = [each.spans.base for each in _upstreams(keys, True) if each.by_fork]
    added = {line - new.span.start for lag in behind for line in lag.added}
    removed = {line - old.span.start for lag in behind for line in lag.removed}
    for (was, own, now), clashes, _ in _upstreams(keys, False):
        clash = Sides(base[was], lines.fork[own], upstream[now])
        if clashes and not (_overlaps(added, now) or _overlaps(removed, was)):
            continue
        text = _line_by_line(clash) if clashes else join_lines(clash.upstream)
        is_close = any(each.start <= was.start <= each.stop for each in touching)
        yield TwinEdit(twin.span.start + own.start, twin.span.start + own.stop, text, is_close)


def _line_by_line(clash: Sides[list[bytes]]) -> bytes | Hunk:
    """Words are merged only between lines that correspond. Across lines that makes nonsense."""
    if len(clash.base) == len(clash.fork) == len(clash.upstream):
        lines = [carried_words(Sides(*each)) for each in zip(*clash, strict=True)]
        if None not in lines:
            return join_lines([line or b"" for line in lines])
    return clash.map(join_lines)


def carried_words(texts: Hunk) -> bytes | None:
    """The fork's text with upstream's edit, if no word that it changes is the fork's own."""
    words = texts.map(WORD.findall)
    merged, keys = list(words.fork), words.map(lambda each: [_key(word) for word in each])
    for (_, own, now), clashes, _ in reversed(list(_upstreams(keys, True))):
        if clashes:
            return None
        merged[own] = words.upstream[now]
    return b"".join(merged)


def twin_remedy(
    path: str, data: bytes, changes: Iterable[TwinEdit], reason: str, doubt: str = ""
) -> Remedy | None:
    """A clash is written as a conflict: the twin's lines against the original's, old and new."""
    lines, applied = split_lines(data.removesuffix(b"\n") + b"\n"), list[TwinEdit]()
    for each in sorted(changes, key=lambda each: each[:2], reverse=True):
        if not applied or each.end <= applied[-1].start:
            text = each.text
            text = text if isinstance(text, bytes) else format_hunk(text, marker_size([data]))
            lines[each.start : each.end] = [text]
            applied.append(each)
    text = b"".join(lines) if data.endswith(b"\n") else b"".join(lines).removesuffix(b"\n")
    if clashes := sum(not isinstance(each.text, bytes) for each in applied):
        doubt = f"It leaves {count(clashes, 'conflict')} where the twin differs from its original."
    elif any(each.is_close for each in applied):
        doubt = doubt or "Upstream's edit touches lines that the twin has its own way."
    fresh = filter(is_cuda_name, sorted(words_of(text) - words_of(data)))
    if not doubt and (name := next((each for each in fresh if not hipified(each)), None)):
        doubt = f"It brings `{decode(name)}`, for which HIP has no known name."
    return Remedy("twin", reason, line_edits(path, data, text), doubt) if text != data else None


def _upstreams(keys: Sides[list[bytes]], touching: bool) -> Iterator[Region]:
    """The regions in which upstream wrote what the twin does not have yet."""
    for each in regions(Sides(*keys), touching):
        if each.by_upstream and keys.fork[each.spans.fork] != keys.upstream[each.spans.upstream]:
            yield each


def _key(text: bytes, keeps_indent: bool = False) -> bytes:
    bare = b"".join(without_vendor(text).split())
    return indent_of(text) + bare if keeps_indent and bare else bare


def _indented(lines: list[bytes], old: bytes, new: bytes) -> list[bytes]:
    return [new + line[len(old) :] if line and line.startswith(old) else line for line in lines]


def _overlaps(lines: set[int], span: slice) -> bool:
    return not lines.isdisjoint(range(span.start, span.stop))
