"""Python methods and attributes of objects whose class the fork's code does not spell out.

Only the name links such a use to a definition, so the whole tree must agree, and it is a warning.
"""

import re
from collections.abc import Iterator

from ifu.audit.drift.python.breakage import is_at_risk
from ifu.audit.drift.python.whereabouts import renamed
from ifu.audit.drift.renames import advice
from ifu.audit.file import MergedFile
from ifu.audit.lookups import Keys, indexed
from ifu.audit.python.modules import Namespace, Variable
from ifu.audit.python.references import References
from ifu.audit.view import AuditedMerge
from ifu.model.caching import cached_on_first
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.clauses import CallShape
from ifu.syntax.python.outline import Scope
from ifu.syntax.python.signatures import Signature
from ifu.text.words import words_of

# In each file, the offsets where the fork's own lines use a name after a dot, and their calls.
Uses = dict[MergedFile, dict[int, CallShape | None]]
_MEMBER = re.compile(rb"\.(\w+)")
_HEAD = re.compile(rb"def (\w+)\((?:[^:\n]++|:(?!\n)|\n(?![ \t]*+(?:async )?def ))*+")
_BY_NAME_ALONE = "Only the name shows that this object is of that class."


def member_drift(merged: AuditedMerge, home: MergedFile) -> Iterator[Hit]:
    """What the merge's change to this file breaks."""
    if not (home.is_changed and home.entry and not home.is_new and merged.index(_own_members)):
        return
    old, new = home.fork, home.text
    # Searching rules out most files before any is parsed.
    went = words_of(b" ".join(set(old.lines).difference(new.lines)))
    heads = [{(found[1], found[0]) for found in _HEAD.finditer(text.data)} for text in (old, new)]
    resigned = {name for name, _ in heads[0] - heads[1]}
    for name in sorted(merged.index(_own_members).among(went | resigned)):
        if not new.has_word(name) or (name in resigned and b"def %s(" % name not in new.data):
            yield from _removed(merged, home, name)
        elif name in resigned:
            yield from _resigned(merged, home, name)


@indexed
def _own_members(file: MergedFile) -> Keys:
    return set(_MEMBER.findall(file.own)) if file.language == "python" else set()


@cached_on_first
def _uses(merged: AuditedMerge, name: bytes) -> Uses:
    uses: Uses = {}
    for file in (each for each in merged.index(_own_members)[name] if is_at_risk(merged, each)):
        text = file.text
        # A string that spells it may make the attribute, as an option of argparse does.
        spelt = (b"--" + name, b"--" + name.replace(b"_", b"-"), b'"%s"' % name, b"'%s'" % name)
        if any(each in text.data for each in spelt):
            continue
        references = References(text, file.path, merged.modules)
        for statement in text.outline.statements_on(map(text.line_at, file.own_uses(name))):
            for each in text.python.references_in(statement):
                if name not in each.names[1:] or each.names[0] in references.imports:
                    continue
                index = each.names.index(name, 1)
                if not isinstance(references.resolve(each).at(index), Namespace | Variable):
                    call = each.call if index + 1 == len(each.names) else None
                    uses.setdefault(file, {})[each.offsets[index]] = call
    return uses


def _owners(text: GuardedSource, name: bytes) -> list[Scope]:
    scopes = {text.outline.scope_at(at) for at in text.find(name)}
    classes = {scope if scope.is_class else scope.parent for scope in scopes if scope}
    owners = (each for each in classes if each and name in text.python.names(each))
    return sorted(owners, key=lambda scope: scope.start)


def _removed(merged: AuditedMerge, home: MergedFile, name: bytes) -> Iterator[Hit]:
    if not (owners := _owners(home.fork, name)) or not (uses := _uses(merged, name)):
        return
    is_own = any(_owners(file.text, name) for file in merged.by_own_word("python")[name])
    who = "Upstream" if home.base.has_word(name) else "The merge"
    # Upstream's use of its own old name shows that something else supplies it.
    holders = merged.search("upstream", "python", name)
    if is_own or any(who == "Upstream" or _owners(merged.file(p).text, name) for p in holders):
        return
    message = f"{who} removed `{decode(name)}` from {home.path}, and the fork may still use it."
    rename = renamed(merged, Namespace(home.path, owners[0]), name)
    for file, offsets in uses.items():
        text, lines = file.text, sorted(map(file.text.line_at, offsets))
        remedy = rename and rename.remedy(file.path, text.data, offsets, _BY_NAME_ALONE)
        yield Hit(
            "warning",
            file.path,
            lines[0] + 1,
            decode(name),
            message,
            advice(rename),
            text.quote(lines),
            Cause(home.path, name),
            remedy=remedy,
        )


def _methods(text: GuardedSource, name: bytes) -> list[Signature | None]:
    scopes = (s for s in text.outline.scopes if s.name == name and s.parent and not s.is_class)
    return [text.python.signature(scope) for scope in scopes]


def _resigned(merged: AuditedMerge, home: MergedFile, name: bytes) -> Iterator[Hit]:
    old, new = _methods(home.fork, name), _methods(home.text, name)
    for file, calls in _uses(merged, name).items() if old != new else ():
        for offset, call in calls.items():
            if not call or not any(each and not each.refusal_of(call) for each in old):
                continue
            refusals = [each.refusal_of(call) if each else "" for each in new]
            if not refusals or not all(refusals):
                continue
            paths = merged.search("result", "python", b"def %s(" % name)
            others = (each for path in paths for each in _methods(merged.file(path).text, name))
            if all(each and each.refusal_of(call) for each in others) and not _has_namesake(
                merged, name, new
            ):
                line = file.text.line_at(offset)
                yield Hit(
                    "warning",
                    file.path,
                    line + 1,
                    decode(name),
                    f"Upstream changed the parameters of `{decode(name)}` in {home.path}, and this "
                    f"call may no longer fit: {refusals[0]}.",
                    "Follow the new signature.",
                    file.text.quote([line]),
                    Cause(home.path),
                )


def _has_namesake(merged: AuditedMerge, name: bytes, methods: list[Signature | None]) -> bool:
    """Upstream's own calls that fit none of them show that some library has such a method too."""
    texts = (
        merged.text("upstream", p) for p in merged.search("upstream", "python", b".%s(" % name)
    )
    uses = (each for text in texts for each in text.python.references_to(name))
    calls = (each.call for each in uses if each.call and each.names[-1] == name)
    return any(all(each and each.refusal_of(call) for each in methods) for call in calls)
