"""A C or C++ function whose parameters upstream changed, and the fork's definitions and calls."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ifu.audit.c_names import can_mean
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.syntax.c_api import HEADERS, Parameters, Symbol, argument_count
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import listed, shown
from ifu.text.words import words_of


class Overloads(NamedTuple):
    retired: list[Parameters]
    current: list[Parameters]

    def is_stale(self, own: Parameters) -> bool:
        """A HIP twin may spell its types differently, so the number of parameters counts too."""
        if any(own.types == each.types for each in self.current):
            return False
        is_old = any(own.types == each.types for each in self.retired)
        return is_old or len(own.types) in _counts(self.retired) - _counts(self.current)


def _counts(overloads: list[Parameters]) -> set[int]:
    return {len(each.types) for each in overloads}


def _parameters(symbols: Iterable[Symbol]) -> list[Parameters]:
    return [parameters for each in symbols if (parameters := each.parameters)]


def resigned(
    merged: AuditedMerge,
    upstream: tuple[MergedFile, GuardedSource],
    name: bytes,
    users: list[MergedFile],
) -> Iterator[Hit]:
    home, new = upstream
    declared = [each for each in new.declarations(name) if each.parameters]
    current = _parameters(declared)
    kept = {(each.types, each.required) for each in current}
    old = _parameters(home.base.declarations(name))
    retired = [each for each in old if (each.types, each.required) not in kept]
    if not retired or not current:
        return
    owners = {each.owner for each in declared}
    for user in users:
        # The fork may have changed the declaration as well.
        own = user.own_uses(name) if user is home else []
        shared = [s for s in home.text.declarations(name) if s.offset not in own]
        overloads = Overloads(retired, current + _parameters(shared))
        stale = _stale_definitions(home, user, declared, overloads)
        calls = _stale_calls(merged, user, declared, overloads, stale)
        if not (stale or calls) or not merged.builds.is_built(user.path):
            continue
        lines = [user.text.line_at(at) for at in (*stale, *calls)]
        # A method of that name may be another class's, and types may convert.
        is_sure = owners == {b""} or any(map(user.text.has_word, owners))
        is_sure &= bool(calls) or user is not home or _counts(retired) != _counts(current)
        yield Hit(
            "error" if is_sure else "warning",
            user.path,
            lines[0] + 1,
            decode(name),
            f"Upstream changed the parameters of `{decode(name)}` in {home.path}, and the fork "
            f"still {'defines' if stale else 'calls'} it the old way.",
            f"Follow the new declaration: {_difference(retired[0], current[0])}.",
            (*user.text.quote(lines), f"now: {decode(name)}({shown(declared[0].written or b'')})"),
            _cause(home, new, declared[0], retired[0]),
        )


def _stale_definitions(
    home: MergedFile, user: MergedFile, declared: list[Symbol], overloads: Overloads
) -> list[int]:
    name = declared[0].name
    own, owners = user.own_uses(name), {each.owner for each in declared}
    local = [each for each in user.text.declarations(name) if each.offset in own]
    # A derived class overrides a method, but a method is no twin of a free function.
    local = [each for each in local if bool(each.owner) in map(bool, owners)]
    local = [each for each in local if any(can_mean(user.text, each.offset, d) for d in declared)]
    if any(p.types == each.types for p in _parameters(local) for each in overloads.current):
        return []
    if home.text and home.own_line_set.issuperset(home.text.uses_on_hip(name)):
        return []  # HIP never sees upstream's version, so the fork's is free to differ
    return [s.offset for s in local if (p := s.parameters) and overloads.is_stale(p)]


def _stale_calls(
    merged: AuditedMerge,
    user: MergedFile,
    declared: list[Symbol],
    overloads: Overloads,
    stale: list[int],
) -> list[int]:
    text, name = user.text, declared[0].name
    local = text.declarations(name)
    usable = overloads.current + _parameters(each for each in local if each.offset not in stale)
    calls = {
        at: count
        for at in set(user.own_uses(name)) - {each.offset for each in local}
        if (count := argument_count(text.code, at + len(name))) is not None
        and any(each.accept(count) for each in overloads.retired)
        and not any(each.accept(count) for each in usable)
        and any(can_mean(text, at, each) for each in declared)
    }
    # The fork's own headers may declare another function of that name.
    for file in merged.by_own_word("c")[name] if calls else ():
        if file is not user and file.path.endswith(HEADERS):
            own = file.own_uses(name)
            usable += _parameters(
                each
                for each in file.text.declarations(name)
                if each.offset in own and not each.has_body
            )
    return sorted(at for at, count in calls.items() if not any(p.accept(count) for p in usable))


def _difference(old: Parameters, new: Parameters) -> str:
    parts = [
        f"it {verb} {listed(names)}"
        for verb, one, other in (("adds", new, old), ("drops", old, new))
        if (names := [decode(name) for name in one.names if name and name not in other.names])
    ]
    return " and ".join(parts) or "its types or defaults changed"


def _cause(home: MergedFile, upstream: GuardedSource, symbol: Symbol, old: Parameters) -> Cause:
    first = upstream.line_at(symbol.offset)
    span = upstream.lines[first : first + (symbol.written or b"").count(b"\n") + 1]
    fresh = [line for line in span if line not in home.base.lines] or span
    gained = {name for each in _parameters([symbol]) for name in each.names} - set(old.names)
    # A new parameter's name outlasts a later reformatting, which the line's text does not.
    unique = sorted(name for name in gained if not home.base.has_word(name))
    line = next((line for line in fresh if words_of(line) & gained), fresh[0])
    return Cause(home.path, text=unique[0] if unique else line.strip())
