"""Git's raw formats. pygit2's tree builder refuses names that are not UTF-8, and missing blobs."""

import re

from ifu.model.objects import FOLDER, Change, Entry
from ifu.model.value import decode

_TREE_ENTRY = re.compile(rb"([0-7]+) ([^\0]+)\0(.{20})", re.DOTALL)
_LISTED = re.compile(r"(\d+) \w+ (\w+)\t([^\0]+)\0")
CHANGE = re.compile(r":(\d+) (\d+) (\w+) (\w+) (?:[RC]\d+\0([^\0]+)|\w+)\0([^\0]+)\0")


def parse_tree(data: bytes) -> dict[bytes, Entry]:
    return {name: Entry(int(mode, 8), oid.hex()) for mode, name, oid in _TREE_ENTRY.findall(data)}


def format_tree(entries: dict[bytes, Entry]) -> bytes:
    # Git sorts a folder as if its name ended in a slash.
    names = sorted(entries, key=lambda name: name + b"/" * (entries[name].mode == FOLDER))
    return b"".join(
        b"%o %s\0%s" % (entries[name].mode, name, bytes.fromhex(entries[name].oid))
        for name in names
    )


def parse_listing(output: bytes) -> dict[str, Entry]:
    return {path: Entry(int(mode, 8), oid) for mode, oid, path in _LISTED.findall(decode(output))}


def parse_changes(output: bytes) -> list[Change]:
    return [to_change(fields) for fields in CHANGE.findall(decode(output))]


def to_change(fields: tuple[str, ...]) -> Change:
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
