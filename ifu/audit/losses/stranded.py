"""Edits of the fork's that the result lacks, though the code that they belong to lives on."""

from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.losses.dropped import is_translation
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.resolve.methods.carry import CONTEXT, HOLE, Carried, Destination, ForkEdits
from ifu.syntax.source import Source
from ifu.text.diff import Edit, place_in
from ifu.text.markers import one_arm
from ifu.text.moves import telling
from ifu.text.words import squeeze, squeezed_lines, word_list

_MOST_FILES = 4


def stranded(merged: AuditedMerge, home: MergedFile, dropped: list[int]) -> Iterator[Carried]:
    """`dropped` are the fork's lines that the result lacks. An open conflict has dropped none."""
    base, fork, lost = home.base, home.fork, set(dropped)
    if not base or (home.is_settled and not lost and not _deletes(home)):
        return
    edits, kept = ForkEdits(home.path, base, fork), set(squeezed_lines(home.upstream.data))
    lost_keys = {squeeze(fork.lines[line]) for line in lost}
    for edit in edits:
        old, new = edit.removed, edit.added
        if (new and home.is_settled and lost.isdisjoint(new)) or not _is_touched(home, edit):
            continue
        was, own = base.lines[old.start : old.stop], fork.lines[new.start : new.stop]
        if _code(base, old) == _code(fork, new) or is_translation(merged, was, own):
            continue
        # If some of its lines followed the code, a person has been there.
        code = (squeeze(fork.lines[line]) for line in new if not fork.is_condition(line))
        written = telling(code).difference(map(squeeze, was), lost_keys)
        is_sought = edits.has_left(edit, kept) and not (written and home.is_settled)
        landmarks = edits.landmarks(edit) if is_sought else ()
        holders = (file for file, _ in merged.holders_of(home, landmarks).most_common(_MOST_FILES))
        found = edits.carry(edit, map(_destination, [home, *holders]), _place(home, edit))
        if not found or not found.is_missing:
            continue
        # Within a file, whole lines that are lost or back have findings of their own.
        is_reworded = found.lines is not None and _is_reworded(home, edit)
        if found.to.path != home.path or (new and (has_moved(home, found) or is_reworded)):
            yield found


def _code(text: Source, lines: range) -> bytes:
    """These lines without layout and comments. One that holds a string counts in full."""
    kept = (text.lines[n] if b'"' in text.code_lines[n] else text.code_lines[n] for n in lines)
    return b"".join(b"".join(kept).split())


def _is_touched(home: MergedFile, edit: Edit, within: bool = False) -> bool:
    """Whether upstream changed the edit's lines or, unless `within`, those beside it."""
    start, end = edit.start + within, edit.end - within
    return any(e.start <= end and start <= e.end for e in home.base.edits_to(home.upstream))


def _is_reworded(home: MergedFile, edit: Edit) -> bool:
    """The fork changed words of a statement that upstream then wrapped, indented or edited."""
    old, new = (
        home.base.lines[edit.old],
        home.fork.lines[edit.new],
    )
    was, own = (word_list(b" ".join(lines)) for lines in (old, new))
    is_close = 2 * len(set(was) & set(own)) > len(set(was)) and len(new) <= 2 * len(old)
    runs = (e for e in home.base.edits_to(home.fork) if e.start < edit.end and edit.start < e.end)
    return is_close and any(_is_touched(home, run, within=True) for run in runs)


def _place(home: MergedFile, edit: Edit) -> range:
    """The edit's lines in the result by a diff, and a few around them."""
    start, end = place_in(home.base.edits_to(home.raw), edit.start, edit.end)
    return range(start - CONTEXT, end + CONTEXT)


def has_moved(home: MergedFile, carried: Carried) -> bool:
    place = _place(home, carried.edit)
    return carried.to.path != home.path or carried.end < place.start or carried.start > place.stop


def _deletes(home: MergedFile) -> bool:
    return any(edit.new_start == edit.new_end for edit in home.base.edits_to(home.fork))


def _destination(file: MergedFile) -> Destination:
    return _with_holes(file.raw if file.markers else file.text, file.path, file.fork, *file.markers)


@cached_on_first
def _with_holes(text: Source, path: str, fork: Source, *markers: int) -> Destination:
    data = one_arm(text.data, list(markers), b"", HOLE) if markers else text.data
    return Destination(path, data, fork.data)
