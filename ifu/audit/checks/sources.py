"""Files that came, went or moved, and the lists and wrappers of the fork's that did not follow."""

import posixpath
import re
from collections.abc import Iterator

from ifu.audit.definitions import functions_of
from ifu.audit.file import MergedFile
from ifu.audit.leftovers import kept_after_deletion, wrappers_left_behind
from ifu.audit.listed_tests import entries_running, unlisted_test
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode
from ifu.port.lists import Entry, neighbour_for, spelling_for
from ifu.port.wrappers import example_for, wrapper_path
from ifu.profile.builds.listing import CODE, SOURCES, Item
from ifu.profile.builds.lists import folders_above, mentions_rocm, reader_of
from ifu.profile.builds.pytest_paths import TEST
from ifu.profile.builds.verdicts import place_of
from ifu.syntax.c_api import HEADERS
from ifu.text.quoting import listed

_ASIDE = re.compile(r"(?:^|/)(?:test|example|benchmark|tool|doc)s?(?:/|$)")


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    path = file.path
    if file.entry and not file.is_new:
        yield from kept_after_deletion(merged, file)
    elif not file.is_changed or not (path.endswith(CODE) or TEST.search(path)):
        return
    elif not file.entry:
        yield from _still_listed(merged, file)
        yield from wrappers_left_behind(merged, file)
    elif not file.upstream:
        return  # the fork's own, which the merge moved with its folder
    elif (configured := merged.builds.configured(path)) and configured.state == "not built":
        return
    elif path.endswith(SOURCES):
        yield from list(_unwrapped(merged, file)) or _unlisted_source(merged, file)
        yield from _lacking_in_other_lists(merged, file)
    elif TEST.search(path):
        yield from unlisted_test(merged, file)
    else:
        yield from _unlisted_header(merged, file)


def _unwrapped(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    # A source that only moved has a wrapper, which is reported for naming the old path.
    if not merged.profile.wrappers or any(
        each.source == file.paths.base for each in merged.profile.wrappers
    ):
        return
    neighbours = merged.builds_before.sources_in(posixpath.dirname(file.path))
    example = example_for(file.path, merged.profile.wrappers, neighbours)
    if example and not _is_included(merged, file):
        message = f"This new source has no wrapper, as {example.path} is for {example.source}."
        fix = f"Add {wrapper_path(file.path, example)}, or waive this if ROCm does without it."
        yield Hit("warning", file.path, 0, "wrapper", message, fix, (), Cause(file.path))


def _is_included(merged: AuditedMerge, file: MergedFile) -> bool:
    return any(merged.search_near("result", "c", encode(posixpath.basename(file.path)) + b'"'))


def _unlisted_source(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    builds, path = merged.builds, file.path
    name = encode(posixpath.basename(path))
    # An upstream that builds for ROCm keeps its own lists right.
    if merged.upstream_is_ported and not any(
        _lists_for_rocm(merged.file(each), name) for each in builds.lists.own
    ):
        return
    lists = [merged.file(each) for each in builds.lists.for_path(path)]
    paths = {
        each.path for each in lists if not merged.upstream_is_ported or _lists_for_rocm(each, name)
    }
    items = builds.lists.items_naming(path)
    if not paths or any("hip" in item.on and not _is_for_a_tool(item, path) for item in items):
        return
    folder, before = posixpath.dirname(path), merged.builds_before
    is_moved = file.paths.base != path
    if is_moved and (
        not before.is_built(file.paths.base) or _entries_of_gone(merged, file.paths.base)
    ):
        return  # ROCm did without it, or its old entry is reported
    is_removed = any(
        r.on and item.platforms_for(path) != item.on for item in items for r in item.removals
    )
    if is_removed or before.is_left_out(folder) or _is_included(merged, file):
        return  # someone has decided
    if any(above in builds.replaced_folders for above in folders_above(path)):
        return
    after = _place_for(merged, path, paths)
    named = next((item for item in items if item.list_path in paths), None)
    if named and mentions_rocm(merged.file(named.list_path).upstream.data):
        return  # upstream knows of ROCm, and chose so
    if named:
        message = f"This new source is built only on CUDA ({place_of(named)})."
    elif after:
        message = (
            f"This new source is in no build list for ROCm, though {after.list_path} "
            "names its neighbours."
        )
    else:
        return
    where = f"{after.list_path}, after line {after.line + 1}" if after else "ROCm's list"
    fix = f"Add it to {where}, or waive this if ROCm does without it."
    yield Hit("warning", path, 0, "", message, fix, (), Cause(path))


def _unlisted_header(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """Some builds name every header, to hipify or copy each."""
    lists, folder = merged.builds.lists, posixpath.dirname(file.path)
    names = [name for name in merged.trees.folder("fork", folder) if name.endswith(HEADERS)]
    peers = {posixpath.join(folder, name) for name in names}
    for listing in map(merged.file, lists.own):
        if not any(encode(name) in listing.own for name in names):
            continue
        if file.paths.base != file.path or lists.items_naming(file.path):
            return
        items = (item for item in lists.listing(listing.path).items if "hip" in item.on)
        entries = [
            Entry(i.text, i.list_path, i.line, i.written)
            for i in items
            if i.text in peers and encode(i.written) in listing.own
        ]
        if 2 * len({each.path for each in entries}) > len(peers) > 1 and (
            after := neighbour_for(file.path, entries)
        ):
            message = (
                f"This new header is in no build list, though {listing.path} names its neighbours."
            )
            fix = f"Add it to {listing.path}, after line {after.line + 1}."
            yield Hit("warning", file.path, 0, "", message, fix, (), Cause(file.path))
            return


def _is_for_a_tool(item: Item, path: str) -> bool:
    """A Makefile that reaches out of its folder borrows sources, and is not the project's build."""
    return item.written.startswith("../") and "Makefile" in item.list_path


def _place_for(merged: AuditedMerge, path: str, list_paths: set[str]) -> Entry | None:
    """Beside the nearest sources that ROCm's lists name. Only a new folder looks further up."""
    builds = merged.builds
    for folder in folders_above(path):
        entries = [
            Entry(source, item.list_path, item.line, item.written)
            for source in builds.sources_in(folder)
            for item in builds.lists.items_naming(source)
            if "hip" in item.on
            and item.is_literal
            and item.list_path in list_paths
            and not _is_for_a_tool(item, source)
        ]
        if entries or merged.upstream_is_ported:
            return neighbour_for(path, entries)
        has_own_build = any(
            map(reader_of, merged.trees.folder("result", folder))
        ) and not merged.trees.folder("fork", folder)
        if has_own_build or _ASIDE.search(folder) or merged.builds_before.sources_in(folder):
            return None
        if merged.trees.folder("fork", folder) or not folder:
            break
    # No source is near: any list of the fork's above the new folder will do.
    own = (
        each
        for each in builds.lists.own
        if each in list_paths
        and path.startswith(posixpath.dirname(each))
        and each.endswith("CMakeLists.txt")
    )
    items = (item for each in own for item in builds.lists.listing(each).items)
    named = (item for item in items if "hip" in item.on and item.is_literal and item.is_exact)
    return neighbour_for(path, [Entry(i.text, i.list_path, i.line, i.written) for i in named])


def _lists_for_rocm(listing: MergedFile, name: bytes) -> bool:
    """Upstream named the file and the merge lost that, or the fork lists sources of its own."""
    if not listing.is_carried:
        return False
    is_lost = name in listing.upstream.data and name not in listing.text.data
    return is_lost or (listing.adds_guard and b".c" in listing.own)


def _lacking_in_other_lists(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """A list that the fork added builds callers of the new source, and nothing that they call."""
    builds = merged.builds
    for list_path in builds.lists.own:
        if not builds.tree.own_files()[list_path]:
            continue
        items = [item for item in builds.lists.listing(list_path).items if "hip" in item.on]
        folder = posixpath.dirname(file.path)
        entries = [
            Entry(i.text, list_path, i.line, i.written)
            for i in items
            if posixpath.dirname(i.text) == folder
        ]
        if not entries or any(item.names(file.path) for item in items):
            continue
        if folder.startswith(posixpath.dirname(list_path)) and not builds.is_listed(file.path):
            continue  # the project's own build lacks it, which is reported
        texts = [merged.file(i.text).text for i in items if i.is_exact and i.text.endswith(SOURCES)]
        needed = sorted(
            {
                decode(each.name)
                for each in functions_of(file.path, file.text)
                if any(text.uses_on_hip(each.name) for text in texts)
                and not any(s.has_body for text in texts for s in text.declarations(each.name))
            }
        )
        if needed and (after := neighbour_for(file.path, entries)) and file.paths.base == file.path:
            yield Hit(
                "warning",
                list_path,
                after.line + 1,
                file.path,
                f"This list lacks the new {file.path}, though its sources call {listed(needed)}.",
                f"Add `{spelling_for(file.path, after)}`.",
                merged.file(list_path).text.quote([after.line]),
                Cause(file.path),
            )


def _entries_of_gone(merged: AuditedMerge, path: str) -> list[Entry]:
    lists = merged.builds.lists
    name = posixpath.basename(path)
    if not any(encode(name) in merged.file(each).text.data for each in lists.own):
        return []
    items = (item for each in lists.own for item in lists.listing(each).items)
    found = [
        Entry(path, item.list_path, item.line, item.written)
        for item in items
        if item.on
        and item.is_literal
        and item.written.endswith(name)
        and item.names(path)
        # Where its folder is unknown, it may mean another file of that name.
        and (item.is_exact or not any(map(item.names, merged.trees.files("result"))))
    ]
    return [] if found and merged.builds.generated(path) else list(dict.fromkeys(found))


def _new_place(merged: AuditedMerge, path: str) -> str | None:
    """Upstream may have moved it, or the merge itself, along with a folder that upstream moved."""
    name = posixpath.basename(path)
    arrived = (
        f.path
        for f in merged.changed
        if f.is_new and f.entry and posixpath.basename(f.path) == name
    )
    return merged.moved_to(path) or next(arrived, None)


def _still_listed(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    path = file.path
    if not TEST.search(path):
        entries = _entries_of_gone(merged, path)
    else:
        everything = merged.trees.files
        entries = [
            each
            for each in entries_running(merged, path)
            if not any(
                f"/{other}".endswith("/" + each.written.lstrip("/"))
                for other in everything("result")
            )
        ]
    for entry in entries:
        listing, moved = merged.file(entry.list_path), _new_place(merged, path)
        # An entry that upstream had too is what an open conflict is about.
        if listing.is_settled or encode(entry.written) not in listing.base.data:
            yield Hit(
                "error",
                listing.path,
                entry.line + 1,
                path,
                f"This list names {path}, which is gone"
                + (f": it is now {moved}." if moved else "."),
                f"Write `{spelling_for(moved, entry)}`." if moved else "Take it off the list.",
                listing.text.quote([entry.line]),
                Cause(path),
            )
