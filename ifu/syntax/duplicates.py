"""Things that a file says twice in one scope: the usual trace of keeping both sides."""

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from operator import eq
from typing import Literal, NamedTuple

import yaml

from ifu.model.caching import cached_on_first, cached_recent
from ifu.model.value import decode
from ifu.syntax.branches import find_chains
from ifu.syntax.c.duplicates import CKind, repeated_sayings
from ifu.syntax.c.optional import without_dead_arms
from ifu.syntax.languages import language_of
from ifu.syntax.parsers import parse_yaml, python_module
from ifu.syntax.python.clauses import called_name
from ifu.syntax.python.statements import top_level_parts
from ifu.syntax.source import Source, python_modules
from ifu.text.quoting import shown

DuplicateKind = Literal[CKind, "decorator", "argument", "key", "block", "field"]


class Duplicate(NamedTuple):
    kind: DuplicateKind
    name: str
    line: int  # of the repeat, counted from 1
    first: int
    # The whole lines of each, counted from 0, if every build could do with either of them.
    copies: tuple[range, range] | None = None


class _Occurrence(NamedTuple):
    scope: Hashable
    kind: DuplicateKind
    name: str
    line: int
    arms: tuple[int, ...] = ()  # of the `#if`s around it
    span: range = range(0)  # if it has its lines to itself


def find_duplicates(path: str, data: bytes) -> list[Duplicate]:
    """Two arms of a conditional do not clash. Python or YAML with an error has none."""
    return _duplicates(Source.in_language(language_of(path, data), data))


@cached_on_first
def _duplicates(source: Source) -> list[Duplicate]:
    readers = {"python": _python_items, "c": _c_items, "cmake": _cmake_blocks}
    readers |= dict.fromkeys(("yaml", "json"), _yaml_keys)
    reader = readers.get(source.language or "")
    seen: dict[Hashable, list[_Occurrence]] = {}
    found = []
    for item in reader(source.data) if reader else ():
        earlier = seen.setdefault(item[:3], [])
        clashing = (e for e in earlier if all(map(eq, e.arms, item.arms)))
        if first := next(clashing, None):
            is_spare = item.span and first.span and len(item.arms) >= len(first.arms)
            copies = (first.span, item.span) if is_spare else None
            found.append(Duplicate(item.kind, item.name, item.line, first.line, copies))
        else:
            earlier.append(item)
    return sorted(found, key=lambda duplicate: duplicate.line)


def new_duplicates(path: str, data: bytes, parents: Iterable[bytes]) -> list[Duplicate]:
    """The duplicates that no parent has as often. The parents are read only if there are any."""
    found = find_duplicates(path, data)
    known: Counter[tuple[str, ...]] = Counter()
    for parent in parents if found else ():
        known |= Counter((each.kind, each.name) for each in find_duplicates(path, parent))
    counts: Counter[tuple[str, ...]] = Counter((each.kind, each.name) for each in found)
    return [each for each in found if counts[each[:2]] > known[each[:2]]]


_REDEFINING = re.compile(r"overload|setter|getter|deleter|register|dispatch|impl")


_SCOPES = count()
_LEAVES = {ast.Name, ast.Constant, ast.Load, ast.Store, str, int, type(None)}


def _python_items(data: bytes) -> Iterator[_Occurrence]:
    parts = top_level_parts(data)
    listed = [_part_items(part) for part in parts] if parts else [None]
    if None in listed:
        for module in python_modules(data):
            yield from _module_items(module) if module else ()
        return
    above = 0
    for part, items in zip(parts, listed, strict=True):
        for item in items or ():
            scope = None if item.scope is None else (above, item.scope)
            span = range(above + item.span.start, above + item.span.stop)
            yield item._replace(scope=scope, line=above + item.line, span=span)
        above += len(part.splitlines())


@cached_recent(6_000_000)
def _part_items(part: bytes) -> list[_Occurrence] | None:
    """Those that may clash, here or with another part's. None if it does not parse alone."""
    if not (module := python_module(part)):
        return None
    items = list(_module_items(module))
    counts = Counter(item[:3] for item in items)
    return [item for item in items if item.scope is None or counts[item[:3]] > 1]


def _module_items(module: ast.Module) -> Iterator[_Occurrence]:
    """With a walk of its own, since `ast.walk` takes longer than parsing does."""
    pending: list[object] = [module]
    # A scope is a number. A node would keep its piece of the tree in memory.
    for node, scope in zip(pending, _SCOPES, strict=False):
        if isinstance(node, ast.Call):
            if len(node.keywords) > 1:
                yield from (
                    _Occurrence(scope, "argument", k.arg, k.lineno) for k in node.keywords if k.arg
                )
        elif isinstance(node, ast.arguments):
            for arg in (*node.posonlyargs, *node.args, *node.kwonlyargs):
                yield _Occurrence(scope, "argument", arg.arg, arg.lineno)
        elif isinstance(node, ast.Dict):
            for key in node.keys:
                if isinstance(key, ast.Constant):
                    yield _Occurrence(scope, "key", repr(key.value), key.lineno)
                elif isinstance(key, ast.Name | ast.Attribute | ast.Tuple):
                    yield _Occurrence(scope, "key", ast.unparse(key), key.lineno)
        elif isinstance(node, ast.ClassDef):
            for each in node.body:
                if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name):
                    span = range(each.lineno - 1, each.end_lineno or 0)
                    yield _Occurrence(scope, "field", each.target.id, each.lineno, (), span)
        elif isinstance(node, list):
            pending += (each for each in node if type(each) not in _LEAVES)
            if node and isinstance(node[0], ast.stmt):
                for statement in filter(_defines, node):
                    yield from _statement_items(None if node is module.body else scope, statement)
        if isinstance(node, ast.AST):
            pending += [
                value for value in vars(node).values() if type(value) not in _LEAVES and value
            ]


def _defines(node: object) -> bool:
    return hasattr(node, "names") or hasattr(node, "decorator_list")


def _statement_items(scope: Hashable, node: ast.stmt) -> Iterator[_Occurrence]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            name = alias.asname or alias.name
            if name == "*" and isinstance(node, ast.ImportFrom):
                name = f"{'.' * node.level}{node.module or ''}.*"
            yield _Occurrence(scope, "import", name, alias.lineno)
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        decorators = [(called_name(each), each) for each in node.decorator_list]
        # Writing a decorator out is slow, and needless unless another calls the same thing.
        if len({name for name, _ in decorators}) < len(decorators):
            own = next(_SCOPES)
            yield from (
                _Occurrence(own, "decorator", ast.unparse(d), d.lineno) for _, d in decorators
            )
        if node.name != "_" and not any(_REDEFINING.search(name) for name, _ in decorators):
            start = min(each.lineno for each in (node, *node.decorator_list))
            span = range(start - 1, node.end_lineno or 0)
            yield _Occurrence(scope, "definition", node.name, node.lineno, (), span)


def _c_items(data: bytes) -> Iterator[_Occurrence]:
    source = Source.in_language("c", data)
    if not (sayings := repeated_sayings(source)):
        return
    arms = [arm for chain in find_chains(data, "c").chains for arm in chain.branches]
    live = without_dead_arms(data, source.code)
    for scope, kind, name, (start, end) in sayings:
        line, last = source.line_at(start), source.line_at(end - 1)
        around = tuple(arm.head for arm in arms if arm.start <= line < arm.end)
        rest = (
            source.code[source.offsets[line] : start] + source.code[end : source.offsets[last + 1]]
        )
        span = range(0) if rest.strip(b"; \t\r\n") else range(line, last + 1)
        # An arm may well include or define again what the code around it has.
        scope = (scope, around if source.code[start:end].lstrip().startswith(b"#") else ())
        if live[start:end].strip():
            yield _Occurrence(scope, kind, decode(name), line + 1, around, span)


def _cmake_blocks(data: bytes) -> Iterator[_Occurrence]:
    """`if` blocks that say the same in the same place."""
    source, chains = Source.in_language("cmake", data), find_chains(data, "cmake").chains
    for chain in chains:
        span = range(chain.branches[0].head, chain.end)
        text = b"".join(b"".join(source.lines[span.start : span.stop]).split())
        around = (
            arm.head
            for each in chains
            for arm in each.branches
            if arm.start <= span.start < arm.end
        )
        name = shown(source.lines[span.start])
        yield _Occurrence((text, *around), "block", name, span.start + 1, (), span)


def _yaml_keys(data: bytes) -> Iterator[_Occurrence]:
    # For each open collection: whether it is a mapping, where it starts, and its nodes so far.
    open_: list[list[int]] = [[False, 0, 0]]
    parsed = parse_yaml(data)
    for event in parsed if isinstance(parsed, list) else ():
        if isinstance(event, yaml.CollectionEndEvent):
            open_.pop()
        elif isinstance(event, yaml.NodeEvent) and event.start_mark:
            is_mapping, start, nodes = open_[-1]
            open_[-1][2] += 1
            if isinstance(event, yaml.CollectionStartEvent):
                is_mapping = isinstance(event, yaml.MappingStartEvent)
                open_.append([is_mapping, event.start_mark.index, 0])
            elif isinstance(event, yaml.ScalarEvent) and is_mapping and nodes % 2 == 0:
                yield _Occurrence(start, "key", event.value, event.start_mark.line + 1)
