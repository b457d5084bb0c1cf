"""Where an entry belongs in a list of sources or tests, and how it is written there."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from ifu.model.value import encode
from ifu.text.lines import indent_of, split_lines


class Entry(NamedTuple):
    """A list names one file."""

    path: str  # of that file
    list_path: str
    line: int  # counted from 0
    written: str


def neighbour_for(path: str, entries: Sequence[Entry], order: Sequence[str] = ()) -> Entry | None:
    """The entry to put it after: the one before it in upstream's `order`, or the nearest."""
    by_path = {entry.path: entry for entry in entries}
    before = order[: order.index(path)] if path in order else ()
    if shared := next((each for each in reversed(before) if each in by_path), None):
        return by_path[shared]

    def nearness(entry: Entry) -> tuple[int, bool, str]:
        common = posixpath.commonpath([posixpath.dirname(each) for each in (path, entry.path)])
        return len(common), entry.path < path, entry.path

    return max(entries, key=nearness, default=None)


def spelling_for(path: str, like: Entry) -> str:
    """With the variable or the `../` that `like` starts with."""
    written, parts = like.written.split("/"), like.path.split("/")
    is_renamed = written[-1] != parts[-1]  # as hipify would name it
    shared = 1
    while shared < min(len(written), len(parts)) and written[-shared - 1] == parts[-shared - 1]:
        shared += 1
    rest = posixpath.relpath(path, "/".join(parts[:-shared]) or ".")
    stem, suffix = posixpath.splitext(parts[-1])
    if is_renamed and rest.endswith(suffix) and written[-1].startswith(stem):
        rest = rest.removesuffix(suffix) + written[-1].removeprefix(stem)
    return "/".join([*written[:-shared], rest])


def with_entry(text: bytes, path: str, after: Entry) -> bytes | None:
    """The list with one more entry, laid out as its neighbour is. None if that is unsafe."""
    lines = split_lines(text)
    line = lines[after.line] if after.line < len(lines) else b""
    found = _find(line, after)
    if not found:
        return None
    new = found[1] + encode(spelling_for(path, after)) + found[1]
    head, tail = line[: found.start()], line[found.end() :]
    ending = b"\r\n" if b"\r\n" in text else b"\n"
    is_python = after.list_path.endswith((".py", ".toml", "BUILD", ".bazel", ".bzl"))
    if is_python and head.rstrip().endswith((b"/", b"+")):
        return None  # the entry is part of an expression
    if after.path.endswith(".py") and not is_python:  # a command that runs one test
        lines[after.line] = line.rstrip(b"\r\n") + ending + head + new + tail
        return b"".join(lines)
    separator = b"," if is_python else b""
    if head.strip():
        separator += b" "
    else:
        is_continued = b"\\" in line or lines[after.line - 1].rstrip().endswith(b"\\")
        separator += b" \\" * is_continued + ending + indent_of(line)
    lines[after.line] = head + found[0] + separator + new + tail
    return b"".join(lines)


def with_entry_moved(text: bytes, entry: Entry, path: str) -> bytes | None:
    """The list with an entry that follows its file to a new path."""
    lines = split_lines(text)
    found = _find(lines[entry.line], entry) if entry.line < len(lines) else None
    if not found:
        return None
    line = lines[entry.line]
    lines[entry.line] = (
        line[: found.end(1)] + encode(spelling_for(path, entry)) + line[found.end(2) :]
    )
    return b"".join(lines)


def _find(line: bytes, entry: Entry) -> re.Match[bytes] | None:
    return re.search(
        rb"""(["']?)(?<![\w./-])(%s)(?![\w.])\1""" % re.escape(encode(entry.written)), line
    )
