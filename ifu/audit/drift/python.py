"""Upstream's changes to Python modules, against the fork's own lines.

Each name on such a line is followed twice: in the fork's tree, and in the result.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ifu.audit.drift.successors import advice, python_successor
from ifu.audit.file import MergedFile
from ifu.audit.modules import Found, Missing, Modules, Place, Variable
from ifu.audit.references import Reference
from ifu.audit.view import AuditedMerge
from ifu.model.findings import Cause, Hit, Severity
from ifu.model.value import decode, encode
from ifu.syntax.outline import closing
from ifu.syntax.python_api import Import, Signature, parse_call
from ifu.text.quoting import shown


class Drift(NamedTuple):
    severity: Severity
    name: bytes
    message: str
    fix: str
    cause: Cause


def python_drift(merged: AuditedMerge, file: MergedFile) -> Iterator[Hit]:
    """What no longer fits on this file's own lines."""
    if not is_at_risk(merged, file):
        return
    found: dict[Drift, list[int]] = {}
    for offset, drift in _Reader(merged, file).drifts():
        found.setdefault(drift, []).append(file.text.line_at(offset))
    for (severity, name, message, fix, cause), lines in found.items():
        quoted = file.text.quote(lines)
        yield Hit(severity, file.path, lines[0] + 1, decode(name), message, fix, quoted, cause)


def is_at_risk(merged: AuditedMerge, file: MergedFile) -> bool:
    """The fork has lines in it, ROCm runs it, and upstream changed some Python."""
    has_own = file.is_carried and _upstream_changed_python(merged) and bool(file.own_lines)
    return has_own and merged.builds.is_built(file.path)


@lru_cache(maxsize=1)
def _upstream_changed_python(merged: AuditedMerge) -> bool:
    return any(c.old and path.endswith(".py") for path, c in merged.by_upstream.items())


class _Reader:
    def __init__(self, merged: AuditedMerge, file: MergedFile) -> None:
        self.merged, self.file, self.text = merged, file, file.text
        self.now, self.before = merged.modules, merged.modules_before
        self.references = merged.references(file)

    def drifts(self) -> Iterator[tuple[int, Drift]]:
        text, own = self.text, set(self.file.own_lines)
        broken = set()
        for each in text.python.imports:
            if (line := text.line_at(each.offset)) in own and (drift := self._import(each)):
                broken.add(each.bound)
                if not text.is_tried(line):
                    yield each.offset, drift
        for reference in self.references.on_own_lines:
            if reference.first.partition(b"(")[0] in broken:
                continue
            if reference.is_definition:
                drift = self._override(reference)
            else:
                drift = self._use(reference, *self.references.resolve(self.now, reference))
            if drift:
                yield reference.start, drift

    def _import(self, statement: Import) -> Drift | None:
        path = self.file.path
        now = self.now.imported(path, statement, whole=True)
        if isinstance(now, Missing):
            return self._gone(self.before.imported(path, statement, whole=True), now)
        where = (posixpath.dirname(path), statement.module)
        if now or self.now.locate(*where):
            return None
        module = self.before.locate(*where)
        return self._gone_module(module) if module else None

    def _use(self, reference: Reference, now: Found, is_bound: bool) -> Drift | None:
        if isinstance(now, Missing):
            if now.name in self.text.probed:
                return None
            return self._gone(self.references.resolve(self.before, reference)[0], now)
        if not reference.is_call or not isinstance(now, Place) or not now.scope:
            return None
        function = _callee(self.now, now)
        if not function and now.path in self.merged.by_upstream:
            return self._fields(reference, now)
        if not function or not function.scope or function.path not in self.merged.by_upstream:
            return None
        is_bound = is_bound or now.scope.is_class
        module = self.now.text(function.path).python
        written = module.brackets(function.scope)
        signature = module.signature(function.scope, is_bound)
        call = parse_call(self.text.code, reference.end)
        if not signature or not call:
            return None
        refusal = signature.refusal_of(call)
        # Only a default lets a call survive a parameter that was put before its arguments.
        if not refusal and (not call.args or signature.required.issuperset(signature.positional)):
            return None
        old = _callee(self.before, self.references.resolve(self.before, reference)[0])
        was = old and old.scope and self.before.text(old.path).python.signature(old.scope, is_bound)
        if not was or was.refusal_of(call):
            return None
        why = refusal or signature.shift_from(was, len(call.args))
        arguments = self.text.data[reference.end : closing(self.text.code, reference.end) + 1]
        # If the merge changed the call too, its arguments may have moved with the parameters.
        if not why or not (refusal or arguments in self.file.fork.data):
            return None
        name = decode(now.scope.name)
        return Drift(
            "error" if refusal else "warning",
            now.scope.name,
            f"The parameters of `{name}` in {function.path} changed, and this call no longer "
            f"fits: {why}.",
            f"Follow the new signature: {name}{shown(written)}.",
            _resigned_by(function.path, was, signature),
        )

    def _fields(self, reference: Reference, record: Place) -> Drift | None:
        """A class without `__init__`, such as a dataclass, takes its fields as keywords."""
        call = parse_call(self.text.code, reference.end)
        for name in (encode(each.arg) for each in (call.keywords if call else ()) if each.arg):
            if isinstance(now := self.now.member(record, name), Missing):
                old = self.references.resolve(self.before, reference)[0]
                if drift := self._gone(self.before.follow(old, [name]), now):
                    return drift
        return None

    def _override(self, reference: Reference) -> Drift | None:
        """A method of the fork's whose counterpart in a base class is gone or takes more."""
        name, scope = reference.first, self.text.python.scope_at(reference.start)
        if not scope or not scope.parent or scope.name != name or name.startswith(b"__"):
            return None
        now = self.now.inherited(Place(self.file.path, scope.parent), name)
        if now is None or (isinstance(now, Place) and now.path not in self.merged.by_upstream):
            return None
        owner = self.references.enclosing_class(self.before, reference.start)
        old = owner and self.before.inherited(owner, name)
        if not isinstance(old, Place) or not old.scope:
            return None
        if isinstance(now, Missing):
            drift = self._gone(old, now, "overrides")
            return drift and drift._replace(severity="warning")
        if not isinstance(now, Place) or not now.scope:
            return None
        own = self.text.python.signature(scope)
        was = self.before.text(old.path).python.signature(old.scope)
        new = self.now.text(now.path).python.signature(now.scope)
        if not own or not was or not new or own.takes_all_of(new) or not own.takes_all_of(was):
            return None
        written = shown(self.now.text(now.path).python.brackets(now.scope))
        return Drift(
            "error" if new.required != was.required else "warning",
            name,
            f"Upstream changed the parameters of `{decode(name)}` in {now.path}, and the fork "
            "still overrides it the old way.",
            f"Follow the new signature: {decode(name)}{written}.",
            _resigned_by(now.path, was, new),
        )

    def _gone_module(self, path: str) -> Drift:
        message = f"Upstream removed the module {path}, and the fork still imports it."
        fix = advice(self.merged.moved_to(path) or "")
        return Drift("error", encode(path), message, fix, Cause(path))

    def _gone(self, old: Found, now: Missing, verb: str = "uses") -> Drift | None:
        merged, name, home = self.merged, now.name, now.place.path
        if not isinstance(old, Place | Variable):
            return None
        if isinstance(old, Place) and not old.scope and not merged.entry("result", old.path):
            return self._gone_module(old.path)
        origin = next((path for path in (home, old.path) if _removes(merged, path, name)), None)
        what = f"`{decode(name)}` is no longer in {home}"
        what = f"Upstream removed `{decode(name)}` from {origin}" if origin else what
        fix = _whereabouts(merged, origin, name) if origin else "Restore it there."
        message = f"{what}, and the fork still {verb} it."
        is_dynamic = b"__getattr__" in self.now.text(home).python.names(now.place.scope)
        return Drift(
            "warning" if is_dynamic else "error", name, message, fix, Cause(origin or home, name)
        )


def _removes(merged: AuditedMerge, path: str, name: bytes) -> bool:
    """Whether it was upstream, and not the resolution."""
    old, new = merged.text("base", path), merged.text("upstream", path)
    return path in merged.by_upstream and bool(old.find(name)) and name not in new.python.names()


def _whereabouts(merged: AuditedMerge, home: str, name: bytes) -> str:
    defines = re.compile(rb"\n(?:(?:async +)?def +|class +)?%s\b *[(:=]" % name)
    for path in merged.search_near("upstream", "python", name):
        if path != home:
            texts = (merged.text(version, path).data for version in ("upstream", "base"))
            if defines.search(b"\n" + next(texts)) and not defines.search(b"\n" + next(texts)):
                return f"It moved to {path}."
    return advice(python_successor(name, merged.text("base", home), merged.text("upstream", home)))


def _callee(modules: Modules, found: Found) -> Place | None:
    if isinstance(found, Place) and found.scope and found.scope.is_class:
        found = modules.member(found, b"__init__")
    return found if isinstance(found, Place) else None


def _resigned_by(path: str, old: Signature, new: Signature) -> Cause:
    differing = (old.keywords ^ new.keywords) or (old.required ^ new.required)
    return Cause(path, encode(min(differing, default="")))
