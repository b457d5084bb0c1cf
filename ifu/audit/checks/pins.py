"""Versions of dependencies that changed, and the fork's pins that did not follow them."""

import re
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.profile.neutral import named_for
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.requirements import Pin, is_requirements_file, pins_in
from ifu.text.quoting import shortened

_OTHER_PINNING = re.compile(
    r"(?:^|/)(?:setup\.(?:py|cfg)|pyproject\.toml|environment[^/]*\.ya?ml|[^/]*Dockerfile[^/]*)$"
    r"|pins/[^/]+\.txt$"
)


def check_merge(merged: AuditedMerge) -> Iterator[Hit]:
    changed = [file for file in merged.changed if _may_pin(file.path)]
    followers = [file for file in merged.carried if _may_pin(file.path)]
    moved: dict[str, tuple[str, str, str]] = {}
    for file in changed:
        before, now = _pins(file.fork), _pins(file.text)
        steps = {
            name: (old[0], new[0])
            for name in now.keys() & before.keys()
            if (old := _without(before[name], now[name]))
            and (new := _without(now[name], before[name]))
        }
        if steps:
            moved |= {name: (a.version, b.version, file.path) for name, (a, b) in steps.items()}
            evidence = [
                f"{name}: {a.version} -> {b.version}" for name, (a, b) in sorted(steps.items())
            ]
            line = min(new.line for _, new in steps.values()) + 1
            message = f"Pinned versions changed: {', '.join(sorted(steps))}."
            fix = "Check that ROCm's images and wheels have these versions."
            yield Hit("note", file.path, line, "changed", message, fix, shortened(evidence))
    for file in followers if moved else ():
        yield from _left_behind(file, moved)
    yield from _companions(merged)


def _may_pin(path: str) -> bool:
    return is_requirements_file(path) or bool(_OTHER_PINNING.search(path))


def _pins(text: GuardedSource) -> dict[str, list[Pin]]:
    found: dict[str, list[Pin]] = {}
    for pin in pins_in(text):
        # A hit's id holds this spelling.
        found.setdefault(pin.name.lower().replace("_", "-"), []).append(pin)
    return found


def _without(pins: list[Pin], others: list[Pin]) -> list[Pin]:
    return [pin for pin in pins if pin.version not in {other.version for other in others}]


def _left_behind(file: MergedFile, moved: dict[str, tuple[str, str, str]]) -> Iterator[Hit]:
    """A pin of the fork's that equalled upstream's until now."""
    own = set(file.own_lines)
    for name, pins in _pins(file.text).items():
        old, new, path = moved.get(name, ("", "", ""))
        for pin in pins:
            in_hip_arm = file.text.sides[pin.line] == "hip"
            if pin.version == old and (pin.line in own or in_hip_arm):
                message = f"`{name}` is still {old} here, but {path} moved it to {new}."
                fix = f"Move it to {new} too, or waive this if ROCm must stay behind."
                quoted, cause = (
                    file.text.quote([pin.line]),
                    Cause(path, text=new.lstrip("<>=~!").encode()),
                )
                yield Hit(
                    "warning", file.path, pin.line + 1, f"{name}{new}", message, fix, quoted, cause
                )


def _companions(merged: AuditedMerge) -> Iterator[Hit]:
    pairs = {(each.pin, each.follower) for each in merged.settings.companions}
    # As triton-rocm.txt is to triton.txt, where each holds one version or commit.
    for file in merged.carried:
        folder, slash, name = file.path.rpartition("/")
        for plain in {named_for("", file.path), folder + slash + named_for("", name)} - {file.path}:
            if plain in merged.by_upstream and len(file.text.data.split()) == 1:
                pairs.add((plain, file.path))
    for pin, follower in sorted(pairs):
        first, second = merged.file(pin), merged.file(follower)
        if first.is_changed and second.entry and not second.is_changed and second.is_settled:
            message = f"{pin} changed, and this pin did not follow."
            subject = first.entry.oid if first.entry else pin
            yield Hit("warning", follower, 0, subject, message, "Move it to match.", (), Cause(pin))
