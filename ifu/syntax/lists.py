"""Text as a list whose order means little: imports, includes, sources, requirements."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ifu.syntax.languages import language_of
from ifu.syntax.source import indent_of, split_lines
from ifu.syntax.statements import Statement, statements


class Item(NamedTuple):
    key: bytes  # what it is an entry for. Empty for a blank line
    text: bytes
    names: tuple[bytes, ...] = ()  # of `from module import names`


Reader = Callable[[bytes], list[Item] | None]

_INCLUDE = re.compile(rb'\s*#\s*include\s*[<"]([^>"]+)[>"]\s*(?://.*\s*)?')
_SOURCE = re.compile(rb'\s*("?[\w${}./*+-]+\.\w+"?)\s*(?:#.*\s*)?')
_REQUIREMENT = re.compile(rb"\s*([A-Za-z0-9][\w.-]*)\s*(?=[\[<>=!~@;#]|$)[^;]*(;[^#]*)?.*\s*")
_EXPORT = re.compile(rb"""\s*['"](\w+)['"],\s*(?:#.*\s*)?""")
_FROM = re.compile(rb"from\s+([\w.]+)\s+import\b[\s(\\]*([^()*;]+?)[\s,)]*")
_IMPORT = re.compile(rb"import\s+[\w.]+(?:\s+as\s+\w+)?")
_REQUIREMENTS_FILE = re.compile(
    r"(?:^|/)[\w.-]*(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in)$"
)
_IGNORE_FILES = (".gitignore", ".dockerignore")


def reader_for(path: str, lead: bytes) -> Reader | None:
    """`lead` is the start of the statement that the text is inside of."""
    name, language = path.rpartition("/")[2], language_of(path)
    if name == ".gitmodules":
        return _sections
    if name in _IGNORE_FILES:
        # A negated pattern depends on the lines before it.
        return _by_line(re.compile(rb"([^!].*?)\s*"), b"#")
    if _REQUIREMENTS_FILE.search(path):
        return _requirements
    if language == "c":
        return _by_line(_INCLUDE, b"//")
    if language == "cmake":
        return _by_line(_SOURCE, b"#")
    if language == "python" and lead.lstrip().startswith(b"__all__"):
        return _by_line(_EXPORT, b"#")
    return imports if language == "python" and not lead else None


def _by_line(entry: re.Pattern[bytes], comment: bytes) -> Reader:
    def read(text: bytes) -> list[Item] | None:
        items = []
        for line in split_lines(text):
            if not line.strip() or line.lstrip().startswith(comment):
                items.append(Item(line.strip(), line))
            elif found := entry.fullmatch(line):
                items.append(Item(found[1], line))
            else:
                return None
        return items

    return read


def _requirements(text: bytes) -> list[Item] | None:
    if b"\\" in text:
        return None
    items = []
    for line in split_lines(text):
        key = line.strip()
        if found := _REQUIREMENT.fullmatch(line):
            key = re.sub(rb"[-_.]+", b"-", found[1]).lower() + b"".join((found[2] or b"").split())
        items.append(Item(key, line))
    return items


def _sections(text: bytes) -> list[Item] | None:
    lead, *sections = re.split(rb"(?m)^(?=\[submodule )", text)
    return None if lead.strip() else [Item(each.split(b"\n")[0].strip(), each) for each in sections]


def imports(text: bytes) -> list[Item] | None:
    lines, items, at = split_lines(text), [], 0
    for statement in [*statements(text), Statement(len(lines), len(lines), 0, b"")]:
        start, end, code = statement.start, statement.end, statement.code
        if any(line.strip()[:1] not in b"#" for line in lines[at:start]):
            return None
        items += [Item(line.strip(), line) for line in lines[at:start]]
        whole, at = b"".join(lines[start:end]), end
        if found := _FROM.fullmatch(code):
            names = (b" ".join(name.replace(b"\\", b" ").split()) for name in found[2].split(b","))
            items.append(Item(indent_of(whole) + b"from " + found[1], whole, tuple(names)))
        elif _IMPORT.fullmatch(code):
            items.append(Item(indent_of(whole) + b" ".join(code.split()), whole))
        elif code:
            return None
    return items


def with_names(item: Item, names: list[bytes], width: int) -> bytes:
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
