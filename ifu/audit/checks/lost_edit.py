"""Lines that a side added and the result lacks, and lines that it removed and the result has."""

from collections.abc import Iterator

from msgspec.structs import replace

from ifu.audit.crossings import crossings
from ifu.audit.dropped import (
    SHORTEST_MOVED,
    dropped_lines,
    has_code,
    place_of,
    without_moved,
    without_rewritten,
)
from ifu.audit.file import MergedFile
from ifu.audit.lost_guards import lost_guards
from ifu.audit.revived import revived
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit, Severity
from ifu.model.sides import FORK, UPSTREAM
from ifu.syntax.guarded import GuardedSource
from ifu.text.words import squeezed_lines

_MOST_HEIRS = 3
_NUMBERS = "The line numbers are those of {}'s version."


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    by_fork, by_upstream = merged.by_fork.get(file.path), file.path in merged.by_upstream
    if by_fork and by_fork.new and (file.is_changed or by_upstream):
        yield from _fork_edits(merged, file)
    if file.is_carried and by_upstream and file.is_settled:
        yield from _upstream_edits(merged, file)


def _fork_edits(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.entry and (path := merged.moved_to(file.path)):
        file = merged.file(path)
    chosen = merged.trees.is_discarded(file.path)
    for hit in lost_guards(merged, file):
        yield replace(hit, severity="warning") if chosen else hit
    if not file.is_settled or not file.is_changed:
        return
    yield from crossings(merged, file)
    dropped = dropped_lines(file.base, file.fork, file.upstream, file.text)
    unmoved = dropped and without_moved(merged, file, file.fork, dropped)
    dropped = unmoved and _with_their_guards(file.fork, unmoved, dropped)
    if dropped:
        lost = without_rewritten(file, file.fork, dropped)
        severity: Severity = "warning" if has_code(file.fork, lost) and not chosen else "note"
        verb = "dropped" if lost else "rewritten"
        lines = lost or dropped
        yield Hit(
            severity,
            file.path,
            place_of(file.fork, lines[0], file.text),
            "fork",
            f"{_lines_were(lines, 'the fork')} {verb}{_guards_among(file.fork, lines)}.",
            f"Restore what ROCm still needs{_heirs(merged, file)}. {_NUMBERS.format('the fork')}",
            file.fork.quote(lines),
        )
    else:
        yield from revived(file, FORK, chosen)


def _with_their_guards(fork: GuardedSource, lines: list[int], missing: list[int]) -> list[int]:
    """All guards look alike, so one elsewhere does not show that the guard of these lines moved."""
    gone = set(lines)
    heads = {
        guard.start for guard in fork.guards if not gone.isdisjoint(range(guard.start, guard.end))
    }
    return sorted(gone | heads.intersection(missing))


def _upstream_edits(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if merged.trees.is_withheld(file.path):
        return
    if not file.entry:
        file = merged.file(merged.moved_to(file.path, "fork") or file.path)
    cause = Cause(file.path)
    if not file.upstream:
        if (
            file.text
            and not merged.entry("upstream", file.path)
            and merged.moved_to(file.path) is None
        ):
            message = "Upstream deleted this file, and the result keeps it."
            yield Hit("note", file.path, 0, "kept", message, "Delete it if unused.", (), cause)
        return
    dropped = dropped_lines(file.base, file.upstream, file.fork, file.text)
    dropped = dropped and without_moved(merged, file, file.upstream, dropped)
    lost = dropped and without_rewritten(file, file.upstream, dropped)
    if not dropped and file.is_settled:
        yield from revived(file, UPSTREAM, merged.trees.is_discarded(file.path))
    elif lost:
        matters = (
            file.entry
            and has_code(file.upstream, lost)
            and not merged.trees.is_discarded(file.path)
        )
        yield Hit(
            "warning" if matters else "note",
            file.path,
            place_of(file.upstream, lost[0], file.text),
            "upstream",
            f"{_lines_were(lost, 'upstream')} dropped.",
            f"Take them, or waive this. {_NUMBERS.format('upstream')}",
            file.upstream.quote(lost),
            Cause(file.path, text=file.upstream.lines[lost[0]].strip()),
        )


def _lines_were(lines: list[int], side: str) -> str:
    return (
        f"1 line that {side} added was"
        if len(lines) == 1
        else f"{len(lines)} lines that {side} added were"
    )


def _guards_among(text: GuardedSource, lines: list[int]) -> str:
    tests = sum(any(name in text.code_lines[n] for name in text.guard_names) for n in lines)
    return f", with {tests} of its guards" if tests else ""


def _heirs(merged: AuditedMerge, file: MergedFile) -> str:
    """Where the code of a file that is gone now stands."""
    if file.entry:
        return ""
    lines = {line for line in squeezed_lines(file.base.data) if len(line) >= 2 * SHORTEST_MOVED}
    shares = merged.holders_of(file, lines)
    heirs = [
        heir.path for heir, share in shares.most_common(_MOST_HEIRS) if share * 20 > len(lines)
    ]
    return f"; the file's code is now mostly in {', '.join(heirs)}" if heirs else ""
