"""Git's raw formats. pygit2's tree builder refuses names that are not UTF-8, and missing blobs."""

import re
from collections.abc import Iterator

from ifu.model.objects import FOLDER, Change, Entry
from ifu.model.value import decode

_TREE_ENTRY = re.compile(rb"([0-7]+) ([^\0]+)\0(.{20})", re.DOTALL)
_LISTED = re.compile(r"(\d+) \w+ (\w+)\t([^\0]+)\0")
_TWO_TREES = re.compile(r"(\w{40}) (\w{40})\n")
_CHANGE = re.compile(r":(\d+) (\d+) (\w+) (\w+) (?:[RC]\d+\0([^\0]+)|\w+)\0([^\0]+)\0")


def parse_tree(data: bytes) -> dict[bytes, Entry]:
    return {name: Entry(int(mode, 8), oid.hex()) for mode, name, oid in _TREE_ENTRY.findall(data)}


def format_tree(entries: dict[bytes, Entry]) -> bytes:
    # Git sorts a folder as if its name ended in a slash.
    names = sorted(entries, key=lambda name: name + (b"/" if entries[name].mode == FOLDER else b""))
    return b"".join(
        b"%o %s\0%s" % (entries[name].mode, name, bytes.fromhex(entries[name].oid))
        for name in names
    )


def parse_listing(output: bytes) -> dict[str, Entry]:
    return {path: Entry(int(mode, 8), oid) for mode, oid, path in _LISTED.findall(decode(output))}


def parse_changes(output: bytes) -> list[Change]:
    return [_to_change(fields) for fields in _CHANGE.findall(decode(output))]


def parse_diffs(output: bytes) -> Iterator[tuple[str, str, list[Change]]]:
    """Of `diff-tree --stdin`: each pair of trees, and its changes."""
    text, at = decode(output), 0
    while trees := _TWO_TREES.match(text, at):
        changes, at = changes_at(text, trees.end())
        yield trees[1], trees[2], changes


def changes_at(text: str, at: int) -> tuple[list[Change], int]:
    """The run of changes that starts here, and its end."""
    found = []
    while change := _CHANGE.match(text, at):
        found.append(_to_change(change.groups("")))
        at = change.end()
    return found, at


def _to_change(fields: tuple[str, ...]) -> Change:
    old_mode, new_mode, old, new, old_path, path = fields
    return Change(
        path,
        None if old_mode == "000000" else Entry(int(old_mode, 8), old),
        None if new_mode == "000000" else Entry(int(new_mode, 8), new),
        old_path or path,
    )


def parse_commit(data: bytes) -> tuple[list[str], str]:
    """A commit's parents and message."""
    head, _, message = decode(data).partition("\n\n")
    return re.findall(r"^parent (\w+)$", head, re.MULTILINE), message
