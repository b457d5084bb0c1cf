"""Text as a list whose order means little: imports, includes, sources, requirements."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ifu.model.value import decode, encode
from ifu.syntax.cmake import is_source, takes_sources
from ifu.syntax.languages import language_of
from ifu.syntax.python.statements import Statement
from ifu.syntax.requirements import is_requirements_file, project_of, requirement_on
from ifu.syntax.source import statements
from ifu.text.lines import indent_of, split_lines


class ListItem(NamedTuple):
    key: bytes  # what it is an entry for. Empty for a blank line
    text: bytes
    names: tuple[bytes, ...] = ()  # of `from module import names`

    @property
    def is_entry(self) -> bool:
        """Whether the item is more than a blank line or a comment."""
        return bool(self.key) and not self.key.startswith((b"#", b"//"))


# Something that a list can say only once, such as a name that it binds, and what it says of it.
Claim = tuple[bytes, bytes]


class ListKind(NamedTuple):
    read: Callable[[bytes], list[ListItem] | None]  # None if the text is not all entries
    claims: Callable[[bytes], Iterator[Claim]] = lambda text: iter(())  # of any text


_INCLUDE = re.compile(rb'\s*#\s*include\s*[<"]([^>"]+)[>"]\s*(?://.*\s*)?')
_SOURCE = re.compile(rb'\s*("?[\w${}./*+-]+\.\w+"?)\s*(?:#.*\s*)?')
_OPTION_OR_LOCATION = re.compile(rb"\s*(?:-|\S*/|\.)")
# In an address, or at the start of a line that is no valid requirement, such as `torch==${V}`.
_LIKELY_PROJECT = re.compile(rb"(?:egg=|/)([A-Za-z](?:\w|-(?!\d))*)|^(\w[\w.-]*) *[\[<>=!~@;#]")
_EXPORT = re.compile(rb"""\s*['"](\w+)['"],\s*(?:#.*\s*)?""")
_FROM = re.compile(rb"from\s+([\w.]+)\s+import\b[\s(\\]*([^()*;]+?)[\s,)]*")
_IMPORT = re.compile(rb"import\s+[\w.]+(?:\s+as\s+\w+)?")
_DEFINITION = re.compile(rb"(?:def|async\s+def|class)\s+(\w+)|(\w+)\s*(?::[^=]+)?=(?!=)")
_IGNORE_FILES = (".gitignore", ".dockerignore")
# A negated pattern depends on the lines before it.
_PATTERN = re.compile(rb"\s*([^!\s].*?)\s*")


def list_at(path: str, data: bytes, line: int, lead: bytes) -> ListKind | None:
    """The kind of list that can start at a line. `lead` is the statement so far, if any."""
    name, language = path.rpartition("/")[2], language_of(path)
    if language == "python" and lead.lstrip().startswith(b"__all__"):
        return EXPORTS
    if lead:
        return None
    if language == "cmake":
        return _SOURCES if takes_sources(data, line) else None
    if language in ("python", "c"):
        return IMPORTS if language == "python" else INCLUDES
    if name == ".gitmodules":
        return _SUBMODULES
    if name in _IGNORE_FILES:
        return _PATTERNS
    return _REQUIREMENTS if is_requirements_file(path) else None


def _by_line(entry: re.Pattern[bytes], comment: bytes, text: bytes) -> list[ListItem] | None:
    items = []
    for line in split_lines(text):
        if not line.strip() or line.lstrip().startswith(comment):
            items.append(ListItem(line.strip(), line))
        elif found := entry.fullmatch(line):
            items.append(ListItem(found[1], line))
        else:
            return None
    return items


def _sources(text: bytes) -> list[ListItem] | None:
    items = _by_line(_SOURCE, b"#", text)
    # A bracket comment takes in the lines after it.
    is_list = b"#[" not in text and all(is_source(i.key) for i in items or () if i.is_entry)
    return items if is_list else None


def _source_claims(text: bytes) -> Iterator[Claim]:
    """`norm.cu` and `rocm/norm.hip` are likely to define the same things."""
    for line in split_lines(text):
        if found := _SOURCE.fullmatch(line.replace(b")", b"")):
            path = found[1].strip(b'"')
            yield path.rpartition(b"/")[2].rpartition(b".")[0], path


def _requirements(text: bytes) -> list[ListItem] | None:
    if b"\\" in text:
        return None
    items = []
    for line in split_lines(text):
        item = ListItem(line.strip(), line)
        if wanted := requirement_on(line):
            marker = f";{wanted.marker}" if wanted.marker else ""
            item = ListItem(encode(project_of(wanted.name) + marker), line)
        elif item.is_entry and not _OPTION_OR_LOCATION.match(line):
            return None
        items.append(item)
    return items


def _requirement_claims(text: bytes) -> Iterator[Claim]:
    """Options work on the whole file and on each other, so they all count as one thing."""
    for line in map(bytes.strip, split_lines(text)):
        said = b"".join(line.partition(b" #")[0].split())
        if wanted := requirement_on(line):
            yield encode(project_of(wanted.name)), said
        elif not line.startswith(b"#"):
            for name in map(b"".join, _LIKELY_PROJECT.findall(line)):
                yield encode(project_of(decode(name))), said
            if line.startswith(b"-"):
                yield b"pip's options", said


def _submodule_claims(text: bytes) -> Iterator[Claim]:
    for section in text.split(b"[submodule ")[1:]:
        if path := re.search(rb"(?m)^\s*path\s*=\s*(.*\S)", section):
            yield path[1], b"".join(section.split())


def _sections(text: bytes) -> list[ListItem] | None:
    lead, *sections = re.split(rb"(?m)^(?=\[submodule )", text)
    return (
        None
        if lead.strip()
        else [ListItem(each.split(b"\n")[0].strip(), each) for each in sections]
    )


def imports(text: bytes) -> list[ListItem] | None:
    lines, items, at = split_lines(text), [], 0
    for statement in [*statements(text), Statement(len(lines), len(lines), 0, b"")]:
        start, end, code = statement.start, statement.end, statement.code
        if any(line.strip()[:1] not in b"#" for line in lines[at:start]):
            return None
        items += [ListItem(line.strip(), line) for line in lines[at:start]]
        whole, at = b"".join(lines[start:end]), end
        if item := _import(code, whole):
            items.append(item)
        elif code:
            return None
    return items


def _import(code: bytes, text: bytes) -> ListItem | None:
    if found := _FROM.fullmatch(code):
        names = (b" ".join(name.replace(b"\\", b" ").split()) for name in found[2].split(b","))
        return ListItem(indent_of(text) + b"from " + found[1], text, tuple(names))
    if _IMPORT.fullmatch(code):
        return ListItem(indent_of(text) + b" ".join(code.split()), text)
    return None


def bindings(text: bytes, nested: bool = True) -> Iterator[Claim]:
    """Each name that Python code imports, or defines at its top level, and where it comes from."""
    for statement in statements(text):
        if statement.indent and not nested:
            continue
        if item := _import(statement.code, b""):
            for name in item.names:
                yield name.split()[-1], item.key + b" import " + name
            if not item.names:
                _, module, *alias = item.key.split()
                package = module.partition(b".")[0]
                yield (alias[-1], module) if alias else (package, package)
        elif not statement.indent and (found := _DEFINITION.match(statement.code)):
            yield found[1] or found[2], b""


def with_names(item: ListItem, names: list[bytes], width: int) -> bytes:
    """A `from` import of other names, laid out in the same style."""
    end = b"\r\n" if item.text.endswith(b"\r\n") else b"\n"
    indent, head = indent_of(item.text), item.key + b" import "
    comment = b"".join(b"  " + each.rstrip() for each in re.findall(rb"#.*", item.text))
    hanging = re.search(rb"\(\s*(?:#.*)?\n", item.text)
    if len(one_line := head + b", ".join(names)) <= width and not hanging:
        return one_line + comment + end
    if hanging and item.text.rstrip().endswith(b"\n" + indent + b")"):
        rows = [head + b"(" + comment, *(indent + b"    " + name + b"," for name in names)]
        return end.join([*rows, indent + b")", b""])
    margin = indent + b"    " if hanging else b" " * (len(head) + 1)
    rows = [head + b"(", margin] if hanging else [head + b"("]
    for name in names:
        if len(rows[-1]) + len(name) >= width and rows[-1].endswith(b" ") and rows[-1].strip():
            rows[-1:] = [rows[-1].rstrip(), margin]
        rows[-1] += name + b", "
    return end.join(rows)[:-2] + b")" + comment + end


IMPORTS = ListKind(imports, bindings)
INCLUDES = ListKind(partial(_by_line, _INCLUDE, b"//"))
EXPORTS = ListKind(partial(_by_line, _EXPORT, b"#"))
_PATTERNS = ListKind(partial(_by_line, _PATTERN, b"#"))
_REQUIREMENTS = ListKind(_requirements, _requirement_claims)
_SOURCES = ListKind(_sources, _source_claims)
_SUBMODULES = ListKind(_sections, _submodule_claims)
