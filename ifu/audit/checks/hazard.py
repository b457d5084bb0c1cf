"""Facts of NVIDIA's hardware on lines that are new to ROCm."""

import re
from collections.abc import Iterator

from ifu.audit.merged import File
from ifu.audit.model import Hit
from ifu.audit.text import Text, squeeze
from ifu.audit.view import View
from ifu.config.audit import Hazard
from ifu.config.paths import matches
from ifu.value import encode


def check(merged: View) -> Iterator[Hit]:
    for hazard in {each.name: each for each in reversed(merged.settings.hazards)}.values():
        if hazard.severity == "off":
            continue
        files = merged.watched
        if hazard.paths:
            others = [file for file in merged.changed if file.language not in ("c", "python")]
            files = [file for file in (*files, *others) if matches(hazard.paths, file.path)]
        pattern = re.compile(encode(hazard.pattern), re.MULTILINE)
        for file in files:
            if pattern.search(file.arrived) and (
                lines := _new_lines(merged, file, hazard, pattern)
            ):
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


def _new_lines(merged: View, file: File, hazard: Hazard, pattern: re.Pattern[bytes]) -> list[int]:
    now, before = _shared(file.text, hazard, pattern), _shared(file.fork, hazard, pattern)
    # As many as before means that they were moved or reformatted.
    if len(now) <= len(before) or not merged.builds.is_built(file.path):
        return []
    known = {squeeze(file.fork.lines[line]) for line in before}
    return [line for line in now if squeeze(file.text.lines[line]) not in known] or now


def _shared(text: Text, hazard: Hazard, pattern: re.Pattern[bytes]) -> list[int]:
    found = pattern.finditer(text.data) if hazard.strings else text.in_code(pattern)
    lines = (text.line_at(match.start()) for match in found)
    return [line for line in lines if text.is_shared(line)]
