"""Which headers a C or C++ file may include, whatever the build's include path is."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from ifu.audit.file import MergedFile
from ifu.audit.merged import MergedTree
from ifu.model.caching import cached_on_first
from ifu.model.value import encode
from ifu.syntax.c.api import HEADERS
from ifu.text.paths import names_header, path_beside

IncludingTree = Literal["fork", "result"]


@cached_on_first
def _paths_by_name(merged: MergedTree, version: IncludingTree) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in merged.trees.paths(version):
        name = posixpath.basename(path)
        found[name].append(path)
        # A fork may include the copy that hipify makes of a header.
        found["_hip".join(posixpath.splitext(name))].append(path)
    return found


def headers_named(
    merged: MergedTree, version: IncludingTree, user: str, written: bytes
) -> list[str]:
    beside = path_beside(user, written)
    name = posixpath.basename(beside)
    namesakes = _paths_by_name(merged, version).get(name, [])
    if beside in namesakes:
        return [beside]
    return [path for path in namesakes if names_header(written, path) or not path.endswith(name)]


@cached_on_first
def _includes(merged: MergedTree, version: IncludingTree, path: str) -> list[str]:
    written = (each for _, each in merged.visible(version, path).includes)
    return [header for each in written for header in headers_named(merged, version, path, each)]


@cached_on_first
def included(merged: MergedTree, version: IncludingTree, path: str) -> list[str]:
    """The file itself, and all that it includes at any depth."""
    found, seen = [path], {path}
    for each in found:
        found += (fresh := sorted(set(_includes(merged, version, each)) - seen))
        seen.update(fresh)
    return found


@cached_on_first
def sees(merged: MergedTree, user: MergedFile, home: MergedFile) -> bool:
    """Whether the two are compiled together, now or before the merge."""
    versions: list[tuple[IncludingTree, str, str]] = [("result", user.path, home.path)]
    versions += [("fork", user.paths.fork, home.paths.fork)] if user.fork else []
    is_lone = not user.text.includes
    for version, path, header in versions:
        for each in _with_includers(merged, version, path):
            if header in included(merged, version, each):
                return True
            is_lone &= each == path
    return is_lone  # a build option or a generator must supply all that it needs


def _with_includers(merged: MergedTree, version: IncludingTree, path: str) -> Iterator[str]:
    users = [path]
    for each in users:
        yield each
        if each.endswith(HEADERS) or each == path:
            holders = merged.search(version, "c", encode(posixpath.basename(each)))
            users += (
                p for p in holders if p not in users and each in _includes(merged, version, p)
            )
