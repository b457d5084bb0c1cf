"""Upstream's changes to Python modules, against the fork's own lines.

Each name on such a line is followed twice: in the fork's tree, and in the result.
"""

import ast
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ifu.audit.merged import File
from ifu.audit.model import Cause, Hit, Severity
from ifu.audit.modules import Found, Missing, Modules, Place, Variable
from ifu.audit.successors import advice, successor
from ifu.audit.text import shown
from ifu.audit.view import View
from ifu.syntax.outline import Scope
from ifu.syntax.python_api import Import, Signature, parse_call
from ifu.value import decode, encode

_CHAIN = re.compile(rb"(?<![\w.])(?:def +)?(super\(\)|[A-Za-z_]\w*+)((?:\.\w+)*+)(\()?")
_TYPED = re.compile(rb"[\s(,](\w++)(?: += *(?:([\w.]+)\(|(?!=))|: *([\w.]+))")


class Drift(NamedTuple):
    severity: Severity
    name: bytes
    message: str
    fix: str
    cause: Cause


def python_drift(merged: View) -> Iterator[Hit]:
    if not any(c.old and path.endswith(".py") for path, c in merged.by_upstream.items()):
        return
    for file in merged.carried:
        if file.language != "python" or not file.own_lines:
            continue
        found: dict[Drift, list[int]] = {}
        for line, drift in _Reader(merged, file).drifts():
            found.setdefault(drift, []).append(line)
        for (severity, name, message, fix, cause), lines in found.items():
            if merged.builds.is_built(file.path):
                quoted = file.text.quote(lines)
                yield Hit(
                    severity, file.path, lines[0] + 1, decode(name), message, fix, quoted, cause
                )


class _Reader:
    def __init__(self, merged: View, file: File) -> None:
        self.merged, self.file, self.text = merged, file, file.text
        self.now, self.before = merged.modules, merged.modules_before
        self._assignments = cache(self._read_assignments)
        self.imports = {each.bound: each for each in self.text.module.imports}

    def drifts(self) -> Iterator[tuple[int, Drift]]:
        text, own = self.text, set(self.file.own_lines)
        broken = set()
        for each in text.module.imports:
            if (line := text.line_at(each.offset)) in own and (drift := self._import(each)):
                broken.add(each.bound)
                yield line, drift
        for line in sorted(own | self._call_heads(own)):
            for chain in _CHAIN.finditer(text.code, text.offsets[line], text.offsets[line + 1]):
                if chain[1] in broken or not (chain[2] or chain[3]):
                    continue
                is_definition = chain.start(1) > chain.start()
                if drift := self._override(chain) if is_definition else self._use(chain):
                    yield line, drift

    def _call_heads(self, own: set[int]) -> set[int]:
        """Where the calls start that the fork added an argument to."""
        heads, lines = set(), self.text.code_lines
        for line in own if self.file.upstream else ():
            while (
                line > 0 and line - 1 not in own and lines[line - 1].rstrip()[-1:] in (b",", b"(")
            ):
                line -= 1
            heads.add(line)
        return heads

    def _import(self, statement: Import) -> Drift | None:
        path = self.file.path
        now = self.now.imported(path, statement, whole=True)
        if isinstance(now, Place | Variable):
            return None
        folder = posixpath.dirname(self.file.paths.fork)
        module = self.before.locate(folder, statement.module)
        if module and not self.now.locate(posixpath.dirname(path), statement.module):
            return self._gone_module(module)
        if now is None:
            return None
        return self._gone(self.before.imported(self.file.paths.fork, statement, whole=True), now)

    def _gone_module(self, path: str) -> Drift:
        message = f"Upstream removed the module {path}, and the fork still imports it."
        return Drift(
            "error", encode(path), message, advice(self.merged.moved_to(path) or ""), Cause(path)
        )

    def _resolve(self, modules: Modules, chain: re.Match[bytes]) -> tuple[Found, bool]:
        """What it names, and whether through an instance."""
        first, names = chain[1], chain[2].split(b".")[1:]
        path = self.file.path if modules is self.now else self.file.paths.fork
        if first in (b"self", b"cls", b"super()"):
            owner = self._class(modules, path, chain.start())
            if owner and names and first == b"super()":
                return modules.follow(modules.inherited(owner, names[0]), names[1:]), True
            return modules.follow(owner, names) if names else None, True
        start, is_instance = self._named(modules, path, first), False
        if start is None and names and (kind := self._type_of(first, chain.start())):
            head, *rest = kind.split(b".")
            start, is_instance = modules.follow(self._named(modules, path, head), rest), True
            if not (isinstance(start, Place) and start.scope and start.scope.is_class):
                return None, False
        return modules.follow(start, names), is_instance

    def _named(self, modules: Modules, path: str, name: bytes) -> Found:
        if name in self.imports:
            return modules.imported(path, self.imports[name])
        if self.file.is_changed and name in self.text.module.names():
            found = modules.member(Place(path), name)
            return found if isinstance(found, Place) else None
        return None

    def _type_of(self, variable: bytes, offset: int) -> bytes | None:
        """From `x = Class(...)` or `x: Class`, if the function says it just once."""
        said = self._assignments(self.text.module.scope_at(offset)).get(variable, set())
        return next(iter(said)) if len(said) == 1 else None

    def _read_assignments(self, scope: Scope | None) -> dict[bytes, set[bytes]]:
        body = self.text.code[scope.start : scope.end] if scope else self.text.code
        found: dict[bytes, set[bytes]] = {}
        for variable, constructor, annotation in _TYPED.findall(body):
            found.setdefault(variable, set()).add(constructor or annotation)
        return found

    def _class(self, modules: Modules, path: str, offset: int) -> Place | None:
        scope = self.text.module.scope_at(offset)
        owner = scope.parent if scope and not scope.is_class else None
        if owner is None or modules is self.now:
            return owner and Place(path, owner)
        found = modules.member(Place(path), owner.name)
        return found if isinstance(found, Place) and found.scope else None

    def _use(self, chain: re.Match[bytes]) -> Drift | None:
        now, bound = self._resolve(self.now, chain)
        if isinstance(now, Missing):
            return self._gone(self._resolve(self.before, chain)[0], now)
        if not chain[3] or not isinstance(now, Place) or not now.scope:
            return None
        function = _callee(self.now, now)
        if not function or not function.scope or function.path not in self.merged.by_upstream:
            return None
        bound = bound or now.scope.is_class
        module = self.now.text(function.path).module
        written = module.brackets(function.scope)
        if function.scope.name + written in self.before.text(function.path).code:
            return None
        signature = module.signature(function.scope, bound)
        call = parse_call(self.text.code, chain.end() - 1)
        if not signature or not call or not (refusal := _refusal(signature, call)):
            return None
        old = _callee(self.before, self._resolve(self.before, chain)[0])
        was = old and old.scope and self.before.text(old.path).module.signature(old.scope, bound)
        if not was or _refusal(was, call):
            return None
        name = decode(now.scope.name)
        return Drift(
            "error",
            now.scope.name,
            f"The parameters of `{name}` in {function.path} changed, and this call no "
            f"longer fits: {refusal}.",
            f"Follow the new signature: {name}{shown(written)}.",
            _resigned_by(function.path, was, signature),
        )

    def _override(self, chain: re.Match[bytes]) -> Drift | None:
        """A method of the fork's whose counterpart in a base class is gone or takes more."""
        name, scope = chain[1], self.text.module.scope_at(chain.start())
        if not scope or not scope.parent or scope.name != name or name.startswith(b"__"):
            return None
        now = self.now.inherited(Place(self.file.path, scope.parent), name)
        if now is None or (isinstance(now, Place) and now.path not in self.merged.by_upstream):
            return None
        owner = self._class(self.before, self.file.paths.fork, chain.start())
        old = owner and self.before.inherited(owner, name)
        if not isinstance(old, Place) or not old.scope:
            return None
        if isinstance(now, Missing):
            drift = self._gone(old, now, "overrides")
            return drift and drift._replace(severity="warning")
        if not isinstance(now, Place) or not now.scope:
            return None
        own = self.text.module.signature(scope)
        was = self.before.text(old.path).module.signature(old.scope)
        new = self.now.text(now.path).module.signature(now.scope)
        if not own or not was or not new or _takes_all(own, new) or not _takes_all(own, was):
            return None
        written = shown(self.now.text(now.path).module.brackets(now.scope))
        return Drift(
            "error" if new.required != was.required else "warning",
            name,
            f"Upstream changed the parameters of `{decode(name)}` in {now.path}, and the fork "
            "still overrides it the old way.",
            f"Follow the new signature: {decode(name)}{written}.",
            _resigned_by(now.path, was, new),
        )

    def _gone(self, old: Found, now: Missing, verb: str = "uses") -> Drift | None:
        if not isinstance(old, Place | Variable):
            return None
        name = now.name
        if isinstance(old, Place) and not old.scope and not self.merged.entry("result", old.path):
            return self._gone_module(old.path)
        merged, home = self.merged, now.place.path
        homes = [path for path in (home, old.path) if path in merged.by_upstream]
        went = (
            p
            for p in homes
            if merged.text("base", p).find(name) and not self._upstream_binds(p, name)
        )
        if origin := next(went, None):
            what, fix = (
                f"Upstream removed `{decode(name)}` from {origin}",
                self._advice(origin, name),
            )
        else:
            what, fix = (
                f"`{decode(name)}` is no longer in {home}",
                "Restore it, or use its successor.",
            )
        message = f"{what}, and the fork still {verb} it."
        return Drift("error", name, message, fix, Cause(origin or home, text=name))

    def _upstream_binds(self, path: str, name: bytes) -> bool:
        return name in self.merged.text("upstream", path).module.names()

    def _advice(self, home: str, name: bytes) -> str:
        merged = self.merged
        defines = re.compile(rb"\n(?:(?:async +)?def +|class +)?%s\b *[(:=]" % name)
        for path in merged.by_upstream:
            if path.endswith(".py") and path != home:
                texts = (merged.text(version, path).data for version in ("upstream", "base"))
                if defines.search(b"\n" + next(texts)) and not defines.search(b"\n" + next(texts)):
                    return f"It moved to {path}."
        old, new = merged.text("base", home), merged.text("upstream", merged.moved_to(home) or home)
        classes: list[Scope | None] = [None, *(s for s in new.module.scopes if s.is_class)]
        added = {each for owner in classes for each in new.module.names(owner)} - old.words
        line = old.line_at(min(old.find(name), default=0))
        return advice(successor(name, line, old, new, added))


def _callee(modules: Modules, found: Found) -> Place | None:
    if isinstance(found, Place) and found.scope and found.scope.is_class:
        found = modules.member(found, b"__init__")
    return found if isinstance(found, Place) else None


def _refusal(signature: Signature, call: ast.Call) -> str:
    plain = [each for each in call.args if not isinstance(each, ast.Starred)]
    keywords = [each.arg for each in call.keywords if each.arg]
    complete = len(plain) + len(keywords) == len(call.args) + len(call.keywords)
    return signature.refusal(len(plain), keywords, complete)


def _takes_all(own: Signature, base: Signature) -> bool:
    """Whether an override can be given everything that the base class's method takes."""
    named = sorted(base.keywords - set(base.positional))
    return not own.refusal(len(base.positional), named) or not own.refusal(0, sorted(base.keywords))


def _resigned_by(path: str, old: Signature, new: Signature) -> Cause:
    differing = (old.keywords ^ new.keywords) or (old.required ^ new.required)
    return Cause(path, text=encode(min(differing, default="")))
