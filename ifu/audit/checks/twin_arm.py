"""Upstream changed code that the fork has a twin of, and the twin did not follow."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.port.copies import stale_copies
from ifu.port.twins import Change, Lag, lags
from ifu.profile.builds.verdicts import names_header
from ifu.profile.cuda_names import without_vendor
from ifu.profile.neutral import Line, NeutralCode, code_language, is_preamble
from ifu.profile.twins import Twin
from ifu.syntax.guarded import GuardedSource
from ifu.text.diff import similarity
from ifu.text.quoting import listed, shortened
from ifu.text.words import names_in, squeeze

_WAIVE = "or waive this if it concerns CUDA alone."


class Arms(NamedTuple):
    """The two sides of one guard."""

    cuda: list[Line]
    hip: list[Line]


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.entry or (not file.is_settled and not file.markers):
        return
    if not file.upstream:
        if file.is_carried and not file.base and code_language(file.path):
            yield from _twin_file(merged, file, merged.twins.get(file.path, []))
        return
    if file.path in merged.by_upstream and not merged.upstream_is_ported:
        for twin in merged.profile.inherited_twins(file.path):
            if twin.path not in merged.by_upstream:
                yield from _twin_file(merged, merged.file(twin.path), [twin])
    if file.language in ("c", "python", "cmake") and (file.is_blended or file.is_watched):
        reported: set[int] = set()
        # Where both arms are upstream's, and it builds for ROCm, it has seen to both.
        if file.adds_guard or (not merged.upstream_is_ported and file.text.has_guard):
            yield from _arms(merged, file, reported)
        if file.is_blended and file.base:
            yield from _copied_lines(file, reported)


def _neutral(text: GuardedSource, path: str) -> NeutralCode:
    return NeutralCode(text.data, code_language(path))


def _evidence(
    found: Sequence[Lag], old: GuardedSource, new: GuardedSource, prefix: str = ""
) -> list[str]:
    """Upstream's lines. Those that make a new call come first, since a long list is cut."""
    quoted = []
    for lag in sorted(found, key=lambda lag: not lag.calls):
        lines = new.quote(lag.added) or (f"{each} (gone)" for each in old.quote(lag.removed))
        quoted += [prefix + line for line in lines]
    return list(dict.fromkeys(quoted))


def _cause(path: str, found: Sequence[Lag], old: GuardedSource, new: GuardedSource) -> Cause:
    lag = min(found, key=lambda lag: not lag.calls)
    return Cause(
        path, (new.lines[lag.added[0]] if lag.added else old.lines[lag.removed[0]]).strip()
    )


def _new_calls(found: Sequence[Lag], new: GuardedSource) -> list[str]:
    """As upstream spells them."""
    return [
        decode(name)
        for lag in found
        for line in lag.added
        for name in sorted(names_in(new.code_lines[line]))
        if without_vendor(name) in lag.calls
    ]


def _lacking(calls: list[str]) -> str:
    return f" New there: {listed(list(dict.fromkeys(calls)))}." if calls else ""


def _arms_of(text: GuardedSource, path: str) -> Iterator[Arms]:
    code = _neutral(text, path)
    for guard in text.guards:
        cuda, hip = (
            code.within(range(arm.start, arm.end) for arm in guard.arms if arm.side == side)
            for side in ("cuda", "hip")
        )
        if cuda and hip:
            yield Arms(cuda, hip)


def _keys(lines: list[Line]) -> list[bytes]:
    return [line.key for line in lines]


def _included(
    merged: AuditedMerge, path: str, text: GuardedSource, arm: list[Line]
) -> list[MergedFile]:
    """The fork's own files that hold the body of a HIP arm."""
    numbers = {line.number for line in arm}
    named = (decode(name) for line, name in text.includes if line in numbers)
    files = (
        merged.file(posixpath.normpath(posixpath.join(posixpath.dirname(path), n))) for n in named
    )
    return [each for each in files if each.entry and not each.upstream]


def _arms(merged: AuditedMerge, file: MergedFile, reported: set[int]) -> Iterator[Hit]:
    text, fork = file.text, file.fork
    before = list(_arms_of(fork, file.path))
    unchanged = {tuple(_keys(each.cuda)) for each in before}
    for now in _arms_of(text, file.path):
        if not before or tuple(_keys(now.cuda)) in unchanged:
            continue
        likeness, old = max(
            (
                similarity(_keys(each.hip), _keys(now.hip))
                + similarity(_keys(each.cuda), _keys(now.cuda)),
                each,
            )
            for each in before
        )
        # Less than one arm's worth in common makes it a new guard.
        if likeness < 1:
            continue
        bodies = _included(merged, file.path, text, now.hip)
        twin = Change(
            old.hip + [line for each in bodies for line in _neutral(each.fork, each.path).lines],
            now.hip + [line for each in bodies for line in _neutral(each.text, each.path).lines],
        )
        own = set(file.own_lines)
        found = [
            lag
            for lag in lags(Change(old.cuda, now.cuda), twin, True)
            if not lag.added or not own.issuperset(lag.added)
        ]
        known = set(_keys(old.cuda))
        changed = [
            each.number for each in now.cuda if each.key not in known and each.number not in own
        ]
        if not found and not (changed and _keys(list(twin.old)) == _keys(list(twin.new))):
            continue
        reported.update(line.number for line in now.hip if found)
        where = f" in {bodies[0].path}" if bodies else ""
        yield Hit(
            "warning" if found else "note",
            file.path,
            now.hip[0].number + 1,
            _identity(fork, old.hip),
            f"Upstream changed the CUDA arm at line {now.cuda[0].number + 1}, but not its HIP twin"
            f"{where}.{_lacking(_new_calls(found, text))}",
            f"Mirror the change in the HIP arm, {_WAIVE}",
            shortened(_evidence(found, fork, text)) or text.quote(changed),
            _cause(file.path, found, fork, text)
            if found
            else Cause(file.path, text.lines[changed[0]].strip()),
        )


def _identity(text: GuardedSource, arm: list[Line]) -> str:
    """The start of its code. Waivers by id depend on this."""
    lines = (text.lines[each.number][: len(text.code_lines[each.number].rstrip())] for each in arm)
    return squeeze(b"".join(lines))[:200].hex()


def _copied_lines(file: MergedFile, reported: set[int]) -> Iterator[Hit]:
    text, upstream = file.text, file.upstream
    numbers = [n for n in file.own_lines if text.sides[n] != "cuda" and n not in reported]
    own = [
        each for each in _neutral(text, file.path).within([numbers]) if not is_preamble(each.key)
    ]
    if not own:
        return
    found = stale_copies(
        _neutral(file.base, file.path).lines, _neutral(upstream, file.path).lines, own
    )
    if found:
        theirs = upstream.quote(each.upstream_line for each in found)
        what = "added to a list" if all(each.is_list for each in found) else "changed code"
        yield Hit(
            "warning",
            file.path,
            found[0].line + 1,
            "copied lines",
            f"Upstream {what} that the fork has copied in this file, and that twin did not follow.",
            f"Make the same change in the copy, {_WAIVE}",
            shortened(
                [
                    *(f"upstream, {each}" for each in theirs),
                    *text.quote(each.line for each in found),
                ]
            ),
            Cause(file.path, upstream.lines[found[0].upstream_line].strip()),
        )


def _lags_of(twin: Twin, original: MergedFile, file: MergedFile) -> list[Lag]:
    old, new = (_neutral(each, original.path) for each in (original.base, original.upstream))
    before, now = (_neutral(each, file.path) for each in (file.fork, file.text))
    found = (
        lags(Change(old.lines, new.lines), Change(before.lines, now.lines), False)
        if twin.is_whole
        else []
    )
    seen = {line for lag in found for line in lag.added}
    for name, other in twin.functions:
        if other in new.functions and name in now.functions:
            theirs = Change(*(code.within(code.functions.get(other, ())) for code in (old, new)))
            ours = Change(*(code.within(code.functions.get(name, ())) for code in (before, now)))
            found += [
                lag
                for lag in lags(theirs, ours, True)
                if not twin.is_whole or (lag.added and seen.isdisjoint(lag.added))
            ]
    return found


def _twin_file(merged: AuditedMerge, file: MergedFile, twins: list[Twin]) -> Iterator[Hit]:
    behind: list[tuple[MergedFile, Twin, list[Lag]]] = []
    for twin in twins:
        original = merged.file(merged.moved_to(twin.original) or twin.original)
        is_an_arm = any(names_header(name, file.path) for _, name in original.text.includes)
        if original.upstream and not is_an_arm and (found := _lags_of(twin, original, file)):
            behind.append((original, twin, found))
    if not behind:
        return
    evidence, calls = [], []
    for original, _, found in behind:
        prefix = f"{posixpath.basename(original.path)}:"
        evidence += _evidence(found, original.base, original.upstream, prefix)
        calls += _new_calls(found, original.upstream)
    first, twin, found = behind[0]
    paths = ", ".join(original.path for original, _, _ in behind)
    count = sum(len(each) for _, _, each in behind)
    yield Hit(
        "warning",
        file.path,
        0 if twin.is_whole else min(lag.at for lag in found) + 1,
        paths,
        f"This twin of {paths} lacks {count} of upstream's edits.{_lacking(calls)}",
        f"Mirror the change here, {_WAIVE}",
        shortened(evidence),
        _cause(first.path, found, first.base, first.upstream),
    )
