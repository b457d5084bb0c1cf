"""A C++ class that gained a pure virtual member or a field, against the fork's uses of it."""

import re
from collections.abc import Iterator

from ifu.audit.c.includes import sees
from ifu.audit.c.names import unit_of
from ifu.audit.drift.c.changes import severity_at, users_of
from ifu.audit.file import MergedFile
from ifu.audit.lookups import Keys, indexed
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.syntax.c.api import Symbol
from ifu.syntax.c.uses import arguments_from
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import listed
from ifu.text.words import words_of

_DERIVED = re.compile(rb"(?m)^\s*(?:class|struct)\s[\w ]+(?::|$)")
_BRACED = re.compile(rb"\w+\s*(?:\w+\s*=?\s*)?\{(?!\s*\.)")
_FILLED = re.compile(rb"\b(?!return|const)(\w++)(?: \w+ ?= ?| \w+|)\{")
_STRUCT = re.compile(rb"struct (\w+)\s*\{")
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


@indexed
def _may_derive(file: MergedFile) -> bool:
    return file.language == "c" and bool(_DERIVED.search(file.own))


@cached_on_first
def _own_derived_classes(merged: AuditedMerge) -> list[tuple[MergedFile, Symbol]]:
    return [
        (file, each)
        for file in merged.files_that(_may_derive)
        for each in file.text.symbols
        if each.kind == "type" and each.type.startswith(b":")
        if (line := file.text.line_at(each.offset)) in file.own_line_set and file.text.on_hip(line)
    ]


def _is_abstract_anyway(merged: AuditedMerge, file: MergedFile, derived: Symbol) -> bool:
    """Whether the class has pure members or subclasses of its own, which then answer for it."""
    has_pure = any(each.is_pure and each.owner == derived.name for each in file.text.symbols)
    bases = (each.type.partition(b"<")[0] for _, each in _own_derived_classes(merged))
    return has_pure or any(derived.name in words_of(each) for each in bases)


def shifted_fields(
    merged: AuditedMerge, home: MergedFile, old: GuardedSource, new: GuardedSource
) -> Iterator[Hit]:
    """The fork fills a struct by position, and upstream gave such a place to another field."""
    for name in sorted(merged.index(_filled_by_position).among(_STRUCT.findall(old.data))):
        was, now = _fields(old, name), _fields(new, name)
        # A field that only has a new name keeps its place.
        pairs = enumerate(zip(was, now, strict=False))
        moved = next((n for n, (a, b) in pairs if a != b and (a in now or b in was)), None)
        if moved is None:
            continue
        for user, uses in users_of(merged, home, "fork", name):
            text, lines = user.text, []
            for braced in filter(None, (_BRACED.match(text.code, at) for at in uses)):
                values = arguments_from(text.code, braced.end(), b"}")
                is_as_before = (
                    values and text.data[braced.start() : values.span.end] in user.fork.data
                )
                if values and is_as_before and len(values.items) > moved:
                    lines.append(text.line_at(braced.start()))
            if lines and sees(merged, user, home):
                yield Hit(
                    "warning",
                    user.path,
                    lines[0] + 1,
                    decode(name),
                    f"The fork fills `{decode(name)}` by position, and its value for "
                    f"`{decode(was[moved])}` now goes to `{decode(now[moved])}`.",
                    f"Follow the order of the fields in {home.path}.",
                    text.quote(lines),
                    Cause(home.path, text=now[moved]),
                )


@indexed
def _filled_by_position(file: MergedFile) -> Keys:
    return set(_FILLED.findall(file.own)) if file.language == "c" else set()


def _fields(text: GuardedSource, struct: bytes) -> list[bytes]:
    """Empty if it has a constructor, which then takes the values."""
    members = [e for e in text.symbols if e.owner == struct and text.side_at(e.offset) != "cuda"]
    if any(each.name == struct for each in members):
        return []
    fields = (each for each in members if each.kind == "variable")
    return [e.name for e in fields if b"static" not in text.code[e.span.start : e.offset]]
