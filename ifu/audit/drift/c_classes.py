"""A C++ interface that gained a pure virtual member, and the fork's classes that implement it."""

import re
from collections.abc import Iterator

from ifu.audit.c_names import unit_of
from ifu.audit.drift.c_changes import severity_at
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.syntax.c_api import Symbol
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import listed
from ifu.text.words import words_of

_PURE = re.compile(rb"virtual\b[^;{}]*=\s*0\s*;")


def new_pure_virtuals(
    merged: AuditedMerge, home: MergedFile, old: GuardedSource, new: GuardedSource
) -> Iterator[Hit]:
    if set(_PURE.findall(new.data)) <= set(_PURE.findall(old.data)):
        return
    # A changed signature is reported as such.
    known = {(each.owner, each.name) for each in old.symbols if each.is_pure}
    fresh = [each for each in new.symbols if each.is_pure and (each.owner, each.name) not in known]
    for base in sorted({each.owner for each in fresh}):
        members = [each.name for each in fresh if each.owner == base and each.name[:1] != b"~"]
        for user, derived in _own_descendants(merged, base):
            unit = unit_of(merged, user.path, home.path)
            family = unit.ancestry(derived.name)
            missing = [
                name
                for name in members
                if not any(e.owner in family and not e.is_pure for _, e in unit.declarations(name))
                and not any(user.text.spots(name, *derived.span))
            ]
            if not missing or _is_abstract_anyway(merged, user, derived):
                continue
            line, names = user.text.line_at(derived.offset), listed(list(map(decode, missing)))
            yield Hit(
                severity_at(user, [derived.offset]),
                user.path,
                line + 1,
                decode(b" ".join([derived.name, *missing])),
                f"Upstream added the pure virtual {names} to `{decode(base)}` in {home.path}, so "
                f"`{decode(derived.name)}` is now abstract.",
                "Override each of them.",
                user.text.quote([line]),
                Cause(home.path, text=missing[0]),
            )


def _children(merged: AuditedMerge, base: bytes) -> Iterator[tuple[MergedFile, Symbol]]:
    derives = re.compile(rb"(?:class|struct)\s[^;{}()]*:[^;{}]*\b%s\b[^;{}]*\{" % base)
    for file in map(merged.file, merged.search("result", "c", base)):
        for each in file.text.symbols if derives.search(file.text.data) else ():
            is_class = each.kind == "type" and each.type.startswith(b":")
            if is_class and base in words_of(re.sub(rb"<.*>", b"", each.type)):
                yield file, each


def _own_descendants(merged: AuditedMerge, base: bytes) -> Iterator[tuple[MergedFile, Symbol]]:
    names = [base]
    for name in names:
        for file, each in _children(merged, name):
            names += {each.name}.difference(names)
            line = file.text.line_at(each.offset)
            if line in file.own_line_set and file.text.on_hip(line):
                yield file, each


def _is_abstract_anyway(merged: AuditedMerge, file: MergedFile, derived: Symbol) -> bool:
    """Its own children answer for it."""
    has_pure = any(each.is_pure and each.owner == derived.name for each in file.text.symbols)
    return has_pure or any(_children(merged, derived.name))
