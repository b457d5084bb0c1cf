"""Facts of NVIDIA's hardware on lines that are new to ROCm."""

import re
from collections.abc import Iterator

from ifu.audit.file import File
from ifu.audit.model import Hit
from ifu.audit.text import Text, squeeze
from ifu.audit.view import View
from ifu.config.audit import Hazard
from ifu.config.paths import matches
from ifu.value import encode


def check(merged: View) -> Iterator[Hit]:
    others = [file for file in merged.changed if file.language not in ("c", "python")]
    for hazard in {each.name: each for each in reversed(merged.settings.hazards)}.values():
        if hazard.severity == "off":
            continue
        files = merged.watched
        if hazard.paths:
            files = [file for file in (*files, *others) if matches(hazard.paths, file.path)]
        patterns = [re.compile(encode(each), re.MULTILINE) for each in hazard.pattern]
        for file in files:
            if not any(pattern.search(file.text.data) for pattern in patterns):
                continue
            if lines := _new_lines(merged, file, patterns, hazard):
                hit = Hit(
                    hazard.severity,
                    file.path,
                    lines[0] + 1,
                    hazard.name,
                    f"{hazard.name}: {hazard.message or 'A new line matches this hazard.'}",
                    hazard.fix or "Check these lines on ROCm.",
                    file.text.quote(lines),
                )
                yield merged.softened(file, hit)


def _new_lines(
    merged: View, file: File, patterns: list[re.Pattern[bytes]], hazard: Hazard
) -> list[int]:
    if not file.is_carried and not any(pattern.search(file.arrived) for pattern in patterns):
        return []
    now = _shared(file.text, patterns, hazard)
    before = now and _shared(file.fork, patterns, hazard)
    # As many as before means that they were moved or reformatted.
    if len(now) <= len(before) or not merged.builds.is_built(file.path):
        return []
    known = {squeeze(file.fork.lines[line]) for line in before}
    return [line for line in now if squeeze(file.text.lines[line]) not in known] or now


def _shared(text: Text, patterns: list[re.Pattern[bytes]], hazard: Hazard) -> list[int]:
    lines = (
        text.line_at(match.start())
        for pattern in patterns
        for match in (pattern.finditer(text.data) if hazard.strings else text.in_code(pattern))
    )
    return sorted(filter(text.is_shared, lines))
