"""What the fork still holds of a file that is gone: the file itself, its wrapper or its entry."""

import posixpath
from collections.abc import Iterator

from ifu.audit.builds.listed_tests import stale_test_entries
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import encode
from ifu.port.edits import line_edits
from ifu.port.lists import list_remedy, moved_entry, removed_entry, spelling_for
from ifu.port.wrappers import wrapper_at, wrapper_text
from ifu.profile.builds.lists import mentions_rocm, reader_of
from ifu.profile.builds.pytest_paths import TEST
from ifu.text.paths import names_header


def hidden_module(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """`x/__init__.py` hides `x.py`, which in turn hides a folder `x/` that has no `__init__.py`."""
    path = file.path
    if not path.endswith(".py") or not file.is_carried or not file.is_settled or file.upstream:
        return

    def is_new(other: str) -> bool:
        return bool(merged.entry("result", other) and not merged.entry("fork", other))

    folder, package = posixpath.dirname(path), path.removesuffix(".py") + "/__init__.py"
    if is_new(package):
        message = f"Upstream's new package {posixpath.dirname(package)}/ hides this module."
        other = package
    elif not is_new(other := f"{folder}.py"):
        return
    elif path.endswith("/__init__.py"):
        message = f"This package hides upstream's new module {other}."
    elif merged.entry("result", f"{folder}/__init__.py"):
        return
    elif merged.entry("fork", f"{folder}/__init__.py"):
        message = f"Upstream's new module {other} hides the package that this file is in."
    else:
        return
    fix = f"Carry the fork's code to {other} or beside it, and delete this file."
    yield Hit("error", path, 0, "hidden", message, fix, (), Cause(other))


def kept_after_deletion(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    path, change = file.path, merged.by_upstream.get(file.path)
    if not change or change.new or not file.is_settled or merged.trees.is_withheld(path):
        return
    name, moved = encode(posixpath.basename(path)), merged.moved_to(path)
    module = name.removesuffix(b".py")
    # It is kept on purpose if ifu put the question, or if the fork's own lines still name it.
    is_meant = not merged.is_by_hand or any(
        name in each.own
        or (file.language == each.language == "python" and module in each.own_words)
        for each in merged.carried
        if each is not file and each.language
    )
    yield Hit(
        "note" if is_meant else "warning",
        path,
        0,
        "deleted",
        f"Upstream deleted this file{f' for {moved}' if moved else ''}, and the merge keeps it.",
        "Carry the fork's edits to what replaced it and delete it, or waive this to keep it.",
        cause=Cause(path),
        remedy=None if is_meant or moved else _deletion(merged, file),
    )


def _deletion(merged: AuditedMerge, file: MergedFile) -> Remedy | None:
    """Only of a list or a build file whose job another has taken over. Code must be carried."""
    edits, doubt = (LineEdit(file.path, 0, 0, None),), "The fork's edits of this file go with it."
    if not file.language and not reader_of(file.path) and (heir := _new_place(merged, file.path)):
        return Remedy("follow-move", f"Upstream has {heir} in its place.", edits, doubt)
    folder = posixpath.dirname(file.path)
    beside = (each for each in merged.builds.lists.own if posixpath.dirname(each) == folder)
    # A setup.py often only runs the other build.
    others = (merged.file(each) for each in beside if not each.endswith(".py"))
    heirs = [each for each in others if each.upstream and mentions_rocm(each.own)]
    if not heirs or not reader_of(file.path):
        return None
    reason = f"Upstream deleted it, and {heirs[0].path} builds for ROCm."
    return Remedy("follow-move", reason, edits, doubt)


def wrappers_left_behind(merged: AuditedMerge, source: MergedFile) -> Iterator[Hit]:
    for wrapper in (each for each in merged.profile.wrappers if each.source == source.path):
        text, moved = merged.file(wrapper.path).text, merged.moved_to(source.path)
        lines = [line for line, written in text.includes if names_header(written, source.path)]
        if not lines:
            continue
        if moved:
            new = wrapper_text(wrapper_at(wrapper.path, wrapper, moved), wrapper, text.data)
            edits = line_edits(wrapper.path, text.data, new)
        else:
            edits = (LineEdit(wrapper.path, 0, 0, None),)
            for entry in merged.builds.entries_of(wrapper.path):
                edits += removed_entry(merged.file(entry.list_path).raw.lines, entry)
        yield Hit(
            "error",
            wrapper.path,
            lines[0] + 1,
            source.path,
            f"This wrapper includes {source.path}, which is gone.",
            f"Have it wrap {moved}." if moved else "Delete the wrapper.",
            text.quote(lines),
            Cause(source.path),
            remedy=Remedy(
                "wrapper", f"Upstream {'moved' if moved else 'deleted'} its source.", edits
            ),
        )


def still_listed(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    path = file.path
    is_test = TEST.search(path)
    for entry in stale_test_entries(merged, path) if is_test else merged.builds.stale_entries(path):
        listing, moved = merged.file(entry.list_path), _new_place(merged, path)
        # An entry that upstream had too is what an open conflict is about.
        if not listing.is_settled and encode(entry.written) in listing.base.data:
            continue
        written, lines = moved and spelling_for(moved, entry), listing.raw.lines
        is_listed = (
            moved
            and not is_test
            and any(
                each.list_path == listing.path and "hip" in each.on
                for each in merged.builds.lists.items_naming(moved)
            )
        )
        if moved and not is_listed:
            fix, edits = f"Write `{written}`.", moved_entry(lines, entry, moved)
        else:
            fix, edits = "Take it off the list.", removed_entry(lines, entry)
        doubt = "" if moved or path in merged.by_upstream else "The file was the fork's own."
        yield Hit(
            "error",
            listing.path,
            entry.line + 1,
            path,
            f"This list names {path}, which is gone{f': it is now {moved}' if moved else ''}.",
            fix,
            listing.text.quote([entry.line]),
            Cause(path),
            remedy=list_remedy(f"{path} is {f'now {moved}' if moved else 'gone'}.", edits, doubt),
        )


def _new_place(merged: AuditedMerge, path: str) -> str | None:
    """Upstream may have moved it, or the merge itself, along with a folder that upstream moved."""
    name = posixpath.basename(path)
    new = (each.path for each in merged.changed if each.is_new and each.entry)
    namesakes = [each for each in new if posixpath.basename(each) == name]
    nearest = max(namesakes, key=lambda e: len({*e.split("/")} & {*path.split("/")}), default=None)
    return merged.moved_to(path) or nearest
