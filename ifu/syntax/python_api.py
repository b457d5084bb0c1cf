"""What a Python module offers and imports, and whether a call fits a signature."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ifu.syntax.outline import Scope, closing, decorators_start, outline
from ifu.syntax.source import parse_python, statements
from ifu.text.words import words_of

_IMPORT = re.compile(
    rb"\n[ \t]*+(?:from +([\w.]+) +)?import\b[ \t]*(\([^()]*\)|(?:\\\n|[^\n;])+)",
)
_ALIAS = re.compile(rb"([\w.]+|\*)(?:\s+as\s+(\w+))?")
_ASSIGNED = re.compile(rb"\n[ \t]*+(\w+(?:[ \t]*,[ \t]*\w+)*)[ \t]*(?::[ \t]*\S|=(?!=))")
_ATTRIBUTE = re.compile(rb"(?:self|cls)\.(\w+)(?:[ \t]*,[ \t]*[\w.]+)*[ \t]*(?::[^\n=]+)?=(?!=)")
_DEF = re.compile(rb"\bdef +(\w+) *\(")
_NESTED = re.compile(rb"[(\[{][^()\[\]{}]*[)\]}]")
_PARAMETER = re.compile(rb",[\s*]*(\w+)")
_LOCAL = re.compile(
    rb"\b(?:for ([\w, ()]+?) in\b|lambda ([\w, *]+)|(?:with|except) [^\n]* as (\w+)|(\w++) *:=)"
)
_TARGETS = re.compile(rb"(\(?\s*\*?\w+(?:\s*,\s*\*?\w*)*\s*\)?) *(?::[^=\n]+)?=(?!=)")
_OUTER = re.compile(rb"\bglobal ([\w, ]+)")
_BASE = re.compile(rb"[(,]\s*([\w.]+)\s*(?=[,)\[])")
_PLAIN_DECORATORS = re.compile(rb"staticmethod|classmethod|abstract|cache|no_grad|inference_mode")


class Import(NamedTuple):
    bound: bytes  # the name that it gives the file, or `*`
    module: bytes  # with its leading dots
    name: bytes  # empty for `import module`
    offset: int


class Signature(NamedTuple):
    positional: tuple[str, ...]
    keywords: frozenset[str]
    required: frozenset[str]
    more_positional: bool
    more_keywords: bool

    def refusal_of(self, call: ast.Call) -> str:
        """Why the call fails, if it does."""
        plain = [each for each in call.args if not isinstance(each, ast.Starred)]
        keywords = [each.arg for each in call.keywords if each.arg]
        complete = len(plain) + len(keywords) == len(call.args) + len(call.keywords)
        return self._refusal(len(plain), keywords, complete)

    def takes_all_of(self, other: "Signature") -> bool:
        """Whether it can be given everything that the other takes, as an override must."""
        named = sorted(other.keywords - set(other.positional))
        by_position = self._refusal(len(other.positional), named)
        return not by_position or not self._refusal(0, sorted(other.keywords))

    def shift_from(self, old: "Signature", count: int) -> str:
        """Whether one of so many positional arguments now goes to another parameter."""
        for was, now in zip(old.positional[:count], self.positional, strict=False):
            if was != now and was in self.keywords:
                return f"what it passes for `{was}` now goes to `{now}`"
        return ""

    def _refusal(self, count: int, keywords: list[str], complete: bool = True) -> str:
        if count > len(self.positional) and not self.more_positional:
            return f"it passes {count} by position, and the most is {len(self.positional)}"
        given = self.positional[:count]
        for name in keywords:
            if name in given:
                return f"it passes `{name}` twice"
            if name not in self.keywords and not self.more_keywords:
                return f"there is no parameter `{name}`"
        missing = sorted(self.required - {*given, *keywords})
        return f"it does not pass `{missing[0]}`" if missing and complete else ""


def find_imports(code: bytes) -> Iterator[Import]:
    for found in _IMPORT.finditer(b"\n" + code):
        for alias in _ALIAS.finditer(found[2]):
            offset = found.start(2) - 1 + alias.start()
            if found[1]:
                yield Import(alias[2] or alias[1], found[1], alias[1], offset)
            else:
                yield Import(alias[2] or alias[1].partition(b".")[0], alias[1], b"", offset)


def parse_call(code: bytes, opening: int) -> ast.Call | None:
    """The arguments whose bracket opens at this offset."""
    tree = parse_python(b"f" + _without_strings(code[opening : closing(code, opening) + 1]))
    statement = tree.body[0] if tree else None
    call = statement.value if isinstance(statement, ast.Expr) else None
    return call if isinstance(call, ast.Call) else None


def _without_strings(code: bytes) -> bytes:
    return re.sub(rb'(?:\w{0,2}"+\s*)+', b"0", code)


class Module:
    """`code` has its comments and strings masked."""

    def __init__(self, code: bytes) -> None:
        self.code = code
        self._locals = cache(self._read_locals)
        self.signature = cache(self._read_signature)
        self._names: dict[Scope | None, dict[bytes, list[Scope | Import | int]]] = {}

    @cached_property
    def scopes(self) -> list[Scope]:
        return outline(self.code)

    @cached_property
    def imports(self) -> list[Import]:
        return list(find_imports(self.code))

    @cached_property
    def _inside(self) -> dict[Scope | None, list[Scope]]:
        inside: dict[Scope | None, list[Scope]] = {}
        for scope in self.scopes:
            inside.setdefault(scope.parent, []).append(scope)
        return inside

    def names(self, owner: Scope | None = None) -> dict[bytes, list[Scope | Import | int]]:
        """Each way that the module or a class binds each name; an assignment by its offset."""
        if owner in self._names:
            return self._names[owner]
        names = self._names[owner] = {}
        start, end = (owner.name_end, owner.end) if owner else (0, len(self.code))
        inner = self._inside.get(owner, [])
        for scope in inner:
            names.setdefault(scope.name, []).append(scope)
        starts, ends = [start, *(s.end for s in inner)], [*(s.start for s in inner), end]
        for begin, stop in zip(starts, ends, strict=True):
            between = self.code[begin:stop]
            for each in find_imports(between) if b"import" in between else ():
                names.setdefault(each.bound, []).append(each._replace(offset=begin + each.offset))
            depth = counted = 0
            for found in _ASSIGNED.finditer(b"\n" + between):
                passed, counted = between[counted : found.start()], found.start()
                depth += passed.count(b"(") - passed.count(b")")
                for name in found[1].split(b",") if depth <= 0 else ():
                    names.setdefault(name.strip(), []).append(begin + found.start())
        for found in _ATTRIBUTE.finditer(self.code, start, end) if owner else ():
            for name in re.findall(rb"(?:self|cls)\.(\w+)", found[0]):
                names.setdefault(name, []).append(found.start())
        return names

    def scope_at(self, offset: int) -> Scope | None:
        index = bisect_right(self.scopes, offset, key=lambda scope: scope.start)
        found = self.scopes[index - 1] if index else None
        while found and found.end <= offset:
            found = found.parent
        return found

    def shadows(self, name: bytes, offset: int) -> bool:
        """Whether the function around the offset has a parameter or a variable of that name."""
        scope = self.scope_at(offset)
        if scope is None or scope.is_class:
            return False
        # A name that is only ever called, or followed by a dot, is bound nowhere here.
        bare, dotted, called, defined = (
            self.code.count(text, scope.start, scope.end)
            for text in (name, name + b".", name + b"(", b"def " + name)
        )
        return (bare > dotted + called or defined > 0) and name in self._locals(scope)

    def _read_locals(self, scope: Scope) -> set[bytes]:
        body = self.code[scope.start : scope.end]
        bound = [b"".join(found) for found in _LOCAL.findall(body)]
        for head in _DEF.finditer(body):
            written = body[head.end() : closing(body, head.end() - 1)]
            while _NESTED.search(written):
                written = _NESTED.sub(b"", written)
            bound += _PARAMETER.findall(b"," + written)
            bound += [head[1]] if head.start() > scope.indent + len(b"async ") else []
        # `name=value` at the start of a line is an argument if a bracket is open.
        bound += (found[1] for each in statements(body) if (found := _TARGETS.match(each.code)))
        outer = b" ".join(_OUTER.findall(body))
        return words_of(b" ".join(bound)) - words_of(outer)

    def brackets(self, scope: Scope) -> bytes:
        """A function's parameters or a class's bases, as written."""
        if not self.code.startswith(b"(", scope.name_end):
            return b""
        return self.code[scope.name_end : closing(self.code, scope.name_end) + 1]

    def bases(self, scope: Scope) -> list[bytes]:
        return _BASE.findall(re.sub(rb"\[[^\[\]]*\]", b"", self.brackets(scope)))

    def decorators(self, scope: Scope) -> list[bytes]:
        return re.findall(
            rb"@([\w.]+)", self.code[decorators_start(self.code, scope) : scope.start]
        )

    def _read_signature(self, function: Scope, bound: bool = True) -> Signature | None:
        """None if a decorator may have changed it. `bound` leaves out a method's `self`."""
        decorators = self.decorators(function)
        tree = parse_python(b"def f" + _without_strings(self.brackets(function)) + b":0")
        node = tree.body[0] if tree else None
        if not isinstance(node, ast.FunctionDef) or not all(
            map(_PLAIN_DECORATORS.search, decorators)
        ):
            return None
        args = node.args
        positional = [arg.arg for arg in (*args.posonlyargs, *args.args)]
        required = positional[: len(positional) - len(args.defaults)]
        required += [a.arg for a, d in zip(args.kwonlyargs, args.kw_defaults, strict=True) if not d]
        implicit = b"classmethod" in decorators or (bound and b"staticmethod" not in decorators)
        skipped = set(positional[:1] if function.parent and implicit else ())
        return Signature(
            tuple(positional[len(skipped) :]),
            frozenset(arg.arg for arg in (*args.args, *args.kwonlyargs)) - skipped,
            frozenset(required) - skipped,
            bool(args.vararg),
            bool(args.kwarg),
        )
