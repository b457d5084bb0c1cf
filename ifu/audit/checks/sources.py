"""New files that no list gives to ROCm, and lists that name files which are gone."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from ifu.audit.builds import SOURCES
from ifu.audit.drift.successors import advice
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.config.paths import matches
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode

_TEST = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")
_SCRIPT = re.compile(r"\.(?:sh|bash|ya?ml|txt|groovy)$|Jenkinsfile")
_LEAVES_OUT = re.compile(rb"--(?:ignore|deselect|exclude)")
_FOR_ROCM = re.compile(r"(?i)rocm|amd|(?<![a-z])hip")


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not file.is_changed:
        return
    is_source, is_test = file.path.endswith(SOURCES), _TEST.search(file.path)
    if not (is_source or is_test) or (file.entry and merged.entry("fork", file.path)):
        return
    if not file.entry:
        yield from _still_listed(merged, file, _test_lists(merged) if is_test else [])
    elif matches(merged.settings.cuda_only_paths, file.path):
        return
    elif is_source:
        yield from _unlisted_source(merged, file)
    else:
        yield from _unlisted_test(merged, file, _test_lists(merged))


def _unlisted_source(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    builds, path = merged.builds, file.path
    name = encode(posixpath.basename(path))
    lists = [merged.file(each) for each in builds.lists_for(path)]
    # An upstream that builds for ROCm keeps its own lists right.
    lists = [each for each in lists if not merged.upstream_is_ported or _lists_for_rocm(each, name)]
    paths = {each.path for each in lists}
    if not lists or builds.is_listed(path):
        return
    if any(not each.is_settled and name in each.raw.data for each in lists):
        return  # the open conflict is about this file
    folder = posixpath.dirname(path)
    is_new_folder = not merged.trees.folder("fork", folder)
    if mentions := builds.mentions(path):
        # A folder that ROCm leaves out whole has been decided on.
        is_decided = not is_new_folder and merged.builds_before.is_left_out(folder)
        if mentions[0].list_path in paths and not is_decided:
            where = f"{mentions[0].list_path}:{mentions[0].line + 1}"
            message = f"This new source is built only on CUDA ({where})."
            fix = "Add it to ROCm's list, or waive this if ROCm does without it."
            yield Hit("warning", path, 0, "", message, fix, (), Cause(path))
        return
    listing = next((each for each in builds.lists_naming(folder) if each in paths), None)
    is_new_folder &= not merged.upstream_is_ported
    if not listing and is_new_folder and lists[0].language == "cmake" and lists[0].is_carried:
        named = (mention for each in builds.listed_in(lists[0].path).values() for mention in each)
        listing = next((mention.list_path for mention in named if mention.on_hip), None)
    if not listing:
        return
    if not any(merged.search_near("result", "c", name + b'"')):
        message = f"This new source is in no build list, though {listing} names its neighbours."
        yield Hit("warning", path, 0, "", message, f"Add it to {listing}.", (), Cause(path))


def _lists_for_rocm(listing: MergedFile, name: bytes) -> bool:
    """Upstream named the file and the merge lost that, or the fork lists sources of its own."""
    if not listing.is_carried:
        return False
    is_lost = name in listing.upstream.data and name not in listing.text.data
    return is_lost or (listing.adds_guard and b".c" in listing.own)


def _still_listed(
    merged: AuditedMerge, file: MergedFile, test_lists: list[MergedFile]
) -> Iterator[Hit]:
    name = posixpath.basename(file.path)
    places = [(each, line) for each in test_lists for line in _lines_naming(each, file.path)]
    if file.path.endswith(SOURCES):
        lists = merged.builds.lists_for(file.path)
        if any(merged.file(each).is_carried for each in lists):
            mentions = merged.builds.mentions(file.path)
            places = [
                (merged.file(m.list_path), m.line)
                for m in mentions
                if not m.excludes and m.written.endswith(name)
            ]
    for listing, line in places:
        if not listing.is_carried or not listing.is_settled:
            continue
        # Only CMake says for certain which folder a name is in.
        if not listing.path.endswith("CMakeLists.txt") or b"$" in listing.text.lines[line]:
            written = re.findall(rb"[\w/-]*%s" % re.escape(encode(name)), listing.text.lines[line])
            ending = b"/" + written[0].lstrip(b"/")
            if any(encode(f"/{other}").endswith(ending) for other in merged.trees.files("result")):
                continue
        yield Hit(
            "error",
            listing.path,
            line + 1,
            file.path,
            f"This list names {file.path}, which is gone.",
            advice(merged.moved_to(file.path) or "", "Take it off the list."),
            listing.text.quote([line]),
            Cause(file.path),
        )


@lru_cache(maxsize=1)
def _test_lists(merged: AuditedMerge) -> list[MergedFile]:
    """As configured, and any script of the fork's own or for ROCm that names tests."""
    return [
        file
        for file in merged.carried
        if matches(merged.settings.test_lists, file.path)
        or (
            _SCRIPT.search(file.path)
            and (not merged.entry("upstream", file.path) or _FOR_ROCM.search(file.path))
            and b"test" in file.text.data
        )
    ]


def _lines_naming(listing: MergedFile, path: str) -> list[int]:
    named = _tests_in(listing).get(posixpath.basename(path), ())
    return [line for line, written in named if _share_an_ending(encode(path), written)]


@lru_cache(maxsize=64)
def _tests_in(listing: MergedFile) -> dict[str, list[tuple[int, bytes]]]:
    """The line and spelling of each script that it runs, by the script's own name."""
    found: dict[str, list[tuple[int, bytes]]] = {}
    for line, text in enumerate(listing.text.lines):
        if b".py" in text and not _LEAVES_OUT.search(text):
            for written in re.findall(rb"[\w/-]++\.py\b", text.partition(b"#")[0]):
                found.setdefault(posixpath.basename(decode(written)), []).append((line, written))
    return found


def _share_an_ending(path: bytes, written: bytes) -> bool:
    """`$ROOT/tests/test_a.py` and `test_a.py` both name tests/test_a.py."""
    parts = zip(path.split(b"/")[::-1], written.strip(b"/").split(b"/")[::-1], strict=False)
    return all(one == other or other.isupper() for one, other in parts)


def _unlisted_test(
    merged: AuditedMerge, file: MergedFile, test_lists: list[MergedFile]
) -> Iterator[Hit]:
    name = encode(posixpath.basename(file.path))
    # A comment that names it shows that someone has decided.
    if not test_lists or any(name in each.text.data for each in test_lists):
        return
    folder = posixpath.dirname(file.path)
    others = [
        posixpath.join(folder, n) for n in merged.trees.folder("fork", folder) if _TEST.search(n)
    ]
    for listing in filter(_tests_in, test_lists):
        named = sum(bool(_lines_naming(listing, other)) for other in others)
        if named and 2 * named >= len(others):
            message = f"This new test is not in {listing.path}, so ROCm's CI does not run it."
            fix = f"Add it to {listing.path}, or say there in a comment why not."
            yield Hit("warning", file.path, 0, "", message, fix, (), Cause(file.path))
            return
