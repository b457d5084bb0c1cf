"""What a Python module defines and imports, and what its names are bound to."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from ifu.model.caching import cached_on_first
from ifu.syntax.masking import closing
from ifu.syntax.python.clauses import (
    Clause,
    Function,
    Import,
    Reference,
    called_name,
    class_named,
)
from ifu.syntax.python.outline import Scope
from ifu.syntax.python.signatures import RecordField, Signature
from ifu.syntax.python.statements import DEFINING, Statement
from ifu.syntax.source import Source

Binding = Scope | Import | int  # an assignment is the offset of its line

_SETS_ATTRIBUTE = re.compile(rb"\b(?:self|cls)\.\w+\s*(?:[:,)][^(]*)?=(?!=)|self\.\w+: ")
_PLAIN_DECORATORS = re.compile(
    rb"staticmethod|classmethod|abstract|cache|no_grad|inference_mode|override|final"
)
_RECORD_DECORATORS = ("dataclass", "define", "frozen")
_RECORD_BASES = (b"NamedTuple", b"Struct")


class PythonModule:
    """A module's names. It keeps no tree, since that is a hundred times the size of its text."""

    def __init__(self, source: Source) -> None:
        self._source, self._outline = source, source.outline

    def clause(self, statement: Statement) -> Clause:
        return Clause(self._source, statement)

    def clause_at(self, offset: int) -> Clause:
        return self.clause(self._outline.statement_at(offset))

    def counterpart(self, scope: Scope | None) -> Scope | None:
        """The class or function of the same name as one in another version of the file."""
        if scope is None or (scope.parent and not self.counterpart(scope.parent)):
            return None
        bindings = self.names(self.counterpart(scope.parent)).get(scope.name, [])
        return next((each for each in bindings if isinstance(each, Scope)), None)

    @cached_property
    def imports(self) -> list[Import]:
        listed = (each for each in self._source.statements if b"import" in each.code)
        return [found for each in listed for found in self.clause(each).imports()]

    @cached_on_first
    def references_in(self, statement: Statement) -> list[Reference]:
        return list(self.clause(statement).references())

    def references_to(self, name: bytes) -> list[Reference]:
        """The dotted names that hold this name anywhere."""
        spots = map(self._source.line_at, self._source.spots(name))
        listed = map(self.references_in, self._outline.statements_on(spots))
        return [each for references in listed for each in references if name in each.names]

    def names(self, owner: Scope | None = None) -> dict[bytes, list[Binding]]:
        """Each way that the module or a class binds each name."""
        return self._names(owner)

    @cached_on_first
    def _names(self, owner: Scope | None) -> dict[bytes, list[Binding]]:
        names: dict[bytes, list[Binding]] = {}
        for scope in self._inside.get(owner, ()):
            names.setdefault(scope.name, []).append(scope)
        for each in self._outline.statements_in(owner)[1:] if owner else self._source.statements:
            if each.indent and not owner and self._outline.scope_of(each):
                continue
            offset = self._source.offsets[each.start]
            if owner and self._outline.scope_of(each) != owner:
                for name in (
                    self.clause(each).assigned() if _SETS_ATTRIBUTE.search(each.code) else ()
                ):
                    if name.startswith((b"self.", b"cls.")) and name.count(b".") == 1:
                        names.setdefault(name.partition(b".")[2], []).append(offset)
            elif not each.code.startswith((*DEFINING, b"@", b'"')):
                clause = self.clause(each)
                for found in clause.imports():
                    names.setdefault(found.bound, []).append(found)
                for name in (name for name in clause.assigned() if b"." not in name):
                    names.setdefault(name, []).append(offset)
        return names

    @cached_property
    def _inside(self) -> dict[Scope | None, list[Scope]]:
        inside: dict[Scope | None, list[Scope]] = {}
        for scope in self._outline.scopes:
            inside.setdefault(scope.parent, []).append(scope)
        return inside

    @cached_on_first
    def variables(self, function: Scope) -> dict[bytes, dict[Statement, bytes]]:
        """Where it, or a function in it, binds each local name, and to which class if known."""
        return self._variables(function, self._outline.statements_in(function))

    @cached_on_first
    def _kinds(self, function: Scope, name: bytes) -> set[bytes]:
        """Like `variables` for one name, which spares parsing most statements."""
        source = self._source
        spots = list(source.spots(name, function.start, function.end))
        bare = [
            at for at in spots if not source.data.startswith((b".", b"[", b"("), at + len(name))
        ]
        binding = self._outline.statements_on(map(source.line_at, bare)) + [
            each
            for each in self._outline.statements_on(map(source.line_at, spots))
            if each.code.startswith(DEFINING) or b"import" in each.code
        ]
        return set(self._variables(function, binding).get(name, {}).values())

    def _variables(
        self, function: Scope, statements: list[Statement]
    ) -> dict[bytes, dict[Statement, bytes]]:
        found: dict[bytes, dict[Statement, bytes]] = {}
        outer: set[bytes] = set()
        head = self._outline.head(function)
        for each in statements:
            bound, declared_global = self._bound(each, each == head)
            outer.update(declared_global)
            for name, kind in bound.items():
                found.setdefault(name, {})[each] = kind
        return {
            name: sets for name, sets in found.items() if name not in outer and b"." not in name
        }

    @cached_on_first
    def _bound(self, statement: Statement, is_head: bool) -> tuple[dict[bytes, bytes], list[bytes]]:
        """The names that it binds, with their classes, and those that it declares global."""
        clause = self.clause(statement)
        bound = clause.assigned() | clause.parameters()
        bound |= {imported.bound: b"import" for imported in clause.imports()}
        if isinstance(clause.node, Function | ast.ClassDef) and not is_head:
            bound[clause.node.name.encode()] = b""
        outer = clause.node.names if isinstance(clause.node, ast.Global) else []
        return bound, [name.encode() for name in outer]

    def shadows(self, name: bytes, offset: int) -> bool:
        """Whether the function around the offset has a parameter or a variable of that name."""
        scope = self._outline.scope_at(offset)
        if scope is None or scope.is_class:
            return False
        return any(kind != b"import" for kind in self._kinds(scope, name))

    @cached_on_first
    def class_of(self, scope: Scope | None, name: bytes) -> bytes:
        """The class of a variable of a function, a class or the module, if all its lines agree."""
        if scope and not scope.is_class:
            kinds = set(self._kinds(scope, name))
        else:
            bindings = self.names(scope).get(name, [])
            kinds = {self._class_set(at, name) if isinstance(at, int) else b"" for at in bindings}
        kinds.discard(b"None")
        return kinds.pop() if len(kinds) == 1 else b""

    def _class_set(self, offset: int, name: bytes) -> bytes:
        assigned = self.clause_at(offset).assigned()
        kind = assigned.get(b"self." + name, assigned.get(name, b""))
        scope = self._outline.scope_at(offset)
        is_parameter = kind.startswith(b"=") and scope and not scope.is_class
        return self.class_of(scope, kind[1:]) if is_parameter else kind

    def head(self, scope: Scope) -> ast.stmt | None:
        return self.clause(self._outline.head(scope)).node

    def brackets(self, scope: Scope) -> tuple[int, int]:
        """The span of a function's parameters, without the brackets."""
        opening = self._source.code.find(b"(", scope.name_end)
        return opening + 1, closing(self._source.code, opening)

    @cached_on_first
    def bases(self, scope: Scope) -> list[bytes]:
        """A class's bases, and its metaclass."""
        if not isinstance(head := self.head(scope), ast.ClassDef):
            return []
        metaclass = (each.value for each in head.keywords if each.arg == "metaclass")
        return list(filter(None, map(class_named, (*head.bases, *metaclass))))

    def _decorations(self, scope: Scope) -> Iterator[ast.expr]:
        for each in reversed(self._outline.decorators(scope)):
            match self.clause(each).node:
                case ast.Expr(value=value):
                    yield value

    @cached_on_first
    def decorators(self, scope: Scope) -> list[bytes]:
        """The last name of each."""
        return [called_name(each).encode() for each in self._decorations(scope)]

    @cached_on_first
    def signature(self, function: Scope, bound: bool = True) -> Signature | None:
        """None if a decorator may have changed it. `bound` leaves out a method's `self`."""
        decorators, head = self.decorators(function), self.head(function)
        if not isinstance(head, Function) or not all(map(_PLAIN_DECORATORS.search, decorators)):
            return None
        if any(b"property" in each for each in decorators):
            return None
        is_implicit = b"classmethod" in decorators or (bound and b"staticmethod" not in decorators)
        return Signature.of_function(head.args, bool(function.parent and is_implicit))

    @cached_on_first
    def fields(self, record: Scope) -> list[RecordField] | None:
        """A dataclass's or NamedTuple's own. None if it is no such class."""
        makers = [d for d in self._decorations(record) if called_name(d) in _RECORD_DECORATORS]
        if not makers and not any(b.endswith(_RECORD_BASES) for b in self.bases(record)):
            return None
        options = _options(makers[0] if makers else self.head(record))
        if options.get("init") is False:
            return None
        fields, is_keyword_only = [], bool(options.get("kw_only"))
        for each in self._outline.statements_in(record)[1:]:
            if self._outline.scope_of(each) != record:
                continue
            match self.clause(each).node:
                case ast.AnnAssign(target=ast.Name(id=name), annotation=kind, value=value):
                    is_described = (
                        isinstance(value, ast.Call) and called_name(value).lower() == "field"
                    )
                    own = _options(value) if is_described else {"default": 0} if value else {}
                    if class_named(kind).endswith(b"KW_ONLY"):
                        is_keyword_only = True
                    elif "ClassVar" not in ast.unparse(kind) and own.get("init") is not False:
                        has_default = bool(
                            own.keys() & {"default", "default_factory", "factory", ""}
                        )
                        is_named = bool(own.get("kw_only", is_keyword_only))
                        fields.append(RecordField(name, not has_default, is_named))
        return fields


def offset_of(binding: Binding) -> int:
    if isinstance(binding, int):
        return binding
    return binding.start if isinstance(binding, Scope) else binding.offset


def _options(node: ast.AST | None) -> dict[str, object]:
    """The keywords of a call or a class, with their values if constant. No name is a positional."""
    keywords = node.keywords if isinstance(node, ast.Call | ast.ClassDef) else []
    found = {each.arg or "": getattr(each.value, "value", None) for each in keywords}
    return found | ({"": None} if isinstance(node, ast.Call) and node.args else {})
