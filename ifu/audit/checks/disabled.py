"""Code and tests that ROCm ran before this merge, or that are new, and that only CUDA runs now."""

from collections import Counter
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit
from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.reach import names_a_skip
from ifu.text.quoting import shortened
from ifu.text.words import squeeze


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not (file.is_watched and file.is_settled and _may_have_disabled(merged, file)):
        return
    text, fork = file.text, file.fork
    known = Counter(squeeze(fork.lines[line]) for line in _disabled(fork))
    lines = []
    for line in _disabled(text):
        known[bare := squeeze(text.lines[line])] -= 1
        if known[bare] < 0:
            lines.append(line)
    if len(lines) <= sum(count for count in known.values() if count > 0):
        return  # as much went as came: it was only edited
    if not merged.builds.is_built(file.path):
        return
    tests = (
        _tests(text, lines) - _tests(fork, _disabled(fork)) if file.language == "python" else set()
    )
    count, noun = (len(tests), "test") if tests else (len(lines), "line")
    subject = f"1 {noun} is" if count == 1 else f"{count} {noun}s are"
    yield Hit(
        "note",
        file.path,
        lines[0] + 1,
        "",
        f"{subject} newly off on ROCm.",
        "Nothing to do if that is meant.",
        shortened(sorted(tests)) or text.quote(lines),
    )


def _may_have_disabled(merged: AuditedMerge, file: MergedFile) -> bool:
    guards = merged.profile.guards
    if not merged.upstream_is_ported:
        return file.text.has_guard or names_a_skip(file.arrived, guards)
    # What upstream turns off in its own ROCm build is not the merge's doing.
    own = set(file.own.splitlines()) - set(file.fork.lines) if file.is_carried else ()
    return file.adds_guard or names_a_skip(b"\n".join(own), guards)


def _disabled(text: GuardedSource) -> list[int]:
    """The code that only CUDA has, where HIP has nothing in its place."""
    lines = (
        {n for n, side in enumerate(text.sides) if side == "cuda"}
        if text.language == "python"
        else set()
    )
    for guard in text.guards:
        cuda = {n for arm in guard.arms if arm.side == "cuda" for n in range(arm.start, arm.end)}
        lines = lines - cuda if any(arm.side == "hip" for arm in guard.arms) else lines | cuda
    return [line for line in sorted(lines) if text.code_lines[line].strip()]


def _tests(text: GuardedSource, lines: list[int]) -> set[str]:
    """The tests whose last statement is among these lines."""
    off = set(lines)
    return {
        decode(scope.name)
        for scope in text.outline.scopes
        if scope.name.lower().startswith(b"test") and text.outline.lines_of(scope)[-1] in off
    }
