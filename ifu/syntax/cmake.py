"""CMake's commands, and where their arguments are a set of source files. Most are positional."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Node

from ifu.model.caching import cached_on_first
from ifu.model.value import decode
from ifu.syntax.grammars import text_of
from ifu.syntax.languages import language_of
from ifu.syntax.source import Source

_OTHER_SOURCES = re.compile(rb"(?i).*\.(?:s|asm|f|f90|cl|metal|proto|td|pyx|rc)")
_BUILDS_TARGET = re.compile(rb"\w*add_\w*(?:library|executable|module)|target_sources")
_KEYWORD = re.compile(rb"[A-Z][A-Z_]+")
_KIND_OF_TARGET = re.compile(
    rb"STATIC|SHARED|MODULE|OBJECT|INTERFACE|PUBLIC|PRIVATE|WIN32|EXCLUDE_FROM_ALL"
)
_BEFORE_SOURCES = re.compile(rb"(?:\w+_)?(?:SOURCES?|SRCS?|HEADERS|HDRS|FILES)")
_BEFORE_VARIABLE = {b"list": (b"APPEND", b"REMOVE_ITEM"), b"file": (b"GLOB", b"GLOB_RECURSE")}
# A variable with such a name is later spread over a command line or read by position.
_ORDERED_VARIABLE = re.compile(
    rb"(?i)(?:^|_)(?:args?|arguments|cmd|command|flags|opt(?:ion)?s|pairs?|order|map)$"
)


def name_of(command: Node) -> bytes:
    """In lower case, since CMake ignores the case of a command."""
    return text_of(command.children[0]).lower()


def arguments_of(command: Node) -> list[Node]:
    return [node for part in command.children for node in part.children if node.type == "argument"]


def is_source(argument: bytes) -> bool:
    """Whether it is a source file. The order of libraries, folders and flags has meaning."""
    path = argument.strip(b'"')
    is_code = language_of(decode(path)) in ("c", "python") or _OTHER_SOURCES.fullmatch(path)
    return bool(is_code) and not path.startswith(b"-")


def takes_sources(data: bytes, line: int) -> bool:
    """Whether source files that start at this line, from 0, may stand in any order."""
    lines, answers = _after_each_argument(Source.in_language("cmake", data))
    at = bisect_right(lines, line - 1)
    return bool(at) and answers[at - 1]


@cached_on_first
def _after_each_argument(source: Source) -> tuple[list[int], list[bool]]:
    """The line of each argument and closing bracket, and whether a set of sources follows it."""
    lines, answers = [], []
    tree = source.tree
    for command in _commands(tree.root_node) if tree else ():
        nodes = arguments_of(command)
        lines += [*(node.end_point.row for node in nodes), command.end_point.row]
        answers += [*_source_places(name_of(command), [text_of(node) for node in nodes]), False]
    return lines, answers


def _commands(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        if (node := pending.pop()).type == "normal_command":
            yield node
        else:
            pending += reversed(node.children)


def _source_places(command: bytes, arguments: list[bytes]) -> Iterator[bool]:
    if command in (b"set", *_BEFORE_VARIABLE):
        start = 1 if command == b"set" else 2
        is_set = (
            len(arguments) >= start
            and (command == b"set" or arguments[0] in _BEFORE_VARIABLE[command])
            and not _ORDERED_VARIABLE.search(arguments[start - 1])
            and not any(each.strip(b'"').startswith(b"-") for each in arguments)
        )
        for number, argument in enumerate(arguments, 1):
            # A bare word may be a program, or a key that the next argument belongs to.
            is_set &= number <= start or bool(re.search(rb"[./$]|CONFIGURE_DEPENDS", argument))
            yield is_set and number >= start
        return
    is_set = builds_target = bool(_BUILDS_TARGET.fullmatch(command))
    for number, argument in enumerate(arguments):
        if _KEYWORD.fullmatch(argument) and (number or not builds_target):
            is_kind = builds_target and _KIND_OF_TARGET.fullmatch(argument)
            is_set = bool(is_kind or _BEFORE_SOURCES.fullmatch(argument))
        yield is_set
