"""The dotted names on one Python file's lines, and what they stand for before and after a merge."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ifu.audit.file import MergedFile
from ifu.audit.modules import Found, Modules, Place
from ifu.syntax.outline import Scope

_CHAIN = re.compile(rb"(?<![\w.])(def +)?([A-Za-z_]\w*+)((?:\.\w+)*+)(\()?")
_ON_RESULT = re.compile(rb"(?<![\w.])()([A-Za-z_][\w.]*+\([^()]*\))((?:\.\w+)++)(\()?")
_TYPED = re.compile(rb"(?<![^\s(,])\w++(?: += *(?:([\w.]+)\(|(?!=))|: *([\w.]+))")


class Reference(NamedTuple):
    """As `first.name.name(`, or `def first(`. `first` may be a call."""

    first: bytes
    names: list[bytes]
    start: int
    end: int
    is_call: bool
    is_definition: bool


class References:
    def __init__(self, file: MergedFile, now: Modules, before: Modules) -> None:
        self._file, self._text, self._now = file, file.text, now
        self._paths = {now: file.path, before: file.path if not file.is_new else file.paths.fork}
        self._imports = {each.bound: each for each in file.text.python.imports}
        self._named = cache(self._find_named)
        self._type_of = cache(self._read_type)

    @cached_property
    def on_own_lines(self) -> list[Reference]:
        return list(self._find_references())

    def _find_references(self) -> Iterator[Reference]:
        text = self._text
        for line in self._file.own_statement_lines:
            span = text.offsets[line : line + 2]
            patterns = (_CHAIN, _ON_RESULT) if b")." in text.code_lines[line] else (_CHAIN,)
            for found in (m for each in patterns for m in each.finditer(text.code, *span)):
                if found[3] or found[4]:
                    names, is_call = found[3].split(b".")[1:], bool(found[4])
                    yield Reference(
                        found[2], names, found.start(), found.end(3), is_call, bool(found[1])
                    )

    def resolve(self, modules: Modules, reference: Reference) -> tuple[Found, bool]:
        """What it names, and whether through an instance."""
        first, names = reference.first, reference.names
        if first in (b"self", b"cls") or first.startswith(b"super("):
            owner = self.enclosing_class(modules, reference.start) if names else None
            if owner and first.startswith(b"super("):
                return modules.follow(modules.inherited(owner, names[0]), names[1:]), True
            return modules.follow(owner, names), True
        start = self._named(modules, first)
        if start and not self._text.python.shadows(first, reference.start):
            return modules.follow(start, names), False
        kind, is_call, _ = first.partition(b"(")
        if not is_call:
            scope = self._text.python.scope_at(reference.start)
            kind = self._type_of(scope, first) if names else b""
        if not kind:
            return None, False
        head, *rest = kind.split(b".")
        start = modules.follow(self._named(modules, head), rest)
        is_class = isinstance(start, Place) and start.scope and start.scope.is_class
        return modules.follow(start, names) if is_class else None, True

    def unresolved(self, name: bytes) -> Iterator[int]:
        """The offsets where the fork's lines use this member of an object of unknown class."""
        for each in self.on_own_lines:
            is_foreign = each.first in self._imports or each.is_definition
            if each.names[-1:] == [name] and not (is_foreign or self.resolve(self._now, each)[0]):
                yield each.end - len(name)

    def enclosing_class(self, modules: Modules, offset: int) -> Place | None:
        scope = self._text.python.scope_at(offset)
        owner = scope.parent if scope and not scope.is_class else None
        if owner is None or modules is self._now:
            return owner and Place(self._file.path, owner)
        found = modules.member(Place(self._paths[modules]), owner.name)
        return found if isinstance(found, Place) and found.scope else None

    def _find_named(self, modules: Modules, name: bytes) -> Found:
        path = self._paths[modules]
        if name in self._imports:
            return modules.imported(path, self._imports[name])
        names = self._text.python.names()
        # A name that is nowhere is for `undefined-name`, unless a star may have brought it.
        found = modules.member(Place(path), name) if name in names or b"*" in names else None
        return found if isinstance(found, Place) or b"*" in names else None

    def _read_type(self, scope: Scope | None, variable: bytes) -> bytes:
        """From `x = Class(...)` or `x: Class`, if the function says just one thing."""
        text = self._text
        spots = text.spots(variable, scope.start, scope.end) if scope else text.spots(variable)
        found = (_TYPED.match(text.code, at) for at in spots)
        said = {each[1] or each[2] or b"" for each in found if each}
        return said.pop() if len(said) == 1 else b""
