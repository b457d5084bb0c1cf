"""What a file defines on CUDA alone, local variables too, and where HIP uses it."""

import posixpath
import re
import string
import sys
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ifu.audit.c.names import can_mean
from ifu.audit.file import MergedFile
from ifu.audit.python.modules import Modules, Namespace, Variable
from ifu.model.caching import cached_on_first
from ifu.model.value import decode, encode
from ifu.syntax.c.api import HEADERS, Symbol
from ifu.syntax.c.uses import access_at, declared_at, function_at, locals_at
from ifu.syntax.guarded import GuardedSource
from ifu.syntax.masking import closing
from ifu.syntax.python.clauses import Import
from ifu.syntax.python.outline import Scope

_TABLE = re.compile(rb"[ \t]*\w+ *(?::[^=\n]+)?= *\{")
_KEY = re.compile(rb"""["'](\w+)["']\s*:""")
_EXTENSION = re.compile(rb"(?:PYBIND11|NB)_MODULE\s*\(\s*(\w*[a-z]\w*|_[A-Z])\s*,")
_LIBRARIES = ("numpy", "scipy", "pandas", "pytest", "torch", "jax", "flax", "triton", "tensorflow")
_DOTTED = encode(f"{string.ascii_letters}{string.digits}_.")
_MAYBE_DECLARED = re.compile(rb"\b(\w++)(?=\s*[=;,(\[\]{])")
_SCALAR = re.compile(rb"(?:unsigned )?(?:u?int\w*|size_t|long|float|double|bool)")


class CudaDefinition(NamedTuple):
    name: bytes
    key: bytes  # of a Python dictionary that both platforms fill
    # A `function` has a body, so any file can link to it. Other C must be included to be seen.
    kind: Literal["function", "c", "binding", "python"]
    path: str
    line: int
    symbol: Symbol | None = None
    is_attribute: bool = False  # the key is a member of a class or an enum

    @property
    def title(self) -> str:
        form = b".%s" if self.is_attribute else b'["%s"]'
        return decode(self.name + form % self.key if self.key else self.name)


def functions_of(path: str, text: GuardedSource) -> list[CudaDefinition]:
    bodies = (
        each
        for each in text.symbols
        if each.has_body and each.kind == "function" and not each.owner
    )
    return [
        CudaDefinition(each.name, b"", "function", path, text.line_at(each.offset), each)
        for each in bodies
    ]


def cuda_only(path: str, text: GuardedSource) -> list[CudaDefinition]:
    if not text.has_guard or (text.language == "python" and not _guards_definitions(text)):
        return []
    found = list(_python(path, text) if text.language == "python" else _c(path, text))
    shared = {each[:3] for each in found if text.sides[each.line] != "cuda"}
    shared |= {(name, key, "c") for name, key, kind in shared if kind == "function"}
    only = {each[:3]: each for each in found if each[:3] not in shared}
    return [
        each
        for each in only.values()
        if not (each.key and (each.name, b"", "python") in only)
        and not (each.kind == "c" and (each.name, b"", "function") in only)
    ]


def _guards_definitions(text: GuardedSource) -> bool:
    """A test of the platform inside a function or a class hides nothing at the top level."""
    spots = (at for name in text.platform_tests for at in text.spots(name))
    return text.has_skip or any(text.outline.scope_at(at) is None for at in spots)


def _c(path: str, text: GuardedSource) -> Iterator[CudaDefinition]:
    for each in text.symbols:
        # A member's name, such as `size`, may belong to any other class as well.
        is_telling = b"_" in each.name.strip(b"_")
        if each.kind not in ("namespace", "block") and (is_telling or not each.is_member):
            kind: Literal["function", "c"] = "function" if each.has_body else "c"
            yield CudaDefinition(each.name, b"", kind, path, text.line_at(each.offset), each)
    yield from (CudaDefinition(name, b"", "binding", path, line) for line, name in text.bindings)


def _python(path: str, text: GuardedSource) -> Iterator[CudaDefinition]:
    def is_plain(each: Scope | Import | int) -> bool:
        """A class that inherits no members."""
        if not (isinstance(each, Scope) and each.is_class):
            return False
        return all(base.endswith((b"Enum", b"Flag", b"object")) for base in text.python.bases(each))

    for name, bindings in text.python.names().items():
        tables = [_TABLE.match(text.code, at) if isinstance(at, int) else None for at in bindings]
        for binding, table in zip(bindings, tables, strict=True):
            line = text.line_at(_offset(binding))
            yield CudaDefinition(name, b"", "python", path, line)
            if table and all(tables):
                for key in _KEY.findall(
                    text.data, table.end(), closing(text.code, table.end() - 1)
                ):
                    yield CudaDefinition(name, key, "python", path, line)
            if isinstance(binding, Scope) and len(bindings) > 1 and all(map(is_plain, bindings)):
                for key in text.python.names(binding):
                    yield CudaDefinition(name, key, "python", path, line, None, True)


def _offset(binding: Scope | Import | int) -> int:
    if isinstance(binding, int):
        return binding
    return binding.start if isinstance(binding, Scope) else binding.offset


def uses_on_hip(
    modules: Modules, definition: CudaDefinition, path: str, text: GuardedSource
) -> list[int]:
    offsets = [at for at in text.find(definition.name) if text.on_hip(text.line_at(at))]
    if text.language == "c":
        offsets = offsets and _c_uses(definition, path, text, offsets)
    else:
        offsets = [at for at in offsets if _is_python_use(modules, definition, (path, text), at)]
    return sorted({text.line_at(at) for at in offsets})


def _c_uses(
    definition: CudaDefinition, path: str, text: GuardedSource, offsets: list[int]
) -> list[int]:
    is_local = definition.kind == "c" and not definition.path.endswith(HEADERS)
    if is_local and path != definition.path:
        return []
    declared = {each.offset for each in text.declarations(definition.name)}
    offsets = [at for at in offsets if at not in declared]
    if symbol := definition.symbol:
        if symbol.owner and symbol.kind == "variable":
            is_known = text.has_word(symbol.owner)
            offsets = [at for at in offsets if is_known and access_at(text, at)]
        offsets = [at for at in offsets if can_mean(text, at, symbol)]
    return [at for at in offsets if not text.is_condition(text.line_at(at))]


def _is_python_use(
    modules: Modules, definition: CudaDefinition, user: tuple[str, GuardedSource], at: int
) -> bool:
    path, text = user
    name, code = definition.name, text.code
    end = at + len(name)
    if definition.is_attribute and re.compile(rb"\.%s\b" % definition.key).match(code, end):
        return True
    if definition.key:
        return text.data.startswith((b'["%s"]' % definition.key, b"['%s']" % definition.key), end)
    before = code[max(at - 200, 0) : at]
    *owners, _ = before[len(before.rstrip(_DOTTED)) :].split(b".")
    if path == definition.path:
        scope = text.outline.scope_at(at)
        imports = rb"\b(?:as|import) %s\b" % name
        is_local = scope and re.search(imports, code[scope.start : scope.end])
        is_target = (
            re.match(rb"=(?!=)|:| +=(?!=)", code[end : end + 8]) and scope and scope.is_class
        )
        is_bare = not owners and code[end : end + 1] != b"="
        return is_bare and not (is_local or is_target or text.python.shadows(name, at))
    if owners and (name in text.probed or text.python.shadows(owners[0], at)):
        return False
    for each in text.python.imports:
        if each.bound == owners[0] if owners else each.offset == at and each.name:
            found = modules.follow(
                modules.imported(path, each), [*owners[1:], name] if owners else []
            )
            if definition.kind == "binding":
                is_python = isinstance(found, Namespace | Variable)
                dotted = [*each.module.split(b"."), each.name, *owners[1:]]
                return not is_python and _may_be_extension(modules, definition, path, dotted)
            source = modules.locate(posixpath.dirname(path), each.module)
            return definition.path in (source, getattr(found, "path", None))
    return False


def _may_be_extension(
    modules: Modules, binding: CudaDefinition, path: str, dotted: list[bytes]
) -> bool:
    """Whether a name under this dotted path can come from the file that binds it."""
    package = dotted[0]
    if decode(package) in sys.stdlib_module_names:
        return False
    if not package or b"ops" in dotted or modules.locate(posixpath.dirname(path), package):
        return True
    named = _extensions(modules.text(binding.path))
    return any(name in dotted for name in named) if named else decode(package) not in _LIBRARIES


@cached_on_first
def _extensions(text: GuardedSource) -> list[bytes]:
    return _EXTENSION.findall(text.code)


def new_uses_of_locals(file: MergedFile) -> dict[CudaDefinition, list[int]]:
    found = list(_escaping(file.path, file.text))
    parents = (file.fork, file.upstream) if found else ()
    # If a parent built that way, a member or a global has the same name.
    known = {each.name for parent in parents for each, _ in _escaping(file.path, parent)}
    return {each: lines for each, lines in found if each.name not in known}


def _escaping(path: str, text: GuardedSource) -> Iterator[tuple[CudaDefinition, list[int]]]:
    for arm in (arm for guard in text.guards for arm in guard.arms if arm.side == "cuda"):
        start, end = text.offsets[arm.start], text.offsets[arm.end]
        function = function_at(text, start)
        for found in _MAYBE_DECLARED.finditer(text.code, start, end) if function else ():
            name = found[1]
            at = found.start(1)
            uses = _undeclared(text, name, at, end) or _unset(text, name, at, end)
            if uses and not text.declarations(name):
                definition = CudaDefinition(name, b"", "c", path, text.line_at(at))
                yield definition, sorted(set(map(text.line_at, uses)))


def _on_hip(text: GuardedSource, name: bytes, start: int, end: int) -> list[int]:
    inside = (at for at in text.find(name) if start <= at < end)
    return [at for at in inside if text.on_hip(text.line_at(at)) and not access_at(text, at)]


def _undeclared(text: GuardedSource, name: bytes, at: int, arm_end: int) -> list[int]:
    return [
        use
        for local in declared_at(text, at)
        for use in _on_hip(text, name, arm_end, local.scope.end)
        if all(text.side_at(each.offset) == "cuda" for each in locals_at(text, name, use))
    ]


def _unset(text: GuardedSource, name: bytes, at: int, arm_end: int) -> list[int]:
    """The first use on HIP of a number without an initial value, if that use reads it."""
    assigns = re.compile(rb"%s\s*=(?!=)" % name)
    if not assigns.match(text.code, at) or access_at(text, at):
        return []
    for local in locals_at(text, name, at)[-1:]:
        if _SCALAR.fullmatch(local.type) and text.code.startswith(b"%s;" % name, local.offset):
            first = _on_hip(text, name, local.offset + 1, local.scope.end)[:1]
            reads = (use for use in first if not assigns.match(text.code, use))
            return [use for use in reads if use >= arm_end and text.code[use - 1] != ord("&")]
    return []
