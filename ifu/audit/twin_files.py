"""A twin file or function that lags behind its original, and the words for any such lag."""

import posixpath
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ifu.audit.builds.reach import ASIDE
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.port.lags import BeforeAfter, Lag, lags
from ifu.port.twins import Excerpt, TwinEdit, carried, translator, twin_remedy
from ifu.profile.cuda_names import without_vendor
from ifu.profile.neutral import NeutralCode, code_language, is_named_for_rocm, telling_keys
from ifu.profile.twins import Twin
from ifu.syntax.guarded import GuardedSource
from ifu.text.lines import plain_text
from ifu.text.paths import names_header
from ifu.text.quoting import listed, shortened
from ifu.text.words import names_in

WAIVE = "or waive this if it concerns CUDA alone."


@cached_on_first
def neutral_code(text: GuardedSource, path: str) -> NeutralCode:
    return NeutralCode(text.data, code_language(path))


def evidence_of(found: Sequence[Lag], old: GuardedSource, new: GuardedSource) -> list[str]:
    """Upstream's lines. Those that make a new call come first, since a long list is cut."""
    quoted: list[str] = []
    for lag in sorted(found, key=lambda lag: not lag.calls):
        quoted += new.quote(lag.added) or (f"{each} (gone)" for each in old.quote(lag.removed))
    return list(dict.fromkeys(quoted))


def cause_of(path: str, found: Sequence[Lag], old: GuardedSource, new: GuardedSource) -> Cause:
    lag = min(found, key=lambda lag: not lag.calls)
    line = new.lines[lag.added[0]] if lag.added else old.lines[lag.removed[0]]
    return Cause(path, line.strip())


def new_calls(found: Sequence[Lag], new: GuardedSource) -> list[str]:
    """The calls that the twin lacks, as upstream spells them."""
    return [
        decode(name)
        for lag in found
        for line in lag.added
        for name in sorted(names_in(new.code_lines[line]))
        if without_vendor(name) in lag.calls
    ]


def lacking(calls: list[str]) -> str:
    return f" New there: {listed(list(dict.fromkeys(calls)))}." if calls else ""


class _TwinComparison:
    """A twin file and one of its originals."""

    def __init__(self, twin: Twin, original: MergedFile, file: MergedFile) -> None:
        self.twin, self.original = twin, original
        self._old, self._new = (
            neutral_code(e, original.path) for e in (original.base, original.upstream)
        )
        self._before, self._now = (neutral_code(each, file.path) for each in (file.fork, file.text))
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

    def why_out_of_step(self, merged: AuditedMerge) -> str:
        """The twin's record: what it has of the lines that its original gained in its lifetime."""
        twin = self.twin
        is_copy = twin.is_whole and not merged.entry("base", twin.path)
        entry = merged.trees.entry_when_added(twin.original, twin.path) if is_copy else None
        if not entry or not (data := merged.trees.read(entry.oid)):
            return ""
        then = NeutralCode(plain_text(data), self._old.language)
        gained = telling_keys(self._old.lines) - telling_keys(then.lines)
        passed = gained - telling_keys(self._before.lines)
        if 2 * len(passed) <= len(gained):
            return ""
        return f"It took {len(gained - passed)} of the {len(gained)} lines of earlier updates."

    def changes(self, merged: AuditedMerge) -> Iterator[TwinEdit]:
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


def _why_no_port(file: MergedFile, pairs: list[_TwinComparison], clashes: bool) -> str:
    """A port must follow its original. Code that was borrowed for another job need not."""
    twins = [pair.twin for pair in pairs]
    if is_named_for_rocm(file.path) or any(t.original == t.path or not t.evidence for t in twins):
        return ""
    is_borrowed = clashes or ASIDE.search(file.path) or not all(each.is_whole for each in twins)
    return "It may be borrowed code, and no port." if is_borrowed else ""


def lagging_twin(merged: AuditedMerge, file: MergedFile, twins: list[Twin]) -> Iterator[Hit]:
    pairs = []
    for twin in twins:
        original = merged.file(merged.moved_to(twin.original) or twin.original)
        is_gone = original.base and not (original.upstream or original.entry)
        if is_gone and twin.is_whole and twin.is_sure and is_named_for_rocm(file.path):
            message = f"Upstream removed {original.path}, of which this is a twin."
            fix = "Remove it too, or waive this if ROCm still needs it."
            cause = Cause(original.path)
            yield Hit("warning", file.path, 0, f"gone {original.path}", message, fix, (), cause)
        is_an_arm = any(names_header(name, file.path) for _, name in original.text.includes)
        if (
            original.upstream
            and not is_an_arm
            and (pair := _TwinComparison(twin, original, file)).lags
        ):
            pairs.append(pair)
    if not pairs:
        return
    evidence, calls = [], []
    for pair in pairs:
        original, name = pair.original, posixpath.basename(pair.original.path)
        evidence += [
            f"{name}:{e}" for e in evidence_of(pair.lags, original.base, original.upstream)
        ]
        calls += new_calls(pair.lags, original.upstream)
    first, paths = pairs[0], ", ".join(pair.original.path for pair in pairs)
    whose = listed([other for _, other in first.twin.functions]) if paths == file.path else paths
    count = sum(len(pair.lags) for pair in pairs)
    is_sure = all(pair.twin.is_whole and pair.twin.is_sure for pair in pairs)
    changes = [each for pair in pairs if file.is_settled for each in pair.changes(merged)]
    clashes = not all(isinstance(each.text, bytes) for each in changes)
    # A file that borrows some functions, and has them its own way, is no longer kept in step.
    if clashes and not first.twin.is_whole:
        changes = []
    doubt = "" if is_sure else "It copies only parts of its original."
    remedy = twin_remedy(file.path, file.raw.data, changes, f"This is a twin of {whose}.", doubt)
    if remedy and (why := first.why_out_of_step(merged) or _why_no_port(file, pairs, clashes)):
        remedy = replace(remedy, doubt=f"{remedy.doubt} {why}".strip(), is_optional=True)
    yield Hit(
        "warning",
        file.path,
        0 if first.twin.is_whole else min(lag.at for lag in first.lags) + 1,
        paths,
        f"This twin of {whose} lacks {count} of upstream's edits.{lacking(calls)}",
        f"Mirror the change here, {WAIVE}",
        shortened(evidence),
        cause_of(first.original.path, first.lags, first.original.base, first.original.upstream),
        remedy=remedy and replace(remedy, original=first.original.path),
    )
