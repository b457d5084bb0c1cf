"""Read a Python build script, such as setup.py, without running it."""

import ast
import posixpath
import re

from ifu.config.guards import GuardSettings
from ifu.profile.builds.listing import (
    UNKNOWN,
    BuildListing,
    ListEntry,
    VariableFlow,
    located,
    only_on,
    regex_of,
    without,
)
from ifu.profile.builds.switches import BOTH, Platforms, Switches
from ifu.profile.builds.tree import ListFiles
from ifu.syntax.python.clauses import last_name
from ifu.syntax.source import Source

_MOST_SPELLINGS = 200
_JOINS = {"join", "joinpath", "Path", "glob", "iglob", "rglob"}
_PATH_MODULES = {"os.path", "path", "osp", "glob", "pathlib"}
_ADDS = {"append", "extend", "insert", "add", "update"}


def read_script(tree: ListFiles, path: str, guards: GuardSettings) -> BuildListing:
    return ScriptReader(tree, path, guards).read()


class ScriptReader:
    def __init__(self, tree: ListFiles, path: str, guards: GuardSettings) -> None:
        self._tree, self._path, self._data = tree, path, tree.text(path)
        self._switches = Switches(self._data, "python", guards)
        self.folder, self.flow = posixpath.dirname(path), VariableFlow()

    def read(self) -> BuildListing:
        module = Source.in_language("python", self._data).module
        try:
            self._block(module.body if module else [], BOTH, True)
        except RecursionError:
            return BuildListing()
        return BuildListing(tuple(i._replace(text=self.locate(i.text)) for i in self.flow.result()))

    def locate(self, text: str) -> str:
        """A script's paths count from its own folder, or from wherever its caller says."""
        rest = located("", text).removeprefix(f"{UNKNOWN}/")
        beside = located(self.folder, text.removeprefix(f"{UNKNOWN}/"))
        fixed = re.split(f"[*?{UNKNOWN}]", beside)[0]
        known = fixed if fixed == beside else posixpath.dirname(fixed)
        is_beside = known != self.folder and self._tree.has(known)
        return beside if is_beside else f"{UNKNOWN}/{rest}"

    def _block(self, body: list[ast.stmt], on: Platforms, is_certain: bool) -> None:
        for node in body:
            if isinstance(node, ast.If):
                taken, passing = self._switches.split(ast.unparse(node.test), on)
                is_decided = not taken & passing
                self._block(node.body, taken, is_certain and is_decided)
                self._block(node.orelse, passing, is_certain and is_decided)
                if isinstance(node.body[-1], ast.Return | ast.Raise | ast.Continue):
                    on = passing
            elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                items = self.items(node.value)
                if isinstance(target, ast.Name):
                    replaces = is_certain and not isinstance(node, ast.AugAssign)
                    self.flow.assign(target.id, items, on, replaces)
                else:
                    self.flow.use(items, on)
            elif isinstance(node, ast.Expr | ast.Return) and node.value:
                self._expression(node.value, on)
            else:
                self._compound(node, on)

    def _compound(self, node: ast.AST, on: Platforms) -> None:
        if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
            self.flow.assign(node.target.id, self.items(node.iter), on, True)
        for field in ("body", "orelse", "finalbody"):
            self._block(getattr(node, field, []), on, False)
        for handler in getattr(node, "handlers", ()):
            self._compound(handler, on)

    def _expression(self, node: ast.expr, on: Platforms) -> None:
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), action), arguments) if action in _ADDS:
                self.flow.assign(name, self._all(arguments), on, False)
            case ast.Call(ast.Attribute(ast.Name(name), "remove" | "discard"), arguments):
                held = self.flow.variables.get(name, [])
                self.flow.variables[name] = self.less(held, self._all(arguments), on)
            case _:
                self.flow.use(self.items(node), on)

    def less(
        self, items: list[ListEntry], gone: list[ListEntry], on: Platforms = BOTH
    ) -> list[ListEntry]:
        self.flow.discard(gone)
        for each in gone:
            if each.text.strip(f"{UNKNOWN}/"):
                items = without(items, [regex_of(self.locate(each.text))], on & each.on)
        return items

    def _all(self, nodes: list[ast.expr]) -> list[ListEntry]:
        return [item for node in nodes for item in self.items(node)]

    def items(self, node: ast.AST) -> list[ListEntry]:
        """The paths that an expression may hold."""
        match node:
            case ast.Constant(str(text)):
                return [ListEntry(text, self._path, node.lineno - 1, text, BOTH)]
            case ast.Name(name):
                return self.flow.variables.get(name, [])
            case ast.JoinedStr(parts):
                return self._joined(parts, "")
            case ast.BinOp(left, ast.Div(), right):
                return self._joined([left, right], "/")
            case ast.BinOp(left, ast.Add(), ast.Constant(str()) as right):
                return self._joined([left, right], "")
            case ast.BinOp(left, ast.Sub(), right):
                return self.less(self.items(left), self.items(right))
            case ast.IfExp(test, body, orelse):
                taken, passing = self._switches.split(ast.unparse(test), BOTH)
                return only_on(taken, self.items(body)) + only_on(passing, self.items(orelse))
            case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops):
                return self._comprehension(element, loops)
            case ast.Call():
                return self.call(node)
        return [item for child in ast.iter_child_nodes(node) for item in self.items(child)]

    def call(self, node: ast.Call) -> list[ListEntry]:
        name = last_name(node.func)
        owner = getattr(node.func, "value", None)
        if name not in _JOINS:
            inner = [*node.args, *(each.value for each in node.keywords)]
            return self._all([*inner, owner] if owner else inner)
        is_method = owner and ast.unparse(owner) not in _PATH_MODULES
        parts = [owner, *node.args] if owner and is_method else node.args
        return self._joined(parts, "/**/" if name == "rglob" else "/")

    def _comprehension(self, element: ast.expr, loops: list[ast.comprehension]) -> list[ListEntry]:
        for loop in loops:
            items = self.items(loop.iter)
            for test in loop.ifs:
                items = self._passing(items, test)
            self.flow.variables[ast.unparse(loop.target)] = items
        found = self.items(element)
        for loop in loops:
            self.flow.variables.pop(ast.unparse(loop.target), None)
        return found

    def _passing(self, items: list[ListEntry], test: ast.expr) -> list[ListEntry]:
        match test:
            case ast.Compare(ast.Constant(str(part)), [ast.NotIn()]):
                return without(items, [re.escape(part)], BOTH)
            case ast.Compare(_, [ast.NotIn() | ast.NotEq()], [gone]):
                return self.less(items, self.items(gone))
            case ast.UnaryOp(ast.Not(), ast.Call(ast.Attribute(_, "endswith"), [endings])):
                return without(items, (f"{re.escape(e.text)}$" for e in self.items(endings)), BOTH)
        return items

    def _joined(self, parts: list[ast.expr], separator: str) -> list[ListEntry]:
        joined: list[ListEntry] = []
        for part in parts:
            values = self.items(part) or [ListEntry(UNKNOWN, self._path, part.lineno - 1, "", BOTH)]
            pairs = [(head, tail) for head in joined for tail in values][:_MOST_SPELLINGS]
            joined = [
                tail._replace(text=head.text + separator + tail.text, on=head.on & tail.on)
                for head, tail in pairs
            ] or values
        return joined
