"""Find where the code that the fork edited stands now, and make the edit there.

The `follow-move` strategy and the fix of that name both rest on this. Lines have no line feeds.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from ifu.model.sides import Sides
from ifu.resolve.methods.token_merge import merge_tokens
from ifu.syntax.languages import Language
from ifu.syntax.source import Source
from ifu.syntax.tokens import keys, tokenize
from ifu.text.diff import Edit, edits, matching_places, similarity
from ifu.text.diff3 import clean_text, merge3
from ifu.text.lines import indent_of, join_lines
from ifu.text.moves import telling
from ifu.text.words import squeezed_lines, word_list

CONTEXT = 5
HOLE = b"\0"  # the line that stands for an open conflict, which no edit may reach into

_CHANGED = "Upstream changed the code too."
_ALIKE = 0.6
_MOST_PLACES = 8  # a line that stands in more is an idiom
_MOST_LINES = 60  # that are compared word by word
_INDENTED = re.compile(rb"(?!#\s*(?:if|el|endif|define|include|pragma))\s*\S")
_NESTING: dict[Language | None, tuple[re.Pattern[bytes], re.Pattern[bytes]]] = {
    "c": (re.compile(rb"[({]|#\s*if"), re.compile(rb"[)}]|#\s*endif")),
    "cmake": (re.compile(rb"(?i)\(|\bif\b"), re.compile(rb"(?i)\)|\bendif\b")),
    None: (re.compile(rb"[({\[]"), re.compile(rb"[)}\]]")),
}


class Destination:
    """A file that code may have moved to. What it had `before` is a copy, and no new place."""

    def __init__(self, path: str, data: bytes, before: bytes = b"") -> None:
        self.path, self.data, self._before = path, data, before
        self.lines, self.keys = data.split(b"\n"), squeezed_lines(data)

    @cached_property
    def places(self) -> dict[bytes, list[int]]:
        found: dict[bytes, list[int]] = {}
        for at, key in enumerate(self.keys):
            found.setdefault(key, []).append(at)
        return found

    @cached_property
    def _changes(self) -> list[Edit]:
        return edits(squeezed_lines(self._before), self.keys)

    def is_new(self, start: int, end: int) -> bool:
        return any(each.new_start <= end and start <= each.new_end for each in self._changes)

    def edited(self, carried: Iterable["Carried"]) -> list[bytes]:
        lines = list(self.lines)
        for each in sorted(carried, key=lambda each: (each.start, each.end), reverse=True):
            if each.lines is not None:
                lines[each.start : each.end] = each.lines
        return lines


class Carried(NamedTuple):
    """An edit of the fork's at its new place. `lines` is None if it clashes with upstream's."""

    edit: Edit
    to: Destination
    start: int
    end: int
    lines: list[bytes] | None
    doubt: str

    @property
    def is_missing(self) -> bool:
        return self.lines != self.to.lines[self.start : self.end]


class ForkEdits:
    """The fork's edits of one text, and their way to new places."""

    def __init__(self, path: str, base: Source, fork: Source) -> None:
        self._path, self._base, self._fork = path, base, fork
        self._keys = squeezed_lines(base.data)
        self._placed: list[Carried] = []

    def __iter__(self) -> Iterator[Edit]:
        """Each can stand alone: the two ends of a guard or a block are one edit."""
        bare = bytes.strip if self._base.language == "c" else bytes.rstrip
        old, new = ([*map(bare, each.lines)] for each in (self._base, self._fork))
        found = [part for edit in edits(old, new) for part in self._by_line(edit)]
        depths = [0, *accumulate(map(self._nesting, found))]
        first = 0
        while first < len(found):
            ends = (
                at
                for at in range(first + 1, len(found) + 1)
                if depths[at] == depths[first] and not self._is_tied(found[at - 1 : at + 1])
            )
            past = next(ends, first + 1)
            edit = found[first]._replace(end=found[past - 1].end, new_end=found[past - 1].new_end)
            if any(old[edit.old] + new[edit.new]):
                yield edit
            first = past

    def _by_line(self, edit: Edit) -> Iterator[Edit]:
        """Each line that the fork only reworded is an edit of its own."""
        old, new = self._base.lines, self._fork.lines
        start, end, new_start, new_end = edit
        for at in range(start, end) if end - start <= _MOST_LINES else ():
            pair = _likest(old[at], new, range(new_start, new_end))
            if pair is not None and indent_of(old[at]) == indent_of(new[pair]):
                if (start, new_start) != (at, pair):
                    yield Edit(start, at, new_start, pair)
                yield Edit(at, at + 1, pair, pair + 1)
                start, new_start = at + 1, pair + 1
        if (start, new_start) != (end, new_end):
            yield Edit(start, end, new_start, new_end)

    def _nesting(self, edit: Edit) -> int:
        opening, closing = _NESTING.get(self._base.language, _NESTING[None])
        old = b"\n".join(self._base.code_lines[edit.old])
        new = b"\n".join(self._fork.code_lines[edit.new])
        before, after = (len(opening.findall(t)) - len(closing.findall(t)) for t in (old, new))
        return after - before

    def _is_tied(self, pair: list[Edit]) -> bool:
        """Lines that the fork indented belong to the `if` above them."""
        if len(pair) < 2 or pair[1].start == pair[1].end or pair[1].new_start == pair[1].new_end:
            return False
        old, new = self._base.lines[pair[1].start], self._fork.lines[pair[1].new_start]
        is_next = not any(self._keys[pair[0].end : pair[1].start])
        return self._base.language == "python" and is_next and indent_of(old) != indent_of(new)

    def has_left(self, edit: Edit, keys: set[bytes]) -> bool:
        """Whether a text with these lines has lost the code that the edit belongs to."""
        lines = telling(self._keys[edit.old]) or self.landmarks(edit)
        return 2 * len(lines - keys) >= len(lines) > 0

    def landmarks(self, edit: Edit) -> set[bytes]:
        """The keys of the lines by which the edit's place is known."""
        return telling(self._keys[max(0, edit.start - CONTEXT) : edit.end + CONTEXT])

    def carry(
        self, edit: Edit, files: Iterable[Destination], place: range | None = None
    ) -> Carried | None:
        """Of places that fit about as well, the one that has the edit wins, then the nearest.

        `place` is where a diff puts the edit in its own file. It serves if no lines lead elsewhere.
        """
        scored: dict[tuple[str, int], tuple[int, Carried]] = {}
        for file in files:
            windows = list(self._windows(edit, file))
            if place and file.path == self._path:
                windows.append((0, range(max(0, place.start - CONTEXT), place.stop + CONTEXT)))
            best = max((score for score, _ in windows), default=0)
            for span in (span for score, span in windows if score == best):
                if (found := self._fit(edit, file, span)) and self._is_free(found):
                    scored.setdefault((file.path, found.start), (best, found))
        if not scored:
            return None
        best = max(score for score, _ in scored.values())
        first, *rivals = sorted(
            (found for score, found in scored.values() if score >= _ALIKE * best),
            key=lambda each: (each.is_missing, -Prefix.similarity(self._path, each.to.path)),
        )
        if rivals and first.is_missing:
            first = first._replace(doubt=f"{rivals[0].to.path} may have the same code elsewhere.")
        self._placed.append(first)
        return first

    def _is_free(self, new: Carried) -> bool:
        return not any(
            old.to is new.to and old.start < new.end and new.start < old.end for old in self._placed
        )

    def _windows(self, edit: Edit, file: Destination) -> Iterator[tuple[int, range]]:
        """The places with half of its landmarks, or all of its own lines, and how many of both."""
        wanted, own = self.landmarks(edit), telling(self._keys[edit.old])
        low, high = max(0, edit.start - CONTEXT), edit.end + CONTEXT
        shifts = {
            place - at
            for at, key in enumerate(self._keys[low:high], low)
            if key in wanted and len(places := file.places.get(key, ())) <= _MOST_PLACES
            for place in places
        }
        slack = CONTEXT + (edit.end - edit.start) // 2
        for shift in sorted(shifts):
            span = range(max(0, low + shift - slack), high + shift + slack)
            there = wanted.intersection(file.keys[span.start : span.stop])
            is_known = (len(there) > 1 and 2 * len(there) >= len(wanted)) or (own and own <= there)
            if is_known and file.is_new(span.start, span.stop):
                yield len(there) + len(own & there), span

    def _fit(self, edit: Edit, file: Destination, window: range) -> Carried | None:
        """Make the edit between the nearest lines that upstream left alone."""
        known, lines = self._keys, self._base.lines
        around = range(max(0, edit.start - CONTEXT), min(len(known), edit.end + CONTEXT))
        there = file.keys[window.start : window.stop]
        places = matching_places(known[around.start : around.stop], there)
        kept = {around[at]: window[new_at] for at, new_at in places.items()}
        anchors = [at for at in kept if telling([known[at]])]
        # New lines belong to moved code only if they stood within it.
        flanks = (range(around.start, edit.start), range(edit.end, around.stop))
        if not anchors or any(
            telling(known[at] for at in flank) and set(flank).isdisjoint(anchors)
            for flank in (flanks if edit.start == edit.end else ())
        ):
            return None
        above, top = around.start, window.start
        if (at := max((n for n in flanks[0] if n in kept and known[n]), default=-1)) >= 0:
            above, top = at + 1, kept[at] + 1
        elif edit.start in kept:
            above, top = edit.start, kept[edit.start]
        below, bottom = around.stop, min(window.stop, len(file.keys))
        if (at := min((n for n in flanks[1] if n in kept and known[n]), default=-1)) >= 0:
            below, bottom = at, kept[at]
        elif edit.end - 1 in kept:
            below, bottom = edit.end, kept[edit.end - 1] + 1
        if HOLE in file.keys[top:bottom] or not file.is_new(top, bottom):
            return None
        near = min(anchors, key=lambda at: abs(at - edit.start))
        parts = (
            lines[above : edit.start],
            lines[edit.old],
            self._fork.lines[edit.new],
            lines[edit.end : below],
        )
        styled = [_restyled(part, lines[near], file.lines[kept[near]]) for part in parts]
        found = self._merged(Carried(edit, file, top, bottom, None, _CHANGED), *styled)
        own = telling(known[edit.old])
        is_there = 2 * len(own.intersection(file.keys[top:bottom])) >= len(own)
        is_there |= _likest(styled[1], file.lines, range(top, bottom)) is not None
        # A new word may go into a line that only looks alike. New lines need their own code.
        is_reworded = edit.new_end - edit.new_start <= edit.end - edit.start
        return found if found and (is_there or (is_reworded and found.lines is not None)) else None

    def _merged(
        self, place: Carried, before: bytes, old: bytes, new: bytes, after: bytes
    ) -> Carried | None:
        """By lines, else by words. None if someone has made part of the edit in their own way."""
        edit, file, top, bottom, *_ = place
        sides = Sides(
            before + old + after, before + new + after, join_lines(file.lines[top:bottom])
        )
        added = Counter(squeezed_lines(new)) - Counter(squeezed_lines(old))
        brought, language = telling(added) or added.keys() - {b""}, self._base.language
        if brought and brought <= set(file.keys[top:bottom]):
            return place._replace(lines=file.lines[top:bottom], doubt="")
        if sides.upstream in (sides.base, sides.fork):
            return place._replace(lines=_lines(sides.fork), doubt="")
        if telling(added).intersection(file.keys[max(0, top - 1) : bottom + 1]):
            return None
        if language == "python" and _reindents(old, new):
            return place
        if text := clean_text(merge3(sides, touching=False)) or _by_words(sides, language):
            return place._replace(lines=_lines(text))
        # A line that only looks alike may take a new word, but must not be taken out.
        is_kept = any(map(bytes.strip, self._fork.code_lines[edit.new]))
        at = _likest(old, file.lines, range(top, bottom)) if is_kept else None
        if at is not None and (
            text := _by_words(Sides(old, new, join_lines([file.lines[at]])), language)
        ):
            return place._replace(start=at, end=at + 1, lines=_lines(text))
        return place


def _lines(text: bytes) -> list[bytes]:
    return text.removesuffix(b"\n").split(b"\n") if text else []


def _restyled(lines: list[bytes], was: bytes, now: bytes) -> bytes:
    """Indented and ended in the way that turned the line `was` into `now`."""
    old, new = indent_of(was), indent_of(now)
    end = b"\r" if now.endswith(b"\r") else b""
    shared = Postfix.similarity(old, new)
    old, new = old[: len(old) - shared], new[: len(new) - shared]
    return join_lines(
        (new + line[len(old) :] if line.startswith(old) and _INDENTED.match(line) else line) + end
        for line in (each.removesuffix(b"\r") for each in lines)
    )


def _reindents(old: bytes, new: bytes) -> bool:
    """Merged with such an edit, upstream's own lines would stay outside the fork's block."""
    was, own = (set(text.splitlines()) for text in (old, new))
    return bool(set(map(bytes.strip, was - own)) & set(map(bytes.strip, own - was)) - {b""})


def _likest(old: bytes, lines: list[bytes], span: range) -> int | None:
    """The one line that is most like `old`, if there is one."""
    words = word_list(old)
    likeness = {at: similarity(words, word_list(lines[at])) for at in span} if words else {}
    best = max([_ALIKE, *likeness.values()])
    found = [at for at in likeness if likeness[at] == best]
    return found[0] if len(found) == 1 else None


def _by_words(sides: Sides[bytes], language: Language | None) -> bytes | None:
    """For lines that upstream wrapped anew or edited."""
    if max(text.count(b"\n") for text in sides) > _MOST_LINES:
        return None
    read = partial(tokenize, language=language)
    tokens = sides.map(read)
    base, fork, there = tokens.map(keys)
    if similarity(base, there) < _ALIKE:
        return None
    was, own, now = map(Counter, (base, fork, there))
    if own - was and all(now[key] >= own[key] for key in own - was):
        return sides.upstream
    merged = merge_tokens(tokens, read)
    return merged.text if merged else None
