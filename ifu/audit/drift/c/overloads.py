"""How the overloads of one C or C++ name changed."""

from typing import Literal, NamedTuple

from ifu.audit.drift.c.changes import users_of, uses_by
from ifu.audit.file import MergedFile
from ifu.audit.trees import ParentName
from ifu.audit.view import AuditedMerge
from ifu.port.signatures import Resigning, Reworded
from ifu.syntax.c.api import Symbol, plain_type
from ifu.syntax.guarded import GuardedSource
from ifu.text.diff import similarity

Part = Literal["parameters", "template"]


class SignatureChange(NamedTuple):
    """The overloads of one name, in the text that `author` wrote against and as they are now."""

    author: ParentName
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


def overloads(text: GuardedSource, like: Symbol) -> list[Symbol]:
    return [
        each
        for each in text.declarations(like.name)
        if each.owner == like.owner
        and (each.parameters or each.template)
        and text.side_at(each.offset) != "cuda"
    ]


def signature_change(
    merged: AuditedMerge, author: ParentName, home: MergedFile, old: GuardedSource, like: Symbol
) -> SignatureChange | None:
    new = home.text
    if not home.is_settled:
        # Whatever the answer to the conflict, the other side's change must survive it.
        new = home.upstream if author == "fork" else home.fork
    elif author == "fork" and _must_match_cuda(merged, home, like):
        new = home.upstream
    current = overloads(new, like)
    sides = (home.fork, home.upstream)
    if not home.is_settled and all(is_resigned(home.base, side, like) for side in sides):
        current = _with_both_sides(home, current)
    if author == "fork" and new is home.text and home.is_carried:
        own = uses_by(home, "fork", like.name)
        current = [e for e in current if not (e.has_body and e.offset in own)] or current
    kept = list(map(_shape, current))
    retired = [each for each in overloads(old, like) if _shape(each) not in kept]
    return (
        SignatureChange(author, home, old, new, retired, current) if retired and current else None
    )


def _must_match_cuda(merged: AuditedMerge, home: MergedFile, like: Symbol) -> bool:
    """Upstream's declaration is in a CUDA arm, and its calls reach the fork's in the other arm."""
    sides = {home.text.side_at(each.offset) for each in home.text.declarations(like.name)}
    return sides == {"cuda", "hip"} and any(users_of(merged, home, "upstream", like.name))


def _with_both_sides(home: MergedFile, current: list[Symbol]) -> list[Symbol]:
    """Upstream's parameters, and then those that only the fork added. Nothing for overloads."""
    if len(current) != 1:
        return []
    base, fork, upstream = (
        [each.parameters for each in overloads(text, current[0]) if each.parameters]
        for text in (home.base, home.fork, home.upstream)
    )
    if not (len(base) == len(fork) == len(upstream) == 1 and (own := current[0].parameters)):
        return []
    known = (*base[0].names, *upstream[0].names)
    added = tuple(each for each in fork[0].items if each.name not in known)
    if len(fork[0].items) <= len(base[0].items):
        added = ()
    return [current[0]._replace(parameters=own._replace(items=upstream[0].items + added))]


def is_resigned(one: GuardedSource, other: GuardedSource, like: Symbol) -> bool:
    return [*map(_shape, overloads(one, like))] != [*map(_shape, overloads(other, like))]


class StaleUse(NamedTuple):
    """A definition or a call that has not followed."""

    offset: int
    what: str
    resigning: Resigning | None
    is_certain: bool
    rewordings: list[Reworded]
