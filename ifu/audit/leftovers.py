"""What the fork still holds of a file that upstream deleted: the file, or its wrapper."""

import posixpath
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import encode
from ifu.profile.builds.verdicts import names_header


def kept_after_deletion(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    change = merged.by_upstream.get(file.path)
    if not change or change.new or not file.is_settled or merged.trees.is_withheld(file.path):
        return
    name, stem = (encode(each) for each in _names(file.path))
    moved = merged.moved_to(file.path)
    # It is kept on purpose if ifu put the question, or if the fork's own lines still name it.
    others = (each for each in merged.carried if each is not file and each.language)
    is_used = any(
        name in each.own or (file.language == each.language == "python" and stem in each.own_words)
        for each in others
    )
    yield Hit(
        "warning" if merged.is_by_hand and not is_used else "note",
        file.path,
        0,
        "deleted",
        f"Upstream deleted this file{f' for {moved}' if moved else ''}, and the merge keeps it.",
        "Carry the fork's edits to what replaced it and delete it, or waive this to keep it.",
        (),
        Cause(file.path),
    )


def _names(path: str) -> tuple[str, str]:
    name = posixpath.basename(path)
    return name, name.partition(".")[0]


def wrappers_left_behind(merged: AuditedMerge, source: MergedFile) -> Iterator[Hit]:
    for wrapper in merged.profile.wrappers:
        text = merged.file(wrapper.path).text
        for line, written in text.includes if wrapper.source == source.path else ():
            if names_header(written, source.path):
                moved = merged.moved_to(source.path)
                yield Hit(
                    "error",
                    wrapper.path,
                    line + 1,
                    source.path,
                    f"This wrapper includes {source.path}, which is gone.",
                    f"Have it wrap {moved}." if moved else "Delete the wrapper.",
                    text.quote([line]),
                    Cause(source.path),
                )
