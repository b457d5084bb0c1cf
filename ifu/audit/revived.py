"""Lines that one side removed, and that the result has all the same."""

from collections.abc import Iterator

from ifu.audit.dropped import has_code, is_substance, line_counts, line_edits
from ifu.audit.file import MergedFile
from ifu.model.findings import Cause, Hit
from ifu.model.sides import SideName
from ifu.text.words import word_list, words_of


def revived(file: MergedFile, side: SideName, is_by_rule: bool) -> Iterator[Hit]:
    """Git merges a deletion cleanly with a move, and the moved line then stays."""
    remover, keeper = (file.fork, file.upstream) if side == "fork" else (file.upstream, file.fork)
    was, now, kept = line_counts(file.base), line_counts(file.text), line_counts(keeper)
    # A further copy is the other side's own line.
    went = {
        line
        for line in was.keys() - line_counts(remover).keys()
        if line in now and kept[line] <= was[line] and is_substance(line)
    }
    if not went:
        return
    # Not what was only reformatted, where it stood or elsewhere.
    spellings = {tuple(word_list(line)) for line in line_counts(remover).keys() - was.keys()}
    went &= {
        line.strip()
        for start, end, new_start, new_end in line_edits(file.base, remover)
        for new in [words_of(b" ".join(remover.lines[new_start:new_end]))]
        for line in file.base.lines[start:end]
        if not words_of(line) <= new and tuple(word_list(line)) not in spellings
    }
    # Each side's arm of a guard may keep what the other side removed.
    own_arm = "cuda" if side == "fork" else "hip"
    text = file.text
    lines = [
        at
        for at, line in enumerate(text.bare_lines())
        if line in went and text.sides[at] != own_arm
    ]
    if lines and has_code(text, lines):
        subject = f"{len(lines)} lines" if len(lines) > 1 else "1 line"
        are = "are" if len(lines) > 1 else "is"
        if side == "fork":
            name, message = "back", f"{subject} that the fork removed {are} back."
        else:
            name, message = "revived", f"{subject} that upstream removed {are} still here."
        yield Hit(
            "note" if is_by_rule else "warning",
            file.path,
            lines[0] + 1,
            name,
            message,
            "Remove them, or waive this if the fork needs them.",
            text.quote(lines),
            Cause(file.path, text.lines[lines[0]].strip()),
        )
