"""Edit a Python file's imports, and leave the rest of each statement as it is."""

import re

from ifu.model.fixes import Remedy
from ifu.model.value import decode, encode
from ifu.port.edits import Offsets, span_edits, spliced
from ifu.profile.neutral import is_named_for_rocm
from ifu.syntax.duplicates import Duplicate
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.python.clauses import Import
from ifu.syntax.python.statements import Statement


def _written(text: GuardedSource, names: list[Import], module: bytes) -> bytes:
    aliases = b", ".join(text.data[each.offset : each.end] for each in names)
    verb = (
        b"cimport" if b"cimport " in text.outline.statement_at(names[0].offset).code else b"import"
    )
    origin = b"from %s " % module if names[0].name else b""
    return b"%s%s %s\n" % (origin, verb, aliases)


def _is_alone_on_its_line(statement: Statement) -> bool:
    return (
        statement.code.startswith((b"from", b"import", b"cimport")) and b";" not in statement.code
    )


def _removal(text: GuardedSource, imported: Import) -> Offsets:
    """One of a statement's several names, with its comma, and its line if it is alone there."""
    line = text.line_at(imported.offset)
    if text.code_lines[line].strip(b" \t,") == text.code[imported.offset : imported.end]:
        return text.offsets[line], text.offsets[line + 1]
    if after := re.compile(rb" *, *").match(text.code, imported.end):
        return imported.offset, after.end()
    return len(text.code[: imported.offset].rstrip(b" ").removesuffix(b",")), imported.end


def without_import(text: GuardedSource, imported: Import) -> dict[Offsets, bytes]:
    statement = text.outline.statement_at(imported.offset)
    is_only = len(list(text.python.clause(statement).imports())) == 1
    whole = text.offsets[statement.start], text.offsets[statement.end]
    is_all = is_only and _is_alone_on_its_line(statement)
    return {whole if is_all else _removal(text, imported): b""}


def redirected(text: GuardedSource, moves: dict[Import, bytes]) -> dict[Offsets, bytes]:
    """Takes these names of one `from` statement from other modules."""
    statement = text.outline.statement_at(next(iter(moves)).offset)
    if not _is_alone_on_its_line(statement):
        return {}
    start, end = text.offsets[statement.start], min(text.offsets[statement.end], len(text.data))
    names = list(text.python.clause(statement).imports())
    modules = {moves.get(each, each.module) for each in names}
    at = text.code.find(names[0].module, start + statement.indent + len(b"from"), names[0].offset)
    if len(modules) == 1 and at >= 0:
        return {(at, at + len(names[0].module)): modules.pop()}
    indent, old = text.data[start : start + statement.indent], text.data[start:end]
    lines = [
        indent + _written(text, [each for each in moves if moves[each] == module], module)
        for module in dict.fromkeys(moves.values())
    ]
    if len(moves) == len(names):
        return {(start, end): b"".join(lines)}
    for each in sorted(moves, key=lambda each: -each.offset):
        rest = text.with_data(old)
        here = next(i for i in rest.python.imports if i.offset == each.offset - start)
        old = spliced(old, {_removal(rest, here): b""})
    return {(start, end): old.removesuffix(b"\n") + b"\n" + b"".join(lines)}


def dotted_uses(text: GuardedSource, names: tuple[bytes, ...]) -> list[int]:
    """Where a dotted name starts with these, and no local variable is meant."""
    return [
        each.offsets[0]
        for each in text.python.references_to(names[-1])
        if each.names[: len(names)] == names and not text.python.shadows(names[0], each.offsets[0])
    ]


def with_name_renamed(text: GuardedSource, imported: Import, new: bytes) -> dict[Offsets, bytes]:
    """It keeps the old name with `as` if the new one is taken, or a string may export the old."""
    old, at = imported.name, imported.offset
    if imported.bound != old:
        return {(at, at + len(old)): new}
    is_bound_once = text.python.names().get(old, [imported]) == [imported]
    is_quoted = any(quote + old + quote in text.data for quote in (b'"', b"'"))
    if text.find(new) or is_quoted or not is_bound_once:
        return {(at, imported.end): b"%s as %s" % (new, old)}
    return {(each, each + len(old)): new for each in (at, *dotted_uses(text, (old,)))}


def with_module_renamed(text: GuardedSource, imported: Import, new: bytes) -> dict[Offsets, bytes]:
    """For `import a.b`, whose uses spell the module out unless it has an `as`."""
    old = imported.module
    has_alias = imported.end - imported.offset > len(old)
    uses = [] if has_alias else dotted_uses(text, tuple(old.split(b".")))
    return {(at, at + len(old)): new for at in (imported.offset, *uses)}


def without_second_import(
    path: str, text: GuardedSource, upstream: GuardedSource, duplicate: Duplicate
) -> Remedy | None:
    """Of two that take the name from different modules, upstream's stays."""
    name, lines = encode(duplicate.name), (duplicate.first - 1, duplicate.line - 1)
    same = [
        each
        for each in text.python.imports
        if text.line_at(each.offset) in lines and name in (each.bound, each.module)
    ]
    if len(same) != 2:
        return None
    doubt = ""
    if same[0][:3] != same[1][:3]:
        theirs = {each[:3] for each in upstream.python.imports}
        same.sort(key=lambda each: each[:3] not in theirs)
        doubt = f"This keeps upstream's, from `{decode(same[0].module)}`."
        if [each[:3] in theirs for each in same] != [True, False] or is_named_for_rocm(
            decode(same[1].module)
        ):
            return None
    statement = text.outline.statement_at(same[1].offset)
    # Between the two, the name may have been given another meaning.
    others = (b for b in text.python.names().get(same[1].bound, []) if not isinstance(b, Import))
    if not _is_alone_on_its_line(statement) or any(others):
        return None
    edits = span_edits(path, text.data, without_import(text, same[1]))
    reason = f"The merge imports `{decode(name)}` twice."
    return Remedy("duplicate", reason, edits, doubt)


def added_import(
    text: GuardedSource, source: GuardedSource, imported: Import, first_use: int
) -> dict[Offsets, bytes]:
    """An import of `source`'s, after the last import that came before it there."""
    earlier = {each[:3] for each in source.python.imports if each.offset < imported.offset}
    above = [(each, text.outline.statement_at(each.offset)) for each in text.python.imports]
    above = [(each, at) for each, at in above if not at.indent and at.end <= first_use]
    followed = [at for each, at in above if each[:3] in earlier or each.module == b"__future__"]
    if followed or above:
        line = followed[-1].end if followed else above[0][1].start
    else:
        line = next((s.start for s in text.statements if s.code.strip(b'"\\\n')), 0)
    at = text.offsets[line]
    return {(at, at): _written(source, [imported], imported.module)}


def restored(
    path: str, text: GuardedSource, parent: GuardedSource, imported: Import, first_use: int
) -> Remedy | None:
    old = parent.outline.statement_at(imported.offset)
    if old.indent and not parent.outline.scope_at(imported.offset):
        return None  # it was under a condition, which may have kept it from failing
    doubt = "The import used to be inside a function." if old.indent else ""
    edits = span_edits(path, text.data, added_import(text, parent, imported, first_use))
    reason = f"The merge dropped the import of `{decode(imported.bound)}`, which is still used."
    return Remedy("import", reason, edits, doubt)
