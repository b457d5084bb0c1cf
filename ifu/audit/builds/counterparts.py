"""A new file that lacks the wrapper or the twin which its neighbours have."""

import posixpath
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.lookups import Keys, indexed
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import encode
from ifu.port.lists import added_entry
from ifu.port.twins import translator
from ifu.port.wrappers import counterpart_path, example_for, wrapper_at, wrapper_text
from ifu.profile.neutral import neutral_stem
from ifu.profile.wrappers import Wrapper
from ifu.text.paths import folders_above

OR_WAIVE = "or waive this if ROCm does without it."


def unwrapped(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    wrappers = merged.profile.wrappers
    # A source that only moved has a wrapper, which is reported for naming the old path.
    if not wrappers or any(each.source == file.paths.base for each in wrappers):
        return
    nearest = filter(None, map(merged.builds_before.sources_in, folders_above(file.path)))
    example = example_for(file.path, wrappers, next(nearest, []))
    if not example or is_included(merged, file):
        return
    wrapper = wrapper_at(counterpart_path(example, file.path), example, file.path)
    text = wrapper_text(wrapper, example, merged.file(example.path).fork.data)
    edits = _created(merged, wrapper.path, text, example.path)
    remedy = Remedy("wrapper", f"{example.path} wraps {example.source}.", edits)
    yield Hit(
        "warning",
        file.path,
        0,
        "wrapper",
        f"This new source has no wrapper, as {example.path} is for {example.source}.",
        f"Add {wrapper.path}, {OR_WAIVE}",
        cause=Cause(file.path),
        remedy=None if merged.entry("result", wrapper.path) else remedy,
    )


@indexed
def _added_stem(file: MergedFile) -> Keys:
    is_added = not (file.exists_in("upstream") or file.exists_in("base")) and file.entry
    return {neutral_stem(file.path)} if is_added else set()


def untwinned(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """Most of a new file's neighbours have a twin that is named after them."""
    folder, suffix = posixpath.dirname(file.path), posixpath.splitext(file.path)[1]
    names = merged.trees.folder("fork", folder)
    peers = [posixpath.join(folder, name) for name in names if name.endswith(suffix)]
    stems = merged.index(_added_stem)
    named = [path for path in peers if stems[neutral_stem(path)]]
    if 2 * len(named) <= len(peers) or file.paths.base != file.path:
        return
    twins = [Wrapper(t.path, t.original, "") for t in merged.profile.twins_of(named) if t.is_whole]
    example = example_for(file.path, twins, peers)
    if not example or stems[neutral_stem(file.path)] or merged.builds.is_listed(file.path):
        return
    texts = (merged.file(each).fork.data for each in (example.source, example.path))
    path = counterpart_path(example, file.path)
    text = translator(merged.profile.translation, next(texts), next(texts))(file.text.data)
    reason, doubt = f"{example.path} is a twin of {example.source}.", "ROCm may do without it."
    remedy = Remedy("twin", reason, _created(merged, path, text, example.path), doubt, file.path)
    yield Hit(
        "warning",
        file.path,
        0,
        "twin",
        f"This new file has no twin, as {example.path} is for {example.source}.",
        f"Add {path}, {OR_WAIVE}",
        cause=Cause(file.path),
        remedy=None if merged.entry("result", path) else remedy,
    )


def _created(merged: AuditedMerge, path: str, text: bytes, example: str) -> tuple[LineEdit, ...]:
    """A new file, with an entry beside its example's."""
    edits: tuple[LineEdit, ...] = (LineEdit(path, 0, 0, text),)
    for entry in merged.builds.entries_of(example)[:1]:
        edits += added_entry(merged.file(entry.list_path).raw.lines, path, entry)
    return edits


def is_included(merged: AuditedMerge, file: MergedFile) -> bool:
    return any(merged.search_near("result", "c", encode(posixpath.basename(file.path)) + b'"'))
