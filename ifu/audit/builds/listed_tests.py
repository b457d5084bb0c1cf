"""The fork's scripts and settings that name the tests which run on ROCm."""

import posixpath
import re
from collections.abc import Iterator

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.config.paths import matches
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode
from ifu.port.lists import added_entry, list_remedy, neighbour_for
from ifu.profile.builds.listing import ListEntry
from ifu.profile.builds.pytest_paths import PYTEST_SETTINGS, TEST
from ifu.profile.neutral import is_named_for_rocm

_SCRIPT = re.compile(r"\.(?:sh|bash|ya?ml|txt|groovy)$|Jenkinsfile")
_LEAVES_OUT = re.compile(rb"--(?:ignore|deselect|exclude)")


@cached_on_first
def _test_lists(merged: AuditedMerge) -> list[MergedFile]:
    """As configured, and any script of the fork's own or for ROCm that names tests."""
    return [
        file
        for file in merged.carried
        if matches(merged.settings.test_lists, file.path)
        or (
            _SCRIPT.search(file.path)
            and (not merged.entry("upstream", file.path) or is_named_for_rocm(file.path))
            and b"test" in file.text.data
        )
        or (file.path.endswith(PYTEST_SETTINGS) and b"test_" in file.own)
    ]


def stale_test_entries(merged: AuditedMerge, path: str) -> list[ListEntry]:
    """The entries that ran a test which is gone, and now name no file."""
    entries = (entry for listing in _test_lists(merged) for entry in _entries(listing, path))
    return [
        entry
        for entry in entries
        if not any(_share_an_ending(p, entry.written) for p in merged.trees.paths("result"))
    ]


def _entries(listing: MergedFile, path: str) -> list[ListEntry]:
    named = _tests_in(listing).get(posixpath.basename(path), ())
    return [
        ListEntry(path, listing.path, line, written)
        for line, written in named
        if _share_an_ending(path, written)
    ]


@cached_on_first
def _tests_in(listing: MergedFile) -> dict[str, list[tuple[int, str]]]:
    """The line and spelling of each script that it runs, by the script's own name."""
    found: dict[str, list[tuple[int, str]]] = {}
    for line, text in enumerate(listing.text.lines):
        if b".py" in text and not _LEAVES_OUT.search(text):
            for written in re.findall(r"[\w/-]++\.py\b", decode(text).partition("#")[0]):
                found.setdefault(posixpath.basename(written), []).append((line, written))
    return found


def _share_an_ending(path: str, written: str) -> bool:
    """`$ROOT/tests/test_a.py` and `test_a.py` both name tests/test_a.py."""
    parts = zip(path.split("/")[::-1], written.strip("/").split("/")[::-1], strict=False)
    return all(one == other or other.isupper() for one, other in parts)


def unlisted_test(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    name, lists = encode(posixpath.basename(file.path)), _test_lists(merged)
    # A comment that names it shows that someone has decided.
    if not lists or any(name in each.text.data for each in lists):
        return
    folder = posixpath.dirname(file.path)
    # Tests that have left the folder leave the list too, which says nothing about this one.
    before, now = merged.trees.folder("fork", folder), merged.trees.folder("result", folder)
    others = [posixpath.join(folder, n) for n in before if n in now and TEST.search(n)]
    for listing in filter(_tests_in, lists):
        entries = [entry for other in others for entry in _entries(listing, other)[-1:]]
        if (after := neighbour_for(file.path, entries)) and 2 * len(entries) >= len(others):
            edits = added_entry(listing.raw.lines, file.path, after)
            reason = f"{listing.path} runs its neighbour {after.text}."
            yield Hit(
                "warning",
                file.path,
                0,
                "",
                f"This new test is not in {listing.path}, so ROCm's CI does not run it.",
                f"Add it to {listing.path}, or say there in a comment why not.",
                cause=Cause(file.path),
                remedy=list_remedy(reason, edits, "Nothing shows that it passes on ROCm."),
            )
            return
