"""Lines that a side added and the result lacks, and lines that it removed and the result has."""

from collections.abc import Iterator

from msgspec.structs import replace

from ifu.audit.file import MergedFile
from ifu.audit.losses.dropped import SideLines, has_code
from ifu.audit.losses.lost_guards import crossings, lost_guards
from ifu.audit.losses.still_used import lost_definitions, lost_file
from ifu.audit.losses.stranded import has_moved, stranded
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.sides import FORK, UPSTREAM, SideName
from ifu.model.value import decode
from ifu.port.follow_move import follow_move
from ifu.profile.cuda_names import without_vendor
from ifu.resolve.methods.carry import Carried
from ifu.text.moves import telling
from ifu.text.phrases import count
from ifu.text.quoting import listed, shortened
from ifu.text.words import squeezed_lines, words_of

_PROSE = (".md", ".mdx", ".rst")
_MOST_HEIRS = 3


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    by_fork, by_upstream = merged.by_fork.get(file.path), file.path in merged.by_upstream
    if by_fork and by_fork.new and (file.is_changed or by_upstream):
        yield from _fork_edits(merged, file)
    if file.is_carried and by_upstream and file.is_settled:
        yield from _upstream_edits(merged, file)


def _fork_edits(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.entry:
        along = (new for new, old in merged.moved_along.items() if old == file.path)
        file = merged.file(merged.moved_to(file.path) or next(along, file.path))
    lines, is_merged = SideLines(merged, file, FORK), file.is_settled and file.is_changed
    dropped = lines.dropped() if is_merged else []
    carried = list(stranded(merged, file, dropped)) if _may_be_a_slip(merged, file) else []
    by_path: dict[str, list[Carried]] = {}
    for each in carried:
        by_path.setdefault(each.to.path, []).append(each)
    for hit in lost_guards(merged, file):
        severity = "warning" if merged.trees.is_discarded(file.path) else hit.severity
        there = by_path.get(hit.path, [])
        guards = [each for each in there if _tests_in(file, _written(each))]
        by_path[hit.path] = [each for each in there if each not in guards]
        yield replace(hit, severity=severity, remedy=follow_move(file.path, guards))
    if is_merged:
        yield from crossings(merged, file)
        yield from _silenced(file)
    if dropped:
        yield from (needed := list(lost_definitions(merged, file, file.fork, dropped)))
        told = set(dropped) if needed else {line for each in carried for line in _written(each)}
        hit = _dropped(merged, file, FORK, dropped, told)
        # One warning is enough for a file, and it lists these edits' lines too.
        own = by_path.pop(file.path, []) if hit.severity == "warning" else []
        yield replace(hit, remedy=follow_move(file.path, own))
    elif is_merged:
        yield from _revived(merged, file, FORK)
    yield from (_stranded(file, there) for there in by_path.values() if there)


def _upstream_edits(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if merged.trees.is_withheld(file.path):
        return
    if not file.entry:
        file = merged.file(merged.moved_to(file.path, "fork") or file.path)
    path, lines = file.path, SideLines(merged, file, UPSTREAM)
    if not file.upstream:
        if file.text and not merged.entry("upstream", path) and merged.moved_to(path) is None:
            message = "Upstream deleted this file, and the result keeps it."
            yield Hit("note", path, 0, "kept", message, "Delete it if unused.", (), Cause(path))
    elif lost := list(lost_file(merged, file)):
        yield from lost
    elif dropped := lines.dropped():
        yield from lost_definitions(merged, file, file.upstream, dropped)
        if not all(map(lines.is_rewritten, dropped)):
            yield _dropped(merged, file, UPSTREAM, dropped, set())
    elif file.is_settled:
        yield from _revived(merged, file, UPSTREAM)


def _written(carried: Carried) -> range:
    return carried.edit.added


def _stranded(home: MergedFile, carried: list[Carried]) -> Hit:
    """One hit for the edits that belong in one file."""
    path, fork = carried[0].to.path, home.fork
    edits, own = count(len(carried), "edit"), set(home.base.bare_lines())
    if not any(has_moved(home, each) for each in carried):
        message = f"This code lacks {edits} that the fork had made to it."
    else:
        origin = "" if path == home.path else f" from {home.path}"
        message = (
            f"Upstream moved this code here{origin}, and {edits} of the fork's did not follow."
        )
    written = [n for each in carried for n in _written(each) if fork.lines[n].strip() not in own]
    removed = [n for each in carried for n in range(each.edit.start, each.edit.end)]
    # A quoted line may be cut before the word that matters.
    words = words_of(b" ".join(fork.code_lines[n] for n in written)) - home.base.words
    if names := sorted(decode(word) for word in words if not word[:1].isdigit()):
        message += f" The fork wrote {listed(names)} in it."
    return Hit(
        "warning",
        path,
        min(each.start for each in carried) + 1,
        f"stranded {home.path}",
        message,
        "Make the fork's edits here, or waive this if ROCm no longer needs them.",
        shortened([*fork.quote(written), *(f"{e} (replaced)" for e in home.base.quote(removed))]),
        remedy=follow_move(home.path, carried),
    )


def _dropped(
    merged: AuditedMerge, file: MergedFile, side: SideName, dropped: list[int], told: set[int]
) -> Hit:
    """`told` are the lines that another hit is about."""
    lines = SideLines(merged, file, side)
    lost = [line for line in dropped if not lines.is_rewritten(line)]
    shown, own, whose = lost or dropped, lines.own, side.subject.lower()

    meant = lines.removed_on_purpose(dropped)
    removed = set(file.base.bare_lines()).difference(file.upstream.bare_lines())
    withdrawn = set(map(without_vendor, removed.intersection(file.fork.bare_lines())))
    withdrawn = withdrawn if file.upstream else set()

    def has_effect(line: int) -> bool:
        if line in told or not has_code(own, [line]) or lines.is_imported_still(line):
            return False
        if side == FORK and _tests_in(file, [line]):
            return True
        if side == FORK and without_vendor(own.lines[line].strip()) in withdrawn:
            return False  # a copy went the way of its original
        # Where the fork kept its own version of upstream's line, ROCm runs what it ran before.
        if side == UPSTREAM and (not file.entry or lines.gave_way(line)):
            return False
        is_meant = line in meant and not lines.orphans_a_function(line)
        return not is_meant and not lines.edits_what_is_gone(line)

    matters = set(filter(has_effect, lost if _may_be_a_slip(merged, file) else ()))
    if matters and side == FORK:
        matters -= lines.second_copies() | lines.cherry_picked(lost)
    tests = _tests_in(file, shown) if side == FORK else 0
    verb = f"{'was' if len(shown) == 1 else 'were'} {'dropped' if lost else 'rewritten'}"
    guards = f", with {tests} of its guards" if tests else ""
    advice = "Take them, or waive this"
    if side == FORK:
        advice = f"Restore what ROCm still needs{_heirs(merged, file)}"
    return Hit(
        "warning" if matters else "note",
        file.path,
        lines.place_of(shown[0]),
        side.value,
        f"{count(len(shown), 'line')} that {whose} added {verb}{guards}.",
        f"{advice}. The line numbers are those of {whose}'s version.",
        own.quote(shown),
        None if side == FORK else Cause(file.path, own.lines[shown[0]].strip()),
    )


def _revived(merged: AuditedMerge, file: MergedFile, side: SideName) -> Iterator[Hit]:
    text, lines = file.text, SideLines(merged, file, side).revived()
    lines = [line for line in lines if not _is_needed_import(file, line, side)]
    if has_code(text, lines):
        subject, state = ("back", "back") if side == FORK else ("revived", "still here")
        verb = "is" if len(lines) == 1 else "are"
        yield Hit(
            "warning" if _may_be_a_slip(merged, file) else "note",
            file.path,
            lines[0] + 1,
            subject,
            f"{count(len(lines), 'line')} that {side.subject.lower()} removed {verb} {state}.",
            "Remove them, or waive this if the fork needs them.",
            text.quote(lines),
            Cause(file.path, text.lines[lines[0]].strip()),
        )


def _is_needed_import(file: MergedFile, line: int, side: SideName) -> bool:
    """The other side's code uses it, so without it the file would fail."""
    text = file.text
    if file.language == "c":
        return side == UPSTREAM and text.is_include(line) and bool(file.own_lines)
    imports = text.python.imports if file.language == "python" else ()
    bound = [each.bound for each in imports if text.line_at(each.offset) == line]
    return any(len(text.find(name)) > 1 for name in bound)


def _silenced(file: MergedFile) -> Iterator[Hit]:
    """The fork's code, which is all there, but inside a comment, a string or an `#if 0`."""
    text, fork = file.text, file.fork
    idle = [n for n in file.own_lines if file.language and not has_code(text, [n])]
    states: dict[bytes, set[bool]] = {}
    for at, line in enumerate(fork.bare_lines()) if idle else ():
        states.setdefault(line, set()).add(has_code(fork, [at]))
    if lines := [n for n in idle if states.get(text.lines[n].strip()) == {True}]:
        yield Hit(
            "warning",
            file.path,
            lines[0] + 1,
            "silenced",
            f"A comment, a string or an `#if 0` now holds {count(len(lines), 'line')} of the "
            "fork's code.",
            "Take out of it what ROCm still needs, and delete the rest.",
            text.quote(lines),
        )


def _tests_in(file: MergedFile, lines: range | list[int]) -> int:
    """How many of these lines of the fork's test the platform."""
    fork = file.fork
    return sum(any(name in fork.code_lines[n] for name in fork.guard_names) for n in lines)


def _heirs(merged: AuditedMerge, file: MergedFile) -> str:
    """Where the code of a file that is gone now stands."""
    lines = set() if file.entry else telling(squeezed_lines(file.base.data))
    shares = merged.holders_of(file, lines).most_common(_MOST_HEIRS) if lines else []
    heirs = [heir.path for heir, share in shares if share * 20 > len(lines)]
    return f"; the file's code is now mostly in {', '.join(heirs)}" if heirs else ""


def _may_be_a_slip(merged: AuditedMerge, file: MergedFile) -> bool:
    """A file that only one side changed merges by itself. A person who edited it then meant to."""
    parents = (file.fork.data, file.upstream.data)
    is_open = file.base.data not in parents or (bool(file.text) and file.text.data in parents)
    return is_open and not file.path.endswith(_PROSE) and not merged.trees.is_discarded(file.path)
