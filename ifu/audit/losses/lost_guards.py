"""Code that is no longer on its side of a guard of the fork's: the guard went, or the code did."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ifu.audit.cuda.vocabulary import Use
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Hit
from ifu.model.sides import Sides
from ifu.model.value import decode
from ifu.profile.cuda_names import is_cuda_name
from ifu.resolve.verify import new_certain_errors
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.guards import Guard, Side
from ifu.syntax.python.statements import head_of
from ifu.text.align import as_hunk
from ifu.text.diff3 import merge3
from ifu.text.moves import telling
from ifu.text.quoting import shown
from ifu.text.words import squeeze, squeezed_lines, words_of


def lost_guards(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    fork = home.fork
    if not fork.has_guard:
        return
    tests = _tests(fork)
    added = tests - _tests(home.base)
    stays = home.is_settled and home.upstream
    if not added or (stays and not tests - _tests(home.text)):
        return
    exposed: dict[MergedFile, dict[Guard, list[int]]] = {}
    for guard in fork.guards:
        if any(line.strip() in added for line in fork.lines[guard.start : guard.arms[0].start + 1]):
            for file, lines in _new_homes(merged, home, guard):
                exposed.setdefault(file, {})[guard] = lines
    for file, guards in exposed.items():
        if _is_broken(file) or not merged.builds.is_built(file.path):
            continue
        lines = sorted(line for each in guards.values() for line in each)
        origin = "" if file is home else f" in {home.path}"
        test = shown(fork.lines[next(iter(guards)).start])
        # Otherwise someone may have removed the guard because ROCm has caught up.
        is_needed = _uses_cuda(merged, file.text, lines) or any(
            _lost_hip_arm(fork, guard, file.text) for guard in guards
        )
        yield Hit(
            "error" if is_needed else "warning",
            file.path,
            lines[0] + 1,
            f"guard {home.path}",
            f"The fork kept this code to CUDA with `{test}`{origin}, and that guard is lost.",
            "Put the guard and its HIP arm back, or waive this if ROCm can now run the code.",
            file.text.quote(lines),
        )


def _tests(text: GuardedSource) -> Counter[bytes]:
    lines = {text.line_at(at) for name in text.guard_names for at in text.spots(name)}
    return Counter(text.lines[line].strip() for line in lines)


def _uses_cuda(merged: AuditedMerge, text: GuardedSource, lines: list[int]) -> bool:
    names = words_of(
        b" ".join(text.code_lines[line] for line in lines if not text.is_include(line))
    )
    uses = (Use("name", name) for name in names if is_cuda_name(name))
    return not all(map(merged.vocabulary.is_portable, uses))


def _lost_hip_arm(fork: GuardedSource, guard: Guard, result: GuardedSource) -> bool:
    """An arm that only includes headers may have given way to the hipify map."""
    lines = [n for arm in guard.arms if arm.side == "hip" for n in range(arm.start, arm.end)]
    code = [n for n in lines if fork.code_lines[n].strip() and not fork.is_include(n)]
    kept = squeeze(result.data) if code else b""
    return 2 * sum(squeeze(fork.lines[line]) not in kept for line in code) > len(code)


def _new_homes(
    merged: AuditedMerge, home: MergedFile, guard: Guard
) -> Iterator[tuple[MergedFile, list[int]]]:
    fork = home.fork
    held = {
        squeeze(fork.lines[line])
        for arm in guard.arms
        if arm.side == "cuda"
        for line in range(arm.start, arm.end)
        if telling([squeeze(fork.code_lines[line])])
    } - _shared(fork).keys()
    if home.is_settled and home.upstream:
        held -= _cuda_lines(home.text)
        if lines := _found(home, held):
            yield home, lines
            return
    held -= set(squeezed_lines(home.upstream.data))
    for file in merged.holders_of(home, held):
        if len(lines := _found(file, held)) > 1 or (lines and file.is_new):
            yield file, lines


def _found(file: MergedFile, held: set[bytes]) -> list[int]:
    """Where HIP sees these lines now, if that is enough of them to be the same code."""
    now, before = _shared(file.text), _shared(file.fork)
    lines = [now[line] for line in held if line in now and line not in before]
    return lines if 2 * len(lines) >= len(held) or any(map(file.text.is_include, lines)) else []


@cached_on_first
def _shared(text: GuardedSource) -> dict[bytes, int]:
    return {line: at for at, line in enumerate(squeezed_lines(text.data)) if at not in text.off_hip}


@cached_on_first
def _cuda_lines(text: GuardedSource) -> set[bytes]:
    return {squeeze(text.lines[line]) for line in text.off_hip}


class _Call(NamedTuple):
    line: int
    side: Side


def crossings(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if file.language not in ("c", "python") or not file.adds_guard:
        return
    if _guarded(file.fork) == _guarded(file.text):
        return
    was, now = _calls(file.fork), _calls(file.text)
    crossed = [head for head in now if head in was and was[head].side != now[head].side]
    if not crossed or _is_broken(file) or not merged.builds.is_built(file.path):
        return
    old, new = _calls(file.base), _calls(file.upstream)
    sides = Sides(file.base.data, file.fork.data, file.upstream.data)
    plain = _calls(file.text.with_data(as_hunk(merge3(sides)).fork))
    stayed = [head for head in now if head in was and was[head].side == now[head].side == "cuda"]

    def passed(head: bytes, other: bytes) -> bool:
        if (was[head] < was[other]) == (now[head] < now[other]):
            return False
        text, calls = (file.fork, was) if was[head].side == "cuda" else (file.text, now)
        first, last = sorted((calls[head].line, calls[other].line))
        return set(text.sides[first:last]) == {"cuda"}

    for head in crossed:
        if not all(head in calls and calls[head].side == "both" for calls in (old, new)):
            continue
        line, side = now[head]
        # Otherwise it is a person's own change to the guard.
        if (head in plain and plain[head].side == side) or any(passed(head, h) for h in stayed):
            way, effect = ("out of", "now runs") if side == "both" else ("into", "skips")
            yield Hit(
                "error",
                file.path,
                line + 1,
                f"crossed {decode(head)}",
                f"Upstream moved this statement {way} the fork's guard, so HIP {effect} it.",
                "Put it on its old side of the guard, or waive this if the change is right.",
                file.text.quote([line]),
            )


def _guarded(text: GuardedSource) -> set[bytes]:
    """The heads of the statements that only CUDA runs. They serve to rule a file out."""
    return {head_of(text.lines[at]) for at in text.off_hip if text.sides[at] == "cuda"}


def _calls(text: GuardedSource) -> dict[bytes, _Call]:
    """The calls that stand only once outside the HIP arms."""
    found = [
        (head_of(text.lines[at]), _Call(at, text.sides[at]))
        for at, code in enumerate(text.code_lines)
        if b"(" in code and text.sides[at] != "hip"
    ]
    times = Counter(head for head, _ in found)
    return {head: call for head, call in found if head and times[head] == 1}


def _is_broken(file: MergedFile) -> bool:
    """After a new syntax error, such as an `#if` that is never closed, no line's side is known."""
    parents = [parent.data for parent in (file.fork, file.upstream) if parent]
    return file.is_settled and any(new_certain_errors(file.path, file.text.data, parents))
