"""A C or C++ variable or field whose value upstream put inside a struct."""

import re
from collections import Counter
from collections.abc import Iterator

from ifu.audit.c.names import unit_of
from ifu.audit.file import MergedFile
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.fixes import Remedy
from ifu.model.value import decode
from ifu.port.edits import span_edits
from ifu.syntax.c.api import Symbol, plain_type
from ifu.syntax.guarded import GuardedSource

_AFTER_NAME = re.compile(rb"\w+(?:\[(?:[^][]|\[[^][]*\])*\])*+(?:(?:\.|->)(\w+))?")


def is_retyped(text: GuardedSource, old: Symbol) -> bool:
    now = [each for each in text.declarations(old.name) if each.owner == old.owner]
    is_variable = bool(now) and all(each.kind == "variable" for each in (old, *now))
    return is_variable and all(plain_type(each.type) != plain_type(old.type) for each in now)


def _members(merged: AuditedMerge, old: Symbol) -> Counter[bytes]:
    """The members that upstream reads through the name now, and did not before."""
    before, after = (
        Counter(
            found[1]
            for text in (merged.text(side, p) for p in merged.search_near(side, "c", old.name))
            for at in text.find(old.name)
            if (found := _AFTER_NAME.match(text.code, at)) and found[1]
        )
        for side in ("base", "upstream")
    )
    return Counter() if before else after


def unwrapped_uses(
    merged: AuditedMerge, home: MergedFile, old: Symbol, user: MergedFile, uses: list[int]
) -> Iterator[Hit]:
    is_retyped_here = is_retyped(home.text if home.is_settled else home.upstream, old)
    if not (is_retyped_here and (members := _members(merged, old))):
        return
    text, unit = user.text, unit_of(merged, user.path, home.path)
    declared = {each.offset for each in text.declarations(old.name)}
    # A line that the fork had before the merge cannot have meant the struct.
    known = set(user.fork.bare_lines())
    ends = [
        found.end()
        for at in uses
        if at not in declared and text.lines[text.line_at(at)].strip() in known
        if not text.code.endswith(b"sizeof(", 0, at) and unit.means(at, old)
        if (found := _AFTER_NAME.match(text.code, at)) and not found[1]
    ]
    if not ends:
        return
    name, ((member, _),) = decode(old.name), members.most_common(1)
    said = f"Upstream made `{name}` in {home.path} a struct"
    edits = span_edits(user.path, text.data, {(end, end): b"." + member for end in ends})
    doubt = f"`{decode(member)}` is the member that upstream reads most."
    yield Hit(
        "warning",
        user.path,
        text.line_at(ends[0]) + 1,
        name,
        f"{said}, and the fork still uses it as a `{decode(old.type)}`.",
        f"Its value is probably in `.{decode(member)}` now.",
        text.quote(map(text.line_at, ends)),
        Cause(home.path, text=old.name),
        remedy=Remedy("rename", f"{said}.", edits, doubt),
    )
