"""One side's Python classes, against what the other side made of their base classes."""

from collections.abc import Iterator

from ifu.audit.drift.python.whereabouts import renamed
from ifu.audit.file import MergedFile
from ifu.audit.python.modules import MissingName, Modules, Namespace
from ifu.audit.trees import ParentName
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit
from ifu.model.value import decode, encode
from ifu.port.overrides import with_new_parameters
from ifu.syntax.python.api import offset_of
from ifu.syntax.python.outline import Scope
from ifu.text.quoting import listed


def inheritance_drift(
    merged: AuditedMerge, file: MergedFile, parent: ParentName, lines: list[int]
) -> Iterator[Hit]:
    """For the classes and methods whose heads are on these lines, which came from `parent`."""
    now, before, path = merged.modules, merged.modules_in(parent), file.path_in(parent)
    text, heads = now.text(file.path), set(lines)
    for scope in text.outline.scopes:
        owner = scope if scope.is_class else scope.parent
        if not owner or text.line_at(scope.start) not in heads:
            continue
        here, was = Namespace(file.path, owner), before.text(path).python.counterpart(owner)
        if not was or not any(now.has_changed_from(before, b) for b in now.ancestors(here)[1:]):
            continue
        if scope.is_class:
            yield from _new_abstract_members(now, here, before, Namespace(path, was))
            if parent == "fork":
                yield from _new_stubs(merged, here, Namespace(path, was))
        elif not scope.name.startswith(b"__"):
            yield from _override(merged, file, scope, before, Namespace(path, was))


def _unimplemented(modules: Modules, owner: Namespace) -> dict[bytes, Namespace]:
    found: dict[bytes, Namespace] = {}
    for path, scope in reversed(modules.ancestors(owner)):
        python, outline = modules.text(path).python, modules.text(path).outline
        for name, (first, *_) in python.names(scope).items():
            if isinstance(first, Scope):
                is_abstract = any(d.startswith(b"abstract") for d in python.decorators(first))
                found.pop(name, None)
                found |= {name: Namespace(path, first)} if is_abstract else {}
            elif outline.scope_at(offset_of(first)) == scope:
                found.pop(name, None)
    return found


def _new_abstract_members(
    now: Modules, here: Namespace, before: Modules, was: Namespace
) -> Iterator[Hit]:
    """A class that had some before is not meant to be instantiated."""
    assert here.scope
    if not (lacking := _unimplemented(now, here)) or _unimplemented(before, was):
        return
    bases = (b for p, s in now.ancestors(here) if s for b in now.text(p).python.bases(s))
    is_enforced = any(base.endswith((b"ABC", b"ABCMeta", b"Protocol")) for base in bases)
    name, first = min(lacking.items())
    text, names = now.text(here.path), listed(sorted(map(decode, lacking)))
    line, owner = text.line_at(here.scope.start), decode(here.scope.name)
    yield Hit(
        "error" if is_enforced else "warning",
        here.path,
        line + 1,
        f"abstract {owner}",
        f"`{owner}` lacks {names}, which {first.path} now declares abstract"
        + (", so it cannot be instantiated." if is_enforced else "."),
        f"Implement {names} in `{owner}`.",
        text.quote([line]),
        Cause(first.path, name),
        tuple(sorted(lacking)),
    )


def _new_stubs(merged: AuditedMerge, here: Namespace, was: Namespace) -> Iterator[Hit]:
    """New methods of a base that only raise, where upstream gave its own subclasses real ones."""
    now, before = merged.modules, merged.modules_before
    assert here.scope
    for path, base in now.ancestors(here)[1:]:
        home = now.text(path)
        for name, (method, *_) in home.python.names(base).items():
            if not isinstance(method, Scope) or method.is_class or not base:
                continue
            body = [s.code for s in home.outline.statements_in(method)[1:] if s.code[:1] != b'"']
            if len(body) != 1 or not body[0].startswith(b"raise NotImplementedError"):
                continue
            is_new = isinstance(before.member(was, name), MissingName)
            if (
                not is_new
                or now.member(here, name) != Namespace(path, method)
                or name in _unimplemented(now, here)
            ):
                continue
            holders = merged.search_near("upstream", "python", b"def %s(" % name)
            if sum(merged.text("upstream", p).code.count(b"def %s(" % name) for p in holders) > 1:
                text, owner = now.text(here.path), decode(here.scope.name)
                line = text.line_at(here.scope.start)
                yield Hit(
                    "warning",
                    here.path,
                    line + 1,
                    f"{owner}.{decode(name)}",
                    f"`{owner}` lacks `{decode(name)}`, which upstream added to its own classes. "
                    f"The one that it inherits from {path} raises NotImplementedError.",
                    f"Implement `{decode(name)}` in `{owner}`.",
                    text.quote([line]),
                    Cause(path, name),
                )


def _override(
    merged: AuditedMerge, file: MergedFile, method: Scope, before: Modules, owner: Namespace
) -> Iterator[Hit]:
    """A method whose counterpart in a base class is gone or takes more."""
    modules, name = merged.modules, decode(method.name)
    text, is_forks = modules.text(file.path), before is merged.modules_before
    now = modules.inherited(Namespace(file.path, method.parent), method.name)
    old = before.inherited(owner, method.name)
    if not isinstance(old, Namespace) or not old.scope:
        return
    line = text.line_at(method.start)
    place, quoted = (file.path, line + 1, name), text.quote([line])
    if isinstance(now, MissingName) and is_forks:
        rename = renamed(merged, old.owner, method.name)
        # A method that is still called by its name has only stopped being an override.
        uses = text.python.references_to(method.name)
        if uses and not rename:
            return
        calls = (each.offsets[1] for each in uses if each.names == (b"self", method.name))
        inside = [
            at for at in calls if (s := text.outline.scope_at(at)) and s.parent == method.parent
        ]
        offsets = [method.name_end - len(method.name), *inside]
        yield Hit(
            "warning",
            *place,
            f"Upstream removed `{name}` from {old.path}, and the fork still overrides it.",
            rename.advice if rename else "Override what replaced it, or remove it.",
            quoted,
            Cause(old.path, method.name),
            remedy=rename.remedy(file.path, text.data, offsets) if rename else None,
        )
    if not isinstance(now, Namespace) or not now.scope:
        return
    own, was, new = text.python.signature(method), before.signature(old), modules.signature(now)
    if not own or not was or not new or not own.takes_all_of(was):
        return
    shift = new.shift_from(was, len(was.positional)) and own.positional == was.positional
    is_short = own.required - new.keywords and len(own.required) > len(new.positional)
    if own.takes_all_of(new) and not (shift or (is_short and was != new)):
        return
    bases = (before.text(old.path), old.scope), (modules.text(now.path), now.scope)
    yield Hit(
        "error" if new.required != was.required else "warning",
        *place,
        f"Upstream changed the parameters of `{name}` in {now.path}, and the fork still overrides "
        "it the old way."
        if is_forks
        else f"The fork changed the parameters of `{name}` in {now.path}, and upstream's new "
        "override lacks them.",
        f"Follow the new signature: {name}({modules.parameters_shown(now)}).",
        quoted,
        Cause(now.path, encode(new.first_change_from(was))) if is_forks else None,
        remedy=with_new_parameters(file.path, (text, method), *bases) if is_forks else None,
    )
