"""Reasons to doubt a setting that is put together from both sides' parts."""

import re
from itertools import product

from ifu.model.sides import SIDE_NAMES, SideName
from ifu.model.value import decode
from ifu.resolve.context import HunkSite
from ifu.syntax.languages import Language
from ifu.text.lines import indent_of, split_lines

_NUMBERS = re.compile(rb"""\b\d++(?:(?:["']?\s*,\s*["']?| +)\d++\b)+""")
_VERSION_PART = re.compile(rb"(?i)(?:major|minor|patch|micro|tweak|year|month|day)\w*\W+(\d+)")
_DOWNLOAD = {
    "an address": re.compile(rb"""\w://[^\s"')]+|\bgit@\S+"""),
    "a version": re.compile(rb"(?i)\bv\d+\.\d+[\w.]*|\d+\.\d+\.\d+|(?:version|tag)\w*\W+[\w.]+"),
    "a hash": re.compile(rb"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b|\bsha\d+-[\w+/]+"),
}
_QUOTED_KEY = rb"""("[^"\n]*"|'[^'\n]*')\s*:"""
_KEYS: dict[Language | None, re.Pattern[bytes]] = {
    "yaml": re.compile(_QUOTED_KEY + rb"|(?<![\w./-])[\w./-]+:(?!\S)"),
    "json": re.compile(_QUOTED_KEY),
    "toml": re.compile(rb"""^\[.*\]|(?<![\w."'-])[\w."'-]+\s*=(?!=)"""),
    "python": re.compile(_QUOTED_KEY + rb"|\b\w+=(?!=)"),
    "cmake": re.compile(rb"(?i)\b(?:set|option)\s*\(\s*\w+"),
    "shell": re.compile(rb"\b\w+=(?!=)"),
}


def mixes_version(site: HunkSite, text: bytes) -> str:
    """A version may also be written as `(2, 4, 1)`, or with a line for each part."""
    parts = site.hunk.map(_VERSION_PART.findall)
    base, fork, upstream = site.hunk.map(lambda arm: set(_NUMBERS.findall(arm)))
    is_mixed = parts.base not in (parts.fork, parts.upstream) and parts.fork != parts.upstream
    if (parts.base and is_mixed) or (base - fork - upstream and fork - base != upstream - base):
        return "Both sides changed numbers here, which may be one version."
    return ""


def splits_download(site: HunkSite, text: bytes) -> str:
    """An address, a version and a hash name one download together, on whichever lines."""
    fork, upstream = (
        {kind for kind, part in _DOWNLOAD.items() if _replaced(part, site, side)}
        for side in SIDE_NAMES
    )
    for one, other in product(sorted(fork), sorted(upstream)):
        if {one, other} != {"a version"}:
            return f"The fork changed {one} and upstream {other}, which may belong together."
    return ""


def _replaced(pattern: re.Pattern[bytes], site: HunkSite, side: SideName) -> bool:
    """Whether this side alone took one of the base's matches away, and wrote a new one."""
    base, own, other = (
        set(pattern.findall(arm))
        for arm in (site.hunk.base, site.hunk[side], site.hunk[side.other])
    )
    return bool(base - own and own - base - other)


def revalues_renamed_key(site: HunkSite, text: bytes) -> str:
    """A new key may mean something else, as `timeout_ms` does after `timeout`."""
    if (pattern := _KEYS.get(site.file.language)) is None:
        return ""
    entries = site.hunk.map(lambda arm: _entries(arm, pattern))
    merged = _entries(text, pattern)
    for side in SIDE_NAMES:
        own, theirs = entries[side], entries[side.other]
        if entries.base.keys() <= own.keys():
            continue
        for key in sorted(own.keys() - entries.base.keys() - theirs.keys()):
            if merged.get(key, own[key]) != own[key]:
                name = decode(key.rstrip(b":= "))
                return (
                    f"{side.subject} brought in `{name}`, and the other value was for another key."
                )
    return ""


def _entries(text: bytes, pattern: re.Pattern[bytes]) -> dict[bytes, list[bytes]]:
    """Each key with the words after it. The last key of a line also has the lines under it."""
    lines = split_lines(text)
    entries: dict[bytes, list[bytes]] = {}
    for number, line in enumerate(lines):
        found = list(pattern.finditer(line))
        for key, following in zip(found, [*found[1:], None], strict=False):
            value = line[key.end() : following.start() if following else None]
            entries.setdefault(key[0], []).extend(value.split())
        if found:
            entries[found[-1][0]] += _under(lines, number)
    return entries


def _under(lines: list[bytes], number: int) -> list[bytes]:
    """The words of the lines that belong to this one: deeper lines, list items, a table's rows."""
    head, words = lines[number], []
    for at in range(number + 1, len(lines)):
        line = lines[at]
        is_item = line.lstrip().startswith(b"- ") and head.rstrip().endswith(b":")
        is_row = head.startswith(b"[") and not line.startswith(b"[")
        if len(indent_of(line)) + is_item <= len(indent_of(head)) and line.strip() and not is_row:
            break
        words += line.split()
    return words
