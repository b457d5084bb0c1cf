"""A C or C++ signature that one side changed, against the other side's definitions and calls."""

import posixpath
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ifu.audit.c.includes import sees
from ifu.audit.c.names import unit_of
from ifu.audit.drift.c.calls import stale_call
from ifu.audit.drift.c.changes import severity_at, touched_signatures, users_of
from ifu.audit.drift.c.overloads import (
    SignatureChange,
    StaleUse,
    is_resigned,
    overloads,
    signature_change,
)
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import span_edits
from ifu.port.signatures import Reworded
from ifu.syntax.c.api import HEADERS, Symbol, plain_type
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.source import Span
from ifu.text.quoting import shown

Users = list[tuple[MergedFile, list[int]]]


def resigned(
    merged: AuditedMerge, base: GuardedSource, home: MergedFile, symbol: Symbol, users: Users
) -> Iterator[Hit]:
    """A symbol of `base`, which upstream now declares in `home`, against the fork's lines."""
    if is_resigned(base, home.upstream, symbol):
        old = home.fork if overloads(home.fork, symbol) else base
        if change := signature_change(merged, "fork", home, old, symbol):
            yield from (hit for each in users for hit in _broken(merged, change, *each))


def resigned_by_fork(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    """Upstream's new calls know nothing of the parameters that the fork changed."""
    is_shared = home.is_carried and home.entry and home.base and home.upstream
    if not (is_shared and (home.path.endswith(HEADERS) or home.is_changed)):
        return
    for name in sorted(touched_signatures(home.base, home.fork)):
        users = list(users_of(merged, home, "upstream", name))
        for symbol in {e.owner: e for e in home.base.declarations(name)}.values() if users else ():
            is_changed = is_resigned(home.base, home.fork, symbol)
            if is_changed and (
                change := signature_change(merged, "upstream", home, home.upstream, symbol)
            ):
                seeing = (each for each in users if sees(merged, each[0], home))
                yield from (hit for each in seeing for hit in _broken(merged, change, *each))


def _broken(
    merged: AuditedMerge, change: SignatureChange, user: MergedFile, uses: list[int]
) -> Iterator[Hit]:
    text, name, home = user.text, change.symbol.name, change.home
    unit = unit_of(merged, user.path, home.path)
    uses = [at for at in uses if unit.means(at, change.symbol) is not False]
    own = [each for each in text.declarations(name) if each.offset in uses]
    stale = [found for each in own if (found := stale_definition(merged, change, user, each))]
    defined = {each.offset for each in stale}
    for at in sorted(set(uses) - {each.offset for each in own}):
        stale += stale_call(merged, change, user, at, defined)
    if not stale:
        return
    first, sure = stale[0], [each.offset for each in stale if each.is_certain]
    changer, keeper = ("Upstream", "the fork still")
    if change.author == "upstream":
        changer, keeper = "The fork", "upstream's new code"
    new = change.current[0]
    end = new.parameters.span.end + 1 if new.parameters else new.offset + len(name)
    start = new.span.start if first.what != "parameters" else new.offset
    summary = first.resigning.summary if first.resigning else f"it returns `{shown(new.type)}`"
    said = f"{changer} changed the {first.what} of `{decode(name)}` in {home.path}"
    verb = "defines it the old way" if defined else "calls it with the old arguments"
    if first.what == "return type" and not defined:
        verb = "expects the old one"
    rewordings = [each for found in stale for each in found.rewordings]
    yield Hit(
        severity_at(user, sure),
        user.path,
        text.line_at(first.offset) + 1,
        decode(name),
        f"{said}, and {keeper} {verb}.",
        f"Follow the new declaration: {summary}.",
        (
            *text.quote(text.line_at(each.offset) for each in stale),
            f"now: {shown(change.new_text.code[start:end])}",
        ),
        _cause(change) if change.author == "fork" else None,
        remedy=_remedy(user, f"{said}: {summary}.", rewordings)
        if all(each.rewordings for each in stale)
        else None,
    )


def _remedy(user: MergedFile, reason: str, rewordings: list[Reworded]) -> Remedy | None:
    spans = sorted(each.span for each in rewordings)
    if any(one.end > other.start for one, other in pairwise(spans)):
        return None  # one call is an argument of another
    data = user.text.data
    edits = span_edits(user.path, data, {each.span: each.text for each in rewordings})
    doubt = " ".join(dict.fromkeys(each.doubt for each in rewordings if each.doubt))
    return Remedy("signature", reason, edits, doubt)


def _cause(change: SignatureChange) -> Cause:
    text, new = change.new_text, change.current[0]
    end = new.parameters.span.end if new.parameters else new.offset
    span = text.lines[text.line_at(new.span.start) : text.line_at(end) + 1]
    fresh = [line for line in span if line not in change.old_text.lines] or span
    # A new parameter's name outlasts a later reformatting, which the line's text does not.
    names = new.parameters.names if new.parameters else ()
    unique = sorted(name for name in names if name and not change.old_text.has_word(name))
    return Cause(change.home.path, text=unique[0] if unique else fresh[0].strip())


def _types(symbols: Iterable[Symbol]) -> list[tuple[bytes, ...]]:
    return [each.parameters.types for each in symbols if each.parameters]


def stale_definition(
    merged: AuditedMerge, change: SignatureChange, user: MergedFile, own: Symbol
) -> StaleUse | None:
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
    return StaleUse(own.offset, "parameters", found[0], True, rewordings)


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
) -> StaleUse | None:
    def result(symbol: Symbol) -> tuple[bytes, bool]:
        return plain_type(symbol.type), b"const" in symbol.suffix

    if result(own) == result(new) or result(own) not in map(result, change.retired):
        return None
    what = "return type" if result(own)[0] != result(new)[0] else "constness"
    return StaleUse(own.offset, what, None, True, _new_result(change, user, own, new))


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
