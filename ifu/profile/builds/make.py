"""Read a Makefile: variables, wildcards, conditions, and which compiler each rule runs."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.config.guards import GuardSettings
from ifu.model.value import decode
from ifu.profile.builds.listing import (
    SOURCES,
    UNKNOWN,
    BuildListing,
    ListEntry,
    VariableFlow,
    located,
    regex_of,
    without,
)
from ifu.profile.builds.switches import BOTH, CUDA, HIP, NEITHER, Platforms, Switches
from ifu.profile.builds.tree import ListFiles

_CONDITION = re.compile(r"(else\b\s*)?(?:if(n?)(eq|def)\b\s*(.*))?")
_ASSIGNMENT = re.compile(r"(?:(?:export|override)\s+)?([\w.-]+)\s*([:+?]*)=")
_FILTER_OUT = re.compile(r"\$\(filter-out ((?:\$\([^()]*\)|[^,])*),")
_WORD = re.compile(r"(?:\$[({][\w.-]+[)}]|[\w./*+%-])+")
_VARIABLE = re.compile(r"\$[({]([\w.-]+)[)}]")
_HIP_COMPILER = re.compile(r"(?i)hipcc|amdclang|-x ?hip|__HIP_PLATFORM")


class _MakeLine(NamedTuple):
    number: int
    text: str  # with its continuations, and their line breaks


def read_make(tree: ListFiles, path: str, guards: GuardSettings) -> BuildListing:
    data = tree.text(path)
    reader = _MakeReader(tree, path, Switches(data.replace(b",", b" == "), "python", guards))
    for line in _lines(decode(data)):
        reader.read(line)
    reader.end_rule()
    folder = posixpath.dirname(path)
    return BuildListing(
        tuple(i._replace(text=located(folder, i.text)) for i in reader.flow.result())
    )


def _lines(text: str) -> Iterator[_MakeLine]:
    number = 0
    for line in re.split(r"(?<!\\)\n", text):
        yield _MakeLine(number, line.partition("#")[0])
        number += line.count("\n") + 1


def _as_python(is_negated: bool, test: str, operands: str) -> str:
    """`ifeq ($(USE_ROCM),1)` is `USE_ROCM`, and `ifeq ($(GPU),hip)` is `GPU == hip`."""
    names = _VARIABLE.findall(operands) or operands.split()
    value = re.sub(r"[\s(),\"']", "", _VARIABLE.sub("", operands)).lower()
    if len(names) != 1:
        return "unknown"
    if test == "def" or value in ("1", "on", "yes", "true"):
        condition = names[0]
    else:
        condition = (
            f"not {names[0]}" if value in ("", "0", "off", "no") else f"{names[0]} == {value}"
        )
    return f"not ({condition})" if is_negated else condition


class _MakeReader:
    def __init__(self, tree: ListFiles, path: str, switches: Switches) -> None:
        self._tree = tree
        self._path, self._switches, self.flow = path, switches, VariableFlow()
        # For each open condition: the platforms in its present arm, and those left for the next.
        self._arms: list[tuple[Platforms, Platforms]] = [(BOTH, BOTH)]
        self._rule: list[ListEntry] = []
        self._compiles_for: Platforms = NEITHER

    def read(self, line: _MakeLine) -> None:
        bare, on = line.text.strip(), self._arms[-1][0]
        if not bare:
            return
        if bare == "endif":
            self._arms = self._arms[:-1] or self._arms
        elif condition := _CONDITION.fullmatch(bare):
            self._branch(condition)
        elif assigned := not line.text.startswith("\t") and _ASSIGNMENT.match(bare):
            is_certain = all(not taken & left for taken, left in self._arms[1:])
            items = self._items(line, line.text.index("=") + 1)
            self.flow.assign(assigned[1], items, on, is_certain and assigned[2] in ("", ":"))
        else:
            if not line.text.startswith("\t"):
                self.end_rule()
            self._rule += [item._replace(on=item.on & on) for item in self._items(line, 0)]
            if not bare.lstrip("@").startswith("echo"):
                self._compiles_for |= self._compiler_in(bare)

    def _compiler_in(self, text: str) -> Platforms:
        """A variable's value tells more than its name: forks set `NVCC = hipcc`."""
        for word in _WORD.findall(text):
            held = self.flow.variables.get(word.strip("$(){}"), [])
            if _HIP_COMPILER.search(word) or any(_HIP_COMPILER.search(i.text) for i in held):
                return BOTH if "nvcc" in text.lower() else HIP
        return CUDA if "nvcc" in text.lower() else NEITHER

    def end_rule(self) -> None:
        self.flow.use((i for i in self._rule if "%" not in i.text), self._compiles_for or BOTH)
        self._rule, self._compiles_for = [], NEITHER

    def _branch(self, condition: re.Match[str]) -> None:
        is_else = condition[1] and len(self._arms) > 1
        reached = self._arms.pop()[1] if is_else else self._arms[-1][0]
        if condition[3]:
            test = _as_python(bool(condition[2]), condition[3], condition[4])
            self._arms.append(self._switches.split(test, reached))
        else:
            self._arms.append((reached, NEITHER))

    def _items(self, line: _MakeLine, start: int) -> list[ListEntry]:
        filtered = _FILTER_OUT.search(line.text, start)
        if not filtered:
            return self._words(line, start, len(line.text))
        gone = self._words(line, *filtered.span(1))
        self.flow.discard(gone)
        folder = posixpath.dirname(self._path)
        regexes = [regex_of(located(folder, item.text.replace("%", "**"))) for item in gone]
        kept = without(
            self._words(line, filtered.end(), len(line.text)), regexes, self._arms[-1][0]
        )
        return self._words(line, start, filtered.start()) + kept

    def _words(self, line: _MakeLine, start: int, end: int) -> list[ListEntry]:
        items = []
        for found in _WORD.finditer(line.text, start, end):
            if whole := _VARIABLE.fullmatch(found[0]):
                items += self.flow.variables.get(whole[1], [])
            else:
                number = line.number + line.text.count("\n", 0, found.start())
                text = self._source_of(_VARIABLE.sub(self._value, found[0]))
                items.append(ListEntry(text, self._path, number, found[0], BOTH))
        return items

    def _source_of(self, text: str) -> str:
        """An object file stands for the source beside it."""
        folder = posixpath.dirname(self._path)
        names = (text.removesuffix(".o") + each for each in SOURCES if text.endswith(".o"))
        return next((each for each in names if self._tree.has(located(folder, each))), text)

    def _value(self, variable: re.Match[str]) -> str:
        held = self.flow.variables.get(variable[1], [])
        return held[0].text if len(held) == 1 else UNKNOWN
