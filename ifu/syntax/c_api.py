"""What a C, C++ or CUDA file declares, includes and binds for Python.

`code` always has its comments and strings masked. Macros are not expanded.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ifu.syntax.outline import closing

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp")
INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"]')
BINDING = re.compile(
    rb'(?:\.(?:def(?!_submodule)\w*|value|attr)\s*\(|(?:class_|enum_)<[^;"]*?\(\s*\w+\s*,)\s*"(\w+)[("]'
)

BINDING_SIGNS = (b".def", b".value", b".attr", b"class_<", b"enum_<")
_PIECE = re.compile(rb"[{};]|#[ \t]*(\w*)((?:\\\n|[^\n])*)")
_MACRO = re.compile(rb"\s*(\w+)(?:\(([^()]*)\))?")
_OPEN_SCOPE = re.compile(rb'\bnamespace\b[\w\s:]*$|\bextern\s*"+\s*$')
_NAMESPACE = re.compile(rb"namespace\b([\w\s:]*)$")
_TYPE = re.compile(
    rb"\b(enum(?:\s+class|\s+struct)?|class|struct|union)\b\s*(?:[A-Z_]+\s+(?=\w))?(\w*)"
    rb"\s*(?:final\s*)?(?::[^(){}]*)?$"
)
_CALLED = re.compile(rb"(?<!\w)(?:(\w++)::)?(~?\w++)\s*\(")
_NO_FUNCTION = re.compile(rb"__\w+__|alignas|decltype|static_assert|sizeof|noexcept|[A-Z0-9_]+")
_NAMED = re.compile(rb"\busing\s+(\w+)\s*=|[\w>*&][\s*&]+(\w+)\s*(?:\[[^\]]*\]\s*)*(?:=|$)")
_ENUMERATOR = re.compile(rb"[{,]\s*(\w+)")
_TEMPLATE = re.compile(rb"<[^<>;=]*>")
_DIRECTIVE = re.compile(rb"#[^\n]*")
_TYPE_WORDS = frozenset(b"int long short char float double bool void unsigned signed".split())
_LONGEST_HEAD = 8000


class Parameters(NamedTuple):
    types: tuple[bytes, ...]
    names: tuple[bytes, ...]
    required: int
    variadic: bool

    def accept(self, count: int) -> bool:
        return self.required <= count and (self.variadic or count <= len(self.types))


class Symbol(NamedTuple):
    name: bytes
    kind: Literal["function", "macro", "type", "enumerator", "variable"]
    owner: bytes  # its class or enum
    offset: int
    written: bytes | None = None  # a function's or macro's parameters
    has_body: bool = False
    namespaces: tuple[bytes, ...] = ()

    @property
    def is_member(self) -> bool:
        """An enumerator has an owner too, but can be named without it."""
        return bool(self.owner) and self.kind != "enumerator"

    @property
    def parameters(self) -> Parameters | None:
        if self.written is None:
            return None
        parts = [part for part in split_arguments(self.written) if part != b"void"]
        fixed = [part for part in parts if b"..." not in part]
        typed = [_parameter(part) if self.kind == "function" else (b"", part) for part in fixed]
        return Parameters(
            tuple(kind for kind, _ in typed),
            tuple(name for _, name in typed),
            sum(b"=" not in part for part in fixed),
            len(fixed) < len(parts),
        )


def split_arguments(text: bytes) -> list[bytes]:
    """At the commas that no bracket or template encloses."""
    text = _DIRECTIVE.sub(b"", text).replace(b"->", b".")
    parts, start, depth, angles = [], 0, 0, 0
    for found in re.finditer(rb"[(\[{)\]},>]|(?<=\w)<(?![<=])", text):
        sign = found[0]
        depth += (sign in b"([{") - (sign in b")]}")
        if depth == 0 and sign == b"<" and b">" in text[found.end() :]:
            angles += 1
        elif depth == 0 and sign == b">":
            angles = max(0, angles - 1)
        elif sign == b"," and depth == angles == 0:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    last = text[start:].strip()
    return [*parts, last] if parts or last else []


def _parameter(text: bytes) -> tuple[bytes, bytes]:
    """Its type, spelt alike for CUDA and HIP, and its name."""
    text = re.sub(rb"\w*::|\b(?:struct|enum|__restrict\w*)\b", b"", text.partition(b"=")[0])
    tokens = re.findall(rb"\w+|\S", re.sub(rb"\bhip", b"cuda", text))
    name, bare = b"", [token for token in tokens if token != b"const"]
    if len(bare) > 1 and re.match(rb"\w", bare[-1]) and bare[-1] not in _TYPE_WORDS:
        name = bare.pop()
    # Only what a pointer or a reference points to is part of the type when it is const.
    pointers = [at for at, token in enumerate(tokens) if token in b"*&"]
    constant = bool(pointers) and b"const" in tokens[: pointers[-1]]
    return b" ".join([b"const"] * constant + bare), name


def argument_count(code: bytes, name_end: int) -> int | None:
    """Of the call whose name ends here, or None if it is no call."""
    found = re.compile(rb"\s*(?:<[^;(){}]*?>\s*)??(?:<<<[^;]*?>>>\s*)?\(").match(code, name_end)
    if found is None:
        return None
    inside = code[found.end() : closing(code, found.end() - 1)]
    unsure = b"#" in inside or b"..." in inside or b"__VA_ARGS__" in inside
    return None if unsure else len(split_arguments(inside))


def find_symbols(code: bytes) -> list[Symbol]:
    """All that is declared outside function bodies."""
    symbols: list[Symbol] = []
    # For each open brace: its class, empty for a namespace, or None inside a body.
    owners: list[bytes | None] = [b""]
    conditionals: list[list[bytes | None]] = []
    # For each open namespace: its depth in `owners`, its names, and the first symbol in it.
    spaces: list[tuple[int, tuple[bytes, ...], int]] = []
    start = default = 0  # where the statement starts, and its last default value `{}`
    for found in _PIECE.finditer(code):
        owner = owners[-1]
        if (word := found[1]) is not None:
            if word == b"define" and (macro := _MACRO.match(found[2])):
                offset = found.start(2) + macro.start(1)
                symbols.append(Symbol(macro[1], "macro", b"", offset, macro[2]))
            elif word.startswith(b"if"):
                conditionals.append(list(owners))
            elif word.startswith(b"el") and conditionals:
                owners = list(conditionals[-1])
            elif word == b"endif" and conditionals:
                conditionals.pop()
            # A directive may stand inside a list of parameters.
            if owner is not None and _in_brackets(code[start : found.start()]):
                continue
        elif found[0] == b"}":
            if len(owners) > 1:
                owners.pop()
            while spaces and spaces[-1][0] > len(owners):
                _, names, first = spaces.pop()
                symbols[first:] = [
                    s._replace(namespaces=names + s.namespaces) for s in symbols[first:]
                ]
            if start < default == found.start() - 1:
                continue
        elif owner is None or found.start() - start > _LONGEST_HEAD:
            owners += [None] * (found[0] == b"{")
        elif found[0] == b";":
            symbols += _declared(code[start : found.start()], start, owner, False)
        elif code.startswith(b"{}", found.start()) and _in_brackets(code[start : found.start()]):
            owners.append(None)
            default = found.start()
            continue
        else:
            owners.append(_opened(code, start, found.start(), owner, symbols))
            if owners[-1] == b"" and (space := _NAMESPACE.search(code, start, found.start())):
                spaces.append((len(owners), tuple(re.findall(rb"\w+", space[1])), len(symbols)))
        start = found.end()
    return symbols


def _in_brackets(head: bytes) -> bool:
    return head.count(b"(") > head.count(b")")


def _opened(
    code: bytes, start: int, brace: int, owner: bytes, symbols: list[Symbol]
) -> bytes | None:
    head = code[start:brace]
    if (b"namespace" in head or b"extern" in head) and _OPEN_SCOPE.search(head):
        return b""
    if not head.rstrip().endswith(b")") and (kind := _TYPE.search(head)):
        if kind[2]:
            symbols.append(Symbol(kind[2], "type", owner, start + kind.start(2)))
        if not kind[1].startswith(b"enum"):
            return kind[2] or b"struct"
        body = _DIRECTIVE.sub(_spaces, code[brace : closing(code, brace)])
        for each in _ENUMERATOR.finditer(body):
            symbols.append(Symbol(each[1], "enumerator", kind[2], brace + each.start(1)))
    else:
        symbols += _declared(head, start, owner, True)
    return None


def _spaces(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])


def _declared(head: bytes, start: int, owner: bytes, has_body: bool) -> Iterator[Symbol]:
    # Masked comments make for long runs of spaces.
    start, head = start + len(head) - len(head.lstrip()), head.strip()
    plain = _TEMPLATE.sub(_spaces, _TEMPLATE.sub(_spaces, head)) if b"<" in head else head
    at = 0
    while (
        b"(" in plain
        and (called := _CALLED.search(plain, at))
        and b"=" not in plain[at : called.start()]
    ):
        at = closing(plain, called.end() - 1)
        if not _NO_FUNCTION.fullmatch(called[2]):
            if called[2] not in _TYPE_WORDS and b"operator" not in plain[: called.end()]:
                offset, written = start + called.start(2), head[called.end() : at]
                yield Symbol(called[2], "function", called[1] or owner, offset, written, has_body)
            return
    words = plain.split()
    if b"namespace" in words or (len(words) == 2 and words[0] in (b"class", b"struct")):
        return
    if named := _NAMED.search(plain.rstrip(), at):
        is_type = named[1] or b"typedef" in words
        offset = start + named.start(1 if named[1] else 2)
        yield Symbol(named[1] or named[2], "type" if is_type else "variable", owner, offset)
