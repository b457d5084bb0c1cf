"""Python that fails where `torch.version.cuda` is None, as it is on ROCm."""

import ast
from collections.abc import Iterator

from ifu.config.guards import GuardSettings
from ifu.syntax.conditions import evaluate
from ifu.syntax.guards import facts_on
from ifu.syntax.python.clauses import dotted, last_name

VERSION = "torch.version.cuda"
_PARSERS = ("int", "float", "len", "tuple", "list", "parse", "Version", "LooseVersion")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def failing_uses(module: ast.Module, guards: GuardSettings) -> Iterator[tuple[int, bool]]:
    """Each line, counted from 0, and whether merely importing the module runs it."""
    parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
    names = {VERSION, *_copies(parents)}
    facts = facts_on("hip", guards.python, names)
    for node, parent in parents.items():
        is_version = isinstance(node, ast.Attribute | ast.Name) and dotted(node).decode() in names
        if not (is_version and isinstance(node, ast.expr) and _fails_on_none(node, parent)):
            continue
        is_certain = True
        child: ast.AST = node
        while outer := parents.get(child):
            passes = [evaluate(test, "python", facts) for test in _tests_before(child, outer)]
            if False in passes or (
                isinstance(outer, ast.Try) and child in outer.body and outer.handlers
            ):
                break
            is_certain &= all(passes) and not isinstance(outer, _FUNCTIONS)
            child = outer
        else:
            yield node.lineno - 1, is_certain


def _copies(parents: dict[ast.AST, ast.AST]) -> set[str]:
    """Variables that are only ever set to the version."""
    values: dict[str, set[str]] = {}
    for node, parent in parents.items():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            value = parent.value if isinstance(parent, ast.Assign) else parent
            values.setdefault(node.id, set()).add(dotted(value).decode())
        elif isinstance(node, ast.arg):
            values.setdefault(node.arg, set()).add("")
    return {name for name, each in values.items() if each == {VERSION}}


def _fails_on_none(node: ast.expr, parent: ast.AST) -> bool:
    match parent:
        case ast.Attribute(value) | ast.Subscript(value):
            return value is node
        case ast.BinOp(_, ast.Add()):
            return True
        case ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
            return container is node
        case ast.Compare(_, operators):
            return any(isinstance(each, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for each in operators)
        case ast.Call(function):
            return last_name(function) in _PARSERS
    return False


def _tests_before(child: ast.AST, parent: ast.AST) -> Iterator[str]:
    """What must hold for the child to run."""
    match parent:
        case ast.If(test, body) if child is not test:
            yield _test(test, child in body)
        case ast.IfExp(test, body) if child is not test:
            yield _test(test, child is body)
        case ast.BoolOp(operator, values) if isinstance(child, ast.expr):
            earlier = values[: values.index(child)]
            yield from (_test(each, isinstance(operator, ast.And)) for each in earlier)
    for block in (getattr(parent, name, None) for name in ("body", "orelse")):
        for statement in (
            block[: block.index(child)] if isinstance(block, list) and child in block else ()
        ):
            match statement:
                case ast.Assert(test):
                    yield _test(test, True)
                case ast.If(test, [*_, ast.Return() | ast.Raise() | ast.Continue()]):
                    yield _test(test, False)


def _test(test: ast.expr, holds: bool) -> str:
    return f"{'' if holds else 'not '}({ast.unparse(test)})"
