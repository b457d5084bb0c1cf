"""A `Source` under a fork's guards: what CUDA and HIP each see of it, and what it declares."""

import re
from functools import cached_property
from itertools import compress, count, dropwhile

from ifu.config.guards import GuardSettings
from ifu.model.caching import cached_on_first
from ifu.model.value import encode
from ifu.syntax.c import api as c_api
from ifu.syntax.c.optional import optional_arms, without_dead_arms
from ifu.syntax.guards import (
    CUDA_VERSIONS,
    Guard,
    Platform,
    Side,
    find_guards,
    guard_names_in,
    line_sides,
    view,
)
from ifu.syntax.languages import Language
from ifu.syntax.python.api import PythonModule
from ifu.syntax.python.reach import names_a_skip, unreached
from ifu.syntax.python.statements import DEFINING
from ifu.syntax.source import Source, code_only, statements_naming
from ifu.text.lines import plain_text
from ifu.text.search import holds

_TYPE = re.compile(
    rb"(?!\s*(?:return|else|case|using namespace|throw)\b)[\w\s:<>,]*[\w>][\s*&]+|\s*}\s*"
)
_AFTER_NAME = re.compile(rb"\s*(?:[(=;\[{]|:(?!:))")
_PROBE = re.compile(rb"""attr\((?<=(?:has|get)attr\()[^()]*?,\s*["'](\w+)["']""")
_CONDITION = re.compile(rb"\s*#\s*(?:if|elif|undef)")


class GuardedSource(Source):
    """A Source that knows the fork's guards. It has plain line feeds and no BOM."""

    def __init__(self, data: bytes, language: Language | None, guards: GuardSettings) -> None:
        super().__init__(language, plain_text(data))
        self._guards = guards

    def with_data(self, data: bytes) -> "GuardedSource":
        return GuardedSource(data, self.language, self._guards)

    @cached_on_first
    def as_python(self) -> "GuardedSource":
        """For Cython, most of whose lines are."""
        return (
            self if self.language == "python" else GuardedSource(self.data, "python", self._guards)
        )

    @cached_property
    def code(self) -> bytes:
        code = code_only(self.data, self.language)
        return without_dead_arms(self.data, code) if self.language == "c" else code

    def view(self, platform: Platform) -> Source:
        """The file with the other platform's lines blanked. Line numbers stay."""
        seen = view(self.data, self.language, self._guards, platform)
        return Source.in_language(self.language, seen)

    def uses_on_hip(self, word: bytes) -> list[int]:
        return [line for line in map(self.line_at, self.find(word)) if self.on_hip(line)]

    @cached_property
    def guard_names(self) -> list[bytes]:
        return guard_names_in(self.data, self.language, self._guards)

    @property
    def has_guard(self) -> bool:
        return bool(self.guard_names)

    @cached_property
    def has_skip(self) -> bool:
        return names_a_skip(self.data, self._guards)

    @cached_property
    def guards(self) -> tuple[Guard, ...]:
        """The tests of the platform, without those of CUDA's version."""
        return find_guards(self.data, self.language, self._guards)

    @cached_property
    def sides(self) -> list[Side]:
        sides = line_sides(self.data, self.language, self._guards, True)
        sides += ["both"] * (len(self.lines) - len(sides))
        if self.language == "python" and (self.platform_tests or self.has_skip):
            for start, end in unreached(self.data, self._guards):
                sides[start:end] = ["cuda"] * (end - start)
        return sides

    @cached_property
    def platform_tests(self) -> list[bytes]:
        """The names in it that tell the platforms apart."""
        versions = map(encode, CUDA_VERSIONS.get(self.language, ()))
        return [*self.guard_names, *(name for name in versions if holds(self.data, name))]

    def on_hip(self, line: int) -> bool:
        """Whether ROCm compiles or runs the line: it is in no CUDA arm, and tests no platform."""
        return line not in self.off_hip

    @cached_property
    def off_hip(self) -> set[int]:
        return self._deciding.union(compress(count(), map("cuda".__eq__, self.sides)))

    def is_shared(self, line: int) -> bool:
        """On HIP, and not in an arm that was written for it."""
        return self.sides[line] == "both" and self.on_hip(line)

    def is_optional(self, line: int) -> bool:
        """In C that only some ROCm builds compile, such as that under `#ifdef WITH_PLUGIN`."""
        return any(line in lines for lines in self._optional)

    @cached_property
    def _optional(self) -> list[range]:
        arms = optional_arms(self.data, self._guards.c.hip) if self.language == "c" else ()
        return [range(arm.start, arm.end) for arm in arms]

    @cached_property
    def probed(self) -> set[bytes]:
        """The attributes that Python asks after. It is ready for them not to exist."""
        return set(_PROBE.findall(self.data))

    def is_condition(self, line: int) -> bool:
        """A directive that may name a macro which does not exist."""
        return bool(_CONDITION.match(self.code_lines[line]))

    def is_include(self, line: int) -> bool:
        return self.language == "c" and bool(c_api.INCLUDE.search(self.lines[line]))

    def is_in_macro(self, line: int) -> bool:
        while line and self.lines[line - 1].endswith(b"\\"):
            line -= 1
        return self.language == "c" and bool(re.match(rb"\s*#\s*define", self.lines[line]))

    def is_tried(self, line: int) -> bool:
        """Directly in a Python block that is ready for it to fail."""
        heads = self.outline.heads_around(line)[-1:]
        return any(head.code == b"try:" or b"suppress(" in head.code for head in heads)

    def is_conditional(self, line: int) -> bool:
        """In a Python function, and in an `if` or another block of it."""
        inner = dropwhile(
            lambda head: not head.code.startswith(DEFINING[:2]), self.outline.heads_around(line)
        )
        return len(list(inner)) > 1

    @cached_property
    def _deciding(self) -> set[int]:
        """Python statements that test the platform themselves, as in `a if ON_HIP else b`."""
        found = (
            statements_naming(self.data, self.platform_tests) if self.language == "python" else []
        )
        return {
            line
            for each in found
            if not each.code.startswith((b"from ", b"import "))
            for line in range(each.start, each.end)
        }

    @cached_property
    def python(self) -> PythonModule:
        return PythonModule(self)

    @cached_property
    def includes(self) -> list[tuple[int, bytes]]:
        return [(self.line_at(m.start()), m[1]) for m in self.in_code(c_api.INCLUDE)]

    @cached_property
    def bindings(self) -> list[tuple[int, bytes]]:
        """The names that it gives to Python."""
        if not any(holds(self.data, sign) for sign in c_api.BINDING_SIGNS):
            return []
        return [(self.line_at(m.start(1)), m[1]) for m in self.in_code(c_api.BINDING)]

    @cached_property
    def symbols(self) -> list[c_api.Symbol]:
        """What the file declares, on either platform."""
        return c_api.find_symbols(self)

    def declarations(self, name: bytes) -> list[c_api.Symbol]:
        return self._symbols_by_name.get(name, []) if self.find(name) else []

    @cached_property
    def _symbols_by_name(self) -> dict[bytes, list[c_api.Symbol]]:
        found: dict[bytes, list[c_api.Symbol]] = {}
        for symbol in self.symbols:
            found.setdefault(symbol.name, []).append(symbol)
        return found

    def may_declare(self, name: bytes) -> bool:
        """By the name's own line, so it takes no parse and covers local variables too."""
        for at in self.find(name):
            before = self.code[self.code.rfind(b"\n", 0, at) + 1 : at][-200:]
            if not before.strip():
                if self.has_word(b"enum") and self.declarations(name):
                    return True
            elif before.split()[-1].endswith(b"define") or (
                _AFTER_NAME.match(self.code, at + len(name)) and _TYPE.fullmatch(before)
            ):
                return True
        return False

    def side_at(self, offset: int) -> Side:
        return self.sides[self.line_at(offset)]
