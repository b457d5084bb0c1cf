"""Imports, definitions and declarations that the merge doubled, and numbers both sides took."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Hit, Severity
from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.duplicates import without_repeat
from ifu.port.imports import without_second_import
from ifu.syntax.c.api import Symbol
from ifu.syntax.c.uses import arguments_from
from ifu.syntax.duplicates import Duplicate, new_duplicates
from ifu.syntax.guarded import GuardedSource

_NUMBER = re.compile(rb"\(?\s*(0[xX][\da-fA-F]+|\d+)[uUlL]*\s*(?:<<\s*(\d+))?\s*\)?")
_COUNT = re.compile(rb"NUM|Num|COUNT|Count|(?:^|_)(?:num|count|N_|MAX|LAST|TOTAL)")
_NUMBERING = re.compile(rb"(?:define\s+\w+\s+|\w\s*=\s*)\(?\d\w*(?:\s*<<\s*\d+)?\)?\s*(?:[,;}/]|$)")


class _Numbered(NamedTuple):
    symbol: Symbol
    number: int


def check(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    if not (file.is_blended and file.language):
        return
    yield from collisions(file) if file.language == "c" and file.is_settled else ()
    found = new_duplicates(file.path, file.text.data, (file.fork.data, file.upstream.data))
    for each in found:
        if not file.is_settled and not _outlasts_conflicts(file, each):
            continue
        # It goes with the block around it. Two fixes might remove both copies.
        is_inner = any(
            each.line - 1 in span[1:]
            for other in found
            for span in other.copies or ()
            if other.name != each.name
        )
        yield Hit(
            _severity(file, each),
            file.path,
            each.line,
            f"{each.kind} {each.name}",
            f"The {each.kind} `{each.name}` is already on line {each.first}.",
            "Keep one, with both sides' changes in it.",
            file.text.quote([each.first - 1, each.line - 1]),
            remedy=None if is_inner else _remedy(file, each),
        )


def _outlasts_conflicts(file: MergedFile, duplicate: Duplicate) -> bool:
    """No answer to the file's open conflicts can remove either copy."""
    heads = (duplicate.first - 1, duplicate.line - 1)
    is_certain = duplicate.copies is not None or file.language == "python"
    return is_certain and not any(map(file.is_in_hunk, heads))


def _remedy(file: MergedFile, duplicate: Duplicate) -> Remedy | None:
    if file.language == "python" and duplicate.kind == "import":
        return without_second_import(file.path, file.text, file.upstream, duplicate)
    if _is_used_between(file.text, duplicate):
        return None
    return without_repeat(file.path, file.text, file.upstream, duplicate)


def _severity(file: MergedFile, duplicate: Duplicate) -> Severity:
    """An error if it stops the compiler or hides the first one."""
    first, second = (file.text.lines[n - 1].strip() for n in (duplicate.first, duplicate.line))
    if first == second and file.text.is_in_macro(duplicate.line - 1):
        return "warning"
    if duplicate.kind == "definition" and _is_used_between(file.text, duplicate):
        return "warning"
    if duplicate.kind in ("definition", "argument", "case label"):
        return "error"
    if file.language == "python" and duplicate.kind in ("key", "field") and first != second:
        return "error"
    if duplicate.kind == "registration":
        return "warning" if "(" in duplicate.name else "error"
    if duplicate.kind == "declaration" and "(" not in duplicate.name:
        return "error"
    return "error" if "parametrize" in duplicate.name and file.language == "python" else "warning"


def _is_used_between(text: GuardedSource, duplicate: Duplicate) -> bool:
    """As in `old = f` before a second `def f`. A use in a function's body comes too late."""
    if text.language != "python":
        return False
    first = text.outline.scope_at(text.offsets[duplicate.first - 1])
    return first is not None and any(
        first.end <= at < text.offsets[duplicate.line - 1]
        and text.outline.scope_at(at) == first.parent
        for at in text.find(encode(duplicate.name))
    )


def collisions(file: MergedFile) -> Iterator[Hit]:
    sides = (file.fork, file.upstream)
    gained = (set(side.lines).difference(file.base.lines) for side in sides)
    if not any(_NUMBERING.search(line) for lines in gained for line in lines):
        return
    base, fork, upstream, result = map(_numbers, (file.base, *sides, file.text))
    ours = [
        result[key] for key in result if key in fork and key not in upstream and key not in base
    ]
    theirs = [result[key] for key in result if key in upstream and key not in fork]
    for own, other in product(ours, theirs):
        if own.number == other.number and _share_a_series(file.text, own, other, result):
            names = (decode(each.symbol.name) for each in (own, other))
            message = (
                f"The fork's `{next(names)}` and upstream's `{next(names)}` are both {own.number}."
            )
            yield _hit(file, own, other, message, "Give the fork's a number of its own.")
    for key in sorted(base.keys() & fork.keys() & upstream.keys() & result.keys()):
        was, count = base[key].number, result[key]
        needed = fork[key].number + upstream[key].number - was
        counted = [
            next((e for e in added if was <= side[_key(e.symbol)].number < side[key].number), None)
            for added, side in ((ours, fork), (theirs, upstream))
        ]
        if count.number < needed and (
            (_COUNT.search(count.symbol.name) and all(counted)) or _is_outgrown(file.text, count)
        ):
            message = (
                f"Both sides added to what `{decode(count.symbol.name)}` counts, so it should be "
                f"{needed}, and it is {count.number}."
            )
            yield _hit(file, count, counted[1] or count, message, "Count both sides' additions.")


def _is_outgrown(text: GuardedSource, count: _Numbered) -> bool:
    """It is the length of an array that lists more items."""
    sized = re.finditer(rb"\[\s*%s\s*\]\s*=?\s*\{" % count.symbol.name, text.code)
    listed = (arguments_from(text.code, each.end(), b"}") for each in sized)
    return any(each and len(each.items) > count.number for each in listed)


def _key(symbol: Symbol) -> tuple[bytes, bytes]:
    return symbol.owner, symbol.name


def _numbers(text: GuardedSource) -> dict[tuple[bytes, bytes], _Numbered]:
    """The constants on HIP whose value is plain to see."""
    found: dict[tuple[bytes, bytes], _Numbered] = {}
    number: int | None = None
    for symbol in (each for each in text.symbols if text.side_at(each.offset) != "cuda"):
        if written := _NUMBER.fullmatch(symbol.value):
            number = int(written[1], 16 if written[1][1:2] in (b"x", b"X") else 10)
            number <<= min(int(written[2] or 0), 64)
        elif symbol.kind != "enumerator" or symbol.value:
            number = None
        elif text.code[max(symbol.offset - 500, 0) : symbol.offset].rstrip().endswith(b"{"):
            number = 0
        elif number is not None:
            number += 1
        if number is not None and symbol.kind != "function":
            found[_key(symbol)] = _Numbered(symbol, number)
    return found


def _share_a_series(
    text: GuardedSource,
    one: _Numbered,
    other: _Numbered,
    every: dict[tuple[bytes, bytes], _Numbered],
) -> bool:
    """One enum, or constants with one prefix that count upwards and are otherwise all distinct."""
    first, second = one.symbol, other.symbol
    if (first.kind, first.owner) != (second.kind, second.owner):
        return False
    if first.kind == "enumerator":
        return b"}" not in text.code[slice(*sorted((first.offset, second.offset)))]
    shared = Prefix.similarity(first.name, second.name)
    prefix = first.name[:shared].rpartition(b"_")[0]
    rest = [
        e.number for e in every.values() if e.symbol.name.startswith(prefix + b"_") and e != one
    ]
    return bool(prefix) and len(set(rest)) == len(rest) > 2 and one.number - 1 in rest


def _hit(file: MergedFile, at: _Numbered, other: _Numbered, message: str, fix: str) -> Hit:
    lines = [file.text.line_at(each.symbol.offset) for each in (at, other)]
    subject = f"number {decode(at.symbol.name)}"
    return Hit("error", file.path, lines[0] + 1, subject, message, fix, file.text.quote(lines))
