"""Read CMake: variables, lists, globs, includes, subdirectories and conditions."""

import posixpath
import re

from tree_sitter import Node

from ifu.config.guards import GuardSettings
from ifu.model.value import decode
from ifu.profile.builds.listing import (
    UNKNOWN,
    BuildListing,
    ListEntry,
    VariableFlow,
    located,
    regex_of,
    without,
)
from ifu.profile.builds.switches import BOTH, HIP, NEITHER, Platforms, Switches
from ifu.profile.builds.tree import ListFiles
from ifu.syntax.cmake import arguments_of, name_of
from ifu.syntax.grammars import text_of
from ifu.syntax.source import Source

_VARIABLE = re.compile(r"\$(?:ENV)?\{([^${}]*)\}")
_GENERATOR = re.compile(r"\$<.*:([^:<>]+)>")
_SWITCHED = re.compile(r"\$<(\$<NOT:)?\$<BOOL:\$\{(\w+)\}>>?:")
_WORTH_READING = re.compile(rb"\.(?:c|cc|cpp|cxx|cu|hip|h|cuh|hpp)\b|add_subdirectory|\.cmake")
_MOST_SPELLINGS = 500
_MOST_DEPTH = 40
# These may name a source, and compile nothing.
_IDLE = {"message", "source_group", "set_source_files_properties", "set_property", "unset"}


def read_cmake(tree: ListFiles, path: str, guards: GuardSettings) -> BuildListing:
    """With the files that it includes. A `.cmake` file on its own has no known folder."""
    reader = _CMakeReader(tree, path, guards)
    reader.read(path, BOTH, True)
    items = (item._replace(text=reader.locate(item.text)) for item in reader.flow.result())
    return BuildListing(tuple(items), tuple(reader.subfolders))


def _text(node: Node) -> str:
    return decode(text_of(node))


def _is_return(node: Node) -> bool:
    return node.type == "normal_command" and name_of(node) == b"return"


class _CMakeReader:
    def __init__(self, tree: ListFiles, path: str, guards: GuardSettings) -> None:
        self._tree, self._guards = tree, guards
        is_folders = posixpath.basename(path) == "CMakeLists.txt"
        self._folder = posixpath.dirname(path) if is_folders else UNKNOWN
        self._open: list[tuple[str, Switches]] = []
        self._seen: set[tuple[str, Platforms]] = set()
        self._depth = 0
        self.flow = VariableFlow()
        self.subfolders: list[ListEntry] = []

    def locate(self, text: str) -> str:
        return located("", posixpath.join(self._folder, text) if text[:1] != UNKNOWN else text)

    def read(self, path: str, on: Platforms, is_certain: bool) -> None:
        data = self._tree.text(path)
        if (path, on) in self._seen or not _WORTH_READING.search(data):
            return
        self._seen.add((path, on))
        if parsed := Source.in_language("cmake", data).tree:
            self._open.append((path, Switches(data, "cmake", self._guards)))
            self._block(parsed.root_node, on, is_certain)
            self._open.pop()

    def _block(self, block: Node, on: Platforms, is_certain: bool) -> None:
        self._depth += 1
        for node in block.children if self._depth < _MOST_DEPTH else ():
            if node.type == "normal_command":
                on = NEITHER if is_certain and _is_return(node) else on
                self._command(decode(name_of(node)), arguments_of(node), on, is_certain)
            elif node.type == "if_condition":
                on = self._chain(node, on, is_certain)
            elif node.type == "foreach_command":
                if arguments := arguments_of(node):
                    self._loop(_text(arguments[0]), arguments[1:], on)
            elif node.type.endswith(("_loop", "_def", "body", "ERROR")):
                self._block(node, on, False)
        self._depth -= 1

    def _loop(self, name: str, arguments: list[Node], on: Platforms) -> None:
        values = self._expand(arguments)
        if "LISTS" in map(_text, arguments):
            values = [each for item in values for each in self.flow.variables.get(item.text, ())]
        self.flow.use(values, on)
        self.flow.assign(name, values, on, True)

    def _chain(self, chain: Node, on: Platforms, is_certain: bool) -> Platforms:
        """Gives the platforms that go on, since an arm may return."""
        taken, passing, going_on = on, on, on
        for node in chain.children:
            if node.type in ("if_command", "elseif_command"):
                condition = _text(node).partition("(")[2].rpartition(")")[0]
                taken, passing = self._open[-1][1].split(condition, passing)
                is_certain &= not taken & passing
            elif node.type == "else_command":
                taken = passing
            elif node.type == "body":
                self._block(node, taken, is_certain)
                if is_certain and any(map(_is_return, node.children)):
                    going_on -= taken
        return going_on

    def _command(self, name: str, arguments: list[Node], on: Platforms, is_certain: bool) -> None:
        if not arguments or name in _IDLE:
            return
        flow, words = self.flow, [_text(each) for each in arguments[:5]]
        if name == "set":
            values = self._expand(arguments[1:])
            if on == HIP and words[1:2] in (["ON"], ["TRUE"], ["1"]):
                self._open[-1][1].turned_on_for_hip(words[0])
            if _text(arguments[-1]) == "PARENT_SCOPE":
                flow.use(values, on)
            else:
                flow.assign(words[0], values, on, is_certain)
        elif name == "list" and len(words) > 2:
            self._list(words, self._expand(arguments[2:]), on)
        elif name == "file":
            if words[0].startswith("GLOB") and len(words) > 2:
                globs = self._expand(arguments[2:])
                flow.assign(words[1], _recursive(globs, words[0]), on, is_certain)
        elif name == "aux_source_directory":
            folders = self._expand(arguments[:1])
            globs = [
                f._replace(text=f"{f.text}/*{s}") for f in folders for s in (".c", ".cc", ".cpp")
            ]
            flow.assign(words[-1], globs, on, False)
        elif name == "add_subdirectory":
            folders = self._expand(arguments[:1])
            self.subfolders += [f._replace(text=self.locate(f.text), on=on & f.on) for f in folders]
        elif name == "include":
            for item in self._expand(arguments[:1]):
                self.read(self.locate(item.text), on, is_certain)
        else:
            flow.use(self._expand(arguments), on)

    def _list(self, words: list[str], values: list[ListEntry], on: Platforms) -> None:
        action, name = words[:2]
        held = self.flow.variables.get(name, [])
        if action in ("APPEND", "PREPEND", "INSERT"):
            self.flow.assign(name, values, on, False)
        elif action == "REMOVE_ITEM":
            self.flow.discard(values)
            for platforms in dict.fromkeys(item.on for item in values):
                gone = (i for i in values if i.on == platforms and i.text.strip(f"{UNKNOWN}/"))
                held = without(held, (regex_of(self.locate(i.text)) for i in gone), on & platforms)
            self.flow.variables[name] = held
        elif action == "FILTER" and words[2:4] == ["EXCLUDE", "REGEX"] and len(words) > 4:
            regex = words[4].strip('"').replace("\\\\", "\\").removeprefix(".*/")
            self.flow.variables[name] = without(held, filter(_is_regex, [regex]), on)
        elif action == "TRANSFORM" and words[2] == "PREPEND" and len(values) > 1:
            self.flow.variables[name] = [i._replace(text=values[1].text + i.text) for i in held]

    def _expand(self, arguments: list[Node]) -> list[ListEntry]:
        path, items = self._open[-1][0], []
        for node in arguments:
            written = _text(node).strip('"')
            whole = _VARIABLE.fullmatch(written)
            if whole and whole[1] in self.flow.variables:
                items += self.flow.variables[whole[1]]
            else:
                on = BOTH
                if test := _SWITCHED.match(written):
                    on = self._open[-1][1].split(test[2], BOTH)[bool(test[1])]
                texts = self._spellings(written := _GENERATOR.sub(r"\1", written))
                items += [
                    ListEntry(text, path, node.start_point.row, written, on) for text in texts
                ]
        return items

    def _spellings(self, written: str) -> list[str]:
        texts = [""]
        for index, part in enumerate(_VARIABLE.split(written)):
            values = self._values(part) if index % 2 else [part]
            texts = [text + value for text in texts for value in values][:_MOST_SPELLINGS]
        return [each for text in texts for each in text.split(";")]

    def _values(self, name: str) -> list[str]:
        if name == "CMAKE_CURRENT_LIST_DIR":
            return [f"/{posixpath.dirname(self._open[-1][0])}"]
        is_top = not self._folder and name in ("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR")
        if name == "CMAKE_CURRENT_SOURCE_DIR" or is_top:
            return [f"/{self._folder}"]
        return list(dict.fromkeys(i.text for i in self.flow.variables.get(name, ()))) or [UNKNOWN]


def _recursive(globs: list[ListEntry], action: str) -> list[ListEntry]:
    if action != "GLOB_RECURSE":
        return globs
    return [item._replace(text=re.sub(r"([^/]*)$", r"**/\1", item.text, count=1)) for item in globs]


def _is_regex(text: str) -> bool:
    try:
        return bool(re.compile(text))
    except re.error:
        return False
