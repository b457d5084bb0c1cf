"""Upstream changed code that the fork has a twin of, and the twin did not follow."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ifu.audit.copied_lists import stale_lists
from ifu.audit.file import MergedFile
from ifu.audit.twin_files import (
    WAIVE,
    cause_of,
    evidence_of,
    lacking,
    lagging_twin,
    neutral_code,
    new_calls,
)
from ifu.audit.view import AuditedMerge
from ifu.model.errors import did_you_mean
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.copies import stale_copies
from ifu.port.lags import BeforeAfter, Lag, lags
from ifu.port.twins import Excerpt, TwinEdit, carried, translator, twin_remedy
from ifu.profile.builds.listing import SOURCES
from ifu.profile.builds.lists import reader_of
from ifu.profile.neutral import CodeLine, code_language, is_preamble, keys_of
from ifu.profile.twins import twin_within
from ifu.syntax.guarded import GuardedSource
from ifu.text.diff import similarity
from ifu.text.paths import path_beside
from ifu.text.quoting import shortened
from ifu.text.words import squeeze

_MAY_BE_CUDAS = "The edit may concern CUDA alone."


class GuardArms(NamedTuple):
    cuda: list[CodeLine]
    hip: list[CodeLine]
    spans: tuple[range, ...]  # CUDA's and HIP's, if each is one run of lines


def check_merge(merged: AuditedMerge) -> Iterator[Hit]:
    """A misspelt original, or one that upstream has since moved, would leave its twin unwatched."""
    for pair in merged.config.profile.twins.add:
        originals = (merged.entry(version, pair.original) for version in ("base", "fork"))
        if merged.has("fork", pair.twin) and not any(each and each.is_file for each in originals):
            folder = posixpath.dirname(pair.original)
            beside = [posixpath.join(folder, name) for name in merged.trees.folder("base", folder)]
            yield Hit(
                "warning",
                pair.twin,
                0,
                pair.original,
                f"`profile.twins.add` says that it follows {pair.original}, which is no file here.",
                did_you_mean(
                    pair.original, beside, "Give its path from the root, or drop the pair."
                ),
                cause=Cause(""),
            )


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.entry or (not file.is_settled and not file.markers):
        return
    if not file.upstream:
        if file.is_carried and not file.base and code_language(file.path):
            twins = merged.twins.get(file.path, [])
            yield from lagging_twin(merged, file, twins) if twins else stale_lists(merged, file, ())
        return
    if file.path in merged.by_upstream and not merged.upstream_is_ported:
        for twin in merged.profile.inherited_twins(file.path):
            if twin.path not in merged.by_upstream:
                yield from lagging_twin(merged, merged.file(twin.path), [twin])
    if file.language in ("c", "python", "cmake") and (file.is_blended or file.is_watched):
        reported: set[int] = set()
        # Where both arms are upstream's, and it builds for ROCm, it has seen to both.
        if file.adds_guard or (not merged.upstream_is_ported and file.text.has_guard):
            yield from _arms(merged, file, reported)
        if file.is_blended and file.base:
            base, fork = (neutral_code(each, file.path) for each in (file.base, file.fork))
            if within := twin_within(base, fork, file.path):
                yield from lagging_twin(merged, file, [within])
                functions = neutral_code(file.text, file.path).functions
                spans = (span for name, _ in within.functions for span in functions.get(name, ()))
                reported.update(*spans)
            lists = list(stale_lists(merged, file, reported))
            yield from lists
            yield from _copied_lines(merged, file, reported | {each.line - 1 for each in lists})


def _arms_of(text: GuardedSource, path: str) -> Iterator[GuardArms]:
    """The arms of each guard, and of two one-armed guards in a row, as `#if CUDA` and `#if HIP`."""
    code = neutral_code(text, path)
    groups, previous = [guard.arms for guard in text.guards], None
    for guard in (each for each in text.guards if len(each.arms) == 1):
        is_next = previous and previous.end <= guard.start
        if previous and is_next and not code.within([range(previous.end, guard.start)]):
            groups.append(previous.arms + guard.arms)
            previous = None if previous.arms[0].side != guard.arms[0].side else guard
        else:
            previous = guard
    for arms in groups:
        spans = [[range(a.start, a.end) for a in arms if a.side == s] for s in ("cuda", "hip")]
        cuda, hip = map(code.within, spans)
        if cuda and hip:
            yield GuardArms(cuda, hip, tuple(each[0] for each in spans if len(each) == 1))


def _arms(merged: AuditedMerge, file: MergedFile, reported: set[int]) -> Iterator[Hit]:
    text, fork = file.text, file.fork
    before = list(_arms_of(fork, file.path))
    unchanged = {tuple(keys_of(each.cuda)) for each in before}
    for now in _arms_of(text, file.path) if before else ():
        if tuple(keys_of(now.cuda)) in unchanged or not (old := _earlier_arms(now, before)):
            continue
        bodies = _included(merged, file, now.hip)
        twin = BeforeAfter(
            old.hip
            + [line for each in bodies for line in neutral_code(each.fork, each.path).lines],
            now.hip
            + [line for each in bodies for line in neutral_code(each.text, each.path).lines],
        )
        own, known = file.own_line_set | _source_entries(merged, file, now), set(keys_of(old.cuda))
        found = [
            lag
            for lag in lags(BeforeAfter(old.cuda, now.cuda), twin, True)
            if not lag.added or not own.issuperset(lag.added)
        ]
        changed = [e.number for e in now.cuda if e.key not in known and e.number not in own]
        if found:
            reported.update(line.number for line in now.hip)
            evidence, cause = (
                shortened(evidence_of(found, fork, text)),
                cause_of(file.path, found, fork, text),
            )
        elif changed and keys_of(twin.old) == keys_of(twin.new):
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
            f"{where}.{lacking(new_calls(found, text))}",
            f"Mirror the change in the HIP arm, {WAIVE}",
            evidence,
            cause,
            remedy=None if bodies else _arm_remedy(merged, file, old, now, found),
        )


def _earlier_arms(now: GuardArms, before: list[GuardArms]) -> GuardArms | None:
    """Less than one arm's worth in common makes it a new guard."""

    def likeness(old: GuardArms) -> float:
        return sum(
            similarity(keys_of(a), keys_of(b)) for a, b in zip(old[:2], now[:2], strict=True)
        )

    best = max(before, key=likeness)
    return best if likeness(best) >= 1 else None


def _included(merged: AuditedMerge, file: MergedFile, arm: list[CodeLine]) -> list[MergedFile]:
    """The fork's own files that hold the body of a HIP arm."""
    numbers = {line.number for line in arm}
    named = (name for line, name in file.text.includes if line in numbers)
    files = (merged.file(path_beside(file.path, name)) for name in named)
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
    was = Excerpt(neutral_code(file.fork, file.path), old.spans[0])
    cuda, hip = (Excerpt(neutral_code(file.text, file.path), span) for span in now.spans)
    translate = translator(merged.profile.translation, b"\n".join(was.lines), b"\n".join(hip.lines))
    reason = f"The HIP arm is a copy of the CUDA arm at line {cuda.span.start + 1}."
    changes = list(carried(was, cuda, hip, found, translate))
    remedy = twin_remedy(file.path, file.raw.data, changes, reason, _MAY_BE_CUDAS)
    # An arm exists to differ, so where it clashes, its own lines are likely meant.
    clashes = not all(isinstance(each.text, bytes) for each in changes)
    return remedy and replace(remedy, is_optional=clashes)


def _identity(text: GuardedSource, arm: list[CodeLine]) -> str:
    """The start of its code. Waivers by id depend on this."""
    lines = (text.without_end_comment(each.number) for each in arm)
    return squeeze(b"".join(lines))[:200].hex()


def _copied_lines(merged: AuditedMerge, file: MergedFile, reported: set[int]) -> Iterator[Hit]:
    text, upstream = file.text, file.upstream
    numbers = [n for n in file.own_lines if text.sides[n] != "cuda" and n not in reported]
    own = [
        each
        for each in neutral_code(text, file.path).within([numbers])
        if not is_preamble(each.key) and not file.is_in_hunk(each.number)
    ]
    if not own:
        return
    translation = merged.profile.translation
    translate = translation.translated if translation.way == "in-place" else bytes
    old, new, now = (neutral_code(each, file.path) for each in (file.base, upstream, file.raw))
    if not (found := stale_copies(old, new, now, tuple(own), translate)):
        return
    theirs = [f"upstream, {line}" for line in upstream.quote(each.upstream_line for each in found)]
    original = upstream.lines[found[0].upstream_line].strip()
    what = "added to a list" if all(each.is_list for each in found) else "changed code"
    changes = (TwinEdit(each.line, each.line + 1, each.text + b"\n", False) for each in found)
    reason = "These lines are copies of ones that upstream changed."
    yield Hit(
        "warning",
        file.path,
        found[0].line + 1,
        f"copy of {decode(squeeze(original))}",
        f"Upstream {what} that the fork has copied in this file, and that twin did not follow.",
        f"Make the same change in the copy, {WAIVE}",
        shortened([*theirs, *text.quote(each.line for each in found)]),
        Cause(file.path, original),
        remedy=twin_remedy(
            file.path, file.raw.data, changes, reason, "The likeness may be chance."
        ),
        known_as="copied lines",
    )
