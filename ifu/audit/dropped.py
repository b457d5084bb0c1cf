"""Which of a side's lines the result lacks: not kept, reformatted, rewritten or moved."""

import re
from collections import Counter
from functools import lru_cache

from rapidfuzz import fuzz, process

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.syntax.guarded import GuardedSource
from ifu.text.diff import Edit, edits
from ifu.text.search import holds, occurrences
from ifu.text.words import squeeze, words_of

_SUBSTANCE = re.compile(rb"[A-Za-z0-9]")
_FILLER = re.compile(rb"(?i)#\s*(?:else|endif)\b|(?:else|endif|pass)\W*$|.*copyright \(c\)")
# Shorter lines, such as `return x`, turn up in unrelated files by chance.
SHORTEST_MOVED = 12
_ALIKE = 0.7
_LIKENESS = 80
_MOST_HOLDERS = 6
_MOST_BYTES_SEARCHED = 200_000_000
_TOKEN = re.compile(rb"\w+|[^\w\s\\,'\"]")


def is_substance(line: bytes) -> bool:
    return bool(_SUBSTANCE.search(line)) and not _FILLER.match(line)


def has_code(text: GuardedSource, lines: list[int]) -> bool:
    return any(text.code_lines[line].strip(b' \t"') for line in lines)


def dropped_lines(
    base: GuardedSource, side: GuardedSource, other: GuardedSource, result: GuardedSource
) -> list[int]:
    """The lines that `side` added and the result has too few of."""
    if side is result:
        return []
    was, added, others, now = (line_counts(text) for text in (base, side, other, result))
    short = {}
    for line, times in added.items() - was.items():
        if (count := times - was[line]) <= 0:
            continue
        # If both sides added it, once is enough.
        expected = (
            max(added[line], others[line]) if others[line] > was[line] else others[line] + count
        )
        if now[line] < expected and is_substance(line):
            short[line] = min(count, expected - now[line])
    if not short:
        return []
    for line in list(short) if _is_affordable(len(short), result) else ():
        tokens = _tokens(line)
        if (kept := occurrences(_all_tokens(result), tokens)) > now[line]:
            before = min(occurrences(_all_tokens(text), tokens) for text in (base, other))
            if kept >= before + added[line] - was[line]:
                del short[line]  # it was reformatted
    new = {
        line
        for start, end, new_start, new_end in line_edits(base, side)
        if squeeze(b"".join(base.lines[start:end]))
        != squeeze(b"".join(side.lines[new_start:new_end]))
        for line in range(new_start, new_end)
    }
    gone = {n for e in line_edits(side, result) for n in range(e.start, e.end)}
    found = []
    for at in sorted(new & gone):
        if short.get(line := side.lines[at].strip(), 0) > 0:
            short[line] -= 1
            found.append(at)
    return found


@lru_cache(maxsize=8)
def line_counts(text: GuardedSource) -> Counter[bytes]:
    return Counter(text.bare_lines())


def _tokens(data: bytes) -> bytes:
    """Each between spaces of its own, so that matches neither overlap nor split a word."""
    return b" %s " % b"  ".join(_TOKEN.findall(data))


@lru_cache(maxsize=4)
def _all_tokens(text: GuardedSource) -> bytes:
    return _tokens(text.data)


def _is_affordable(searches: int, text: GuardedSource) -> bool:
    """A generated file can lose thousands of lines. They are listed without a closer look."""
    return searches * len(text.data) <= _MOST_BYTES_SEARCHED


@lru_cache(maxsize=8)
def line_edits(old: GuardedSource, new: GuardedSource) -> list[Edit]:
    return edits([*old.bare_lines()], [*new.bare_lines()])


def place_of(old: GuardedSource, line: int, result: GuardedSource) -> int:
    """Where the line would stand in the result, counted from 1."""
    edit = next((e for e in line_edits(old, result) if e.start <= line < e.end), None)
    return min(edit.new_start + 1, len(result.lines)) if edit and result else 0


def without_rewritten(file: MergedFile, side: GuardedSource, lines: list[int]) -> list[int]:
    """What took a rewritten line's place has the words that it brought, or is a new likeness."""
    base, result = file.base, file.text
    if not _is_affordable(len(lines), result):
        return lines
    brought: dict[int, set[bytes]] = {}
    for edit in line_edits(base, side):
        old = words_of(b" ".join(base.lines[edit.start : edit.end]))
        brought |= {n: words_of(side.lines[n]) - old for n in range(edit.new_start, edit.new_end)}
    known = set().union(*(line_counts(text) for text in (file.fork, file.upstream, base)))
    wanted, lost = set(lines), []
    for edit in line_edits(side, result):
        replacement = result.lines[edit.new_start : edit.new_end]
        words = words_of(b" ".join(replacement))
        fresh = [bare for line in replacement if (bare := line.strip()) not in known]
        for line in sorted(wanted.intersection(range(edit.start, edit.end))):
            has_words = brought[line] and len(brought[line] & words) >= _ALIKE * len(brought[line])
            if not has_words and not (fresh and _has_likeness(side.lines[line].strip(), fresh)):
                lost.append(line)
    return lost


def _has_likeness(line: bytes, others: list[bytes]) -> bool:
    return bool(process.extractOne(line, others, scorer=fuzz.ratio, score_cutoff=_LIKENESS))


def without_moved(
    merged: AuditedMerge, home: MergedFile, side: GuardedSource, lines: list[int]
) -> list[int]:
    is_forks = side is home.fork
    bare = {line: squeeze(side.lines[line]) for line in lines}
    telling = {text for text in bare.values() if len(text) >= SHORTEST_MOVED}
    # Code may be reformatted as it moves, so its rarest word is sought too.
    index = merged.by_own_word(home.language)
    words = ([index[word] for word in words_of(side.lines[n])] for n in lines if bare[n] in telling)
    holders = [
        file
        for each in words
        if len(files := min(each, key=len, default=[])) <= _MOST_HOLDERS
        for file in files
    ]
    for file in dict.fromkeys([*(merged.holders_of(home, telling) if is_forks else ()), *holders]):
        is_source = file is not home and (file.is_changed or not is_forks)
        if not is_source or not _is_affordable(len(bare), file.text):
            continue
        gained = _gained(file, is_forks)
        found = {line: text for line, text in bare.items() if holds(gained, text)}
        if not telling.isdisjoint(found.values()):
            room = {text: occurrences(gained, text) for text in set(found.values())}
            for line, text in found.items():
                room[text] -= 1
                if room[text] >= 0:
                    del bare[line]
    return list(bare)


@lru_cache(maxsize=4096)
def _gained(file: MergedFile, since_fork: bool) -> bytes:
    return squeeze(file.arrived if since_fork else file.own)
