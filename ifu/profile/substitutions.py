"""Edits that the fork made again and again, wherever one phrase of upstream's stood."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from ifu.model.caching import cached_on_first
from ifu.model.value import Value
from ifu.profile.cuda_names import hipified
from ifu.profile.difference import Difference, ForkFile
from ifu.profile.replacements import NAME
from ifu.syntax.languages import Language
from ifu.syntax.source import Source
from ifu.text.diff import similarity

_TOKEN = re.compile(rb"\w+|\S")
_WORD = re.compile(rb"[A-Za-z_]\w\w")
_COMPOUND = re.compile(rb"(?=\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Za-z_]\w*")
_LONGEST_LINE = 400  # beyond this it is data
# Which lines these stand beside says nothing.
_PLACED_FREELY = (b"#", b"import ", b"from ", b"using ")

Tokens = tuple[bytes, ...]


class Substitution(Value, frozen=True):
    """`old` becomes `new` where it stands between `left` and `right`."""

    left: Tokens
    old: Tokens
    right: Tokens
    new: bytes  # as the fork wrote it; with a line feed at its end, it is a line of its own
    times: int
    paths: tuple[str, ...]

    @classmethod
    def of_name(cls, old: bytes, new: bytes) -> "Substitution":
        """For a name or a header of known spelling, which needs no examples."""
        tokens = tuple(_TOKEN.findall(old))
        return cls((), tokens, (), new, 0, ())

    @property
    def of_name_alone(self) -> "Substitution | None":
        """One name for another, wherever it stands, as if the fork had renamed it."""
        new = self.new.strip(b" \t")
        if len(self.old) == 1 and _COMPOUND.fullmatch(self.old[0]) and _COMPOUND.fullmatch(new):
            return Substitution((), self.old, (), new, self.times, self.paths)
        return None

    @property
    def longest_word(self) -> bytes:
        return max((*self.left, *self.old, *self.right), key=len)

    def phrase(self, middle: bytes) -> bytes:
        """For people to read, with spaces only between words."""
        spaced = b" ".join((*self.left, *middle.split(), *self.right))
        return re.sub(rb"(?<![\w,])\s+|\s+(?!\w)", b"", spaced)

    def lacking_in(self, source: Source) -> Iterator[re.Match[bytes]]:
        """Each use of the phrase that does not have the edit. Group 1 is what `new` replaces."""
        if not source.has_word(self.longest_word):
            return
        edited = _phrase(self.left, tuple(_TOKEN.findall(self.new)), self.right)
        done = [range(*found.span()) for found in edited.finditer(source.data)]
        for found in _phrase(self.left, self.old, self.right).finditer(source.data):
            start, code = found.start(), source.code_lines[source.line_at(found.start())]
            is_code = source.code[start] == source.data[start] or b"include" in code
            is_done = any(start in span and found.end() <= span.stop for span in done)
            # Replacing a line feed would join two statements or directives.
            if is_code and not is_done and b"\n" not in found[1]:
                yield found


def _phrase(left: Tokens, middle: Tokens, right: Tokens) -> re.Pattern[bytes]:
    def spaced(tokens: Tokens) -> bytes:
        whole = (rb"\b%s\b" % t if re.match(rb"\w", t) else re.escape(t) for t in tokens)
        return rb"\s*".join(whole)

    before, after = (
        rb"\s*" if part else b"" for part in (left and middle + right, right and middle)
    )
    return re.compile(
        b"%s(%s%s%s)%s" % (spaced(left), before, spaced(middle), after, spaced(right))
    )


class _Example(NamedTuple):
    path: str
    left: Tokens
    old: Tokens
    right: Tokens
    new: bytes  # with the spaces around it


@cached_on_first
def substitutions_in(file: ForkFile) -> list[Substitution]:
    """The substitutions that the fork made more than once in this file."""
    return list(_repeated(_examples(file)))


@cached_on_first
def substitutions_across(difference: Difference, language: Language) -> list[Substitution]:
    """The substitutions that the fork made in more than one file."""
    examples = [each for file in difference.written_in(language) for each in _examples(file)]
    return [each for each in _repeated(examples) if len(each.paths) > 1]


def _repeated(examples: Sequence[_Example]) -> Iterator[Substitution]:
    """Each keeps all the context that its examples share, and so claims no more than they show."""
    alike: defaultdict[tuple[Tokens, Tokens], list[_Example]] = defaultdict(list)
    for each in examples:
        alike[each.old, tuple(_TOKEN.findall(each.new))].append(each)
    for (old, _), same in alike.items():
        left = _common_start([each.left[::-1] for each in same])[::-1]
        right = _common_start([each.right for each in same])
        if len(same) > 1 and any(map(_WORD.match, left + old + right)):
            new = same[0].new if left else same[0].new.lstrip(b" \t")
            paths = tuple(dict.fromkeys(each.path for each in same))
            yield Substitution(
                left, old, right, new if right else new.rstrip(b" "), len(same), paths
            )


def _common_start(lines: list[Tokens]) -> Tokens:
    return min(lines)[: Prefix.similarity(min(lines), max(lines))]


@cached_on_first
def _examples(file: ForkFile) -> list[_Example]:
    if file.is_added or not file.edits:
        return []
    old, new = (_bare_lines(Source.in_language(file.language, t)) for t in (file.base, file.fork))
    found = []
    for edit in file.edits:
        was, now = old[edit.old], new[edit.new]
        if not was and len(now) == 1 and edit.start < len(old):
            below = tuple(_TOKEN.findall(old[edit.start]))
            if below and _WORD.search(now[0]) and not now[0].startswith(_PLACED_FREELY):
                found.append(_Example(file.path, (), (), below, now[0] + b"\n"))
        elif len(was) == len(now):
            found += filter(None, map(partial(_example, file.path), was, now))
    return found


def _bare_lines(source: Source) -> list[bytes]:
    """The lines without their indentation, and without the comments at their ends."""
    return [
        source.without_end_comment(at).strip() if len(line) < _LONGEST_LINE else b""
        for at, line in enumerate(source.lines)
    ]


def _example(path: str, line: bytes, new_line: bytes) -> _Example | None:
    spans = [found.span() for found in _TOKEN.finditer(new_line)]
    was, now = tuple(_TOKEN.findall(line)), tuple(new_line[start:end] for start, end in spans)
    if was == now or similarity(was, now) < 0.5:
        return None
    head = Prefix.similarity(was, now)
    tail = Prefix.similarity(was[head:][::-1], now[head:][::-1])
    old = was[head : len(was) - tail]
    new = new_line[spans[head - 1][1] if head else 0 : spans[-tail][0] if tail else None]
    is_translation = any(map(hipified, NAME.findall(line))) and b"hip" in new
    # A name is imported where it is needed, which says nothing of other files.
    is_one_more_import = not old and line.startswith((b"import ", b"from "))
    if is_translation or is_one_more_import:
        return None
    return _Example(path, was[:head], old, was[len(was) - tail :], new)
