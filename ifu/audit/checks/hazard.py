"""Facts of NVIDIA's hardware on lines that are new to ROCm."""

import re
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.python.optional import is_optional_module
from ifu.audit.view import AuditedMerge
from ifu.config.audit import Hazard
from ifu.config.paths import matches
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit
from ifu.model.value import encode
from ifu.syntax.c.api import HEADERS
from ifu.syntax.guarded import GuardedSource
from ifu.text.words import squeeze

_Patterns = tuple[re.Pattern[bytes], ...]


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    is_code = file.language in ("c", "python")
    if not (file.is_watched if is_code else file.is_changed):
        return
    for hazard, patterns in _watching(merged, file):
        if hazard.severity != "off" and (lines := _new_lines(merged, file, patterns, hazard)):
            severity = hazard.severity
            if hazard.fails and _is_compiled(merged, file, lines):
                severity = "error"
            elif severity == "warning" and is_optional_module(merged, file):
                severity = "note"
            hit = Hit(
                severity,
                file.path,
                lines[0] + 1,
                hazard.name,
                f"{hazard.name}: {hazard.message or 'A new line matches this hazard.'}",
                hazard.fix or "Check these lines on ROCm.",
                file.text.quote(lines),
                uses=tuple(file.text.lines[line] for line in sorted(set(lines))),
            )
            yield merged.softened(file, hit)


check_alone = check


def hazards_on(merged: AuditedMerge, file: MergedFile, lines: range) -> list[Hazard]:
    """Whether ROCm reaches these lines or not."""
    return [
        hazard
        for hazard, patterns in _watching(merged, file)
        if hazard.severity != "off"
        and any(line in lines for line in _matching(file.text, patterns, hazard))
    ]


def _watching(merged: AuditedMerge, file: MergedFile) -> Iterator[tuple[Hazard, _Patterns]]:
    for hazard, patterns in _hazards(merged):
        is_code = file.language in ("c", "python")
        applies = matches(hazard.paths, file.path) if hazard.paths else is_code
        if applies:
            yield hazard, patterns


def _is_compiled(merged: AuditedMerge, file: MergedFile, lines: list[int]) -> bool:
    """No code is made of a header's function that nothing calls, nor of an unused macro."""
    verdict, text = merged.builds.verdict(file.path), file.text
    is_built = verdict.state == "built" and verdict.is_sure and not file.path.endswith(HEADERS)
    return is_built and not all(text.is_in_macro(n) or text.is_optional(n) for n in lines)


@cached_on_first
def _hazards(merged: AuditedMerge) -> list[tuple[Hazard, _Patterns]]:
    by_name = {each.name: each for each in reversed(merged.settings.hazards)}
    return [
        (hazard, tuple(re.compile(encode(each), re.MULTILINE) for each in hazard.pattern))
        for hazard in by_name.values()
    ]


def _new_lines(
    merged: AuditedMerge, file: MergedFile, patterns: _Patterns, hazard: Hazard
) -> list[int]:
    if not file.is_carried and not any(pattern.search(file.arrived) for pattern in patterns):
        return []
    if not _has_match(file.text, patterns):
        return []
    now = _shared(file.text, patterns, hazard)
    before = now and _shared(file.fork, patterns, hazard)
    # As many as before means that they were moved or reformatted.
    if len(now) <= len(before) or not merged.builds.is_built(file.path):
        return []
    known = {squeeze(file.fork.lines[line]) for line in before}
    return [line for line in now if squeeze(file.text.lines[line]) not in known] or now


@cached_on_first
def _has_match(text: GuardedSource, patterns: _Patterns) -> bool:
    return any(pattern.search(text.data) for pattern in patterns)


@cached_on_first
def _shared(text: GuardedSource, patterns: _Patterns, hazard: Hazard) -> list[int]:
    return sorted(filter(text.is_shared, _matching(text, patterns, hazard)))


def _matching(text: GuardedSource, patterns: _Patterns, hazard: Hazard) -> Iterator[int]:
    for pattern in patterns:
        found = pattern.finditer(text.data) if hazard.strings else text.in_code(pattern)
        yield from (text.line_at(match.start()) for match in found)
