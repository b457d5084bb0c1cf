"""Files that came, went or moved, and the lists and wrappers of the fork's that did not follow."""

import posixpath
from collections.abc import Iterator, Sequence

from ifu.audit.builds.counterparts import OR_WAIVE, is_included, untwinned, unwrapped
from ifu.audit.builds.leftovers import (
    hidden_module,
    kept_after_deletion,
    still_listed,
    wrappers_left_behind,
)
from ifu.audit.builds.listed_tests import unlisted_test
from ifu.audit.builds.reach import ASIDE
from ifu.audit.cuda.definitions import functions_of
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.lists import added_entry, list_remedy, neighbour_for, spelling_for
from ifu.profile.builds.listing import CODE, SOURCES, ListEntry
from ifu.profile.builds.lists import mentions_rocm, reader_of
from ifu.profile.builds.pytest_paths import TEST
from ifu.syntax.c.api import HEADERS
from ifu.text.paths import folders_above
from ifu.text.quoting import listed


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    path = file.path
    if file.entry and not file.is_new:
        yield from list(hidden_module(merged, file)) or kept_after_deletion(merged, file)
    elif not file.is_changed or not (path.endswith(CODE) or TEST.search(path)):
        return
    elif not file.entry:
        yield from still_listed(merged, file)
        yield from wrappers_left_behind(merged, file)
    elif not file.upstream:
        return  # the fork's own, which the merge moved with its folder
    elif (configured := merged.builds.configured(path)) and configured.state == "not built":
        return
    elif merged.builds.template(path):
        return  # the lists name what is made from it
    elif path.endswith(SOURCES):
        yield from (
            list(unwrapped(merged, file))
            or list(untwinned(merged, file))
            or _unlisted_source(merged, file)
        )
        yield from _lacking_in_other_lists(merged, file)
    elif TEST.search(path):
        yield from unlisted_test(merged, file)
    else:
        yield from list(untwinned(merged, file)) or _unlisted_header(merged, file)


def _listing(merged: AuditedMerge, path: str, after: ListEntry | None, doubt: str) -> Remedy | None:
    if not after:
        return None
    edits = added_entry(merged.file(after.list_path).raw.lines, path, after)
    return list_remedy(f"{after.list_path} names its neighbour {after.text}.", edits, doubt)


def _unlisted_source(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    path, lists = file.path, merged.builds.lists
    # An upstream that builds for ROCm keeps its own lists right.
    own = [
        p
        for p in lists.own
        if not merged.upstream_is_ported or _lists_for_rocm(merged.file(p), path)
    ]
    if merged.upstream_is_ported and not own:
        return
    list_paths = {p for p in lists.for_path(path) if not merged.upstream_is_ported or p in own}
    if not list_paths or _is_decided(merged, file):
        return
    named = next((e for e in lists.items_naming(path) if e.list_path in list_paths), None)
    if named and mentions_rocm(merged.file(named.list_path).upstream.data):
        return  # upstream knows of ROCm, and chose so
    order = [each.text for each in lists.listing(named.list_path).items] if named else []
    after = neighbour_for(path, _entries_near(merged, path, list_paths), order)
    if named:
        message = f"This new source is built only on CUDA ({named.place})."
    elif after:
        message = (
            f"This new source is in no build list for ROCm, though {after.list_path} "
            "names its neighbours."
        )
    else:
        return
    needed = _needed_on_hip(merged, file)
    where = f"{after.list_path}, after line {after.line + 1}" if after else "ROCm's list"
    yield Hit(
        # For a source that is listed for CUDA, `guard-contract` has the error, at the call.
        "error" if needed and not named else "warning",
        path,
        0,
        "",
        message + (f" ROCm's code calls {listed(needed)}." if needed else ""),
        f"Add it to {where}, {OR_WAIVE}",
        cause=Cause(path),
        remedy=_listing(merged, path, after, "" if needed else "ROCm may do without it."),
    )


def _lists_for_rocm(listing: MergedFile, path: str) -> bool:
    """Upstream named the file and the merge lost that, or the fork lists sources of its own."""
    name = encode(posixpath.basename(path))
    is_lost = name in listing.upstream.data and name not in listing.text.data
    return is_lost or (listing.adds_guard and b".c" in listing.own)


def _is_decided(merged: AuditedMerge, file: MergedFile) -> bool:
    """ROCm builds this new source, or the fork has shown that it does not want to."""
    path, builds, before = file.path, merged.builds, merged.builds_before
    items = builds.lists.items_naming(path)
    if any("hip" in each.on and not _is_for_a_tool(each) for each in items):
        return True
    # A moved source's old entry is reported instead.
    if (old := file.paths.base) != path and (not before.is_built(old) or builds.stale_entries(old)):
        return True
    return (
        any(each.platforms_for(path) != each.on for each in items)
        or before.is_left_out(posixpath.dirname(path))
        or is_included(merged, file)
        or any(above in builds.replaced_folders for above in folders_above(path))
        or bool(builds.lists.commenting_out(path))
    )


def _is_for_a_tool(entry: ListEntry) -> bool:
    """A Makefile that reaches out of its folder borrows sources, and is not the project's build."""
    return entry.written.startswith("../") and "Makefile" in entry.list_path


def _entries_near(merged: AuditedMerge, path: str, list_paths: set[str]) -> list[ListEntry]:
    """ROCm's entries for the nearest sources. Only a new folder looks further up."""
    builds = merged.builds
    for folder in folders_above(path):
        entries = [
            e
            for e in builds.entries_in(folder)
            if e.list_path in list_paths and not _is_for_a_tool(e)
        ]
        if entries or merged.upstream_is_ported:
            return entries
        is_new = not merged.trees.folder("fork", folder)
        has_own_build = is_new and any(map(reader_of, builds.tree.names_in(folder)))
        if has_own_build or ASIDE.search(folder) or merged.builds_before.sources_in(folder):
            return []
        if not is_new:
            break
    # No source is near: any CMake list of the fork's above the new folder will do.
    above = {posixpath.join(folder, "CMakeLists.txt") for folder in folders_above(path)}
    own = (each for each in builds.lists.own if each in list_paths and each in above)
    return [e for each in own for e in _given(merged, each) if e.is_literal and e.is_exact]


def _given(merged: AuditedMerge, list_path: str) -> list[ListEntry]:
    return [each for each in merged.builds.lists.listing(list_path).items if "hip" in each.on]


def _called(file: MergedFile, users: Sequence[MergedFile]) -> list[bytes]:
    """The file's functions that these others always call on HIP, and that none of them defines."""
    texts = [each.text for each in users if each is not file]
    called = []
    for name in sorted({each.name for each in functions_of(file.path, file.text)}):
        declared = {(t, t.line_at(s.offset)): s for t in texts for s in t.declarations(name)}
        uses = {(t, n) for t in texts for n in t.uses_on_hip(name) if not t.is_optional(n)}
        is_defined = any(each.has_body or each.kind != "function" for each in declared.values())
        if uses - declared.keys() and not is_defined:
            called.append(name)
    return called


def _needed_on_hip(merged: AuditedMerge, file: MergedFile) -> list[str]:
    names = {each.name for each in functions_of(file.path, file.text)}
    paths = {path for name in names for path in merged.search_near("result", "c", name)}
    users = [merged.file(path) for path in sorted(paths) if merged.builds.is_built(path)]
    # A name that the fork knew has another definition somewhere.
    called = _called(file, users)
    return [decode(name) for name in called if not any(merged.search("fork", "c", name))]


def _lacking_in_other_lists(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """A list that the fork added builds callers of the new source, and nothing that they call."""
    builds, path, folder = merged.builds, file.path, posixpath.dirname(file.path)
    for list_path in filter(builds.tree.own_files("lists").get, builds.lists.own):
        given = _given(merged, list_path)
        after = neighbour_for(path, [e for e in given if posixpath.dirname(e.text) == folder])
        if not after or file.paths.base != path or any(each.names(path) for each in given):
            continue
        if folder.startswith(posixpath.dirname(list_path)) and not builds.is_listed(path):
            continue  # the project's own build lacks it, which is reported
        users = [merged.file(e.text) for e in given if e.is_exact and e.text.endswith(SOURCES)]
        if needed := list(map(decode, _called(file, users))):
            yield Hit(
                "warning",
                list_path,
                after.line + 1,
                path,
                f"This list lacks the new {path}, though its sources call {listed(needed)}.",
                f"Add `{spelling_for(path, after)}`.",
                merged.file(list_path).text.quote([after.line]),
                Cause(path),
                remedy=_listing(merged, path, after, ""),
            )


def _unlisted_header(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """Some builds name every header, to hipify or copy each."""
    path, lists, folder = file.path, merged.builds.lists, posixpath.dirname(file.path)
    names = [name for name in merged.trees.folder("fork", folder) if name.endswith(HEADERS)]
    peers = {posixpath.join(folder, name) for name in names}
    for listing in map(merged.file, lists.own):
        if not any(encode(name) in listing.own for name in names):
            continue
        if file.paths.base != path or lists.items_naming(path) or lists.commenting_out(path):
            return
        given = _given(merged, listing.path)
        entries = [e for e in given if e.text in peers and encode(e.written) in listing.own]
        after = neighbour_for(path, entries)
        if after and 2 * len({each.text for each in entries}) > len(peers) > 1:
            yield Hit(
                "warning",
                path,
                0,
                "",
                f"This new header is in no build list, though {listing.path} names its neighbours.",
                f"Add it to {listing.path}, after line {after.line + 1}.",
                cause=Cause(path),
                remedy=_listing(merged, path, after, ""),
            )
            return
