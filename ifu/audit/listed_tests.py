"""The fork's scripts and settings that name the tests which run on ROCm."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.config.paths import matches
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode
from ifu.port.lists import Entry
from ifu.profile.builds.pytest_paths import PYTEST_SETTINGS, TEST

_SCRIPT = re.compile(r"\.(?:sh|bash|ya?ml|txt|groovy)$|Jenkinsfile")
_LEAVES_OUT = re.compile(rb"--(?:ignore|deselect|exclude)")
_FOR_ROCM = re.compile(r"(?i)rocm|amd|(?<![a-z])hip")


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
        or (file.path.endswith(PYTEST_SETTINGS) and b"test_" in file.own)
    ]


def entries_running(merged: AuditedMerge, path: str) -> list[Entry]:
    return [entry for listing in _test_lists(merged) for entry in _entries(listing, path)]


def _entries(listing: MergedFile, path: str) -> list[Entry]:
    named = _tests_in(listing).get(posixpath.basename(path), ())
    return [
        Entry(path, listing.path, line, decode(written))
        for line, written in named
        if _share_an_ending(encode(path), written)
    ]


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


def unlisted_test(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    name, lists = encode(posixpath.basename(file.path)), _test_lists(merged)
    # A comment that names it shows that someone has decided.
    if not lists or any(name in each.text.data for each in lists):
        return
    folder = posixpath.dirname(file.path)
    others = [
        posixpath.join(folder, n) for n in merged.trees.folder("fork", folder) if TEST.search(n)
    ]
    for listing in filter(_tests_in, lists):
        named = sum(bool(_entries(listing, other)) for other in others)
        if named and 2 * named >= len(others):
            message = f"This new test is not in {listing.path}, so ROCm's CI does not run it."
            fix = f"Add it to {listing.path}, or say there in a comment why not."
            yield Hit("warning", file.path, 0, "", message, fix, (), Cause(file.path))
            return
