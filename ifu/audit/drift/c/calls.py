"""C and C++ calls that a changed signature no longer takes."""

import re
from collections.abc import Iterator
from functools import partial

from ifu.audit.c.names import can_mean, unit_of
from ifu.audit.drift.c.changes import is_cut, uses_by
from ifu.audit.drift.c.overloads import Part, SignatureChange, StaleUse
from ifu.audit.file import MergedFile
from ifu.audit.trees import ParentName
from ifu.audit.view import AuditedMerge
from ifu.port.signatures import Resigning
from ifu.syntax.c.api import HEADERS, Parameters, Symbol, plain_type
from ifu.syntax.c.uses import (
    Arguments,
    call_arguments,
    launch_arguments,
    locals_at,
    template_arguments,
)
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import shown
from ifu.text.words import names_in, squeeze, words_of

_LITERALS = {b"true", b"false", b"NULL", b"nullptr", b"std", b"c10", b"nullopt", b"f"}


def _arguments(text: GuardedSource, at: int, symbol: Symbol, part: Part) -> Arguments | None:
    end = at + len(symbol.name)
    if part == "template":
        return template_arguments(text.code, end)
    return launch_arguments(text, at) or call_arguments(text, end, symbol.name == symbol.owner)


def _accepts(symbol: Symbol, part: Part, count: int) -> bool:
    listed: Parameters | None = getattr(symbol, part)
    if not (listed and part == "template" and symbol.kind == "function" and symbol.parameters):
        return bool(listed and listed.accept(count))
    # A function's last template parameters may be deduced from its arguments.
    deduced = words_of(b" ".join(symbol.parameters.types))
    rest = (each for each in listed.items[count:] if not each.is_optional and each.name)
    return listed.accept(max(count, listed.required)) and all(e.name in deduced for e in rest)


def stale_call(
    merged: AuditedMerge, change: SignatureChange, user: MergedFile, at: int, defined: set[int]
) -> Iterator[StaleUse]:
    text, symbol = user.text, change.symbol
    unit = unit_of(merged, user.path, change.home.path)
    parts: tuple[Part, ...] = ("parameters", "template")
    for part in parts:
        if not (call := _arguments(text, at, symbol, part)) or is_cut(user, *call.span):
            continue
        count = len(call.items)
        old = next((each for each in change.retired if _accepts(each, part, count)), None)
        if not (old and (found := change.resigning(old, part))):
            continue
        resigning, new = found
        fitting = [each for each in change.current if _accepts(each, part, count)]
        if fitting and not (
            len(change.current) == 1 and _is_shifted(change, user, call, resigning)
        ):
            if part == "parameters" and _takes_old_result(text, at, old, new):
                yield StaleUse(at, "return type", None, new.type == b"void", [])
            continue
        if any(_accepts(each, part, count) for each in _rivals(merged, change, user, defined)):
            continue
        passed = partial(_passed, merged, change, new, part, (text, at))
        reworded = resigning.call(text.data, call, passed)
        if reworded and squeeze(reworded.text) == squeeze(text.data[slice(*call.span)]):
            continue
        is_certain = not fitting and bool(unit.means(at, symbol))
        if reworded and not change.home.is_settled:
            reworded = reworded._replace(doubt=f"{change.home.path} still has a conflict.")
        elif reworded and not is_certain and not reworded.doubt:
            reworded = reworded._replace(doubt="The call may have been right as it was.")
        what = "parameters" if part == "parameters" else "template parameters"
        yield StaleUse(at, what, resigning, is_certain, [reworded] if reworded else [])


def _is_shifted(
    change: SignatureChange, user: MergedFile, call: Arguments, resigning: Resigning
) -> bool:
    """The call still fits, is as its author left it, and now feeds other parameters."""
    kept = {was for now, was in enumerate(resigning.origins) if was == now}
    fixed = min(len(call.items), len(resigning.old.items), len(resigning.new.items))
    parent = user.fork if change.author == "fork" else user.upstream
    written = user.text.data[call.span.start - 1 : call.span.end + 1]
    return not kept.issuperset(range(fixed)) and written in parent.data


def _takes_old_result(text: GuardedSource, at: int, old: Symbol, new: Symbol) -> bool:
    before = text.code[text.offsets[text.line_at(at)] : at]
    taken = re.fullmatch(rb"\s*(?:(.*)\b\w+\s*)=\s*(?:\w+(?:::|\.|->))*", before)
    if not taken or plain_type(old.type) == plain_type(new.type):
        return False
    is_wrapped = b"<" in new.type and b"<" not in old.type
    return new.type == b"void" or (is_wrapped and plain_type(taken[1]) == plain_type(old.type))


def _rivals(
    merged: AuditedMerge, change: SignatureChange, user: MergedFile, stale: set[int]
) -> Iterator[Symbol]:
    """The other functions of that name that the call may mean."""
    symbol, home = change.symbol, change.home
    for path, each in unit_of(merged, user.path, home.path).declarations(symbol.name):
        is_judged = path == home.path and each.owner == symbol.owner
        if (path == user.path and each.offset in stale) or each.is_member != symbol.is_member:
            continue
        if not is_judged or (home.is_settled and each not in change.current):
            yield each
    for file in merged.by_own_word("c")[symbol.name]:
        if file not in (user, home) and file.path.endswith(HEADERS):
            own = file.own_uses(symbol.name)
            yield from (each for each in file.text.declarations(symbol.name) if each.offset in own)


def _passed(
    merged: AuditedMerge,
    change: SignatureChange,
    new: Symbol,
    part: Part,
    call: tuple[GuardedSource, int],
    place: int,
) -> tuple[bytes, str] | None:
    """What the calls of the side that added a parameter give it, and a doubt."""
    side: ParentName = "upstream" if change.author == "fork" else "fork"
    given = set()
    for path in merged.search_near(side, "c", new.name):
        text = merged.text(side, path)
        for at in set(text.find(new.name)) - {each.offset for each in text.declarations(new.name)}:
            found = _arguments(text, at, new, part)
            if found and place < len(found.items) and _accepts(new, part, len(found.items)):
                given.add(b" ".join(text.data[slice(*found.items[place])].split()))
    parameter = getattr(new, part).items[place]
    if len(given) == 1:
        (argument,) = given
        roots = names_in(re.sub(rb'(?:\.|->)\w+|".*"|\b\d\w*', b"", argument)) - _LITERALS
        if not roots:
            return argument, ""
        if all(locals_at(call[0], each, call[1]) or call[0].declarations(each) for each in roots):
            return argument, f"It passes `{shown(argument)}`, as all other calls do."
    if locals_at(call[0], parameter.name, call[1]):
        return parameter.name, f"It passes `{shown(parameter.name)}` because the name matches."
    default = re.match(
        rb"\s*=\s*([\w:.-]+(?:\{\})?)\s*[,)>]", change.new_text.data[parameter.span.end :]
    )
    return default and (default[1], "")


def was_broken(merged: AuditedMerge, user: MergedFile, home: MergedFile) -> int | None:
    """The line of a call that did not fit `home` even before the merge, in a file it left alone."""
    text = user.text
    if user.is_changed or user.path.endswith(HEADERS):
        return None
    functions = (each for each in home.fork.symbols if each.kind == "function" and not each.owner)
    for symbol in functions:
        for at in uses_by(user, "fork", symbol.name) if not text.declarations(symbol.name) else ():
            call = _arguments(text, at, symbol, "parameters")
            if not call or text.is_optional(text.line_at(at)) or not can_mean(text, at, symbol):
                continue
            known = [
                each for _, each in unit_of(merged, user.path, home.path).declarations(symbol.name)
            ]
            known += home.fork.declarations(symbol.name)
            if all(
                each.parameters and not each.parameters.accept(len(call.items)) for each in known
            ):
                return text.line_at(at) + 1
    return None
