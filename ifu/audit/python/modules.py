"""Follow a Python name through imports and base classes to its definition."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.merged import MergedTree
from ifu.audit.trees import TreeName
from ifu.model.caching import cached_on_first
from ifu.model.value import decode
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.languages import kind_of
from ifu.syntax.python.api import Binding, offset_of
from ifu.syntax.python.clauses import Import
from ifu.syntax.python.outline import Scope
from ifu.syntax.python.signatures import Signature
from ifu.text.quoting import shown
from ifu.text.search import holds

_SOURCE_FOLDERS = ("src", "python")
# The search is recursive.
_MOST_STEPS = 100


class Namespace(NamedTuple):
    """A module, or with `scope` one of its classes or functions."""

    path: str
    scope: Scope | None = None

    @property
    def owner(self) -> "Namespace":
        return Namespace(self.path, self.scope and self.scope.parent)

    @property
    def is_class(self) -> bool:
        return bool(self.scope and self.scope.is_class)


class MissingName(NamedTuple):
    """The name is not where it was sought."""

    name: bytes
    place: Namespace


class Variable(NamedTuple):
    path: str
    owner: Namespace
    name: bytes


# None is anything that cannot be followed, such as another package.
Found = Namespace | MissingName | Variable | None
# What one search has met. Inside a circle the answers are partial, so no other search shares them.
_Met = dict[tuple[Namespace, bytes], Found]


def as_class(found: Found) -> Namespace | None:
    return found if isinstance(found, Namespace) and found.is_class else None


def _is_residue(file: MergedFile, binding: Binding) -> bool:
    line = file.text.line_at(offset_of(binding))
    return file.is_in_hunk(line) and line not in file.own_line_set


class Modules:
    def __init__(self, merged: MergedTree, version: TreeName) -> None:
        self._merged, self._version = merged, version

    def text(self, path: str) -> GuardedSource:
        return self._merged.visible(self._version, path).as_python()

    def _at(self, stem: str) -> str | None:
        package = posixpath.join(stem, "__init__.py")
        for path in (package, f"{stem}.py", f"{stem}.pyx", f"{stem}.pxd"):
            if self._merged.has(self._version, path):
                return path
        folder = self._merged.trees.folder(self._version, stem)
        is_package = any(name.endswith(".py") for name in folder)
        return package if is_package else None

    @cached_on_first
    def locate(self, folder: str, module: bytes) -> str | None:
        """The file of a module that is imported from a file in `folder`."""
        name = decode(module)
        rest = name.lstrip(".").replace(".", "/")
        if dots := len(name) - len(name.lstrip(".")):
            stem = posixpath.normpath(posixpath.join(folder, *[".."] * (dots - 1), rest))
            return None if stem.startswith("..") else self._at("" if stem == "." else stem)
        parts = folder.split("/") if folder else []
        above = ["/".join(parts[:count]) for count in range(len(parts), 0, -1)]
        # A package's own folder is not on the path: its `logging.py` is not `import logging`.
        roots = [r for r in above if not self._merged.has(self._version, f"{r}/__init__.py")]
        stems = (posixpath.join(root, rest) for root in (*roots, "", *_SOURCE_FOLDERS))
        return next(filter(None, map(self._at, stems)), None)

    def loaded_by(self, path: str, statement: Import) -> set[str]:
        """The module that it names, and the packages above that."""
        module = statement.module
        if statement.name not in (b"", b"*"):
            module += statement.name if module.endswith(b".") else b"." + statement.name
        ends = [found.end() for found in re.finditer(rb"\w+", module)]
        located = (self.locate(posixpath.dirname(path), module[:end]) for end in ends)
        return set(filter(None, located))

    def imported(
        self, path: str, statement: Import, whole: bool = False, met: _Met | None = None
    ) -> Found:
        """What it binds. With `whole`, `import a.b` is a.b and not a."""
        module = statement.module
        if not statement.name and not whole and module.startswith(statement.bound + b"."):
            module = statement.bound
        target = self.locate(posixpath.dirname(path), module)
        if target is None or statement.name in (b"", b"*"):
            return Namespace(target) if target else None
        return self.follow(Namespace(target), [statement.name], met)

    def follow(self, found: Found, names: Sequence[bytes], met: _Met | None = None) -> Found:
        for name in names:
            if not isinstance(found, Namespace):
                return found if isinstance(found, MissingName) else None
            found = self._member_among(found, name, met) if met else self.member(found, name)
        return found

    @cached_on_first
    def member(self, place: Namespace, name: bytes) -> Found:
        return self._member_among(place, name, {})

    def _member_among(self, place: Namespace, name: bytes, met: _Met) -> Found:
        key = (place, name)
        if key not in met and len(met) < _MOST_STEPS:
            # Meanwhile, for `from . import name` in a package, and for circles.
            met[key] = self._submodule(place, name)
            met[key] = self._member(place, name, met)
        return met.get(key)

    def _submodule(self, place: Namespace, name: bytes) -> Namespace | None:
        if place.scope or not place.path.endswith("__init__.py"):
            return None
        path = self.locate(posixpath.dirname(place.path), b"." + name)
        return Namespace(path) if path else None

    def _member(self, place: Namespace, name: bytes, met: _Met) -> Found:
        path, scope = place
        text = self.text(path)
        if scope and not scope.is_class:
            return None
        if kind_of(path) == "cython":
            return self._cython_member(place, name)
        bindings = text.python.names(scope).get(name, []) if holds(text.data, name) else []
        file = self._merged.file(path)
        is_open = self._version == "result" and not file.is_settled
        if is_open and file.markers and not file.upstream.find(name):
            # Upstream removed it, and only the fork's side of a conflict still shows the base's.
            is_open, bindings = False, [b for b in bindings if not _is_residue(file, b)]
        scopes = [each for each in bindings if isinstance(each, Scope)]
        if len(bindings) == len(scopes) == 1:
            return Namespace(path, scopes[0])
        if len(bindings) == 1 and isinstance(bindings[0], Import):
            return self.imported(path, bindings[0], met=met)
        if bindings:
            return Variable(path, place, name)
        if submodule := self._submodule(place, name):
            return submodule
        if scope:
            sources = self.bases(place, met)
        else:
            stars = text.python.names().get(b"*", []) if holds(text.data, b"import *") else []
            sources = [self.imported(path, s, met=met) for s in stars if isinstance(s, Import)]
        for source in sources:
            found = self.follow(source, [name], met)
            if found and not isinstance(found, MissingName):
                return found
        # A name that the text still spells may be set in a way that is not read here.
        spelt = b'"%s"' % name in text.data or b"'%s'" % name in text.data
        is_unread = self._merged.why_unread(self._version, path)
        unsure = spelt or is_unread or b"global " + name in text.data
        return None if unsure or is_open else MissingName(name, place)

    def _cython_member(self, place: Namespace, name: bytes) -> Found:
        """Cython is not parsed, so a name is missing only if the module's code lacks the word."""
        texts = [self.text(place.path[:-3] + suffix) for suffix in ("pyx", "pxd")]
        if any(text.find(name) for text in texts):
            return Variable(place.path, place, name)
        is_open = any(text.find(b"include") or b"import *" in text.code for text in texts)
        return None if is_open else MissingName(name, place)

    def class_of(self, variable: Variable) -> Namespace | None:
        kind = self.text(variable.path).python.class_of(variable.owner.scope, variable.name)
        return as_class(self.follow(Namespace(variable.path), kind.split(b"."))) if kind else None

    @cached_on_first
    def ancestors(self, place: Namespace) -> list[Namespace]:
        """The class and its known bases, each before its own bases, as Python searches them."""
        return self._ancestors_among(place, {})

    def _ancestors_among(
        self, place: Namespace, met: dict[Namespace, list[Namespace]]
    ) -> list[Namespace]:
        if place not in met:
            met[place] = [place]  # meanwhile, for circles
            bases = (
                b
                for b in self.bases(place)
                if isinstance(b, Namespace) and b.scope and b.scope.is_class
            )
            order = [each for b in bases for each in self._ancestors_among(b, met) if each != place]
            met[place] = [place, *reversed(dict.fromkeys(reversed(order)))]
        return met[place]

    def has_changed_from(self, other: "Modules", place: Namespace) -> bool:
        """Whether the files behind a function or a class differ in another version."""
        places = self.ancestors(place) if place.is_class else [place]
        entry = self._merged.entry
        return any(entry(self._version, p) != entry(other._version, p) for p, _ in places)

    def callable_of(self, place: Namespace) -> Namespace:
        """What takes the arguments: a function, a class's `__init__`, or a class with fields."""
        for each in self.ancestors(place) if place.is_class else ():
            python = self.text(each.path).python
            own = python.names(each.scope).get(b"__init__", [None])[-1]
            if isinstance(own, Scope):
                return Namespace(each.path, own)
            if each.scope and python.fields(each.scope) is not None:
                return each
        return place

    @cached_on_first
    def signature(self, place: Namespace, is_bound: bool = True) -> Signature | None:
        path, scope = callee = self.callable_of(place)
        if scope is None:
            return None
        if not scope.is_class:
            return self.text(path).python.signature(scope, is_bound or callee != place)
        fields = [self.text(p).python.fields(s) for p, s in self.ancestors(callee) if s]
        inherited_first = (each for own in reversed(fields) for each in own or ())
        return None if fields[0] is None else Signature.of_record(inherited_first)

    def parameters_shown(self, place: Namespace) -> str:
        path, scope = self.callable_of(place)
        if scope and not scope.is_class:
            return shown(self.text(path).data[slice(*self.text(path).python.brackets(scope))])
        signature = self.signature(place)
        names = (*signature.positional, *sorted(signature.keywords)) if signature else ()
        return shown(", ".join(dict.fromkeys(names)).encode())

    def bases(self, place: Namespace, met: _Met | None = None) -> list[Found]:
        assert place.scope
        written = self.text(place.path).python.bases(place.scope)
        return [self.follow(Namespace(place.path), base.split(b"."), met) for base in written]

    def inherited(self, place: Namespace, name: bytes) -> Found:
        """What `super().name` is in this class."""
        found = [self.follow(base, [name]) for base in self.bases(place)]
        present = (each for each in found if isinstance(each, Namespace | Variable))
        return next(present, next(filter(None, found), None))


@cached_on_first
def modules_of(merged: MergedTree, version: TreeName) -> Modules:
    return Modules(merged, version)
