"""Upstream changed code that the fork has a twin of, and the twin did not follow."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.copies import stale_copies
from ifu.port.lags import BeforeAfter, Lag, lags
from ifu.port.twins import Carried, Excerpt, carried, translator, twin_remedy
from ifu.profile.builds.listing import SOURCES
from ifu.profile.builds.lists import reader_of
from ifu.profile.builds.verdicts import names_header
from ifu.profile.cuda_names import without_vendor
from ifu.profile.neutral import CodeLine, NeutralCode, code_language, is_preamble, telling_keys
from ifu.profile.twins import Twin, twin_within
from ifu.syntax.guarded import GuardedSource
from ifu.text.diff import similarity
from ifu.text.quoting import listed, shortened
from ifu.text.words import names_in, squeeze

_WAIVE = "or waive this if it concerns CUDA alone."
_MAY_BE_CUDAS = "the edit may concern CUDA alone"


class GuardArms(NamedTuple):
    cuda: list[CodeLine]
    hip: list[CodeLine]
    spans: tuple[range, ...]  # CUDA's and HIP's, if each is one run of lines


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
            if twin := twin_within(
                file.path, *(_neutral(e, file.path) for e in (file.base, file.fork))
            ):
                yield from _twin_file(merged, file, [twin])
                functions = _neutral(file.text, file.path).functions
                spans = (span for name, _ in twin.functions for span in functions.get(name, ()))
                reported.update(*spans)
            yield from _copied_lines(merged, file, reported)


@cached_on_first
def _neutral(text: GuardedSource, path: str) -> NeutralCode:
    return NeutralCode(text.data, code_language(path))


def _evidence(found: Sequence[Lag], old: GuardedSource, new: GuardedSource) -> list[str]:
    """Upstream's lines. Those that make a new call come first, since a long list is cut."""
    quoted: list[str] = []
    for lag in sorted(found, key=lambda lag: not lag.calls):
        quoted += new.quote(lag.added) or (f"{each} (gone)" for each in old.quote(lag.removed))
    return list(dict.fromkeys(quoted))


def _cause(path: str, found: Sequence[Lag], old: GuardedSource, new: GuardedSource) -> Cause:
    lag = min(found, key=lambda lag: not lag.calls)
    line = new.lines[lag.added[0]] if lag.added else old.lines[lag.removed[0]]
    return Cause(path, line.strip())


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


def _keys(lines: Sequence[CodeLine]) -> list[bytes]:
    return [line.key for line in lines]


def _arms_of(text: GuardedSource, path: str) -> Iterator[GuardArms]:
    for guard in text.guards:
        spans = [
            [range(arm.start, arm.end) for arm in guard.arms if arm.side == side]
            for side in ("cuda", "hip")
        ]
        cuda, hip = map(_neutral(text, path).within, spans)
        if cuda and hip:
            yield GuardArms(cuda, hip, tuple(each[0] for each in spans if len(each) == 1))


def _arms(merged: AuditedMerge, file: MergedFile, reported: set[int]) -> Iterator[Hit]:
    text, fork = file.text, file.fork
    before = list(_arms_of(fork, file.path))
    unchanged = {tuple(_keys(each.cuda)) for each in before}
    for now in _arms_of(text, file.path) if before else ():
        if tuple(_keys(now.cuda)) in unchanged or not (old := _earlier_arms(now, before)):
            continue
        bodies = _included(merged, file, now.hip)
        twin = BeforeAfter(
            old.hip + [line for each in bodies for line in _neutral(each.fork, each.path).lines],
            now.hip + [line for each in bodies for line in _neutral(each.text, each.path).lines],
        )
        own, known = file.own_line_set | _source_entries(merged, file, now), set(_keys(old.cuda))
        found = [
            lag
            for lag in lags(BeforeAfter(old.cuda, now.cuda), twin, True)
            if not lag.added or not own.issuperset(lag.added)
        ]
        changed = [e.number for e in now.cuda if e.key not in known and e.number not in own]
        if found:
            reported.update(line.number for line in now.hip)
            evidence, cause = (
                shortened(_evidence(found, fork, text)),
                _cause(file.path, found, fork, text),
            )
        elif changed and _keys(twin.old) == _keys(twin.new):
            evidence, cause = text.quote(changed), Cause(file.path, text.lines[changed[0]].strip())
        else:
            continue
        where = f" in {bodies[0].path}" if bodies else ""
        yield Hit(
            "warning" if found else "note",
            file.path,
            now.hip[0].number + 1,
            _identity(fork, old.hip),
            f"Upstream changed the CUDA arm at line {now.cuda[0].number + 1}, but not its HIP twin"
            f"{where}.{_lacking(_new_calls(found, text))}",
            f"Mirror the change in the HIP arm, {_WAIVE}",
            evidence,
            cause,
            remedy=None if bodies else _arm_remedy(merged, file, old, now, found),
        )


def _earlier_arms(now: GuardArms, before: list[GuardArms]) -> GuardArms | None:
    """Less than one arm's worth in common makes it a new guard."""

    def likeness(old: GuardArms) -> float:
        return sum(similarity(_keys(a), _keys(b)) for a, b in zip(old[:2], now[:2], strict=True))

    best = max(before, key=likeness)
    return best if likeness(best) >= 1 else None


def _included(merged: AuditedMerge, file: MergedFile, arm: list[CodeLine]) -> list[MergedFile]:
    """The fork's own files that hold the body of a HIP arm."""
    numbers, folder = {line.number for line in arm}, posixpath.dirname(file.path)
    named = (decode(name) for line, name in file.text.includes if line in numbers)
    files = (merged.file(posixpath.normpath(posixpath.join(folder, name))) for name in named)
    return [each for each in files if each.entry and not each.upstream]


def _source_entries(merged: AuditedMerge, file: MergedFile, arms: GuardArms) -> set[int]:
    """The lines of a build file's CUDA arm that list new sources. `sources` speaks for those."""
    new = merged.changed if reader_of(file.path) else ()
    names = [
        encode(posixpath.basename(f.path)) for f in new if f.is_new and f.path.endswith(SOURCES)
    ]
    lines = ((each.number, file.text.lines[each.number]) for each in arms.cuda)
    return {number for number, line in lines if any(name in line for name in names)}


def _arm_remedy(
    merged: AuditedMerge, file: MergedFile, old: GuardArms, now: GuardArms, found: list[Lag]
) -> Remedy | None:
    if not found or not len(old.spans) == len(now.spans) == 2:
        return None
    if any(file.is_in_hunk(line) for span in now.spans for line in span):
        return None
    was = Excerpt(_neutral(file.fork, file.path), old.spans[0])
    cuda, hip = (Excerpt(_neutral(file.text, file.path), span) for span in now.spans)
    translate = translator(merged.profile.translation, b"\n".join(was.lines), b"\n".join(hip.lines))
    reason = f"the HIP arm is a copy of the CUDA arm at line {cuda.span.start + 1}"
    changes = carried(was, cuda, hip, found, translate)
    return twin_remedy(file.path, file.raw.data, changes, reason, _MAY_BE_CUDAS)


def _identity(text: GuardedSource, arm: list[CodeLine]) -> str:
    """The start of its code. Waivers by id depend on this."""
    lines = (text.lines[each.number][: len(text.code_lines[each.number].rstrip())] for each in arm)
    return squeeze(b"".join(lines))[:200].hex()


def _copied_lines(merged: AuditedMerge, file: MergedFile, reported: set[int]) -> Iterator[Hit]:
    text, upstream = file.text, file.upstream
    numbers = [n for n in file.own_lines if text.sides[n] != "cuda" and n not in reported]
    own = [
        each
        for each in _neutral(text, file.path).within([numbers])
        if not is_preamble(each.key) and not file.is_in_hunk(each.number)
    ]
    if not own:
        return
    translation = merged.profile.translation
    translate = translation.translated if translation.way == "in-place" else bytes
    old, new, now = (_neutral(each, file.path) for each in (file.base, upstream, file.raw))
    if not (found := stale_copies(old, new, now, own, translate)):
        return
    theirs = [f"upstream, {line}" for line in upstream.quote(each.upstream_line for each in found)]
    what = "added to a list" if all(each.is_list for each in found) else "changed code"
    changes = (Carried(each.line, each.line + 1, each.text + b"\n", False) for each in found)
    reason = "these lines are copies of ones that upstream changed"
    yield Hit(
        "warning",
        file.path,
        found[0].line + 1,
        "copied lines",
        f"Upstream {what} that the fork has copied in this file, and that twin did not follow.",
        f"Make the same change in the copy, {_WAIVE}",
        shortened([*theirs, *text.quote(each.line for each in found)]),
        Cause(file.path, upstream.lines[found[0].upstream_line].strip()),
        remedy=twin_remedy(file.path, file.raw.data, changes, reason, "the likeness may be chance"),
    )


class _Pair:
    """A twin file and one of its originals."""

    def __init__(self, twin: Twin, original: MergedFile, file: MergedFile) -> None:
        self.twin, self.original = twin, original
        self._old, self._new = (
            _neutral(e, original.path) for e in (original.base, original.upstream)
        )
        self._before, self._now = (_neutral(each, file.path) for each in (file.fork, file.text))
        self.lags = self._find_lags()

    def _find_lags(self) -> list[Lag]:
        old, new, before, now = codes = self._old, self._new, self._before, self._now
        # Git takes two short files with one licence for a rename.
        if self.original.is_new and not telling_keys(old.lines) & telling_keys(new.lines):
            return []
        found = []
        if self.twin.is_whole:
            found = lags(
                BeforeAfter(old.lines, new.lines), BeforeAfter(before.lines, now.lines), False
            )
        seen = {line for lag in found for line in lag.added}
        for name, other in self.twin.functions:
            if other in new.functions and name in now.functions:
                names = (other, other, name, name)
                a, b, c, d = (
                    e.within(e.functions.get(n, ())) for e, n in zip(codes, names, strict=True)
                )
                found += [
                    lag
                    for lag in lags(BeforeAfter(a, b), BeforeAfter(c, d), True)
                    if not self.twin.is_whole or (lag.added and seen.isdisjoint(lag.added))
                ]
        return found

    def changes(self, merged: AuditedMerge) -> Iterator[Carried]:
        old, new, now = self._old, self._new, self._now
        translate = translator(merged.profile.translation, old.uncommented, now.uncommented)
        if self.twin.is_whole:
            files = Excerpt.whole(old), Excerpt.whole(new), Excerpt.whole(now)
            yield from carried(*files, self.lags, translate)
            return
        for name, other in self.twin.functions:
            match old.functions.get(other), new.functions.get(other), now.functions.get(name):
                case [was], [span], [own]:
                    excerpts = Excerpt(old, was), Excerpt(new, span), Excerpt(now, own)
                    yield from carried(*excerpts, self.lags, translate)


def _twin_file(merged: AuditedMerge, file: MergedFile, twins: list[Twin]) -> Iterator[Hit]:
    pairs = []
    for twin in twins:
        original = merged.file(merged.moved_to(twin.original) or twin.original)
        is_an_arm = any(names_header(name, file.path) for _, name in original.text.includes)
        if original.upstream and not is_an_arm and (pair := _Pair(twin, original, file)).lags:
            pairs.append(pair)
    if not pairs:
        return
    evidence, calls = [], []
    for pair in pairs:
        original, name = pair.original, posixpath.basename(pair.original.path)
        evidence += [f"{name}:{e}" for e in _evidence(pair.lags, original.base, original.upstream)]
        calls += _new_calls(pair.lags, original.upstream)
    first, paths = pairs[0], ", ".join(pair.original.path for pair in pairs)
    whose = listed([other for _, other in first.twin.functions]) if paths == file.path else paths
    count = sum(len(pair.lags) for pair in pairs)
    is_sure = all(pair.twin.is_whole and pair.twin.is_sure for pair in pairs)
    changes = (each for pair in pairs for each in pair.changes(merged) if file.is_settled)
    doubt = "" if is_sure else "it copies only parts of its original"
    yield Hit(
        "warning",
        file.path,
        0 if first.twin.is_whole else min(lag.at for lag in first.lags) + 1,
        paths,
        f"This twin of {whose} lacks {count} of upstream's edits.{_lacking(calls)}",
        f"Mirror the change here, {_WAIVE}",
        shortened(evidence),
        _cause(first.original.path, first.lags, first.original.base, first.original.upstream),
        remedy=twin_remedy(file.path, file.raw.data, changes, f"it is a twin of {whose}", doubt),
    )
