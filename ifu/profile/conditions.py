"""The conditions that name a platform, in the files that the fork wrote or edited."""

import re
from collections.abc import Iterator
from typing import Literal, get_args

from ifu.model.caching import cached_on_first
from ifu.model.value import Value, decode, encode
from ifu.profile.difference import Difference, ForkFile
from ifu.syntax.branches import find_chains
from ifu.syntax.conditions import ONLY_AS_A_CALL, Truth, evaluate

GuardLanguage = Literal["c", "python", "cmake"]

_PLATFORM = re.compile("(?i)hip|rocm|cuda")
# Python's `is_cuda` and `torch.cuda` are everywhere, and hold on ROCm too.
_SWITCH_NAME = r"HIP|ROCM|CUDA|hip|rocm|_cuda\("
_TEST = r"if(?:n?def)?[ (][^%s]{0,400}?(?:%s)"
_DIRECTIVE_TEST = re.compile(encode(_TEST % (r"\n", _SWITCH_NAME)))
_PYTHON_TEST = re.compile(encode(r"\n *(?:el)?" + _TEST % (":", _SWITCH_NAME)))
# A ternary, an assertion and a skipped test have a condition too.
_INLINE_TESTS = (
    re.compile(rb" if (?<=[^\s#] if )([^\n#]*?) else "),
    re.compile(rb"assert (?<!\Sassert )([^\n#,]*)"),
    re.compile(rb"skip_?(?:[iI]f|Unless)\(\s*((?:[^\n(),]|\(\))*),"),
)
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
            found += _in_chains(file, language)
            found += _inline(file) if language == "python" else ()
    return found


def _in_chains(file: ForkFile, language: GuardLanguage) -> Iterator[Condition]:
    is_python = language == "python"
    if not (_PYTHON_TEST if is_python else _DIRECTIVE_TEST).search(b"\n" + file.fork):
        return
    for branches, _ in find_chains(file.fork, language).chains:
        for number, (text, head, _, _) in enumerate(branches, 1):
            if text and re.search(_SWITCH_NAME if is_python else _PLATFORM, text):
                later = tuple(each.condition for each in branches[number:] if each.condition)
                yield Condition(language, file.path, head + 1, text, later)


def _inline(file: ForkFile) -> Iterator[Condition]:
    for pattern in _INLINE_TESTS:
        for found in pattern.finditer(file.fork):
            if _PLATFORM.search(text := decode(found[1]).strip()):
                line = file.fork.count(b"\n", 0, found.start())
                yield Condition("python", file.path, line + 1, text, ())
