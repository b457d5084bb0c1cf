"""A C++ declaration that upstream moved to another namespace, against the fork's lines."""

import re
from collections.abc import Iterator

from ifu.audit.c.names import can_mean, unit_of
from ifu.audit.drift.c.changes import severity_at
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.port.renames import Rename
from ifu.syntax.c.api import Symbol
from ifu.syntax.c.uses import access_at


def in_old_namespace(
    merged: AuditedMerge, home: MergedFile, old: Symbol, user: MergedFile, uses: list[int]
) -> Iterator[Hit]:
    if not (spaces := _new_namespaces(merged, home, old)):
        return
    text, was = user.text, b"".join(each + b"::" for each in old.namespaces)
    own = [each for each in text.declarations(old.name) if each.offset in uses]
    declared = unit_of(merged, user.path, home.path).declarations(old.name)
    if any(each.namespaces == old.namespaces and each not in own for _, each in declared):
        return
    defined = [e.offset for e in own if e.namespaces == old.namespaces and not e.owner]
    qualified = [at - len(was) for at in uses if was and text.code.endswith(was, 0, at)]
    # A directive in a header or an argument's type may still bring a bare name into reach.
    is_foreign = not text.has_word(spaces[-1]) and old.namespaces[: len(spaces)] != spaces
    bare = [at for at in uses if is_foreign and not access_at(text, at) and can_mean(text, at, old)]
    if (own and old.has_body) or not (stale := defined or qualified or bare):
        return
    rename = Rename(was + old.name, b"::".join((*spaces, old.name)), 0)
    yield Hit(
        severity_at(user, defined or qualified),
        user.path,
        text.line_at(stale[0]) + 1,
        decode(rename.old),
        f"Upstream moved `{decode(rename.old)}` to another namespace, and the fork still "
        f"{'defines' if defined else 'looks for'} it in the old one.",
        rename.advice,
        text.quote(map(text.line_at, stale)),
        Cause(home.path),
        remedy=rename.remedy(user.path, text.data, stale) if stale is qualified else None,
    )


def _new_namespaces(merged: AuditedMerge, home: MergedFile, old: Symbol) -> tuple[bytes, ...]:
    """Empty unless the old spelling is certain to miss it."""
    text = home.upstream
    found = {each.namespaces for each in text.declarations(old.name) if not each.is_member}
    if len(found) != 1 or old.namespaces in found or old.kind == "macro":
        return ()
    (spaces,) = found
    names = b"|".join((old.name, *spaces))
    leak = (
        rb'using [\w: ]*\b(?:%s);|inline namespace|namespace \w+ =|extern "|[A-Z_]NAMESPACE' % names
    )
    # The rename of a whole namespace is reported as such.
    opened = (merged.search("upstream", "c", b"namespace " + each) for each in old.namespaces[-1:])
    return spaces if all(map(any, opened)) and not re.search(leak, text.code) else ()
