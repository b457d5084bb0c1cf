"""The fork's definitions and overrides that keep a signature which upstream changed."""

import posixpath
from collections.abc import Iterable

from ifu.audit.c_names import unit_of
from ifu.audit.drift.c_overloads import (
    SignatureChange,
    Stale,
)
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.port.signatures import Reworded
from ifu.syntax.c_api import Symbol, plain_type
from ifu.syntax.source import Span
from ifu.text.quoting import shown


def _types(symbols: Iterable[Symbol]) -> list[tuple[bytes, ...]]:
    return [each.parameters.types for each in symbols if each.parameters]


def stale_definition(
    merged: AuditedMerge, change: SignatureChange, user: MergedFile, own: Symbol
) -> Stale | None:
    if own.kind != "function" or not own.parameters or change.symbol.kind != "function":
        return None
    types, current = own.parameters.types, _types(change.current)
    unit = unit_of(merged, user.path, change.home.path)
    if types in current:
        new = next(each for each in change.current if _types([each]) == [types])
        is_same = unit.aliased(own.type) == unit.aliased(new.type) and own.type != new.type
        return None if is_same else _stale_result(change, user, own, new)
    peers = (each for each in current if len(each) == len(types))
    if any([*map(unit.aliased, each)] == [*map(unit.aliased, types)] for each in peers):
        return None
    # A HIP twin may spell its types differently, so the number of parameters counts too.
    retired = [each for each in change.retired if each.parameters]
    alike = [each for each in retired if _types([each]) == [types]]
    if len(types) not in map(len, current):
        alike += [each for each in retired if len(_types([each])[0]) == len(types)]
    if not alike or (not own.is_override and _is_overload(merged, change, user, own)):
        return None
    if not (found := change.resigning(alike[0], "parameters")):
        return None
    reworded = found[0].definition(user.text.data, own.parameters)
    rewordings = [reworded, *_new_result(change, user, own, found[1])] if reworded else []
    return Stale(own.offset, "parameters", found[0], True, rewordings)


def _is_overload(
    merged: AuditedMerge, change: SignatureChange, user: MergedFile, own: Symbol
) -> bool:
    """The new signature has a body beside it, so the old one is one more overload."""
    folder = posixpath.dirname(user.path)
    return any(
        each.owner == own.owner
        and (each.has_body or (file is user and not own.has_body and file is not change.home))
        and file.text.side_at(each.offset) != "cuda"
        and _types([each])[:1] in [[types] for types in _types(change.current)]
        for file in merged.by_own_word("c")[own.name]
        if posixpath.dirname(file.path) == folder
        for each in file.text.declarations(own.name)
        if file is user or file.text.line_at(each.offset) in file.own_line_set
    )


def _stale_result(
    change: SignatureChange, user: MergedFile, own: Symbol, new: Symbol
) -> Stale | None:
    def result(symbol: Symbol) -> tuple[bytes, bool]:
        return plain_type(symbol.type), b"const" in symbol.suffix

    if result(own) == result(new) or result(own) not in map(result, change.retired):
        return None
    what = "return type" if result(own)[0] != result(new)[0] else "constness"
    return Stale(own.offset, what, None, True, _new_result(change, user, own, new))


def _new_result(
    change: SignatureChange, user: MergedFile, own: Symbol, new: Symbol
) -> list[Reworded]:
    if plain_type(own.type) != plain_type(change.symbol.type) or own.type == new.type:
        return []
    at = user.text.code.rfind(own.type, own.span.start, own.offset)
    if at < 0 or plain_type(own.type) == plain_type(new.type):
        return []
    doubt = f"Its body still returns `{shown(own.type)}`."
    return [Reworded(Span(at, at + len(own.type)), new.type, doubt)]
