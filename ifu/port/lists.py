"""Where an entry belongs in a list of sources or tests, and how it is written there."""

import posixpath
import re
from collections.abc import Sequence

from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import encode
from ifu.port.edits import line_edits
from ifu.profile.builds.listing import ListEntry
from ifu.syntax.languages import kind_of
from ifu.text.lines import indent_of

_NAMES_A_FILE = re.compile(rb"\w\.(?:py|c|cc|cpp|cxx|cu|hip)\b")


def list_remedy(reason: str, edits: tuple[LineEdit, ...], doubt: str) -> Remedy | None:
    return Remedy("list", reason, edits, doubt) if edits else None


def neighbour_for(
    path: str, entries: Sequence[ListEntry], order: Sequence[str] = ()
) -> ListEntry | None:
    """The entry to put it after: the one before it in upstream's `order`, or the nearest."""
    by_path = {entry.text: entry for entry in entries}
    before = order[: order.index(path)] if path in order else ()
    if shared := next((each for each in reversed(before) if each in by_path), None):
        return by_path[shared]

    def nearness(entry: ListEntry) -> tuple[int, bool, str]:
        common = posixpath.commonpath([posixpath.dirname(each) for each in (path, entry.text)])
        return len(common), entry.text < path, entry.text

    return max(entries, key=nearness, default=None)


def spelling_for(path: str, like: ListEntry) -> str:
    """How a list would write the path: with the variable or the `../` that `like` starts with."""
    written, parts = like.written.split("/"), like.text.split("/")
    is_renamed = written[-1] != parts[-1]  # as hipify would name it
    shared = 1
    while shared < min(len(written), len(parts)) and written[-shared - 1] == parts[-shared - 1]:
        shared += 1
    rest = posixpath.relpath(path, "/".join(parts[:-shared]) or ".")
    stem, suffix = posixpath.splitext(parts[-1])
    if is_renamed and rest.endswith(suffix) and written[-1].startswith(stem):
        rest = rest.removesuffix(suffix) + written[-1].removeprefix(stem)
    return "/".join([*written[:-shared], rest])


def added_entry(lines: Sequence[bytes], path: str, after: ListEntry) -> tuple[LineEdit, ...]:
    """One more entry, laid out as its neighbour is. Nothing where that is unsafe."""
    if not (found := _find(lines, after)):
        return ()
    line, new = found.string, found[1] + encode(spelling_for(path, after)) + found[1]
    head, tail = line[: found.start()], line[found.end() :].partition(b"#")[0].rstrip()
    old_stem, stem = (encode(posixpath.basename(p).partition(".")[0]) for p in (after.text, path))
    own_name = re.compile(rb"(?<![A-Za-z\d])%s(?![A-Za-z\d])" % re.escape(old_stem))
    if _has_commas(after) and head.rstrip().endswith((b"/", b"+")):
        return ()  # the entry is part of an expression
    if _is_command(found, after) or (own_name.search(head) and _is_alone(found)):
        # The line is this one file's own command or target.
        if kind_of(after.list_path) == "make" or not _is_whole_statement(lines, after.line):
            return ()
        head, tail = (own_name.sub(lambda _: stem, each) for each in (head, tail))
        return _edits(lines, after, line, head + new + tail)
    comma = b"," if _has_commas(after) else b""
    if head.strip():
        return _edits(lines, after, head + found[0] + comma + b" " + new + line[found.end() :])
    is_continued = line.endswith(b"\\") or lines[after.line - 1].endswith(b"\\")
    is_open = tail.strip() == (comma + (b"\\" if is_continued else b""))
    first = line if is_open else head + found[0] + comma + (b" \\" if is_continued else b"")
    return _edits(lines, after, first, indent_of(line) + new + tail)


def moved_entry(lines: Sequence[bytes], entry: ListEntry, path: str) -> tuple[LineEdit, ...]:
    if not (found := _find(lines, entry)):
        return ()
    line, new = found.string, encode(spelling_for(path, entry))
    return _edits(lines, entry, line[: found.start(2)] + new + line[found.end(2) :])


def removed_entry(lines: Sequence[bytes], entry: ListEntry) -> tuple[LineEdit, ...]:
    if not (found := _find(lines, entry)):
        return ()
    head, tail = found.string[: found.start()], found.string[found.end() :]
    if _is_command(found, entry):
        return _edits(lines, entry) if _is_whole_statement(lines, entry.line) else ()
    tail = tail.removeprefix(b",")
    if not head.strip() and not tail.partition(b"#")[0].strip(b" \t\\"):
        ends_the_list = lines[entry.line - 1].endswith(b"\\") and not tail.endswith(b"\\")
        return _edits(lines, entry, b"") if ends_the_list else _edits(lines, entry)
    if not head.strip() or head.endswith((b"[", b"(")):
        return _edits(lines, entry, head + tail.lstrip())
    has_comma = found.string.startswith(b",", found.end())
    return _edits(lines, entry, head.rstrip(b" \t" if has_comma else b" \t,") + tail)


def _find(lines: Sequence[bytes], entry: ListEntry) -> re.Match[bytes] | None:
    written = re.escape(encode(entry.written))
    line = lines[entry.line] if entry.line < len(lines) else b""
    return re.search(rb"""(["']?)(?<![\w./-])(%s)(?![\w.])\1""" % written, line)


def _has_commas(entry: ListEntry) -> bool:
    return entry.list_path.endswith((".py", ".toml", "BUILD", ".bazel", ".bzl"))


def _is_alone(found: re.Match[bytes]) -> bool:
    return len(_NAMES_A_FILE.findall(found.string)) == 1


def _is_command(found: re.Match[bytes], entry: ListEntry) -> bool:
    """A script's line that runs this one test."""
    is_script = entry.text.endswith(".py") and not _has_commas(entry)
    is_bare = found.string.strip(b" \t\\") == found[0]
    return is_script and _is_alone(found) and not is_bare and b"=" not in found.string.split()[1:2]


def _is_whole_statement(lines: Sequence[bytes], at: int) -> bool:
    is_continued = any(line.endswith(b"\\") for line in lines[max(at - 1, 0) : at + 1])
    return not is_continued and lines[at].count(b"(") == lines[at].count(b")")


def _edits(lines: Sequence[bytes], entry: ListEntry, *new: bytes) -> tuple[LineEdit, ...]:
    """`new` replace the entry's line."""
    after = [*lines[: entry.line], *new, *lines[entry.line + 1 :]]
    return line_edits(entry.list_path, b"\n".join(lines), b"\n".join(after))
