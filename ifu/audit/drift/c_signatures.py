"""A C or C++ signature that one side changed, against the other side's definitions and calls."""

from collections.abc import Iterator
from itertools import pairwise

from ifu.audit.c_includes import sees
from ifu.audit.c_names import unit_of
from ifu.audit.drift.c_calls import stale_call
from ifu.audit.drift.c_changes import severity_at, touched_signatures, users_of
from ifu.audit.drift.c_definitions import stale_definition
from ifu.audit.drift.c_overloads import (
    SignatureChange,
    is_resigned,
    overloads,
    signature_change,
)
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import line_edits
from ifu.port.renames import spliced
from ifu.port.signatures import Reworded
from ifu.syntax.c_api import HEADERS, Symbol
from ifu.syntax.guarded import GuardedSource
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
    written = spliced(data, {each.span: each.text for each in rewordings})
    doubt = " ".join(dict.fromkeys(each.doubt for each in rewordings if each.doubt))
    return Remedy("signature", reason, line_edits(user.path, data, written), doubt)


def _cause(change: SignatureChange) -> Cause:
    text, new = change.new_text, change.current[0]
    end = new.parameters.span.end if new.parameters else new.offset
    span = text.lines[text.line_at(new.span.start) : text.line_at(end) + 1]
    fresh = [line for line in span if line not in change.old_text.lines] or span
    # A new parameter's name outlasts a later reformatting, which the line's text does not.
    names = new.parameters.names if new.parameters else ()
    unique = sorted(name for name in names if name and not change.old_text.has_word(name))
    return Cause(change.home.path, text=unique[0] if unique else fresh[0].strip())
