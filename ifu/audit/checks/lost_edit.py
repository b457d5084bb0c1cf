"""Lines that either side added, and the result neither keeps nor holds elsewhere."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from ifu.audit.lost_guards import lost_guards
from ifu.audit.merged import File
from ifu.audit.model import Cause, Hit, Severity
from ifu.audit.text import Text, squeeze, words_of
from ifu.audit.view import View
from ifu.config.rules import rule_for
from ifu.merge.diff import Edit, edits

_SUBSTANCE = re.compile(rb"[A-Za-z0-9]")
_FILLER = re.compile(rb"(?i)#\s*(?:else|endif)\b|(?:else|endif|pass)\W*$|.*copyright \(c\)")
_DISCARDING = {"take-upstream", "take-fork", "keep-deleted", "regenerate"}
# Shorter lines, such as `return x`, turn up in unrelated files by chance.
_SHORTEST_MOVED = 12
_MOST_HEIRS = 6
_NUMBERS = "The line numbers are those of {}'s version."
_ALIKE = 0.7
_LIKENESS = 80


def check(merged: View) -> Iterator[Hit]:
    for path, change in merged.by_fork.items():
        file = merged.file(path)
        if change.new and (file.is_changed or path in merged.by_upstream):
            yield from _fork_edits(merged, file)
    for file in merged.files:
        if file.is_carried and file.path in merged.by_upstream and file.is_settled:
            yield from _upstream_edits(merged, file)


def _fork_edits(merged: View, file: File) -> Iterator[Hit]:
    if not file.entry and (path := merged.moved_to(file.path)):
        file = merged.file(path)
    chosen = _is_by_rule(merged, file)
    for hit in lost_guards(merged, file):
        yield replace(hit, severity="warning") if chosen else hit
    if not file.is_settled or not file.is_changed:
        return
    dropped = _dropped(file.base, file.fork, file.upstream, file.text)
    dropped = dropped and _without_moved(merged, file, file.fork, dropped)
    if dropped:
        lost = _without_rewritten(file, file.fork, dropped)
        severity: Severity = "warning" if _has_code(file.fork, lost) and not chosen else "note"
        verb = "dropped" if lost else "rewritten"
        lines = lost or dropped
        yield Hit(
            severity,
            file.path,
            _place(file.fork, lines[0], file.text),
            "fork",
            f"{_lines_were(lines, 'the fork')} {verb}{_guards_among(file.fork, lines)}.",
            f"Restore what ROCm still needs{_heirs(merged, file)}. {_NUMBERS.format('the fork')}",
            file.fork.quote(lines),
        )


def _upstream_edits(merged: View, file: File) -> Iterator[Hit]:
    if merged.trees.is_withheld(file.path):
        return
    if not file.entry:
        renamed = (new for new, old in merged.renames("fork").items() if old == file.path)
        file = merged.file(next(renamed, file.path))
    cause = Cause(file.path)
    if not file.upstream:
        if (
            file.text
            and not merged.entry("upstream", file.path)
            and merged.moved_to(file.path) is None
        ):
            message = "Upstream deleted this file, and the result keeps it."
            yield Hit("note", file.path, 0, "kept", message, "Delete it if unused.", (), cause)
        return
    dropped = _dropped(file.base, file.upstream, file.fork, file.text)
    dropped = dropped and _without_moved(merged, file, file.upstream, dropped)
    lost = dropped and _without_rewritten(file, file.upstream, dropped)
    if not dropped and file.is_settled:
        yield from _revived(merged, file)
    elif lost:
        matters = file.entry and _has_code(file.upstream, lost) and not _is_by_rule(merged, file)
        yield Hit(
            "warning" if matters else "note",
            file.path,
            _place(file.upstream, lost[0], file.text),
            "upstream",
            f"{_lines_were(lost, 'upstream')} dropped.",
            f"Take them, or waive this. {_NUMBERS.format('upstream')}",
            file.upstream.quote(lost),
            Cause(file.path, text=file.upstream.lines[lost[0]].strip()),
        )


def _revived(merged: View, file: File) -> Iterator[Hit]:
    """A HIP arm may well keep a copy of what upstream removed; shared code may not."""
    base, text = file.base, file.text
    went = {
        line for line in set(base.lines) - set(file.upstream.lines) if _is_substance(line.strip())
    }
    if not went.intersection(text.lines):
        return
    upstream, own = squeeze(file.upstream.data), set(file.own_lines)
    added = {n for edit in _edits(base, file.fork) for n in range(edit.new_start, edit.new_end)}
    copied = {file.fork.lines[line] for line in added}
    lines = [
        at
        for at in sorted(own)
        if (line := text.lines[at]) in went
        and line not in copied
        and squeeze(line) not in upstream
        and text.sides[at] != "hip"
    ]
    if lines and _has_code(text, lines):
        are = "is" if len(lines) == 1 else "are"
        yield Hit(
            "note" if _is_by_rule(merged, file) else "warning",
            file.path,
            lines[0] + 1,
            "revived",
            f"{len(lines)} line{'s' * (len(lines) > 1)} that upstream removed {are} still here.",
            "Remove them, or waive this if the fork needs them.",
            text.quote(lines),
            Cause(file.path, text.lines[lines[0]].strip()),
        )


def _is_substance(line: bytes) -> bool:
    return bool(_SUBSTANCE.search(line)) and not _FILLER.match(line)


def _lines_were(lines: list[int], side: str) -> str:
    return (
        f"1 line that {side} added was"
        if len(lines) == 1
        else f"{len(lines)} lines that {side} added were"
    )


def _guards_among(text: Text, lines: list[int]) -> str:
    tests = sum(text.names_guard(text.code_lines[line]) for line in lines)
    return f", with {tests} of its guards" if tests else ""


def _heirs(merged: View, file: File) -> str:
    """Where the code of a file that is gone now stands."""
    if file.entry:
        return ""
    lines = {line for line in map(squeeze, file.base.lines) if len(line) >= 2 * _SHORTEST_MOVED}
    shares = Counter(
        {
            other.path: len(lines.intersection(map(squeeze, other.arrived.split(b"\n"))))
            for other in merged.watched
            if other.language == file.language
        }
    )
    heirs = [path for path, share in shares.most_common(_MOST_HEIRS) if share * 20 > len(lines)]
    return f"; the file's code is now in {', '.join(heirs)}" if heirs else ""


def _is_by_rule(merged: View, file: File) -> bool:
    return not _DISCARDING.isdisjoint(rule_for(merged.config.rules, file.path).use)


def _has_code(text: Text, lines: list[int]) -> bool:
    return any(text.code_lines[line].strip(b' \t"') for line in lines)


def _dropped(base: Text, side: Text, other: Text, result: Text) -> list[int]:
    """The lines that `side` added and the result has too few of."""
    was, added, others, now = (
        Counter(map(bytes.strip, t.lines)) for t in (base, side, other, result)
    )
    short = {}
    for line, count in (added - was).items():
        # If both sides added it, once is enough.
        expected = (
            max(added[line], others[line]) if others[line] > was[line] else others[line] + count
        )
        if now[line] < expected and _is_substance(line):
            short[line] = min(count, expected - now[line])
    if not short:
        return []
    texts = [squeeze(text.data) for text in (base, other, result)]
    for line in list(short):
        bare = squeeze(line)
        before, theirs, kept = (text.count(bare) for text in texts)
        own = added[line] - was[line]
        if kept >= min(before, theirs) + own and kept > now[line]:
            del short[line]  # reformatted
        elif before >= added[line] and not was[line]:
            del short[line]  # this side only reformatted it
    new = {n for e in _edits(base, side) for n in range(e.new_start, e.new_end)}
    gone = {n for e in _edits(side, result) for n in range(e.start, e.end)}
    found = []
    for at in sorted(new & gone):
        if short.get(line := side.lines[at].strip(), 0) > 0:
            short[line] -= 1
            found.append(at)
    return found


@lru_cache(maxsize=8)
def _edits(old: Text, new: Text) -> list[Edit]:
    return edits([*map(bytes.strip, old.lines)], [*map(bytes.strip, new.lines)])


def _place(old: Text, line: int, result: Text) -> int:
    """Where the line would stand in the result, counted from 1."""
    edit = next((e for e in _edits(old, result) if e.start <= line < e.end), None)
    return min(edit.new_start + 1, len(result.lines)) if edit and result else 0


def _without_rewritten(file: File, side: Text, lines: list[int]) -> list[int]:
    """What took a rewritten line's place has the words that it brought, or is a new likeness."""
    base, result = file.base, file.text
    brought: dict[int, set[bytes]] = {}
    for edit in _edits(base, side):
        old = words_of(b" ".join(base.lines[edit.start : edit.end]))
        brought |= {n: words_of(side.lines[n]) - old for n in range(edit.new_start, edit.new_end)}
    known = {line.strip() for text in (file.fork, file.upstream, base) for line in text.lines}
    wanted, lost = set(lines), []
    for edit in _edits(side, result):
        replacement = result.lines[edit.new_start : edit.new_end]
        words = words_of(b" ".join(replacement))
        fresh = [bare for line in replacement if (bare := line.strip()) not in known]
        for line in sorted(wanted.intersection(range(edit.start, edit.end))):
            has_words = brought[line] and len(brought[line] & words) >= _ALIKE * len(brought[line])
            if not has_words and not _has_likeness(side.lines[line].strip(), fresh):
                lost.append(line)
    return lost


def _has_likeness(line: bytes, others: list[bytes]) -> bool:
    from rapidfuzz import fuzz, process

    return bool(process.extractOne(line, others, scorer=fuzz.ratio, score_cutoff=_LIKENESS))


def _without_moved(merged: View, home: File, side: Text, lines: list[int]) -> list[int]:
    """Upstream's lines can only have moved into a file that differs from upstream's."""
    is_forks = side is home.fork
    anywhere = merged.watched if is_forks and home.language in ("c", "python") else []
    bare = {line: squeeze(side.lines[line]) for line in lines}
    for file in dict.fromkeys([*merged.blended, *(anywhere if is_forks else merged.carried)]):
        if not bare or file is home or file.language != home.language:
            continue
        gained = _gained(file, is_forks)
        found = {line: text for line, text in bare.items() if text in gained}
        if any(len(text) >= _SHORTEST_MOVED for text in found.values()):
            room = {text: gained.count(text) for text in set(found.values())}
            for line, text in found.items():
                room[text] -= 1
                if room[text] >= 0:
                    del bare[line]
    return list(bare)


@lru_cache(maxsize=4096)
def _gained(file: File, since_fork: bool) -> bytes:
    return squeeze(file.arrived if since_fork else file.own)
