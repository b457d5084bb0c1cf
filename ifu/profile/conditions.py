"""The conditions that name a platform, in the files that the fork wrote or edited."""

import re
from collections.abc import Iterator
from typing import Literal, get_args

from ifu.model.caching import cached_on_first
from ifu.model.value import Value, decode
from ifu.profile.difference import Difference, ForkFile
from ifu.syntax.branches import IfBranch, find_chains
from ifu.syntax.conditions import ONLY_AS_A_CALL, Truth, evaluate
from ifu.text.lines import numbered

GuardLanguage = Literal["c", "python", "cmake"]

_PLATFORM = re.compile("(?i)hip|rocm|cuda")
_TEST = rb"if(?:n?def)?[ (][^%s]{0,400}?(?:HIP|ROCM|CUDA|hip|rocm|_cuda\()"
_DIRECTIVE_TEST = re.compile(_TEST % rb"\n")
_PYTHON_TEST = re.compile(rb"\n *(?:el)?" + _TEST % b":")
# A ternary, an assertion and a skipped test have a condition too.
_INLINE_TESTS = (
    re.compile(rb" if (?<=[^\s#] if )([^\n#]*?) else "),
    re.compile(rb"assert (?<!\Sassert )([^\n#,]*)"),
    re.compile(rb"skip_?(?:[iI]f|Unless)\(\s*((?:[^\n(),]|\(\))*),"),
)
_PYTHON_BLOCK = re.compile(rb"( *)\S.*(?:\n(?:\1(?:[ \t)\]]|el(?:if|se)\b).*|[ \t]*(?=\n)))*")
# A name that stands alone as a truth value: not compared, indexed or called with arguments.
_SWITCH = re.compile(
    r"(?:^|\|\||&&|!|\b(?i:and|or|not|defined)\b)[\s(${]*+(?!(?i:not|defined)\b)([A-Za-z_][\w.]*+)"
    r"(\(\))?(?=[\s)}]*(?:$|\|\||&&|(?i:and|or)\b))"
)


class Condition(Value, frozen=True):
    language: GuardLanguage
    path: str
    line: int  # from 1
    text: str
    later_arms: tuple[str, ...]  # their conditions

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def switches(self) -> list[str]:
        return switches_in(self.text)

    def beside(self, name: str) -> list[str]:
        """The switches that can stand in for this one, as in `name || other`."""

        def truth(other: str, values: tuple[bool, bool]) -> Truth:
            return evaluate(self.text, self.language, dict(zip((name, other), values, strict=True)))

        return [
            other
            for other in self.switches
            if other != name
            and truth(other, (True, False)) == truth(other, (False, True))
            and truth(other, (True, False)) == truth(other, (True, True))
            and truth(other, (True, False)) != truth(other, (False, False))
        ]

    def rivals(self, name: str) -> list[str]:
        """The switches that decide where this one is off: beside it, or in a later arm."""
        is_alone = self.switches == [name] and evaluate(self.text, self.language, {name: True})
        return self.beside(name) + [
            other
            for text in (self.later_arms if is_alone else ())
            for other in switches_in(text)
            if evaluate(text, self.language, {other: True})
        ]


def switches_in(condition: str) -> list[str]:
    found = _SWITCH.finditer(condition)
    return [each[1] for each in found if each[2] or each[1].rpartition(".")[2] != ONLY_AS_A_CALL]


@cached_on_first
def conditions_in(difference: Difference) -> list[Condition]:
    found: list[Condition] = []
    for language in get_args(GuardLanguage):
        for file in difference.written_in(language):
            if language == "python":
                found += _python_conditions(file)
            elif _DIRECTIVE_TEST.search(file.fork):
                for chain in find_chains(file.fork, language).chains:
                    for number, branch in enumerate(chain.branches):
                        found += _first(language, file.path, branch.head, chain.branches[number:])
    return found


def python_blocks(text: bytes, head: re.Pattern[bytes]) -> Iterator[tuple[int, bytes]]:
    """The statement that starts at each match, and its line. Whole files cost too much to parse.

    `head` starts with a line feed.
    """
    for line, found in numbered(head, b"\n" + text):
        if block := _PYTHON_BLOCK.match(text, found.start()):
            yield line, block[0]


def _python_conditions(file: ForkFile) -> Iterator[Condition]:
    for line, block in python_blocks(file.fork, _PYTHON_TEST):
        for chain in find_chains(re.sub(rb"^( *)el", rb"\1", block), "python").chains[:1]:
            yield from _first("python", file.path, line, chain.branches)
    for pattern in _INLINE_TESTS:
        for found in pattern.finditer(file.fork):
            if _PLATFORM.search(text := decode(found[1]).strip()):
                line = file.fork.count(b"\n", 0, found.start())
                yield Condition("python", file.path, line + 1, text, ())


def _first(
    language: GuardLanguage, path: str, line: int, branches: tuple[IfBranch, ...]
) -> Iterator[Condition]:
    if (text := branches[0].condition) and _PLATFORM.search(text):
        later = tuple(branch.condition for branch in branches[1:] if branch.condition)
        yield Condition(language, path, line + 1, text, later)
