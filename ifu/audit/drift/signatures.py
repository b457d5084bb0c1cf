"""A C or C++ signature that one side changed, against the other side's definitions and calls."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

from ifu.audit.c_includes import sees
from ifu.audit.c_names import can_mean, unit_of
from ifu.audit.drift.c_changes import Author, severity_at, touched_signatures, users_of, uses_by
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import line_edits
from ifu.port.renames import spliced
from ifu.port.signatures import Resigning, Reworded
from ifu.syntax.c_api import HEADERS, Parameters, Symbol, plain_type
from ifu.syntax.c_uses import Arguments, call_arguments, locals_at, template_arguments
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.source import Span
from ifu.text.diff import similarity
from ifu.text.quoting import shown
from ifu.text.words import names_in, squeeze, words_of

Users = list[tuple[MergedFile, list[int]]]
Part = Literal["parameters", "template"]
_LITERALS = {b"true", b"false", b"NULL", b"nullptr", b"std", b"c10", b"nullopt", b"f"}


class _Change(NamedTuple):
    """The overloads of one name, in the text that `author` wrote against and as they are now."""

    author: Author
    home: MergedFile
    old_text: GuardedSource
    new_text: GuardedSource
    retired: list[Symbol]
    current: list[Symbol]

    @property
    def symbol(self) -> Symbol:
        return self.retired[0]

    def resigning(self, old: Symbol, part: Part) -> tuple[Resigning, Symbol] | None:
        """From a retired overload to the one that is most like it."""
        was = getattr(old, part)
        now = [each for each in self.current if was and getattr(each, part)]
        if not now:
            return None
        new = max(now, key=lambda each: similarity(was.names, getattr(each, part).names))
        return Resigning(was, getattr(new, part), self.new_text.data), new


def _shape(symbol: Symbol) -> object:
    lists = (symbol.parameters, symbol.template)
    shapes = [(each.types, each.names, each.required, each.is_variadic) for each in lists if each]
    return shapes, plain_type(symbol.type), b"const" in symbol.suffix


def _overloads(text: GuardedSource, like: Symbol) -> list[Symbol]:
    return [
        each
        for each in text.declarations(like.name)
        if each.owner == like.owner
        and (each.parameters or each.template)
        and text.side_at(each.offset) != "cuda"
    ]


def _change(
    merged: AuditedMerge, author: Author, home: MergedFile, old: GuardedSource, like: Symbol
) -> _Change | None:
    new = home.text
    if not home.is_settled:
        # Whatever the answer to the conflict, the other side's change must survive it.
        new = home.upstream if author == "fork" else home.fork
    elif author == "fork" and _must_match_cuda(merged, home, like):
        new = home.upstream
    current = _overloads(new, like)
    if len(current) == 1 and not home.is_settled:
        current = [_with_both_sides(author, home, current[0])]
    if author == "fork" and new is home.text and home.is_carried:
        own = uses_by(home, "fork", like.name)
        current = [e for e in current if not (e.has_body and e.offset in own)] or current
    kept = list(map(_shape, current))
    retired = [each for each in _overloads(old, like) if _shape(each) not in kept]
    return _Change(author, home, old, new, retired, current) if retired and current else None


def _must_match_cuda(merged: AuditedMerge, home: MergedFile, like: Symbol) -> bool:
    """Upstream's declaration is in a CUDA arm, and its calls reach the fork's in the other arm."""
    sides = {home.text.side_at(each.offset) for each in home.text.declarations(like.name)}
    return sides == {"cuda", "hip"} and any(users_of(merged, home, "upstream", like.name))


def _with_both_sides(author: Author, home: MergedFile, new: Symbol) -> Symbol:
    """With the parameters that `author` added too. The fork's come last."""
    mine = _overloads(home.fork if author == "fork" else home.upstream, new)
    base = _overloads(home.base, new)
    if not (len(mine) == len(base) == 1 and new.parameters):
        return new
    own, old = (each[0].parameters or new.parameters for each in (mine, base))
    known = (*old.names, *new.parameters.names)
    added = tuple(each for each in own.items[len(old.items) :] if each.name not in known)
    items, shared = new.parameters.items, len(old.items)
    items = items + added if author == "fork" else items[:shared] + added + items[shared:]
    return new._replace(parameters=new.parameters._replace(items=items))


def is_resigned(one: GuardedSource, other: GuardedSource, like: Symbol) -> bool:
    return [*map(_shape, _overloads(one, like))] != [*map(_shape, _overloads(other, like))]


def resigned(
    merged: AuditedMerge, base: GuardedSource, home: MergedFile, symbol: Symbol, users: Users
) -> Iterator[Hit]:
    """A symbol of `base`, which upstream now declares in `home`, against the fork's lines."""
    if is_resigned(base, home.upstream, symbol):
        old = home.fork if _overloads(home.fork, symbol) else base
        if change := _change(merged, "fork", home, old, symbol):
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
            if is_changed and (change := _change(merged, "upstream", home, home.upstream, symbol)):
                seeing = (each for each in users if sees(merged, each[0], home))
                yield from (hit for each in seeing for hit in _broken(merged, change, *each))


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


class _Stale(NamedTuple):
    offset: int
    what: str
    resigning: Resigning | None
    is_certain: bool
    rewordings: list[Reworded]


def _broken(
    merged: AuditedMerge, change: _Change, user: MergedFile, uses: list[int]
) -> Iterator[Hit]:
    text, name, home = user.text, change.symbol.name, change.home
    unit = unit_of(merged, user.path, home.path)
    uses = [at for at in uses if unit.means(at, change.symbol) is not False]
    own = [each for each in text.declarations(name) if each.offset in uses]
    stale = [found for each in own if (found := _stale_definition(merged, change, user, each))]
    defined = {each.offset for each in stale}
    for at in sorted(set(uses) - {each.offset for each in own}):
        stale += _stale_call(merged, change, user, at, defined)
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
        severity_at(user, sure, bool(sure)),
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
    written = spliced(data, {each.span: each.text for each in rewordings})
    doubt = " ".join(dict.fromkeys(each.doubt for each in rewordings if each.doubt))
    return Remedy("signature", reason, line_edits(user.path, data, written), doubt)


def _types(symbols: Iterable[Symbol]) -> list[tuple[bytes, ...]]:
    return [each.parameters.types for each in symbols if each.parameters]


def _stale_definition(
    merged: AuditedMerge, change: _Change, user: MergedFile, own: Symbol
) -> _Stale | None:
    if own.kind != "function" or not own.parameters or change.symbol.kind != "function":
        return None
    types, current = own.parameters.types, _types(change.current)
    if types in current:
        return _stale_result(change, user, own, change.current[current.index(types)])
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
    return _Stale(own.offset, "parameters", found[0], True, rewordings)


def _is_overload(merged: AuditedMerge, change: _Change, user: MergedFile, own: Symbol) -> bool:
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


def _stale_result(change: _Change, user: MergedFile, own: Symbol, new: Symbol) -> _Stale | None:
    def result(symbol: Symbol) -> tuple[bytes, bool]:
        return plain_type(symbol.type), b"const" in symbol.suffix

    if result(own) == result(new) or result(own) not in map(result, change.retired):
        return None
    what = "return type" if result(own)[0] != result(new)[0] else "constness"
    return _Stale(own.offset, what, None, True, _new_result(change, user, own, new))


def _new_result(change: _Change, user: MergedFile, own: Symbol, new: Symbol) -> list[Reworded]:
    if plain_type(own.type) != plain_type(change.symbol.type) or own.type == new.type:
        return []
    at = user.text.code.rfind(own.type, own.span.start, own.offset)
    if at < 0 or plain_type(own.type) == plain_type(new.type):
        return []
    doubt = f"Its body still returns `{shown(own.type)}`."
    return [Reworded(Span(at, at + len(own.type)), new.type, doubt)]


def _arguments(text: GuardedSource, at: int, symbol: Symbol, part: Part) -> Arguments | None:
    end = at + len(symbol.name)
    if part == "template":
        return template_arguments(text.code, end)
    return call_arguments(text, end, symbol.name == symbol.owner)


def _accepts(symbol: Symbol, part: Part, count: int) -> bool:
    listed: Parameters | None = getattr(symbol, part)
    if not (listed and part == "template" and symbol.kind == "function" and symbol.parameters):
        return bool(listed and listed.accept(count))
    # A function's last template parameters may be deduced from its arguments.
    deduced = words_of(b" ".join(symbol.parameters.types))
    rest = (each for each in listed.items[count:] if not each.is_optional and each.name)
    return listed.accept(max(count, listed.required)) and all(e.name in deduced for e in rest)


def _stale_call(
    merged: AuditedMerge, change: _Change, user: MergedFile, at: int, defined: set[int]
) -> Iterator[_Stale]:
    text, symbol = user.text, change.symbol
    unit = unit_of(merged, user.path, change.home.path)
    parts: tuple[Part, ...] = ("parameters", "template")
    for part in parts:
        if not (call := _arguments(text, at, symbol, part)):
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
                yield _Stale(at, "return type", None, new.type == b"void", [])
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
        yield _Stale(at, what, resigning, is_certain, [reworded] if reworded else [])


def _is_shifted(change: _Change, user: MergedFile, call: Arguments, resigning: Resigning) -> bool:
    """The call still fits, is as its author left it, and now feeds other parameters."""
    moved = (was for now, was in enumerate(resigning.origins) if was is not None and was != now)
    parent = user.fork if change.author == "fork" else user.upstream
    written = user.text.data[call.span.start - 1 : call.span.end + 1]
    return any(was < len(call.items) for was in moved) and written in parent.data


def _takes_old_result(text: GuardedSource, at: int, old: Symbol, new: Symbol) -> bool:
    before = text.code[text.offsets[text.line_at(at)] : at]
    taken = re.fullmatch(rb"\s*(?:(.*)\b\w+\s*)=\s*(?:\w+(?:::|\.|->))*", before)
    if not taken or plain_type(old.type) == plain_type(new.type):
        return False
    is_wrapped = b"<" in new.type and b"<" not in old.type
    return new.type == b"void" or (is_wrapped and plain_type(taken[1]) == plain_type(old.type))


def _rivals(
    merged: AuditedMerge, change: _Change, user: MergedFile, stale: set[int]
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
    change: _Change,
    new: Symbol,
    part: Part,
    call: tuple[GuardedSource, int],
    place: int,
) -> tuple[bytes, str] | None:
    """What the calls of the side that added a parameter give it, and a doubt."""
    side: Author = "upstream" if change.author == "fork" else "fork"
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


def _cause(change: _Change) -> Cause:
    text, new = change.new_text, change.current[0]
    end = new.parameters.span.end if new.parameters else new.offset
    span = text.lines[text.line_at(new.span.start) : text.line_at(end) + 1]
    fresh = [line for line in span if line not in change.old_text.lines] or span
    # A new parameter's name outlasts a later reformatting, which the line's text does not.
    names = new.parameters.names if new.parameters else ()
    unique = sorted(name for name in names if name and not change.old_text.has_word(name))
    return Cause(change.home.path, text=unique[0] if unique else fresh[0].strip())
