"""A C++ interface that gained a pure virtual member, and the fork's classes that implement it."""

import re
from collections.abc import Iterator

from ifu.audit.c.names import unit_of
from ifu.audit.drift.c.changes import severity_at
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.syntax.c.api import Symbol
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import listed
from ifu.text.words import words_of

_DERIVED = re.compile(rb"(?m)^\s*(?:class|struct)\s[\w ]+(?::|$)")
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
        for user, derived in _own_derived_classes(merged):
            unit = unit_of(merged, user.path, home.path)
            # A template's argument is no base.
            family = {derived.name} | unit.ancestry(re.sub(rb"(?s)<.*>", b"", derived.type))
            missing = [
                name
                for name in members
                if base in family
                and not any(e.owner in family and not e.is_pure for _, e in unit.declarations(name))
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


@cached_on_first
def _own_derived_classes(merged: AuditedMerge) -> list[tuple[MergedFile, Symbol]]:
    return [
        (file, each)
        for file in merged.carried
        if file.language == "c" and _DERIVED.search(file.own)
        for each in file.text.symbols
        if each.kind == "type" and each.type.startswith(b":")
        if (line := file.text.line_at(each.offset)) in file.own_line_set and file.text.on_hip(line)
    ]


def _is_abstract_anyway(merged: AuditedMerge, file: MergedFile, derived: Symbol) -> bool:
    """Whether the class has pure members or subclasses of its own, which then answer for it."""
    has_pure = any(each.is_pure and each.owner == derived.name for each in file.text.symbols)
    bases = (each.type.partition(b"<")[0] for _, each in _own_derived_classes(merged))
    return has_pure or any(derived.name in words_of(each) for each in bases)
