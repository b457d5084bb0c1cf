"""What the dotted names of one Python file stand for, in the result or in a parent."""

from typing import NamedTuple

from ifu.audit.python.modules import Found, MissingName, Modules, Namespace, Variable, as_class
from ifu.model.caching import cached_on_first
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.clauses import Import, Reference


class Resolved(NamedTuple):
    steps: list[Found]  # one for each name, up to the first that leads nowhere
    is_bound: bool = False  # its last name was reached through an instance

    def at(self, index: int) -> Found:
        return self.steps[index] if index < len(self.steps) else None


class References:
    """`text` is the result's. `path` is the file's place in the tree that `modules` reads."""

    def __init__(self, text: GuardedSource, path: str, modules: Modules) -> None:
        self._python, self._path, self._modules = text.python, path, modules
        self._scope_at = text.outline.scope_at
        self.imports: dict[bytes, list[Import]] = {}
        for each in text.python.imports:
            self.imports.setdefault(each.bound, []).append(each)

    def resolve(self, reference: Reference) -> Resolved:
        modules, names = self._modules, reference.names
        found, is_bound = self._first(reference)
        steps = [found]
        for name in names[1:]:
            if len(steps) == 1 and reference.maker == (b"super",) and isinstance(found, Namespace):
                found = modules.inherited(found, name)
            else:
                if isinstance(found, Variable):
                    found, is_bound = modules.class_of(found), True
                elif len(steps) > 1:
                    is_bound = False
                if not isinstance(found, Namespace):
                    break
                found = modules.member(found, name)
            steps.append(found)
        return Resolved(steps, is_bound)

    def _first(self, reference: Reference) -> tuple[Found, bool]:
        name, offset = reference.names[0], reference.offsets[0]
        if name in (b"self", b"cls") or reference.maker == (b"super",):
            owner = self.enclosing_class(offset)
            is_constructor = name == b"cls" and reference.call
            return owner if reference.names[1:] or is_constructor else None, True
        if reference.maker:
            return self._class(b".".join(reference.maker), offset), True
        if not self._python.shadows(name, offset):
            return self._named(name, offset), False
        kind = self._python.class_of(self._scope_at(offset), name)
        return self._class(kind, offset) if reference.names[1:] else None, True

    def _class(self, written: bytes, offset: int) -> Namespace | None:
        first, *rest = written.split(b".")
        return as_class(self._modules.follow(self._named(first, offset), rest))

    def enclosing_class(self, offset: int) -> Namespace | None:
        scope = self._scope_at(offset)
        owner = scope.parent if scope and not scope.is_class else None
        there = self._modules.text(self._path).python.counterpart(owner)
        return there and Namespace(self._path, there)

    def _named(self, name: bytes, offset: int) -> Found:
        """A name that is nowhere is for `undefined-name`, unless a star may have brought it."""
        names = self._python.names()
        if name in self.imports:
            scope = self._scope_at(offset)
            local = [i for i in self.imports[name] if scope and scope.start < i.offset < scope.end]
            bindings = local or names.get(name, [])
            found = {self._imported(b) if isinstance(b, Import) else None for b in bindings}
            return found.pop() if len(found) == 1 else None
        if name not in names and b"*" not in self.imports:
            return None
        own = self._modules.member(Namespace(self._path), name) if name else None
        return None if isinstance(own, MissingName) and name in names else own

    @cached_on_first
    def _imported(self, statement: Import) -> Found:
        return self._modules.imported(self._path, statement)
